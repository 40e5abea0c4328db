"""Each definition of the fixtures gets its answer, whatever else its module has."""

import ast
import re

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.settings import Settings
from tests.annotations import (
    COMMENT,
    FUNCTIONS,
    analysed_files,
    annotated_definitions,
    parse_expectation,
    relative,
)

ALONE = [found for found in annotated_definitions() if found.path.parent.name != "awkward"]


@pytest.mark.parametrize("everything", [False, True])
@pytest.mark.parametrize("path", analysed_files(), ids=relative)
def test_code_that_is_only_analysed(path, everything):
    text = path.read_text(encoding="utf-8")
    findings = analyse(text, Settings(), everything=everything).findings
    lines, expected, found = text.split("\n"), {}, {}
    for node in ast.walk(ast.parse(text)):
        is_a_definition = isinstance(node, (*FUNCTIONS, ast.ClassDef))
        if is_a_definition and (comment := COMMENT.search(lines[node.lineno - 1])):
            inside = [f for f in findings if node.lineno <= f.span.start.line <= node.end_lineno]
            expected[node.lineno, node.name] = parse_expectation(comment[1]).codes
            found[node.lineno, node.name] = {finding.code for finding in inside}
    assert len(expected) == len(re.findall("# expect", text)) > 0
    assert found == expected


@pytest.mark.parametrize("definition", ALONE, ids=lambda found: found.id)
def test_definition_in_a_module_of_its_own(definition):
    text, expectation = definition.module, definition.expectation
    findings = analyse(text, Settings()).findings
    assert {finding.code for finding in findings} == expectation.codes
    if definition.marked:
        marked = [n for n, line in enumerate(text.split("\n"), 1) if line.endswith("# here")]
        assert [finding.span.start.line for finding in findings] == marked
    if expectation.mentions_strict:
        wider = {finding.code for finding in analyse(text, Settings(strict=True)).findings}
        assert wider == expectation.codes | expectation.strict_codes
