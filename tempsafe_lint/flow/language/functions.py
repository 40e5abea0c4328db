"""Call this module's own functions, by running their bodies with the caller's values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import libcst as cst

from tempsafe_lint.flow.core import disk, lifetimes
from tempsafe_lint.flow.core.machine import Leave, Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import STARRED, Argument, Arguments
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import Exit, State, merge
from tempsafe_lint.flow.domain.values import (
    NONE,
    Class,
    Deferred,
    Function,
    Handle,
    Instance,
    Items,
    Origin,
    Resource,
    Symbol,
    Text,
    Value,
    origin_of,
)
from tempsafe_lint.flow.language import expressions, statements
from tempsafe_lint.flow.models import containers
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import parameters

DEEPEST_CALLS = 5


def inline(m: Machine, function: Function, call: Arguments) -> Value | None:
    """Run a function if that can matter. Return None if it is to be treated as unknown."""
    index, definition = m.index, function.definition
    if not index.is_transparent(function) or not _matters(m, function, call):
        return None
    recursive = definition is not None and definition in m.frame.functions
    is_manager = definition is not None and index.role(definition) == "manager"
    is_lazy = definition is not None and not is_manager and index.is_generator(definition)
    for argument in call.given if recursive or is_lazy else ():
        disk.use(m, argument, "pass", call)
    if recursive or is_lazy or len(m.frame.calls) >= DEEPEST_CALLS or m.exhausted:
        lifetimes.may_release(m, Items("tuple", (function, *call.values)), call.site)
        return m.here(call.site.node, Symbol)
    if is_manager:
        return Deferred(function, call, "manager")
    if function.receiver is m.instance:
        m.stored_at.clear()
    m.continue_with(lambda state: run(m, state, function, call))
    leaving = m.state.exit
    if leaving and leaving.kind == "raise":
        raise Leave
    m.state.exit = None
    return leaving.value if leaving else NONE


def _matters(m: Machine, function: Function, call: Arguments) -> bool:
    definition = function.definition
    if definition is None or function.closure or m.index.relevance.is_worth_running(definition):
        return True
    if m.index.relevance.may_give_a_path(definition) and m.index.relevance.removes_files(
        m.frame.functions
    ):
        return True
    if given := [value for value in call.values if _is_of_interest(m, value)]:
        if not all(_lies_in_a_live_directory(m, value) for value in given):
            return True
        if m.index.relevance.may_misuse_a_directory(definition):
            return True
    if _bears_on_a_tree_removal(m, definition, call):
        return True
    is_known = (origin_of(value) is not Origin.UNKNOWN for value in call.values)
    if m.index.relevance.reaches_tree_removal(definition) and (any(is_known) or not call.given):
        return True
    receiver = function.receiver
    held = [key[1] for key in m.state.tracked if key[0] is receiver] if receiver else []
    if receiver is m.instance and m.state.cwd:
        held.append("chdir")
    return bool(held) and m.index.classes.may_touch(definition, held)


def _bears_on_a_tree_removal(m: Machine, function: Definition, call: Arguments) -> bool:
    """Whether a helper may check the user's path, or store it for a method that removes it."""
    relevance, running = m.index.relevance, m.frame.definition
    origins = {origin_of(value) for value in call.values}
    if function.name == "__init__" and function.owner:
        is_users = Origin.COMMAND_LINE in origins
        return is_users and relevance.removes_trees(function.owner)
    is_given = not origins.isdisjoint((Origin.COMMAND_LINE, Origin.PARAMETER))
    return bool(
        is_given
        and running
        and relevance.removes_trees(running)
        and relevance.may_be_a_guard(function)
    )


def _lies_in_a_live_directory(m: Machine, value: Value) -> bool:
    """Whether a value is a path in a temp directory that is there, and will remove itself."""
    inside = [part for part in value.walk() if isinstance(part, Resource)]
    are_safe = (r.is_directory and r.self_deleting and not m.status(r).removed for r in inside)
    is_being_written = any(status.unflushed for status in m.state.statuses.values())
    return isinstance(value, Text) and bool(inside) and all(are_safe) and not is_being_written


def _is_of_interest(m: Machine, value: Value) -> bool:
    if isinstance(value, Instance):
        return any(key[0] is value for key in m.state.tracked)
    return value.tracked or paths.in_temp_root(value)


def instantiate(m: Machine, kind: Class, call: Arguments) -> Value | None:
    classes = m.index.classes
    initialiser = classes.method(kind.definition, "__init__")
    is_a_manager = not call.given and classes.method(kind.definition, "__enter__")
    if not (initialiser or is_a_manager) or not classes.is_plain(kind.definition):
        return None
    instance = m.here(call.site.node, lambda: Instance(kind.definition))
    if not m.index.relevance.is_triggered(kind.definition) and not any(
        v.tracked for v in call.values
    ):
        return None
    unfinished = (m.frame, call.site.node)
    m.state.set(unfinished, instance)
    if initialiser and inline(m, Function(initialiser, receiver=instance), call) is None:
        lifetimes.may_release(m, Items("tuple", call.values), call.site)
    m.state.unset([unfinished])
    return instance


