"""Which states are merged, and which are kept when there are too many."""

import pytest

from tempsafe_lint.flow.domain.bounds import MOST_PATHS
from tempsafe_lint.flow.domain.merging import FEW, merge, most_varied
from tempsafe_lint.flow.domain.values import Handle, Instance, Ref
from tests.flow.domain.samples import (
    CLOSED,
    DIRECTORY,
    FILE,
    FRAME,
    GONE,
    HERE,
    OPEN,
    OTHER,
    THERE,
    X,
    Y,
    items,
    leaving,
    state,
    temp,
    text,
)

A, B = text(DIRECTORY.path, "/a"), text(DIRECTORY.path, "/b")


def in_a_crowd(*states):
    """Merge among so many others that states are compared closely."""
    return merge([*states, *(state({temp(): CLOSED}) for _ in range(FEW))])[:-FEW]


def holding(value, **fields):
    return state(variables={} if value is None else {"v": value}, **fields)


def test_states_with_equal_signatures_become_one():
    first, different = holding(X), state({FILE: OPEN})
    assert merge([first, different, holding(Y)]) == [first, different]
    assert first.get((FRAME, "v")).options == (X, Y)


@pytest.mark.parametrize(
    ("on_windows", "elsewhere", "count"),
    [(False, True, 2), (X, Ref("os.rename"), 2), (True, True, 1), (X, Y, 1), (True, None, 1)],
)
def test_platforms_stay_apart_only_if_a_flag_differs(on_windows, elsewhere, count):
    merged = merge([holding(on_windows), holding(elsewhere, windows=False)])
    assert [s.windows for s in merged] == [True, False][:count]


def test_flags_keep_no_states_of_one_platform_apart():
    assert len(merge([holding(True), holding(False)])) == 1


def test_a_few_states_are_not_compared_closely():
    assert len(merge([holding(A), holding(None)])) == 2


def test_in_a_crowd_the_place_of_a_write_does_not_count():
    written = [state({FILE: OPEN._replace(unflushed=where)}) for where in (HERE, THERE, None)]
    assert in_a_crowd(*written) == [written[0], written[2]]


@pytest.mark.parametrize(
    ("ours", "theirs", "joined"),
    [
        (A, None, A),
        (None, A, A),
        (items(A, X), items(A, B), items(A, X, B, complete=False)),
    ],
)
def test_in_a_crowd_variables_are_joined(ours, theirs, joined):
    one, other = holding(ours), holding(theirs)
    for s in (one, other):
        s.set((FRAME, "same"), Handle(FILE))
    (merged,) = in_a_crowd(one, other)
    assert merged.tracked == {(FRAME, "v"): joined, (FRAME, "same"): Handle(FILE)}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (A, B),
        (A, X),
        (Handle(FILE), None),
        (items(A), A),
        (items(A), items(OTHER.path)),
        (items(A), items(A, Handle(FILE))),
        (items(A, kind="tuple"), items(B, kind="tuple")),
        (items(X), items(text(DIRECTORY.path, ".bak"))),
    ],
)
def test_variables_that_a_rule_could_tell_apart_are_not_joined(ours, theirs):
    assert len(in_a_crowd(holding(ours), holding(theirs))) == 2
    assert len(in_a_crowd(holding(theirs), holding(ours))) == 2


def test_an_attribute_that_one_branch_sets_is_not_joined():
    assert len(in_a_crowd(holding(A, owner=Instance()), holding(None))) == 2


def test_room_is_first_made_by_forgetting_what_is_gone():
    assert len(most_varied([state({temp(): GONE}) for _ in range(MOST_PATHS + 1)])) == 1


def test_running_and_leaving_states_have_a_bound_each():
    exits = [leaving(), None] * (MOST_PATHS + 1)
    kept = most_varied([state({temp(): CLOSED}, exit=how) for how in exits])
    assert [bool(s.exit) for s in kept] == [False] * MOST_PATHS + [True] * MOST_PATHS


@pytest.mark.parametrize("how", [None, leaving()])
def test_no_state_is_kept_twice(how):
    only = state(exit=how)
    assert most_varied([only]) == [only]


def test_a_state_that_shows_something_new_is_kept_before_the_rest():
    alike = [state({FILE: CLOSED}) for _ in range(MOST_PATHS)]
    novel = state({FILE: OPEN})
    assert most_varied([*alike, novel]) == [alike[0], novel, *alike[1:-1]]
