"""Find the names by which a file uses the project's temp resources and deleters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary, proxy

from tempsafe_lint.project.files import Files
from tempsafe_lint.project.offers import CONSTRUCTORS, IMPLICIT_METHODS, Offer, Offers
from tempsafe_lint.project.portability import Portability
from tempsafe_lint.project.sketch import Sketch
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.imports import member_of
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.scan import may_matter
from tempsafe_lint.source.triggers import Triggers

MOST_HOPS = 8
"""How many re-exports and base classes a name is followed through."""
_MOST_NAMES = 30_000

Borrowed = dict[str, bool]
"""Names that count as trigger words in a file, each with whether it may delete a tree."""


class Gate:
    """Its answers are kept for a run, since most of a project's files ask the same."""

    def __init__(self, settings: Settings) -> None:
        self.files = Files(settings)
        self.portability = Portability(self.files)
        self._offers: dict[str, Offers | None] = {}
        self._borrowed: dict[str, Borrowed] = {}
        self._triggers: WeakKeyDictionary[Module, Triggers] = WeakKeyDictionary()
        self._with_borrowed: WeakKeyDictionary[Module, Offers] = WeakKeyDictionary()
        self._offer_in = lru_cache(_MOST_NAMES)(self._look_up)

    def borrowed(self, data: bytes, path: str) -> Borrowed:
        """Find what a file, which has this content, uses of the other files' offers."""
        sketch = self.files.sketch_from(data, path)
        found: dict[str, Offer] = {}
        for name, dotted in sketch.imports.items():
            target = self.files.find(dotted, path)
            if target and target.names:
                self._add(found, name, target.path, target.names, data)
                continue
            for rest in dict.fromkeys(
                re.findall(rb"%b((?:\.\w+)+)" % re.escape(name).encode(), data)
            ):
                target = self.files.find(dotted + rest.decode(), path)
                if target and target.names:
                    self._add(found, target.names[0], target.path, target.names[:1], data)
        for source in sketch.stars:
            if (target := self.files.find(source, path)) and target.path != path:
                offers = self._offers_of(target.path)
                found.update(_mentioned(offers.top_level if offers else {}, data))
        for base in (base for bases in sketch.bases.values() for base in bases):
            members = dict(self._inherited(base, path, sketch, MOST_HOPS))
            found.update(
                _mentioned({n: o for n, o in members.items() if n not in IMPLICIT_METHODS}, data)
            )
            if not members.keys().isdisjoint(IMPLICIT_METHODS):
                found[base.rpartition(".")[2]] = Offer.GIVES
        if b"def test" in data:
            for conftest in self.files.layout.conftests(path):
                found.update(_mentioned(self._fixtures(conftest), data))
        return {name: bool(offer & Offer.DELETES) for name, offer in found.items() if offer}

    def triggers(self, module: Module) -> Triggers:
        """Find the trigger words of an imported module, with those that it borrows."""
        if module not in self._triggers:
            if module.path not in self._borrowed:  # which outlasts the module
                data = module.text.encode(errors="replace")
                self._borrowed[module.path] = self.borrowed(data, module.path)
            borrowed = self._borrowed[module.path]
            self._triggers[module] = Triggers(proxy(module), self.files.settings, borrowed)
        return self._triggers[module]

    def offers(self, module: Module, function: Definition) -> bool:
        """Whether a function of an imported module offers anything, its own or borrowed."""
        if module not in self._with_borrowed:
            self._with_borrowed[module] = Offers(module, self.triggers(module))
        offers = self._with_borrowed[module]
        owner = function.owner
        return function.name in (offers.members.get(owner.name, {}) if owner else offers.top_level)

    def _add(
        self, found: dict[str, Offer], name: str, path: str, names: tuple[str, ...], data: bytes
    ) -> None:
        offer, members = self._offer_in(path, names[0], MOST_HOPS)
        if offer:
            found[name] = found[names[0]] = offer
        for member, offer in members.items():
            if f"{name}.{member}".encode() in data:
                found[member] = offer

    def _look_up(self, path: str, name: str, hops: int) -> tuple[Offer, dict[str, Offer]]:
        """Give the offer of a module's name and, if that is a class, those of its members."""
        sketch = self.files.sketch(path)
        if offers := self._offers_of(path):
            offer, members = offers.top_level.get(name, Offer.NONE), offers.members.get(name, {})
        else:
            offer, members = Offer.NONE, {}
        if name in sketch.bases:
            for base in sketch.bases[name]:
                members = {**dict(self._inherited(base, path, sketch, hops - 1)), **members}
            for method in members.keys() & CONSTRUCTORS:
                offer |= members[method]
        elif not offer and hops > 0:
            imported = sketch.imports.get(name)
            for dotted in [imported] if imported else [member_of(s, name) for s in sketch.stars]:
                if (target := self.files.find(dotted, path)) and target.names:
                    offer, members = self._offer_in(target.path, target.names[0], hops - 1)
                    if offer or members:
                        break
        return offer, members

    def _inherited(
        self, base: str, path: str, sketch: Sketch, hops: int
    ) -> Iterator[tuple[str, Offer]]:
        root, dot, rest = base.partition(".")
        if hops <= 0:
            return
        if root in sketch.imports:
            target = self.files.find(f"{sketch.imports[root]}{dot}{rest}", path)
            if target and target.names:
                yield from self._offer_in(target.path, target.names[0], hops)[1].items()
        elif hops < MOST_HOPS:  # the checked file's own classes need no gate
            yield from self._offer_in(path, base, hops)[1].items()

    def _fixtures(self, conftest: str) -> dict[str, Offer]:
        """Give the offers of a `conftest.py`, with those that it imports."""
        offers, imports = self._offers_of(conftest), self.files.sketch(conftest).imports
        imported = {name: self._offer_in(conftest, name, MOST_HOPS)[0] for name in imports}
        return {**imported, **(offers.top_level if offers else {})}

    def _offers_of(self, path: str) -> Offers | None:
        if path not in self._offers:
            module = self.files.module(path) if self.files.has_triggers(path) else None
            triggers = Triggers(module, self.files.settings) if module else None
            has_any = triggers and (triggers.offsets or triggers.aliases)
            self._offers[path] = (
                Offers(module, triggers) if module and triggers and has_any else None
            )
        return self._offers[path]


def _mentioned(offers: dict[str, Offer], data: bytes) -> dict[str, Offer]:
    return {name: offer for name, offer in offers.items() if offer and name.encode() in data}


def gate_for(settings: Settings) -> Gate:
    """Give the gate that all files of a run share, as far as they have the same settings."""
    return _gate(
        Settings(
            strict=settings.strict,
            library=settings.library,
            src=settings.src,
            unsaved=settings.unsaved,
            run=settings.run,
        )
    )


_gate = lru_cache(maxsize=2)(Gate)


def borrowed_by(data: bytes, settings: Settings) -> Borrowed:
    """Find the names that count as trigger words in the checked file, if it has a place."""
    return gate_for(settings).borrowed(data, settings.path) if settings.path else {}


def needs_analysis(data: bytes, settings: Settings) -> bool:
    """Whether a file has a trigger word, or uses what another module offers."""
    settings = settings._replace(strict=True) if settings.strict_codes else settings
    return may_matter(data, settings) or bool(borrowed_by(data, settings))
