"""The arguments of one call."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from tempsafe_lint.flow.domain.values import Value
from tempsafe_lint.source.fragment import Site

STARRED = "*"


class Argument(NamedTuple):
    value: Value
    site: Site
    keyword: str = ""
    """Empty for a positional argument, and `STARRED` for an unknown number of any kind."""


class Arguments(NamedTuple):
    site: Site
    """The call itself."""
    given: tuple[Argument, ...] = ()
    callee: str = ""

    @property
    def values(self) -> tuple[Value, ...]:
        return tuple([argument.value for argument in self.given])

    @property
    def positional(self) -> list[Argument]:
        return [argument for argument in self.given if not argument.keyword]

    @property
    def open_ended(self) -> bool:
        return any(argument.keyword == STARRED for argument in self.given)

    @property
    def receiver_site(self) -> Site:
        """Where the object of a method call is written."""
        node = self.site.node
        if isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute):
            return self.site.at(node.func.value)
        return self.site

    def find(self, position: int, keyword: str = "") -> Argument | None:
        """Find an argument by its keyword, or else by its position, if that is not -1."""
        for argument in self.given:
            if keyword and argument.keyword == keyword:
                return argument
            if not argument.keyword:
                if position == 0:
                    return argument
                position -= 1
        return None

    def get(self, position: int, keyword: str = "") -> Value | None:
        found = self.find(position, keyword)
        return found.value if found else None

    def after(self, count: int) -> Arguments:
        """Drop the first arguments, as a call that forwards the rest does."""
        return Arguments(self.site, self.given[count:])
