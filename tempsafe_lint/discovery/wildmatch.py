"""Git's dialect of glob patterns. Patterns and paths are bytes, held as Latin-1 text."""

import re
from collections.abc import Sequence

from tempsafe_lint.config.matching import ANYTHING, FOLDERS, IN_ONE_NAME, join

_NEVER = "(?!)"
_NAMED_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_STARS = r"(?P<whole_name>(?<![^/])\*\*+(?:/|\Z|(?=\\/)))|\*+"
_MEMBER = r"\[:(?P<name>[^\]]*):\]|\\?(?P<low>.)(?:-(?!\])\\?(?P<high>.))?"


def translate(pattern: str) -> str:
    """The regular expression for a pattern. A malformed one matches nothing, as in git."""
    parts: list[str] = []
    position = 0
    while position < len(pattern):
        new, position = _next_parts(pattern, position)
        parts += new
    return join(parts)


def _next_parts(pattern: str, position: int) -> tuple[Sequence[str], int]:
    character, after = pattern[position], position + 1
    if character == "*" and (stars := re.compile(_STARS).match(pattern, position)):
        wide = FOLDERS if stars[0].endswith("/") else [ANYTHING]
        return wide if stars["whole_name"] else [IN_ONE_NAME], stars.end()
    if character == "[":
        expression, after = _character_class(pattern, after)
        return [expression], after
    if character == "\\":
        return [re.escape(pattern[after : after + 1]) or _NEVER], after + 1
    return ["[^/]" if character == "?" else re.escape(character)], after


def _character_class(pattern: str, position: int) -> tuple[str, int]:
    """Read from after a `[`. The first member may be a `]`."""
    negated = pattern.startswith(("!", "^"), position)
    position += negated
    members = ""
    while member := re.compile(_MEMBER, re.DOTALL).match(pattern, position):
        if member["name"] is None:
            low, high = member["low"], member["high"] or ""
            members += f"{re.escape(low)}-{re.escape(max(low, high))}"
        elif member["name"] in _NAMED_CLASSES:
            members += _NAMED_CLASSES[member["name"]]
        else:
            break
        position = member.end()
        if pattern.startswith("]", position):
            return f"(?!/)[{'^' * negated}{members}]", position + 1
    return _NEVER, len(pattern)
