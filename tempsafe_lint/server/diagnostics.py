"""Findings as the protocol's diagnostics."""

from copy import deepcopy
from itertools import takewhile
from operator import eq
from pathlib import Path

from lsprotocol import types

from tempsafe_lint.findings import Finding, Note
from tempsafe_lint.report.file_report import explanation
from tempsafe_lint.server.texts import Text
from tempsafe_lint.severity import ERROR, NOTE, WARNING

SOURCE = "tempsafe-lint"

_SEVERITIES = {
    ERROR: types.DiagnosticSeverity.Error,
    WARNING: types.DiagnosticSeverity.Warning,
    NOTE: types.DiagnosticSeverity.Information,
}


def diagnostic_of(finding: Finding, text: Text) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(_location(note, text), note.label)
        for note in finding.notes
    ]
    return types.Diagnostic(
        range=text.range(finding.span),
        message=explanation(finding),
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source=SOURCE,
        related_information=related or None,
    )


def _location(note: Note, text: Text) -> types.Location:
    if note.path is None:
        return types.Location(text.uri, text.range(note.span))
    start, end = note.span  # of another file only this line is known, so the range ends on it
    stop = end.column - 1 if end.line == start.line else len(note.line)
    first, last = (
        types.Position(start.line - 1, text.codec.client_num_units(note.line[:column]))
        for column in (start.column - 1, stop)
    )
    return types.Location(Path(note.path).as_uri(), types.Range(first, last))


def carried_over(
    diagnostics: list[types.Diagnostic], old: Text, new: Text
) -> list[types.Diagnostic]:
    """Move diagnostics with their lines, and drop those that start or end on a changed one."""
    above = _equal_lines(old.lines, new.lines)
    below = len(old.lines) - _equal_lines(old.lines[above:][::-1], new.lines[above:][::-1])

    def is_intact(place: types.Range) -> bool:
        return not any(above <= end.line < below for end in (place.start, place.end))

    def move(place: types.Range) -> None:
        for end in (place.start, place.end):
            end.line += len(new.lines) - len(old.lines) if end.line >= below else 0

    kept = [deepcopy(diagnostic) for diagnostic in diagnostics if is_intact(diagnostic.range)]
    for diagnostic in kept:
        move(diagnostic.range)
        related = []
        for note in diagnostic.related_information or ():
            if note.location.uri != old.uri:
                related.append(note)
            elif is_intact(note.location.range):
                move(note.location.range)
                related.append(note)
        diagnostic.related_information = related or None
    return kept


def _equal_lines(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
