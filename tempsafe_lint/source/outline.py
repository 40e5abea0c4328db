"""Find a module's definitions, statements and assignments in its masked text, without parsing."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

Range = tuple[int, int]
"""Start and end offsets in the module's text."""

_KEYWORDS = [re.compile(r"def[ \t]"), re.compile(r"class[ \t]")]
_HEADER = re.compile(r"\n([ \t]*)(?:async[ \t]+)?(def|class)[ \t]+([^\s(:]+)")
_ASSIGNMENT = re.compile(r"\n[ \t]*(\w+)[ \t]*(?::[^=\n]+)?=(?!=)")
_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_INDENT = re.compile(r"[ \t]*")
_FIRST_CODE = re.compile(r"\n([ \t]*)\S")
_LONGEST_CALL = 2_000
_LINE_BREAK = re.compile(r"\n")


@cache
def _line_indented_at_most(width: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?=[ \t]{{0,{width}}}\S)")


class Definition:
    """A function or a class. `start` is that of its `def` or `class` line, after the decorators."""

    # No dataclass: every run imports this, and `dataclasses` is slow to import.
    def __init__(
        self,
        name: str,
        is_class: bool,
        start: int,
        end: int,
        parent: Definition | None,
        path: str = "",
    ) -> None:
        self.name, self.is_class, self.start, self.end = name, is_class, start, end
        self.parent = parent
        self.path = path
        """Of its module."""
        self.children: dict[str, Definition] = {}

    @property
    def dotted_name(self) -> str:
        return f"{self.parent.dotted_name}.{self.name}" if self.parent else self.name

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_") and not self.name.endswith("__")

    @property
    def outermost(self) -> Definition:
        return self.parent.outermost if self.parent else self

    @property
    def owner(self) -> Definition | None:
        """The class of which this is a method."""
        return self.parent if self.parent and self.parent.is_class else None


