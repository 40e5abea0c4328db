"""Speed-ups that change a whole process. Only the command and its workers may use them."""

from __future__ import annotations

from collections import OrderedDict
from functools import cache, lru_cache

_SHARED = ("SimpleWhitespace", "Newline", "TrailingWhitespace", "Comma", "Dot", "AssignEqual")
"""Over half of all nodes. Nothing asks where they are, so equal ones can be one object."""
_MOST_CHARACTERS = 200_000
"""Of the source whose trees are kept."""


@cache
def speed_up() -> None:
    """Patch LibCST, for good. The trees that it parses stay the same."""
    import libcst as cst

    from tempsafe_lint.source.fragment import with_subclasses

    # Validation, a third of the parser's time, is for trees that are built by hand.
    cst.CSTNode.__post_init__ = tuple  # type: ignore[method-assign, assignment]
    for node_kind in with_subclasses((cst.CSTNode,)):  # their own hash is by identity too
        node_kind.__hash__ = object.__hash__  # type: ignore[method-assign, assignment]
    for name in _SHARED:
        if isinstance(kind := getattr(cst, name), type):
            setattr(cst, name, lru_cache(maxsize=256)(kind))


@cache
def keep_trees() -> None:
    """Parse a definition again only if it has changed. This pays where one file is edited."""
    from tempsafe_lint.source import fragment

    trees: OrderedDict[tuple[str, str, int], fragment.Tree] = OrderedDict()
    characters = 0

    def tree_for(source: str, path: str, twin: int) -> fragment.Tree:
        nonlocal characters
        key = source, path, twin
        if key not in trees:
            trees[key] = fragment.Tree(source)
            characters += len(source)
        trees.move_to_end(key)
        tree = trees[key]
        while characters > _MOST_CHARACTERS:
            characters -= len(trees.popitem(last=False)[0][0])
        return tree

    fragment.tree_for = tree_for
