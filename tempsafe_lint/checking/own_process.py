"""Speed-ups that change a whole process. Only the command and its workers may use them."""

from __future__ import annotations

from functools import lru_cache

_SHARED = ("SimpleWhitespace", "Newline", "TrailingWhitespace", "Comma", "Dot", "AssignEqual")
"""Over half of all nodes. Nothing asks where they are, so equal ones can be one object."""


def speed_up() -> None:
    """Patch LibCST, for good. The trees that it parses stay the same."""
    import libcst as cst

    # Validation, a third of the parser's time, is for trees that are built by hand.
    cst.CSTNode.__post_init__ = tuple  # type: ignore[method-assign, assignment]
    for name in _SHARED:
        if isinstance(kind := getattr(cst, name), type):
            setattr(cst, name, lru_cache(maxsize=256)(kind))
