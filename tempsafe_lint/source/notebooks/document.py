"""A notebook as a document: its code cells in order, as if they were one module."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from tempsafe_lint.findings import Edit
from tempsafe_lint.source.decoding import Document, EditError, UnreadableError, splice, split_lines
from tempsafe_lint.source.notebooks import broken_cells
from tempsafe_lint.source.notebooks.magics import as_python, may_be_in_another_language
from tempsafe_lint.source.notebooks.rewriting import with_sources

_IMPORTS = ("import ", "from ")


class _Cell(NamedTuple):
    number: int
    source: str
    padding: str
    """The line end that parts it from the next cell, unless it has one of its own."""


class Notebook(Document):
    def __init__(self, data: bytes) -> None:
        self._cells = _code_cells(data)
        self._python, starts, unreadable = [], [], []
        line = 1
        for cell in self._cells:
            python = _as_python(cell)
            if error := broken_cells.syntax_error(python, line):
                python = broken_cells.stand_in(python)
                unreadable += [] if may_be_in_another_language(cell.source) else [error]
            self._python.append(python)
            starts.append((line, cell.number))
            line += len(split_lines(python)) - 1
        super().__init__("".join(self._python))
        self.data, self.cells, self.unreadable = data, tuple(starts), tuple(unreadable)

    @cached_property
    def _written(self) -> Document:
        """The same lines as `text`, with the magics as the user wrote them."""
        return Document("".join(cell.source + cell.padding for cell in self._cells))

    @cached_property
    def lines(self) -> list[str]:
        return self._written.lines

    @cached_property
    def _stand_ins(self) -> set[int]:
        pairs = enumerate(zip(self.lines, split_lines(self.text), strict=False), 1)
        return {line for line, (written, python) in pairs if written != python}

    @property
    def units(self) -> list[str]:
        return self._python

    def can_edit(self, edits: Sequence[Edit]) -> bool:
        for edit in edits:
            start, end = edit.span
            lines = range(start.line, end.line + (end.column > 1))
            if not self._stand_ins.isdisjoint(lines):
                return False
            if lines and self._cell_index(lines[0]) != self._cell_index(lines[-1]):
                return False
            opens_a_cell = start == (self.cells[self._owner(edit)][0], 1)
            if opens_a_cell and start.line in self._stand_ins:  # a cell magic must stay first
                return False
        return True

    def _cell_index(self, line: int) -> int:
        return bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1

    def _owner(self, edit: Edit) -> int:
        """The cell of an edit. Between two cells, a block or a group of imports is continued."""
        start, end = edit.span
        above = self.lines[start.line - 2] if start.line > 1 else ""
        adds_an_import = all(line.startswith(_IMPORTS) for line in (above, edit.content))
        goes_on = adds_an_import or edit.content.startswith((" ", "\t"))
        continues = start == end and start.column == 1 and goes_on
        return self._cell_index(max(1, start.line - continues))

    def edited(self, edits: Sequence[Edit]) -> "Notebook":
        sources, by_cell = {}, dict[int, list[Edit]]()
        for edit in edits:
            by_cell.setdefault(self._owner(edit), []).append(edit)
        bases = [0, *accumulate(len(cell.source + cell.padding) for cell in self._cells)]
        for index, in_cell in by_cell.items():
            cell, base = self._cells[index], bases[index]
            own = self._written.replacements(in_cell)
            within = [(start - base, end - base, content) for start, end, content in own]
            source = splice(cell.source + cell.padding, within)
            sources[cell.number] = source.removesuffix(cell.padding)
        try:
            result = Notebook(with_sources(self.data.decode(), sources).encode())
        except (UnicodeError, UnreadableError) as error:
            raise EditError(str(error)) from error
        if result.text != splice(self.text, self.replacements(edits)):
            raise EditError("the new cells do not give the new text")
        return result


def python_in(data: bytes) -> str:
    """The code of a notebook, broken cells included. Unlike a `Notebook`, it parses nothing."""
    return "".join(map(_as_python, _code_cells(data)))


def _as_python(cell: _Cell) -> str:
    return "".join(as_python(cell.source + cell.padding))


def _code_cells(data: bytes) -> list[_Cell]:
    try:
        notebook = json.loads(data.decode("utf-8-sig")) if data.strip() else {"cells": []}
        if not _is_python(notebook.get("metadata") or {}):
            return []
        if "cells" not in notebook:
            raise UnreadableError("the notebook has no list of cells; it must be in nbformat 4")
        sources = [
            (number, "".join(cell["source"]))
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code" and _is_a_python_cell(cell)
        ]
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"the notebook is not valid JSON: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise UnreadableError("the JSON does not have the form of a notebook") from None
    return [_Cell(n, source, "" if source.endswith("\n") else "\n") for n, source in sources]


def _is_python(metadata: dict[str, Any]) -> bool:
    kernel, info = metadata.get("kernelspec") or {}, metadata.get("language_info") or {}
    return "python" in str(kernel.get("language") or info.get("name") or "python").lower()


def _is_a_python_cell(cell: dict[str, Any]) -> bool:
    """VS Code lets each cell have a language of its own."""
    editor = (cell.get("metadata") or {}).get("vscode") or {}
    return bool(editor.get("languageId", "python") == "python")
