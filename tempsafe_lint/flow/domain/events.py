"""What happened while one definition was interpreted. This is all that rules read."""

from __future__ import annotations

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.bounds import Bound
from tempsafe_lint.flow.domain.frames import Passage
from tempsafe_lint.flow.domain.paths import Pieces, alternatives
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Resource, Symbol, Text, Value
from tempsafe_lint.library.calls import Access
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition


class Context(NamedTuple):
    """What surrounds the code that is being run."""

    catching: bool = False
    """Whether an `except` clause waits for a call to fail."""
    expects_error: bool = False
    """Whether `pytest.raises`, or a handler for that very error, waits for a file to be refused."""
    expects_failure: bool = False
    """Whether it is `pytest.raises`, or its like, that waits."""
    forgiving: bool = False
    """Whether a handler here takes an `OSError` and goes on."""
    quiet: bool = False
    """Whether calls are taken not to fail, as those that build an exception are."""
    handling: bool = False
    """Whether the code runs in an `except` clause."""
    denying: bool = False
    """Whether the code asserts that what is being evaluated is false."""
    needed: bool = False
    """Whether another file's function is run for the path that it gives."""
    finalising: bool = False
    """Whether a fixture is run for its end, so that each finalizer is called as it is added."""
    turn: tuple[object, ...] = ()
    """The calls and loop turns that led here. Each has resources and symbols of its own."""


