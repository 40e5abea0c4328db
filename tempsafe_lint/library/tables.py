"""The built-in rows together with a project's own, by the name of the call."""

from functools import lru_cache
from typing import NamedTuple

from tempsafe_lint.library.calls import DELETERS
from tempsafe_lint.library.holders import HOLDERS
from tempsafe_lint.library.rows import Deleter, Holder, ProjectLibrary


class Tables(NamedTuple):
    holders: dict[str, Holder]
    deleters: dict[str, Deleter]
    holder_families: tuple[Holder, ...]
    """The rows whose `call` has a `*`."""
    holder_factories: frozenset[str]
    """The classes of which a method is a row, as `openvino.Core` is."""

    def holder(self, call: str) -> Holder | None:
        if call in self.holders:
            return self.holders[call]
        for row in self.holder_families:
            start, _, end = row.call.partition("*")
            if call.startswith(start) and call.endswith(end):
                return row
        return None


@lru_cache(maxsize=8)
def tables(project: ProjectLibrary) -> Tables:
    return Tables(
        {row.call: row for row in (*HOLDERS, *project.holders)},
        {row.call: row for row in (*DELETERS, *project.deleters)},
        tuple(row for row in HOLDERS if "*" in row.call),
        frozenset(row.call.partition("()")[0] for row in HOLDERS if "()" in row.call),
    )
