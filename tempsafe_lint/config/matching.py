"""Regular expressions for patterns with stars, built so that matching never takes long.

Plain `.*` for each star makes a failing match try every way to share the text among the stars.
The earliest place for the text between two stars is always good enough, so it is never given up.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import count

ANYTHING, IN_ONE_NAME = ".*", "[^/]*"
FOLDERS = (ANYTHING, "(?<![^/])")
"""`**/`: nothing, or anything that ends in a slash."""

_GROUPS = count()


def join(parts: Sequence[str], stars: Sequence[str] = (ANYTHING, IN_ONE_NAME)) -> str:
    """Join parts that are each a star, or an expression of a fixed length."""
    if not stars:
        return "".join(parts)
    star, runs = stars[0], list[list[str]]([[]])
    for part in parts:
        if part == star:
            runs.append([])
        else:
            runs[-1].append(part)
    first, *rest = (join(run, stars[1:]) for run in runs)
    middle = "".join(_atomic(f"{star}?{between}") for between in rest[:-1])
    return f"{first}{middle}{star}{rest[-1]}" if rest else first


def _atomic(expression: str) -> str:
    """`(?>...)`, which Python 3.10 does not have."""
    name = f"g{next(_GROUPS)}"
    return f"(?=(?P<{name}>{expression}))(?P={name})"


def any_of(expressions: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(expressions) or "(?!)", re.DOTALL)
