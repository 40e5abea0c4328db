"""Choose where the interpreter starts, and run each such entry to a trace."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from tempsafe_lint.flow import lifetimes, scenarios, statements
from tempsafe_lint.flow.events import Trace
from tempsafe_lint.flow.machine import Frame, Machine
from tempsafe_lint.flow.program import Program
from tempsafe_lint.flow.state import State
from tempsafe_lint.source.outline import Definition, Range

_WORD = re.compile(r"[^\W\d]\w*")
_BOUND = re.compile(r"(\w+)[ \t]*(?:,[\w, \t]*)?\+?=(?!=)|\bas[ \t]+(\w+)")
_COMMON = {"os", "path", "True", "False"}


def traces(program: Program, *, everything: bool = False) -> Iterator[Trace]:
    """Run the definitions that can lead to a finding or, to check that choice, all of them."""
    outline = program.module.outline
    offsets = list(program.relevance.triggers)
    wanted = dict.fromkeys(map(outline.definition_at, offsets))
    for function in dict.fromkeys(map(outline.definition_at, program.relevance.file_removals)):
        if function and program.relevance.may_remove_what_it_holds(function):
            wanted[function] = None
    if everything:
        wanted.update(dict.fromkeys(outline.definitions))
    pending = sorted((found for found in wanted if found), key=partial(_order, program))
    done: set[Definition] = set()
    for definition in pending:  # it grows
        if definition.is_class:
            yield from _class_body(program, definition)
        elif definition not in done:
            scenario = scenarios.Scenario(program, definition)
            yield scenario.run()
            done |= scenario.covered
            for exporter in scenario.exporters:
                callers = program.callers(exporter)
                pending.extend(c for c in callers if c and c not in wanted)
                wanted.update(dict.fromkeys(callers))
                offsets.extend(program.module.mentions(exporter.name) if None in callers else ())
        if definition.name == "__del__" and definition.owner:
            yield scenarios.finaliser(program, definition)
    if None in wanted or everything:
        yield _module_body(program, offsets)


def _order(program: Program, definition: Definition) -> tuple[bool, int]:
    """Put initialisers first: their scenarios run other methods with more knowledge."""
    initialisers = program.classes.initialisers(definition.owner) if definition.owner else []
    return definition not in initialisers, definition.start


def _class_body(program: Program, owner: Definition) -> Iterator[Trace]:
    """Run the assignments in a class's body. Whatever they make, the class keeps."""
    for lines in program.module.assignments(owner).values():
        for line in lines:
            if any(line[0] <= offset < line[1] for offset in program.relevance.triggers):
                m = Machine(program, owner)
                m.frame = Frame(
                    program.module.parse(*line), owner, functions=(None,), role="module"
                )
                statements.run(m, [State()], m.frame.piece.body)
                m.trace.handed_on.update(m.trace.resources)
                yield m.trace


def _relevant_statements(program: Program, offsets: list[int]) -> list[Range]:
    """Find the top-level statements with a trigger, and the later ones that use their names."""
    module = program.module
    starts = sorted(offset for offset in offsets if not module.outline.definition_at(offset))
    live = {"chdir"}
    lines = (
        module.code[o : module.code.find("\n", o)]
        for o in program.relevance.tree_removals
        if o in starts
    )
    removed = {word for line in lines for word in _WORD.findall(line)} - _COMMON
    found: list[Range] = []
    for start, end in module.outline.statements:
        is_triggered = False
        while starts and starts[0] < end:
            is_triggered |= starts.pop(0) >= start
        reads_arguments = module.code.find("argv", start, end) >= 0
        is_guard = (reads_arguments or module.code.startswith(("if ", "assert "), start)) and starts
        is_triggered |= bool(is_guard) and not removed.isdisjoint(
            _WORD.findall(module.code, start, end)
        )
        if is_triggered or (found and not live.isdisjoint(_WORD.findall(module.text, start, end))):
            found.append((start, end))
            live.update(a or b for a, b in _BOUND.findall(module.code, start, end))
    return found


def _module_body(program: Program, offsets: list[int]) -> Trace:
    module = program.module
    m = Machine(program, None)
    states = [State()]
    states[0].windows = program.runs_on_windows(None)
    relevant = _relevant_statements(program, offsets)
    for _, stretch in groupby(relevant, lambda where: module.outline.count_before(where[0])):
        ranges = list(stretch)  # no definition lies between them, so they are parsed as one
        piece = module.parse(ranges[0][0], ranges[-1][1])
        m.frame = m.module_frame = m.module_frame or Frame(piece, None, (), (None,), role="module")
        m.frame.piece = piece
        states = statements.run(m, states, piece.body)

    def finish() -> None:
        for key, value in {**m.state.names, **m.state.tracked}.items():
            name = str(key[1])
            if key[0] is m.frame and (name.isupper() or _is_used_by_a_function(program, name)):
                lifetimes.hand_on(m, value, paths_too=True)

    m.trace.ends = m.each(states, finish) if m.trace.resources else []
    return m.trace


def _is_used_by_a_function(program: Program, name: str) -> bool:
    around = map(program.module.outline.definition_at, program.module.mentions(name))
    return any(found and name not in program.bound_in(found) for found in around) or bool(
        re.search(rf"global[\w, \t]*\b{re.escape(name)}\b", program.module.code)
    )
