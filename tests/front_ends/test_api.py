"""`tempsafe_lint.check` and `tempsafe_lint.fix`."""

import gc
import sys
import threading

import libcst
import pytest

import tempsafe_lint
from tempsafe_lint import Finding, Position, Span, check, fix
from tests.front_ends.samples import (
    CLEAN,
    LEAK,
    MKTEMP,
    STRICT_ONLY,
    TEXT_IN_BINARY,
    commented,
    joined,
)


def codes(findings):
    return [finding.code for finding in findings]


def test_check_gives_findings_with_their_places():
    (finding,) = check(MKTEMP)
    assert isinstance(finding, Finding)
    assert (finding.code, finding.scope) == ("TMP501", "name")
    assert finding.span == Span(Position(5, 12), Position(5, 29))
    assert check(CLEAN) == check(commented(MKTEMP, "# noqa")) == []


def test_check_takes_the_command_s_choices():
    both = joined(LEAK, MKTEMP)
    assert codes(check(both, select=["TMP5"])) == codes(check(both, ignore="TMP4")) == ["TMP501"]
    assert codes(check(STRICT_ONLY)) == []
    assert codes(check(STRICT_ONLY, strict=True)) == ["TMP403"]


@pytest.mark.parametrize("choice", [{"select": ["TMP9"]}, {"target_version": "py2"}])
def test_a_wrong_choice_raises(choice):
    with pytest.raises(ValueError, match="did you mean"):
        check(CLEAN, **choice)


@pytest.mark.parametrize("tail", ["def (", "\0", "'\ud83d'"])
def test_broken_source_is_a_finding_and_stays_as_it_is(tail):
    result = fix(LEAK + tail)
    assert (result.source, result.fixed, codes(result.remaining)) == (LEAK + tail, 0, ["TMP001"])


def test_fix_does_what_the_command_does(project):
    source = "\ufeff" + joined(LEAK, TEXT_IN_BINARY).replace("\n", "\r\n")
    result = fix(source)
    assert (result.fixed, codes(result.remaining)) == (1, ["TMP306"])
    assert result.remaining == check(result.source)
    assert result.source.encode() == project.run("--fix", "-", stdin=source).data
    assert fix(source, unsafe=True)[1:] == (2, [])


def test_the_public_names():
    assert all(getattr(tempsafe_lint, name).__name__ == name for name in tempsafe_lint.__all__)
    assert set(tempsafe_lint.__all__) <= set(dir(tempsafe_lint))
    assert not hasattr(tempsafe_lint, "Settings")


def test_the_callers_process_is_left_alone():
    def snapshot():
        patched = libcst.CSTNode.__post_init__, libcst.SimpleWhitespace, libcst.Comma
        return patched, gc.isenabled(), gc.get_threshold(), sys.getrecursionlimit()

    before, during = snapshot(), set()
    threading.setprofile(lambda *_: during.add(snapshot()))
    try:
        assert fix(LEAK).fixed == 1
    finally:
        threading.setprofile(None)
    assert during == {before} == {snapshot()}


def test_code_that_is_deeper_than_the_callers_recursion_limit_is_analysed():
    limit = sys.getrecursionlimit()
    deep = LEAK.replace("return path", "total = 0" + " + 1" * 2000 + "\n    return path")
    assert codes(check(deep)) == ["TMP401"]
    assert sys.getrecursionlimit() == limit
