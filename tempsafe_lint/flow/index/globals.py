"""What a name means when no running function binds it. Found on demand, and remembered."""

from __future__ import annotations

import builtins
import re
from functools import cached_property
from typing import TYPE_CHECKING

from tempsafe_lint.flow.domain.bounds import MOST_ASSIGNMENTS
from tempsafe_lint.flow.domain.imported import imported
from tempsafe_lint.flow.domain.values import (
    Class,
    Function,
    Items,
    Origin,
    Ref,
    Symbol,
    Value,
    either,
    options_of,
)
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import CREATORS, MOVERS, STAR_EXPORTS
from tempsafe_lint.source.imports import member_of
from tempsafe_lint.source.outline import Definition

if TYPE_CHECKING:
    from tempsafe_lint.flow.index.module_index import ModuleIndex

_TELLS_NOTHING = re.compile(r"= *[\w.]*(?:[lL]ogger|re\.compile|TypeVar|namedtuple)\(")


class Globals:
    """The module's imports, definitions and constants, and the variables of enclosing functions."""

    def __init__(self, index: ModuleIndex) -> None:
        self._index = index
        self._module = index.module
        self._values: dict[tuple[str, Definition | None], Value] = {}

    def resolve(self, name: str, scope: Definition | None) -> Value:
        if (name, scope) not in self._values:
            self._values[name, scope] = self._look_up(name, scope)
        return self._values[name, scope]

    def _look_up(self, name: str, running: Definition | None) -> Value:
        scope = running
        while scope and (scope.is_class or not self._binds(scope, name, scope is running)):
            scope = scope.parent
        if (name, scope) not in self._values:
            origin = Origin.OPTIONS if name.lower() in words.OPTIONS else Origin.UNKNOWN
            unknown = self._values[name, scope] = Symbol(
                name, origin
            )  # in case it is defined by itself
            self._values[name, scope] = self._find(name, scope) or unknown
        return self._values[name, scope]

    def _binds(self, function: Definition, name: str, is_running: bool) -> bool:
        if name in function.children or (not is_running and self._index.binds(function, name)):
            return True
        return (name, function) in self._imported

    @cached_property
    def _imported(self) -> set[tuple[str, Definition | None]]:
        return {(name, e.scope) for name, entries in self._module.imports.items() for e in entries}

    def is_rebound(self, name: str) -> bool:
        """Whether a function declares a name `global`."""
        offsets = (
            at
            for at in self._global_lines
            if name in self._module.code[at : self._module.outline.line_end(at)]
        )
        return any(name in facts.outer_names for _, facts in self._index.facts_around(offsets))

    @cached_property
    def _global_lines(self) -> list[int]:
        return list(self._module.mentions("global"))

    def _find(self, name: str, scope: Definition | None) -> Value | None:
        module = self._module
        imports = [entry for entry in module.imports.get(name, ()) if entry.scope is scope]
        definition = (scope.children if scope else module.outline.top_level).get(name)
        if definition and imports and imports[0].target in CREATORS:
            return imported(imports[0].target)  # the definition is a fallback for old Pythons
        if definition:
            if imports or self._index.is_redefined(definition):
                alias = None if imports or scope else self.assigned(name, None)
                renames = alias and all(
                    isinstance(o, Ref) and o.name in MOVERS for o in options_of(alias)
                )
                return Ref("os.replace") if renames else None  # the definition is for Windows
            return Class(definition) if definition.is_class else Function(definition)
        if imports:
            return self._index.imported(imports[0].target)
        if scope or self.is_rebound(name):
            return None
        if name in module.assignments(None):
            return self.assigned(name, None) if self._may_tell(name) else Symbol(name)
        for entry in module.imports.get("*", ()):
            if name in STAR_EXPORTS.get(entry.target, ()):
                return Ref(f"{entry.target}.{name}")
        if hasattr(builtins, name) or name == "raw_input":
            return Ref(name)
        stars = (
            self._index.imported(member_of(e.target, name)) for e in module.imports.get("*", ())
        )
        return next(
            (s for s in stars if isinstance(s, Ref) and self._index.project.meaning(s)), None
        )

    def _may_tell(self, name: str) -> bool:
        """Tell a logger, a pattern or a type, which is not worth parsing, from a path or a flag."""
        start, end = self._module.assignments(None)[name][0]
        return self._index.everything or not _TELLS_NOTHING.search(self._module.code, start, end)

    def assigned(self, name: str, scope: Definition | None) -> Value | None:
        """Give the value that the module's or a class's body assigns to a name."""
        lines = self._module.assignments(scope).get(name, [])
        values = [
            self._index.evaluator.constant(self._index, line, scope, False)
            for line in lines[:MOST_ASSIGNMENTS]
        ]
        if not values or None in values:
            return None
        value = either(value for value in values if value)
        if isinstance(value, Items) and value.kind != "tuple":
            return Items(value.kind, value.values, value.keys, False) if value.values else None
        if isinstance(value, Symbol) and value.origin is Origin.UNKNOWN:
            return Symbol(name, base=value.base, arguments=value.arguments)
        return value
