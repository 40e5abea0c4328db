"""One line a finding: `path:line:column: CODE message`."""

from tempsafe_lint.findings import Finding
from tempsafe_lint.report.file_report import FileReport, with_other_files
from tempsafe_lint.report.text import BOLD, SEVERITY_STYLES, paint, printable, shown_path


def render(reports: list[FileReport], colour: bool) -> str:
    return "".join(
        f"{heading(report, finding.but(message=with_other_files(finding)), colour)}\n"
        for report in reports
        for finding in report.findings
    )


def heading(report: FileReport, finding: Finding, colour: bool) -> str:
    cell, line, column = report.place(finding.span.start)
    path = paint(shown_path(report.path), BOLD, colour)
    where = f"{path}:{line}:{column}" if cell is None else f"{path}:cell {cell}:{line}:{column}"
    code = paint(finding.code, SEVERITY_STYLES[finding.severity], colour)
    return f"{where}: {code} {printable(finding.message)}"
