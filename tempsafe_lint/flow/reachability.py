"""Tell from what surrounds a definition whether Windows ever runs it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tempsafe_lint.flow import conditions, expressions, platforms, statements
from tempsafe_lint.flow.machine import Frame, Machine
from tempsafe_lint.flow.state import State
from tempsafe_lint.flow.values import Items, Test, Value, name_of, options_of
from tempsafe_lint.library.calls import SET_UP
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.outline import Definition, Range

if TYPE_CHECKING:
    from tempsafe_lint.flow.program import Program

_ABOUT_PLATFORMS = re.compile(r"(?i)win|posix|linux|unix|platform|os\.name|mac|hasattr\(os")
_SKIPS = re.compile(r"(?i)skip|xfail|only|require|win|posix|unix|linux")
_STOPS = re.compile(r"\b(?:raise|exit|skip|skipTest)\b")
_FIRST_IF = re.compile(r'[\s"]*(?:super\(.*\s*)?if\b')
_IMPORT_OR_SKIP = re.compile(r"""^\S.*(?:importorskip|import_module)\(["'](\w+)""", re.MULTILINE)
_LONGEST_GUARD = 1000


def _on_windows() -> State:
    state = State()
    state.facts = {platforms.WINDOWS: True}
    return state


def module_runs_on_windows(program: Program) -> bool:
    module = program.module
    needed = [e.target for e in module.all_imports if e.unconditional]
    if "importorskip" in module.code or "import_module" in module.code:
        needed += _IMPORT_OR_SKIP.findall(module.text)
    if any(map(platforms.is_posix_only, needed)):
        return False
    if "pytestmark" in module.code and _skips(program, program.names.assigned("pytestmark", None)):
        return False
    if "\nif " not in module.code and "\nassert " not in module.code:
        return True
    return not any(_stops_windows(program, where) for where in module.outline.statements)


def _stops_windows(program: Program, where: Range) -> bool:
    start, end = where
    code = program.module.code
    first = start + program.module.outline.indent(start)
    is_guard = code.startswith("assert ", first) or (
        code.startswith("if ", first) and _STOPS.search(code, start, end)
    )
    test = program.module.text[start : code.find("\n", start)]
    if not is_guard or end - start > _LONGEST_GUARD or not _ABOUT_PLATFORMS.search(test):
        return False
    m = Machine(program, None)
    m.frame = Frame(program.module.parse(start, end), None, role="module")
    ends = statements.run(m, [_on_windows()], m.frame.piece.body)
    return not any(state.windows and not state.exit for state in ends)


def runs_on_windows(program: Program, definition: Definition) -> bool:
    module = program.module
    if (
        not definition.is_class
        and module.text.find("os.fork(", definition.start, definition.end) >= 0
    ):
        return False
    if _is_on_another_branch(program, definition) or platforms.names_another(definition.name):
        return False
    if definition.is_class and _set_up_skips(program, definition):
        return False
    for where in module.outline.decorators(definition):
        name = module.code[where[0] : where[1]].partition("(")[0].strip()
        if _SKIPS.search(name) and _decorator_skips(program, where, name):
            return False
    return not _is_only_called_elsewhere(program, definition)


def _is_on_another_branch(program: Program, definition: Definition) -> bool:
    return any(
        _ABOUT_PLATFORMS.search(program.module.text, *where) and _never(program, where, outcome)
        for where, outcome in program.module.outline.enclosing_tests(definition)
    )


def _set_up_skips(program: Program, owner: Definition) -> bool:
    """Whether a test case's `setUp` starts by skipping on Windows."""
    module = program.module
    for method in filter(None, (program.classes.method(owner, name) for name in SET_UP)):
        start = module.outline.line_end(method.start)
        if guard := _FIRST_IF.match(module.code, start):
            line = module.code.rfind("\n", 0, guard.end()) + 1
            if _stops_windows(program, (line, module.outline.block_end(line))):
                return True
    return False


def _is_only_called_elsewhere(program: Program, function: Definition) -> bool:
    """Whether each call of a private helper is under a test that Windows fails."""
    module = program.module
    is_private = function.name.startswith("_") and not function.name.endswith("__")
    if not is_private or not ("platform" in module.code or "os.name" in module.code):
        return False
    lines = {module.code.rfind("\n", 0, offset) + 1 for offset in module.mentions(function.name)}
    calls = [
        Definition("", False, line, line, module.outline.definition_at(line))
        for line in lines - {function.start}
    ]
    return bool(calls) and all(_is_on_another_branch(program, call) for call in calls)


def _decorator_skips(program: Program, where: Range, name: str) -> bool:
    if platforms.decorator_excludes_windows(name.rpartition(".")[2]):
        return True
    if "(" not in program.module.code[where[0] : where[1]]:
        return _skips(program, program.names.evaluate(where, None, expression=True))
    if not _ABOUT_PLATFORMS.search(program.module.text, *where):
        return False
    return all(_skips(program, value) for value in _values_on_windows(program, where))


def _skips(program: Program, marks: Value | None) -> bool:
    """Whether one of these test marks surely skips on Windows."""
    listed = marks.values if isinstance(marks, Items) else (marks,) if marks else ()
    for mark in (option for value in listed for option in options_of(value)):
        if isinstance(mark, Test) and mark.operator == "skips":
            m = Machine(program, None)
            outcomes = m.explore(_on_windows(), lambda: conditions.decide(m, mark.operands[0]))  # noqa: B023
            if all(skipped for _, skipped in outcomes):
                return True
        elif platforms.decorator_excludes_windows(name_of(mark)):
            return True
    return False


def _values_on_windows(program: Program, where: Range) -> list[Value | None]:
    m = Machine(program, None)
    try:
        m.frame = Frame(program.module.parse(*where, expression=True), None, role="module")
    except CannotAnalyse:
        return [None]
    outcomes = m.explore(_on_windows(), lambda: expressions.evaluate(m, m.frame.piece.expression))
    return [value for _, value in outcomes] or [None]


def _never(program: Program, where: Range, outcome: bool) -> bool:
    """Whether a test never has this outcome on Windows."""
    return all(
        value
        and _skips(program, Test("skips", (conditions.negation(value) if outcome else value,)))
        for value in _values_on_windows(program, where)
    )
