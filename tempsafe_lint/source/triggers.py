"""The second stage: find the places in a module's code from which a finding can come."""

import re
from collections.abc import Iterator, Mapping

from tempsafe_lint.library import triggers
from tempsafe_lint.library.calls import FILE_REMOVAL_METHODS, TEMPFILE_NAMES
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.file_removals import file_removals, needs_a_look
from tempsafe_lint.source.module import Module

_IN_STRINGS = [
    *(re.compile(rf"{root}\b") for root in triggers.ROOT_ENDINGS),
    re.compile(triggers.SHELL_DELETE),
    re.compile(triggers.TEMP_VARIABLE),
]
_TEMP_OPTION = re.compile(triggers.TEMP_OPTION_ENDING)
_OPTION_TEST = re.compile(triggers.TESTS_TEMP_OPTION)
_OTHER_OPTION = re.compile(rf"\.(?!\w*{triggers.TEMP_OPTION_SPELLING})\w*(?:dir|folder|path|root)")
_OPTION_NAME = re.compile(r"""["']--([\w-]+)["']|dest=["'](\w+)""")


class Triggers:
    """The offsets of trigger words, and of the names that imports and assignments give them."""

    def __init__(
        self, module: Module, settings: Settings, borrowed: Mapping[str, bool] = {}
    ) -> None:
        """`borrowed` has the names that other modules make triggers, and whether they delete."""
        self._module = module
        self.borrowed = borrowed
        self.aliases: set[str] = set()
        """The names under which trigger words are imported."""
        self._tree_deleters = tuple(triggers.tree_deleters(settings.library))
        called = triggers.called_words(settings.library, strict=settings.strict)
        self._in_code = (*triggers.TEMP_WORDS[1:], triggers.FINALISER, *called)
        self.offsets = {*self._words(), *self._strings()}
        if _TEMP_OPTION.search(module.text):
            tests = (hit.start() for hit in _OPTION_TEST.finditer(module.code))
            self.offsets.update(offset for offset in tests if self._is_a_choice(offset))
        if self.offsets or borrowed or "tempfile" in module.code:
            self._add_imported_names()
            self._add_assigned_names()
            self._add_option_names()
        in_code = (at for at in file_removals(module.text) if module.code[at] == module.text[at])
        self.file_removals = sorted(in_code)
        """The places that may remove or move a file."""
        self.lone_removals = [
            at for at in self.file_removals if needs_a_look(module.text, at, settings.library)
        ]
        """Those of them that are worth a look without any other trigger."""

    @property
    def tree_removals(self) -> list[int]:
        """Those of the offsets at which a whole directory may be removed."""
        module = self._module
        aliases = [
            name
            for name, entries in module.imports.items()
            if any(entry.target.endswith(self._tree_deleters) for entry in entries)
        ]
        aliases += [name for name, deletes in self.borrowed.items() if deletes]
        starts = ("rm", *self._tree_deleters, *aliases)
        return [offset for offset in self.offsets if module.text.startswith(starts, offset)]

    def _is_a_choice(self, offset: int) -> bool:
        """Whether the definition around this `if` has an `else`, and what may be another option."""
        code, around = self._module.code, self._module.outline.definition_at(offset)
        start, end = (around.start, around.end) if around else (0, len(code))
        return code.find("else", offset, end) > 0 and bool(_OTHER_OPTION.search(code, start, end))

    def _words(self) -> Iterator[int]:
        """`safe_rmtree` counts as `rmtree`, but `removed` is no `remove`."""
        for word in self._in_code:
            if word in FILE_REMOVAL_METHODS:
                yield from self._module.mentions(word)
            else:
                yield from (hit.start() for hit in re.finditer(word, self._module.code))

    def _strings(self) -> Iterator[int]:
        for pattern in _IN_STRINGS:
            for hit in pattern.finditer(self._module.text):
                if self._module.code[hit.start()] == '"' and not self._in_docstring(hit.start()):
                    yield hit.start()

    def _in_docstring(self, offset: int) -> bool:
        code = self._module.code
        line = code.rfind("\n", 0, offset) + 1
        opening = code.index('"', line)
        if code[line:opening].strip() not in ("", "r", "u"):
            return False
        above = code[max(0, line - 200) : line].rstrip()
        triple = self._module.text.startswith(('"""', "'''"), opening)
        return triple and (not above or above.endswith(":"))

    def _add_imported_names(self) -> None:
        module = self._module
        lines = set()
        for entry in module.all_imports:
            name, target = entry.name, entry.target
            is_a_trigger = "tempfile" in target.split(".")[:2] or target.endswith(self._in_code)
            if is_a_trigger:
                self.aliases.update(TEMPFILE_NAMES if name == "*" else [name])
            if is_a_trigger or name in self.borrowed:
                lines.add((entry.offset, module.outline.line_end(entry.offset)))
        for name in {*self.aliases, *self.borrowed}:
            self.offsets.update(module.mentions(name))
        for start, end in lines:
            if ";" not in module.code[start:end]:
                self.offsets.difference_update(range(start, end))

    def _add_option_names(self) -> None:
        """An option whose default lies in the temp directory is a trigger wherever it is read."""
        module = self._module
        for offset in list(self.offsets) if "default=" in module.code else ():
            line = module.code[module.code.rfind("\n", 0, offset) : offset]
            keyword = module.code.rfind("default=", offset - len(line), offset)
            if keyword >= 0 and (call := module.outline.call_around(keyword)):
                for option in _OPTION_NAME.finditer(module.text, *call):
                    self.offsets.update(module.mentions((option[1] or option[2]).replace("-", "_")))

    def _add_assigned_names(self) -> None:
        module = self._module
        pending, seen = list(self.offsets), set()
        while pending:
            offset = pending.pop()
            scope = module.outline.definition_at(offset)
            if scope and not scope.is_class:
                continue
            for name, lines in module.assignments(scope).items():
                if name not in seen and any(start <= offset < end for start, end in lines):
                    seen.add(name)
                    found = set(module.mentions(name)) - self.offsets
                    self.offsets.update(found)
                    pending.extend(found)
