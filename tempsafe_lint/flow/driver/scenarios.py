"""Follow an object from one method into the methods that may be called after it."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.state import State, merge
from tempsafe_lint.flow.domain.values import (
    WORKING_DIRECTORY,
    Handle,
    Instance,
    Origin,
    Parent,
    Resource,
    Symbol,
    Value,
    origin_of,
)
from tempsafe_lint.flow.driver import entry_arguments
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.language import with_statements
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import CLASS_TEAR_DOWN, SET_UP, TEAR_DOWN
from tempsafe_lint.source.outline import Definition

_REMOVED_ATTRIBUTE = re.compile(r"rmtree\(\s*(?:\w+\()?self\.(\w+)")
_RISKY = re.compile(r"mkdir|makedirs|environ|getenv|chdir|open\(|connect\(")
MOST_STARTS = 4
"""Of the ways in which a method can end, how many the next one is run from."""


class Scenario:
    """Runs one function. If it is a method, goes on with those that use what it has stored."""

    def __init__(self, index: ModuleIndex, entry: Definition) -> None:
        self.index, self.entry, self.owner = index, entry, entry.owner
        self.m = Interpreter(index, entry)
        self.covered = {entry}
        """The methods that need no scenario of their own."""
        self.exporters: list[Definition] = []
        """The functions whose callers must be run too."""
        self.initialisers = index.classes.initialisers(self.owner) if self.owner else []
        if self.owner:
            self.m.instance = Instance(self.owner, is_entry=True)

    def run(self) -> Trace:
        states = [State()]
        removes = self.owner and self.index.relevance.reaches_tree_removal(self.entry)
        if removes and self.entry not in self.initialisers:
            states = self._initialised()
        self._step(states, self.entry, 0)
        return self.m.trace

    def _initialised(self) -> list[State]:
        """Find out where the paths in the object's attributes come from."""
        states = [State()]
        said = [word for word in self.index.words_in(self.entry) if words.PATH_OR_PLACE(word)]
        said += _REMOVED_ATTRIBUTE.findall(self.index.code_of(self.entry))
        is_the_job = words.REMOVAL_JOB(self.entry.dotted_name)
        for method in self.initialisers if self.owner else ():
            text = self.index.module.text[method.start : method.end]
            if (
                is_the_job
                and not self.index.relevance.is_triggered(method)
                and not _RISKY.search(text)
            ):
                continue  # whose directory it is does not matter then
            if self.owner and any(
                method in self.index.classes.storers(self.owner, w) for w in said
            ):
                ends = entry_arguments.start(self.m, states, method)
                self.m.trace.path_escaped.update(self.m.trace.resources)
                self.m.trace.object_escaped.update(self.m.trace.resources)
                states = self._later(ends, method, self.entry) or states
        return states

    def _step(self, states: list[State], method: Definition, depth: int) -> None:
        m, trace = self.m, self.m.trace
        known = {name for state in states for name in self._telling_attributes(state)}
        first_removal, trace.exports = len(trace.removals), False
        first_resource = len(trace.resources)
        m.budget_from_here()
        ends = entry_arguments.start(m, states, method)
        trace.ends += ends
        removes_an_argument = any(
            _is_argument(paths.normal(removal.path))
            and removal.recursive
            and removal.at.state.guards is not None
            for removal in trace.removals[first_removal:]
        )
        if trace.exports or removes_an_argument:
            self.exporters.append(method)
        if not self.owner or not m.instance:
            return
        stored = {name for state in ends for name in self._telling_attributes(state)} - known
        self._note_stored(ends, method, stored)
        if depth and not method.name.startswith("test"):
            self._escape_replacements(ends, known, trace.resources[first_resource:])
        is_initialiser = method in self.initialisers
        helps_a_test = depth and "addCleanup" in self.index.words_in(method)
        if method.name.startswith("test") or method.name in SET_UP or helps_a_test:
            self._tear_down(self._later(ends, method, None), method)
        if method.name == "__init__" and stored:
            self.exporters.append(method)
        if not stored or method.name.startswith("test"):
            return
        if depth == 2:
            m.each(ends, partial(lifetimes.escape, m, m.instance))
            return
        for follower in self._followers(method, stored, is_initialiser):
            self.covered.update([follower] if is_initialiser and depth == 0 else [])
            self._step(self._later(ends, method, follower), follower, depth + 1)

    def _telling_attributes(self, state: State) -> list[str]:
        return [
            name
            for (holder, name), value in (*state.tracked.items(), *state.names.items())
            if holder is self.m.instance
            and isinstance(name, str)
            and name != with_statements.CLEANUPS
            if value.tracked or paths.in_temp_root(value)
        ] + (["chdir"] if state.cwd and state.cwd[0].tracked else [])

    def _note_stored(self, ends: list[State], method: Definition, stored: Collection[str]) -> None:
        m = self.m
        for state in ends:
            m.state = state.copy()
            for name in stored:
                value = state.get((m.instance, name))
                if value is None:
                    continue
                for part in lifetimes.reach(state, [value]):
                    held = [part.resource] if isinstance(part, Handle) else []
                    for resource in held or [found for found, _ in paths.temp_names(part)]:
                        m.trace.on_self.setdefault(resource, name)
                    if held and part.form == "object":  # type: ignore[attr-defined]
                        m.trace.owned_by_self.add(held[0])
                if self._is_released_elsewhere(name):
                    lifetimes.escape(m, value)
                site = m.stored_at.get(name)
                if site and method in self.initialisers and not _raises(state):
                    m.trace.uses.append(Use(m.now(site), value, "store", name, site))

    def _escape_replacements(
        self, ends: list[State], attributes: Collection[str], made: list[Resource]
    ) -> None:
        """What a later method puts in an attribute is released as its first value would be."""
        for state in ends if made else ():
            values = filter(None, (state.get((self.m.instance, name)) for name in attributes))
            for part in lifetimes.reach(state, values):
                resource = part.resource if isinstance(part, Handle) else part
                if isinstance(resource, Resource) and resource in made:
                    self.m.trace.path_escaped.add(resource)
                    self.m.trace.object_escaped.add(resource)
                    self.m.trace.on_self.setdefault(resource, "")

    def _is_released_elsewhere(self, attribute: str) -> bool:
        """Whether a subclass, or code that has the object, may release what an attribute holds."""
        module, classes = self.index.module, self.index.classes
        assert self.owner is not None
        for offset in module.mentions(attribute):
            around = module.outline.definition_at(offset)
            kind = around.owner if around else None
            if module.text[offset - 1] != "." or kind in classes.lineage(self.owner):
                continue
            line = module.text[module.text.rfind("\n", 0, offset) : module.text.find("\n", offset)]
            if not (words.REMOVES(line) or words.CLOSES(line) or "return " in line):
                continue
            is_own = kind and module.text.endswith(("self.", "cls."), 0, offset)
            if not kind or not is_own or self.owner in classes.lineage(kind):
                return True
            if not classes.storers(kind, attribute):  # a mixin
                return True
        return False

    def _followers(
        self, method: Definition, stored: Collection[str], is_initialiser: bool
    ) -> list[Definition]:
        assert self.owner is not None
        index = self.index
        return [
            other
            for name, other in index.classes.methods(self.owner).items()
            if other is not method
            and (other not in self.initialisers or _sets_up_later(method, other))
            if not (method.name in SET_UP and name in TEAR_DOWN)
            if not index.words_in(other).isdisjoint(stored)
            or (is_initialiser and index.relevance.removes_trees(other))
        ]

    def _tear_down(self, states: list[State], after: Definition) -> None:
        m = self.m
        assert self.owner is not None and m.instance is not None
        states = [state for state in states if state.statuses or state.cwd]
        for name in CLASS_TEAR_DOWN if after.name.lower().endswith("class") else TEAR_DOWN:
            method = self.index.classes.method(self.owner, name)
            if method and states:
                self.covered.update([method] if after.name in SET_UP else [])
                states = [
                    end for end in entry_arguments.start(m, states, method) if not _raises(end)
                ]
        for state in states:
            state.exit = None
        m.each(states, partial(with_statements.run_cleanups, m, m.instance))

    def _later(
        self, ends: list[State], method: Definition, follower: Definition | None
    ) -> list[State]:
        """Turn the ends of a method into starts of the next, without what others may change."""
        starts = [state.copy() for state in ends if not _raises(state)]
        in_order = follower is None or follower.name.startswith("test")
        for state in starts:
            state.exit, state.recovered, state.guards = None, None, frozenset()
            if not in_order and follower:
                self._havoc(state, method, follower)
        return merge(starts)[:MOST_STARTS]

    def _havoc(self, state: State, method: Definition, follower: Definition) -> None:
        assert self.owner is not None
        m, classes = self.m, self.index.classes
        removed = {resource for resource, status in state.statuses.items() if status.removed}
        for key in state.keys_of(m.instance):
            name, value = str(key[1]), state.get(key)
            if value is None:
                continue
            changed = classes.storers(self.owner, name) - {method, follower, *self.initialisers}
            gone = any(r in removed for r, _ in paths.temp_names(value))
            if (changed and not value.tracked) or (gone and (changed or name not in m.stored_at)):
                state.set(key, m.once((key, "blurred"), partial(Symbol, name, Origin.PRIVATE)))
        closers = classes.closers(self.owner) - {method, follower} if state.statuses else ()
        for resource, status in state.statuses.items():
            blurred = status._replace(unflushed=None, at_end=None, kept=True)
            state.update(
                resource, blurred._replace(maybe_closed=status.maybe_closed or bool(closers))
            )
        if follower.name not in ("__exit__", "__aexit__", "close", "cleanup"):
            state.cwd = None


