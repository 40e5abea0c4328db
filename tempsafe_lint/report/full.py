"""Each finding with its source lines, what goes wrong, and what to do."""

import unicodedata
from collections.abc import Iterator

from tempsafe_lint.findings import UNSAFE, Finding, Note, Span
from tempsafe_lint.report.concise import heading
from tempsafe_lint.report.file_report import FileReport
from tempsafe_lint.report.text import BLUE, CYAN, RED, SEVERITY_STYLES, paint, printable, shown_path

_MOST_CHARACTERS = 160
_LEAD = 40


def render(reports: list[FileReport], colour: bool) -> str:
    lines = (line for r in reports for found in r.findings for line in _block(r, found, colour))
    return "".join(f"{line}\n" for line in lines)


def _block(report: FileReport, finding: Finding, colour: bool) -> Iterator[str]:
    yield heading(report, finding, colour)
    own = Note(finding.span, "")
    marks = [m for m in (own, *finding.notes) if m.span.start.line in report.around(m).lines]
    marks.sort(key=lambda mark: (mark.path or "", mark))
    width = max((len(str(report.around(m).place(m.span.start).line)) for m in marks), default=1)

    def gutter(number: object = "", sign: str = "|") -> str:
        return paint(f"{number:>{width}} {sign}", BLUE, colour)

    if marks:
        yield gutter()
    last_shown, last_cell = None, report.place(finding.span.start).cell
    last_path = None
    for mark in marks:
        cell, line, _ = report.around(mark).place(mark.span.start)
        if mark.path and mark.path != last_path:
            yield f"{gutter(sign=':')} {shown_path(mark.path)}"
            last_shown, last_path = None, mark.path
        elif cell != last_cell:
            yield f"{gutter(sign=':')} cell {cell}"
        before, marked, after = _parts(report.around(mark).lines[mark.span.start.line], mark.span)
        shown = f"{gutter(line)} {before}{marked}{after}".rstrip()
        if shown != last_shown or cell != last_cell:
            yield shown
        last_shown, last_cell = shown, cell
        sign, style = ("^", RED) if mark is own else ("-", BLUE)
        underline = f"{sign * max(1, _width(marked))} {printable(mark.label)}".rstrip()
        yield f"{gutter()} {' ' * _width(before)}{paint(underline, style, colour)}"
    level = paint(finding.severity, SEVERITY_STYLES[finding.severity], colour)
    consequence = f": {printable(finding.consequence)}" if finding.consequence else ""
    yield f"{gutter(sign='=')} {level}{consequence}"
    if advice := _advice(finding):
        yield f"{gutter(sign='=')} {paint('help', CYAN, colour)}: {printable(advice)}"
    if finding.fix and (risk := finding.fix.message.partition(UNSAFE)[2]):
        yield f"{gutter(sign='=')} {paint('unsafe', CYAN, colour)}: {printable(risk)}"
    yield ""


def _advice(finding: Finding) -> str:
    if finding.fix is None:
        return finding.help
    flags = "--fix" if finding.fix.safe else "--fix --unsafe-fixes"
    return f"{finding.help or finding.fix.message} (fixable with {flags})"


def _parts(line: str, span: Span) -> list[str]:
    """The line before, in and after the span. Of a long line, only the part around the span."""
    start = span.start.column - 1
    end = span.end.column - 1 if span.end.line == span.start.line else len(line.rstrip())
    left = max(0, start - _LEAD) if len(line) > _MOST_CHARACTERS else 0
    right = left + _MOST_CHARACTERS
    before = ("..." if left else "") + line[left:start]
    after = line[max(start, end) : right] + ("..." if len(line) > right else "")
    parts = before, line[start : min(end, right)], after
    return [printable(part.replace("\t", "    ")) for part in parts]


def _width(text: str) -> int:
    """The columns that a terminal gives to `text`."""
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
