"""Finding a call's argument by position and by keyword."""

import libcst as cst
import pytest

from tempsafe_lint.flow.domain.arguments import STARRED, Arguments
from tempsafe_lint.source.fragment import Site
from tests.flow.domain.samples import X, Y, call

UNPACKED = call("os.rename", **{STARRED: X})


@pytest.mark.parametrize(
    "given", [call("os.rename", X, Y), call("os.rename", X, dst=Y), call("os.rename", dst=Y, src=X)]
)
def test_an_argument_is_found_however_it_is_passed(given):
    assert [given.get(key) for key in (0, "src", 1, "dst")] == [X, X, Y, Y]
    assert [given.get(key) for key in (2, "other")] == [None, None]


def test_without_a_signature_positions_and_keywords_are_apart():
    given = call("unknown", X, Y, key=X)
    assert [given.get(key) for key in (0, 1, 2, "key", "other")] == [X, Y, None, X, None]
    assert [argument.value for argument in given.positional] == [X, Y]


def test_unpacked_arguments_fill_no_parameter():
    assert UNPACKED.open_ended
    assert (UNPACKED.get(0), UNPACKED.first) == (None, None)
    assert not call("os.rename", X).open_ended


def test_the_first_argument_may_have_a_keyword():
    assert call("g", key=X).first.value is X
    assert call("g").first is None


def test_forwarding_drops_the_first_arguments():
    assert call("g", X, Y).after(1).values == (Y,)


@pytest.mark.parametrize(("code", "receiver"), [("a.b.c()", "a.b"), ("g()", "g()"), ("a", "a")])
def test_the_site_of_the_receiver(code, receiver):
    found = Arguments(Site(None, cst.parse_expression(code))).receiver_site
    assert cst.Module([]).code_for_node(found.node) == receiver
