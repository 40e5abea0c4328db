"""A JSON list with Ruff's field names, and the rest of each finding beside them."""

import json

from tempsafe_lint.codes import RULE_NAMES
from tempsafe_lint.findings import Finding, Fix, Span
from tempsafe_lint.report.file_report import FileReport


def render(reports: list[FileReport], colour: bool) -> str:
    return dump([_finding(report, finding) for report in reports for finding in report.findings])


def dump(value: object) -> str:
    """JSON in ASCII, which is the same in every code page."""
    return json.dumps(value, indent=2) + "\n"


def _finding(report: FileReport, finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code,
        "name": RULE_NAMES[finding.code],
        "severity": finding.severity,
        "message": finding.message,
        "filename": report.path,
        **_span(report, finding.span),
        "noqa_row": report.place(finding.span.start).line,
        "consequence": finding.consequence,
        "help": finding.help,
        "notes": [
            {
                "message": note.label,
                "filename": note.path or report.path,
                **_span(report.around(note), note.span),
            }
            for note in finding.notes
        ],
        "fix": _fix(report, finding.fix) if finding.fix else None,
    }


def _fix(report: FileReport, fix: Fix) -> dict[str, object]:
    return {
        "applicability": "safe" if fix.safe else "unsafe",
        "message": fix.message,
        "edits": [{"content": content, **_span(report, span)} for span, content in fix.edits],
    }


def _span(report: FileReport, span: Span) -> dict[str, object]:
    start, end = report.places(span)
    return {
        "cell": start.cell,
        "location": {"row": start.line, "column": start.column},
        "end_location": {"row": end.line, "column": end.column},
    }
