"""What the TMP1xx rules share: whose directory a recursive delete removes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal, Trace, Use
from tempsafe_lint.flow.domain.paths import Pieces
from tempsafe_lint.flow.domain.values import Const, Symbol
from tempsafe_lint.flow.index import roles
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of


class Deletion(NamedTuple):
    """One directory that a recursive delete may be given."""

    removal: Removal
    path: Pieces
    site: Site
    """The delete or, if that is all a helper is for, the call of the helper."""
    depth: int

    @property
    def is_guarded(self) -> bool:
        guards = self.removal.at.state.guards
        return guards is None or self.path in guards or paths.normal(self.removal.path) in guards

    @property
    def emptied(self) -> Pieces:
        """The directory that is lost: the path, or that of which it stands for every entry."""
        head, tail = paths.split(self.path)
        if tail == ("*",):
            return head
        entry = tail[0] if len(tail) == 1 and isinstance(tail[0], Symbol) else None
        listing = entry.base if entry else None
        if entry and entry.name == "path" and isinstance(listing, Symbol):  # of `os.scandir`
            entry, listing = listing, listing.base
        if not isinstance(listing, Symbol) or (entry,) in (self.removal.at.state.guards or ()):
            return self.path
        listed = [paths.normal(value) for value in listing.arguments or ()]
        is_everything = listing.name == "glob" and listing.arguments == (Const("*"),)
        if (listing.name == "iterdir" or is_everything) and listing.base and not head:
            return paths.normal(listing.base)
        if len(listed) == 1 and not head and listing.name == "scandir":
            return listed[0]
        if (
            len(listed) == 1
            and not head
            and listing.name == "glob"
            and paths.split(listed[0])[1] == ("*",)
        ):
            return paths.split(listed[0])[0]
        return head if listing.name == "listdir" and listed == [head] else self.path

    @property
    def is_the_job(self) -> bool:
        """Whether a running function's name says that it is there to remove things."""
        running = self.removal.at.functions[: self.depth + 1]
        names = [function.dotted_name for function in running if function]
        return any(map(words.REMOVAL_JOB, names))


def deletions(trace: Trace) -> Iterator[Deletion]:
    for removal in trace.removals:
        if removal.recursive and not removal.owner:
            at = removal.at
            if at.passage and roles.is_test_code(at.functions[0]):
                continue  # a test of the code that deletes, often with mocks
            depth = len(at.calls)
            while depth and (helper := at.functions[depth]) and words.REMOVAL_JOB(helper.name):
                if not arguments_of(at.calls[depth - 1].node):
                    break  # it chooses the directory itself
                depth -= 1
            for path in paths.alternatives(removal.path):
                deletion = Deletion(removal, path, at.seen_from(depth), depth)
                if at.answers_for(path) or at.answers_for(deletion.emptied):
                    yield deletion


def uses_within(trace: Trace, directory: Pieces) -> list[Use]:
    """Find the uses of a directory, or of what lies below it."""
    return [use for use in trace.uses if _lies_within(use, directory)]


def creations(trace: Trace, directory: Pieces) -> list[Use]:
    """Find where a directory, or one below it, is made."""
    return [use for use in trace.uses if use.access == "mkdir" and _lies_within(use, directory)]


def _lies_within(use: Use, directory: Pieces) -> bool:
    return any(paths.within(path, directory) for path in paths.alternatives(use.path))
