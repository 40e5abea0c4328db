"""The other modules that one file's analysis reads, and the names that they define."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tempsafe_lint.flow.domain.values import Class, Function, Ref, Value
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.project.gate import MOST_HOPS, gate_for
from tempsafe_lint.project.layout import Target
from tempsafe_lint.project.offers import CONSTRUCTORS
from tempsafe_lint.source.imports import member_of
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition

if TYPE_CHECKING:
    from tempsafe_lint.flow.index.module_index import ModuleIndex


class Meaning(NamedTuple):
    """What a module defines, and the attributes of it that a dotted name goes on with."""

    value: Value
    attributes: tuple[str, ...]


class ProjectIndex:
    """Made anew for each checked file, so that no answer depends on the order of the files."""

    def __init__(self, checked: ModuleIndex) -> None:
        self._checked = checked
        self._gate = gate_for(checked.settings) if checked.module.path else None
        self._indexes: dict[str, ModuleIndex | None] = {checked.module.path: checked}
        self._meanings: dict[Target, Meaning | None] = {}

    @property
    def indexes(self) -> list[ModuleIndex]:
        return list(filter(None, self._indexes.values()))

    def leave_out(self, paths: Collection[str]) -> None:
        """Know nothing of these modules."""
        self._indexes.update(dict.fromkeys(paths))

    def known(self, path: str) -> ModuleIndex:
        index = self._indexes[path]
        assert index is not None
        return index

    def is_a_test_file(self, path: str) -> bool:
        return self._gate is not None and self._gate.files.layout.is_a_test_file(path)

    def is_a_script(self, module: Module) -> bool:
        """Whether a module is there to be run, and lies in no package."""
        if self._gate is None or self._gate.files.layout.packages_of(module.path):
            return False
        return "\nif __name__" in module.code

    def is_a_side_script(self, path: str) -> bool:
        return self._gate is not None and self._gate.files.layout.is_a_side_script(path)

    @cached_property
    def needs_posix(self) -> bool:
        """Whether the checked file cannot be imported on Windows."""
        return self._gate is not None and self._gate.portability.needs_posix(self._checked.module)

    def has(self, dotted: str, importer: Module) -> bool:
        folder = os.path.dirname(importer.path)
        return self._gate is not None and self._gate.files.layout.has(dotted, folder)

    def meaning(self, reference: Ref, hops: int = MOST_HOPS) -> Meaning | None:
        """Follow an imported name to its definition, or to another library's name."""
        if not (self._gate and reference.importer and hops):
            return None
        target = self._gate.files.find(reference.name, reference.importer)
        if not target or not target.names:
            return None
        if target not in self._meanings:
            self._meanings[target] = None  # in case the imports form a cycle
            self._meanings[target] = self._look_up(*target, hops)
        return self._meanings[target]

    def definition(self, value: Value) -> Definition | None:
        """Give the function, the class or the method that a value names."""
        meaning = self.meaning(value) if isinstance(value, Ref) else Meaning(value, ())
        found = meaning.value if meaning else None
        for name in meaning.attributes if meaning else ():
            found = (
                self._checked.classes.member(found.definition, name)
                if isinstance(found, Class)
                else None
            )
        return found.definition if isinstance(found, Function | Class) else None

    def offers(self, definition: Definition) -> bool:
        """Whether a definition may give out a temp resource, or delete a tree that it is given."""
        index = self.known(definition.path)
        if definition.is_class:
            implicit = map(definition.children.get, CONSTRUCTORS)
            return any(map(self.offers, filter(None, implicit)))
        if index is self._checked or not self._gate:
            return index.relevance.may(definition, Effect.TRIGGERED)
        return self._gate.offers(index.module, definition)

    def fixture(self, name: str) -> Definition | None:
        """Find the function of this name in the nearest `conftest.py` that has one."""
        layout = self._gate.files.layout if self._gate else None
        for conftest in layout.conftests(self._checked.module.path) if layout else ():
            meaning = self._look_up(conftest, (name,), MOST_HOPS)
            if meaning and isinstance(meaning.value, Function):
                return meaning.value.definition
        return None

    def _look_up(self, path: str, names: tuple[str, ...], hops: int) -> Meaning | None:
        assert self._gate is not None
        name, *attributes = names
        module = (
            self._checked.module
            if path == self._checked.module.path
            else self._gate.files.module(path)
        )
        if module and name in module.text and _binds(module, name):
            if not (index := self._index(path)):
                return None
            if len(module.assignments(None).get(name, ())) > 1:
                return None  # it differs between platforms, say
            value = index.names.resolve(name, None)
            if not isinstance(value, Ref):
                return Meaning(value, tuple(attributes))
            further = Ref(".".join((value.name, *attributes)), value.importer)
            return self.meaning(further, hops - 1) if further.importer else Meaning(further, ())
        for source in self._gate.files.sketch(path).stars:
            star = self._gate.files.find(source, path)
            member = Ref(member_of(source, ".".join(names)), path)
            if star and not star.names and (found := self.meaning(member, hops - 1)):
                return found
        return None

    def _index(self, path: str) -> ModuleIndex | None:
        if path not in self._indexes and self._gate:
            module = self._gate.files.module(path)
            is_readable = module and not module.is_broken
            self._indexes[path] = (
                self._checked.sibling(module, self._gate.triggers(module))
                if module and is_readable
                else None
            )
        return self._indexes[path]


def _binds(module: Module, name: str) -> bool:
    is_imported = any(entry.scope is None for entry in module.imports.get(name, ()))
    return is_imported or name in module.outline.top_level or name in module.assignments(None)
