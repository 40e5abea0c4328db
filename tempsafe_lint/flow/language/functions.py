"""Call the project's own functions, by running their bodies with the caller's values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import libcst as cst

from tempsafe_lint.flow.core import disk, lifetimes
from tempsafe_lint.flow.core.machine import Leave, Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import STARRED, Argument, Arguments
from tempsafe_lint.flow.domain.bounds import Bound
from tempsafe_lint.flow.domain.frames import Frame, Passage
from tempsafe_lint.flow.domain.state import Exit, State
from tempsafe_lint.flow.domain.values import (
    NONE,
    Deferred,
    Function,
    Handle,
    Instance,
    Items,
    Origin,
    Symbol,
    Value,
    origin_of,
)
from tempsafe_lint.flow.index import command_lines, roles
from tempsafe_lint.flow.language import borrowing, expressions, following, statements
from tempsafe_lint.flow.models import containers
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import parameters


def inline(m: Machine, function: Function, call: Arguments) -> Value | None:
    """Run a function if that can matter. Return None if it is to be treated as unknown."""
    index, definition = m.index, function.definition
    if not following.matters(m, function, call) or following.is_opaque(index, definition):
        return None
    recursive = definition is not None and definition in (*m.frame.functions, *m.frame.helpers)
    is_manager = definition is not None and roles.role(index, definition) == "manager"
    is_lazy = definition is not None and not is_manager and index.is_generator(definition)
    if (
        definition
        and index.is_foreign(definition)
        and (recursive or is_lazy or not m.has_calls_left)
    ):
        return None
    for argument in call.given if recursive or is_lazy else ():
        disk.use(m, argument, "pass", call)
    if recursive:
        m.cut_short(Bound.RECURSION)
    if recursive or is_lazy or not m.may_follow_a_call():
        lifetimes.may_release(m, Items("tuple", (function, *call.values)), call.site)
        return m.here(call.site.node, Symbol)
    is_borrowed = definition and index.is_foreign(definition) and m.statements_left is None
    if is_manager:
        alone = partial(run, m, function=function, call=call, on_yield=lambda state, _: [state])
        if is_borrowed and not borrowing.is_short(m, function, alone):
            return None
        return Deferred(function, call._replace(site=m.lift(call.site)), "manager")
    if function.receiver is m.instance:
        m.stored_at.clear()
        if m.instance and definition and m.context.catching and index.facts(definition).is_empty:
            m.may_raise(call.site)  # a subclass fills it in
    if is_borrowed:
        if not borrowing.try_call(m, function, call, partial(run, m, function=function, call=call)):
            return None
    else:
        m.continue_with(lambda state: run(m, state, function, call))
    leaving = m.state.exit
    if leaving and leaving.kind == "raise":
        raise Leave
    m.state.exit = None
    result = leaving.value if leaving else NONE
    if roles.is_wrapped(index, definition):  # the decorator may keep the result, as a cache does
        lifetimes.escape(m, result)
    return result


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
    m.calls_left -= 1
    is_foreign, passage = m.index.is_foreign(site), None
    if is_foreign and (caller.passage or not m.index.is_foreign(call.site)):
        passage = caller.passage or Passage(call.site, call.values, len(caller.helpers))
    frame = Frame(
        site.fragment,
        function.definition or (function.closure or caller).definition,
        caller.calls if passage else (*caller.calls, m.lift(call.site)),
        caller.functions if passage else (*caller.functions, function.definition),
        function.closure or (None if is_foreign else m.module_frame),
        function.receiver,
        site,
        on_yield=on_yield,
        pinned=frozenset(state.statuses) - lifetimes.referenced(state),
        passage=passage,
        helpers=(*caller.helpers, function.definition),
    )
    if function.definition and not m.index.runs_on_windows(function.definition):
        state.windows = False
    turn = (*m.context.turn, call.site.node)
    with m.inside(frame, turn=turn, quiet=False):
        states = m.each([state], lambda: _bind_arguments(m, site, function, call))
        ends = m.merge(run_body(m, states, site, lambda value: _receive(m, value)))
    if passage and not (m.context.catching or m.index.settings.strict or on_yield):
        return [end for end in ends if not (end.exit and end.exit.cause == "call")]
    return ends


def _bind_arguments(m: Machine, site: Site, function: Function, call: Arguments) -> None:
    node = site.node
    assert isinstance(node, (cst.FunctionDef, cst.Lambda))
    definition = function.definition
    if function.receiver and not (
        definition and "staticmethod" in roles.decorators(m.index, definition)
    ):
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
    return Symbol(name, Origin.COMMAND_LINE, default=command_lines.option_default(m.index, name))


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
        if m.frame.helpers:
            lifetimes.forget_finished(m.state)

    if isinstance(node, cst.Lambda):
        return m.each(m.each(states, evaluate_lambda), finish)
    return m.each(statements.run(m, states, node.body.body), finish)


def _receive(m: Machine, value: Value) -> None:
    """Make the caller responsible for what a helper has made and gives out."""
    frame, passage = m.frame, m.frame.passage
    for part in (value, *value.parts):
        if isinstance(part, (Symbol, Function, Instance)) and part is not m.instance:
            lifetimes.escape(m, part, for_now=isinstance(part, Instance))
    if passage and len(frame.helpers) > passage.depth + 1:
        return  # only what reaches the checked file counts
    call = passage.site if passage else frame.calls[-1]
    is_a_constructor = frame.definition is not None and frame.definition.name == "__init__"
    if (not m.state.exit or m.state.exit.kind == "return") and not is_a_constructor:
        m.trace.results[call].append(value)
    if not m.state.statuses:
        return
    depth = len(frame.calls)
    given = [(resource, "path") for resource, _ in paths.temp_names(value)]
    for part in value.walk():
        if isinstance(part, Handle):
            given += [(part.resource, "handle"), (part.resource, "path")]
    for resource, aspect in given:
        if passage:
            if resource.created.passage and resource.site == call:
                m.trace.received[resource, aspect] = (resource.site, depth)
        elif resource.created.calls[:depth] == frame.calls:
            m.trace.received[resource, aspect] = (call, depth - 1)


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
    lifetimes.escape(m, value, for_now=frame.role != "function", hands_over=True)
    for part in value.walk():
        if isinstance(part, Handle):
            m.change(part.resource, unflushed=None, at_end=None)
    if frame.role == "manager":
        m.may_raise(site, "yield")
    elif m.context.catching:
        m.may_raise(site)
