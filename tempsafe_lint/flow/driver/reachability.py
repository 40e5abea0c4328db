"""Tell from what surrounds a definition whether Windows ever runs it."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.flow.core import conditions
from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import TRUE, Items, Test, Value, name_of, options_of
from tempsafe_lint.flow.driver import constants
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.flow.language import expressions, statements
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.library.calls import SET_UP
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.outline import Definition, Range
from tempsafe_lint.source.syntax import callee_name, dotted_name, literal_text

_ABOUT_PLATFORMS = re.compile(r"(?i)win|posix|linux|unix|platform|os\.name|mac|hasattr\(os")
_ABOUT_VERSIONS = re.compile(r"skip.*(?:version_info|PY[23])")
_ALWAYS_SKIPS = Test("skips", (TRUE,))
_SKIP_ALWAYS = frozenset({"unittest.skip", "pytest.mark.skip"})
_IMPORT_OR_SKIP = ("importorskip", "import_module")
_SKIPS = re.compile(r"(?i)skip|xfail|only|require|win|posix|unix|linux")
_STOPS = re.compile(r"\b(?:raise|exit|skip|skipTest)\b")
_IF_LINE = re.compile(r"if [^\n]*")
_FIRST_IF = re.compile(r'[\s"]*(?:super\(.*\s*)?if\b')


def _may_be_about_platforms(index: ModuleIndex, where: Range) -> bool:
    """Look for a platform's word in some code, and in the constants and functions that it names."""
    module = index.module
    pending, seen = [where], set[str]()
    for start, end in pending:  # it grows
        hits = _ABOUT_PLATFORMS.finditer(module.text, start, end)
        if index.everything or any(module.code[hit.start()] != " " for hit in hits):
            return True
        for name in module.words(start, end) - seen:
            seen.add(name)
            pending += module.assignments(None).get(name, ())
            function = module.outline.top_level.get(name)
            if (
                function
                and not function.is_class
                and index.relevance.may(function, Effect.GIVES_THE_PLATFORM)
            ):
                return True
    return False


@memoized
def _module_asks_the_platform(index: ModuleIndex, _: None) -> bool:
    tests = (hit.span() for hit in _IF_LINE.finditer(index.module.code))
    return any(_ABOUT_PLATFORMS.search(index.module.code, *where) for where in tests)


def _needs_posix(index: ModuleIndex, function: Definition) -> bool:
    """Whether a function forks, or selects on pipes: on Windows, `select` takes only sockets."""
    said = index.words_in(function)
    wanted = (
        {"os.fork"}
        if "fork" in said
        else {"select.select"}
        if said >= {"select", "PIPE"}
        else set()
    )
    calls = index.facts(function).calls if wanted else ()
    return any(index.meaning(dotted_name(call.func)) in wanted for call in calls)


def _on_windows() -> State:
    state = State()
    state.facts = {platforms.WINDOWS: True}
    return state


def _module_runs_on_windows(index: ModuleIndex) -> bool:
    module = index.module
    needed = [e.target for e in module.all_imports if e.unconditional]
    offsets = (at for name in _IMPORT_OR_SKIP for at in module.mentions(name))
    for _, facts in index.facts_around(
        at for at in offsets if not module.outline.definition_at(at)
    ):
        calls = facts.calls if isinstance(facts.site.node, cst.SimpleStatementLine) else ()
        needed += [
            literal_text(c.args[0].value)
            for c in calls
            if c.args and callee_name(c) in _IMPORT_OR_SKIP
        ]
    if any(map(platforms.is_posix_only, needed)):
        return False
    if "pytestmark" in module.code and _skips(index, index.names.assigned("pytestmark", None)):
        return False
    if "\nif " not in module.code and "\nassert " not in module.code:
        return True
    return not any(_stops_windows(index, where) for where in module.outline.statements)


def _stops_windows(index: ModuleIndex, where: Range) -> bool:
    start, end = where
    code = index.module.code
    first = start + index.module.outline.indent(start)
    is_guard = code.startswith("assert ", first) or (
        code.startswith("if ", first) and _STOPS.search(code, start, end)
    )
    if not is_guard or not _may_be_about_platforms(
        index, (start, index.module.outline.line_end(start))
    ):
        return False
    m = Interpreter(index, None)
    m.frame = Frame(index.module.parse(start, end), None, role="module")
    ends = statements.run(m, [_on_windows()], m.frame.fragment.body)
    if any(state.windows and not state.exit for state in ends):
        return False
    return any(not state.exit for state in statements.run(m, [State()], m.frame.fragment.body))


