"""The plugin, through the real flake8."""

import pytest

from tempsafe_lint import __version__
from tests.annotations import FIXTURES
from tests.front_ends.project import FAULTS, Project
from tests.front_ends.samples import CLEAN, LEAK, MKTEMP, REOPENED, STRICT_ONLY, commented, joined

TABLE = "[tool.tempsafe-lint]\n"


def test_it_is_on_once_installed(project):
    assert f"tempsafe-lint:{__version__}" in "".join(project.flake8("--version").out.split())
    done = project.write({"a.py": MKTEMP + "x=1\n", "b.py": CLEAN}).flake8("a.py", "b.py")
    assert (done.status, done.codes) == (1, ["TMP501"])
    assert "E225" in done.out


@pytest.fixture(scope="module")
def on_the_fixtures():
    rules = Project(FIXTURES / "rules")
    return rules, sorted(rules.run("--isolated", "--output-format", "concise").findings)


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_it_finds_what_the_command_finds(on_the_fixtures, project, jobs):
    rules, expected = on_the_fixtures
    files = {path.name: path.read_bytes() for path in rules.folder.glob("*.py")}
    done = project.write(files).flake8("--select=TMP", "--jobs", jobs, *files)
    assert len(expected) > len(files)
    assert (sorted(done.findings), done.err) == (expected, "")


def test_stdin_is_checked_and_not_the_file_of_that_name(project):
    project.write({"sub/a.py": REOPENED, "sub/pyproject.toml": TABLE + 'ignore = ["TMP4"]'})
    source = joined(LEAK, MKTEMP).replace("\n", "\r\n")
    assert project.flake8("--select=TMP", "-", stdin=source).codes == ["TMP401", "TMP501"]
    done = project.flake8("--select=TMP", "--stdin-display-name=sub/a.py", "-", stdin=source)
    assert [finding[:4] for finding in done.findings] == [("sub/a.py", 10, 12, "TMP501")]


def test_noqa_is_left_to_flake8(project):
    project.write({"a.py": commented(MKTEMP, "# noqa: TMP501")})
    assert project.flake8().status == 0
    assert project.flake8("--disable-noqa").codes == ["TMP501"]


def test_strict_is_an_option_of_flake8_or_a_setting_of_ours(project):
    project.write({"a.py": STRICT_ONLY, "b.py": CLEAN})
    assert project.flake8().codes == []
    assert project.flake8("--tempsafe-strict", "--jobs=2").codes == ["TMP403"]
    assert project.write({".flake8": "[flake8]\ntempsafe-strict = true"}).flake8().status == 1
    project.write({".flake8": "", "pyproject.toml": TABLE + "strict = true"})
    assert project.flake8().codes == ["TMP403"]


def test_it_reads_the_settings_that_concern_the_analysis(project):
    tables = {
        "default": "",
        "posix": 'platforms = ["linux"]',
        "per_file": 'per-file-ignores = {"a.py" = ["TMP2"]}',
        "own_api": 'leaves-path-alone = ["store.label"]',
    }
    source = "import store\n" + REOPENED.replace("tool(", "store.label(")
    project.write({f"{name}/pyproject.toml": TABLE + table for name, table in tables.items()})
    project.write({f"{name}/a.py": source for name in tables})
    assert project.flake8(*tables).paths == ["default/a.py"]


def test_a_wrong_setting_is_reported_and_flake8_goes_on(project):
    done = project.write({"pyproject.toml": TABLE + "strcit = true", "a.py": "x=1\n"}).flake8()
    assert (done.status, done.codes, done.err) == (1, ["TMP001"], "")
    assert "`strict`" in done.out
    assert "E225" in done.out


def test_it_works_where_there_is_no_fork(project):
    done = project.write({"a.py": MKTEMP}).flake8("a.py", env=FAULTS | {"NO_FORK": "1"})
    assert done.codes == ["TMP501"]
