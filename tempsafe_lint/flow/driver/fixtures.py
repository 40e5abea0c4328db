"""Run the pytest fixtures that a test asks for."""

from __future__ import annotations

from contextlib import suppress

import libcst as cst

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.core.machine import Machine, TooLong
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.events import Removal
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Function, Resource, Value
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.flow.language import functions
from tempsafe_lint.library import words
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import parameters


def set_up(m: Machine, test: Definition, parameter: cst.Param) -> None:
    """Give a test what a fixture makes. The fixture answers for its end."""
    fixture, frame = _find(m, test, parameter.name.value), m.frame
    if not fixture:
        return

    def run(state: State) -> list[State]:
        ready: list[State] = []

        def give(reached: State, value: Value) -> list[State]:
            reached.exit = None
            if value.tracked:
                reached.set((frame, parameter.name.value), value)
            ready.append(reached)
            return []

        for end in functions.run(m, state, fixture, Arguments(m.site(parameter)), give):
            if end.exit and end.exit.kind == "return":
                give(end, end.exit.value)
        m.trace.from_fixtures.update(m.trace.resources[first:])
        return ready or [state]

    first = len(m.trace.resources)
    m.continue_with(run)


def tear_down(m: Machine, test: Definition, ends: list[State]) -> None:
    """Let the fixtures' removals meet the holders that a test has left to the cycle collector."""
    ends = [end for end in ends if end.exit and end.exit.kind == "return"]
    left = {r for end in ends for r, s in end.statuses.items() if s.open and r.outlives_its_names}
    if not m.trace.from_fixtures or not (left := left - m.trace.from_fixtures):
        return
    for parameter in parameters(cst.ensure_type(m.index.site_of(test).node, cst.FunctionDef)):
        for removal in _removals(m, test, parameter):
            for end in ends:
                _meet(m, removal, end, left)


def _meet(m: Machine, removal: Removal, end: State, left: set[Resource]) -> None:
    holders = tuple(held for held in lifetimes.holders_of(end, removal.path) if held in left)
    if holders:
        m.state, m.steps = end.copy(), m.steps + 1
        m.state.cwd = None  # another fixture may have restored it
        at = removal.at._replace(state=m.state, step=m.steps)
        m.trace.removals.append(removal._replace(at=at, holders=holders))


def _removals(m: Machine, test: Definition, parameter: cst.Param) -> list[Removal]:
    """List what a fixture removes when it is run to its end, unless it may release things first."""
    fixture, first = _find(m, test, parameter.name.value), len(m.trace.removals)
    found: list[Removal] = []
    said = m.index.words_in(fixture.definition) if fixture and fixture.definition else frozenset()
    if not fixture or "gc" in said or any(map(words.CLOSES, said)):
        return []

    def run(state: State) -> list[State]:
        with m.inside(finalising=True):
            call = Arguments(m.site(parameter))
            ends = functions.run(m, state, fixture, call, lambda reached, _: [reached])
        found.extend(r for r in m.trace.removals[first:] if r.recursive and r.path.tracked)
        return ends

    m.state = State()
    with suppress(TooLong):
        m.tentatively(run, lambda _: False)
    return found


def _find(m: Machine, test: Definition, name: str) -> Function | None:
    index = m.index
    own = index.classes.method(test.owner, name) if test.owner else None
    fixture = own or index.module.outline.top_level.get(name)
    if not fixture and name in index.relevance.borrowed:
        imported = index.project.definition(index.names.resolve(name, None))
        fixture = imported or index.project.fixture(name)
    if (
        not fixture
        or fixture.is_class
        or roles.role(index, fixture) != "fixture"
        or not (index.everything or index.relevance.may(fixture, Effect.TRIGGERED))
    ):
        return None
    return Function(fixture, receiver=m.instance if own else None)
