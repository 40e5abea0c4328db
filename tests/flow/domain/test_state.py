"""One path's state: its variables, its signature, and absorbing another."""

import pytest

from tempsafe_lint.flow.domain.state import Exit, WorkingDirectory
from tempsafe_lint.flow.domain.values import Const, Handle, Instance, Origin
from tests.flow.domain.samples import (
    CLOSED,
    DIRECTORY,
    FILE,
    FRAME,
    GONE,
    HERE,
    OPEN,
    OTHER,
    PLAIN,
    THERE,
    X,
    Y,
    choice,
    items,
    leaving,
    state,
)

A, B = (FRAME, "a"), (FRAME, "b")


def absorbed(one, other):
    one.absorb(other)
    return one


def test_a_variable_is_tracked_only_while_its_value_is():
    s = state(variables={"a": X})
    s.set(A, DIRECTORY.path)
    assert (s.names, s.tracked, s.get(A)) == ({}, {A: DIRECTORY.path}, DIRECTORY.path)
    s.set(A, Y)
    assert (s.names, s.tracked, s.get(A)) == ({A: Y}, {}, Y)


def test_unsetting_an_owners_keys_leaves_the_others():
    s, other = state(variables={"a": X, "b": DIRECTORY.path}), object()
    s.set((other, "a"), Y)
    s.set((other, "b"), OTHER.path)
    s.unset(s.keys_of(FRAME))
    assert (s.names, s.tracked) == ({(other, "a"): Y}, {(other, "b"): OTHER.path})


def test_a_copy_is_independent():
    s = state({FILE: OPEN}, {"a": X})
    copy = s.copy()
    copy.set(A, Y)
    copy.update(FILE, CLOSED)
    copy.guard((X,))
    assert (s.get(A), s.statuses, s.guards) == (X, {FILE: OPEN}, frozenset())
    assert copy.guards == {(X,)}


def test_after_an_opt_in_all_paths_stay_guarded():
    s = state(guards=None)
    s.guard((X,))
    assert s.guards is None


def test_a_retired_file_keeps_its_variable_but_no_longer_tells_paths_apart():
    s = state({PLAIN: CLOSED, FILE: OPEN}, {"a": Handle(PLAIN), "b": Handle(FILE)})
    s.retire(PLAIN, Handle(PLAIN))
    assert s.signature() == state({FILE: OPEN}, {"b": Handle(FILE)}).signature()
    assert s.get(A) == Handle(PLAIN)


def test_only_what_is_closed_and_removed_is_forgotten():
    staying = {OTHER: CLOSED, FILE: GONE._replace(open=True)}
    others = {"b": items(DIRECTORY.path, OTHER.path), "c": Instance()}
    s = state({DIRECTORY: GONE, **staying}, {"a": DIRECTORY.path, **others})
    assert s.forget_removed()
    assert s.signature() == state(staying, others).signature()
    assert s.get(A).origin is Origin.PRIVATE
    assert not s.forget_removed()


def test_a_suspended_exit_is_resumed_unless_another_replaces_it():
    s = state(exit=leaving("return")).suspend()
    assert s.exit is None
    assert s.copy().resume().exit.kind == "return"
    s.exit = leaving("raise")
    assert (s.resume().exit.kind, s.suspended) == ("raise", ())


@pytest.mark.parametrize(
    ("cause", "exceptional"),
    [("", False), ("raise", False), ("yield", False), ("call", True), ("process", True)],
)
def test_only_a_failed_call_is_exceptional(cause, exceptional):
    s = state(exit=leaving("raise", cause=cause))
    assert s.exceptional is exceptional
    assert s.suspend().exceptional is exceptional


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (state({FILE: OPEN}), state({FILE: CLOSED})),
        (state(variables={"a": DIRECTORY.path}), state(variables={"a": OTHER.path})),
        (state(), state(exit=leaving())),
        (state(exit=leaving("break")), state(exit=leaving("continue"))),
        (state(exit=leaving(value=True)), state(exit=leaving(value=False))),
        (state(exit=leaving(value=DIRECTORY.path)), state(exit=leaving(value=X))),
        (state(suspended=(None,)), state(suspended=(leaving(),))),
        (state(), state(cwd=WorkingDirectory(DIRECTORY.path, HERE, ()))),
    ],
)
def test_what_rules_read_is_in_the_signature(one, other):
    assert one.signature() != other.signature()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (state(variables={"a": X}), state(variables={"a": Y})),
        (state(exit=leaving(value="a")), state(exit=leaving(value="b"))),
        (state(exit=Exit("return", HERE)), state(exit=Exit("return", THERE))),
        (state(), state(cwd=WorkingDirectory(X, HERE, ()))),
        (state(), state(facts={X: True}, guards=None)),
    ],
)
def test_the_rest_is_not(one, other):
    assert one.signature() == other.signature()


def test_the_signature_follows_changes():
    s = state()
    seen = {s.signature()}
    s.update(FILE, OPEN)
    seen.add(s.signature())
    s.set(A, Handle(FILE))
    assert len({*seen, s.signature()}) == 3


def test_absorbing_leaves_a_choice_where_variables_differ():
    same = Const(1)
    s = absorbed(state((), {"a": X, "b": same}), state((), {"a": Y, "b": same, "c": Y}))
    assert (s.get(A).options, s.get(B), s.get((FRAME, "c"))) == ((X, Y), same, Y)


def test_absorbing_keeps_the_facts_that_both_paths_have():
    one, other = (
        state(facts={"a": True, "b": True, "c": True}),
        state(facts={"a": True, "b": False}),
    )
    assert absorbed(one, other).facts == {"a": True}


@pytest.mark.parametrize(
    ("field", "ours", "theirs", "joined"),
    [
        ("guards", frozenset("ab"), frozenset("bc"), {"b"}),
        ("guards", None, frozenset("a"), {"a"}),
        ("guards", None, None, None),
        ("windows", False, True, True),
        ("recovered", HERE, None, None),
    ],
)
def test_absorbing_claims_only_what_holds_on_both_paths(field, ours, theirs, joined):
    for one, other in [(ours, theirs), (theirs, ours)]:
        assert getattr(absorbed(state(**{field: one}), state(**{field: other})), field) == joined


def test_absorbing_joins_the_values_that_are_returned():
    one, other = (state(exit=leaving(value=v), suspended=(None, leaving(value=v))) for v in (X, Y))
    one.absorb(other)
    assert one.exit.value.options == one.suspended[1].value.options == (X, Y)


def test_a_choice_that_both_paths_have_stays_the_same_value():
    shared = choice(X, Y)
    s = absorbed(*(state((), {"a": shared}, exit=leaving(value=shared)) for _ in range(2)))
    assert s.get(A) is s.exit.value is shared
