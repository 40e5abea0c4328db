"""From a file's bytes to its text, and from edits of the text back to bytes."""

import codecs
import io
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from tempsafe_lint.findings import Edit, Position, Span

START = Position(1, 1)


class UnreadableError(Exception):
    """The input cannot be turned into Python text. The message names the cause."""

    def __init__(self, cause: str, position: Position = START) -> None:
        super().__init__(cause)
        self.position = position


class EditError(Exception):
    """Edits cannot be carried back into the file's own form."""


def split_lines(text: str) -> list[str]:
    """Split at Python's line ends, and keep them. The last item is the unfinished line, or ""."""
    lines = io.StringIO(text, newline="").readlines()
    return lines if text[-1:] not in "\r\n" else [*lines, ""]


def splice(original: str, replacements: Sequence[tuple[int, int, str]]) -> str:
    """Replace stretches `start:end`, which are sorted and do not overlap."""
    parts = []
    done = 0
    for start, end, content in replacements:
        parts += [original[done:start], content]
        done = end
    parts.append(original[done:])
    return "".join(parts)


class Document:
    """The text that the analysis reads. Subclasses know the bytes that it came from."""

    data = b""

    cells: tuple[tuple[int, int], ...] = ()
    """In a notebook, the first line of each code cell in `text`, with the cell's number."""

    unreadable: tuple[UnreadableError, ...] = ()
    """In a notebook, why `text` lacks some cells."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        """The lines as the user sees them."""
        return split_lines(self.text)

    @property
    def units(self) -> list[str]:
        """The pieces of `text` that Python compiles one at a time."""
        return [self.text]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, split_lines(self.text)))]

    def offset(self, position: Position) -> int:
        starts = self._line_starts
        return starts[min(position.line, len(starts)) - 1] + position.column - 1

    def excerpt(self, span: Span) -> str:
        return self.text[self.offset(span.start) : self.offset(span.end)]

    def replacements(self, edits: Sequence[Edit]) -> list[tuple[int, int, str]]:
        return [(self.offset(span.start), self.offset(span.end), new) for span, new in edits]

    def can_edit(self, edits: Sequence[Edit]) -> bool:
        """Whether the edits touch only text that stands in the file as it does in `text`."""
        return True

    def edited(self, edits: Sequence[Edit]) -> "Document":
        """Apply sorted edits, or raise EditError. Everything outside them stays as it is."""
        return Document(splice(self.text, self.replacements(edits)))


class SourceFile(Document):
    def __init__(self, data: bytes, text: str, encoding: str) -> None:
        super().__init__(text)
        self.data = data
        self.encoding = encoding

    @cached_property
    def _bom(self) -> bytes:
        return codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""

    @cached_property
    def _encodes_back(self) -> bool:
        """Whether the text gives the file's bytes again. cp932 has two spellings for some signs."""
        return self._bom + self.text.encode(self.encoding, "replace") == self.data

    def can_edit(self, edits: Sequence[Edit]) -> bool:
        return self._encodes_back

    def edited(self, edits: Sequence[Edit]) -> "SourceFile":
        text = splice(self.text, self.replacements(edits))
        try:
            result = decode(self._bom + text.encode(self.encoding))
        except (UnicodeError, UnreadableError) as error:
            raise EditError(str(error)) from error
        if result.text != text:  # as when an edit pushes the coding line down
            raise EditError("the new bytes do not decode to the new text")
        return result


def decode(data: bytes) -> SourceFile:
    """Decode as Python does: by the BOM or the coding line, and else as UTF-8."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableError("the file is UTF-16, which Python does not read; save it as UTF-8")
    encoding = _declared_encoding(data)
    body = data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in body:
        position = _position_after(body[: body.index(b"\0")].decode("utf-8", "replace"))
        raise UnreadableError("the file contains a NUL byte", position)
    try:
        return SourceFile(data, body.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        raise UnreadableError(
            f"cannot decode byte 0x{error.object[error.start]:02x} as {encoding}; "
            "save the file as UTF-8, or name its encoding in a coding line",
            _position_after(body[: error.start].decode(encoding, "ignore")),
        ) from None
    except (LookupError, UnicodeError):
        raise UnreadableError(f"cannot decode the file as {encoding}") from None


def _declared_encoding(data: bytes) -> str:
    from tokenize import detect_encoding

    # It wants lines that are UTF-8, though a coding line may hold text in its own encoding.
    head = data[:4096].splitlines(keepends=True)[:2]
    lines = (line.decode("utf-8", "replace").encode() for line in head)
    try:
        return detect_encoding(lines.__next__)[0].removesuffix("-sig")
    except SyntaxError as error:
        raise UnreadableError(f"cannot decode the file: {error.msg}") from None


def _position_after(text: str) -> Position:
    lines = split_lines(text)
    return Position(len(lines), len(lines[-1]) + 1)