def runs_on_windows(index: ModuleIndex, definition: Definition | None) -> bool:
    if definition is None:
        return _module_runs_on_windows(index)
    module = index.module
    if not definition.is_class and _needs_posix(index, definition):
        return False
    if _is_on_another_branch(index, definition) or platforms.names_another(definition.name):
        return False
    if definition.is_class and _set_up_skips(index, definition):
        return False
    for where in module.outline.decorators(definition):
        name = module.code[where[0] : where[1]].partition("(")[0].strip()
        if (_SKIPS.search(name) or _may_be_about_platforms(index, where)) and _decorator_skips(
            index, where, name
        ):
            return False
    return not _is_only_called_elsewhere(index, definition)


@memoized
def never_runs(index: ModuleIndex, function: Definition) -> bool:
    """Whether a test, or its class, is skipped always or on every Python 3."""
    index = index.at(function.path)
    for definition in filter(None, (function, function.owner)):
        marks = map(index.meaning, roles.spelled_decorators(index, definition))
        if not _SKIP_ALWAYS.isdisjoint(marks):
            return True
    for where in (
        at for d in (function, function.owner) if d for at in index.module.outline.decorators(d)
    ):
        is_about_versions = _ABOUT_VERSIONS.search(index.module.code, *where)
        if is_about_versions and constants.evaluate(index, where, None, True) == _ALWAYS_SKIPS:
            return True
    return False


def _is_on_another_branch(index: ModuleIndex, definition: Definition) -> bool:
    return any(
        _may_be_about_platforms(index, where) and _never(index, where, outcome)
        for where, outcome in index.module.outline.enclosing_tests(definition)
    )


def _set_up_skips(index: ModuleIndex, owner: Definition) -> bool:
    """Whether a test case's `setUp` starts by skipping on Windows."""
    module = index.module
    for method in filter(None, (index.classes.method(owner, name) for name in SET_UP)):
        start = module.outline.line_end(method.start)
        if guard := _FIRST_IF.match(module.code, start):
            line = module.code.rfind("\n", 0, guard.end()) + 1
            if _stops_windows(index, (line, module.outline.block_end(line))):
                return True
    return False


def _is_only_called_elsewhere(index: ModuleIndex, function: Definition) -> bool:
    """Whether each call of a private helper is under a test that Windows fails."""
    module = index.module
    if not function.is_private or not _module_asks_the_platform(index, None):
        return False
    lines = {module.code.rfind("\n", 0, offset) + 1 for offset in module.mentions(function.name)}
    calls = [
        Definition("", False, line, line, module.outline.definition_at(line))
        for line in lines - {function.start}
    ]
    return bool(calls) and all(_is_on_another_branch(index, call) for call in calls)


def _decorator_skips(index: ModuleIndex, where: Range, name: str) -> bool:
    if platforms.decorator_excludes_windows(name.rpartition(".")[2]):
        return True
    if "(" not in index.module.code[where[0] : where[1]]:
        return _skips(index, constants.evaluate(index, where, None, expression=True))
    if not _may_be_about_platforms(index, where):
        return False
    return all(_skips(index, value) for value in _values_on_windows(index, where))


def _skips(index: ModuleIndex, marks: Value | None) -> bool:
    """Whether one of these test marks surely skips on Windows."""
    listed = marks.values if isinstance(marks, Items) else (marks,) if marks else ()
    for mark in (option for value in listed for option in options_of(value)):
        if isinstance(mark, Test) and mark.operator == "skips":
            m = Interpreter(index, None)
            outcomes = m.explore(_on_windows(), lambda: conditions.decide(m, mark.operands[0]))  # noqa: B023
            if all(skipped for _, skipped in outcomes):
                return True
        elif platforms.decorator_excludes_windows(name_of(mark)):
            return True
    return False


def _values_on_windows(index: ModuleIndex, where: Range) -> list[Value | None]:
    m = Interpreter(index, None)
    try:
        m.frame = Frame(index.module.parse(*where, expression=True), None, role="module")
    except CannotAnalyse:
        return [None]
    outcomes = m.explore(
        _on_windows(), lambda: expressions.evaluate(m, m.frame.fragment.expression)
    )
    return [value for _, value in outcomes] or [None]


def _never(index: ModuleIndex, where: Range, outcome: bool) -> bool:
    """Whether a test never has this outcome on Windows."""
    return all(
        value and _skips(index, Test("skips", (conditions.negation(value) if outcome else value,)))
        for value in _values_on_windows(index, where)
    )
