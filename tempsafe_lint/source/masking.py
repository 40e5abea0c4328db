"""Blank out comments and strings, so that regular expressions can find the code's structure."""

import re

_STRING = (
    r"'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''"
    r'|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""'
    r"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
    r'|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
)
_COMMENT_OR_STRING = re.compile(rf"#[^\n]*|{_STRING}", re.DOTALL)
_TEMPLATE_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])$", re.IGNORECASE)
_TEXT_TOKEN = re.compile(r"""\\[^{}]|\{\{|[{'"]""")
_FIELD_TOKEN = re.compile(r"""[][(){}:'"#]""")
_LEADING_FORM_FEED = re.compile(r"^[ \t\f]*\f", re.MULTILINE)


def mask(text: str) -> str:
    """Return text of the same length that shows only code.

    A comment becomes spaces, a string becomes a run of `"`, and every bracket becomes a round one.
    """
    parts: list[str] = []
    done = 0
    search = _COMMENT_OR_STRING.search
    while found := search(text, done):
        start, end = found.span()
        if text[start] == "#":
            parts += (text[done:start], " " * (end - start))
        else:
            if text[start - 1] in "ftrFTR" and _may_end_in_a_field(found[0]):
                end = _string_end(text, start, end)
            parts += (text[done:start], '"' * (end - start))
        done = end
    parts.append(text[done:])
    code = "".join(parts).replace("[", "(").replace("{", "(").replace("]", ")").replace("}", ")")
    if "\f" in code:  # it resets the indentation, as a line break does
        code = _LEADING_FORM_FEED.sub(lambda feed: "\n" * len(feed[0]), code)
    return code


def _may_end_in_a_field(string: str) -> bool:
    return string.count("{") > string.replace("}}", "").count("}")


def _string_end(text: str, start: int, plain_end: int) -> int:
    """Find a string's end. From Python 3.12, an f-string's fields may hold its own quotes."""
    if not _TEMPLATE_PREFIX.search(text, max(0, start - 2), start):
        return plain_end
    quote = text[start] * 3 if text.startswith(text[start] * 3, start) else text[start]
    position = start + len(quote)
    while token := _TEXT_TOKEN.search(text, position):
        if text.startswith(quote, token.start()):
            return token.start() + len(quote)
        position = _field_end(text, token.end()) if token[0] == "{" else token.end()
    return plain_end


def _field_end(text: str, position: int) -> int:
    depth = 1
    in_format_spec = False
    while depth and (token := _FIELD_TOKEN.search(text, position)):
        position = token.end()
        if token[0] == ":":
            in_format_spec = in_format_spec or depth == 1
        elif in_format_spec and depth == 1 and token[0] not in "{}":
            continue
        elif token[0] in "([{)]}":
            depth += 1 if token[0] in "([{" else -1
        elif inner := _COMMENT_OR_STRING.match(text, token.start()):
            position = _string_end(text, *inner.span()) if token[0] != "#" else inner.end()
    return position
