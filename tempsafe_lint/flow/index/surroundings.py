"""What other code of the module may have done before a function runs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

import libcst as cst

from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.facts import Facts
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import WINDOWS_ONLY_MODULES
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import (
    callee_name,
    descendants,
    dotted_name,
    identifiers,
    literal_text,
)

_CHANGES_DIRECTORY = frozenset({"chdir", "fchdir", "pushd", "isolated_filesystem", "cd", "cwd"})
_CHANGING_FIXTURES = frozenset({"pytester", "testdir"})
_MAY_CHANGE_DIRECTORY = re.compile(
    r"chdir|pushd|isolated_filesystem|\b(?:cd|cwd|pytester|testdir)\b[(.]"
)
_MAY_MOVE_TEMP_ROOT = [
    re.compile(word) for word in (r"\.tempdir *=", "TMPDIR", """gettempdir["']""")
]
_NAMES_THE_TEMP_ROOT = re.compile(r"/tmp|gettempdir|\.tempdir\b|[\"']TE?MP")
_MAY_MAKE_A_DIRECTORY = re.compile(r"m(?:kdir|akedirs)\(")


@memoized
def changes_directory(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether a function may run in a working directory that the module has chosen."""
    offsets = (hit.start() for hit in _MAY_CHANGE_DIRECTORY.finditer(index.module.code))
    return any(map(_changes_directory, _run_before(index, function, offsets)))


def _changes_directory(facts: Facts) -> bool:
    called = [call for call in facts.calls if not dotted_name(call.func).endswith("Path.cwd")]
    names = {
        *map(callee_name, called),
        *(node.attr.value for node in facts.find(cst.Attribute) if node.attr.value != "cwd"),
    }
    is_a_helper = any("chdir" in name or "pushd" in name for name in names | facts.names)
    return is_a_helper or bool(names & _CHANGES_DIRECTORY or facts.names & _CHANGING_FIXTURES)


@memoized
def moves_temp_root(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether the module may have pointed `gettempdir()` elsewhere, for a function."""
    kinds = index.classes.lineage(function.owner) if function and function.owner else []
    inherited = (m for k in kinds if index.is_foreign(k) for m in index.classes.initialisers(k))
    if any(_sets_up_a_temp_root(index, method) for method in inherited):
        return True
    text = index.module.text
    offsets = (hit.start() for pattern in _MAY_MOVE_TEMP_ROOT for hit in pattern.finditer(text))
    return any(map(_moves_temp_root, _run_before(index, function, offsets)))


@memoized
def _sets_up_a_temp_root(index: ModuleIndex, method: Definition) -> bool:
    """Whether another file's method moves the temp directory, or a function that it calls does."""
    home = index.at(method.path)
    named = filter(words.TEMPORARY, index.words_in(method))
    helpers = (index.project.definition(home.names.resolve(name, None)) for name in named)
    return any(
        _moves_temp_root(index.facts(function))
        for function in (method, *filter(None, helpers))
        if not index.words_in(function).isdisjoint(("tempdir", "environ", "setenv"))
    )


def _moves_temp_root(facts: Facts) -> bool:
    """Look for `tempfile.tempdir = x`, `environ["TMPDIR"] = x`, `setenv` and a mocked getter."""
    if any(dotted_name(store.target.value) != "self" for store in facts.stores.get("tempdir", ())):
        return True
    items = (
        t
        for node in facts.find(cst.Assign)
        for t in targets_of(node)
        if isinstance(t, cst.Subscript)
    )
    keys = [node for item in items for node in descendants(item.slice[0])]
    keys += [
        c.args[0].value
        for c in facts.calls
        if len(c.args) > 1 and not callee_name(c).startswith("get")
    ]
    patched = (literal_text(given.value) for call in facts.calls for given in call.args)
    return "TMPDIR" in map(literal_text, keys) or any(
        name.endswith("gettempdir") for name in patched
    )


def _run_before(
    index: ModuleIndex, function: Definition | None, offsets: Iterable[int]
) -> Iterator[Facts]:
    """Of the code at these offsets, yield what may run before a function.

    That is the top level, the function's own class, fixtures, and its callers and callees.
    """

    def is_near(offset: int) -> bool:
        other = index.module.outline.definition_at(offset)
        if not other or not function or other.outermost is function.outermost:
            return True
        is_a_fixture = roles.role(index, other) == "fixture" or other.name.startswith("setUp")
        return (
            other.outermost.name in index.words_in(function.outermost)
            or function.name in index.words_in(other)
            or (is_a_fixture and not other.parent)
        )

    near = list(filter(is_near, offsets))
    yield from (facts for _, facts in index.facts_around(near))
    for offset in near:  # a decorator lies in no definition of its own
        line = index.module.code.rfind("\n", 0, offset) + 1
        start = line + index.module.outline.indent(line)
        if index.module.code[start] == "@":
            fragment = index.module.parse(
                start + 1, index.module.outline.line_end(line), expression=True
            )
            yield Facts(Site(fragment, fragment.expression))


def makes_directory(index: ModuleIndex, path: cst.CSTNode) -> bool:
    """Whether any code of the module creates the directory that a constant or a literal names."""

    def spelling(node: cst.CSTNode) -> str:
        if isinstance(node, cst.Call) and len(node.args) == 1 and callee_name(node) == "Path":
            return spelling(node.args[0].value)
        return dotted_name(node) or literal_text(node)

    offsets = (hit.start() for hit in _MAY_MAKE_A_DIRECTORY.finditer(index.module.code))
    for call in (call for _, facts in index.facts_around(offsets) for call in facts.calls):
        if callee_name(call) in ("mkdir", "makedirs"):
            receiver = [call.func.value] if isinstance(call.func, cst.Attribute) else []
            if spelling(path) in map(spelling, (*receiver, *(a.value for a in call.args[:1]))):
                return True
    return False


def sets_tempdir(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether `tempfile.tempdir` may have been assigned, or filled by `gettempdir()`."""
    return moves_temp_root(index, function) or says_nearby(index, function, "gettempdir")


def says_nearby(index: ModuleIndex, function: Definition | None, word: str) -> bool:
    """Whether a function, or code that runs with it, has this word."""
    return any(_run_before(index, function, index.module.mentions(word)))


def minds_variable(index: ModuleIndex, function: Definition | None, name: str) -> bool:
    """Whether code that runs with a function sets an environment variable, or tests for it."""
    offsets = (hit.start() for hit in re.finditer(f"""["']{name}["']""", index.module.text))
    for facts in _run_before(index, function, offsets):
        targets = (target for node in facts.find(cst.Assign) for target in targets_of(node))
        setters = (
            call
            for call in facts.calls
            if callee_name(call).startswith(("set", "put", "update", "dict"))
        )
        tests = (
            node.test for node in facts.nodes if isinstance(node, cst.If | cst.IfExp | cst.Assert)
        )
        if any(name in identifiers(node) for node in (*targets, *setters, *tests)):
            return True
    return False


def is_for_windows(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether a module's imports, or the name of a function or its file, say that it is."""
    imported = {entry.target.partition(".")[0] for entry in index.module.all_imports}
    names = f"{os.path.basename(index.module.path)} {function.dotted_name if function else ''}"
    return not (
        imported.isdisjoint(WINDOWS_ONLY_MODULES) and words.WINDOWS.isdisjoint(words.words(names))
    )


def is_mocked(index: ModuleIndex, function: Definition | None, dotted: str) -> bool:
    """Whether a decorator of a function, or of its class, patches a library's function."""
    if not function:
        return False
    decorated = filter(None, (function, function.owner))
    patches = (
        d
        for found in decorated
        if "patch" in roles.decorators(index, found)
        for d in roles.decorator_calls(index, found)
    )
    return any(
        f".{literal_text(patch.args[0].value)}".endswith(f".{dotted}")
        and not any(dotted_name(given.keyword) in ("wraps", "side_effect") for given in patch.args)
        for patch in patches
        if patch.args
    )


def takes_temp_root_from_elsewhere(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether a test has it only from the code that it tests, whose settings it may well change."""
    offsets = (hit.start() for hit in _NAMES_THE_TEMP_ROOT.finditer(index.module.text))
    return index.is_a_test_file and not any(_run_before(index, function, offsets))
