"""The interpreter's core: the current path and frame, and forking by replay.

Expressions are evaluated by plain recursive functions. Where one has several outcomes it calls
`choose`, and `explore` runs the statement again until every sequence of choices has been taken.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal, TypeVar

import libcst as cst

from tempsafe_lint.flow.domain import merging
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.bounds import (
    DEEPEST_CALLS,
    MOST_CALLS,
    MOST_OUTCOMES,
    MOST_PATHS,
    MOST_STATEMENTS,
    Bound,
)
from tempsafe_lint.flow.domain.events import Context, Moment, Trace
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import Exit, State, Status
from tempsafe_lint.flow.domain.values import Instance, Items, Resource, Value
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.source.fragment import Site, lifted
from tempsafe_lint.source.outline import Definition

T = TypeVar("T")
Made = TypeVar("Made", bound=Value)


class Leave(Exception):
    """The current path leaves its statement. Without an exit, it cannot happen at all."""


class TooLong(Exception):
    """A tentative run has used up its statements."""


class Machine(ABC):
    """One run of the interpreter. `language.Interpreter` supplies the abstract methods."""

    frame: Frame

    def __init__(self, index: ModuleIndex, entry: Definition | None) -> None:
        self.index = index
        self.trace = Trace(entry)
        self.state = State()
        self.context = Context()
        self.instance: Instance | None = None
        """The entry's `self`."""
        self.module_frame: Frame | None = None
        self.stored_at: dict[str, Site] = {}
        """Where temp paths were stored on it, since its methods last had a chance to use them."""
        self.skipped_guards: dict[Value | str, set[Definition]] = {}
        """For a value, the helpers that were given it and may check it, but were not run."""
        self.steps = 0
        """How many events there have been."""
        self.calls_left = MOST_CALLS
        self.statements_left: int | None = None
        """Of the tentative run that is under way."""
        self.borrowed_statements = 0
        """How many all tentative runs have taken."""
        self.fruitless: set[Hashable] = set()
        """The tentative runs that were undone, and are not tried again on other paths."""
        self._made: dict[Hashable, Any] = {}
        self._script: list[list[Any]] = []  # for each choice: its options, the one taken, its code
        self._cursor = 0
        self._raised: list[State] = []

    @abstractmethod
    def invoke(self, function: Value, call: Arguments) -> Value:
        """Call a value."""

    @abstractmethod
    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        """Read an attribute."""

    @abstractmethod
    def enter(self, manager: Value, site: Site) -> tuple[Value, Value]:
        """Enter a context manager. Give what must be left later, and what `as` binds."""

    @abstractmethod
    def write_back(self, receiver: Site, changed: Items, added: Value) -> None:
        """Store a changed container in the variable or attribute that `receiver` spells."""

    def explore(self, state: State, action: Callable[[], T]) -> list[tuple[State, T | None]]:
        """Run `action` from `state` in every possible way. Paths that raise have no result."""
        outer = self.state, self._script, self._cursor, self._raised
        outcomes: list[tuple[State, T | None]] = []
        script = self._script = []
        raised = self._raised = []
        for _ in range(MOST_OUTCOMES):
            self.state, self._cursor = state.copy(), 0
            try:
                result = action()
                outcomes.append((self.state, result))
            except Leave:
                if self.state.exit:
                    outcomes.append((self.state, None))
            while script and script[-1][1] + 1 == len(script[-1][0]):
                script.pop()
            if not script:
                break
            script[-1][1] += 1
        else:
            self.cut_short(Bound.OUTCOMES)
        self.state, self._script, self._cursor, self._raised = outer
        return outcomes + [(state, None) for state in raised] if raised else outcomes

    def cut_short(self, bound: Bound) -> None:
        """Note that a bound has left some of the code, or some ways through it, unread."""
        self.trace.cut_short.setdefault(
            self.frame.functions[0] if self.frame.functions else None, set()
        ).add(bound)

    def renew_budgets(self) -> None:
        """Give the next method of a scenario as much as the first has had."""
        self.calls_left, self.borrowed_statements = MOST_CALLS, 0
        self.fruitless.clear()

    def may_follow_a_call(self) -> bool:
        """Whether the bounds allow one more helper to be run from here."""
        if len(self.frame.helpers) >= DEEPEST_CALLS:
            self.cut_short(Bound.DEPTH)
        elif self.calls_left <= 0:
            self.cut_short(Bound.CALLS)
        return self.has_calls_left

    @property
    def has_calls_left(self) -> bool:
        return len(self.frame.helpers) < DEEPEST_CALLS and self.calls_left > 0

    @property
    def module(self) -> ModuleIndex:
        """The module whose code is running. `index` is always that of the checked file."""
        return self.index.at(self.frame.fragment.path)

    def lift(self, site: Site) -> Site:
        """Give a place in another file as the call in the checked file that has led there."""
        passage = self.frame.passage
        return lifted(passage.site, site) if passage and self.index.is_foreign(site) else site

    def merge(self, states: list[State]) -> list[State]:
        """Merge the states that no rule can tell apart, and keep a bounded number of the rest."""
        states = merging.merge(states)
        if len(states) <= MOST_PATHS:
            return states
        running = sum(not state.exit for state in states)
        if max(running, len(states) - running) > MOST_PATHS:
            self.cut_short(Bound.PATHS)
            return merging.most_varied(states)
        return states

    def each(self, states: Sequence[State], action: Callable[[], object]) -> list[State]:
        return [after for state in states for after, _ in self.explore(state, action)]

    def choose(self, make_options: Callable[[], Sequence[T]]) -> T:
        place = getattr(make_options, "__code__", None)
        if self._cursor == len(self._script):
            options = make_options()
            if not options:
                raise Leave
            self._script.append([options, 0, place])
        options, index, expected = self._script[self._cursor]
        if place is not expected:  # the budget has run out since the first time, say
            raise Leave
        self._cursor += 1
        chosen: T = options[index]
        return chosen

    def continue_with(self, run: Callable[[State], Sequence[State]]) -> None:
        """Run statements inside an expression, and go on with each path that comes out."""
        self.state = self.choose(lambda: run(self.state.copy())).copy()

    def tentatively(
        self, run: Callable[[State], list[State]], is_kept: Callable[[list[State]], bool]
    ) -> list[State] | None:
        """Run statements. Forget them if they are not kept, and give None, or raise `TooLong`."""
        before = self.state, self._script, self._cursor, self._raised, self.calls_left
        trace, stored_at, ends = self.trace.copy(), dict(self.stored_at), None
        self.statements_left = MOST_STATEMENTS
        with suppress(TooLong):
            ends = run(self.state.copy())
        self.statements_left = None
        self.state, self._script, self._cursor, self._raised, self.calls_left = before
        if ends is not None and is_kept(ends):
            return ends
        trace.resources = self.trace.resources  # `here` gives a later run the same ones
        vars(self.trace).update(vars(trace))
        self.stored_at = stored_at
        if ends is None:
            raise TooLong
        return None

    def count_statements(self, count: int) -> None:
        if self.statements_left is not None:
            self.statements_left -= count
            self.borrowed_statements += count
            if self.statements_left < 0:
                raise TooLong

    @property
    def replaying(self) -> bool:
        """Whether this stretch has been run before, on the way to another choice."""
        return self._cursor < len(self._script)

    def record(self, events: list[T], event: T) -> None:
        if not self.replaying:
            events.append(event)

    def now(self, site: Site) -> Moment:
        self.steps += 1
        frame = self.frame
        return Moment(
            self.lift(site),
            self.state.copy(),
            self.context,
            frame.calls,
            frame.functions,
            self.steps,
            frame.passage,
        )

    def site(self, node: cst.CSTNode) -> Site:
        return tuple.__new__(Site, (self.frame.fragment, node))  # twice as fast as `Site(...)`

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Give every path the same object for the same key."""
        made: Made | None = self._made.get(key)
        if made is None:
            made = self._made[key] = make()
        return made

    def here(self, node: Hashable, make: Callable[[], Made]) -> Made:
        """Give every path the same object for this run of a node."""
        key = (node, self.context.turn)
        made: Made | None = self._made.get(key)
        if made is None:
            made = self._made[key] = make()
        return made

    def leave(self, how: Exit) -> Leave:
        if how.cause == "raise" and self.frame.passage:  # a defence, and no ordinary way out
            how = how._replace(cause="call")
        self.state.exit = how._replace(site=self.lift(how.site), calls=self.frame.calls)
        return Leave()

    def may_raise(
        self, site: Site, cause: Literal["call", "yield", "process", "check"] = "call"
    ) -> None:
        """Add a path on which an exception starts here, if anything would come of it."""
        cause = "call" if self.frame.passage else cause
        matters = self.state.statuses and (cause != "call" or self.index.settings.strict)
        if (self.context.catching or matters) and not self.replaying and not self.context.quiet:
            last = self._raised[-1] if self._raised and cause == "call" else None
            if last and last.statuses is self.state.statuses and last.tracked is self.state.tracked:
                return  # an earlier call in this statement has shown the same
            failed = self.state.copy()
            failed.exit = Exit(
                "raise", self.lift(site), cause, "CalledProcessError" * (cause == "process")
            )
            failed.exit = failed.exit._replace(calls=self.frame.calls)
            self._raised.append(failed)

    def status(self, resource: Resource) -> Status:
        return self.state.statuses.get(resource) or Status(open=False)

    def change(self, resource: Resource, **fields: Any) -> None:
        if resource in self.state.statuses:
            self.state.update(resource, self.status(resource)._replace(**fields))

    @contextmanager
    def inside(self, frame: Frame | None = None, **context: Any) -> Iterator[None]:
        outer = self.frame, self.context
        self.frame, self.context = frame or self.frame, self.context._replace(**context)
        try:
            yield
        finally:
            self.frame, self.context = outer