def _raises(state: State) -> bool:
    return bool(state.exit and state.exit.kind == "raise")


def _sets_up_later(method: Definition, other: Definition) -> bool:
    return other.name in SET_UP and (
        method.name not in SET_UP or method.name.lower().endswith("class")
    )


def _is_argument(path: tuple[str | Value, ...]) -> bool:
    """Whether what a caller gives or creates could make a removal of this path a finding."""
    first = path[0] if path else None
    root = first.child if isinstance(first, Parent) else first
    is_scratch = all(isinstance(piece, str) and words.SCRATCH(piece) for piece in path[1:])
    is_relative = root is WORKING_DIRECTORY and len(path) > 1
    return (origin_of(root) is Origin.PARAMETER or is_relative) and is_scratch


def finaliser(index: ModuleIndex, method: Definition) -> Trace:
    """Run `__del__`, and then every other method that mentions what it releases."""
    assert method.owner is not None
    m = Interpreter(index, method)
    m.instance = Instance(method.owner, is_entry=True)
    m.trace.is_finaliser = True
    entry_arguments.start(m, [State()], method)
    released = {found for release in m.trace.releases if (found := release.attribute(m.instance))}
    for other in index.classes.methods(method.owner).values():
        if other.name != "__del__" and not index.words_in(other).isdisjoint(released):
            entry_arguments.start(m, [State()], other)
    m.trace.instance = m.instance
    return m.trace
