"""`# noqa` comments, in every spelling that flake8 takes, and with Ruff's freedom of spacing.

`# tempsafe-lint: noqa`, on a line of its own, covers the whole file.
"""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tempsafe_lint.findings import Finding

CODE = re.compile(r"[a-z]+[0-9]+", re.IGNORECASE)
_CODES = rf"((?:{CODE.pattern}[,\s]*)+)"
_FOR_A_LINE = re.compile(rf"#\s*noqa(?![a-z])(?:\s*:\s*{_CODES})?", re.IGNORECASE)
# A colon that no code follows is a slip, which must not silence every rule.
_FOR_THE_FILE = re.compile(
    rf"#\s*tempsafe-lint\s*:\s*noqa(?![a-z])(?:\s*:?\s*{_CODES}|(?!\s*:))", re.IGNORECASE
)


class Directive(NamedTuple):
    """One `noqa`. A comment may hold several."""

    line: int
    match: re.Match[str]
    """In the text of that line. Its group is the list of codes."""
    covers: range | None
    """The lines, or None for the whole file."""

    def silences(self, code: str) -> bool:
        return not self.match[1] or code.startswith(tuple(CODE.findall(self.match[1].upper())))


def not_silenced(findings: list[Finding], text: str, *, lines: bool = True) -> list[Finding]:
    """The findings that no comment silences. Without `lines`, only those for the file count."""
    if not findings:
        return findings
    rows = io.StringIO(text, newline=None).readlines()
    # The tokenizer is slow, so it reads only as far as a comment may apply.
    doubtful = [n for n, row in enumerate(rows, 1) if "noqa" in row.lower()]
    if not _FOR_THE_FILE.search(text):
        places = (f.span.start.line for f in findings if lines and _may_be_silenced(f, rows))
        doubtful = list(places) if doubtful else []
    if not doubtful:
        return findings
    found = by_line(directives(rows, max(doubtful)))
    return [
        finding
        for finding in findings
        if not any(
            directive.silences(finding.code)
            for key in (None, finding.span.start.line)[: 1 + lines]
            for directive in found.get(key, ())
        )
    ]


def by_line(listed: Iterable[Directive]) -> dict[int | None, list[Directive]]:
    """The directives that cover each line, and under None those that cover all."""
    found: dict[int | None, list[Directive]] = {}
    for directive in listed:
        for line in directive.covers or [None]:
            found.setdefault(line, []).append(directive)
    return found


def _may_be_silenced(finding: Finding, rows: list[str]) -> bool:
    number = finding.span.start.line
    row = "".join(rows[number - 1 : number])
    goes_on = row.endswith("\\\n") or '"""' in row or "'''" in row or "{" in row
    return goes_on or bool(_FOR_A_LINE.search(row))


def directives(rows: list[str], last_line: int, *, guess: bool = True) -> Iterator[Directive]:
    """Find the directives as far as `last_line`, in lines that end in LF.

    A line that ends inside a string or with a backslash cannot have a comment, and takes that of
    the line on which the string or the continuation ends. Past broken syntax nothing tells a
    comment from a string: with `guess`, the whole line counts.
    """
    first = 1
    try:
        for token in tokenize.generate_tokens(iter(rows).__next__):
            line = token.end[0]
            if token.type == tokenize.COMMENT:
                row = rows[line - 1].removesuffix("\n")
                yield from _in_comment(row, len(row) - len(token.string), range(first, line + 1))
            elif token.type in (tokenize.NL, tokenize.NEWLINE):
                first = line + 1
                if first > last_line:
                    break
    except (SyntaxError, ValueError, tokenize.TokenError):
        for line, row in enumerate(rows[first - 1 :] if guess else (), first):
            yield from _in_comment(row, len(row) - len(row.lstrip()), range(line, line + 1))


def _in_comment(row: str, start: int, lines: range) -> Iterator[Directive]:
    for match in _FOR_A_LINE.finditer(row, start):
        yield Directive(lines[-1], match, lines)
    if not row[:start].strip() and row.startswith("#", start):
        for match in _FOR_THE_FILE.finditer(row, start):
            yield Directive(lines[-1], match, None)
