"""Whether code of this module may go on after a function has returned, or has raised."""

from __future__ import annotations

import re
from itertools import takewhile

import libcst as cst

from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, scope_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import callee_name

_GUARDS = frozenset({"try", "with", "lambda"})
_RELEASES = ("close", "cleanup")
_ONLY_CLEAN_UP = frozenset({*_RELEASES, "os.unlink", "unlink", "pathlib.Path", "os.chdir"})
_CATCHING_DECORATORS = ("expectedFailure", "xfail")
_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod"})
_RESUMED = frozenset({"async", "yield"})
_CALLED = re.compile(r"\w+\(")
_MEMBER = re.compile(r"\w+(?:\.\w+)*")
_DESCRIBES_TESTS = re.compile(
    r"unittest(?:\.(?:\w*TestCase|mock|skip\w*|SkipTest|expectedFailure)\b.*)?|pytest(?!\.main).*"
)
_LAST_LINE = re.compile(r"(?:unittest\.)?main\((?:verbosity=\d)?\)\s*")
_RUNNER_HOOK = re.compile(r"run|debug|doCleanups|_call[A-Z]\w+|__(?!init__)\w+__")


def _uses(index: ModuleIndex, function: Definition) -> list[int]:
    """Find the mentions of a function or a class, outside its header."""
    mentions = index.module.mentions(function.name)
    return [at for at in mentions if not _is_in_header(index, function, at)]


