"""Comments that cover a file, and TMP002 for the codes that silence nothing."""

import re

import pytest

from tempsafe_lint import check, fix
from tempsafe_lint.rules import manual
from tests.front_ends.samples import (
    CLEAN,
    HELPER,
    LEAK,
    MKTEMP,
    REOPENED,
    STRICT_ONLY,
    USES_HELPER,
    commented,
    joined,
    notebook,
)

TABLE = "[tool.tempsafe-lint]\n"
ON = "--report-unused-noqa"
BOTH = ["TMP401", "TMP501"]

# What follows a file's code, and the findings that are left.
FOR_THE_FILE = [
    ("# tempsafe-lint: noqa", []),
    ("  #tempsafe-lint:NOQA  generated", []),
    ("# tempsafe-lint: noqa: TMP401", ["TMP501"]),
    ("# tempsafe-lint: noqa TMP5", ["TMP401"]),
    ("# tempsafe-lint: noqa: TMP401\n# tempsafe-lint: noqa: E501, TMP501 why", []),
    ("# tempsafe-lint: noqa: descriptor-leak", BOTH),
    ("a = 1  # tempsafe-lint: noqa", BOTH),
    ('"""\n# tempsafe-lint: noqa\n"""', BOTH),
    ("# ruff: noqa", BOTH),
]


def test_a_comment_covers_its_file_under_the_command_and_flake8(project):
    files = {f"{n}.py": joined(LEAK, MKTEMP) + tail for n, (tail, _) in enumerate(FOR_THE_FILE)}
    for done in (project.write(files).run(), project.flake8("--select=TMP", *files)):
        assert [done.codes_in(name) for name in files] == [left for _, left in FOR_THE_FILE]
    assert project.flake8("--select=TMP", "--disable-noqa", "0.py").codes == BOTH
    project.run("--fix", "0.py")
    assert project.text("0.py") == files["0.py"]


def test_it_covers_a_notebook_and_a_file_that_does_not_parse(project):
    comment = "# tempsafe-lint: noqa\n"
    project.write({"a.ipynb": notebook(LEAK, comment), "b.py": f"{LEAK}def (\n{comment}"})
    assert project.run().status == 0


# A comment on a line that has a TMP501, and what the fix leaves of it.
FIXED = [
    ("# noqa: TMP501, TMP401", "# noqa: TMP501"),
    ("# noqa:TMP401,TMP501", "# noqa:TMP501"),
    ("# NOQA: E501 TMP401 TMP501 tmp402 S306 - why", "# NOQA: E501 TMP501 S306 - why"),
    ("# noqa: TMP5, TMP4, TMP999  # type: ignore", "# noqa: TMP5  # type: ignore"),
    ("# noqa: TMP401  # noqa: TMP501", "# noqa: TMP501"),
    ("# noqa: TMP501  # noqa: TMP401  # noqa: TMP402", "# noqa: TMP501"),
]
# The same, on a line that has no finding.
FIXED_ALONE = [
    ("  # noqa: TMP401", ""),
    ("\t#noqa:TMP401,TMP402, ", ""),
    ("  # noqa: TMP401, E501", "  # noqa: E501"),
    ("  # noqa: TMP401 größer als nötig", "  # größer als nötig"),
    ("  # noqa: TMP401 py38 needs it", "  # py38 needs it"),
    ("  # type: ignore  # noqa: TMP401", "  # type: ignore"),
    ("  # noqa: TMP401  # pylint: disable=all", "  # pylint: disable=all"),
    ("\n    # noqa: TMP401", ""),
    (" \\\n# noqa: TMP401\n[0]", " \\\n\n[0]"),
    ("\n# tempsafe-lint: noqa: TMP401", ""),
    ("\n# tempsafe-lint: noqa: TMP401 why", "\n# why"),
]


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_the_fix_takes_out_only_the_unused_codes(project, start, line_end):
    def files(side):
        sources = [commented(MKTEMP, pair[side]) for pair in FIXED]
        sources += [f"é = '# noqa: TMP401'{pair[side]}\nb = 1\n" for pair in FIXED_ALONE]
        sources.append(("a = 1  # noqa: TMP401", "a = 1")[side])
        sources.append(("a = 1\n# noqa: TMP401", "a = 1\n")[side])
        return {f"{n}.py": start + s.replace("\n", line_end) for n, s in enumerate(sources)}

    assert project.write(files(0)).run("--fix").status == 0
    done = project.run(ON)
    assert (set(done.codes), set(done.paths)) == ({"TMP002"}, set(files(0)))
    assert project.run(ON, "--fix").status == 0
    assert {name: project.text(name) for name in files(0)} == files(1)


