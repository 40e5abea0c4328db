"""What a file does merely by being open, even when no code touches its object."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes.objects import variable_of_a_pair
from tempsafe_lint.fixes.safety import ordinary
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence
from tempsafe_lint.fixes.safety.related import Related
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, binding_of, scope_of
from tempsafe_lint.library.calls import OPENERS
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name

_STREAMS = ("stdin", "stdout", "stderr")


def of_earlier_close(resource: Resource, evidence: Evidence) -> Doubts:
    """Its number becomes free for the next file, and Linux lets the file be executed."""
    if _may_notice_numbers(evidence.index, evidence.related):
        yield "other code may depend on which descriptors are open"
    is_a_program = any(
        use.access == "chmod" and paths.mentions(use.path, resource.path)
        for use in evidence.trace.uses
    )
    if is_a_program and evidence.related.says(("OSError", "Exception", "BaseException")):
        yield "a handler may count on the error for running a file that is open"


@memoized
def _may_notice_numbers(index: ModuleIndex, related: Related) -> bool:
    """Whether a descriptor goes anywhere but from the call that gives it to one that takes it."""
    for taker in ordinary.TAKE_A_DESCRIPTOR:
        for call in related.calls_of(taker.removeprefix("os.")) if related.says(["os"]) else ():
            scope, given = scope_of(index, call), arguments_of(call.node)
            if scope.callee(call) == taker and not (
                given and _is_the_codes_own(call.at(given[0].value), scope, taker)
            ):
                return True
    for call in (*related.calls_of("open"), *related.calls_of("FileIO")):
        for first in arguments_of(call.node)[:1]:
            value = scope_of(index, call).sole_value(call.at(first.value)) or call.at(first.value)
            if isinstance(value.node, cst.Integer):
                return True
    numbers = list(related.calls_of("fileno"))
    for call in related.calls_of("open"):
        scope, variable = scope_of(index, call), binding_of(call)
        if scope.callee(call) == "os.open":
            is_named = variable and isinstance(variable.node, cst.Name)
            numbers += scope.reads_of(variable) if variable and is_named else [call]
    for call in related.calls_of("mkstemp"):
        variable, parent = variable_of_a_pair(call), call.parent
        if variable and isinstance(variable.node, cst.Name):
            numbers += scope_of(index, call).reads_of(variable)
        elif parent and isinstance(parent.node, cst.Subscript):
            numbers += [parent] if parent.at(parent.node.slice[0]).text == "0" else []
    return not all(_is_only_passed(number, scope_of(index, number)) for number in numbers)


def _is_only_passed(number: Site, scope: Scope) -> bool:
    argument = number.parent
    call = argument.parent if argument else None
    if call and isinstance(call.node, cst.List) and (variable := binding_of(call)):
        items = [read.parent for read in scope.reads_of(variable)]
        return isinstance(variable.node, cst.Name) and all(
            item and isinstance(item.node, cst.Subscript) and _is_only_passed(item, scope)
            for item in items
        )
    if not argument or not call or not isinstance(argument.node, cst.Arg):
        return False
    callee = scope.callee(call)
    if callee.startswith("subprocess."):
        return dotted_name(argument.node.keyword) in _STREAMS
    is_first = argument.node in arguments_of(call.node)[:1]
    if callee in OPENERS:  # it closes the number, which `fileno` only lends
        return is_first and not isinstance(number.node, cst.Call)
    return is_first and callee in (*ordinary.TAKE_A_DESCRIPTOR, "mmap.mmap")


def _is_the_codes_own(number: Site, scope: Scope, taker: str) -> bool:
    """Whether a number comes from `mkstemp`, `os.open` or, if it is left open, `fileno`."""
    node = number.node
    if isinstance(node, cst.Subscript):
        return _is_the_codes_own(number.at(node.value), scope, taker)
    owner = scope.definition.owner if scope.definition else None
    values: list[cst.BaseExpression | None]
    is_stored = isinstance(node, cst.Attribute)
    if isinstance(node, cst.Call):
        values = [node]
    elif isinstance(node, cst.Attribute) and owner:
        values = [*scope.index.classes.stored_values(owner, node.attr.value)]
    else:
        binders = map(scope.binder, scope.bindings(dotted_name(node)))
        values = [b.node.value if b and isinstance(b.node, cst.Assign) else None for b in binders]
    givers = ("mkstemp", "open", *(() if taker in ("os.close", "os.fdopen") else ("fileno",)))
    return bool(values) and all(
        dotted_name(value) == "None"
        or (
            isinstance(value, cst.List)
            and not is_stored
            and _lists_new_descriptors(number.at(value), scope)
        )
        or (isinstance(value, cst.Call) and callee_name(value) in givers)
        for value in values
    )


def _lists_new_descriptors(listed: Site, scope: Scope) -> bool:
    elements = cst.ensure_type(listed.node, cst.List).elements
    made = (listed.at(call) for call in scope.facts.calls if callee_name(call) == "mkstemp")
    names = {variable.text for variable in map(variable_of_a_pair, made) if variable}
    return names.issuperset(dotted_name(element.value) for element in elements)
