"""Run the top-level statements of a module that can lead to a finding."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Hashable
from itertools import groupby
from typing import NamedTuple

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.domain.bounds import MOST_RESOURCES
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import State, Status
from tempsafe_lint.flow.domain.values import Instance, Resource, Value, resources_in
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.language import statements
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.library.calls import PROMPTS
from tempsafe_lint.source.outline import Range

_WORD = re.compile(r"[^\W\d]\w*")
_ASKS = {name.rpartition(".")[2] for name in PROMPTS}
_COMMON = {"os", "path", "True", "False"}


class _Aside(NamedTuple):
    """The part of the state that rests until the module ends."""

    statuses: dict[Resource, Status]
    tracked: dict[tuple[object, Hashable], Value]


def _relevant_statements(index: ModuleIndex, offsets: list[int]) -> list[Range]:
    """Find the top-level statements with a trigger, and the later ones that use their names."""
    module = index.module
    if index.everything:
        return module.outline.statements
    starts = deque(sorted(offset for offset in offsets if not module.outline.definition_at(offset)))
    live = {"chdir"}
    lines = (
        module.code[o : module.code.find("\n", o)]
        for o in index.relevance.tree_removals
        if not module.outline.definition_at(o)
    )
    removed = {word for line in lines for word in _WORD.findall(line)} - _COMMON
    found: list[Range] = []
    for start, end in module.outline.statements:
        is_triggered = False
        while starts and starts[0] < end:
            is_triggered |= starts.popleft() >= start
        reads_arguments = module.code.find("argv", start, end) >= 0
        is_guard = (reads_arguments or module.code.startswith(("if ", "assert "), start)) and starts
        said = module.words(start, end) if is_guard else frozenset()
        is_triggered |= not removed.isdisjoint(said) or bool(removed and said & _ASKS)
        if is_triggered or (found and not live.isdisjoint(module.words(start, end))):
            found.append((start, end))
            names = _WORD.finditer(module.code, start, end)
            live.update(name[0] for name in names if module.may_be_bound(name.start(), name[0]))
    return found


def run(index: ModuleIndex, offsets: list[int]) -> Trace:
    module = index.module
    m = Interpreter(index, None)
    states, aside = [State()], _Aside({}, {})
    states[0].windows = index.runs_on_windows(None)
    relevant = _relevant_statements(index, offsets)
    for _, stretch in groupby(relevant, lambda where: module.outline.count_before(where[0])):
        ranges = list(stretch)  # no definition lies between them, so they are parsed as one
        fragment = module.parse(ranges[0][0], ranges[-1][1])
        m.frame = m.module_frame = m.module_frame or Frame(
            fragment, None, (), (None,), role="module"
        )
        m.frame.fragment = fragment
        for statement in fragment.body:
            states = statements.run(m, states, [statement])
            if len(states) == 1 and len(states[0].statuses) >= MOST_RESOURCES:
                _set_aside(index, states[0], aside, fragment.range(statement)[1])
    for state in states:
        state.statuses = {**aside.statuses, **state.statuses}
        state.tracked = {**aside.tracked, **state.tracked}

    def finish() -> None:
        for key, value in {**m.state.names, **m.state.tracked}.items():
            name = str(key[1])
            if key[0] is m.frame and (name.isupper() or _is_used_by_a_function(index, name)):
                lifetimes.escape(m, value, paths_too=True)

    m.trace.ends = m.each(states, finish) if m.trace.resources else []
    return m.trace


def _set_aside(index: ModuleIndex, state: State, aside: _Aside, offset: int) -> None:
    """Move out what no later code can name, so that a long script's cost stays linear."""
    last = _last_mentions(index, None)
    held = {key: resources_in(value) for key, value in state.tracked.items()}
    is_dead = {
        key: isinstance(key[0], Frame)
        and not isinstance(value, Instance)
        and last.get(str(key[1]), offset) < offset
        for key, value in state.tracked.items()
    }
    live = {resource for key, found in held.items() if not is_dead[key] for resource in found}
    for resource in state.statuses:
        if not resource.is_temporary or resource.directory:  # a removal elsewhere may concern it
            live |= {resource, *resources_in(resource.path)}
    gone = [key for key, found in held.items() if is_dead[key] and live.isdisjoint(found)]
    kept = {resource for key in held.keys() - gone for resource in held[key]} | live
    aside.tracked.update((key, state.tracked[key]) for key in gone)
    aside.statuses.update(item for item in state.statuses.items() if item[0] not in kept)
    state.unset(gone)
    state.statuses = {key: status for key, status in state.statuses.items() if key in kept}


@memoized
def _last_mentions(index: ModuleIndex, _: None) -> dict[str, int]:
    """Give the offset of each word's last mention. A function may read a name at any time."""
    text, last = index.module.text, dict[str, int]()
    for word in _WORD.finditer(text):
        is_deferred = index.module.outline.definition_at(word.start()) is not None
        last[word[0]] = len(text) if is_deferred else max(word.start(), last.get(word[0], 0))
    return last


def _is_used_by_a_function(index: ModuleIndex, name: str) -> bool:
    if _last_mentions(index, None).get(name) != len(index.module.text):
        return False
    around = map(index.module.outline.definition_at, index.module.mentions(name))
    return any(found and not index.binds(found, name) for found in around)
