"""Each use of a dependency. scripts/check_lowest.py runs this with their lowest versions."""

import sys

import pytest

from tests.annotations import FIXTURES
from tests.front_ends.samples import LEAK, REOPENED, joined

TABLE = "[tool.tempsafe-lint]\n"
# Syntax that LibCST has to read where the running Python may not.
NEW_SYNTAX = [
    "type Pair[T = int] = tuple[T, T]",
    "try:\n    pass\nexcept* OSError:\n    pass",
    "try:\n    pass\nexcept OSError, ValueError:\n    pass",
    'text = f"{row["key"]}"',
    'text = t"{row}"',
]


def test_libcst_fixes_the_fixtures_as_the_snapshots_have_them(project):
    snapshots = sorted((FIXTURES / "fixed" / "rules").glob("*.py"))[::3]
    project.write({path.name: (FIXTURES / "rules" / path.name).read_bytes() for path in snapshots})
    done = project.run("--isolated", "--fix", "--unsafe-fixes")
    assert (done.err, "TMP001" in done.codes, len(snapshots) > 3) == ("", False, True)
    assert [path.name for path in snapshots if project.bytes(path.name) != path.read_bytes()] == []


@pytest.mark.parametrize("tail", NEW_SYNTAX)
def test_libcst_reads_new_syntax(project, tail):
    assert project.run("-", stdin=f"{LEAK}{tail}\n").codes == ["TMP401"]


@pytest.mark.parametrize("tail", ["def (", "a = 'open", "  a = 1"])
def test_libcst_s_errors_are_syntax_errors(project, tail):
    done = project.run("-", stdin=f"{LEAK}{tail}\n")
    assert (done.status, done.codes, done.err) == (1, ["TMP001"], "")
    assert "syntax error" in done.out


def test_an_error_that_only_newer_libcst_sees_is_no_internal_error(project):
    done = project.run("-", stdin=f"{LEAK}a = 'text' b'bytes'\n")
    assert (done.status, done.err) == (1, "")


def test_packaging_toml_and_flake8_read_the_settings(project):
    uv = "[tool.uv]\nenvironments = [\"sys_platform == 'linux' and python_version < '4'\"]\n"
    project.write({"a.py": joined(REOPENED, LEAK), "pyproject.toml": uv + TABLE + "strict = true"})
    assert project.run().codes == ["TMP401"]
    assert project.flake8("--tempsafe-min-severity=warning").codes == ["TMP401"]
    assert "not valid TOML" in project.write({"pyproject.toml": TABLE + "strict ="}).run().err


def test_pytest_runs_the_plugin(project):
    test = "def test_it():\n    run(lambda name: open(name).close())\n"
    project.write({"test_a.py": REOPENED + test})
    done = project.run("--tempsafe", program=(sys.executable, "-m", "pytest"))
    assert (done.status, "TMP201" in done.out) == (1, True), done.out + done.err
