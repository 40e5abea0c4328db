"""The code of a module that may run together with a function.

That is the function, its callers, the module's own statements, and all that any of them names. A
verdict that looked at the function alone would miss a helper, a callback or an argument.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import libcst as cst

from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library.calls import MODULE_HOOKS, SET_UP, TEAR_DOWN
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import callee_name


def related_code(index: ModuleIndex, definition: Definition | None) -> Related:
    return _related(index, _outermost_function(definition))


@memoized
def _related(index: ModuleIndex, function: Definition | None) -> Related:
    return Related(index, function)


@memoized
def _graph(index: ModuleIndex, _: None) -> _Graph:
    return _Graph(index)


@memoized
def _places(index: ModuleIndex, word: str) -> dict[Definition | None, list[int]]:
    """Sort the mentions of a word by their function."""
    statements, places = _import_statements(index, None), defaultdict(list)
    for offset in index.module.mentions(word):
        position = bisect_right(statements, (offset, len(index.module.code) + 1))
        if not position or statements[position - 1][1] <= offset:
            places[_outermost_function(index.module.outline.definition_at(offset))].append(offset)
    return places


@memoized
def _import_statements(index: ModuleIndex, _: None) -> list[tuple[int, int]]:
    module = index.module
    lines = {(entry.offset, module.outline.line_end(entry.offset)) for entry in module.all_imports}
    return sorted((a, a + len(module.code[a:b].partition(";")[0])) for a, b in lines)


def _outermost_function(definition: Definition | None) -> Definition | None:
    if definition is None:
        return None
    return _outermost_function(definition.parent) or (None if definition.is_class else definition)


def _is_called_with_its_class(method: Definition) -> bool:
    return method.name.startswith("__") or method.name in (*SET_UP, *TEAR_DOWN)


class _Graph:
    """Which function says which words. None stands for the code outside all functions."""

    def __init__(self, index: ModuleIndex) -> None:
        self._module = module = index.module
        self.targets = {n: {e.target for e in entries} for n, entries in module.imports.items()}
        """What each imported name stands for."""
        own_names = {"register", *(found.name for found in module.outline.definitions)}
        self.words: dict[Definition | None, frozenset[str]] = {None: self._loose_words()}
        self.named: dict[str, list[Definition]] = defaultdict(list)
        """The functions that a name may run. That of a class may run all its methods."""
        self.sayers: dict[str, list[Definition]] = defaultdict(list)
        self.registered: list[Definition] = []
        """The functions that their decorator may run without their name."""
        for function in module.outline.definitions:
            if _outermost_function(function) is function:
                self.words[function] = self._with_meanings(module.words_in(function))
                for word in self.words[function]:
                    self.sayers[word].append(function)
                self.named[function.name].append(function)
                if not roles.decorators(index, function).isdisjoint(own_names):
                    self.registered.append(function)
            elif function.is_class:
                for kind in index.classes.lineage(function):
                    self.named[function.name] += kind.children.values()

    def _loose_words(self) -> frozenset[str]:
        """An import is no use of what it names, nor is a header, but for an imported base."""
        module, outline = self._module, self._module.outline
        skipped = [
            (found.start, outline.line_end(found.start) if found.is_class else found.end)
            for found in outline.definitions
        ]
        lines = ((entry.offset, outline.line_end(entry.offset)) for entry in module.all_imports)
        skipped += [line for line in lines if module.code.find(";", *line) < 0]
        words: set[str] = set()
        for kind in (found for found in outline.definitions if found.is_class):
            words |= module.words(kind.start, outline.line_end(kind.start)) & module.imports.keys()
        start = 0
        for first, last in sorted(skipped):
            words |= module.words(start, max(start, first))
            start = max(start, last)
        return self._with_meanings(module.words(start, len(module.code)) | words)

    def _with_meanings(self, words: frozenset[str]) -> frozenset[str]:
        """Add `sqlite3` to `sql`, after `import sqlite3 as sql`."""
        targets = (target for word in words for target in self.targets.get(word, ()))
        return words.union(*(target.split(".") for target in targets))


class Related:
    """It goes by names, so it has too much rather than too little."""

    def __init__(self, index: ModuleIndex, function: Definition | None) -> None:
        self._index, self._function, self._graph = index, function, _graph(index, None)

    @cached_property
    def _callers(self) -> list[Definition]:
        """The function, and all that may lead to it."""
        found = [self._function] if self._function else []
        seen = set(found)
        for function in found:  # it grows
            owner = function.owner if _is_called_with_its_class(function) else None
            for caller in self._graph.sayers.get((owner or function).name, ()):
                if caller not in seen:
                    seen.add(caller)
                    found.append(caller)
        return found

    @cached_property
    def parts(self) -> frozenset[Definition | None]:
        graph, classes = self._graph, self._index.classes
        pending: list[Definition | None] = [None, *self._callers, *graph.registered]
        owners = {caller.owner for caller in self._callers if caller.owner}
        set_up = {caller.owner for caller in self._callers if caller.name in SET_UP}
        kinds = (found for found in self._index.module.outline.definitions if found.is_class)
        for heir in kinds if owners else ():
            lineage = classes.lineage(heir)
            if not set_up.isdisjoint(lineage):  # the tests run with what it has made
                pending += graph.named[heir.name]
            if not owners.isdisjoint(lineage):
                methods = (method for kind in lineage for method in kind.children.values())
                pending += (method for method in methods if _is_called_with_its_class(method))
        if any(map(roles.is_test, self._callers)):
            pending += (hook for name in MODULE_HOOKS for hook in graph.named.get(name, ()))
        found: set[Definition | None] = set()
        said: set[str] = set()
        while pending:
            part = pending.pop()
            if part not in found and part in graph.words:
                found.add(part)
                for word in graph.words[part] - said:
                    pending += graph.named.get(word, ())
                said |= graph.words[part]
        return frozenset(found)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(self._graph.words[part] for part in self.parts))

    @property
    def helpers(self) -> Iterator[Definition]:
        """Its functions, nested ones too, but for the function itself and those that lead to it."""
        for found in self._index.module.outline.definitions:
            is_a_part = not found.is_class and _outermost_function(found) in self.parts
            if is_a_part and found not in self._callers:
                yield found

    def contains(self, offset: int) -> bool:
        return _outermost_function(self._index.module.outline.definition_at(offset)) in self.parts

    def says(self, wanted: Iterable[str], *, elsewhere: bool = False) -> bool:
        """Whether it has one of these words or, with `elsewhere`, has one outside the function."""
        words = frozenset(wanted)
        parts = self.parts - {self._function} if elsewhere else self.parts
        return any(not words.isdisjoint(self._graph.words[part]) for part in parts)

    def functions_that_say(self, word: str) -> Iterator[Definition]:
        """Yield the functions with a word in them, nested ones too."""
        places = map(self._index.module.outline.definition_at, self.mentions(word))
        return (found for found in dict.fromkeys(places) if found and not found.is_class)

    def calls_of(self, name: str) -> Iterator[Site]:
        """Yield the calls of a function or method of this name, or of an import's alias for it."""
        imports = self._graph.targets.items()
        names = {name, *(alias for alias, to in imports if any(t.endswith(f".{name}") for t in to))}
        offsets = (offset for spelling in names for offset in self.mentions(spelling))
        for _, facts in self._index.facts_around(offsets):
            calls = facts.find(cst.Call)
            yield from (facts.site.at(call) for call in calls if callee_name(call) in names)

    def mentions(self, word: str, *, elsewhere: bool = False) -> list[int]:
        """List the offsets at which it uses a word. An import statement does not use it."""
        places = _places(self._index, word) if word in self.words else {}
        parts = self.parts - {self._function} if elsewhere else self.parts
        return sorted(offset for part in parts for offset in places.get(part, ()))

    def targets(self, name: str) -> set[str]:
        """Give the dotted names that an imported name may stand for."""
        return self._graph.targets[name]
