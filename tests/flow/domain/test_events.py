"""The questions that rules ask of events and traces."""

import pytest

from tempsafe_lint.flow.domain.events import Release, Trace
from tempsafe_lint.flow.domain.values import Const, Instance, Symbol
from tests.flow.domain.samples import DIRECTORY, HERE, THERE, X, moment, site, text

SELF = Instance(is_entry=True)
FOLDER = Symbol("folder", base=SELF)


def test_two_moments_share_the_calls_before_the_first_that_differs():
    one, other = moment(calls=(HERE, site(), THERE)), moment(calls=(HERE, site(), THERE))
    assert (one.shared_depth(other), one.shared_depth(moment())) == (1, 0)


def test_a_caller_sees_an_event_at_its_own_call():
    in_helper = moment(HERE, calls=(THERE,))
    assert (in_helper.seen_from(0), in_helper.seen_from(1)) == (THERE, HERE)


@pytest.mark.parametrize(
    ("value", "attribute"),
    [
        (FOLDER, "folder"),
        (Symbol("name", base=FOLDER), "folder"),
        (text(FOLDER, "/a"), "folder"),
        (Symbol("folder", base=X), ""),
        (text(), ""),
        (Const("a"), ""),
    ],
)
def test_a_release_names_the_attribute_that_leads_to_it(value, attribute):
    assert Release(moment(), value, "close").attribute(SELF) == attribute


@pytest.mark.parametrize(
    "events", ["resources", "uses", "removals", "decisions", "releases", "moves"]
)
def test_a_trace_with_an_event_is_not_idle(events):
    assert Trace(None).is_idle
    assert not Trace(None, **{events: [object()]}).is_idle


def test_a_resource_is_at_home_where_a_helper_gave_it_out():
    trace = Trace(None, received={(DIRECTORY, "path"): (THERE, 2)})
    assert trace.home(DIRECTORY, "path") == (THERE, 2)
    assert trace.home(DIRECTORY, "handle") == (DIRECTORY.site, 0)
