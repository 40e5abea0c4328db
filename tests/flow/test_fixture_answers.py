"""Each definition of the fixtures gets its answer, whatever else its module has."""

import re

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.settings import Settings
from tests.annotations import (
    analysed_files,
    annotated_definitions,
    expected_and_found,
    relative,
)

ALONE = [found for found in annotated_definitions() if found.path.parent.name != "awkward"]


@pytest.mark.parametrize("everything", [False, True])
@pytest.mark.parametrize("path", analysed_files(), ids=relative)
def test_code_that_is_only_analysed(path, everything):
    text = path.read_text(encoding="utf-8")
    findings = analyse(text, Settings(), everything=everything).findings
    expected, found = expected_and_found(text, [(f.span.start.line, f.code) for f in findings])
    assert len(expected) == len(re.findall("# expect", text)) > 0
    assert found == expected
    if re.search("# expect.*strict", text):
        findings = analyse(text, Settings(strict=True), everything=everything).findings
        places = [(finding.span.start.line, finding.code) for finding in findings]
        expected, found = expected_and_found(text, places, strict=True)
        assert all(codes <= found[key] for key, codes in expected.items())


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
