"""Tell from a function's words, before it is parsed, whether running it can matter.

The answers only save work: with `everything` the findings must be the same without them.
"""

from __future__ import annotations

import fnmatch
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from enum import Flag, auto
from functools import cached_property
from typing import TYPE_CHECKING

from tempsafe_lint.flow.domain.bounds import DEEPEST_CALLS, MOST_MODULES
from tempsafe_lint.flow.domain.values import Ref
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.library import calls
from tempsafe_lint.source.outline import Definition, Range
from tempsafe_lint.source.triggers import Triggers

if TYPE_CHECKING:
    from tempsafe_lint.flow.index.module_index import ModuleIndex


class Effect(Flag):
    """What a function may do, itself or through the functions that it calls."""

    NONE = 0
    HOLDS = auto()  # opens a file, and may leave it open
    MOVES = auto()  # moves a file, or removes a tree
    CHANGES_DIRECTORY = auto()
    REMOVES_TREES = auto()
    LOOKS = auto()  # at a path, or asks the user
    STOPS = auto()
    TRIGGERED = auto()
    REMOVES_FILES = auto()
    RELEASES = auto()  # closes or flushes an object
    # These count only where each function on the way returns, yields or stores something.
    GIVES_A_RESOURCE = auto()
    GIVES_THE_PLATFORM = auto()
    GIVES_A_PATH = auto()
    GIVES_ANYTHING = auto()


_GIVES = (
    Effect.GIVES_A_RESOURCE
    | Effect.GIVES_THE_PLATFORM
    | Effect.GIVES_A_PATH
    | Effect.GIVES_ANYTHING
)


def _last_names(dotted: Iterable[str]) -> frozenset[str]:
    return frozenset(name.rpartition(".")[2] for name in dotted)


_WORDS = {
    Effect.MOVES: _last_names(calls.MOVERS) - {"replace"},
    Effect.CHANGES_DIRECTORY: frozenset({"chdir"}),
    Effect.LOOKS: calls.LISTINGS.union(calls.EXISTENCE_TESTS, _last_names(calls.PROMPTS)),
    Effect.REMOVES_FILES: frozenset({"unlink", "rmdir"}),
    Effect.RELEASES: frozenset({"close", "dispose", "cleanup", "flush", "seek"}),
    Effect.STOPS: frozenset({"raise", "exit", "error"}),
    Effect.GIVES_THE_PLATFORM: frozenset({"platform"}),
    Effect.GIVES_A_PATH: calls.COMMAND_LINE_PARSERS
    | {"path", "Path", "environ", "getenv", "getcwd", "cwd", "argv"},
}
_SPELLINGS = {
    Effect.MOVES: re.compile(r"os\.replace"),
    Effect.REMOVES_FILES: re.compile(r"os\.remove\b"),
    Effect.GIVES_THE_PLATFORM: re.compile(r"os\.name\b"),
    Effect.GIVES_A_PATH: re.compile(" / "),
}
_GIVES_SOMETHING = re.compile(r"return\b *[^ \n]|yield|(?:self|cls)\.\w+[^=\n(]*=")
_CLOSED_AT_ONCE = re.compile(r"with open\(")
_CALL = re.compile(r"\b(\w+)\(")
_DOTTED_CALL = re.compile(r"(?<![\w.])([\w.]+)\((?!\))")
_IMPLICIT_METHODS = ("__init__", "__enter__", "__exit__")


def _between(offsets: list[int], definition: Definition) -> list[int]:
    return offsets[bisect_left(offsets, definition.start) : bisect_left(offsets, definition.end)]


