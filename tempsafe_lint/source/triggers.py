"""The second stage: find the places in a module's code from which a finding can come."""

import re
from collections.abc import Iterator

from tempsafe_lint.library.calls import TEMPFILE_NAMES
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.scan import TESTS_TEMP_OPTION, extra_words

_IN_CODE = [re.compile(word) for word in ("rmtree", "TemporaryDirectory", r"__del__\s*\(")]
_TRIGGER_IMPORT = re.compile("|".join([r"^tempfile\b", *(word.pattern for word in _IN_CODE)]))
_IN_STRINGS = [re.compile(r"/tmp\b"), re.compile(r"""rm(?<!\wrm)(?: +|["'],\s*["'])-[-rRf]""")]
_TEMP_OPTION = re.compile(r"mp_?(?:dir|folder|path)")
_NEAR = 200
_SIBLING = re.compile(r"\.(?!\w*te?mp_?(?:dir|folder|path))\w+(?:dir|directory|folder|path|root)\b")
_OPTION_TEST = re.compile(TESTS_TEMP_OPTION)
_FILE_REMOVALS = [
    re.compile(pattern)
    for pattern in (
        r"move(?:(?<=\bmove)|(?<=\bremove)(?<!\.remove)|(?<=os\.remove))\(",
        r"unlink\(",
        r"rename\(",
        r"""\.replace\((?:(?<=os\.replace\()|[^",\n]*\))""",
    )
]


class Triggers:
    """The offsets of trigger words, and of the names that imports and assignments give them."""

    def __init__(self, module: Module, settings: Settings) -> None:
        self._module = module
        self.offsets = {*self._words(settings), *self._strings()}
        self._deleters = {"rmtree", "remove_tree", *extra_words(settings._replace(strict=False))}
        if _TEMP_OPTION.search(module.text):
            tests = (hit.start() for hit in _OPTION_TEST.finditer(module.text))
            self.offsets.update(offset for offset in tests if self._is_a_choice(offset))
        if self.offsets or "tempfile" in module.code:
            self._add_imported_names()
            self._add_assigned_names()

    @property
    def tree_removals(self) -> list[int]:
        """Those of the offsets at which a whole directory may be removed."""
        module = self._module
        aliases = [
            name
            for name, entries in module.imports.items()
            if any(entry.target.endswith("rmtree") for entry in entries)
        ]
        starts = ("rm", *self._deleters, *aliases)
        return [offset for offset in self.offsets if module.text.startswith(starts, offset)]

    def file_removals(self) -> Iterator[int]:
        """Yield places that may remove or move a file. They matter only beside other triggers."""
        return (hit.start() for p in _FILE_REMOVALS for hit in p.finditer(self._module.code))

    def _is_a_choice(self, offset: int) -> bool:
        """Whether this `if` has an `else`, and what may be a sibling option, nearby."""
        code = self._module.code
        nearby = code[max(0, offset - _NEAR) : offset + 2 * _NEAR]
        return (
            code[offset] == "i"
            and "else" in code[offset : offset + 2 * _NEAR]
            and bool(_SIBLING.search(nearby))
        )

    def _words(self, settings: Settings) -> Iterator[int]:
        for pattern in _IN_CODE:
            yield from (hit.start() for hit in pattern.finditer(self._module.code))
        for word in extra_words(settings):
            yield from self._module.mentions(word)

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
        names: set[str] = set()
        lines = set()
        for name, entries in module.imports.items():
            for entry in entries:
                if _TRIGGER_IMPORT.search(entry.target):
                    names.update(TEMPFILE_NAMES if name == "*" else [name])
                    lines.add((entry.offset, module.outline.line_end(entry.offset)))
        for name in names:
            self.offsets.update(module.mentions(name))
        for start, end in lines:
            if ";" not in module.code[start:end]:
                self.offsets.difference_update(range(start, end))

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
