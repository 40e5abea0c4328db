"""The glob patterns of the settings, which are close to Ruff's."""

import os
import re
from collections.abc import Sequence
from itertools import chain, product
from math import prod

from tempsafe_lint.config.matching import ANYTHING, FOLDERS, any_of, join
from tempsafe_lint.errors import UsageError
from tempsafe_lint.paths import relative_posix

MOST_ALTERNATIVES = 10_000

_TOKEN = r"(?s)(?<![^/{,])\*\*/|\*+|\[[!^]?\]?(?:\\.|[^\]\\])*\]|\\?."

_Spellings = list[tuple[str, ...]]
"""The sequences of tokens that a piece of a pattern may stand for."""


class Globs:
    """Patterns from the settings. Each matches a file's name, or its path from `root`."""

    def __init__(self, patterns: Sequence[str], root: str) -> None:
        self.root = root
        paths = [relative_posix(os.path.abspath(os.path.join(root, p)), root) for p in patterns]
        names = [p.rstrip("/") for p in patterns if "/" not in p.rstrip("/")]
        self.paths = any_of(map(_translate, paths))
        self.names = any_of(map(_translate, names))

    def match(self, path: str) -> bool:
        return bool(
            self.names.fullmatch(os.path.basename(path))
            or self.paths.fullmatch(relative_posix(path, self.root))
        )


def mistake_in(pattern: str) -> str:
    """Say what is malformed in a pattern, if anything is."""
    depth = 0
    for token in re.findall(_TOKEN, pattern):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            return "a `}` has no `{`"
        if token in ("[", "[]", "[!]", "[^]"):
            return "a `[` is not closed"
        if token == "\\" and os.sep != "\\":
            return "it ends in a backslash"
        if token[0] == "[" and any(low > high for low, high in _ranges(token)):
            return f"a range in `{token}` runs backwards"
    return "a `{` is not closed" if depth else ""


def _translate(pattern: str) -> str:
    alternatives = _without_braces(pattern)
    return "|".join(join([p for token in one for p in _parts(token)]) for one in alternatives)


def _without_braces(pattern: str) -> _Spellings:
    """Spell out the alternatives. A brace without its partner is plain text."""
    items: list[_Spellings] = []  # of each token, or of each group that is closed
    opened: list[int] = []
    for token in re.findall(_TOKEN, pattern):
        if token == "}" and opened:
            start = opened.pop()
            commas = [n for n in range(start, len(items)) if items[n] == [(",",)]]
            bounds = zip([start, *commas], [*commas, len(items)], strict=True)
            group = [one for a, b in bounds for one in _spellings(items[a + 1 : b], pattern)]
            if not commas:  # `{name}` is a choice of one, or the name of a folder in a template
                group = [*filter(None, group), *(("{", *one, "}") for one in group)]
            items[start:] = [group]
        elif token == "**/" and items and items[-1] in ([("{",)], [(",",)]):
            items.append([(), ("*", "/")])  # here no slash need come before it
        else:
            opened += [len(items)] if token == "{" else []
            items.append([(token,)])
    return _spellings(items, pattern)


def _spellings(items: list[_Spellings], pattern: str) -> _Spellings:
    if prod(map(len, items)) > MOST_ALTERNATIVES:
        raise UsageError(f"the pattern `{pattern}` has over {MOST_ALTERNATIVES:,} alternatives")
    return [tuple(chain(*choice)) for choice in product(*items)]


def _parts(token: str) -> Sequence[str]:
    if token == "**/":
        return FOLDERS
    if token[0] == "*":
        return [ANYTHING]
    if token == "?":
        return ["."]
    if token[0] == "[" and len(token) > 2:
        ranges = "".join(f"{re.escape(a)}-{re.escape(max(a, b))}" for a, b in _ranges(token))
        return [f"(?!/)[{'^' * (token[1] in '!^')}{ranges}]" if ranges else "(?!)"]
    return [re.escape(token.removeprefix("\\") or token)]


def _ranges(character_class: str) -> list[tuple[str, str]]:
    inside = character_class[1 + (character_class[1] in "!^") : -1]
    return [(low, high or low) for low, high in re.findall(r"(?s)\\?(.)(?:-\\?(.))?", inside)]
