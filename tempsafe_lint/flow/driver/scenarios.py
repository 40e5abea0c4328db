"""Follow an object from one method into the methods that may be called after it."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

import libcst as cst

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.bounds import DEEPEST_METHODS, MOST_STARTS, Bound
from tempsafe_lint.flow.domain.events import Removal, Trace, Use
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import (
    NONE,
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
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.flow.language import with_statements
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import CLASS_SET_UP, CLASS_TEAR_DOWN, SET_UP, TEAR_DOWN
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import callee_name, descendants

_RISKY = frozenset({"mkdir", "makedirs", "environ", "getenv", "chdir", "open", "connect"})


class Scenario:
    """Runs one function. If it is a method, goes on with those that use what it has stored."""

    def __init__(
        self, index: ModuleIndex, entry: Definition, heir: Definition | None = None
    ) -> None:
        """With an `heir`, the entry is run as a method that this class inherits."""
        self.index, self.entry, self.owner, self.heir = index, entry, heir or entry.owner, heir
        self.m = Interpreter(index, entry)
        self.covered = {entry}
        """The methods that need no scenario of their own."""
        self.exporters: list[Definition] = []
        """The functions whose callers must be run too."""
        self.initialisers = index.classes.initialisers(self.owner) if self.owner else []
        if self.owner:
            self.m.instance = Instance(self.owner, is_entry=True)

    def run(self) -> None:
        states = [State()]
        removes = self.owner and self.index.relevance.may(self.entry, Effect.REMOVES_TREES)
        if removes and self.entry not in self.initialisers:
            states = self._initialised()
        self._step(states, self.entry, 0)

    def _initialised(self) -> list[State]:
        """Run the initialisers from which the paths that the entry may remove come."""
        index, states = self.index, [State()]
        if not self.initialisers:
            return states
        facts = index.facts(self.entry)
        said = {node.attr.value for node in facts.find(cst.Attribute)}
        removed = (call for call in facts.calls if "rmtree" in callee_name(call))
        places = {name for name in said if words.PATH_OR_PLACE(name)}
        places.update(
            n.attr.value for call in removed for n in descendants(call) if type(n) is cst.Attribute
        )
        is_the_job = words.REMOVAL_JOB(self.entry.dotted_name)
        for method in self.initialisers:
            if (
                is_the_job
                and not index.everything
                and not index.relevance.is_triggered(method)
                and _RISKY.isdisjoint(index.words_in(method))
            ):
                continue  # whose directory it is does not matter then
            if not places.isdisjoint(index.words_in(method)) and not places.isdisjoint(
                index.facts(method).stores
            ):
                ends = entry_arguments.start(self.m, states, method)
                self.m.trace.path_escaped.update(self.m.trace.resources)
                self.m.trace.handed_over.update(self.m.trace.resources)
                self.m.trace.object_escaped.update(self.m.trace.resources)
                states = self._later(ends, method, self.entry) or states
        return states

    def _step(self, states: list[State], method: Definition, depth: int) -> None:
        m, trace = self.m, self.m.trace
        known = {name for state in states for name in self._telling_attributes(state)}
        first_removal, trace.exports = len(trace.removals), False
        first_resource = len(trace.resources)
        m.renew_budgets()
        ends = entry_arguments.start(m, states, method)
        trace.ends += ends
        is_inherited = self.index.is_foreign(method) or (
            self.heir and method.owner is not self.heir
        )
        if is_inherited:
            trace.from_fixtures.update(trace.resources[first_resource:])
        removes_an_argument = any(
            _is_argument(paths.normal(removal.path))
            and removal.recursive
            and removal.at.state.guards is not None
            for removal in trace.removals[first_removal:]
        )
        if (trace.exports or removes_an_argument) and not is_inherited:
            self.exporters.append(method)
        stored = {name for state in ends for name in self._telling_attributes(state)} - known
        if depth == 0 and method not in trace.cut_short and not is_inherited:
            removals = trace.removals[first_removal:]
            self.index.relevance.observe(
                method,
                gives_a_resource=trace.exports or bool(stored) or any(map(_leaves_something, ends)),
                removes_trees=any(map(_depends_on_callers, removals)),
            )
        if not m.instance:
            return
        self._note_stored(ends, method, stored)
        if depth and not roles.is_test(method):
            self._escape_replacements(ends, known, trace.resources[first_resource:])
        is_initialiser = method in self.initialisers
        helps_a_test = depth and "addCleanup" in self.index.words_in(method)
        if roles.is_test(method) or method.name in SET_UP or helps_a_test:
            self._tear_down(self._later(ends, method, None), method)
        if method.name == "__init__" and stored and not is_inherited:
            self.exporters.append(method)
        if depth == 1 and method.name not in SET_UP:
            stored |= self._unflushed_attributes(ends) - self._unflushed_attributes(states)
        if not stored or roles.is_test(method):
            return
        if depth == DEEPEST_METHODS:
            m.cut_short(Bound.METHODS)
            m.each(ends, partial(lifetimes.escape, m, m.instance))
            return
        for follower in self._followers(method, stored, is_initialiser):
            if (
                is_initialiser
                and depth == 0
                and not self.heir
                and follower.name not in self.index.words_in(method)
            ):
                self.covered.add(follower)  # one that it calls may have made what is stored
            self._step(self._later(ends, method, follower), follower, depth + 1)

    def _telling_attributes(self, state: State) -> list[str]:
        return [
            name
            for (holder, name), value in (*state.tracked.items(), *state.names.items())
            if holder is self.m.instance
            and isinstance(name, str)
            and name != with_statements.CLEANUPS
            if value.tracked or paths.in_temp_root(value)
        ] + (["chdir"] if state.cwd and state.cwd.path.tracked else [])

    def _unflushed_attributes(self, states: list[State]) -> set[str]:
        return {
            str(name)
            for state in states
            for (holder, name), value in state.tracked.items()
            if holder is self.m.instance and isinstance(value, Handle)
            if (status := state.statuses.get(value.resource)) and status.unflushed
        }

    def _note_stored(self, ends: list[State], method: Definition, stored: Collection[str]) -> None:
        m = self.m
        for state in ends:
            m.state = state.copy()
            values = {name: kept for name in stored if (kept := state.get((m.instance, name)))}
            for name, value in sorted(values.items(), key=_owners_first):
                for part in lifetimes.reach(state, [value]):
                    held = [part.resource] if isinstance(part, Handle) else []
                    for resource in held or [found for found, _ in paths.temp_names(part)]:
                        m.trace.on_self.setdefault(resource, name)
                    if isinstance(part, Handle) and part.form == "object":
                        m.trace.owned_by_self.add(part.resource)
                if self.owner and (
                    self.index.classes.is_released_outside(self.owner, name)
                    or (
                        method.name == "__enter__"
                        and not self.index.classes.method(self.owner, "__exit__")
                    )
                ):
                    lifetimes.escape(m, value, hands_over=True)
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
                    self.m.trace.handed_over.add(resource)
                    self.m.trace.object_escaped.add(resource)
                    self.m.trace.on_self.setdefault(resource, "")

    def _followers(
        self, method: Definition, stored: Collection[str], is_initialiser: bool
    ) -> list[Definition]:
        assert self.owner is not None
        index = self.index
        return [
            other
            for name, other in index.classes.methods(self.owner).items()
            if other is not method
            if other not in self.initialisers or _sets_up_later(method, other)
            if not self.heir or other.owner is self.heir or other in self.initialisers
            if not (method.name in SET_UP and name in TEAR_DOWN)
            if name not in CLASS_TEAR_DOWN or method.name not in SET_UP  # `_tear_down` runs it
            if not index.words_in(other).isdisjoint(stored)
            or (is_initialiser and index.relevance.removes_trees(other))
        ]

    def _tear_down(self, states: list[State], after: Definition) -> None:
        m = self.m
        assert self.owner is not None and m.instance is not None
        states = [state for state in states if state.statuses or state.cwd]
        for name in CLASS_TEAR_DOWN if after.name in CLASS_SET_UP else TEAR_DOWN:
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
        for state in starts:
            state.exit, state.recovered, state.guards = None, None, frozenset()
            if (
                state.cwd
                and state.cwd.site.fragment is self.index.site_of(method).fragment
                and roles.has_an_own_decorator(self.index, method)
            ):
                state.cwd = None  # it may well restore that
            if follower and not roles.is_test(follower):
                self._havoc(state, method, follower)
        starts = self.m.merge(starts)
        if len(starts) > MOST_STARTS:
            self.m.cut_short(Bound.STARTS)
        return starts[:MOST_STARTS]

    def _havoc(self, state: State, method: Definition, follower: Definition) -> None:
        """Forget what the other methods, called between these two, may have changed."""
        assert self.owner is not None
        m, classes, pair = self.m, self.index.classes, (method, follower)
        removed = {resource for resource, status in state.statuses.items() if status.removed}
        unflushed: set[Resource] = set()
        for key in state.keys_of(m.instance):
            name, value = str(key[1]), state.get(key) or NONE
            if isinstance(value, Handle) and value.resource in state.statuses:
                is_pending = state.statuses[value.resource].unflushed
                if is_pending and not classes.may_flush(self.owner, name, but=pair):
                    unflushed.add(value.resource)
            gone = any(r in removed for r, _ in paths.temp_names(value))
            is_read = self.index.everything or classes.may_touch(follower, [name])
            storers = classes.storers(self.owner, name, but=(*pair, *self.initialisers))
            if (gone and name not in m.stored_at) or (
                (gone or not value.tracked) and is_read and any(storers)
            ):
                state.set(key, m.once((key, "havoc"), partial(Symbol, name, Origin.PRIVATE)))
        is_open = any(status.open for status in state.statuses.values())
        may_close = is_open and classes.may_close(self.owner, but=pair)
        for resource, status in state.statuses.items():
            pending = status.unflushed if resource in unflushed else None
            maybe_closed = status.maybe_closed or (may_close and not pending)
            state.update(
                resource,
                status._replace(
                    unflushed=pending, at_end=None, kept=True, maybe_closed=maybe_closed
                ),
            )
        if follower.name not in ("__exit__", "__aexit__", "close", "cleanup"):
            state.cwd = None


def run(index: ModuleIndex, entry: Definition, heir: Definition | None = None) -> Scenario:
    scenario = Scenario(index, entry, heir)
    scenario.run()
    return scenario


def _owners_first(attribute: tuple[str, Value]) -> tuple[bool, bool, str]:
    """A resource is known by the attribute that has its object, its name, or else a path in it."""
    name, value = attribute
    return not isinstance(value, Handle), not paths.named(value), name


def _leaves_something(end: State) -> bool:
    """Whether a caller's removal may yet meet a holder, such as a log handler."""
    return any(
        status.open and not resource.is_temporary for resource, status in end.statuses.items()
    )


def _depends_on_callers(removal: Removal) -> bool:
    """Whether a caller's values, or what it has done, could make a finding of a removal."""
    return removal.recursive and any(
        not any(isinstance(piece, Resource) for piece in path)
        for path in paths.alternatives(removal.path)
    )


def _raises(state: State) -> bool:
    return bool(state.exit and state.exit.kind == "raise")


def _sets_up_later(method: Definition, other: Definition) -> bool:
    return other.name in SET_UP and (method.name not in SET_UP or method.name in CLASS_SET_UP)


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
