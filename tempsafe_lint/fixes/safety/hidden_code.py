"""Find the code that acts on files and runs where no call names it.

The verdicts read a function's statements in order. A parameter may be a callback or a generator,
and an attribute a property, so what those do could happen between any two of them.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

import libcst as cst

from tempsafe_lint.fixes.safety import ordinary
from tempsafe_lint.fixes.safety.related import Related
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library.calls import OPENERS, TEST_CLEANUPS
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import callee_name, dotted_name, names_in, parameters

_PATH_METHODS = (frozenset(dir(Path)) - frozenset(dir(PurePath))).difference(
    ordinary.DATA_METHODS, ("absolute", "resolve", "expanduser", "cwd", "home")
)
_LEAVE_FILES_ALONE = ordinary.PATH_FUNCTIONS | ordinary.SETTINGS | {"pathlib.Path", "os.getcwd"}
_STARTS_A_CALL = re.compile(r"\s*(\w+)[\w.]*\(")
_RUN_IT_AT_THE_END = tuple(f"{name}(" for name in (*TEST_CLEANUPS, "callback"))


def acting_unseen(index: ModuleIndex, related: Related) -> Iterator[str]:
    """Name the generators, properties, callbacks and exits that may act on a file."""
    for function in related.helpers:
        if _handles_errors(index, function) or (
            _runs_without_a_call(index, related, function) and _acts(index, function)
        ):
            yield function.name
    for word, kind in ("lambda", cst.Lambda), ("for", cst.GeneratorExp):
        for _, facts in index.facts_around(related.mentions(word, elsewhere=True)):
            deferred = (facts.site.at(node) for node in facts.nodes if type(node) is kind)
            for site in deferred:
                helpers = _named_in(index, index.module.words(*site.range))
                if _has_an_action(index, site) or any(_acts(index, found) for found in helpers):
                    yield "lambda" if kind is cst.Lambda else "(... for ...)"


def is_a_callback(index: ModuleIndex, dotted: str, start: int, end: int) -> bool:
    """Whether the library function that a stretch spells acts on files, and is passed on."""
    return dotted in ordinary.CHANGE_FILES and _is_passed_on(index, start, end)


def _is_passed_on(index: ModuleIndex, start: int, end: int) -> bool:
    """Whether a function is used as a value, and not just handed to another package for good."""
    code = index.module.code
    taker = _STARTS_A_CALL.fullmatch(code, code.rfind("\n", 0, start) + 1, start)
    if taker and taker[1] in index.module.imports:
        package = index.meaning(taker[1]).partition(".")[0]
        if package not in sys.stdlib_module_names and code.startswith(")\n", end):
            return False
    before = code[max(0, start - 200) : start].removesuffix("self.").rstrip()
    return code[end] not in "(." and not before.endswith(("@", *_RUN_IT_AT_THE_END))


def _handles_errors(index: ModuleIndex, function: Definition) -> bool:
    """Whether it is an `__exit__` that may swallow or keep an exception, as a handler does."""
    if function.name not in ("__exit__", "__aexit__"):
        return False
    site = index.site_of(function)
    node = cst.ensure_type(site.node, cst.FunctionDef)
    given = [*parameters(node)[1:], node.params.star_arg]
    names = {found.name.value for found in given if isinstance(found, cst.Param)}
    results = (found.value for found in site.find(cst.Return) if found.value)
    return not names.isdisjoint(names_in(site.at(node.body))) or any(
        dotted_name(result) not in ("False", "None") for result in results
    )


def _runs_without_a_call(index: ModuleIndex, related: Related, function: Definition) -> bool:
    if roles.role(index, function) != "function":
        return False
    if index.is_generator(function) or roles.decorators(index, function) & roles.PROPERTIES:
        return True
    return any(
        _is_passed_on(index, at, at + len(function.name))
        for at in related.mentions(function.name)
        if not function.owner or index.module.code[at - 1] == "."
    )


def _acts(index: ModuleIndex, first: Definition) -> bool:
    """Whether a function, or one that it names, has a call that acts on a file."""
    found = [first]
    for function in found:  # it grows
        if _has_an_action(index, index.site_of(function)):
            return True
        found += [
            other for other in _named_in(index, index.words_in(function)) if other not in found
        ]
    return False


def _named_in(index: ModuleIndex, said: frozenset[str]) -> list[Definition]:
    return [found for found in index.module.outline.definitions if found.name in said]


@memoized
def _has_an_action(index: ModuleIndex, site: Site) -> bool:
    for call in site.find(cst.Call):
        callee = index.meaning(dotted_name(call.func))
        package = callee.partition(".")[0]
        if package in sys.stdlib_module_names and "." in callee:
            is_plain = package in ordinary.COMPUTING_MODULES or package == "logging"
            if not (is_plain or callee in _LEAVE_FILES_ALONE):
                return True
        elif callee in OPENERS or callee_name(call) in _PATH_METHODS:
            return True
    return False
