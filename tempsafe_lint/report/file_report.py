"""What the formats are given: one file's findings, with the lines that they point at."""

import os
from typing import NamedTuple

from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import Finding, Note, Position, Span
from tempsafe_lint.paths import relative_posix
from tempsafe_lint.source.decoding import START, Document


class Place(NamedTuple):
    """A position as the user counts it: in a notebook, from the start of its cell."""

    cell: int | None
    line: int
    column: int


class FileReport(NamedTuple):
    path: str
    """Absolute. Standard input without a name is `-` in the working directory."""
    findings: list[Finding]
    lines: dict[int, str]
    cells: tuple[tuple[int, int], ...] = ()

    def place(self, position: Position, within: Position | None = None) -> Place:
        """Where `position` is, counted in the cell of `within` when that is given."""
        for first_line, number in reversed(self.cells):
            if first_line <= (within or position).line:
                return Place(number, position.line - first_line + 1, position.column)
        return Place(None, *position)

    def places(self, span: Span) -> tuple[Place, Place]:
        return self.place(span.start), self.place(span.end, within=span.start)

    def file_span(self, span: Span) -> Span:
        """The span for tools that point into the file itself, where cells mean nothing."""
        return Span(START, START) if self.cells else span

    def around(self, note: Note) -> "FileReport":
        """The report of the file in which a note lies."""
        return FileReport(note.path, [], {note.span.start.line: note.line}) if note.path else self

    def describe(self, text: str, span: Span) -> str:
        """`text`, with what `file_span` leaves out."""
        cell, line, _ = self.place(span.start)
        return text if cell is None else f"cell {cell}, line {line}: {text}"


def report_on(path: str, document: Document, findings: list[Finding]) -> FileReport:
    spans = [finding.span for finding in findings]
    spans += [note.span for finding in findings for note in finding.notes if not note.path]
    numbers = {span.start.line for span in spans if span.start.line <= len(document.lines)}
    lines = {number: document.lines[number - 1].rstrip("\r\n") for number in numbers}
    return FileReport(path, findings, lines, document.cells)


def report_failure(path: str, cause: str, position: Position = START) -> FileReport:
    return FileReport(path, [Finding(CANNOT_ANALYSE, cause, Span(position, position))], {})


def other_files(finding: Finding, root: str = os.curdir) -> list[str]:
    """Name the lines of other files that take part, for the formats that have no notes."""
    return [
        f"{relative_posix(note.path, root)}:{note.span.start.line}: {note.label}"
        for note in finding.notes
        if note.path
    ]


def with_other_files(finding: Finding, root: str = os.curdir) -> str:
    """The message, with the lines of other files after it."""
    places = "; ".join(other_files(finding, root))
    return f"{finding.message} ({places})" if places else finding.message


def explanation(finding: Finding) -> str:
    """The message, the consequence and the help, a line each."""
    lines = finding.message, finding.consequence, finding.help and f"help: {finding.help}"
    return "\n".join(filter(None, lines))
