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
_ONLY_CLEAN_UP = frozenset({"close", "cleanup", "os.unlink", "unlink", "pathlib.Path", "os.chdir"})
_CATCHING_DECORATORS = ("expectedFailure", "xfail")
_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod"})
_RESUMED = frozenset({"async", "yield"})
_CALLED = re.compile(r"\w+\(")
_RUNS_TESTS = re.compile(
    r"\b(?:TextTestRunner|TestResult|load_tests)\b|\bmain\([^()]*\bexit\s*=|\bpytest\.main\b"
)


def _uses(index: ModuleIndex, function: Definition) -> list[int]:
    """Find the mentions of a function, or of the class whose special method it is."""
    is_special = function.owner and function.name.startswith("__") and function.name.endswith("__")
    named = function.owner if is_special and function.owner else function
    header = index.module.outline.line_end(named.start)
    return [at for at in index.module.mentions(named.name) if not named.start <= at < header]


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
    """Whether a string calls a function, as a doctest does, or gives its place in the module."""
    module, name = index.module, function.name
    hits = re.finditer(rf"\b{name}\(|__main__(?:[.:]|\\n)[\w.]*{name}\b", module.text)
    return any(module.code[hit.start()] == '"' for hit in hits)


def goes_on_after_its_tests(index: ModuleIndex) -> bool:
    """Whether a module runs or collects its own tests, and so may see what they leave."""
    return _goes_on_after_its_tests(index, None)


@memoized
def _goes_on_after_its_tests(index: ModuleIndex, _: None) -> bool:
    return _RUNS_TESTS.search(index.module.code) is not None


def _may_be_a_protocol(index: ModuleIndex, method: Definition) -> bool:
    """Whether the module may give an object to a library that calls this, as `print` does."""
    kinds = (found for found in index.module.outline.definitions if found.is_class)
    heirs = (kind for kind in kinds if method.owner in index.classes.lineage(kind))
    return not method.is_private and any(_uses(index, kind) for kind in heirs)


def _is_called_unseen(index: ModuleIndex, function: Definition) -> bool:
    """Whether a decorator, the language or an imported base class may call a function."""
    decorators, owner = roles.decorators(index, function), function.owner
    if not decorators.isdisjoint((*index.module.outline.top_level, *_CATCHING_DECORATORS)):
        return True
    is_a_test = function.name.startswith("test")
    if (
        decorators - _PLAIN_DECORATORS
        and roles.role(index, function) == "function"
        and not is_a_test
    ):
        return True  # it may be registered
    if owner and function.name.startswith("__") and function.name != "__init__":
        return True
    if function.name.startswith(("test", "setUp", "tearDown")):
        return goes_on_after_its_tests(index)
    if not owner:
        return False
    if function.name != "__init__" and _may_be_a_protocol(index, function):
        return True
    is_looked_up = next(index.module.mentions("getattr"), None) is not None
    return (
        is_looked_up or index.classes.is_borrowed(owner) or bool(index.classes.outside_bases(owner))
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
            if caller and caller not in pending:
                pending.append(caller)
    return False


def _is_in_header(index: ModuleIndex, function: Definition, offset: int) -> bool:
    return offset < index.module.outline.line_end(function.start)


def _is_guarded(index: ModuleIndex, site: Site) -> bool:
    scope = scope_of(index, site)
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
    callees = (scope.callee(clause.at(call)) or callee_name(call) for call in clause.find(cst.Call))
    jumps = clause.find(cst.Return, cst.Break, cst.Continue, cst.Raise)
    return not jumps and (_ONLY_CLEAN_UP - own).issuperset(callees)
