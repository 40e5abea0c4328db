"""An editor's text, and places in it as the protocol counts them."""

import os
from difflib import SequenceMatcher
from functools import cached_property

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from tempsafe_lint.findings import Edit, Position, Span
from tempsafe_lint.source.decoding import split_lines

_BOM = "\ufeff"


def path_of(uri: str) -> str:
    """Give the absolute path that a URI names, or an empty string if it names no file."""
    if not (path := to_fs_path(uri)):
        return ""
    drive, rest = os.path.splitdrive(os.path.abspath(path))
    return (drive.upper() if drive.endswith(":") else drive) + rest  # pygls gives `c:`


class Text:
    """One version of a document. pygls's own lines would also end at a form feed."""

    def __init__(self, uri: str, version: int, source: str, codec: PositionCodec) -> None:
        self.uri, self.version, self.codec = uri, version, codec
        self.source = source.removeprefix(_BOM)
        self._bom = _BOM if source.startswith(_BOM) else ""

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.source)

    def range(self, span: Span) -> types.Range:
        return types.Range(self._position(span.start), self._position(span.end))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.content)

    def edits_to(self, source: str) -> list[Edit]:
        """Replace only the lines that differ, so that the cursor and marks elsewhere stay."""
        lines = split_lines(source)
        changes = SequenceMatcher(None, self.lines, lines).get_opcodes()
        return [
            Edit(Span(Position(start + 1, 1), Position(end + 1, 1)), "".join(lines[first:last]))
            for kind, start, end, first, last in changes
            if kind != "equal"
        ]

    def _position(self, position: Position) -> types.Position:
        if position.line > len(self.lines):
            position = Position(len(self.lines), len(self.lines[-1]) + 1)
        before = self.lines[position.line - 1].rstrip("\r\n")[: position.column - 1]
        bom = self._bom if position.line == 1 else ""
        return types.Position(position.line - 1, self.codec.client_num_units(bom + before))
