"""Choose where the interpreter starts, and run each such entry to a trace."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.driver import constants, module_body, reachability, scenarios
from tempsafe_lint.flow.index.module_index import Evaluator, ModuleIndex
from tempsafe_lint.flow.language import statements
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.project.offers import IMPLICIT_METHODS
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.triggers import Triggers

T = TypeVar("T")


def index_of(
    module: Module, settings: Settings, triggers: Triggers, *, everything: bool = False
) -> ModuleIndex:
    evaluator = Evaluator(constants.evaluate, reachability.runs_on_windows)
    return ModuleIndex(module, settings, triggers, evaluator, everything=everything)


def traces(index: ModuleIndex) -> Iterator[Trace]:
    """Run the definitions that can lead to a finding or, to check that choice, all of them."""
    outline = index.module.outline
    offsets = [*index.relevance.triggers, *index.relevance.lone_removals]
    wanted = dict.fromkeys(map(outline.definition_at, offsets))
    for function in dict.fromkeys(map(outline.definition_at, index.relevance.file_removals)):
        if (
            function
            and index.relevance.triggers
            and index.relevance.may_remove_what_it_holds(function)
        ):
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
    for heir, initialiser in _inherited_initialisers(index):
        yield _with_needed_helpers(index, partial(scenarios.run, index, initialiser, heir)).m.trace
    if None in wanted or index.everything:
        yield _with_needed_helpers(index, partial(module_body.run, index, offsets))


def _inherited_initialisers(index: ModuleIndex) -> Iterator[tuple[Definition, Definition]]:
    """Yield the classes whose methods start with what a base class has set up, and its method."""
    classes, module = index.classes, index.module
    sets_up = set(index.relevance.borrowed)
    for heir in (found for found in module.outline.definitions if found.is_class):
        if not sets_up.isdisjoint(base.rpartition(".")[2] for base in classes.bases(heir)):
            sets_up.add(heir.name)
            for method in classes.initialisers(heir):
                if method.owner is not heir and index.project.offers(method):
                    yield heir, method
        elif index.relevance.is_triggered(heir) and any(
            map(index.project.offers, filter(None, map(heir.children.get, IMPLICIT_METHODS)))
        ):
            sets_up.add(heir.name)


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