class Outline:
    """The structure of masked text that starts and ends with a line break."""

    def __init__(self, code: str, path: str = "") -> None:
        self.code = code
        self.definitions: list[Definition] = []
        self.top_level: dict[str, Definition] = {}
        parent = None
        keywords = sorted(found.start() for word in _KEYWORDS for found in word.finditer(code))
        for keyword in keywords:
            start = code.rfind("\n", 0, keyword) + 1
            if not (header := _HEADER.match(code, start - 1)) or header.start(2) != keyword:
                continue
            while parent and parent.end <= start:
                parent = parent.parent
            end = self._next_line(start, _line_indented_at_most(len(header[1])))
            found = Definition(header[3], header[2] == "class", start, end, parent, path)
            (parent.children if parent else self.top_level)[found.name] = found
            self.definitions.append(found)
            parent = found
        self._starts = [definition.start for definition in self.definitions]

    def definition_at(self, offset: int) -> Definition | None:
        """Find the innermost definition around `offset`."""
        index = bisect_right(self._starts, offset)
        found = self.definitions[index - 1] if index else None
        while found and found.end <= offset:
            found = found.parent
        return found

    def statement_at(self, offset: int) -> Range | None:
        """Find the top-level statement around `offset`, unless that is a definition."""
        found = bisect_right(self.statements, offset, key=lambda where: where[0])
        return (
            self.statements[found - 1] if found and offset < self.statements[found - 1][1] else None
        )

    def call_around(self, offset: int) -> Range | None:
        """Find the innermost bracket around `offset`, with the dotted name before it."""
        start = end = offset
        while self._depth(start, offset) < 1:
            if (start := self.code.rfind("(", max(0, offset - _LONGEST_CALL), start)) < 0:
                return None
        while self._depth(start, end) > 0:
            if not (end := self.code.find(")", end) + 1):
                return None
        while self.code[start - 1].isalnum() or self.code[start - 1] in "._":
            start -= 1
        return start, end

    def count_before(self, offset: int) -> int:
        """Count the definitions that start before `offset`."""
        return bisect_right(self._starts, offset)

    def line_end(self, start: int) -> int:
        """Find the end of the logical line that starts at `start`."""
        return self._next_line(start, _LINE_BREAK)

    def block_end(self, start: int) -> int:
        """Find the end of the statement that starts on this line, with its indented body."""
        return self._next_line(start, _line_indented_at_most(self.indent(start)))

    def indent(self, line_start: int) -> int:
        found = _INDENT.match(self.code, line_start)
        return found.end() - line_start if found else 0

    def body_indent(self, definition: Definition) -> int:
        """Give the indentation of a body, or 0 if it is on the header's line."""
        found = _FIRST_CODE.search(self.code, self.line_end(definition.start) - 1, definition.end)
        return len(found[1]) if found else 0

    def lines_before(self, start: int) -> Iterator[Range]:
        """Yield the logical lines above the one at `start`, nearest first, but for blank ones."""
        code, end, depth = self.code, start, 0
        while start > 1:
            above = code.rfind("\n", 0, start - 1) + 1
            depth += self._depth(above, start)
            start = above
            if depth == 0 and code[start - 2] != "\\":
                if not code[start:end].isspace():
                    yield start, end
                end = start

    def decorators(self, definition: Definition) -> list[Range]:
        found = []
        for start, end in self.lines_before(definition.start):
            if self.code[start + self.indent(start)] != "@":
                break
            found.append((start + self.indent(start) + 1, end))
        return found

    def enclosing_tests(self, definition: Definition) -> Iterator[tuple[Range, bool]]:
        """Yield the `if` tests that lead to a definition in its scope, with their outcome."""
        width, in_later_arm = self.indent(definition.start), False
        parent = definition.parent
        if not width or (parent and width <= self.indent(parent.start) + len(self.indent_unit)):
            return
        for start, end in self.lines_before(definition.start):
            indent = self.indent(start)
            if indent > width or (indent == width and not in_later_arm):
                continue
            if parent and start <= parent.start:
                return
            line = self.code[start + indent : end].rstrip()
            keyword = re.match(r"(?:el)?if\b", line)
            if keyword and line.endswith(":"):
                test = (start + indent + keyword.end(), start + indent + len(line) - 1)
                yield test, indent < width
            width, in_later_arm = indent, line.startswith(("else", "elif"))
            if not width and not in_later_arm:
                return

    @cached_property
    def indent_unit(self) -> str:
        first = re.search(r":[ \t]*\n+([ \t]+)\S", self.code)
        return first[1] if first else "    "

    @cached_property
    def statements(self) -> list[Range]:
        """The top-level statements that are neither definitions nor their decorators."""
        ends = {d.start: d.end for d in self.definitions if not d.parent}
        found: list[Range] = []
        start = 1
        while start < len(self.code):
            end = ends.get(start) or self._next_line(start, _line_indented_at_most(0))
            if found and _CLAUSE.match(self.code, start):
                found[-1] = (found[-1][0], end)
            elif start not in ends and self.code[start] not in "@ \t\n":
                found.append((start, end))
            start = end
        return found

    def assignments(self, scope: Definition | None) -> dict[str, list[Range]]:
        """Map names to the lines that assign them directly in a class, or in the module."""
        found: dict[str, list[Range]] = {}
        for start, end in self._gaps(scope):
            checked, depth = start, 0
            for hit in _ASSIGNMENT.finditer(self.code, start - 1, end):
                line = hit.start() + 1
                depth += self._depth(checked, line)
                checked = line
                if depth == 0 and not _CLAUSE.match(hit[1]) and hit[1] != "try":
                    found.setdefault(hit[1], []).append((line, self.line_end(line)))
        return found

    def _gaps(self, scope: Definition | None) -> Iterator[Range]:
        start = self.line_end(scope.start) if scope else 1
        end = scope.end if scope else len(self.code)
        index = bisect_right(self._starts, start - 1)
        while index < len(self._starts) and self._starts[index] < end:
            yield start, self._starts[index]
            start = self.definitions[index].end
            index = bisect_right(self._starts, start - 1)
        yield start, end

    def _depth(self, start: int, end: int) -> int:
        return self.code.count("(", start, end) - self.code.count(")", start, end)

    def _next_line(self, start: int, candidates: re.Pattern[str]) -> int:
        """Find the first candidate line break after `start` that ends a logical line."""
        depth = 0
        for candidate in candidates.finditer(self.code, start):
            depth += self._depth(start, candidate.start())
            start = candidate.start()
            if depth <= 0 and self.code[start - 1] != "\\":
                return start + 1
        return len(self.code)