def run(
    m: Machine,
    state: State,
    function: Function,
    call: Arguments,
    on_yield: Callable[[State, Value], list[State]] | None = None,
) -> list[State]:
    """Run a function's body. Each path that returns has a `return` exit."""
    site = function.site or m.index.site_of(function.definition)
    caller = m.frame
    frame = Frame(
        site.fragment,
        function.definition or caller.definition,
        (*caller.calls, call.site),
        (*caller.functions, function.definition),
        function.closure or m.module_frame,
        function.receiver,
        on_yield=on_yield,
        pinned=frozenset(state.statuses) - lifetimes.referenced(state),
    )
    if function.definition and not m.index.runs_on_windows(function.definition):
        state.windows = False
    turn = (*m.context.turn, call.site.node)
    with m.inside(frame, turn=turn, quiet=False):
        states = m.each([state], lambda: _bind_arguments(m, site, function, call))
        return merge(run_body(m, states, site, lambda value: _receive(m, value)))


def _bind_arguments(m: Machine, site: Site, function: Function, call: Arguments) -> None:
    node = site.node
    assert isinstance(node, (cst.FunctionDef, cst.Lambda))
    definition = function.definition
    if function.receiver and not (definition and "staticmethod" in m.index.decorators(definition)):
        call = call._replace(given=(Argument(function.receiver, call.site), *call.given))
    by_position = parameters(node)
    values: dict[str, Value] = {}
    for position, parameter in enumerate((*by_position, *node.params.kwonly_params)):
        name = parameter.name.value
        given = call.locate(position if position < len(by_position) else -1, name)
        value = given.value if given else None
        if value is None and parameter.default and not call.open_ended:
            value = expressions.evaluate(m, parameter.default)
        values[name] = value or m.here(parameter, partial(_unpacked, m, name, call))
    if isinstance(node.params.star_arg, cst.Param):
        rest = [argument.value for argument in call.positional[len(by_position) :]]
        listed = containers.listing(rest, complete=not call.open_ended, is_tuple=True)
        values[node.params.star_arg.name.value] = listed
    if node.params.star_kwarg:
        others = tuple(other for other in call.given if other.keyword not in values)
        values[node.params.star_kwarg.name.value] = containers.keywords(call._replace(given=others))
    fresh = [given.value for given in call.given if type(given.site.node) is cst.List]
    m.frame.parameters = frozenset(name for name in values if values[name] not in fresh)
    for name, value in values.items():
        m.state.set((m.frame, name), value)


def _unpacked(m: Machine, name: str, call: Arguments) -> Symbol:
    """Give a parameter's value where it may come from `*sys.argv[1:]` or `**vars(options)`."""
    origins = {origin_of(a.value) for a in call.given if a.keyword == STARRED}
    if origins.isdisjoint((Origin.OPTIONS, Origin.COMMAND_LINE)):
        return Symbol()
    return Symbol(name, Origin.COMMAND_LINE, default=m.index.option_default(name))


def run_body(
    m: Machine, states: list[State], site: Site, on_return: Callable[[Value], None]
) -> list[State]:
    """Run the function of the current frame, and drop its variables."""
    node = site.node
    assert isinstance(node, (cst.FunctionDef, cst.Lambda))

    def evaluate_lambda() -> None:
        raise m.leave(Exit("return", site, value=expressions.evaluate(m, node.body)))

    def finish() -> None:
        leaving = m.state.exit = m.state.exit or Exit("return", site)
        on_return(leaving.value)
        m.state.unset(m.state.keys_of(m.frame))
        lifetimes.collect(m, leaving.site)
        if m.frame.calls:
            lifetimes.forget_finished(m.state)

    if isinstance(node, cst.Lambda):
        return m.each(m.each(states, evaluate_lambda), finish)
    return m.each(statements.run(m, states, node.body.body), finish)


def _receive(m: Machine, value: Value) -> None:
    """Make the caller responsible for what a helper has made and gives out."""
    if not m.state.exit or m.state.exit.kind == "return":
        m.trace.results[m.frame.calls[-1]].append(value)
    if not m.state.statuses:
        return
    depth = len(m.frame.calls)
    for part in (value, *value.parts):
        if isinstance(part, (Symbol, Function, Instance)) and part is not m.instance:
            lifetimes.escape(m, part, for_now=isinstance(part, Instance))
    given = [(resource, "path") for resource, _ in paths.temp_names(value)]
    for part in value.walk():
        if isinstance(part, Handle):
            given += [(part.resource, "handle"), (part.resource, "path")]
    for resource, aspect in given:
        if resource.created.calls[:depth] == m.frame.calls:
            m.trace.received[resource, aspect] = (m.frame.calls[-1], depth - 1)


def give_out(m: Machine, value: Value, site: Site) -> None:
    """Model `yield`."""
    frame = m.frame
    if frame.on_yield:
        on_yield = frame.on_yield
        _receive(m, value)
        m.continue_with(lambda state: on_yield(state, value))
        if m.state.exit:
            raise Leave
        return
    m.stored_at.clear()
    m.trace.exports |= value.tracked or bool(m.state.cwd)
    if (
        frame.role != "function"
        and not any(isinstance(part, Handle) for part in value.walk())
        and value.tracked
    ):  # nothing can be done with a name alone, but to open it
        disk.use(m, Argument(value, site), "pass", Arguments(site, callee="yield"))
    lifetimes.escape(m, value, for_now=frame.role != "function")
    for part in value.walk():
        if isinstance(part, Handle):
            m.change(part.resource, unflushed=None, at_end=None)
    if frame.role == "manager":
        m.may_raise(site, "yield")
    elif m.context.catching:
        m.may_raise(site)
