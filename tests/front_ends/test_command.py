"""The command's options and exit codes."""

import re
import shutil
import sys

import pytest

from tempsafe_lint import __version__
from tempsafe_lint.codes import RULE_NAMES
from tests.front_ends.project import headings
from tests.front_ends.samples import (
    CLEAN,
    LEAK,
    MKTEMP,
    REOPENED,
    STRICT_ONLY,
    TEXT_IN_BINARY,
    commented,
    joined,
)


@pytest.fixture(scope="module")
def mixed(shared_project):
    return shared_project(
        {"a.py": REOPENED, "b/c.py": LEAK, "d.py": MKTEMP, "e.py": STRICT_ONLY, "f.py": CLEAN}
    )


def test_the_working_directory_is_checked_by_default(mixed):
    done = mixed.run()
    assert (done.status, done.err) == (1, "")
    assert [(f.path, f.line, f.code) for f in done.findings] == [
        ("a.py", 5, "TMP201"),
        ("b/c.py", 5, "TMP401"),
        ("d.py", 5, "TMP501"),
    ]
    assert done.out.splitlines()[-1].startswith("3 findings in 5 files; 2 fixable with --fix")


def test_paths_are_shown_from_the_working_directory_once_and_in_order(mixed):
    done = mixed.run(mixed.folder / "d.py", "--output-format", "concise", ".", "c.py", cwd="b")
    assert done.paths == ["c.py", "../d.py"]
    assert re.fullmatch(r"\.\..d\.py:5:12: TMP501 .+", done.out.splitlines()[-1])


def test_clean_code_exits_0(mixed):
    done = mixed.run("f.py")
    assert (done.status, done.out, done.err) == (0, "No findings in 1 file.\n", "")


def test_quiet_leaves_only_the_findings(mixed):
    assert mixed.run("--quiet", "f.py").out == ""
    done = mixed.run("-q", "d.py")
    assert done.codes == ["TMP501"]
    assert "1 finding" not in done.out


def test_exit_zero_hides_findings_but_not_errors(mixed):
    done = mixed.run("--exit-zero", "d.py")
    assert (done.status, done.codes) == (0, ["TMP501"])
    assert mixed.run("--exit-zero", "missing.py").status == 2


def test_a_missing_path_is_an_error_and_the_others_are_checked(mixed):
    done = mixed.run("missing.py", "d.py")
    assert (done.status, done.codes) == (2, ["TMP501"])
    assert "missing.py: no such file" in done.err


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ("--select TMP2,TMP501", ["TMP201", "TMP501"]),
        ("--select TMP2 --extend-select TMP4", ["TMP201", "TMP401"]),
        ("--ignore TMP2 --ignore TMP5", ["TMP401"]),
        ("--select TMP401 --ignore TMP4", ["TMP401"]),
        ("--select ALL,TMP4 --ignore TMP4", ["TMP201", "TMP501"]),
        ("--strict --select TMP4", ["TMP401", "TMP403"]),
    ],
)
def test_choosing_rules(mixed, options, codes):
    assert mixed.run(*options.split()).codes == codes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--fixx", ["`--fixx`", "`--fix`"]),
        ("--select TPM201", ["--select", "`TPM201`", "`TMP201`"]),
        ("--ignore descriptor-leak", ["--ignore", "`TMP401`"]),
        ("--output-format sarf", ["`sarf`", "`sarif`"]),
        ("--target-version py3.12", ["`py3.12`", "`py312`"]),
        ("--explain TMP2011", ["`TMP2011`", "`TMP201`"]),
        ("--jobs -1", ["--jobs"]),
        ("--jobs many", ["--jobs", "many"]),
        ("--config none.toml", ["none.toml", "cannot read"]),
        ("--config none.toml --isolated", ["--config", "--isolated"]),
        ("--write-baseline old.json --fix", ["--write-baseline", "--fix"]),
        ("--statistics --output-format sarif", ["--statistics", "sarif"]),
        ("- d.py", ["standard input"]),
        ("--stdin-filename x.py d.py", ["--stdin-filename"]),
    ],
)
def test_a_usage_error_exits_2_and_says_what_is_right(mixed, options, words):
    done = mixed.run(*options.split())
    assert (done.status, done.out) == (2, "")
    assert [word for word in words if word not in done.err] == []
    assert "Traceback" not in done.err


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--watch", "unknown option `--watch`"),
        ("--no-cache", "unknown option `--no-cache`"),
        ("--format=json", "unknown option `--format`; did you mean `--output-format`?"),
        ("--select=E501", "--select: unknown code `E501`"),
        ("--min-severity=info", "unknown level `info`; expected one of error, warning, note"),
    ],
)
def test_a_suggestion_is_made_only_when_it_is_close(mixed, option, message):
    assert mixed.run(option).err.endswith(f": {message}\n")


