"""What a function is, by its decorators and its name: a test, a fixture, a command, a manager."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.flow.domain.frames import Role
from tempsafe_lint.flow.index.facts import Facts
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import CLASS_TEAR_DOWN, TEAR_DOWN, TEST_CLEANUPS
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import dotted_name

_DECORATOR = re.compile(r"\s*([\w.]+)")
_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})
_TRANSPARENT = _MANAGERS | {"staticmethod", "classmethod", "property", "wraps", "override", "final"}
PROPERTIES = frozenset({"property", "cached_property"})
_COMMANDS = frozenset({"command", "option", "argument", "callback", "group"})
_COMMAND_RUNNERS = ("typer.run", "fire.Fire")
_COMMAND_PARAMETERS = ("typer.Option", "typer.Argument")


def is_test(function: Definition) -> bool:
    """Whether a test runner calls this function."""
    return function.name.startswith("test")


def is_test_code(function: Definition | None) -> bool:
    """Whether a function is a test, or lies in one or in a class of tests."""
    return function is not None and words.TEST(function.dotted_name)


def is_run_as_a_test(index: ModuleIndex, scope: Definition | None) -> bool:
    """Whether a definition is, or lies in, a test function, a fixture or a class of tests."""
    outer = scope.outermost if scope else None
    if outer and outer.is_class:
        return outer.name.startswith("Test") or index.classes.is_a_test_case(outer)
    return outer is not None and (outer.name.startswith("test_") or role(index, outer) == "fixture")


def spelled_decorators(index: ModuleIndex, definition: Definition) -> list[str]:
    """Give the dotted name with which each decorator starts, or "" if it has none."""
    module = index.at(definition.path).module
    found = (_DECORATOR.match(module.code, *at) for at in module.outline.decorators(definition))
    return [name[1] if name else "" for name in found]


@memoized
def decorators(index: ModuleIndex, definition: Definition) -> frozenset[str]:
    """Give the last part of each decorator's name."""
    meanings = map(index.at(definition.path).meaning, spelled_decorators(index, definition))
    return frozenset(dotted.rpartition(".")[2] for dotted in meanings if dotted)


def decorator_calls(index: ModuleIndex, definition: Definition) -> list[cst.Call]:
    """Parse those of its decorators that have arguments."""
    module = index.at(definition.path).module
    parsed = (module.parse(*at, expression=True) for at in module.outline.decorators(definition))
    return [node for fragment in parsed if isinstance(node := fragment.expression, cst.Call)]


def role(index: ModuleIndex, function: Definition) -> Role:
    names = decorators(index, function)
    if names & _MANAGERS:
        return "manager"
    return "fixture" if names & {"fixture", "yield_fixture"} else "function"


def is_wrapped(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether a decorator that is not known stands between a function and its callers."""
    return function is not None and not decorators(index, function) <= _TRANSPARENT


def has_an_own_decorator(index: ModuleIndex, function: Definition) -> bool:
    """Whether the project has written one of a function's decorators."""
    index = index.at(function.path)
    return any(
        name in index.module.outline.top_level
        or index.project.definition(index.imported(index.meaning(name)))
        for name in filter(None, spelled_decorators(index, function))
    )


@memoized
def is_command(index: ModuleIndex, function: Definition) -> bool:
    """Whether click, typer or fire gives a function its arguments from the command line."""
    index = index.at(function.path)
    if decorators(index, function) & _COMMANDS:
        return True
    if not any(name in index.module.code for name in ("typer", "fire")):
        return False
    header = Facts(index.site_of(function).at(_function_node(index, function).params))
    return any(
        index.meaning(dotted_name(c.func)) in _COMMAND_PARAMETERS for c in header.calls
    ) or any(
        index.meaning(dotted_name(call.func)) in _COMMAND_RUNNERS
        and any(dotted_name(given.value) == function.name for given in call.args)
        for _, facts in index.facts_around(index.module.mentions(function.name))
        for call in facts.calls
    )


def _function_node(index: ModuleIndex, function: Definition) -> cst.FunctionDef:
    return cst.ensure_type(index.site_of(function).node, cst.FunctionDef)


def has_tear_down(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether a test runner, or the end of the process, may run more of the module afterwards."""
    words_used = index.module.words(0, len(index.module.code))
    ends = {
        *TEAR_DOWN,
        *CLASS_TEAR_DOWN,
        *TEST_CLEANUPS,
        "tearDownModule",
        "teardown_module",
        "teardown_function",
        "fixture",
    }
    is_run = function is not None and is_test_code(function)
    return "atexit" in words_used or (is_run and not ends.isdisjoint(words_used))
