"""A block of statements, and edits that add to it or indent a part of it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import libcst as cst

from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.source.fragment import Site

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)+")
_SUITES = (cst.IndentedBlock, cst.SimpleStatementSuite)


def statement_of(site: Site) -> Site:
    """Give the simple statement around a node, or the compound one in whose header it is."""
    if isinstance(site.node, cst.SimpleStatementLine):
        return site.at(site.node.body[0])
    for found in (site, *site.ancestors()):
        node, parent = found.node, found.parent
        is_elif = isinstance(node, cst.If) and parent and isinstance(parent.node, cst.If)
        if isinstance(node, cst.BaseSmallStatement | cst.BaseCompoundStatement) and not is_elif:
            return found
    raise NoFix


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
        lines = self.suite.node.body if self.suite else site.fragment.body  # type: ignore[attr-defined]
        self.statements = [
            site.at(node)
            for line in lines
            for node in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
        ]
        self.index = self.statements.index(statement)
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
        scope = self.editor.scope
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
        return next((i for i, found in enumerate(self.statements) if found.contains(site)), None)

    def extent(self, first: int, last: int) -> tuple[int, int]:
        return self.statements[first].range[0], self.statements[last].range[1]

    def _shares_line(self, index: int) -> bool:
        """Whether a statement follows another, or the block's colon, on its logical line."""
        statement = self.statements[index]
        line = statement.parent if isinstance(statement.node, cst.BaseSmallStatement) else None
        return bool(line) and (self._is_inline or line.node.body[0] is not statement.node)  # type: ignore[union-attr]

    def _line_end(self, index: int) -> int:
        return self.editor.text.index("\n", self.statements[index].range[1])

    def _gap(self, index: int) -> tuple[int, int]:
        """Give the semicolon or space before a statement that shares its line."""
        start = self.statements[index].range[0]
        before = self.statements[index - 1].range[1] if index else None
        return before or self.editor.module.code.rindex(":", 0, start) + 1, start

    def rewrite(
        self,
        before: Mapping[int, Sequence[str]] | None = None,
        after: Mapping[int, Sequence[str]] | None = None,
        deeper: range = range(0),
    ) -> None:
        """Add lines before and after some statements, and indent the statements in `deeper`.

        A line's leading tabs each stand for one level below this block's.
        """
        editor, before, after = self.editor, before or {}, after or {}
        for index in range(len(self.statements)):
            margin = self.indent + self.step * (index in deeper)
            if self._shares_line(index):
                added = [*after.get(index - 1, ()), *before.get(index, ())]
                if added or self._is_inline or (index in deeper) != (index - 1 in deeper):
                    editor.replace(self._gap(index), f"{self._lines(added)}\n{margin}")
            else:
                start = self._line_start(index)
                if index in deeper and index and index not in before:
                    self._indent(self._line_end(index - 1), start - 1)  # the comments above
                if index in before:
                    editor.insert(start, self._lines(before[index])[1:] + "\n")
                if index in deeper:
                    self._indent(start - 1, start)
            if index in deeper:
                first = self.statements[index].range[0]
                first = first if self._shares_line(index) else self._line_start(index)
                self._indent(first, self.statements[index].range[1])
            if index in after and (index == self.last or not self._shares_line(index + 1)):
                editor.insert(self._line_end(index), self._lines(after[index]))
                if after[index][-1].endswith(":"):
                    self.close_gap_after(index)

    def close_gap_after(self, index: int) -> None:
        """Drop the blank lines that would follow a new `try:` or `with ...:`."""
        start = self._line_end(index) + 1
        if blank := _BLANK_LINES.match(self.editor.text, start):
            self.editor.replace(blank.span(), "")

    def _line_start(self, index: int) -> int:
        statement = self.statements[index]
        decorators = getattr(statement.node, "decorators", ())
        first = statement.at(decorators[0]) if decorators else statement
        return self.editor.text.rfind("\n", 0, first.range[0]) + 1

    def _lines(self, lines: Sequence[str]) -> str:
        found = []
        for line in lines:
            code = line.lstrip("\t")
            margin = self.indent + self.step * (len(line) - len(code))
            found.append(f"\n{margin}{code}" if code else "\n")
        return "".join(found)

    def _indent(self, start: int, end: int) -> None:
        """Indent the lines that begin after a line break in this range, outside strings."""
        text, code = self.editor.text, self.editor.module.code
        while (start := code.find("\n", start, end) + 1) > 0:
            line = text[start : text.find("\n", start)]
            require(not line.startswith("\f") or line.isspace())
            if line.strip() and line.startswith(self.indent):
                self.editor.insert(start + len(self.indent), self.step)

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
