"""Context managers: `with` statements, exit stacks and a test's cleanups."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import libcst as cst

from tempsafe_lint.flow.core import disk, files, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import (
    NONE,
    TRUE,
    WORKING_DIRECTORY,
    Deferred,
    Function,
    Handle,
    Instance,
    Items,
    Origin,
    Symbol,
    Value,
    Wrapper,
)
from tempsafe_lint.flow.language import calls, expressions, functions, names, statements
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site

CLEANUPS = "<cleanups>"
"""The attribute under which an object keeps the calls that are to be made at its end."""

_CONTEXTS: dict[str, dict[str, Any]] = {
    "raises": {"catching": True, "forgiving": True, "expects_error": True, "expects_failure": True},
    "suppress": {"catching": True, "forgiving": True},
}


def run_with(m: Machine, states: list[State], node: cst.With, index: int = 0) -> list[State]:
    if index == len(node.items):
        return statements.run(m, states, node.body.body)
    item = node.items[index]
    site, key = m.site(item.item), (m.frame, item)

    def bind(value: Value) -> None:
        if item.asname:
            names.assign(m, item.asname.name, value)

    def block(entered: list[State]) -> list[State]:
        return run_with(m, entered, node, index + 1)

    def start(manager: Value) -> None:
        manager, value = enter(m, manager, site)
        m.state.set(key, manager)
        bind(value)

    def finish() -> None:
        manager = m.state.get(key) or NONE
        m.state.unset([key])
        leave(m, manager, site)

    after: list[State] = []
    plain: list[State] = []
    context: dict[str, Any] = {}
    evaluate = partial(expressions.evaluate, m, item.item)
    for state, manager in [found for each in states for found in m.explore(each, evaluate)]:
        if manager is None:
            after.append(state)
        elif isinstance(manager, Deferred) and manager.role == "manager" and m.may_follow_a_call():
            after += _run_generator(m, state, manager, bind, block)
        else:
            context = _CONTEXTS.get(manager.role, {}) if isinstance(manager, Wrapper) else {}
            for entered in m.each([state], partial(start, manager)):
                (after if entered.exit else plain).append(entered)
    with m.inside(**context):
        left = block(m.merge(plain)) if plain else []
    for state in left if context else ():
        if state.exit and state.exit.kind == "raise":
            state.exit, state.recovered = None, site
    finished = m.each([state.suspend() for state in left], finish)
    return after + [state.resume() for state in finished]


def _run_generator(
    m: Machine,
    state: State,
    manager: Deferred,
    bind: Callable[[Value], None],
    block: Callable[[list[State]], list[State]],
) -> list[State]:
    """Run a `@contextmanager` function of the project, with the block in place of its `yield`."""
    frame, turn = m.frame, m.context.turn
    has_yielded = (frame, manager.arguments.site.node)

    def on_yield(yielding: State, value: Value) -> list[State]:
        if yielding.get(has_yielded):
            return []  # a second `yield` is an error
        yielding.set(has_yielded, TRUE)
        with m.inside(frame, turn=turn, forgiving=False, expects_error=False):
            left = block(m.each([yielding], partial(bind, value)))
        for after in left:
            if after.exit and after.exit.kind == "raise":
                after.suspended = (*after.suspended, None)
            else:
                after.suspend()
        return left

    assert isinstance(manager.function, Function)
    ends = functions.run(m, state, manager.function, manager.arguments, on_yield)
    for end in ends:
        if end.exit and end.exit.kind == "return":
            end.exit = None
    possible = [end for end in ends if end.exit or end.get(has_yielded)]
    for end in possible:  # one that has neither yielded nor raised cannot go on
        if end.get(has_yielded):
            end.resume().unset([has_yielded])
    return possible


def enter(m: Machine, manager: Value, site: Site) -> tuple[Value, Value]:
    """Enter a context manager. Give what must be left later, and what `as` binds."""
    if isinstance(manager, Deferred):
        lifetimes.may_release(m, manager, site)
        return NONE, m.here((site.node, "as"), lambda: Symbol(origin=Origin.PRIVATE))
    if isinstance(manager, Symbol) and manager.arguments is not None:
        if words.MAKES_A_TEMP_DIRECTORY(manager.name):
            given = tuple(Argument(value, site) for value in manager.arguments)
            manager = files.create(m, "TemporaryDirectory", Arguments(site, given), foreign=True)
        elif words.CHANGES_DIRECTORY(manager.name):
            manager = Wrapper("chdir", manager.arguments[0] if manager.arguments else manager)
    if isinstance(manager, Wrapper) and manager.role == "chdir":
        before = m.state.cwd.path if m.state.cwd else WORKING_DIRECTORY
        disk.change_directory(m, Argument(manager.inner, site), site)
        return Wrapper("chdir", before), manager.inner
    if isinstance(manager, Instance):
        return manager, calls.call_method(m, manager, "__enter__", Arguments(site))
    files.touch(m, manager, "__enter__", site)
    return manager, files.entered(manager)


def leave(m: Machine, manager: Value, site: Site) -> None:
    call = Arguments(site)
    if isinstance(manager, Wrapper):
        if manager.role == "chdir":
            disk.change_directory(m, Argument(manager.inner, site), site)
        elif manager.role in ("closing", "file", "inner"):
            closed = manager if manager.role == "inner" else manager.inner
            calls.call_method(m, closed, "close", call)
    elif isinstance(manager, Handle):
        row = manager.resource.holder
        if row is None or row.context_manager:
            files.close(m, manager.resource, site, leaving=True)
    elif isinstance(manager, Instance) and manager.definition is None:
        run_cleanups(m, manager)
    elif isinstance(manager, Instance):
        calls.call_method(m, manager, "__exit__", call)
    elif isinstance(manager, Symbol):
        lifetimes.may_release(m, manager, site, "close", paths_too=False)


def stack_method(m: Machine, stack: Instance, name: str, call: Arguments) -> Value:
    """Model a method of an `ExitStack`, or one of a test case's that does the same."""
    first = call.get(0) or NONE
    if "context" in name.lower() or name == "push":
        manager, value = enter(m, first, call.site) if name != "push" else (first, first)
        _push(m, stack, Deferred(manager, call.after(len(call.given)), "exit"))
        return value
    if name in ("close", "aclose", "__exit__", "doCleanups"):
        run_cleanups(m, stack)
    elif name == "pop_all":
        lifetimes.may_release(m, stack, call.site)
        m.state.unset([(stack, CLEANUPS)])
        return m.here(call.site.node, Symbol)
    elif name != "__enter__":
        _push(m, stack, Deferred(first, call.after(1)))
    return stack


def _push(m: Machine, stack: Instance, cleanup: Deferred) -> None:
    pending = m.state.get((stack, CLEANUPS))
    earlier = pending.values if isinstance(pending, Items) else ()
    m.state.set((stack, CLEANUPS), Items("list", (*earlier, cleanup)))
    lifetimes.register(m, cleanup)


def run_cleanups(m: Machine, stack: Instance) -> None:
    pending = m.state.get((stack, CLEANUPS))
    cleanups = list(pending.values) if isinstance(pending, Items) else []
    while cleanups:
        cleanup = cleanups.pop()
        m.state.set((stack, CLEANUPS), Items("list", tuple(cleanups)))
        assert isinstance(cleanup, Deferred)
        with m.inside(catching=False, quiet=True):
            if cleanup.role == "exit":
                leave(m, cleanup.function, cleanup.arguments.site)
            else:
                calls.invoke(m, cleanup.function, cleanup.arguments)
