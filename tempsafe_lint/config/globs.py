"""Glob patterns, in the dialects of Ruff's settings and of `.gitignore`."""

import os
import re
from collections.abc import Iterable, Sequence

from tempsafe_lint.paths import relative_posix

_TOKEN = r"(?s)(?:^|(?<=/))\*\*(?:/|$)|\*+|\[[!^]?\]?(?:\\.|[^\]\\])*\]|\{[^{}]*,[^{}]*\}|\\?."


def translate(pattern: str, git: bool = False) -> str:
    """The regular expression for a glob. In git's, `*` stops at `/` and braces are plain text."""
    any_character = "[^/]" if git else "."
    parts = []
    for token in re.findall(_TOKEN, pattern):
        if token == "**/":
            parts.append("(?:.*/)?")
        elif token == "**" and pattern.endswith("/**"):
            parts.append(".*")
        elif token[0] == "*":
            parts.append(f"{any_character}*")
        elif token == "?":
            parts.append(any_character)
        elif token[0] == "[" and len(token) > 2:
            parts.append(_character_class(token[1:-1]))
        elif token[0] == "{" and len(token) > 1 and not git:
            parts.append(f"(?:{'|'.join(map(translate, token[1:-1].split(',')))})")
        else:
            parts.append(re.escape(token.removeprefix("\\") or token))
    return "".join(parts)


def _character_class(inside: str) -> str:
    negated = inside[0] in "!^"
    members = re.findall(r"(?s)\\?(.)(?:-\\?(.))?", inside[negated:])
    ranges = [f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in members]
    return f"(?!/)[{'^' * negated}{''.join(ranges)}]" if ranges else "(?!)"


def any_of(expressions: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(expressions) or "(?!)", re.DOTALL)


class Globs:
    """Patterns from the settings. Each matches a file's name, or its path from `root`."""

    def __init__(self, patterns: Sequence[str], root: str) -> None:
        self.root = root
        paths = [relative_posix(os.path.abspath(os.path.join(root, p)), root) for p in patterns]
        names = [p.rstrip("/") for p in patterns if "/" not in p.rstrip("/")]
        self.paths = any_of(map(translate, paths))
        self.names = any_of(map(translate, names))

    def match(self, path: str) -> bool:
        return bool(
            self.names.fullmatch(os.path.basename(path))
            or self.paths.fullmatch(relative_posix(path, self.root))
        )