def is_called(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether the module names a function, also in a string, or gives it to other code."""
    if function is None:
        return False
    is_a_hook = function.name.lower().startswith(("setup", "teardown", "load_tests", "pytest_"))
    return (
        bool(_uses(index, function))
        or _is_called_unseen(index, function)
        or is_a_hook
        or _is_called_in_a_string(index, function)
    )


def _is_called_in_a_string(index: ModuleIndex, function: Definition) -> bool:
    """Whether a string calls a function, as a doctest does, or gives its name outside `__all__`."""
    module, name = index.module, function.name
    hits = re.finditer(
        rf"""\b{name} *\(|[.:"']{name}["']|__main__(?:[.:]|\\n)[\w.]*{name}\b""", module.text
    )
    exports = module.assignments(None).get("__all__", ())
    strings = (hit.start() for hit in hits if module.code[hit.start()] == '"')
    return any(not any(start <= at < end for start, end in exports) for at in strings)


def _is_called_unseen(index: ModuleIndex, function: Definition) -> bool:
    """Only the callers of an undecorated function are known, and that of a test."""
    if function.name.startswith(("test", "setUp", "tearDown")):
        return not _is_left_to_a_runner(index, function)
    if function.owner:
        return True
    if roles.role(index, function) == "function":
        return bool(roles.decorators(index, function))
    return not _has_only_imported_decorators(index, function)


def _is_left_to_a_runner(index: ModuleIndex, test: Definition) -> bool:
    """Whether the module only defines a test, and so cannot see how it has ended."""
    if _may_run_its_tests(index, None) or not _has_only_imported_decorators(index, test):
        return False
    return not test.owner or _is_only_defined(index, test.owner)


@memoized
def _is_only_defined(index: ModuleIndex, case: Definition) -> bool:
    """Whether a class and its kin take no part in the run, and are named only by one another."""
    module, lineage = index.module, index.classes.lineage
    classes = (found for found in module.outline.definitions if found.is_class)
    heirs = [kind for kind in classes if case in lineage(kind)]
    kin = {kind for heir in heirs for kind in lineage(heir) if not index.is_foreign(kind)}
    if any(_RUNNER_HOOK.fullmatch(name) for kind in kin for name in kind.children):
        return False
    return all(_has_only_imported_decorators(index, kind) for kind in kin) and all(
        module.code.endswith("super(", 0, at) or any(_is_in_header(index, k, at) for k in heirs)
        for heir in heirs
        for at in _uses(index, heir)
    )


@memoized
def _may_run_its_tests(index: ModuleIndex, _: None) -> bool:
    """Whether a module asks more of a test library than to describe tests, and `main()` at last."""
    module = index.module
    lines = {(entry.offset, module.outline.line_end(entry.offset)) for entry in module.all_imports}
    names = {e.name for e in module.all_imports if e.target.startswith(("unittest", "pytest"))}
    for at in (at for name in names - {"*"} for at in module.mentions(name)):
        member = _MEMBER.match(module.code, at)
        if not member or module.code[at - 1] == "." or any(a <= at < b for a, b in lines):
            continue
        is_last = _LAST_LINE.fullmatch(module.code, at)
        if not is_last and not _DESCRIBES_TESTS.fullmatch(index.meaning(member[0])):
            return True
    return "*" in names or "load_tests" in module.outline.top_level


def _has_only_imported_decorators(index: ModuleIndex, definition: Definition) -> bool:
    """Whether no decorator gives it to the module's code, or expects it to fail."""
    roots = (name.partition(".")[0] for name in roles.spelled_decorators(index, definition))
    return roles.decorators(index, definition).isdisjoint(_CATCHING_DECORATORS) and all(
        root in index.module.imports or root in _PLAIN_DECORATORS for root in roots
    )


def may_be_caught(index: ModuleIndex, site: Site) -> bool:
    """Whether code of this module may run while, or after, an exception from `site` is handled.

    Callers in other modules are taken not to count on what a failed call leaves behind.
    """
    has_a_hook = next(index.module.mentions("excepthook"), None) is not None
    return (
        has_a_hook
        or _is_guarded(index, site)
        or _has_a_guarded_caller(index, scope_of(index, site).definition)
    )


@memoized
def _has_a_guarded_caller(index: ModuleIndex, first: Definition | None) -> bool:
    outline, pending = index.module.outline, [first] if first else []
    for function in pending:  # it grows
        if _is_called_unseen(index, function) or function.is_class:
            return True
        if _is_called_in_a_string(index, function):
            return True
        if not _RESUMED.isdisjoint(index.words_in(function)) and _uses(index, function):
            return True  # its body runs when some other code resumes it
        for offset in _uses(index, function):
            caller = outline.definition_at(offset)
            where = (caller.start, caller.end) if caller else outline.statement_at(offset)
            if not where or (caller and (caller.is_class or _is_in_header(index, caller, offset))):
                return True  # it runs where the definition stands
            if not _CALLED.match(index.module.text, offset) or not _GUARDS.isdisjoint(
                index.module.words(*where)
            ):
                return True  # it is passed as a value, or the caller may defer or guard it
            if _is_in_a_generator_expression(index, offset):
                return True
            if caller and caller not in pending:
                pending.append(caller)
    return False


def _is_in_a_generator_expression(index: ModuleIndex, offset: int) -> bool:
    return any(
        start <= offset < end
        for _, facts in index.facts_around([offset])
        for start, end in (facts.site.at(node).range for node in facts.find(cst.GeneratorExp))
    )


def _is_in_header(index: ModuleIndex, function: Definition, offset: int) -> bool:
    """The body of a definition may be on its first line, after the colon."""
    if not function.start <= offset < index.module.outline.line_end(function.start):
        return False
    depth = 0
    for character in index.module.code[function.start : offset]:
        depth += (character in "([{") - (character in ")]}")
        if character == ":" and not depth:
            return False
    return True


def _is_guarded(index: ModuleIndex, site: Site) -> bool:
    scope = scope_of(index, site)
    if site.enclosing(cst.Lambda, cst.GeneratorExp):
        return True  # it runs wherever its result is asked for
    for around in takewhile(lambda found: found != scope.root, site.ancestors()):
        node = around.node
        if isinstance(node, cst.Try | cst.TryStar):
            final = around.at(node.finalbody) if node.finalbody else None
            if node.handlers and around.at(node.body).contains(site):
                return True
            if final and not final.contains(site) and not _only_cleans_up(final, scope):
                return True
        elif isinstance(node, cst.With):
            items = (around.at(item.item) for item in node.items)
            entered = (item for item in items if item.range[1] <= site.range[0])
            if not all(map(scope.is_a_plain_file, entered)):
                return True
    return False


def _only_cleans_up(clause: Site, scope: Scope) -> bool:
    """Whether a `finally` lets an exception through, and runs none of the module's own code."""
    own = {found.name for found in scope.index.module.outline.definitions}
    calls = clause.find(cst.Call)
    callees = (scope.callee(clause.at(call)) or callee_name(call) for call in calls)
    closed = (
        clause.at(call.func.value)
        for call in calls
        if isinstance(call.func, cst.Attribute) and callee_name(call) in _RELEASES
    )
    if not all(map(scope.is_a_plain_file, closed)):
        return False  # it may be an exit stack, which runs any callback
    jumps = clause.find(cst.Return, cst.Break, cst.Continue, cst.Raise)
    return not jumps and (_ONLY_CLEAN_UP - own).issuperset(callees)