class Moment(NamedTuple):
    """When something happened."""

    site: Site
    state: State
    context: Context
    calls: tuple[Site, ...]
    """The calls of this module's functions that are under way, outermost first."""
    functions: tuple[Definition | None, ...]
    """The functions that are running, from the method or function that was started."""
    step: int
    """Its place in the order of events."""
    passage: Passage | None = None

    def answers_for(self, path: Pieces) -> bool:
        """Whether the checked file chose a path. Another file answers for the paths it makes."""
        given = self.passage.given if self.passage else ()
        return not self.passage or any(path in alternatives(value) for value in given)

    def shared_depth(self, other: Moment) -> int:
        """Give the depth of the innermost function that is running at both moments."""
        pairs = zip(self.calls, other.calls, strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def seen_from(self, depth: int) -> Site:
        """Give the site in the function that is `depth` calls deep."""
        return self.calls[depth] if depth < len(self.calls) else self.site


class Use(NamedTuple):
    """A path, or a string or container with paths in it, is used."""

    at: Moment
    path: Value
    access: Access
    callee: str
    argument: Site
    is_a_guess: bool = False
    """Whether only the words in the callee's name say what it does."""


class Removal(NamedTuple):
    at: Moment
    path: Value
    recursive: bool
    holders: tuple[Resource, ...]
    """What still has the path, or a file below it, open."""
    tolerant: bool = False
    """Whether its errors are ignored."""
    owner: Resource | None = None
    """The self-deleting object that removes it."""
    arguments: Arguments | None = None
    unquoted: tuple[Value, ...] = ()
    """The values in the path that a shell splits at their spaces."""


class Move(NamedTuple):
    at: Moment
    source: Value
    target: Value
    renames: bool
    """Whether it is a bare rename, which cannot cross file systems."""
    holders: tuple[Resource, ...]
    replaces: bool = True
    """Whether Windows lets it take the place of a file that exists."""


class PathEvent(NamedTuple):
    at: Moment
    path: Value


class Transfer(NamedTuple):
    """Data is read or written through a file object."""

    at: Moment
    resource: Resource
    action: Literal["read", "write", "write text"]


class Misuse(NamedTuple):
    """An object is used as a path, or a path string as an object."""

    at: Moment
    value: Value
    attempt: str = ""
    """The attribute or operator that a string was asked for."""


class Collection(NamedTuple):
    """The last reference to an open object goes."""

    at: Moment
    resource: Resource
    at_once: bool
    """Whether it was never given a name."""


class Decision(NamedTuple):
    """A conditional expression, or an `if` with an `else`, that tests whether one value is set."""

    at: Moment
    subject: Site
    when_set: Site
    when_unset: Site


REMOVAL = "<removal>"
"""The method of a `Release` that is known to remove a path."""


class Release(NamedTuple):
    """A value that is not known is closed, removed, or handed to something that will do so."""

    at: Moment
    value: Value
    method: str

    def attribute(self, instance: Value | None) -> str:
        """Name the attribute of `instance` that is, or leads to, what is released."""
        value: object = self.value
        while isinstance(value, (Symbol, Text)):
            if isinstance(value, Symbol) and value.base is instance:
                return value.name
            value = value.base if isinstance(value, Symbol) else value.pieces and value.pieces[0]
        return ""


@dataclass(eq=False)
class Trace:
    """The record of one function, method or module body, and of all that it called."""

    entry: Definition | None
    resources: list[Resource] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    copies: list[Move] = field(default_factory=list)
    """The copies that take the mode of their source along."""
    transfers: list[Transfer] = field(default_factory=list)
    misuses: list[Misuse] = field(default_factory=list)
    collections: list[Collection] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    late_uses: list[Moment] = field(default_factory=list)
    """Where a method of a closed object is called."""
    late_opens: list[tuple[Resource, Moment]] = field(default_factory=list)
    """Where a holder first needs its file, when that is gone."""
    late_readers: list[tuple[Resource, Moment]] = field(default_factory=list)
    """Where a path is removed that a browser or a child process has yet to read."""
    probes: list[PathEvent] = field(default_factory=list)
    """The tests of whether a path exists."""
    read_only: list[PathEvent] = field(default_factory=list)
    """Where a file, or some files of a tree, lose the permission to write."""
    overwrites: list[tuple[Moment, Resource]] = field(default_factory=list)
    """Where a file is written anew while a holder has it mapped."""
    sidecars: list[tuple[Moment, Resource]] = field(default_factory=list)
    """Where a library writes a second file beside a temp file."""
    one_file_models: set[Pieces] = field(default_factory=set)
    """Where ONNX models that the code has built are saved without external data."""
    unset_roots: list[PathEvent] = field(default_factory=list)
    """Where a setting of the temp directory, which may be unset, is used as a path."""
    ends: list[State] = field(default_factory=list)
    """The paths on which the entry ended."""

    closed: dict[Resource, list[Moment]] = field(default_factory=lambda: defaultdict(list))
    removed: dict[Resource, list[Moment]] = field(default_factory=lambda: defaultdict(list))
    shown: dict[Resource, list[Moment]] = field(default_factory=lambda: defaultdict(list))
    """Where its path is printed."""
    path_escaped: set[Resource] = field(default_factory=set)
    handed_over: set[Resource] = field(default_factory=set)
    """Those of them that went to a caller, or to code that may be there to remove them."""
    only_a_child: set[Resource] = field(default_factory=set)
    """The directories that nothing has left but a returned path below them."""
    escaped_paths: set[Pieces] = field(default_factory=set)
    """All the paths with a temp name in them that others can reach."""
    object_escaped: set[Resource] = field(default_factory=set)
    from_fixtures: set[Resource] = field(default_factory=set)
    """What a fixture or a base class has set up. Its end is judged where that is run by itself."""
    optional: set[Resource] = field(default_factory=set)
    """What another file's function makes on some of its routes, which the caller may never take."""
    on_self: dict[Resource, str] = field(default_factory=dict)
    """The attribute in which the entry's object keeps it."""
    owned_by_self: set[Resource] = field(default_factory=set)
    """Those of them whose object it keeps, and not just their path."""
    examined: set[Resource] = field(default_factory=set)
    """The objects whose type is tested, so that they may well be told from paths."""
    exclusive: set[Site] = field(default_factory=set)
    """The calls of `mkdir` that fail when the directory exists."""
    looked_up: dict[Value, Site] = field(default_factory=dict)
    """Where an environment variable, or `tempfile.tempdir`, is first read."""
    stringified: dict[Resource, Site] = field(default_factory=dict)
    """Where `str` was called on its object."""
    given_away: set[Resource] = field(default_factory=set)
    """Those whose object was given to unknown code."""
    abbreviated: set[Resource] = field(default_factory=set)
    """Those whose base name was taken."""
    derived: set[Resource] = field(default_factory=set)
    """The temp files from whose name a sibling's or the parent's path was made."""
    received: dict[tuple[Resource, str], tuple[Site, int]] = field(default_factory=dict)
    """The call, and its depth, through which a helper gave out a `handle` or a `path`."""
    results: dict[Site, list[Value]] = field(default_factory=lambda: defaultdict(list))
    """What each call of a helper has given back, on any path."""
    is_finaliser: bool = False
    """Whether it ran `__del__` and its rivals on an object of which nothing is known."""
    instance: Value | None = None
    exports: bool = False
    """Whether what it returns, yields or stores can lead to a finding in a caller."""
    remade: dict[tuple[Resource, Site], int] = field(default_factory=dict)
    """The removals that only emptied a directory, each with the step that made it again."""
    cut_short: dict[Definition | None, set[Bound]] = field(default_factory=dict)
    """The bounds that were met, for each function or method that was started."""
    reached: set[object] = field(default_factory=set)
    """The simple statements of the checked file that some route has run."""

    def copy(self) -> Trace:
        """Give a record that later events do not change."""
        other = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | set | dict):
                setattr(other, name, copy(value))
            if isinstance(value, dict):
                inner = {key: copy(v) for key, v in value.items() if isinstance(v, list | set)}
                vars(other)[name].update(inner)
        return other

    @property
    def is_complete(self) -> bool:
        """Whether no bound has left any code, or any way through it, unread."""
        return not self.cut_short

    @cached_property
    def has_coroutines(self) -> bool:
        """Whether a resource of the finished run must be awaited."""
        return any(resource.is_awaited for resource in self.resources)

    @property
    def is_idle(self) -> bool:
        return not (
            self.resources
            or self.uses
            or self.removals
            or self.decisions
            or self.releases
            or self.moves
            or self.unset_roots
        )

    @property
    def vacated(self) -> list[tuple[Moment, Value]]:
        """The paths that are removed or moved away, and when."""
        return [(r.at, r.path) for r in self.removals] + [(m.at, m.source) for m in self.moves]

    def home(self, resource: Resource, aspect: Literal["handle", "path"]) -> tuple[Site, int]:
        """Give the call that makes a resource as its last owner sees it, and that call's depth."""
        created = resource.created
        depth = len(created.calls) + (created.passage is not None)
        return self.received.get((resource, aspect)) or (created.site, depth)
