"""Tell from a function's text whether running it can matter, before it is parsed."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.library.calls import OPENERS
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.triggers import Triggers

if TYPE_CHECKING:
    from tempsafe_lint.flow.index.module_index import ModuleIndex

SHORT_FUNCTION = 250
"""A function of fewer characters of code is always followed: it may just give a path or a flag."""
_CLOSED_AT_ONCE = re.compile(r"with open\(")
_MOVES_OR_GIVES_A_PATH = re.compile(
    r"chdir|rename\(|os\.replace|rmtree|yield|return [^\n]*(?:path|Path|dir|file|folder|out|dest)"
)
_CALL = re.compile(r"\b(\w+)\(")
_LEAVES_SOMETHING = re.compile(r"return +[^ \n]|yield|chdir|(?:self|cls)\.\w+[^=\n(]*=")
_ASKS_THE_PLATFORM = re.compile(r"platform|os\.name|chdir")
_LOOKS_OR_ASKS = re.compile(r"exists\(|is_?dir\(|listdir\(|iterdir\(|input\(|confirm\(")
_STOPS = re.compile(r"raise |exit\(|error\(")
_BUILDS_A_PATH = re.compile(r"path|Path|environ|getenv|cwd|parse_args| / ")


def _any_between(offsets: list[int], definition: Definition) -> bool:
    index = bisect_left(offsets, definition.start)
    return index < len(offsets) and offsets[index] < definition.end


class Relevance:
    def __init__(self, index: ModuleIndex, triggers: Triggers) -> None:
        self._index = index
        self._module = index.module
        self.memory = index.memory
        self.triggers = sorted(triggers.offsets)
        self.file_removals = sorted(triggers.file_removals()) if self.triggers else []
        self.tree_removals = sorted(triggers.tree_removals)

    def is_triggered(self, definition: Definition) -> bool:
        return _any_between(self.triggers, definition)

    def removes_trees(self, definition: Definition) -> bool:
        return _any_between(self.tree_removals, definition)

    @cached_property
    def _tree_removers(self) -> set[str]:
        around = map(self._module.outline.definition_at, self.tree_removals)
        return {definition.name for definition in around if definition}

    def reaches_tree_removal(self, function: Definition) -> bool:
        """Whether a function removes a tree itself, or is a short one that calls such another."""
        is_short = function.end - function.start < 4 * SHORT_FUNCTION
        calls_one = is_short and not self._tree_removers.isdisjoint(self._index.words_in(function))
        return calls_one or self.removes_trees(function)

    def removes_files(self, functions: Iterable[Definition | None]) -> bool:
        """Whether it is worth following ordinary files while these functions run."""
        return any(
            not function or self.removes_trees(function) or self.may_remove_what_it_holds(function)
            for function in functions
        )

    @memoized
    def may_remove_what_it_holds(self, function: Definition) -> bool:
        """Whether a file is opened before a removal, and not by a `with` that has ended by then."""
        code, outline = self._module.code, self._module.outline
        first, last = (bisect_left(self.file_removals, at) for at in (function.start, function.end))
        removals = self.file_removals[first:last]
        for call in _CALL.finditer(code, function.start, removals[-1]) if removals else ():
            if call[1] in self._opener_names:
                line = code.rfind("\n", 0, call.start()) + 1
                if not code.startswith(("with ", "async with "), line + outline.indent(line)):
                    return True
                end = outline.block_end(line)
                if call[1] == "connect" or any(call.end() < at < end for at in removals):
                    return True
        return False

    @cached_property
    def _opener_names(self) -> set[str]:
        openers = {*OPENERS, "os.open", *self._index.library.holders} - {
            "numpy.load",
            "joblib.load",
        }
        names = {name.rpartition(".")[2] for name in openers} - {"init"}
        names.update(entry.name for entry in self._module.all_imports if entry.target in openers)
        return names | ({"load"} if "mmap_mode" in self._module.code else set())

    @cached_property
    def _telling_names(self) -> set[str]:
        """Name the functions with a trigger, and the aliases of what gives a path or a platform."""
        around = map(self._module.outline.definition_at, self.triggers)
        aliases = {
            entry.name
            for entry in self._module.all_imports
            if entry.target.startswith(("os.", "sys.", "pathlib", "platform"))
            or entry.target == "os" != entry.name
        }
        return aliases | {definition.name for definition in around if definition}

    @memoized
    def is_worth_running(self, function: Definition) -> bool:
        """Whether a call of it can matter, whatever it is given."""
        code = self._index.code_of(function)
        if self.is_triggered(function):
            return bool(_LEAVES_SOMETHING.search(code))
        others = self._index.words_in(function) - {function.name, "__init__"}
        is_telling = _ASKS_THE_PLATFORM.search(code) or not self._telling_names.isdisjoint(others)
        return bool(is_telling) and self._is_short_with_a_result(function)

    @memoized
    def may_give_a_path(self, function: Definition) -> bool:
        return self._is_short_with_a_result(function) and bool(
            _BUILDS_A_PATH.search(self._index.code_of(function))
        )

    @memoized
    def may_misuse_a_directory(self, function: Definition) -> bool:
        """Whether a helper may leave something open in a directory, move it, or give a path."""
        code = self._index.code_of(function)
        if self._is_short_with_a_result(function) or self.is_triggered(function):
            return True
        may_hold = not self._opener_names.isdisjoint(_CALL.findall(_CLOSED_AT_ONCE.sub("", code)))
        return may_hold or bool(_MOVES_OR_GIVES_A_PATH.search(code))

    @memoized
    def may_be_a_guard(self, function: Definition) -> bool:
        """Whether it is a short function that looks at a path, or asks, and may then stop."""
        code = self._index.code_of(function)
        is_short = len(code) < 4 * SHORT_FUNCTION
        return is_short and bool(_LOOKS_OR_ASKS.search(code) and _STOPS.search(code))

    def _is_short_with_a_result(self, function: Definition) -> bool:
        code = self._index.code_of(function)
        is_short = len(code) - code.count('"') - code.count(" ") < SHORT_FUNCTION
        return is_short and bool(_LEAVES_SOMETHING.search(code))
