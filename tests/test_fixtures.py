"""The command reports and repairs what the fixtures' comments say. See fixtures/README.md."""

import os

import pytest

from tempsafe_lint.codes import NOT_FROM_TRACES, RULE_NAMES
from tests.annotations import (
    FIXED,
    FIXTURES,
    annotated_definitions,
    definitions,
    parse_expectation,
)
from tests.linting import SAFE, UNSAFE, after, comments, fixture_texts, lint, lint_fixtures
from tests.stage.batch import write_files

DEFINITIONS = annotated_definitions()
both_kinds_of_fix = pytest.mark.parametrize("options", [SAFE, UNSAFE], ids=["safe", "unsafe"])


def each_definition(wanted=lambda expectation: True):
    chosen = [found for found in DEFINITIONS if wanted(found.expectation)]
    return pytest.mark.parametrize("definition", chosen, ids=lambda found: found.id)


def codes(findings):
    return {finding.code for finding in findings}


@each_definition()
def test_default_findings(definition):
    _, findings = after(definition)
    assert codes(findings) == definition.expectation.codes, findings
    if definition.marked:
        places = dict.fromkeys((finding.line, finding.code) for finding in findings)
        assert len(places) == len(findings), findings
        assert tuple(dict.fromkeys(line for line, _ in places)) == definition.marked, findings


@each_definition()
def test_strict_findings(definition):
    expectation = definition.expectation
    _, findings = after(definition, "--strict")
    assert codes(findings) >= expectation.codes | expectation.strict_codes, findings
    if expectation.mentions_strict:
        assert codes(findings) == expectation.codes | expectation.strict_codes, findings


def test_nothing_is_reported_outside_the_definitions():
    inside = {finding for found in DEFINITIONS for finding in after(found, "--strict")[1]}
    assert set(lint_fixtures("--strict").findings) == inside


@each_definition(lambda expectation: expectation.fix)
def test_promised_fix_is_made(definition):
    options = SAFE if definition.expectation.fix == "fix" else UNSAFE
    fixed, remaining = after(definition, *options)
    assert not remaining, fixed.source
    assert fixed.source != definition.source


@each_definition(lambda expectation: expectation.no_safe_fix)
def test_left_alone(definition):
    options = SAFE if definition.expectation.codes else UNSAFE
    assert after(definition, *options)[0].source == definition.source


@both_kinds_of_fix
def test_no_fix_trades_one_finding_for_another(options):
    added = {
        found.id: codes(after(found, *options)[1]) - codes(after(found)[1]) for found in DEFINITIONS
    }
    assert {name: new for name, new in added.items() if new} == {}


@both_kinds_of_fix
def test_fixes_keep_every_comment(options):
    for file, fixed in lint_fixtures(*options).texts.items():
        assert not comments(fixture_texts()[file]) - comments(fixed), file


@both_kinds_of_fix
def test_second_fix_changes_nothing(options):
    once = lint_fixtures(*options)
    assert lint(once.texts, *options) == once


def test_fixed_forms_match_their_snapshots():
    """Run with TEMPSAFE_UPDATE_SNAPSHOTS=1 to rewrite fixtures/fixed/, then read the diff."""
    fixed = lint_fixtures(*UNSAFE).texts
    changed = {file: text for file, text in fixed.items() if text != fixture_texts()[file]}
    if os.environ.get("TEMPSAFE_UPDATE_SNAPSHOTS") == "1":
        for stale in FIXED.rglob("*.py"):
            stale.unlink()
        write_files(FIXED, changed)
    stored = {path.relative_to(FIXED).as_posix(): path for path in FIXED.rglob("*.py")}
    assert sorted(changed) == sorted(stored)
    for file, text in changed.items():
        assert text == stored[file].read_text(encoding="utf-8"), file


@pytest.mark.parametrize("code", sorted(set(RULE_NAMES) - NOT_FROM_TRACES))
def test_every_rule_has_its_fixture(code):
    name = f"{code}_{RULE_NAMES[code]}.py".lower().replace("-", "_")
    expectations = (found.expectation for found in definitions(FIXTURES / "rules" / name))
    expected = [expectation.codes | expectation.strict_codes for expectation in expectations]
    assert {code} in expected
    assert set() in expected


def test_every_comment_is_read():
    """A comment on a method, or a `# run:` that stands apart, would silently check nothing."""
    text = "\n".join(fixture_texts().values())
    assert text.count("# expect") == len({found.id for found in DEFINITIONS})
    assert text.count("# here") == sum(len(found.marked) for found in DEFINITIONS)
    written = {line.partition(": ")[2] for line in text.split("\n") if line.startswith("# run")}
    assert written <= {run.code for found in DEFINITIONS for run in found.runs}


@pytest.mark.parametrize("comment", ["", "TMP20", "fix", "TMP201 fixed", "TMP403 strict fix"])
def test_mistyped_expectation_is_refused(comment):
    with pytest.raises(ValueError, match="expect:"):
        parse_expectation(comment)
