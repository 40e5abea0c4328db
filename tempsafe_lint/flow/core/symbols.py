"""Symbols for what is not known: attributes, items, environment variables and results."""

from __future__ import annotations

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import (
    HOME,
    NONE,
    Instance,
    Origin,
    Symbol,
    Text,
    Value,
    literal,
    name_of,
    origin_of,
)
from tempsafe_lint.flow.index import command_lines
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import TEMP_FIXTURES
from tempsafe_lint.source.fragment import Site

_INHERITED_ORIGINS = {
    Origin.OPTIONS: Origin.COMMAND_LINE,
    Origin.PARAMETER: Origin.SETTING,
    **{origin: origin for origin in (Origin.SETTING, Origin.PRIVATE, Origin.UNIQUE, Origin.ANSWER)},
}


def derived(
    m: Machine, owner: Value, name: str, key: object = None, default: Value | None = None
) -> Symbol:
    """Give the symbol for an attribute of `owner`, or with `key` for an item."""
    given = owner.keywords.get(name) if isinstance(owner, Symbol) and key is None else None
    if isinstance(given, Symbol) and given.origin in (Origin.PARAMETER, Origin.COMMAND_LINE):
        return given  # `Options(output=output).output`

    def make() -> Symbol:
        origin = Origin.SETTING if isinstance(owner, Instance) else Origin.UNKNOWN
        if isinstance(owner, Symbol):
            is_listed = key is not None and owner.origin is Origin.COMMAND_LINE
            origin = owner.origin if is_listed else _INHERITED_ORIGINS.get(owner.origin, origin)
            if owner.origin is Origin.OPTIONS and key is not None and not name:
                origin = Origin.UNKNOWN
            elif owner.origin is Origin.OPTIONS and name == "__dict__":
                origin = Origin.OPTIONS
        if origin is Origin.SETTING and name.lstrip("_").lower() in words.OPTIONS:
            origin = Origin.OPTIONS
        elif name in TEMP_FIXTURES and origin is not Origin.COMMAND_LINE:
            origin = Origin.PRIVATE
        declared = (
            command_lines.option_default(m.index, name) if origin is Origin.COMMAND_LINE else None
        )
        return Symbol(name or name_of(owner), origin, owner, declared or default)

    return m.once((owner, name, key, default), make)


def environment(m: Machine, variable: Value, default: Value | None, site: Site) -> Value:
    def make() -> Symbol:
        return Symbol(literal(variable) or "", Origin.ENVIRONMENT, default=default)

    if literal(variable) in ("HOME", "USERPROFILE"):
        return Text((HOME,))
    symbol = m.once((Origin.ENVIRONMENT, variable, default), make)
    m.trace.looked_up.setdefault(symbol, site)
    return symbol


def result(m: Machine, name: str, receiver: Value | None, call: Arguments) -> Symbol:
    """Give the symbol for a call's result."""
    values = call.values

    def make() -> Symbol:
        origin = Origin.UNKNOWN
        inherited = origin_of(receiver)
        if words.TEMPORARY(name) or name in ("mktemp", "mkdtemp") or inherited is Origin.PRIVATE:
            origin = Origin.PRIVATE
        elif words.UNIQUE(name) or any(map(paths.is_unique, (receiver or NONE, *values))):
            origin = Origin.UNIQUE
        keywords = {given.keyword: given.value for given in call.given if given.keyword}
        return Symbol(name, origin, receiver, None, values, _keeps_paths(name, call), keywords)

    return m.here((call.site.node, *(value for value in values if value.tracked)), make)


def _keeps_paths(name: str, call: Arguments) -> bool:
    if name.lstrip("_")[:1].isupper() or call.callee == "cls" or words.GIVES_A_PATH(name):
        return True
    return any(
        words.OUTPUT(given.keyword)
        or ((made := paths.named(given.value)) is not None and made.arguments.site == given.site)
        for given in call.given
        if given.value.tracked
    )