class Relevance:
    """Where a module's trigger words are, and what each of its functions may do."""

    def __init__(self, index: ModuleIndex, triggers: Triggers) -> None:
        self._index = index
        self._module = index.module
        self.memory = index.memory
        self.triggers = sorted(triggers.offsets)
        self.file_removals = triggers.file_removals
        self.lone_removals = triggers.lone_removals
        self.tree_removals = sorted(triggers.tree_removals)
        self.may_remove_trees = bool(self.tree_removals) or index.everything
        self.borrowed = triggers.borrowed
        self.needed: set[Definition | Ref] = set()
        """The helpers and imported names that give, or check, a path that is removed."""
        self._absent: dict[Definition, Effect] = {}
        self._through_imports: dict[tuple[Definition, Effect, int], bool] = {}
        self._known: dict[tuple[Definition, int], Effect] = {}

    def is_triggered(self, definition: Definition) -> bool:
        return bool(_between(self._home(definition).triggers, definition))

    def has_trigger_in(self, stretch: Range) -> bool:
        return bisect_left(self.triggers, stretch[0]) < bisect_left(self.triggers, stretch[1])

    def removes_trees(self, definition: Definition) -> bool:
        return bool(_between(self._home(definition).tree_removals, definition))

    def _home(self, definition: Definition) -> Relevance:
        return self._index.at(definition.path).relevance

    def may(self, function: Definition, effects: Effect) -> bool:
        """Whether a call of a function may have one of these effects."""
        return bool(self._effects(function, DEEPEST_CALLS) & effects)

    def may_through_imports(
        self, function: Definition, effects: Effect, hops: int = MOST_MODULES
    ) -> bool:
        """Whether a function may have one of these effects, also by calling into other modules."""
        key = function, effects, hops
        if key not in self._through_imports:
            self._through_imports[key] = self.may(function, effects) or (
                hops > 0
                and any(
                    self.may_through_imports(callee, effects, hops - 1)
                    for callee in self._home(function)._imported_callees(function)
                )
            )
        return self._through_imports[key]

    @memoized
    def _imported_callees(self, first: Definition) -> list[Definition]:
        """List what a function, and the helpers that it calls directly, call in other modules."""
        index, found = self._index, []
        for function in (first, *(c for c in self._callees(first) if not index.is_foreign(c))):
            for dotted in dict.fromkeys(
                _DOTTED_CALL.findall(self._module.code, function.start, function.end)
            ):
                if dotted.partition(".")[0] in self._module.imports:
                    found.append(index.project.definition(index.imported(index.meaning(dotted))))
        return self._run_by_calling(filter(None, found))

    def _run_by_calling(self, named: Iterable[Definition]) -> list[Definition]:
        method = self._index.classes.method
        groups = (
            [method(d, name) for name in _IMPLICIT_METHODS] if d.is_class else [d] for d in named
        )
        return [found for group in groups for found in group if found]

    def observe(self, function: Definition, *, gives_a_resource: bool, removes_trees: bool) -> None:
        """Narrow a function's effects to what a complete run of it has shown."""
        absent = Effect.NONE if gives_a_resource else Effect.GIVES_A_RESOURCE
        absent |= Effect.NONE if removes_trees else Effect.REMOVES_TREES
        self._absent[function] = absent
        if any((function, depth) in self._known for depth in range(DEEPEST_CALLS + 1)):
            self._known.clear()

    def callees_first(self, functions: Sequence[Definition]) -> list[Definition]:
        """Order functions so that each can use what was observed of those that it calls."""
        unseen, ordered = set(functions), []
        pending = [(function, False) for function in reversed(functions)]
        while pending:
            function, is_ready = pending.pop()
            if is_ready:
                ordered.append(function)
            elif function in unseen:
                unseen.remove(function)
                callees = () if function.is_class else self._callees(function)
                pending += [(function, True), *((callee, False) for callee in callees)]
        return ordered

    def _effects(self, function: Definition, depth: int) -> Effect:
        if self._index.is_foreign(function):
            return self._home(function)._effects(function, depth)
        if (function, depth) not in self._known:
            found = self._own_effects(function)
            absent = self._absent.get(function, Effect.NONE)
            absent |= Effect.NONE if found & Effect.GIVES_ANYTHING else _GIVES
            for callee in self._callees(function) if depth > 1 else ():
                found |= self._effects(callee, depth - 1)
            self._known[function, depth] = found & ~absent
        return self._known[function, depth]

    @memoized
    def _own_effects(self, function: Definition) -> Effect:
        code = self._module.code[function.start : function.end]
        said = self._index.words_in(function)
        aliases = (self._index.meaning(name) for name in said & self._module.imports.keys())
        said = said.union(*(dotted.split(".") for dotted in aliases))
        found = Effect.GIVES_ANYTHING if _GIVES_SOMETHING.search(code) else Effect.NONE
        for effect, listed in _WORDS.items():
            if not listed.isdisjoint(said) or (
                effect in _SPELLINGS and _SPELLINGS[effect].search(code)
            ):
                found |= effect
        if not self._openers.isdisjoint(said) and not self._openers.isdisjoint(
            _CALL.findall(_CLOSED_AT_ONCE.sub("", code))
        ):
            found |= Effect.HOLDS
        if (
            function.name == "__init__"
            and function.owner
            and self._index.classes.holder(function.owner)
        ):
            found |= Effect.HOLDS
        if self.is_triggered(function):
            found |= Effect.TRIGGERED | Effect.GIVES_A_RESOURCE
        return found | Effect.REMOVES_TREES if self.removes_trees(function) else found

    @memoized
    def _callees(self, function: Definition) -> list[Definition]:
        """List the functions, and the methods of its own class, whose names a function has."""
        said, classes = self._index.words_in(function), self._index.classes
        top_level = self._module.outline.top_level
        named = [top_level[name] for name in sorted(said & top_level.keys())]
        for kind in classes.lineage(function.owner) if function.owner else ():
            named += [kind.children[name] for name in sorted(said & kind.children.keys())]
        if function.owner and "cls(" in self._module.code[function.start : function.end]:
            named.append(function.owner)
        return [callee for callee in self._run_by_calling(named) if callee is not function]

    def removes_files(self, functions: Iterable[Definition | None]) -> bool:
        """Whether it is worth following ordinary files while these functions run."""
        return self._index.everything or any(
            not function or self.removes_trees(function) or self.may_remove_what_it_holds(function)
            for function in functions
        )

    @memoized
    def may_remove_what_it_holds(self, function: Definition) -> bool:
        """Whether a file is opened before a removal, and not by a `with` that has ended by then."""
        if self._index.is_foreign(function):
            return self._home(function).may_remove_what_it_holds(function)
        code, outline = self._module.code, self._module.outline
        removals = _between(self.file_removals, function)
        for call in _CALL.finditer(code, function.start, removals[-1]) if removals else ():
            if call[1] in self._openers:
                line = code.rfind("\n", 0, call.start()) + 1
                if not code.startswith(("with ", "async with "), line + outline.indent(line)):
                    return True
                end = outline.block_end(line)
                if call[1] in self._outlast_with or any(call.end() < at < end for at in removals):
                    return True
        return False

    @cached_property
    def _outlast_with(self) -> frozenset[str]:
        rows = self._index.library.holders.values()
        names = {row.call for row in rows if not row.context_manager}
        return _last_names(names).union(
            e.name for e in self._module.all_imports if e.target in names
        )

    @cached_property
    def _openers(self) -> frozenset[str]:
        """The last names, and the aliases, of the calls that can hold a file in this module."""
        imported = {entry.target.partition(".")[0] for entry in self._module.all_imports}
        rows = self._index.library.holders.values()
        openers = {*calls.OPENERS, "os.open"}
        openers.update(
            row.call
            for row in rows
            if row.call.partition(".")[0] in imported or "." not in row.call
        )
        names = _last_names(openers).union(
            e.name for e in self._module.all_imports if e.target in openers
        )
        own = self._index.settings.library.holders
        said = self._module.words(0, len(self._module.code)) if own else ()
        for row in own:
            names |= set(fnmatch.filter(said, row.call.rpartition(".")[2]))
        classes = (found for found in self._module.outline.top_level.values() if found.is_class)
        bases = self._index.classes.bases
        return names.union(c.name for c in classes if not names.isdisjoint(_last_names(bases(c))))
