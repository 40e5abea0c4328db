"""SARIF 2.1.0, for code scanning."""

import os
import re
from urllib.parse import quote

from tempsafe_lint import __version__
from tempsafe_lint.codes import RULE_NAMES
from tempsafe_lint.findings import Finding, Fix, Span
from tempsafe_lint.paths import relative_posix
from tempsafe_lint.report.file_report import FileReport, explanation
from tempsafe_lint.report.json import dump
from tempsafe_lint.report.workspace import github_root
from tempsafe_lint.rules import manual
from tempsafe_lint.severity import usual_severity

_Object = dict[str, object]


def render(reports: list[FileReport], colour: bool) -> str:
    found = [(report, finding) for report in reports for finding in report.findings]
    codes = sorted({finding.code for _, finding in found})
    root = github_root()
    driver = {"name": "tempsafe-lint", "version": __version__, "rules": list(map(_rule, codes))}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [_result(report, f, codes.index(f.code), root) for report, f in found],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dump({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> _Object:
    page = manual(code)
    summary = " ".join(page.split("\n\n")[1].split())
    return {
        "id": code,
        "name": RULE_NAMES[code],
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": usual_severity(code)},
    }


def _result(report: FileReport, finding: Finding, rule_index: int, root: str) -> _Object:
    result: _Object = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(report.describe(explanation(finding), finding.span)),
        "locations": [_location(report, finding.span, root)],
        "relatedLocations": [
            {
                "id": id_,
                "message": _message(report.around(note).describe(note.label, note.span)),
                **_location(report.around(note), note.span, root),
            }
            for id_, note in enumerate(finding.notes, 1)
        ],
    }
    if finding.fix and not report.cells:  # a cell's edits are no edits of the JSON around it
        result["fixes"] = [_fix(_artifact(report, root), finding.fix)]
    return result


def _fix(artifact: _Object, fix: Fix) -> _Object:
    replacements = [
        {"deletedRegion": _region(span), "insertedContent": {"text": content}}
        for span, content in fix.edits
    ]
    return {
        "description": _message(fix.message),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"applicability": "safe" if fix.safe else "unsafe"},
    }


def _message(text: str) -> _Object:
    """Even plain text has placeholders and links in SARIF, and `{0}` or `a[0](b)` is neither."""
    text = re.sub(r"[{}]", r"\g<0>\g<0>", text)
    return {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", text) if "](" in text else text}


def _location(report: FileReport, span: Span, root: str) -> _Object:
    region = _region(report.file_span(span))
    return {"physicalLocation": {"artifactLocation": _artifact(report, root), "region": region}}


def _artifact(report: FileReport, root: str) -> _Object:
    return {"uri": quote(os.fsencode(relative_posix(report.path, root)))}


def _region(span: Span) -> _Object:
    start, end = span
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
