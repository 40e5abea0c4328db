"""The levels of findings: how each format shows them, and hiding the lower ones."""

import json
import re

import pytest

from tempsafe_lint import check
from tests.front_ends.samples import LEAK, LEFT_OPEN, REOPENED, joined

TABLE = "[tool.tempsafe-lint]\n"
ONE_OF_EACH = joined(REOPENED, LEAK, LEFT_OPEN)
CODES, LEVELS = ["TMP201", "TMP401", "TMP405"], ["error", "warning", "note"]


@pytest.fixture(scope="module")
def each(shared_project):
    return shared_project({"a.py": ONE_OF_EACH})


@pytest.mark.parametrize(
    ("form", "pattern", "expected"),
    [
        ("full", r"= (?!help|unsafe)(\w+): ", LEVELS),
        ("json", r'"severity": "(\w+)"', LEVELS),
        ("github", r"(?m)^::(\w+) ", ["error", "warning", "notice"]),
        ("gitlab", r'"severity": "(\w+)"', ["major", "minor", "info"]),
        ("sarif", r'"level": "(\w+)"', LEVELS * 2),  # of the rules, then of the results
    ],
)
def test_each_format_has_its_own_levels(each, form, pattern, expected):
    assert re.findall(pattern, each.run("--output-format", form).out) == expected


def test_concise_shows_the_level_by_colour(each):
    shown = each.run("--output-format=concise", env={"FORCE_COLOR": "1"}).out
    assert len(set(re.findall(r"\[([\d;]+)mTMP", shown))) == len(LEVELS)


def test_a_finding_without_a_consequence_shows_its_level_too(project):
    assert "\n  = error\n" in project.write({"a.py": b"\0"}).run().out


def test_statistics_count_the_levels_which_are_lower_in_tests(project):
    project.write({"a.py": joined(REOPENED, LEAK), "tests/test_a.py": REOPENED})
    lines = project.run("--statistics").out.splitlines()
    assert [line.partition("  [")[2] for line in lines[:2]] == ["1 error, 1 warning]", "warning]"]
    row = project.run("--statistics", "--output-format=json").json()[0]
    assert (row["severity"], row["severities"]) == ("error", {"error": 1, "warning": 1})


def test_min_severity_is_a_setting_and_an_option(project):
    project.write({"a.py": ONE_OF_EACH, "pyproject.toml": TABLE + 'min-severity = "warning"'})
    assert project.run().codes == project.flake8("--select=TMP").codes == CODES[:2]
    assert project.run("--min-severity=note").codes == CODES
    assert project.flake8("--select=TMP", "--tempsafe-min-severity=error").codes == CODES[:1]
    project.write({".flake8": "[flake8]\ntempsafe-min-severity = note"})
    assert project.flake8("--select=TMP").codes == CODES


def test_what_is_hidden_is_not_fixed_and_does_not_fail_the_run(project):
    done = project.write({"a.py": LEAK}).run("--min-severity=error", "--fix")
    assert (done.status, done.out, project.text("a.py")) == (0, "No findings in 1 file.\n", LEAK)


def test_a_baseline_records_every_level(project):
    project.write({"a.py": ONE_OF_EACH}).run("--min-severity=error", "--write-baseline=old.json")
    assert [row["code"] for row in json.loads(project.text("old.json"))["findings"]] == CODES


def test_a_wrong_level_is_named(project):
    done = project.write({"a.py": LEAK}).run("--min-severity=warn")
    assert (done.status, "`warn`; did you mean `warning`" in done.err) == (2, True)
    done = project.write({".flake8": "[flake8]\ntempsafe-min-severity = warn"}).flake8()
    assert "TMP001 tempsafe-min-severity: unknown level `warn`" in done.out


def test_the_api_gives_the_level_beside_the_eight_fields():
    assert [(f.severity, len(f)) for f in check(ONE_OF_EACH)] == [(level, 8) for level in LEVELS]
    assert [f.severity for f in check(REOPENED, path="tests/test_a.py")] == ["warning"]
