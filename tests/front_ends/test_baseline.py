"""`--write-baseline` and `--baseline`."""

import json
from pathlib import Path

import pytest

from tests.front_ends.samples import CLEAN, LEAK, MKTEMP, REOPENED, joined, notebook

WITH_BASELINE = ("--baseline", "old.json")
WRITE = ("--write-baseline", "old.json")

BEFORE = """\
import tempfile


def names(use):
    use(tempfile.mktemp(suffix='.a', prefix='b'))
"""
REFORMATTED = '''\
"""A new docstring."""
import tempfile
def helper():
\tpass
def names(use):
\tuse(
\t\ttempfile.mktemp(
\t\t\tsuffix = ".a",  # why
\t\t\tprefix = "b",
\t\t)
\t)
'''
# What the file becomes, and the lines that are then reported.
CHANGES = {
    "untouched": (BEFORE, []),
    "reformatted": (REFORMATTED, []),
    "crlf": (BEFORE.replace("\n", "\r\n"), []),
    "twin": (BEFORE + BEFORE.splitlines()[-1], [6]),
    "same_kind_above": (BEFORE.replace("    use(", "    use(tempfile.mktemp())\n    use("), [5]),
    "other_function": (BEFORE.replace("names", "others"), [5]),
}


@pytest.fixture(scope="module")
def after_changes(shared_project):
    project = shared_project({f"{name}.py": BEFORE for name in CHANGES})
    assert project.run(*WRITE).status == 0
    return project.write({f"{name}.py": CHANGES[name][0] for name in CHANGES}).run(*WITH_BASELINE)


@pytest.mark.parametrize("name", CHANGES)
def test_old_findings_stay_hidden_and_new_ones_come_through(after_changes, name):
    lines = [finding.line for finding in after_changes.findings if finding.path == f"{name}.py"]
    assert (after_changes.status, lines) == (1, CHANGES[name][1])


def entries(project, file="old.json"):
    content = json.loads(project.text(file))
    assert content["version"] == 1
    return [(row["path"], row["code"]) for row in content["findings"]]


def test_the_file_is_sorted_and_has_no_line_numbers(project):
    project.write({"z.py": joined(MKTEMP, LEAK), "é/b.ipynb": notebook(MKTEMP), "a.py": b"\0"})
    done = project.run(*WRITE)
    assert (done.status, done.out, done.err) == (0, "", "Wrote 4 findings to old.json.\n")
    assert entries(project) == [
        ("a.py", "TMP001"),
        ("z.py", "TMP401"),
        ("z.py", "TMP501"),
        ("é/b.ipynb", "TMP501"),
    ]
    assert project.run(*WITH_BASELINE).status == 0
    written = project.bytes("old.json")
    project.write({"z.py": "\n\n" + joined(LEAK, MKTEMP)}).run(*WRITE)
    assert project.bytes("old.json") == written


def test_a_version_1_file_still_opens(project):
    old = Path(__file__).with_name("baseline-version-1.json").read_bytes()
    project.write({"src/old.py": MKTEMP, "src/new.py": MKTEMP})
    for content in (old, b"\xef\xbb\xbf" + old.replace(b"\n", b"\r\n")):
        assert project.write({"old.json": content}).run(*WITH_BASELINE).paths == ["src/new.py"]


def test_as_a_setting_it_works_from_any_folder_and_under_flake8(project):
    table = '[tool.tempsafe-lint]\nbaseline = "ci/old.json"'
    project.write({"pyproject.toml": table, "src/a.py": MKTEMP})
    assert project.run("--write-baseline", "ci/old.json").status == 0
    assert entries(project, "ci/old.json") == [("../src/a.py", "TMP501")]
    project.write({"src/a.py": joined(MKTEMP, LEAK)})
    assert project.run(cwd="src").codes == ["TMP401"]
    assert project.flake8("--select=TMP", cwd="src").codes == ["TMP401"]


def test_old_findings_are_not_fixed(project):
    project.write({"a.py": LEAK}).run(*WRITE)
    done = project.write({"a.py": joined(LEAK, REOPENED)}).run("--fix", *WITH_BASELINE)
    assert (done.status, "1 fixed" in done.out) == (0, True)
    assert project.run().codes == ["TMP401"]


SETTING = {"pyproject.toml": '[tool.tempsafe-lint]\nbaseline = "old.json"'}


