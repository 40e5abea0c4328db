"""One file's text, with its outline, its imports, and its fragments parsed on demand."""

from __future__ import annotations

import re
import symtable
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from tempsafe_lint.findings import Position, Span
from tempsafe_lint.source.imports import Import, read_imports
from tempsafe_lint.source.limits import CannotAnalyse, check_limits
from tempsafe_lint.source.masking import mask
from tempsafe_lint.source.outline import Definition, Outline, Range

if TYPE_CHECKING:
    from tempsafe_lint.source.fragment import Fragment

SMALL_FILE = 4_000
_NEVER_CODE = ("'", "`", "$", "?", "\n<<<<<<<")
_PYTHON_2 = re.compile(r"print(?<!\wprint) +(?!(?:if|else|or|and|in|is|as|for)\b)[\w\">]")
_LINE_END = re.compile(r"\r\n?|\n")


class Module:
    """Offsets refer to `text`, which has only LF line ends, and one added at each end."""

    def __init__(self, original: str) -> None:
        self._original = original
        self.text = "\n" + original.replace("\r\n", "\n").replace("\r", "\n") + "\n"
        self._fragments: dict[Range, Fragment] = {}
        self._assignments: dict[Definition | None, dict[str, list[Range]]] = {}

    @cached_property
    def code(self) -> str:
        return mask(self.text)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.code)

    @cached_property
    def imports(self) -> dict[str, list[Import]]:
        found: dict[str, list[Import]] = {}
        for entry in read_imports(self.outline):
            found.setdefault(entry.name, []).append(entry)
        return found

    @cached_property
    def all_imports(self) -> list[Import]:
        return [entry for entries in self.imports.values() for entry in entries]

    def assignments(self, scope: Definition | None) -> dict[str, list[Range]]:
        if scope not in self._assignments:
            self._assignments[scope] = self.outline.assignments(scope)
        return self._assignments[scope]

    def parse(self, start: int, end: int, *, expression: bool = False) -> Fragment:
        from tempsafe_lint.source.fragment import Fragment  # LibCST takes long to import

        if (start, end) not in self._fragments:
            check_limits(self.code, start, end)
            self._fragments[start, end] = Fragment(
                self.text, self.code, start, end, expression=expression
            )
        return self._fragments[start, end]

    @property
    def is_small_or_suspect(self) -> bool:
        """Whether checking the whole text's syntax is cheap, or likely to show an error."""
        code = self.code
        if len(code) < SMALL_FILE or code.count("(") != code.count(")"):
            return True
        return any(sign in code for sign in _NEVER_CODE) or bool(_PYTHON_2.search(code))

    def check_syntax(self) -> None:
        """Raise `CannotAnalyse` unless this interpreter or LibCST can parse the whole text."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                symtable.symtable(self.text[1:], "<source>", "exec")  # builds no tree objects
        except (RecursionError, MemoryError):
            check_limits(self.code, 1, len(self.code))
        except (SyntaxError, ValueError) as error:
            try:
                self.parse(1, len(self.text))
            except CannotAnalyse:
                line = min(getattr(error, "lineno", None) or 1, len(self._line_starts) - 2)
                start, end = self._line_starts[line : line + 2]
                offset = min(start + max((getattr(error, "offset", None) or 1) - 1, 0), end - 1)
                cause = getattr(error, "msg", error)
                raise CannotAnalyse(f"syntax error: {cause}", offset) from error

    def mentions(self, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
        """Yield the offsets of a name in code, or in a string's `{}` field."""
        text, end = self.text, len(self.text) if end is None else end
        offset = text.find(word, start, end)
        while offset >= 0:
            after = offset + len(word)
            if not f"a{text[offset - 1]}".isidentifier() and not f"a{text[after]}".isidentifier():
                line = text.rfind("\n", 0, offset)
                in_field = text.rfind("{", line, offset) > text.rfind("}", line, offset)
                if self.code[offset] == text[offset] or (in_field and self.code[offset] == '"'):
                    yield offset
            offset = text.find(word, after, end)

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def position(self, offset: int) -> Position:
        offset = min(offset, len(self.text) - 1)
        line = bisect_right(self._line_starts, offset) - 1
        return Position(line, offset - self._line_starts[line] + 1)

    def span(self, start: int, end: int) -> Span:
        return Span(self.position(start), self.position(end))

    @cached_property
    def _line_ends(self) -> list[str]:
        return _LINE_END.findall(self._original) or ["\n"]

    def line_end_at(self, offset: int) -> str:
        """Return the line end that the original text has on the line of `offset`."""
        return self._line_ends[min(self.position(offset).line, len(self._line_ends)) - 1]
