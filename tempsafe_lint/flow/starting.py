"""Run a function that no known caller has called."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.flow import expressions, functions, lifetimes, paths
from tempsafe_lint.flow.events import Use
from tempsafe_lint.flow.machine import Frame, Machine
from tempsafe_lint.flow.state import State
from tempsafe_lint.flow.values import FALSE, Const, Origin, Symbol, Value
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import TEMP_FIXTURES
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import dotted_name, parameters

_COMMAND_DECORATORS = frozenset({"command", "option", "argument", "callback", "group"})
_TYPER = re.compile(r"\b(?:Option|Argument)\(")


def start(m: Machine, states: list[State], function: Definition) -> list[State]:
    """Run a function from copies of `states`, and give the paths on which it ends."""
    program = m.program
    site = program.site_of(function)
    is_bound = function.owner and "staticmethod" not in program.decorators(function)
    receiver = m.instance if is_bound else None
    role = program.role(function)
    m.frame = Frame(site.piece, function, (), (function,), receiver=receiver, role=role)
    m.context = m.context._replace(turn=(function,))

    def bind() -> None:
        m.state.exit = None
        m.state.windows &= program.runs_on_windows(function)
        assert isinstance(site.node, cst.FunctionDef)
        spec = site.node.params
        stars = [star for star in (spec.star_arg, spec.star_kwarg) if isinstance(star, cst.Param)]
        listed = [*parameters(site.node), *spec.kwonly_params, *stars]
        m.frame.parameters = frozenset(parameter.name.value for parameter in listed)
        for position, parameter in enumerate(listed):
            value = receiver if receiver and position == 0 else _argument(m, function, parameter)
            m.state.set((m.frame, parameter.name.value), value)

    def give_back(value: Value) -> None:
        m.trace.exports |= value.tracked or paths.in_temp_root(value)
        if value is not m.instance:
            lifetimes.hand_on(m, value)

    ends = functions.run_body(m, m.each(states, bind), site, give_back)
    for end in ends:
        if end.exit and end.exit.value.tracked:
            m.state = end
            moment = m.now(end.exit.site)
            m.trace.uses.append(Use(moment, end.exit.value, "return", "", end.exit.site))
    return ends


def _argument(m: Machine, function: Definition, parameter: cst.Param) -> Value:
    def make() -> Symbol:
        name, program = parameter.name.value, m.program
        default = _default(m, parameter.default)
        annotation = dotted_name(parameter.annotation.annotation) if parameter.annotation else ""
        is_fixture = (
            name in TEMP_FIXTURES and not parameter.default and not _is_command(m, function)
        )
        if is_fixture or function.name.startswith("test") or m.frame.role == "fixture":
            return Symbol(name, Origin.PRIVATE)
        if not parameter.star and (name in words.OPTIONS or annotation.endswith("Namespace")):
            return Symbol(name, Origin.OPTIONS)
        if name != "ctx" and _is_command(m, function):
            origin = Origin.OPTIONS if parameter.star else Origin.COMMAND_LINE
            return Symbol(name, origin, default=default or program.option_default(name))
        return Symbol(name, Origin.PARAMETER, default=default)

    return m.here(parameter, make)


def _is_command(m: Machine, function: Definition) -> bool:
    header = m.program.code_of(function).partition(":\n")[0]
    return bool(m.program.decorators(function) & _COMMAND_DECORATORS or _TYPER.search(header))


def _default(m: Machine, node: cst.BaseExpression | None) -> Value | None:
    if isinstance(node, cst.Call) and dotted_name(node.func).endswith(("Option", "Argument")):
        return _default(m, node.args[0].value) if node.args and not node.args[0].keyword else FALSE
    if isinstance(node, cst.Name | cst.SimpleString):
        value = expressions.evaluate(m, node)
        return value if isinstance(value, Const) else None
    return None
