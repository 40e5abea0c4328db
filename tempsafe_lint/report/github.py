"""Workflow commands, which GitHub Actions shows as annotations."""

from tempsafe_lint.findings import Finding
from tempsafe_lint.paths import relative_posix
from tempsafe_lint.report.concise import heading
from tempsafe_lint.report.file_report import FileReport, explanation, other_files
from tempsafe_lint.report.text import printable
from tempsafe_lint.report.workspace import github_root

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}


def render(reports: list[FileReport], colour: bool) -> str:
    root = github_root()
    return "".join(_command(report, found, root) for report in reports for found in report.findings)


def _command(report: FileReport, finding: Finding, root: str) -> str:
    start, end = report.file_span(finding.span)
    properties: dict[str, object] = {
        "title": f"tempsafe-lint ({finding.code})",
        "file": relative_posix(report.path, root),
        "line": start.line,
        "endLine": end.line,
    }
    if start.line == end.line:  # GitHub takes columns only within one line
        properties |= {"col": start.column, "endColumn": end.column}
    listed = ",".join(f"{key}={str(v).translate(_IN_PROPERTY)}" for key, v in properties.items())
    # The log shows the message alone, so it repeats the place.
    first = heading(report, finding, colour=False)
    message = "\n".join([explanation(finding.but(message=first)), *other_files(finding, root)])
    return (
        printable(f"::{_LEVELS[finding.severity]} {listed}::{message.translate(_IN_MESSAGE)}")
        + "\n"
    )