def test_no_baseline_reports_and_fixes_old_findings(project):
    project.write({**SETTING, "a.py": LEAK}).run(*WRITE)
    assert project.run().codes == []
    assert project.run("--no-baseline").codes == ["TMP401"]
    assert project.run("--no-baseline", "--fix").status == 0
    assert project.run("--isolated").codes == []
    assert project.run("--no-baseline", *WITH_BASELINE).status == 2


def test_the_last_line_counts_what_the_baseline_hides_now(project):
    silenced = "import tempfile\nname = tempfile.mktemp()  # noqa: TMP501\n"
    files = {"a.py": LEAK, "b.py": MKTEMP, "bad.py": b"\0", "mended.py": LEAK, "c.py": silenced}
    project.write({**SETTING, **files}).run(*WRITE)
    note = " The baseline hides 3; see --no-baseline."
    note += " 1 baseline entry matches nothing; see --write-baseline.\n"
    project.write({"mended.py": CLEAN})
    assert project.run("--output-format=full").out == f"No findings in 5 files.{note}"
    assert json.loads(project.run("--output-format=json").out) == json.loads(
        project.run("--output-format=json", "mended.py").out
    )
    project.write({"a.py": joined(LEAK, REOPENED)})
    assert project.run("--diff").err == f"Would fix 1 finding in 1 file.{note}"
    assert project.run("--output-format=full", "--fix").out.endswith(f"1 fixed, 0 left.{note}")
    assert "baseline" not in project.run("--output-format=full", "--no-baseline").out


def test_rewriting_drops_what_is_gone_and_keeps_what_was_not_checked(project):
    project.write(dict.fromkeys(["mended.py", "removed.py", "unchecked.py"], MKTEMP)).run(*WRITE)
    (project.folder / "removed.py").unlink()
    project.write({"mended.py": CLEAN, "new.py": LEAK}).run(*WRITE, "mended.py", "new.py")
    assert entries(project) == [("new.py", "TMP401"), ("unchecked.py", "TMP501")]


def test_a_run_with_an_error_writes_no_baseline(project):
    done = project.write({"a.py": CLEAN}).run(*WRITE, "a.py", "missing.py")
    assert (done.status, project.names()) == (2, ["a.py"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": 2, "findings": []}', "version 2"),
        ("<<<<<<< HEAD\n", "not a baseline"),
        ("[]", "not a baseline"),
        ('{"version": 1, "findings": [{"path": "a.py"}]}', "'code' is missing"),
    ],
)
def test_a_file_that_is_no_baseline_is_neither_used_nor_overwritten(project, content, cause):
    project.write({"a.py": CLEAN, "old.json": content})
    for options in (WITH_BASELINE, WRITE):
        done = project.run(*options)
        assert done.status == 2
        assert "old.json: " in done.err
        assert cause in done.err
    assert project.text("old.json") == content


def test_a_missing_baseline_says_how_to_make_one(project):
    done = project.write({"a.py": CLEAN}).run(*WITH_BASELINE)
    assert done.status == 2
    assert "--write-baseline" in done.err


def test_writing_one_code_again_keeps_the_others(project):
    project.write({"a.py": joined(MKTEMP, LEAK)}).run(*WRITE)
    project.write({"a.py": LEAK}).run(*WRITE, "--select", "TMP501")
    assert entries(project) == [("a.py", "TMP401")]


def test_the_last_line_counts_the_entries_that_match_nothing(project):
    names = ["same", "one_mended", "no_temp_files", "sub/gone", "broken", "excluded"]
    project.write({f"{name}.py": joined(LEAK, MKTEMP) for name in names}).run(*WRITE)
    assert "nothing" not in project.run(*WITH_BASELINE).out
    project.write({"one_mended.py": LEAK, "no_temp_files.py": "", "broken.py": LEAK + "def ("})
    project.write({"excluded.py": ""})
    (project.folder / "sub/gone.py").unlink()

    def last_line(*words):
        done = project.run(*WITH_BASELINE, "--exclude=excluded.py", *words)
        return (done.out + done.err).splitlines()[-1]

    assert last_line().endswith(" 5 baseline entries match nothing; see --write-baseline.")
    assert " 5 baseline " in last_line("--min-severity=error", "--diff")
    assert " 1 baseline entry matches nothing" in last_line("one_mended.py", "same.py")
    assert "nothing" not in last_line("--ignore=TMP501", "one_mended.py", "same.py")
