"""GitLab's Code Quality report."""

import hashlib
from collections import Counter

from tempsafe_lint.paths import relative_posix
from tempsafe_lint.report.file_report import FileReport, with_other_files
from tempsafe_lint.report.json import dump
from tempsafe_lint.report.workspace import gitlab_root

_LEVELS = {"error": "major", "warning": "minor", "note": "info"}


def render(reports: list[FileReport], colour: bool) -> str:
    issues, root = [], gitlab_root()
    seen: Counter[tuple[str, ...]] = Counter()
    for report in reports:
        path = relative_posix(report.path, root)
        for finding in report.findings:
            # No line number, so that moved code is no new issue; a count, so that twins stay two.
            identity = path, finding.code, finding.scope, finding.message
            seen[identity] += 1
            fingerprint = hashlib.sha256(ascii((identity, seen[identity])).encode()).hexdigest()
            start, end = report.file_span(finding.span)
            message = report.describe(with_other_files(finding, root), finding.span)
            issue = {
                "check_name": finding.code,
                "description": f"{finding.code}: {message}",
                "fingerprint": fingerprint,
                "severity": _LEVELS[finding.severity],
                "location": {"path": path, "lines": {"begin": start.line, "end": end.line}},
            }
            issues.append(issue)
    return dump(issues)