def test_version_and_help(mixed):
    assert mixed.run("--version")[::2] == (0, f"tempsafe-lint {__version__}\n")
    done = mixed.run("--help")
    assert done.status == 0
    assert "--unsafe-fixes" in done.out


def test_explain_takes_a_code_or_a_name(mixed):
    done = mixed.run("--explain", "TMP501")
    assert done.status == 0
    assert done.out.startswith("# ")
    assert "mktemp" in done.out
    assert mixed.run("--explain", "insecure-mktemp") == done


def test_explain_alone_lists_the_rules(mixed):
    done = mixed.run("--explain")
    rows = [line.split(maxsplit=3) for line in done.out.splitlines()]
    assert (done.status, {row[0]: row[1] for row in rows}) == (0, RULE_NAMES)
    assert ["TMP001", "cannot-analyse", "error"] in [row[:3] for row in rows]
    assert all(row[3].endswith(".") for row in rows)


def test_unsafe_fixes_are_applied_only_when_asked_for(project):
    project.write({"safe.py": LEAK, "unsafe.py": TEXT_IN_BINARY})
    assert project.run().out.endswith("1 fixable with --fix, 1 more with --fix --unsafe-fixes.\n")

    done = project.run("--fix")
    assert (done.status, done.codes) == (1, ["TMP306"])
    assert "1 fixed, 1 left" in done.out
    assert "os.close(" in project.text("safe.py")
    assert project.text("unsafe.py") == TEXT_IN_BINARY

    done = project.run("--fix", "--unsafe-fixes")
    assert (done.status, done.codes) == (0, [])
    assert project.text("unsafe.py") != TEXT_IN_BINARY
    assert project.names() == ["safe.py", "unsafe.py"]


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_diff_writes_nothing_and_patch_turns_it_into_the_fix(project):
    files = {"a b.py": LEAK, "sub/crlf.py": LEAK.replace("\n", "\r\n"), "cut.py": REOPENED[:-1]}
    project.write({f"{side}/{name}": files[name] for side in ("one", "two") for name in files})

    diff = project.run("--diff", cwd="one")
    assert (diff.status, diff.err) == (1, "Would fix 3 findings in 3 files.\n")
    assert {name: project.text(f"one/{name}") for name in files} == files

    patched = project.run("-p0", "--binary", program=("patch",), cwd="one", stdin=diff.data)
    assert patched.status == 0, patched.out
    assert project.run("--fix", "two").status == 0
    for name in files:
        assert project.text(f"one/{name}") == project.text(f"two/{name}")
    assert project.run("--diff")[:2] == (0, b"")


def test_stdin_is_checked_under_its_name_and_that_file_s_settings(project):
    project.write({"sub/pyproject.toml": '[tool.tempsafe-lint]\nignore = ["TMP5"]'})
    source = joined(LEAK, MKTEMP)
    assert project.run("-", stdin=source).paths == ["-", "-"]
    done = project.run("--stdin-filename", "sub/new.py", "-", stdin=source)
    assert (done.status, done.paths, done.codes) == (1, ["sub/new.py"], ["TMP401"])


