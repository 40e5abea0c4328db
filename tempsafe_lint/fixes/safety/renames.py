"""When a `rename` may become a `replace`."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.callers import may_be_caught
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, scope_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import callee_name, dotted_name, parameters

_BOTH = ("rename", "replace")
_GIVE_A_PATH = ("with_suffix", "with_name", "with_stem", "joinpath", "resolve", "expanduser")
_PATCHED = re.compile(
    r"""["'][\w.]+\.(?:rename|replace)["']"""  # patch("os.rename")
    r"""|["']rename["']"""  # `replace` alone is also a way to handle errors of encoding
    r"""|(?:setattr|object|multiple)\(\s*[\w.]+,\s*["']?(?:rename|replace)\b"""
)


def of_replacement(change: changes.Replacement, evidence: Evidence) -> Doubts:
    """On Linux the two are one call. On Windows, no code may have counted on the refusal."""
    call, scope, index = change.move.at.site, evidence.scope, evidence.index
    callee = cst.ensure_type(call.node, cst.Call).func
    if _is_either_rebound(index):
        yield "the module puts its own function in the place of `rename` or `replace`"
    if scope.callee(call) != "os.rename":
        receiver = call.at(callee.value) if isinstance(callee, cst.Attribute) else call
        if _is_either_overridden(index) or not _is_from_pathlib(receiver, scope):
            yield "the object may have no `replace`, or another one"
    if may_be_caught(index, call) or "FileExistsError" in scope.root.text:
        yield "a caller may count on the error, to keep the file that is there"
    if surroundings.is_for_windows(index, scope.definition):
        yield "code for Windows may count on the error, to keep the file that is there"


def _is_either_rebound(index: ModuleIndex) -> bool:
    module = index.module
    return bool(_PATCHED.search(module.text)) or any(
        module.code[at - 1] == "." and module.may_be_bound(at, name)
        for name in _BOTH
        for at in module.mentions(name)
    )


def _is_either_overridden(index: ModuleIndex) -> bool:
    module = index.module
    return any(
        found.name == "rename"
        or (found.is_class and not {*found.children, *module.assignments(found)}.isdisjoint(_BOTH))
        for found in module.outline.definitions
    )


def _is_from_pathlib(value: Site, scope: Scope, asked: tuple[Site, ...] = ()) -> bool:
    """Whether a value is made by `Path`, is a parameter that gets one, or is derived from one.

    `with_suffix` alone shows nothing: other libraries have it on a `str`, with that `replace`.
    `asked` are the parameters that are being looked into.
    """
    node = value.node
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        return _is_from_pathlib(value.at(node.left), scope, asked)
    if isinstance(node, cst.Attribute) and node.attr.value == "parent":
        return _is_from_pathlib(value.at(node.value), scope, asked)
    if isinstance(node, cst.Call):
        if isinstance(node.func, cst.Attribute) and callee_name(node) in _GIVE_A_PATH:
            return _is_from_pathlib(value.at(node.func.value), scope, asked)
        return scope.callee(value) == "pathlib.Path"
    if assigned := scope.sole_value(value):
        return _is_from_pathlib(assigned, scope, asked)
    binding = scope.binding_at(dotted_name(node), value)
    binder = scope.binder(binding) if binding else None
    if not binder or not isinstance(binder.node, cst.Param) or not binder.node.annotation:
        return False
    if scope.index.meaning(dotted_name(binder.node.annotation.annotation)) != "pathlib.Path":
        return False
    if binder.node.default or binder.node.star in ("*", "**") or not _is_only_called(scope):
        return False
    return binder in asked or all(
        _is_from_pathlib(given, scope_of(scope.index, given), (*asked, binder))
        for given in _arguments_for(binder.node, scope)
    )


def _is_only_called(scope: Scope) -> bool:
    """Whether a function has no decorator, and the module names it only to call it."""
    function, module = cst.ensure_type(scope.root.node, cst.FunctionDef), scope.index.module
    name = function.name.value
    return (
        not function.decorators
        and not name.startswith("__")
        and all(module.text[at + len(name)] == "(" for at in module.mentions(name))
    )


def _arguments_for(parameter: cst.Param, scope: Scope) -> list[Site]:
    """List what the module's own calls may pass. Only other modules are taken at their word."""
    function, index = cst.ensure_type(scope.root.node, cst.FunctionDef), scope.index
    name, listed = function.name.value, parameters(function)
    if scope.definition and scope.definition.owner:
        listed = listed[1:]
    return [
        facts.site.at(given.value)
        for _, facts in index.facts_around(index.module.mentions(name))
        for call in facts.calls
        if callee_name(call) == name
        for position, given in enumerate(call.args)
        if given.star
        or dotted_name(given.keyword) == parameter.name.value
        or (not given.keyword and listed[position : position + 1] == [parameter])
    ]
