"""Run a function that no known caller has called."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Use
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import (
    FALSE,
    Const,
    Origin,
    Symbol,
    Text,
    Value,
    either,
    literal,
)
from tempsafe_lint.flow.driver import fixtures, reachability
from tempsafe_lint.flow.index import command_lines, roles
from tempsafe_lint.flow.language import expressions, functions
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import TEMP_FIXTURES
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import dotted_name, parameters


def start(m: Machine, states: list[State], function: Definition) -> list[State]:
    """Run a function from copies of `states`, and give the paths on which it ends."""
    index = m.index
    if reachability.never_runs(index, function):
        return []
    site = index.site_of(function)
    is_bound = function.owner and "staticmethod" not in roles.decorators(index, function)
    receiver = m.instance if is_bound else None
    role = roles.role(index, function)
    m.frame = Frame(
        site.fragment, function, (), (function,), receiver=receiver, site=site, role=role
    )
    m.context = m.context._replace(turn=(function,))

    def bind() -> None:
        m.state.exit = None
        m.state.windows &= index.runs_on_windows(function)
        if command_lines.asks_or_cleans(index, function):
            m.state.guards = None
        assert isinstance(site.node, cst.FunctionDef)
        spec = site.node.params
        stars = [star for star in (spec.star_arg, spec.star_kwarg) if isinstance(star, cst.Param)]
        listed = [*parameters(site.node), *spec.kwonly_params, *stars]
        m.frame.parameters = frozenset(parameter.name.value for parameter in listed)
        for position, parameter in enumerate(listed):
            value = receiver if receiver and position == 0 else _argument(m, function, parameter)
            m.state.set((m.frame, parameter.name.value), value)
        for parameter in listed if roles.is_test(function) else ():
            fixtures.set_up(m, function, parameter)

    def give_back(value: Value) -> None:
        m.trace.exports |= lifetimes.gives_a_resource(m, value) or paths.in_temp_root(value)
        m.trace.exports |= role == "fixture" and value.tracked
        if value is not m.instance and not _is_lent(m, function, value):
            named = list(paths.temp_names(value)) if isinstance(value, Text) else []
            parents = {found for found, exact in named if not exact} - m.trace.path_escaped
            lifetimes.escape(m, value, hands_over=value.tracked)
            m.trace.only_a_child |= parents

    ends = functions.run_body(m, m.each(states, bind), site, give_back)
    if roles.is_test(function):
        fixtures.tear_down(m, function, ends)
    for end in ends:
        if end.exit and end.exit.value.tracked:
            m.state = end
            moment = m.now(end.exit.site)
            m.trace.uses.append(Use(moment, end.exit.value, "return", "", end.exit.site))
    return ends


def _is_lent(m: Machine, function: Definition, value: Value) -> bool:
    """Whether `__enter__` gives out a path that its object keeps, for its own `__exit__`."""
    if function.name != "__enter__" or not function.owner or not isinstance(value, Text):
        return False
    kept = (held for (owner, _), held in m.state.tracked.items() if owner is m.instance)
    return "__exit__" in function.owner.children and value in kept


def _argument(m: Machine, function: Definition, parameter: cst.Param) -> Value:
    def make() -> Value:
        name, index = parameter.name.value, m.index
        default = _default(m, parameter.default)
        annotation = dotted_name(parameter.annotation.annotation) if parameter.annotation else ""
        is_fixture = (
            name in TEMP_FIXTURES
            and not parameter.default
            and not roles.is_command(m.index, function)
        )
        if is_fixture or roles.is_test(function) or m.frame.role == "fixture":
            return Symbol(name, Origin.PRIVATE)
        if not parameter.star and (name in words.OPTIONS or annotation.endswith("Namespace")):
            return Symbol(name, Origin.OPTIONS)
        if name != "ctx" and roles.is_command(m.index, function):
            if not parameter.star and command_lines.may_be_computed(index, function, name):
                return Symbol(name)
            origin = Origin.OPTIONS if parameter.star else Origin.COMMAND_LINE
            return Symbol(
                name, origin, default=default or command_lines.option_default(index, name)
            )
        if name == "argv":
            return Symbol(name, Origin.COMMAND_LINE)
        given = Symbol(name, Origin.PARAMETER, default=default)
        if default and (paths.in_temp_root(default) or _is_scratch_name(name, default)):
            return either((given, default))
        return given

    return m.here(parameter, make)


def _is_scratch_name(parameter: str, default: Value) -> bool:
    spelled = literal(default) or ""
    return words.PATH_OR_PLACE(parameter) and " " not in spelled and words.SCRATCH(spelled)


def _default(m: Machine, node: cst.BaseExpression | None) -> Value | None:
    if isinstance(node, cst.Call) and dotted_name(node.func).endswith(("Option", "Argument")):
        given = (a.value for a in node.args[:1] if dotted_name(a.keyword) in ("", "default"))
        first = next(given, None)
        return _default(m, first) if first else FALSE
    if isinstance(node, (cst.Name, cst.SimpleString)):
        value = expressions.evaluate(m, node)
        return value if isinstance(value, Const) else None
    return None
