"""The frame of a running function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Resource, Value
from tempsafe_lint.source.fragment import Fragment, Site
from tempsafe_lint.source.outline import Definition

Role = Literal["function", "manager", "fixture", "module"]
"""What a definition is run as: `manager` is a `@contextmanager`, `fixture` is pytest's."""


class Passage(NamedTuple):
    """The call through which the interpreter has left the checked file."""

    site: Site
    given: tuple[Value, ...]
    depth: int
    """How many helpers were running in the checked file."""


@dataclass(eq=False)
class Frame:
    """One running function, or the module's body.

    A function of another file adds nothing to `calls` and `functions`. As with a library's, all
    that it does happens at the call in the checked file.
    """

    fragment: Fragment
    definition: Definition | None
    calls: tuple[Site, ...] = ()
    functions: tuple[Definition | None, ...] = ()
    closure: Frame | None = None
    receiver: Value | None = None
    site: Site | None = None
    """The function or the lambda."""
    role: Role = "function"
    on_yield: Callable[[State, Value], list[State]] | None = None
    """Runs the block of the `with` statement that this generator serves."""
    pinned: frozenset[Resource] = frozenset()
    """What the caller may still hold in an unfinished expression."""
    parameters: frozenset[str] = frozenset()
    """The names whose values the caller may still have."""
    passage: Passage | None = None
    helpers: tuple[Definition | None, ...] = ()
    """All the functions that have been called on the way here, in any file."""
    outer_names: dict[str, object] = field(default_factory=dict)
    """The owner of each name that is declared `global` or `nonlocal`."""
