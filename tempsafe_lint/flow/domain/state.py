"""What is known on one path through the code."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Literal, NamedTuple

from tempsafe_lint.flow.domain.paths import Pieces
from tempsafe_lint.flow.domain.values import (
    NONE,
    Const,
    Origin,
    Resource,
    Symbol,
    Value,
    either,
    resources_in,
)
from tempsafe_lint.source.fragment import Site

_FORGOTTEN = Symbol("temp", Origin.PRIVATE)

Key = tuple[object, Hashable]
"""A variable or an attribute: its frame or object, and its name."""


class Status(NamedTuple):
    """The state of one resource on one path."""

    open: bool
    removed: Site | None = None
    removed_by: Literal["", "call", "choice", "finally", "owner", "collector"] = ""
    """A `choice` is a call that only some branches of a finished statement have made, and a
    `finally` one that was made while a `return` waited."""
    unflushed: Site | None = None
    at_end: Site | None = None
    """The write after which nothing has moved the position."""
    sought: bool = False
    path_escaped: bool = False
    """Whether others can reach its path, and so remove it."""
    object_escaped: bool = False
    """Whether others can reach its object or descriptor."""
    maybe_closed: bool = False
    inner_closed: Site | None = None
    """Where its `.file` was closed, which leaves the removal to the wrapper except on Windows."""
    dormant: bool = False
    """Whether it is a holder that opens its file only when it is first used."""
    stopping: bool = False
    """Whether it is a child process that has been told to stop."""
    attached: bool = False
    """Whether a logger keeps it alive."""
    exists: bool = False
    """Whether something has been created at a name from `mktemp`."""
    kept: bool = False
    """Whether this path chose not to remove it."""

    @property
    def gist(self) -> Hashable:
        """The status without the places of its writes, which only a finding's notes show."""
        return self._replace(unflushed=None, at_end=None), not self.unflushed, not self.at_end


class WorkingDirectory(NamedTuple):
    """The directory that the code has changed to."""

    path: Value
    site: Site
    calls: tuple[Site, ...]
    """The calls of helpers that led to the change."""


class Exit(NamedTuple):
    """Why a path has left the normal order of statements."""

    kind: Literal["return", "break", "continue", "raise"]
    site: Site
    cause: Literal["", "raise", "call", "yield", "process", "check", "end"] = ""
    """What raised. `call` is any call that may fail, `check` one that is there to raise, and
    `end` one that ends the run on purpose."""
    exception: str = ""
    value: Value = NONE
    calls: tuple[Site, ...] = ()
    """The calls of this module's functions that it leaves."""

    @property
    def signature(self) -> Hashable:
        constant = isinstance(self.value, Const) and self.value.value in (None, True, False)
        value = self.value if constant or self.value.tracked else None
        return self.kind, self.cause, self.exception, value