def test_ruff_keeps_our_codes_and_we_keep_ruff_s(project):
    settings = '[tool.ruff.lint]\nselect = ["F401", "RUF100"]\nexternal = ["TMP"]'
    project.write({"a.py": "import os  # noqa: TMP401, F401\n", "pyproject.toml": settings})
    assert project.ruff().status == 0
    (finding,) = project.run(ON).findings
    assert finding[1:] == (1, 20, "TMP002", "`TMP401` silences nothing here")
    assert project.run(ON, "--fix").status == project.ruff().status == project.flake8().status == 0


RECURSIVE = """\
import shutil, tempfile
def walk(folder):
    walk(folder)
def build():
    folder = tempfile.mkdtemp()  # noqa: TMP402
    walk(folder)
    shutil.rmtree(folder)
"""
STALE = "a = 1  # noqa: TMP201\n"
# A file whose comment must stay, and the settings beside it.
KEPT = {
    "in_use": (commented(MKTEMP, "# noqa: TMP501"), ""),
    "bare": (CLEAN + "a = 1  # noqa\n# tempsafe-lint: noqa", ""),
    "other_tools": ("a = 1  # noqa: E501, TMPL1", ""),
    "itself": ("a = 1  # noqa: TMP401, TMP002", ""),
    "continued": (LEAK.replace("mkstemp()", "mkstemp \\\n        ()  # noqa: TMP401"), ""),
    "for_the_file": (commented(LEAK, "# noqa: TMP401") + "# tempsafe-lint: noqa: TMP401", ""),
    "not_selected": (STALE, 'select = ["TMP4"]'),
    "ignored_here": (STALE, 'per-file-ignores = {"a.py" = ["TMP2"]}'),
    "no_windows": (STALE, 'platforms = ["linux"]'),
    "part_of_a_prefix": ("a = 1  # noqa: TMP4", 'ignore = ["TMP405"]'),
    "below_the_level": (commented(LEAK, "# noqa: TMP401"), 'min-severity = "error"'),
    "wider_form": (STRICT_ONLY + "# tempsafe-lint: noqa: TMP403", ""),
    "other_module": (commented(USES_HELPER, "# noqa: TMP401"), ""),
    "cut_short": (RECURSIVE, ""),
    "not_analysed": (commented(REOPENED, "# noqa: TMP201") + "a b", ""),
    "failure_ignored": (commented(REOPENED, "# noqa: TMP201") + "a b", 'ignore = ["TMP001"]'),
    "rule_ignored": (STALE, 'ignore = ["TMP002"]'),
}


@pytest.fixture(scope="module")
def with_the_rule_on(shared_project):
    files = {"stale/a.py": STALE, "other_module/util.py": HELPER}
    for name, (source, table) in KEPT.items():
        files |= {f"{name}/a.py": source, f"{name}/pyproject.toml": TABLE + table}
    done = shared_project(files).run(ON)
    assert done.codes_in("stale/a.py") == ["TMP002"]
    return done


@pytest.mark.parametrize("name", KEPT)
def test_a_code_that_may_be_needed_is_not_called_unused(with_the_rule_on, name):
    assert "TMP002" not in with_the_rule_on.codes_in(f"{name}/a.py")


def test_it_is_off_until_it_is_asked_for(project):
    project.write({"a.py": STALE})
    assert project.run("--select=ALL", "--strict").codes == project.flake8().codes == []
    assert project.run("--extend-select=TMP002").codes == ["TMP002"]
    assert project.run("--select=TMP2", ON).codes == ["TMP002"]
    project.write({"pyproject.toml": TABLE + "report-unused-noqa = true"})
    assert project.run().codes == project.flake8().codes == ["TMP002"]
    assert project.run("--no-report-unused-noqa").codes == []


@pytest.mark.parametrize("key", ["unfixable", "extend-unsafe-fixes"])
def test_the_settings_for_fixes_apply(project, key):
    project.write({"a.py": STALE, "pyproject.toml": f'{TABLE}{key} = ["TMP002"]'})
    assert (project.run(ON, "--fix").codes, project.text("a.py")) == (["TMP002"], STALE)


def test_it_is_fixed_with_the_finding_on_its_line_and_in_notebooks(project):
    source = commented(LEAK, "# noqa: TMP501")
    project.write({"a.py": source, "b.ipynb": notebook("%pwd", source)})
    assert project.run(ON, "--fix").status == 0
    assert project.text("a.py") == fix(LEAK).source
    assert "noqa" not in project.text("b.ipynb")


def test_a_baseline_can_hold_it(project):
    project.write({"a.py": STALE}).run(ON, "--write-baseline=old.json")
    assert "hides 1;" in project.run(ON, "--baseline=old.json").out
    assert project.run("--baseline=old.json").out == "No findings in 1 file.\n"


def test_the_examples_of_its_page():
    bad, good = re.findall(r"(?s)```python\n(.*?)```", manual("TMP002"))
    (finding,) = check(bad, select=["ALL", "TMP002"])
    assert (finding.code, finding.severity, check(bad)) == ("TMP002", "note", [])
    assert fix(bad, select=["ALL", "TMP002"]) == (good, 1, [])
