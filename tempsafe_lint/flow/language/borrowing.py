"""Run another file's function tentatively, and keep the run only if it shows something.

Most such functions do nothing that matters here. For them the model of an unknown call finds more,
since it takes a path to be opened where a run would lose sight of it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tempsafe_lint.flow.core import disk, lifetimes
from tempsafe_lint.flow.core.machine import Machine, TooLong
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.bounds import (
    MOST_BORROWED_STATEMENTS,
    MOST_STATEMENTS,
    MOST_WASTED_STATEMENTS,
)
from tempsafe_lint.flow.domain.state import State, Status
from tempsafe_lint.flow.domain.values import (
    NONE,
    Const,
    Function,
    Instance,
    Items,
    name_of,
    resources_in,
)
from tempsafe_lint.flow.language import following
from tempsafe_lint.library import words


def try_call(
    m: Machine, function: Function, call: Arguments, run: Callable[[State], list[State]]
) -> bool:
    """Go on with the ends of a run, or say that the call is to be treated as unknown."""
    for given in call.given if words.WRITES(name_of(function)) else ():
        if (made := paths.named(given.value)) and not made.is_directory and m.status(made).removed:
            disk.use(m, given, "pass", call)  # it makes the file anew, however it goes about it
    first_step = m.steps

    def is_kept(ends: list[State]) -> bool:
        if isinstance(function.receiver, Instance) and not function.receiver.is_entry:
            return True
        if m.context.needed or function.definition in m.index.relevance.needed:
            return True
        if _has_only_looked(m, call, first_step):
            return True
        return _has_deleted(m, first_step) or any(_has_changed(m.state, end) for end in ends)

    def options() -> Sequence[State | None]:
        given = Items("tuple", (function, *call.values))
        attempt = (given, m.context.needed, m.context.catching, m.state.cwd)
        if attempt in m.fruitless or not _is_affordable(m, function):
            return [None]
        spent = m.borrowed_statements
        try:
            if (ends := m.tentatively(run, is_kept)) is not None:
                if any(end.statuses != m.state.statuses for end in ends) or _has_deleted(
                    m, first_step
                ):
                    del m.index.wasted[function.definition]
                elif isinstance(function.receiver, Instance):  # it has only stored its arguments
                    m.index.wasted[function.definition] += m.borrowed_statements - spent
                return _doubt_choices(m, _without_recoveries(m.state, ends))
            if not given.tracked:  # nothing else in the state can concern it
                m.fruitless.add(attempt)
        except TooLong:
            m.fruitless.add(function)
        m.index.wasted[function.definition] += m.borrowed_statements - spent
        return [None]

    end = m.choose(options)
    if end:
        m.state = end.copy()
    return end is not None


def is_short(m: Machine, manager: Function, run: Callable[[State], list[State]]) -> bool:
    """Try a context manager without its block, since a run with the block cannot be undone."""

    def outcome() -> list[bool]:
        if not _is_affordable(m, manager):
            return [False]
        try:
            m.tentatively(run, lambda _: False)
        except TooLong:
            m.fruitless.add(manager)
            m.index.wasted[manager.definition] += MOST_STATEMENTS
        return [manager not in m.fruitless]

    return m.choose(outcome)


def _is_affordable(m: Machine, function: Function) -> bool:
    is_offered = function.definition and m.index.project.offers(function.definition)
    budget = MOST_BORROWED_STATEMENTS * (2 if is_offered else 1)
    is_given_up = m.index.wasted[function.definition] >= MOST_WASTED_STATEMENTS
    return m.borrowed_statements <= budget and not (is_given_up or function in m.fruitless)


def _without_recoveries(before: State, ends: list[State]) -> list[State]:
    """What a handler of the other file leaves undone is for that file to answer."""
    plain = [end for end in ends if end.recovered == before.recovered]
    has_returned = any(not (end.exit and end.exit.kind == "raise") for end in plain)
    raised = [end for end in ends if end not in plain and end.exit and end.exit.kind == "raise"]
    return plain + raised if has_returned else ends


def _doubt_choices(m: Machine, ends: list[State]) -> list[State]:
    """Where a call makes something on some routes only, the caller may know which it takes."""
    returns = [end for end in ends if not (end.exit and end.exit.kind == "raise")]
    made = [[r for r in end.statuses if r not in m.state.statuses] for end in returns]
    others = [
        end.exit.value for end, new in zip(returns, made, strict=True) if end.exit and not new
    ]
    for end, new in zip(returns, made, strict=True):
        for resource in new:
            if resource.is_temporary and others:
                m.trace.optional.add(resource)
            if any(not isinstance(other, Const) for other in others) or (
                resource.is_temporary and others
            ):
                status = end.statuses[resource]
                end.update(resource, status._replace(maybe_closed=True, object_escaped=True))
    return ends


def _has_only_looked(m: Machine, call: Arguments, first_step: int) -> bool:
    """Whether a call that is given an open temp file's name has tested paths, and opened none."""
    has_probed = any(probe.at.step > first_step for probe in m.trace.probes)
    uses = (use for use in m.trace.uses if use.at.step > first_step and use.access != "size")
    return has_probed and not any(uses) and bool(following.locked_files(m, call))


def _has_deleted(m: Machine, first_step: int) -> bool:
    """Whether a path that the call was given has been removed or moved."""
    return any(
        at.step > first_step and any(map(at.answers_for, paths.alternatives(path)))
        for at, path in m.trace.vacated
    )


def _has_changed(before: State, end: State) -> bool:
    """Whether the call gives out or holds something, or has released what the caller had."""
    result = end.exit.value if end.exit else NONE
    if end.cwd != before.cwd or paths.in_temp_root(result):
        return True
    kept = [value for key, value in end.tracked.items() if before.tracked.get(key) != value]
    reached = set().union(*map(resources_in, lifetimes.reach(end, [result, *kept])))
    for resource, status in end.statuses.items():
        if resource not in before.statuses:
            holds = status.open and not resource.is_temporary and resource.path.tracked
            if resource in reached or (holds and not status.maybe_closed):
                return True
    for resource, old in before.statuses.items():
        new = end.statuses.get(resource, Status(open=False))
        if (old.open, old.removed) != (new.open, new.removed):
            return True
    return any(
        isinstance(owner, Instance) for owner, _ in before.tracked.keys() ^ end.tracked.keys()
    )
