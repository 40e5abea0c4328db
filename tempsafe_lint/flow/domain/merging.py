"""Merge the states that no rule can tell apart, so that their number stays small."""

from __future__ import annotations

from collections.abc import Hashable

from tempsafe_lint.flow.domain.bounds import MOST_PATHS
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.paths import temp_names
from tempsafe_lint.flow.domain.state import Key, State
from tempsafe_lint.flow.domain.values import Const, Function, Items, Ref, Text, Value

FEW = 3
"""Up to this many states are not worth comparing closely."""


def merge(states: list[State]) -> list[State]:
    """Merge equal states and, if many are left, those that differ only in what no rule reads."""
    if len(states) < 2:
        return states
    groups: dict[Hashable, State] = {}
    for state in states:
        signature = state.signature()
        first = groups.setdefault(signature, state)
        if first.windows != state.windows and _differ_in_a_flag(first, state):
            first = groups.setdefault((signature, state.windows), state)
        if first is not state:
            first.absorb(state)
    merged = list(groups.values())
    return merged if len(merged) <= FEW else _merge_alike(merged)


def _merge_alike(states: list[State]) -> list[State]:
    kept: list[State] = []
    groups: dict[Hashable, list[State]] = {}
    for state in states:
        statuses = frozenset((r, s.gist) for r, s in state.statuses.items())
        alike = groups.setdefault((state.control(), statuses, state.windows), [])
        for other in alike:
            if (tracked := _joined_variables(other, state)) is not None:
                other.tracked = tracked
                other.absorb(state)
                break
        else:
            alike.append(state)
            kept.append(state)
    return kept


def _joined_variables(one: State, other: State) -> dict[Key, Value] | None:
    """Join the tracked variables of two states, unless a rule could tell the difference."""
    joined = {**one.tracked, **other.tracked}
    for key in reversed(joined):  # the newest are the likeliest to differ
        ours, theirs = one.get(key), other.get(key)
        value = ours if ours == theirs else _joined_value(key, ours, theirs)
        if value is None:
            return None
        joined[key] = value
    return joined


def _joined_value(key: Key, ours: Value | None, theirs: Value | None) -> Value | None:
    if ours is None or theirs is None:  # a branch that has not bound a variable cannot read it
        value = ours or theirs
        return value if isinstance(key[0], Frame) and isinstance(value, Text) else None
    if isinstance(ours, Items) and isinstance(theirs, Items) and ours.kind == theirs.kind == "list":
        values = tuple(dict.fromkeys((*ours.values, *theirs.values)))
        are_paths = all(isinstance(value, Text) or not value.tracked for value in values)
        if (
            are_paths
            and {*temp_names(ours)} == {*temp_names(theirs)}
            and ours.tracked == theirs.tracked
        ):
            return Items("list", values, complete=False)
    return None


def _differ_in_a_flag(one: State, other: State) -> bool:
    """Whether a variable tells two platforms' paths apart, as in `delete = False` on Windows."""
    get = other.names.get
    return any(
        get(key, value) != value
        and any(isinstance(v, (Const, Ref, Function)) for v in (value, get(key)))
        for key, value in one.names.items()
    )


def most_varied(states: list[State]) -> list[State]:
    """Keep `MOST_PATHS` states that go on, and as many that leave. That can lose findings."""
    if sum(state.forget_removed() for state in states):
        states = merge(states)
    running = [state for state in states if not state.exit]
    leaving = [state for state in states if state.exit]
    return _novel_first(running)[:MOST_PATHS] + _novel_first(leaving)[:MOST_PATHS]


def _novel_first(states: list[State]) -> list[State]:
    seen: set[Hashable] = set()
    new: list[State] = []
    rest: list[State] = []
    for state in sorted(states, key=lambda state: -len(state.statuses)):
        leaving = state.exit and (state.exit.kind, state.exit.cause)
        traits = {(leaving, *item) for item in state.statuses.items()} | {leaving}
        (rest if traits <= seen else new).append(state)
        seen |= traits
    return new + rest
