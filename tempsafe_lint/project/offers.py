"""Tell from a module's words which of its names give out a temp resource, or delete a tree."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import Flag, auto

from tempsafe_lint.library.calls import SET_UP
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition, Range
from tempsafe_lint.source.triggers import Triggers


class Offer(Flag):
    NONE = 0
    GIVES = auto()
    DELETES = auto()


CONSTRUCTORS = ("__init__", "__post_init__", "__enter__", "__aenter__")
"""The methods that run for any new object, without being named."""
IMPLICIT_METHODS = (*CONSTRUCTORS, *SET_UP)
"""With those that a test runner calls for a subclass."""

_GIVES_OUT = re.compile(
    r"(?:.*[:;])?\s*return\b|.*\byield\b|\s*(?:self|cls)\.\w+[^(]*=|.*\bas self\.|.*chdir"
)
_BOUND = re.compile(
    r"^\s*(?:for )?([\w\s,.()]+?)(?::[^=]*=| *[+/]?=(?!=)| in |\.append)|\bas (\w+)"
)
_NAME = re.compile(r"\w+")
_WITH = re.compile(r"\s*(?:async )?with\b")


class Offers:
    """The answers err towards an offer. They are kept, and the module is not."""

    def __init__(self, module: Module, triggers: Triggers) -> None:
        self.top_level: dict[str, Offer] = {}
        self.members: dict[str, dict[str, Offer]] = {}
        """For each top-level class, its methods and constants that offer something."""
        reader = _Reader(module, triggers)
        self.top_level.update(reader.constants(None))
        self.top_level.update(dict.fromkeys(triggers.aliases, Offer.GIVES | Offer.DELETES))
        for _ in range(2):  # a helper may stand after its caller
            for name, definition in module.outline.top_level.items():
                if not definition.is_class:
                    reader.note(definition, self.top_level, {})
                    continue
                members = self.members.setdefault(name, dict(reader.constants(definition)))
                for method in definition.children.values():
                    reader.note(method, members, self.top_level)
                for method_name in members.keys() & CONSTRUCTORS:
                    self.top_level[name] = (
                        self.top_level.get(name, Offer.NONE) | members[method_name]
                    )


class _Reader:
    def __init__(self, module: Module, triggers: Triggers) -> None:
        self._module = module
        self._offsets = sorted(triggers.offsets)
        self._removals = sorted(triggers.tree_removals)

    def constants(self, scope: Definition | None) -> Iterator[tuple[str, Offer]]:
        if scope is None or _has(self._offsets, (scope.start, scope.end)):
            for name, lines in self._module.assignments(scope).items():
                if any(_has(self._offsets, line) for line in lines):
                    yield name, Offer.GIVES

    def note(self, function: Definition, found: dict[str, Offer], outer: dict[str, Offer]) -> None:
        """Add a function to `found` if it offers something, perhaps through what is found."""
        code, known = self._module.code, {**outer, **found}
        called = {
            name: offer
            for name, offer in known.items()
            if name not in (function.name, "__init__")
            and code.find(name, function.start, function.end) >= 0
        }
        if (called or _has(self._offsets, (function.start, function.end))) and (
            offer := self._offer(function, called)
        ):
            found[function.name] = offer

    def _offer(self, function: Definition, called: dict[str, Offer]) -> Offer:
        """Follow the names that are made from a temp path, and those made from a parameter."""
        module, offer = self._module, Offer.NONE
        start = module.outline.line_end(function.start)
        made = {name for name in called if called[name] & Offer.GIVES}
        deleters = {name for name in called if called[name] & Offer.DELETES}
        given = module.words(function.start, start) - {"self", "cls", "def"}
        yields = module.code.find("yield", start, function.end) >= 0
        while start < function.end:
            line = start, module.outline.line_end(start)
            code, said = " ".join(module.code[start : line[1]].split()), module.words(*line)
            bound = {name for hit in _BOUND.findall(code) for name in _NAME.findall(" ".join(hit))}
            removes = _has(self._removals, line) or not deleters.isdisjoint(said)
            if not given.isdisjoint(said):
                given |= bound - {"self", "cls"}
                offer |= Offer.DELETES if removes else Offer.NONE
            is_made = (_has(self._offsets, line) and not removes) or not made.isdisjoint(said)
            ends_here = _WITH.match(code) and not yields and "delete" not in said
            if is_made and not ends_here:
                made |= bound - {"self", "cls"}
                offer |= Offer.GIVES if _GIVES_OUT.match(code) else Offer.NONE
            start = line[1]
        return offer


def _has(offsets: list[int], stretch: Range) -> bool:
    return bisect_left(offsets, stretch[0]) < bisect_left(offsets, stretch[1])
