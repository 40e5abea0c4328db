"""The edit that adds a `# noqa` for a finding."""

import io
import re
import tokenize

from tempsafe_lint.checking.noqa import not_silenced
from tempsafe_lint.findings import Edit, Finding, Position, Span
from tempsafe_lint.source.decoding import Document

_CODES = re.compile(r"#\s*noqa\s*:\s*[a-z]+[0-9]+(?:[,\s]+[a-z]+[0-9]+)*", re.IGNORECASE)


def noqa_edit(finding: Finding, text: str) -> Edit | None:
    """Add the code to the line's `# noqa`, or add the comment, if that silences the finding."""
    try:
        edit = _edit(finding, text)
    except (SyntaxError, ValueError, tokenize.TokenError):
        return None
    return (
        edit if edit and not not_silenced([finding], Document(text).edited([edit]).text) else None
    )


def _edit(finding: Finding, text: str) -> Edit | None:
    """A line that ends in a string or with a backslash has its comment where that ends."""
    open_strings = 0  # since Python 3.12, the tokens of an f-string's fields come one by one
    for token in tokenize.generate_tokens(io.StringIO(text, newline=None).readline):
        name, (line, column) = tokenize.tok_name[token.type], token.start
        open_strings += name.endswith("STRING_START") - name.endswith("STRING_END")
        if open_strings or line < finding.span.start.line:
            continue
        if name == "COMMENT" and (codes := _CODES.search(token.string)):
            end = Position(line, column + codes.end() + 1)
            return Edit(Span(end, end), f", {finding.code}")
        if name in ("NL", "NEWLINE"):
            content = Document(text).lines[line - 1].rstrip("\r\n")
            blanks = (Position(line, len(part) + 1) for part in (content.rstrip(), content))
            return Edit(Span(*blanks), f"  # noqa: {finding.code}")
    return None