def test_fixing_stdin_prints_the_code_and_reports_on_stderr(project):
    source = joined(LEAK, MKTEMP)
    project.write({"a.py": source})
    done = project.run("--fix", "--stdin-filename", "a.py", "-", stdin=source)
    assert done.status == 1
    assert [finding.code for finding in headings(done.err)] == ["TMP501"]
    assert project.text("a.py") == source
    project.run("--fix")
    assert done.data == project.bytes("a.py") != source.encode()


@pytest.mark.parametrize(
    ("source", "name", "status"),
    [
        (b"", "a.py", 0),
        (CLEAN.encode(), "a.py", 0),
        (b"import tempfile\ntempfile.mktemp(\n", "a.py", 1),
        (b"\xff\0", "a.py", 1),
        (LEAK.encode(), "vendor/a.py", 0),
    ],
)
def test_stdin_that_is_not_fixed_comes_back_whole(project, source, name, status):
    done = project.run("--fix", "--force-exclude", "--stdin-filename", name, "-", stdin=source)
    assert (done.status, done.data) == (status, source)


SILENCING = ["# noqa", "# NOQA", "# noqa:TMP401", "# noqa: E501, TMP401 reason", "# noqa: TMP4"]
NOT_SILENCING = ["# noqa: TMP402", "# noqa: E501", "# no qa"]


def test_noqa_silences_a_finding_and_its_fix_as_it_does_under_flake8(project):
    silenced = {f"silenced{n}.py": commented(LEAK, c) for n, c in enumerate(SILENCING)}
    silenced["continued.py"] = LEAK.replace("mkstemp()", "mkstemp \\\n        ()  # noqa")
    reported = {f"reported{n}.py": commented(LEAK, c) for n, c in enumerate(NOT_SILENCING)}
    reported["wrong_line.py"] = LEAK.replace("return path", "return path  # noqa")
    project.write(silenced | reported)

    assert project.run().paths == sorted(reported)
    assert project.flake8("--select=TMP", *silenced, *reported).paths == sorted(reported)
    assert project.run("--fix").status == 0
    assert {name: project.text(name) for name in silenced} == silenced


def test_noqa_in_a_string_is_no_comment(project):
    source = LEAK.replace("mkstemp()", 'mkstemp("# noqa")')
    assert project.run("-", stdin=source).codes == ["TMP401"]


def test_checked_code_is_never_imported(project):
    trap = "open('imported', 'w').close()\n"
    names = ("argparse", "json", "libcst", "pickle", "tokenize")
    project.write({"a.py": MKTEMP} | {f"{name}.py": trap for name in names})
    assert project.run().codes == ["TMP501"]
    assert "imported" not in project.names()


def test_a_file_with_nothing_relevant_loads_nothing_heavy(project):
    project.write({"a.py": CLEAN})

    def imported(*words):
        done = project.run("-X", "importtime", *words, program=(sys.executable,))
        return {line.rpartition("|")[2].strip() for line in done.err.splitlines()}

    added = imported("-m", "tempsafe_lint", "a.py") - imported("-c", "pass")
    heavy = {"libcst", "ast", "dataclasses", "json", "pickle", "subprocess", "threading"}
    assert "tempsafe_lint.cli.command" in added
    assert added & {*heavy, "tempsafe_lint.checking.analysis"} == set()


def test_verbose_names_the_functions_whose_analysis_was_cut_short(project):
    source = """\
import shutil, tempfile
def walk(folder):
    walk(folder)
def build():
    folder = tempfile.mkdtemp()
    walk(folder)
    shutil.rmtree(folder)
"""
    project.write({"a.py": source})
    plain, verbose = project.run(), project.run("--verbose")
    assert (plain.status, plain.out, plain.err) == (verbose.status, verbose.out, "")
    assert verbose.err == "a.py:4: the analysis of `build` was cut short: a recursive call\n"
