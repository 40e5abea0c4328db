"""What a file does merely by being open, even when no code touches its object."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from tempsafe_lint.fixes.objects import member_of, variable_of_a_pair
from tempsafe_lint.fixes.safety import ordinary
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence, starts_a_child
from tempsafe_lint.fixes.safety.related import Related
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, binding_of, scope_of
from tempsafe_lint.library.calls import OPENERS
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name

_NAMED_BY_NUMBER = ("TemporaryFile", "SpooledTemporaryFile", "fdopen")
_STREAMS = ("stdin", "stdout", "stderr")


def of_earlier_close(resource: Resource, evidence: Evidence) -> Doubts:
    """Its number becomes free for the next file, and Linux lets the file be executed."""
    if _may_notice_numbers(evidence.index, evidence.related):
        yield "other code may depend on which descriptors are open"
    if _may_be_a_program(resource, evidence) and (
        starts_a_child(evidence.scope) or evidence.related.says(["except"])
    ):
        yield "the code may count on the error for running a file that is open"


def _may_be_a_program(resource: Resource, evidence: Evidence) -> bool:
    """Whether code changes the mode of a file, or fills it and may have a command do that."""
    trace, strings = evidence.trace, evidence.scope.root.find(cst.SimpleString)
    accesses = {use.access for use in trace.uses if paths.mentions(use.path, resource.path)}
    is_filled = "write" in accesses or any(t.resource is resource for t in trace.transfers)
    return "chmod" in accesses or (is_filled and any("chmod" in found.value for found in strings))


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
        variable = variable_of_a_pair(call)
        if variable and isinstance(variable.node, cst.Name):
            numbers += scope_of(index, call).reads_of(variable)
        elif not variable:
            numbers += _numbers_in_a_pair(call, scope_of(index, call))
    return _names_a_file_by_number(index, related) or not all(
        _is_only_passed(number, scope_of(index, number)) for number in numbers
    )


def _numbers_in_a_pair(call: Site, scope: Scope) -> Iterator[Site]:
    """Yield each item but the path that is taken from `mkstemp`, or the pair if it goes whole."""
    variable = binding_of(call)
    for pair in scope.reads_of(variable) if variable else [call]:
        item = pair.parent
        if not item or not isinstance(item.node, cst.Subscript):
            yield pair
        elif item.at(item.node.slice[0]).text not in ("1", "-1"):
            yield item


def _names_a_file_by_number(index: ModuleIndex, related: Related) -> bool:
    """Whether code asks for the `name` of a file object that has only a descriptor."""
    calls = [call for maker in _NAMED_BY_NUMBER for call in related.calls_of(maker)]
    pairs = {found.text for found in map(variable_of_a_pair, related.calls_of("mkstemp")) if found}
    calls += (
        call
        for call in related.calls_of("open")
        if any(dotted_name(first.value) in pairs for first in arguments_of(call.node)[:1])
    )
    variables = filter(None, map(binding_of, calls))
    return any(
        member_of(read) == "name"
        for variable in variables
        for read in scope_of(index, variable).reads_of(variable)
    )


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
