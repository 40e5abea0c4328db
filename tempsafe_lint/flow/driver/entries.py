"""Choose where the interpreter starts, and run each such entry to a trace."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import TypeVar

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.driver import constants, reachability, scenarios
from tempsafe_lint.flow.index.module_index import Evaluator, ModuleIndex
from tempsafe_lint.flow.language import statements
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.library.calls import PROMPTS
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition, Range
from tempsafe_lint.source.triggers import Triggers

T = TypeVar("T")

_WORD = re.compile(r"[^\W\d]\w*")
_BOUND = re.compile(r"(\w+)[ \t]*(?:,[\w, \t]*)?\+?=(?!=)|\bas[ \t]+(\w+)")
_ASKS = {name.rpartition(".")[2] for name in PROMPTS}
_COMMON = {"os", "path", "True", "False"}


def index_of(
    module: Module, settings: Settings, triggers: Triggers, *, everything: bool = False
) -> ModuleIndex:
    evaluator = Evaluator(constants.evaluate, reachability.runs_on_windows)
    return ModuleIndex(module, settings, triggers, evaluator, everything=everything)


def traces(index: ModuleIndex) -> Iterator[Trace]:
    """Run the definitions that can lead to a finding or, to check that choice, all of them."""
    outline = index.module.outline
    offsets = list(index.relevance.triggers)
    wanted = dict.fromkeys(map(outline.definition_at, offsets))
    for function in dict.fromkeys(map(outline.definition_at, index.relevance.file_removals)):
        if function and index.relevance.may_remove_what_it_holds(function):
            wanted[function] = None
    if index.everything:
        wanted.update(dict.fromkeys(outline.definitions))
    in_order = sorted((found for found in wanted if found), key=lambda found: found.start)
    pending = sorted(index.relevance.callees_first(in_order), key=partial(_order, index))
    done: set[Definition] = set()
    pending.reverse()
    while pending:
        definition = pending.pop()
        if definition.is_class:
            yield from _class_body(index, definition)
        elif definition not in done:
            scenario = run_entry(index, definition)
            yield scenario.m.trace
            done |= scenario.covered
            for exporter in scenario.exporters:
                callers = index.callers(exporter)
                pending.extend(c for c in reversed(callers) if c and c not in wanted)
                wanted.update(dict.fromkeys(callers))
                offsets.extend(index.module.mentions(exporter.name) if None in callers else ())
        if definition.name == "__del__" and definition.owner and not definition.is_class:
            yield scenarios.finaliser(index, definition)
    if None in wanted or index.everything:
        yield _with_needed_helpers(index, partial(_module_body, index, offsets))


def run_entry(index: ModuleIndex, function: Definition) -> scenarios.Scenario:
    """Run one function, and the methods that may follow it."""
    return _with_needed_helpers(index, partial(scenarios.run, index, function))


def _with_needed_helpers(index: ModuleIndex, run: Callable[[], T]) -> T:
    """Run again as long as a run finds that it has skipped a helper whose result matters."""
    while True:
        count = len(index.relevance.needed)
        result = run()
        if len(index.relevance.needed) == count:
            return result


def _order(index: ModuleIndex, definition: Definition) -> bool:
    """Put initialisers first: their scenarios run other methods with more knowledge."""
    initialisers = index.classes.initialisers(definition.owner) if definition.owner else []
    return definition not in initialisers


def _class_body(index: ModuleIndex, owner: Definition) -> Iterator[Trace]:
    """Run the assignments in a class's body. Whatever they make, the class keeps."""
    for lines in index.module.assignments(owner).values():
        for line in lines:
            if index.everything or any(line[0] <= at < line[1] for at in index.relevance.triggers):
                m = Interpreter(index, owner)
                m.frame = Frame(index.module.parse(*line), owner, functions=(None,), role="module")
                statements.run(m, [State()], m.frame.fragment.body)
                m.trace.path_escaped.update(m.trace.resources)
                yield m.trace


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
            live.update(a or b for a, b in _BOUND.findall(module.code, start, end))
    return found


def _module_body(index: ModuleIndex, offsets: list[int]) -> Trace:
    module = index.module
    m = Interpreter(index, None)
    states = [State()]
    states[0].windows = index.runs_on_windows(None)
    relevant = _relevant_statements(index, offsets)
    for _, stretch in groupby(relevant, lambda where: module.outline.count_before(where[0])):
        ranges = list(stretch)  # no definition lies between them, so they are parsed as one
        fragment = module.parse(ranges[0][0], ranges[-1][1])
        m.frame = m.module_frame = m.module_frame or Frame(
            fragment, None, (), (None,), role="module"
        )
        m.frame.fragment = fragment
        states = statements.run(m, states, fragment.body)

    def finish() -> None:
        for key, value in {**m.state.names, **m.state.tracked}.items():
            name = str(key[1])
            if key[0] is m.frame and (name.isupper() or _is_used_by_a_function(index, name)):
                lifetimes.escape(m, value, paths_too=True)

    m.trace.ends = m.each(states, finish) if m.trace.resources else []
    return m.trace


def _is_used_by_a_function(index: ModuleIndex, name: str) -> bool:
    around = map(index.module.outline.definition_at, index.module.mentions(name))
    return any(found and not index.binds(found, name) for found in around)
