"""The frame of a running function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Resource, Value
from tempsafe_lint.source.fragment import Fragment, Site
from tempsafe_lint.source.outline import Definition

Role = Literal["function", "manager", "fixture", "module"]
"""What a definition is run as: `manager` is a `@contextmanager`, `fixture` is pytest's."""


@dataclass(eq=False)
class Frame:
    """One running function, or the module's body."""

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
    outer_names: dict[str, object] = field(default_factory=dict)
    """The owner of each name that is declared `global` or `nonlocal`."""
