"""`# noqa` comments, in every spelling that flake8 takes, and with Ruff's freedom of spacing."""

import io
import re
import tokenize

from tempsafe_lint.findings import Finding

_COMMENT = re.compile(r"#\s*noqa(?![a-z])(?:\s*:\s*((?:[a-z]+[0-9]+[,\s]*)+))?", re.IGNORECASE)


def not_silenced(findings: list[Finding], text: str) -> list[Finding]:
    """The findings whose first line has no `# noqa` for them."""
    if not findings or not _COMMENT.search(text):
        return findings
    lines = io.StringIO(text, newline=None).readlines()
    doubtful = [finding.span.start.line for finding in findings if _may_be_silenced(finding, lines)]
    comments = _comments(lines, max(doubtful)) if doubtful else {}
    return [
        finding
        for finding in findings
        if not _silences(comments.get(finding.span.start.line, ""), finding.code)
    ]


def _may_be_silenced(finding: Finding, lines: list[str]) -> bool:
    """Tell without the tokenizer, which is slow, whether a comment may apply to a finding."""
    number = finding.span.start.line
    line = "".join(lines[number - 1 : number])
    goes_on = line.endswith("\\\n") or '"""' in line or "'''" in line or "{" in line
    return goes_on or _silences(line, finding.code)


def _silences(comment: str, code: str) -> bool:
    return any(
        not codes or code.startswith(tuple(re.findall(r"[A-Z]+[0-9]+", codes.upper())))
        for codes in _COMMENT.findall(comment)
    )


def _comments(lines: list[str], last_line: int) -> dict[int, str]:
    """The comment of each line, as far as `last_line`.

    A line that ends inside a string or with a backslash cannot have one, and takes that of the
    line on which the string or the continuation ends.
    """
    comments: dict[int, str] = {}
    first = 1
    try:
        for token in tokenize.generate_tokens(iter(lines).__next__):
            if token.type == tokenize.COMMENT:
                comments.update(dict.fromkeys(range(first, token.end[0] + 1), token.string))
            elif token.type in (tokenize.NL, tokenize.NEWLINE):
                first = token.end[0] + 1
                if first > last_line:
                    break
    except (SyntaxError, ValueError, tokenize.TokenError):
        # Past broken syntax nothing tells a comment from a string: let the whole line count.
        comments.update(enumerate(lines[first - 1 :], first))
    return comments
