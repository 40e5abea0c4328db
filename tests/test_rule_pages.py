"""Each rule's docstring is its manual page, and its examples are true."""

import re

import pytest

import write_docs
from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.codes import RULE_NAMES, UNUSED_NOQA
from tempsafe_lint.rules import manual
from tempsafe_lint.settings import Settings

each_code = pytest.mark.parametrize("code", [code for code in RULE_NAMES if code != UNUSED_NOQA])
"""The examples of TMP002 are tried in front_ends/test_noqa.py."""


def example(code, heading):
    return re.search(rf"(?s)## {heading}\n\n```python\n(.*?)```", manual(code))[1]


def is_only_for_strict(code):
    return "only with `--strict`" in manual(code).split("\n")[2]


def findings(code, heading):
    return analyse(example(code, heading), Settings(strict=is_only_for_strict(code))).findings


@each_code
def test_bad_example_gets_only_its_code(code):
    assert [finding.code for finding in findings(code, "Bad")] == [code]


@each_code
def test_summary_says_whether_the_rule_needs_strict(code):
    is_silent = not analyse(example(code, "Bad"), Settings()).findings
    assert is_silent == is_only_for_strict(code)


@each_code
def test_page_names_the_severity_of_its_example(code):
    (finding,) = findings(code, "Bad")
    assert f"`{finding.severity}`" in manual(code).partition("## Severity")[2]


@each_code
def test_good_example_is_clean(code):
    assert findings(code, "Good") == []


@each_code
def test_bad_example_has_the_kind_of_fix_that_the_page_names(code):
    (finding,) = findings(code, "Bad")
    kind = re.search(r"\b(Safe|Unsafe|None)\b", manual(code).partition("## Fix")[2])[1]
    assert kind == ("None" if not finding.fix else "Safe" if finding.fix.safe else "Unsafe")


def test_generated_files_are_current():
    """Run `python scripts/write_docs.py` to renew them."""
    for name, text in write_docs.generated().items():
        assert (write_docs.PROJECT / name).read_text(encoding="utf-8") == text, name


def test_readme_shows_the_example_and_its_fix():
    readme = (write_docs.PROJECT / "README.md").read_text(encoding="utf-8")
    source = (write_docs.PROJECT / "examples/convert.py").read_text(encoding="utf-8")
    (finding,) = analyse(source, Settings()).findings
    diff = re.search(r"(?s)```diff\n(.*?)```", readme)[1].splitlines(keepends=True)
    assert "".join(line[1:] for line in diff if line[0] != "+") in source
    assert "".join(line[1:] for line in diff if line[0] != "-") in fixed(source, finding)


def fixed(source, finding):
    lines = source.splitlines(keepends=True)
    for (start, end), content in reversed(finding.fix.edits):
        first, last = (sum(map(len, lines[: at.line - 1])) + at.column - 1 for at in (start, end))
        source = source[:first] + content + source[last:]
    return source
