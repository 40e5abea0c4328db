"""Mistakes in what the user asked for."""

from collections.abc import Iterable

_CLOSE = 0.7
_MOST_LISTED = 10


class UsageError(ValueError):
    """An option, a setting or a baseline is wrong. The message says where, and what is right."""


def unknown(kind: str, given: str, known: Iterable[str], meant: str | None = None) -> UsageError:
    """The error for a name that is none of `known`. It names a close one, or all of a few."""
    names = list(known)
    problem = f"unknown {kind} `{given}`"
    if meant := meant or _close_to(given, names):
        return UsageError(f"{problem}; did you mean `{meant}`?")
    listed = f"; expected one of {', '.join(names)}" if len(names) <= _MOST_LISTED else ""
    return UsageError(problem + listed)


def _close_to(given: str, names: list[str]) -> str | None:
    from difflib import SequenceMatcher
    from itertools import takewhile

    def likeness(name: str) -> tuple[bool, float, int]:
        one, other = given.lower().lstrip("-"), name.lower().lstrip("-")
        ratio = SequenceMatcher(None, one, other).ratio()
        is_a_part = len(one) > 2 and f"-{one}" in f"-{other}"  # `win`, or `--format`
        common_start = sum(takewhile(bool, map(str.__eq__, one, other)))
        return ratio >= _CLOSE or is_a_part, ratio, common_start

    nearest = max(names, key=likeness)
    return nearest if likeness(nearest)[0] else None


def reason(error: OSError) -> str:
    """The system's words for an error, without its number and path."""
    return error.strerror or str(error)
