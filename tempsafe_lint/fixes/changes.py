"""The kinds of edit. A builder describes its fix with these, and `safety` judges them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tempsafe_lint.flow.domain.events import Moment, Move, Removal
from tempsafe_lint.flow.domain.values import Resource, Value
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Range


@dataclass(frozen=True)
class Unprovable:
    """An edit that is meant to change what working code does, or that adds methods to a class."""

    risk: str


@dataclass(frozen=True)
class AddedCall:
    """`name.flush()` or `name.seek(0)`, put just before `statement`, or else just after it."""

    method: Literal["flush", "seek"]
    resource: Resource
    name: str
    statement: Site
    before: bool = True


@dataclass(frozen=True)
class Conversion:
    """The variable at `mention` is taken to be the resource's object, or its path as a string."""

    resource: Resource
    mention: Site
    moment: Moment
    value: Value


@dataclass(frozen=True)
class Release:
    """The object that `call` gives is released when the code in `stretch` has run."""

    resource: Resource
    call: Site
    stretch: Range
    skipped: Sequence[Site] = ()
    """What now runs between the release and the removal."""
    moved: Site | None = None
    """A later release, which this one replaces."""
    point: Site | None = None
    """The statement before which it stands, unless it ends a `with` or a `try`."""
    outlived: Sequence[Site] = ()
    """What now runs after the release, and used to run before it."""


@dataclass(frozen=True)
class RemovalAfterClose:
    """A file that removed itself when it was closed is now removed at the end of `last`."""

    resource: Resource
    last: Site


@dataclass(frozen=True)
class EarlierEnd:
    """A temp file or directory that waited for the collector now goes at the end of `last`."""

    resource: Resource
    call: Site
    last: Site
    closes: bool = True
    """Whether its own `close` removes it, and not a call that lets it be missing."""


@dataclass(frozen=True)
class RestoredDirectory:
    """The working directory is restored just before a removal, which `place` makes."""

    removal: Removal
    change: Site
    place: Site
    old_restore: Site | None
    skipped: Sequence[Site]
    """What now runs after the new restore, and before the old one or the function's end."""
    on_errors_too: bool
    """Whether it is now also restored on exceptions on which it was not."""


@dataclass(frozen=True)
class Hoisting:
    """An expression is now evaluated before the statement that it was part of."""

    expression: Site


@dataclass(frozen=True)
class NewDeletion:
    """A path is deleted on routes on which it was not."""

    path: Value
    was_temporary: bool = False
    """Whether it is a file that deleted itself, and so was no place for a backup."""


@dataclass(frozen=True)
class Replacement:
    """A `rename` becomes a `replace`."""

    move: Move


Change = (
    Unprovable
    | AddedCall
    | Conversion
    | Release
    | RemovalAfterClose
    | EarlierEnd
    | RestoredDirectory
    | Hoisting
    | NewDeletion
    | Replacement
)
