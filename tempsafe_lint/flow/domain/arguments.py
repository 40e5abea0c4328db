"""The arguments of one call."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from tempsafe_lint.flow.domain.values import Value
from tempsafe_lint.source.fragment import Site

STARRED = "*"


class Argument(NamedTuple):
    """One argument, with the place where it is written."""

    value: Value
    site: Site
    keyword: str = ""
    """Empty for a positional argument, and `STARRED` for an unknown number of any kind."""


class Arguments(NamedTuple):
    """A call whose arguments have been evaluated."""

    site: Site
    """The call itself."""
    given: tuple[Argument, ...] = ()
    callee: str = ""
    parameters: tuple[str, ...] = ()
    """The callee's leading parameters, if a table has them."""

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

    @property
    def first(self) -> Argument | None:
        """The first argument, however it is passed, for a callee whose parameters are not known."""
        return self.given[0] if self.given and self.given[0].keyword != STARRED else None

    def find(self, key: int | str) -> Argument | None:
        """Find the argument for a parameter, which is given by its position or its name."""
        if isinstance(key, int):
            return self.locate(key, self.parameters[key] if key < len(self.parameters) else "")
        return self.locate(self.parameters.index(key) if key in self.parameters else -1, key)

    def locate(self, position: int, keyword: str) -> Argument | None:
        """Find an argument by its keyword, or else by its position, if that is not -1."""
        for argument in self.given:
            if keyword and argument.keyword == keyword:
                return argument
            if not argument.keyword:
                if position == 0:
                    return argument
                position -= 1
        return None

    def get(self, key: int | str) -> Value | None:
        found = self.find(key)
        return found.value if found else None

    def after(self, count: int) -> Arguments:
        """Drop the first arguments, as a call that forwards the rest does."""
        return Arguments(self.site, self.given[count:])
