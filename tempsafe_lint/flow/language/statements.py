"""Run statements. Each function takes the paths that reach one, and gives those that leave it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import libcst as cst

from tempsafe_lint.flow.core import conditions, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.bounds import MOST_PATHS
from tempsafe_lint.flow.domain.state import Exit, State, Status
from tempsafe_lint.flow.domain.values import NONE, Const, Function, Handle, Items, Symbol, Value
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.language import (
    branching,
    decisions,
    exceptions,
    expressions,
    names,
    with_statements,
)
from tempsafe_lint.flow.models import containers
from tempsafe_lint.library.calls import POSIX_ONLY_PACKAGES
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.syntax import (
    arguments_of,
    descendants,
    dotted_name,
    has_a_call_argument,
    literal_text,
)

_NOT_MEANT_TO_HAPPEN = ("SkipTest", "AssertionError", "NotImplementedError")


def run(m: Machine, states: list[State], body: Sequence[cst.CSTNode]) -> list[State]:
    leaving: list[State] = []
    running: list[State] = []
    for state in states:
        (leaving if state.exit else running).append(state)
    for statement in body:
        if not running:
            break
        m.count_statements(len(running))
        if type(statement) is cst.SimpleStatementLine and len(statement.body) == 1:
            statement = statement.body[0]
        if compound := _COMPOUND.get(type(statement)):
            after = compound(m, running, statement)
        else:
            if not m.frame.passage:
                m.trace.reached.add(statement)
            after = m.each(running, partial(_simple, m, statement))
        count, running = len(running), []
        for state in after:
            (leaving if state.exit else running).append(state)
        if compound and len(running) > MOST_PATHS // 2:
            _forget_dead_variables(m, running, statement)
        if compound or len(running) > count:
            running = m.merge(running)
        if len(leaving) > 2 * MOST_PATHS:
            leaving = m.merge(leaving)
    return running + m.merge(leaving)


def _forget_dead_variables(m: Machine, states: list[State], statement: cst.CSTNode) -> None:
    """Drop the paths and closed files that nothing reads again: they would keep states apart."""
    frame = m.frame
    if frame.site is None:
        return
    own = {
        str(name)
        for s in states
        for owner, name in s.tracked
        if owner is frame and isinstance(name, str)
    }
    dead = m.index.facts(frame.site).dead_after(statement, own)
    for state in states:
        values = ((name, state.tracked.get((frame, name))) for name in dead)
        state.unset(
            (frame, name)
            for name, value in values
            if value and not lifetimes.keeps_open(state, value)
        )
        lifetimes.forget_finished(state)


def _simple(m: Machine, node: cst.CSTNode) -> None:
    if action := _SIMPLE.get(type(node)):
        action(m, node)
        if m.state.statuses:
            lifetimes.collect(m, m.site(node))


def _assign(m: Machine, node: cst.Assign) -> None:
    value = expressions.evaluate(m, node.value)
    for target in node.targets:
        names.assign(m, target.target, value)


def _annotated(m: Machine, node: cst.AnnAssign) -> None:
    if node.value:
        names.assign(m, node.target, expressions.evaluate(m, node.value))


def _augmented(m: Machine, node: cst.AugAssign) -> None:
    operator = type(node.operator).__name__.removesuffix("Assign")
    value = expressions.operate(m, node, node.target, operator, node.value)
    if isinstance(value, Items):
        names.write_back(m, node.target, value, value)
    else:
        names.assign(m, node.target, value)


def _return(m: Machine, node: cst.Return) -> None:
    value = expressions.evaluate(m, node.value) if node.value else NONE
    raise m.leave(Exit("return", m.site(node), value=value))


def _raise(m: Machine, node: cst.Raise) -> None:
    spelled = dotted_name(node.exc.func if isinstance(node.exc, cst.Call) else node.exc)
    name = m.module.meaning(spelled).rpartition(".")[2]
    if (
        node.exc
        and (m.state.statuses or has_a_call_argument(node.exc))
        and name != "CalledProcessError"
    ):
        # All that matters is whether it shows a temp path.
        with m.inside(catching=False, quiet=True):
            for part in [given.value for given in arguments_of(node.exc)] or [node.exc]:
                lifetimes.show(m, expressions.evaluate(m, part), m.site(node))
    if name in _NOT_MEANT_TO_HAPPEN:
        raise m.leave(Exit("raise", m.site(node), "end"))
    raise m.leave(Exit("raise", m.site(node), "raise", name if name[:1].isupper() else ""))


def _assert(m: Machine, node: cst.Assert) -> None:
    """Take the test as true. One that looks false does not end the path: the model may be wrong."""
    with m.inside(denying=type(node.test) is cst.UnaryOperation):
        value = expressions.evaluate(m, node.test)
    m.may_raise(m.site(node))
    conditions.forget(m, value)
    if not isinstance(value, Const) and not conditions.decide(m, value):
        m.choose(tuple)


def _import(m: Machine, node: cst.Import | cst.ImportFrom) -> None:
    source = ""
    if isinstance(node, cst.ImportFrom):
        source = f"{'.' * len(node.relative)}{dotted_name(node.module)}".removesuffix(".") + "."
    m.may_raise(m.site(node))
    for alias in () if isinstance(node.names, cst.ImportStar) else node.names:
        target = source + dotted_name(alias.name)
        is_missing = target.partition(".")[0] in POSIX_ONLY_PACKAGES
        is_missing = is_missing and not m.index.project.has(target, m.module.module)
        m.state.windows &= not (is_missing or platforms.is_posix_only(target))
        if alias.asname:
            names.assign(m, alias.asname.name, m.module.imported(target))
        elif source:
            names.bind(m, dotted_name(alias.name), m.module.imported(target))
        else:
            names.bind(m, target.partition(".")[0], m.module.imported(target.partition(".")[0]))


def _declare(m: Machine, node: cst.Global | cst.Nonlocal) -> None:
    for entry in node.names:
        names.declare(m, entry.name.value, is_global=isinstance(node, cst.Global))


def _define(m: Machine, node: cst.FunctionDef | cst.ClassDef) -> None:
    if m.frame.role == "module":
        return
    site = m.site(node)
    nested = m.frame.definition.children if m.frame.definition else {}
    function = Function(nested.get(node.name.value), site, m.frame)
    if isinstance(node, cst.ClassDef) or roles.is_wrapped(m.index, function.definition):
        lifetimes.may_release(m, function, site)
        names.bind(m, node.name.value, m.here(node, lambda: Symbol(node.name.value)))
    else:
        names.bind(m, node.name.value, function)


def _jump(m: Machine, node: cst.Break | cst.Continue) -> None:
    raise m.leave(Exit("break" if isinstance(node, cst.Break) else "continue", m.site(node)))


def _if(m: Machine, states: list[State], first: cst.If) -> list[State]:
    if isinstance(first.orelse, cst.Else):
        note = partial(decisions.note, m, first, first.test, first.body, first.orelse.body)
        m.explore(states[0], note)
    before = states
    after: list[State] = []
    node: cst.If | cst.Else | None = first
    while isinstance(node, cst.If) and states:
        holds, states, raised = branching.split(m, states, node.test)
        after = m.merge(after + raised + run(m, holds, node.body.body))
        node = node.orelse
    after += run(m, states, node.body.body) if node else states
    return lifetimes.join_branches(m, after, before)


def _turn(m: Machine, states: list[State], node: cst.For | cst.While, turn: int) -> list[State]:
    with m.inside(turn=(*m.context.turn, (node, turn))):
        after = run(m, states, node.body.body)
    for state in after:
        if state.exit and state.exit.kind == "continue":
            state.exit = None
    return m.merge(after)


def _finish_loop(m: Machine, states: list[State], node: cst.For | cst.While) -> list[State]:
    broken = [state for state in states if state.exit and state.exit.kind == "break"]
    rest = [state for state in states if not state.exit or state.exit.kind != "break"]
    for state in broken:
        state.exit = None
    after = broken + (run(m, rest, node.orelse.body.body) if node.orelse else rest)
    return lifetimes.join_branches(m, after, [])


def _for(m: Machine, states: list[State], node: cst.For) -> list[State]:
    def start() -> tuple[tuple[Value, ...], bool]:
        iterable = expressions.evaluate(m, node.iter)
        values, certain = containers.turns(m, iterable, m.site(node.iter))
        return tuple(values), certain

    after: list[State] = []
    groups: dict[tuple[Value, ...], list[State]] = {}
    for state in states:
        for entered, turns in m.explore(state, start):
            if not turns or not turns[1]:
                after.append(entered.copy())
            if turns:
                groups.setdefault(turns[0], []).append(entered)
    for values, current in groups.items():
        for turn, value in enumerate(values):
            after += [state for state in current if state.exit]
            running = [state for state in current if not state.exit]
            bound = m.each(running, partial(names.assign, m, node.target, value))
            current = _turn(m, bound, node, turn)
        if len(values) == 1 and any(_keeps_only_a_name(m, state, node) for state in current):
            current = _turn(m, current, node, 1)
        after += current
    return _finish_loop(m, m.merge(after), node)


def _keeps_only_a_name(m: Machine, state: State, loop: cst.For) -> bool:
    """Whether a list has the path of a self-deleting object that the next turn would drop."""
    turn = (*m.context.turn, (loop, 0))
    lists = [value for value in state.tracked.values() if isinstance(value, Items)]
    return any(
        resource.self_deleting
        and state.statuses.get(resource, Status(open=False)).open
        and resource.created.context.turn == turn
        and resource not in m.trace.given_away
        and not any(Handle(resource) in other.walk() for other in lists)
        for listed in lists
        for resource, _ in paths.temp_names(listed)
    )


def _while(m: Machine, states: list[State], node: cst.While) -> list[State]:
    holds, fails, raised = branching.split(m, states, node.test)
    after = _turn(m, holds, node, 0)
    if dotted_name(node.test) == "True" or isinstance(node.test, cst.Integer):
        # A second turn shows what the first has left behind when the loop is broken.
        again = _turn(m, after, node, 1) if len(m.context.turn) < 3 else after
        after = [state for state in again if state.exit] or again
    return _finish_loop(m, m.merge(fails + raised + after), node)


def _match(m: Machine, states: list[State], node: cst.Match) -> list[State]:
    subject = partial(expressions.evaluate, m, node.subject)
    outcomes = [outcome for state in states for outcome in m.explore(state, subject)]
    states = [state for state, _ in outcomes]
    on_platform = any(value and platforms.is_name(value) for _, value in outcomes)
    after: list[State] = []
    for case in node.cases:
        entered = [state.copy() for state in states]
        is_wildcard = isinstance(case.pattern, cst.MatchAs) and not case.pattern.pattern
        pattern = descendants(case.pattern)
        if on_platform:
            is_windows = any(platforms.names_windows(literal_text(node)) for node in pattern)
            taken = () if case.guard else states
            for state in taken if is_windows else () if is_wildcard else entered:
                state.windows = False
        for name in chain(*map(targets_of, pattern)):
            entered = m.each(entered, partial(names.assign, m, name, m.here(name, Symbol)))
        if case.guard:
            entered, _, raised = branching.split(m, entered, case.guard)
            after += raised
        after = m.merge(after + run(m, entered, case.body.body))
        if is_wildcard and not case.guard:
            states = []
    return lifetimes.join_branches(m, after + states, [])


_SIMPLE: dict[type, Callable[[Machine, Any], object]] = {
    cst.Expr: lambda m, node: expressions.evaluate(m, node.value),
    cst.Assign: _assign,
    cst.AnnAssign: _annotated,
    cst.AugAssign: _augmented,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Assert: _assert,
    cst.Del: lambda m, node: names.delete(m, node.target),
    **dict.fromkeys((cst.Import, cst.ImportFrom), _import),
    **dict.fromkeys((cst.Global, cst.Nonlocal), _declare),
    **dict.fromkeys((cst.FunctionDef, cst.ClassDef), _define),
    **dict.fromkeys((cst.Break, cst.Continue), _jump),
}
_COMPOUND: dict[type, Callable[[Machine, list[State], Any], list[State]]] = {
    cst.SimpleStatementLine: lambda m, states, node: run(m, states, node.body),
    cst.If: _if,
    cst.For: _for,
    cst.While: _while,
    cst.Match: _match,
    cst.With: lambda m, states, node: with_statements.run_with(m, states, node),
    **dict.fromkeys((cst.Try, cst.TryStar), lambda m, states, n: exceptions.run_try(m, states, n)),
}
