"""A block of statements, and edits that add to it or indent a part of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence

import libcst as cst

from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.objects import assigned_name
from tempsafe_lint.flow.index.scopes import scope_of, statement_around
from tempsafe_lint.source.fragment import Site

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)+")
_SUITES = (cst.IndentedBlock, cst.SimpleStatementSuite)
_COMPOUND = (
    *(cst.BaseStatement, cst.BaseSuite, cst.Else, cst.Finally),
    *(cst.ExceptHandler, cst.ExceptStarHandler, cst.MatchCase),
)


def statement_of(site: Site) -> Site:
    statement = statement_around(site)
    if statement is None:
        raise NoFix
    return statement


def beside(follower: Site, place: Site | None) -> Iterator[Site]:
    """Yield a follower or, if a place lies in it, the rest of it. A loop is there to run again."""
    if not place or not follower.contains(place) or isinstance(follower.node, cst.For | cst.While):
        yield follower
    elif isinstance(follower.node, _COMPOUND):
        for part in follower.node.children:
            if isinstance(
                part, (*_COMPOUND, cst.BaseSmallStatement, cst.BaseExpression, cst.WithItem)
            ):
                yield from beside(follower.at(part), place)


def is_evaluated_once(site: Site) -> bool:
    """Whether an expression is evaluated exactly once each time that its statement starts."""
    statement = statement_of(site).node
    for ancestor in site.ancestors():
        if ancestor.node is statement:
            return not isinstance(statement, cst.While | cst.Try | cst.FunctionDef | cst.Assert)
        if isinstance(ancestor.node, _CONDITIONAL):
            return False
    return True


_CONDITIONAL = (cst.BaseComp, cst.Lambda, cst.IfExp, cst.BooleanOperation, cst.If, cst.MatchCase)


class Block:
    """The statements that share a suite with a given node's. `a; b` counts as two."""

    def __init__(self, editor: Editor, site: Site) -> None:
        self.editor = editor
        statement = statement_of(site)
        self.suite = statement.enclosing(*_SUITES)
        self.statements, self.index = scope_of(
            editor.index, statement.enclosing(*_SUITES) or statement
        ).suite(statement)
        self.last = len(self.statements) - 1
        self._is_inline = bool(self.suite and isinstance(self.suite.node, cst.SimpleStatementSuite))
        first = self.statements[0].range[0]
        header = self.suite.parent if self.suite else None
        outer = self._margin(header.range[0]) if header else ""
        self.indent = outer + self._usual_step(outer) if self._is_inline else self._margin(first)
        self.step = self.indent[len(outer) :] or self._usual_step("")

    def _margin(self, offset: int) -> str:
        text = self.editor.text
        line = text[text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]

    def _usual_step(self, outer: str) -> str:
        outline = self.editor.module.outline
        scope = self.editor.function
        if scope and (inner := outline.body_indent(scope)) > outline.indent(scope.start):
            return (outer[:1] or " ") * (inner - outline.indent(scope.start))
        return outer if 0 < len(outer) < 4 else " " * 4

    @property
    def owner(self) -> Site | None:
        """The statement or clause to which the block belongs."""
        return self.suite.parent if self.suite else None

    def find(self, site: Site) -> int | None:
        """Give the index of the statement that holds a node."""
        if site.fragment is not self.statements[0].fragment:
            return None
        index = bisect_right(self.statements, site.range[0], key=lambda found: found.range[0]) - 1
        return index if index >= 0 and self.statements[index].contains(site) else None

    def extent(self, first: int, last: int) -> tuple[int, int]:
        return self.statements[first].range[0], self.statements[last].range[1]

    def _shares_line(self, index: int) -> bool:
        """Whether a statement follows another, or the block's colon, on its logical line."""
        statement = self.statements[index]
        line = statement.parent if isinstance(statement.node, cst.BaseSmallStatement) else None
        is_later = (
            line
            and isinstance(line.node, cst.SimpleStatementLine)
            and line.node.body[0] is not statement.node
        )
        return bool(line and (self._is_inline or is_later))

    def starts_its_line(self, index: int) -> bool:
        return not self._shares_line(index)

    def _line_end(self, index: int) -> int:
        code, end = self.editor.module.code, self.statements[index].range[1]
        while code[(end := code.index("\n", end)) - 1] == "\\":
            end += 1
        return end

    def _gap(self, index: int) -> tuple[int, int]:
        """Give the semicolon or space before a statement that shares its line."""
        start = self.statements[index].range[0]
        before = self.statements[index - 1].range[1] if index else None
        return before or self.editor.module.code.rindex(":", 0, start) + 1, start

    def rewrite(
        self,
        before: Mapping[int, Sequence[str]] | None = None,
        after: Mapping[int, Sequence[str]] | None = None,
        deeper: range | Mapping[int, int] = range(0),
    ) -> None:
        """Add lines before and after some statements, and indent those in `deeper`.

        A line's leading tabs each stand for one level below this block's. A mapping gives the
        levels for each statement, and a range one level for all.
        """
        editor, before, after = self.editor, before or {}, after or {}
        levels = dict.fromkeys(deeper, 1) if isinstance(deeper, range) else deeper
        touched = {*before, *after, *levels}
        touched = {*touched, *(index + 1 for index in touched if index < self.last)}
        for index in range(len(self.statements)) if self._is_inline else sorted(touched):
            level = levels.get(index, 0)
            if self._shares_line(index):
                added = [*after.get(index - 1, ()), *before.get(index, ())]
                if added or self._is_inline or level != levels.get(index - 1, 0):
                    margin = self.indent + self.step * level
                    editor.replace(self._gap(index), f"{self.lines(added)}\n{margin}")
            else:
                start = self._line_start(index)
                top = self._comments_above(index) if level else start
                if index in before:
                    editor.insert(top, self.lines(before[index])[1:] + "\n")
                self._indent(top - 1, start, level)
            first = self.statements[index].range[0]
            first = first if self._shares_line(index) else self._line_start(index)
            self._indent(first, self.statements[index].range[1], level)
            if index in after and (index == self.last or not self._shares_line(index + 1)):
                editor.insert(self._line_end(index), self.lines(after[index]))
                if after[index][-1].endswith(":"):
                    self.close_gap_after(index)

    def _comments_above(self, index: int) -> int:
        """Give the start of the comment lines between a statement and the code before it."""
        start, text = self._line_start(index), self.editor.text
        code = self.editor.module.code
        top = line = start
        while line > 1 and code[(above := code.rfind("\n", 0, line - 1) + 1) : line].isspace():
            top, line = above if text[above:line].strip() else top, above
        return top

    def close_gap_after(self, index: int) -> None:
        """Drop the blank lines that would follow a new `try:` or `with ...:`."""
        start = self._line_end(index) + 1
        if blank := _BLANK_LINES.match(self.editor.text, start):
            self.editor.replace(blank.span(), "")

    def _line_start(self, index: int) -> int:
        statement = self.statements[index]
        decorators = (
            statement.node.decorators
            if isinstance(statement.node, cst.FunctionDef | cst.ClassDef)
            else ()
        )
        first = statement.at(decorators[0]) if decorators else statement
        return self.editor.text.rfind("\n", 0, first.range[0]) + 1

    def lines(self, lines: Sequence[str]) -> str:
        """Write lines at this block's indentation, each after a line break."""
        found = []
        for line in lines:
            code = line.lstrip("\t")
            margin = self.indent + self.step * (len(line) - len(code))
            found.append(f"\n{margin}{code}" if code else "\n")
        return "".join(found)

    def _indent(self, start: int, end: int, levels: int) -> None:
        """Indent the lines that begin after a line break in this range, outside strings."""
        text, code = self.editor.text, self.editor.module.code
        while levels and (start := code.find("\n", start, end) + 1) > 0:
            line = text[start : text.find("\n", start)]
            require(not line.startswith("\f") or line.isspace())
            if line.strip() and line.startswith(self.indent):
                self.editor.insert(start + len(self.indent), self.step * levels)

    def insert_before(self, index: int, *lines: str) -> None:
        self.rewrite(before={index: lines})

    def insert_after(self, index: int, *lines: str) -> None:
        self.rewrite(after={index: lines})

    def protect(self, index: int, last: int, cleanup: Sequence[str], *setup: str) -> None:
        """Run `cleanup` after the statements from `index + 1` to `last`, however they end."""
        before: dict[int, Sequence[str]] = {index: setup} if setup else {}
        if last == index:
            self.rewrite(before, {index: cleanup})
        else:
            closing = ["finally:", *(f"\t{line}" for line in cleanup)]
            self.rewrite(before, {index: ["try:"], last: closing}, range(index + 1, last + 1))

    def open_with(self, index: int, last: int) -> None:
        """Indent the statements up to `last`, under one that is being made a `with` header."""
        editor = self.editor
        editor.insert(self.statements[index].range[1], ":")
        is_last_on_line = index == self.last or not self._shares_line(index + 1)
        tail = editor.module.code[self.statements[index].range[1] : self._line_end(index)]
        require(not is_last_on_line or not tail.strip())
        after: dict[int, Sequence[str]] = {index: ["\tpass"]} if last == index else {}
        if self._shares_line(index) and not self._is_inline:
            editor.replace(self._gap(index), f"\n{self.indent}")
        if is_last_on_line and last > index:
            self.close_gap_after(index)
        self.rewrite(after=after, deeper=range(index + 1, last + 1))

    def remove(self, index: int) -> None:
        """Delete a statement that has its lines to itself. Its comments stay."""
        editor = self.editor
        require(not self._shares_line(index))
        require(index == self.last or not self._shares_line(index + 1))
        start, end = self._line_start(index), self._line_end(index) + 1
        kept = []
        for line_start in [
            start,
            *(i + 1 for i in range(start, end - 1) if editor.text[i] == "\n"),
        ]:
            line_end = editor.text.index("\n", line_start)
            code = editor.module.code[line_start:line_end].rstrip()
            if comment := editor.text[line_start + len(code) : line_end].strip():
                kept.append(f"{self.indent}{comment}\n")
        editor.replace((start, end), "".join(kept))


def indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    return ["\t" * levels + line for line in lines]


def make_with(block: Block, call: Site, last: int, *, before: str = "", after: str = "") -> None:
    """Turn `name = call` into `with before call after as name:`, over the statements to `last`."""
    editor, name = block.editor, assigned_name(call)
    statement = block.statements[block.index]
    start, end = editor.extent(call)
    editor.replace((statement.range[0], start), f"with {before}")
    editor.insert(end, f"{after} as {name}")
    block.open_with(block.index, last)
