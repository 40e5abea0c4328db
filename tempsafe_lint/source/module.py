"""One file's text, with its outline, its imports, and its fragments parsed on demand."""

from __future__ import annotations

import re
import symtable
import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from string import punctuation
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
_STRING_WITH_NAMES = re.compile(r'(?:[fF][rR]?|attr\([\w.]+, *)("+)')
_REST_OF_A_TARGET = re.compile(r"(?:[ \t)]*,[\w.,*() \t]*)?[ \t)]*(?::[^=\n]*|[-+|/])?=(?!=)")
_BEFORE_A_TARGET = re.compile(r"\b(?:as|for|case) [\w.,*()\": ]*$")
_FIELD = re.compile(r"\{((?:[^{}]|\{[^{}]*\})*)")
_SEPARATORS = dict.fromkeys(map(ord, punctuation.replace("_", "")), " ")
_LINE_END = re.compile(r"\r\n?|\n")


class Module:
    """Offsets refer to `text`, which has only LF line ends, and one added at each end."""

    def __init__(self, original: str, path: str = "") -> None:
        self._original, self.path = original, path
        self._words: dict[Definition, frozenset[str]] = {}
        self.text = "\n" + original.replace("\r\n", "\n").replace("\r", "\n") + "\n"
        self._fragments: dict[Range, Fragment] = {}
        self._sources: Counter[str] = Counter()
        self._assignments: dict[Definition | None, dict[str, list[Range]]] = {}

    @cached_property
    def code(self) -> str:
        return mask(self.text)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.code, self.path)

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
            try:
                check_limits(self.code, start, end)
                self._fragments[start, end] = Fragment(
                    self.text,
                    self.code,
                    start,
                    end,
                    self.path,
                    self._sources,
                    expression=expression,
                )
            except CannotAnalyse as error:
                error.path = self.path
                raise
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
                cause, lineno, column = (
                    (error.msg, error.lineno, error.offset)
                    if isinstance(error, SyntaxError)
                    else (str(error), 1, 1)
                )
                line = min(lineno or 1, len(self._line_starts) - 2)
                start, end = self._line_starts[line : line + 2]
                offset = min(start + max((column or 1) - 1, 0), end - 1)
                raise CannotAnalyse(f"syntax error: {cause}", offset) from error

    def mentions(self, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
        """Yield the offsets of a name in code, or in an f-string's field."""
        text, end = self.text, len(self.text) if end is None else end
        offset = text.find(word, start, end)
        while offset >= 0:
            after = offset + len(word)
            is_whole = not (
                f"a{text[offset - 1]}".isidentifier() or f"a{text[after]}".isidentifier()
            )
            if is_whole and (self.code[offset] == text[offset] or self._is_in_a_field(offset)):
                yield offset
            offset = text.find(word, after, end)

    def _is_in_a_field(self, offset: int) -> bool:
        line = self.code.rfind("\n", 0, offset)
        string = line + len(self.code[line : offset + 1].rstrip('"'))
        before = self.text[string:offset]
        is_open = before.rfind("{") > before.rfind("}") or before.count("{") > before.count("}")
        return is_open and self.code[string - 2 : string].lower().rstrip("r").endswith(("f", "t"))

    def may_be_bound(self, offset: int, name: str) -> bool:
        """Whether a name, or an attribute, stands where it may be bound. Only parsing can tell."""
        if self.code[offset + len(name)] in ".(":
            return False
        line = self.code.rfind("\n", 0, offset)
        return bool(
            _REST_OF_A_TARGET.match(self.code, offset + len(name))
            or _BEFORE_A_TARGET.search(self.code, line, offset)
        )

    def words(self, start: int, end: int) -> frozenset[str]:
        """Give the identifiers of a stretch of code, with those in f-strings and `getattr`."""
        parts = [self.code[start:end]]
        for hit in _STRING_WITH_NAMES.finditer(self.code, start, end):
            string = self.text[hit.start(1) : hit.end()]
            parts += [string] if hit[0].startswith("attr") else _FIELD.findall(string)
        return frozenset(" ".join(parts).translate(_SEPARATORS).split())

    def words_in(self, definition: Definition) -> frozenset[str]:
        if definition not in self._words:
            self._words[definition] = self.words(definition.start, definition.end)
        return self._words[definition]

    def line_at(self, offset: int) -> str:
        return self.text[self.text.rfind("\n", 0, offset) + 1 : self.text.find("\n", offset)]

    @cached_property
    def is_broken(self) -> bool:
        """Whether it plainly is no Python."""
        try:
            if self.is_small_or_suspect:
                self.check_syntax()
        except CannotAnalyse:
            return True
        return False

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
