"""Forking by replay, the paths on which calls fail, and the machine's bounds."""

import pytest

from tempsafe_lint.flow.domain import bounds
from tempsafe_lint.flow.domain.bounds import Bound
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.values import Handle, Symbol
from tests.flow.core.machines import machine, outcomes
from tests.flow.domain.samples import (
    CLOSED,
    DIRECTORY,
    FILE,
    FRAME,
    HERE,
    OPEN,
    THERE,
    leaving,
    state,
    temp,
)


def failures(m, action):
    return [s.exit for s in m.each([m.state], action) if s.exit]


def test_every_sequence_of_choices_is_taken_in_order(m):
    def action():
        first = m.choose(lambda: "abc")
        return first if first == "b" else first + m.choose(lambda: "12")

    assert outcomes(m, action) == ["a1", "a2", "b", "c1", "c2"]
    assert m.trace.is_complete


def test_each_outcome_has_a_state_of_its_own(m):
    start = m.state
    ends = m.each([start], lambda: m.state.update(m.choose(lambda: (FILE, DIRECTORY)), OPEN))
    assert [s.statuses for s in ends] == [{FILE: OPEN}, {DIRECTORY: OPEN}]
    assert m.state is start
    assert not start.statuses


def test_explorations_nest(m):
    def action():
        outer = m.choose(lambda: "ab")
        return outer + "".join(outcomes(m, lambda: m.choose(lambda: "12")))

    assert outcomes(m, action) == ["a12", "b12"]


def test_a_choice_without_options_ends_the_path(m):
    assert outcomes(m, lambda: m.choose(lambda: ())) == []


def test_a_replay_that_meets_another_choice_is_dropped(m):
    questions = iter([lambda: "ab", lambda: "xy"])
    assert outcomes(m, lambda: m.choose(next(questions))) == ["a"]


def test_a_path_that_leaves_has_an_exit_and_no_result(m):
    def action():
        raise m.leave(leaving("raise"))

    m.frame.calls = (THERE,)
    ((end, result),) = m.explore(m.state, action)
    assert (end.exit.kind, end.exit.calls, result) == ("raise", (THERE,), None)


def test_an_event_before_a_choice_is_recorded_once(m):
    events = []

    def action():
        m.record(events, "before")
        m.record(events, m.choose(lambda: "ab"))

    outcomes(m, action)
    assert events == ["before", "a", "b"]


def test_statements_inside_an_expression_are_run_once_for_all_their_paths(m):
    runs = []

    def run(start):
        runs.append(start)
        return [state({FILE: OPEN}), state({FILE: CLOSED})]

    ends = m.each([m.state], lambda: m.continue_with(run))
    assert ([s.statuses[FILE] for s in ends], len(runs)) == ([OPEN, CLOSED], 1)


def test_a_moment_keeps_the_state_of_its_time(m):
    before = m.now(HERE)
    m.state.update(FILE, OPEN)
    assert not before.state.statuses
    assert before.step < m.now(HERE).step


def test_each_turn_has_its_own_objects_unless_they_are_made_once(m):
    shared, first = m.once("a", Symbol), m.here("a", Symbol)
    assert isinstance(first, Symbol)
    assert isinstance(shared, Symbol)
    with m.inside(turn=(1,)):
        assert m.once("a", Symbol) is shared
        assert m.here("a", Symbol) is not first
    assert m.here("a", Symbol) is first


def test_only_a_resource_that_this_path_has_can_change(m):
    m.state = state({FILE: OPEN})
    m.change(FILE, open=False)
    m.change(DIRECTORY, open=True)
    assert (m.state.statuses, m.status(DIRECTORY)) == ({FILE: CLOSED}, CLOSED)


@pytest.mark.parametrize(
    ("statuses", "cause", "strict", "context", "fails"),
    [
        ({FILE: OPEN}, "call", False, {}, False),
        ({FILE: OPEN}, "call", True, {}, True),
        ({FILE: OPEN}, "yield", False, {}, True),
        ({FILE: OPEN}, "process", False, {}, True),
        ({FILE: OPEN}, "process", True, {"quiet": True}, False),
        ({}, "process", True, {}, False),
        ({}, "call", False, {"catching": True}, True),
    ],
)
def test_a_call_fails_only_where_that_matters(statuses, cause, strict, context, fails):
    m = machine(strict=strict)
    m.state = state(statuses)
    with m.inside(**context):
        assert [e.cause for e in failures(m, lambda: m.may_raise(HERE, cause))] == [cause] * fails


@pytest.mark.parametrize(
    ("between", "cause", "sites"),
    [
        (lambda s: None, "call", [HERE]),
        (lambda s: None, "process", [HERE, THERE]),
        (lambda s: s.update(FILE, OPEN), "call", [HERE, THERE]),
        (lambda s: s.set((FRAME, "a"), Handle(FILE)), "call", [HERE, THERE]),
    ],
)
def test_a_second_failure_is_added_only_if_it_differs(m, between, cause, sites):
    def action():
        m.may_raise(HERE)
        between(m.state)
        m.may_raise(THERE, cause)

    with m.inside(catching=True):
        assert [e.site for e in failures(m, action)] == sites


def test_a_failure_before_a_choice_is_added_once(m):
    def action():
        m.may_raise(HERE, "process")
        m.choose(lambda: "ab")

    with m.inside(catching=True):
        assert [e.exception for e in failures(m, action)] == ["CalledProcessError"]


@pytest.mark.parametrize("extra", [0, 1])
def test_the_outcomes_of_a_statement_are_bounded(m, extra):
    found = outcomes(m, lambda: m.choose(lambda: range(bounds.MOST_OUTCOMES + extra)))
    assert found == list(range(bounds.MOST_OUTCOMES))
    assert m.trace.cut_short == ({None: {Bound.OUTCOMES}} if extra else {})


@pytest.mark.parametrize(
    ("depth", "calls_left", "met"),
    [
        (bounds.DEEPEST_CALLS - 1, 1, None),
        (bounds.DEEPEST_CALLS, 1, Bound.DEPTH),
        (0, 0, Bound.CALLS),
    ],
)
def test_calls_are_bounded_and_the_entry_is_blamed(m, depth, calls_left, met):
    m.frame = Frame(None, None, (HERE,) * depth, ("entry", "helper"), helpers=(None,) * depth)
    m.calls_left = calls_left
    assert m.may_follow_a_call() is (met is None)
    assert m.trace.cut_short == ({"entry": {met}} if met else {})


@pytest.mark.parametrize(("running", "left"), [(0, 0), (1, 0), (0, 1)])
def test_running_and_leaving_states_are_bounded_apart(m, running, left):
    exits = [None] * (bounds.MOST_PATHS + running) + [leaving()] * (bounds.MOST_PATHS + left)
    assert len(m.merge([state({temp(): CLOSED}, exit=e) for e in exits])) == 2 * bounds.MOST_PATHS
    assert m.trace.cut_short == ({None: {Bound.PATHS}} if running or left else {})
