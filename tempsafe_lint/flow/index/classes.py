"""The classes of one module: their bases, methods and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tempsafe_lint.flow.domain.values import Class, Const, Function, Value
from tempsafe_lint.library.calls import SET_UP
from tempsafe_lint.source.outline import Definition

if TYPE_CHECKING:
    from tempsafe_lint.flow.index.module_index import ModuleIndex

_BASE = re.compile(r"(?<![\w.=])[^\W\d][\w.]*\b(?!\s*=)")
_TARGETS = re.compile(
    r"\n[ \t(]*(\w[\w.]*(?:, *[\w.]+)*)\)? *(?::[^=\n]+|[-+|/])?=(?!=)| as ([\w.]+)"
)
_CLOSES = re.compile(r"close\b|dispose\b|= None\b|del ")
_ATTRIBUTE = re.compile(r"\.(\w+)\b(?!\.)")


class Classes:
    def __init__(self, index: ModuleIndex) -> None:
        self._index = index
        self._module = index.module
        self._lineages: dict[Definition, list[Definition]] = {}
        self._members: dict[tuple[Definition, str], Value | None] = {}
        self._closers: dict[Definition, set[Definition]] = {}
        self._stores: dict[tuple[Definition, str], set[Definition]] = {}

    def bases(self, owner: Definition) -> list[str]:
        header = self._module.code[owner.start : self._module.outline.line_end(owner.start)]
        listed = header.partition("(")[2].rpartition(")")[0]
        return [name for name in _BASE.findall(listed) if name != "object"]

    def lineage(self, owner: Definition) -> list[Definition]:
        """List a class and those of its bases that this module defines."""
        if owner not in self._lineages:
            found = self._lineages[owner] = [owner]
            for name in self.bases(owner):
                base = self._module.outline.top_level.get(name)
                if base and base.is_class and base.start < owner.start:
                    found.extend(other for other in self.lineage(base) if other not in found)
        return self._lineages[owner]

    def is_plain(self, owner: Definition) -> bool:
        """Whether all that its objects do is written in this module."""
        return all(
            name in self._module.outline.top_level or name.endswith(("ABC", "ContextManager"))
            for kind in self.lineage(owner)
            for name in self.bases(kind)
        )

    def methods(self, owner: Definition) -> dict[str, Definition]:
        return {
            name: child
            for kind in reversed(self.lineage(owner))
            for name, child in kind.children.items()
            if not child.is_class
        }

    def method(self, owner: Definition, name: str, *, inherited: bool = False) -> Definition | None:
        for kind in self.lineage(owner)[inherited:]:
            if name in kind.children:
                return None if kind.children[name].is_class else kind.children[name]
        return None

    def initialisers(self, owner: Definition) -> list[Definition]:
        found = (self.method(owner, name) for name in ("__init__", "__post_init__", *SET_UP))
        return [method for method in found if method]

    def member(self, owner: Definition, name: str) -> Value | None:
        if (owner, name) not in self._members:
            self._members[owner, name] = None  # in case it is defined by itself
            self._members[owner, name] = self._find_member(owner, name)
        return self._members[owner, name]

    def _find_member(self, owner: Definition, name: str) -> Value | None:
        for kind in self.lineage(owner):
            if child := kind.children.get(name):
                return Class(child) if child.is_class else Function(child)
            if name in self._module.assignments(kind):
                value = (
                    None if self.storers(owner, name) else self._index.names.assigned(name, kind)
                )
                # A flag or a blank is there for a subclass, or a caller, to fill in.
                is_blank = isinstance(value, Const) and isinstance(value.value, bool | None)
                return None if is_blank else value
        return None

    def storers(self, owner: Definition, attribute: str) -> set[Definition]:
        """Find the methods that assign an attribute of this name."""
        if (owner, attribute) not in self._stores:
            found = self._stores[owner, attribute] = set()
            code, outline = self._module.code, self._module.outline
            for kind in self.lineage(owner):
                for offset in self._module.mentions(attribute, kind.start, kind.end):
                    line = code[code.rfind("\n", 0, offset) : code.find("\n", offset)]
                    targets = " ".join(map("".join, _TARGETS.findall(line)))
                    method = outline.definition_at(offset)
                    while method and method.parent is not kind and method is not kind:
                        method = method.parent
                    if method and method is not kind and attribute in _ATTRIBUTE.findall(targets):
                        found.add(method)
        return self._stores[owner, attribute]

    def closers(self, owner: Definition) -> set[Definition]:
        """Find the methods, but for `__del__`, that may close or drop something."""
        if owner not in self._closers:
            methods = (m for name, m in self.methods(owner).items() if name != "__del__")
            self._closers[owner] = {m for m in methods if _CLOSES.search(self._index.code_of(m))}
        return self._closers[owner]

    def sources(self, owner: Definition, attribute: str) -> list[str]:
        """List the code that is assigned to an attribute, without the arguments of its calls."""
        pattern = re.compile(rf"\.{re.escape(attribute)}\b[^=\n(]*=(?!=)([^(\n]*)")
        methods = self.storers(owner, attribute)
        return [
            found for method in methods for found in pattern.findall(self._index.code_of(method))
        ]

    def may_touch(self, method: Definition, attributes: Iterable[object]) -> bool:
        """Whether a method, or another that it calls, mentions one of these attributes."""
        wanted, pending, seen = set(attributes), [method], {method}
        while pending:
            said = self._index.words_in(pending.pop())
            if not said.isdisjoint(wanted):
                return True
            siblings = method.owner.children if method.owner else {}
            called = {siblings[name] for name in said if name in siblings} - seen
            seen |= called
            pending.extend(called)
        return False