class State:
    """One path. Its fields are replaced, never changed, so a copy is cheap."""

    __slots__ = (
        *("cwd", "exit", "facts", "found", "guards", "names", "recovered"),
        *("statuses", "suspended", "tracked", "windows", "_frozen"),
    )

    def __init__(self) -> None:
        self.names: Mapping[Key, Value] = {}
        self.tracked: Mapping[Key, Value] = {}
        """The variables whose values tell paths apart. They are not in `names`."""
        self.statuses: Mapping[Resource, Status] = {}
        self.facts: Mapping[Hashable, bool] = {}
        self.guards: frozenset[Pieces] | None = frozenset()
        """The paths that are shown to be safe to delete. After an opt-in it is None: all are."""
        self.found: frozenset[Pieces] = frozenset()
        """The paths that a test has found to exist, on some route, before the code made them."""
        self.windows = True
        """Whether Windows can come this way."""
        self.cwd: WorkingDirectory | None = None
        self.exit: Exit | None = None
        self.suspended: tuple[Exit | None, ...] = ()
        """The exits that wait for a `finally` block or a context manager to finish."""
        self.recovered: Site | None = None
        """The handler that has caught an exception on the way here."""
        self._frozen: tuple[object, object, Hashable] = (None, None, None)

    def copy(self) -> State:
        new = State.__new__(State)
        new.names, new.tracked, new.statuses = self.names, self.tracked, self.statuses
        new.facts, new.guards, new.windows = self.facts, self.guards, self.windows
        new.cwd, new.exit, new.suspended = self.cwd, self.exit, self.suspended
        new.recovered, new.found, new._frozen = self.recovered, self.found, self._frozen
        return new

    def get(self, key: Key) -> Value | None:
        return self.names.get(key) or self.tracked.get(key)

    def set(self, key: Key, value: Value) -> None:
        if key in (self.names if value.tracked else self.tracked):
            self.unset([key])
        if value.tracked:
            self.tracked = {**self.tracked, key: value}
        else:
            self.names = {**self.names, key: value}

    def unset(self, keys: Iterable[Key]) -> None:
        gone = set(keys)
        if not gone.isdisjoint(self.names):
            self.names = {key: value for key, value in self.names.items() if key not in gone}
        if not gone.isdisjoint(self.tracked):
            self.tracked = {key: value for key, value in self.tracked.items() if key not in gone}

    def keys_of(self, owner: object) -> list[Key]:
        return [key for key in (*self.names, *self.tracked) if key[0] is owner]

    def update(self, resource: Resource, status: Status) -> None:
        self.statuses = {**self.statuses, resource: status}

    def retire(self, resource: Resource, handle: Value) -> None:
        """Stop telling paths apart by an ordinary file that is closed."""
        self.statuses = {
            key: status for key, status in self.statuses.items() if key is not resource
        }
        if keys := [key for key, value in self.tracked.items() if value == handle]:
            self.unset(keys)
            self.names = {**self.names, **dict.fromkeys(keys, handle)}

    def forget_removed(self) -> bool:
        """Make room by dropping what is closed and gone. A later use of it is then missed."""
        gone = {key for key, status in self.statuses.items() if status.removed and not status.open}
        if not gone:
            return False
        self.statuses = {key: status for key, status in self.statuses.items() if key not in gone}
        forgotten = {
            key: _FORGOTTEN
            for key, value in self.tracked.items()
            if (found := resources_in(value)) and found <= gone
        }
        self.unset(forgotten)
        self.names = {**self.names, **forgotten}
        return True

    def guard(self, path: Pieces) -> None:
        if self.guards is not None:
            self.guards |= {path}

    def suspend(self) -> State:
        self.suspended, self.exit = (*self.suspended, self.exit), None
        return self

    def resume(self) -> State:
        """Take up the suspended exit again, unless a new one has replaced it."""
        self.suspended, self.exit = self.suspended[:-1], self.exit or self.suspended[-1]
        return self

    @property
    def exceptional(self) -> bool:
        """Whether a call that usually works has failed. An error at a `yield` is ordinary."""
        exits = (self.exit, *self.suspended)
        return any(e is not None and e.cause not in ("", "raise", "yield") for e in exits)

    def control(self) -> Hashable:
        """Where the state goes next, and in which temp directory."""
        exits: Hashable = self.exit and self.exit.signature
        if self.suspended:
            exits = (exits, *(e and e.signature for e in self.suspended))
        return exits, self.cwd if self.cwd and self.cwd.path.tracked else None

    def signature(self) -> Hashable:
        """All that rules read. States with equal signatures are merged."""
        if self._frozen[0] is not self.statuses or self._frozen[1] is not self.tracked:
            resources = frozenset(self.statuses.items()), frozenset(self.tracked.items())
            self._frozen = (self.statuses, self.tracked, resources)
        return self.control(), self._frozen[2]

    def absorb(self, other: State) -> None:
        """Become a state that stands for `other` too. Their signatures are equal."""
        if self.names is not other.names:
            get = self.names.get
            changed = [(key, value) for key, value in other.names.items() if get(key) is not value]
            joined = {key: either((get(key, value), value)) for key, value in changed}
            self.names = {**self.names, **joined}
        if self.facts is not other.facts:
            known = other.facts.get
            self.facts = {key: truth for key, truth in self.facts.items() if known(key) is truth}
        if self.guards is None or other.guards is None:
            self.guards = other.guards if self.guards is None else self.guards
        else:
            self.guards &= other.guards
        self.windows |= other.windows
        if self.found is not other.found:
            self.found |= other.found
        self.recovered = self.recovered and other.recovered
        self.exit = _joined(self.exit, other.exit)
        if self.suspended:
            self.suspended = tuple(map(_joined, self.suspended, other.suspended))


def _joined(one: Exit | None, other: Exit | None) -> Exit | None:
    if one and other and one.value is not other.value:
        return one._replace(value=either((one.value, other.value)))
    return one
