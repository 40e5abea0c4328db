"""Mistakes in what the user asked for."""

from collections.abc import Iterable


class UsageError(ValueError):
    """An option, a setting or a baseline is wrong. The message says where, and what is right."""


def unknown(kind: str, given: str, known: Iterable[str]) -> UsageError:
    """The error for a name that is none of `known`. It names the nearest one that is."""
    from difflib import SequenceMatcher
    from itertools import takewhile

    def likeness(name: str) -> tuple[float, int]:
        one, other = given.lower(), name.lower()
        common_start = sum(takewhile(bool, map(str.__eq__, one, other)))
        return SequenceMatcher(None, one, other).ratio(), common_start

    return UsageError(f"unknown {kind} `{given}`; did you mean `{max(known, key=likeness)}`?")


def reason(error: OSError) -> str:
    """The system's words for an error, without its number and path."""
    return error.strerror or str(error)
