"""What a file does merely by being open, even when no code touches its object."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Iterator

import libcst as cst

from tempsafe_lint.fixes.objects import call_on, member_of, variable_of_a_pair
from tempsafe_lint.fixes.safety import ordinary
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence, starts_a_child
from tempsafe_lint.fixes.safety.related import Related
from tempsafe_lint.fixes.safety.unknown_code import names_own_code
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, binding_of, scope_of, suppresses
from tempsafe_lint.library import lending
from tempsafe_lint.library.calls import (
    COPY_THE_MODE,
    FILE_READERS,
    FILE_WRITERS,
    OPENERS,
    ROW_WRITERS,
)
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name

_NAMED_BY_NUMBER = ("TemporaryFile", "SpooledTemporaryFile", "fdopen", "popen")
_TAKE_A_PATH_OR_A_NUMBER = (
    *("open", "FileIO", "stat", "exists", "isfile", "isdir", "getsize", "getmtime"),
    *("chmod", "chown", "utime", "chdir", "listdir", "scandir"),
)
_LEAD_TO_THE_NAME = ("name", "raw", "buffer", "file", "detach")
_TAKE_A_STREAM = (*FILE_READERS, *FILE_WRITERS, *ROW_WRITERS, *lending.WRITE_TO_IT)
_ONLY_USE = (
    *(cst.WithItem, cst.For, cst.CompFor, cst.Expr, cst.Del),
    *(cst.If, cst.UnaryOperation, cst.Comparison),
)
_STREAMS = ("stdin", "stdout", "stderr")


def of_earlier_close(resource: Resource, evidence: Evidence) -> Doubts:
    """Its number becomes free for the next file, and Linux lets the file be executed."""
    if _may_notice_numbers(evidence.index, evidence.related) or _may_close_twice(
        evidence.index, None
    ):
        yield "other code may depend on which descriptors are open"
    may_notice = evidence.related.says(["except"]) or starts_a_child(evidence.scope)
    if may_notice and _may_be_a_program(resource, evidence):
        yield "the code may count on the error for running a file that is open"


def _may_be_a_program(resource: Resource, evidence: Evidence) -> bool:
    """Whether code changes the mode of a file, or fills it and may have a command do that."""
    trace, strings = evidence.trace, evidence.scope.root.find(cst.SimpleString)
    uses = [use for use in trace.uses if paths.mentions(use.path, resource.path)]
    accesses = {use.access for use in uses}
    is_filled = "write" in accesses or any(t.resource is resource for t in trace.transfers)
    is_a_copy = any(use.callee in COPY_THE_MODE for use in uses if use.access == "write")
    return (
        "chmod" in accesses
        or is_a_copy
        or (is_filled and any("chmod" in found.value for found in strings))
    )


@memoized
def _may_close_twice(index: ModuleIndex, _: None) -> bool:
    """Whether the module forgives a failed `os.close`, which may yet hit another file's number."""
    offsets = (
        at for at in index.module.mentions("close") if index.module.code[at + 5 : at + 7] != "()"
    )
    calls = (
        facts.site.at(c) for _, facts in index.facts_around(offsets) for c in facts.find(cst.Call)
    )
    closes = (call for call in calls if scope_of(index, call).callee(call) == "os.close")
    return any(_forgives(index, around, call) for call in closes for around in call.ancestors())


def _forgives(index: ModuleIndex, guard: Site, close: Site) -> bool:
    """A local number in a longer `try` is left to `_is_stale`. A stored one outlasts the call."""
    node = guard.node
    if (
        not isinstance(node, cst.Try)
        or not node.handlers
        or not guard.at(node.body).contains(close)
    ):
        return suppresses(index, guard)
    is_local = all(isinstance(given.value, cst.Name) for given in arguments_of(close.node))
    return len(node.body.body) == 1 or not is_local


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
    for call in (call for name in _TAKE_A_PATH_OR_A_NUMBER for call in related.calls_of(name)):
        scope, given = scope_of(index, call), arguments_of(call.node)[:1]
        if scope.callee(call) and any(_may_be_a_guess(call.at(a.value), scope) for a in given):
            return True
    numbers = list(related.calls_of("fileno"))
    for call in _calls_of_os_open(index, related):
        variable = binding_of(call)
        is_named = variable and isinstance(variable.node, cst.Name)
        numbers += scope_of(index, call).reads_of(variable) if variable and is_named else [call]
    for call in related.calls_of("mkstemp"):
        variable = variable_of_a_pair(call)
        if variable and isinstance(variable.node, cst.Name):
            numbers += scope_of(index, call).reads_of(variable)
        elif variable:
            stored = _attributes_named(variable.text.rpartition(".")[2], index)
            numbers += (found for found in stored if not Scope.binder(found))
        else:
            numbers += _numbers_in_a_pair(call, scope_of(index, call))
    if any(_is_stale(number, scope_of(index, number)) for number in numbers):
        return True
    return _names_a_file_by_number(index, related) or not all(
        _is_only_passed(number, scope_of(index, number)) for number in numbers
    )


def _calls_of_os_open(index: ModuleIndex, related: Related) -> Iterator[Site]:
    return (c for c in related.calls_of("open") if scope_of(index, c).callee(c) == "os.open")


def _is_stale(number: Site, scope: Scope) -> bool:
    """Whether a variable is read after a call that closes or takes over its descriptor."""
    if not isinstance(number.node, cst.Name):
        return False
    binding = scope.binding_at(number.text, number)
    reads = scope.reads_of(binding) if binding else scope.mentions(number.text)
    takers = (call_on(read) for read in reads if read.range[0] < number.range[0])
    return any(
        call and scope.callee(call) in ("os.close", "os.fdopen", *OPENERS) for call in takers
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
    """Whether code may see the `name` of a file object that has only a descriptor."""
    calls = [call for maker in _NAMED_BY_NUMBER for call in related.calls_of(maker)]
    code = index.module.code
    ends = (at + len(maker) for maker in _NAMED_BY_NUMBER for at in related.mentions(maker))
    if any(code[end] != "(" for end in ends):
        return True
    if related.says(["Popen"]):
        streams = (found for name in _STREAMS for found in _attributes_named(name, index))
        calls += (
            s for s in streams if related.contains(s.range[0]) and not s.text.startswith("sys.")
        )
    opened = _calls_of_os_open(index, related)
    numbers = (*map(variable_of_a_pair, related.calls_of("mkstemp")), *map(binding_of, opened))
    names = {found.text for found in numbers if found}
    calls += (
        call
        for call in related.calls_of("open")
        if any(dotted_name(first.value) in names for first in arguments_of(call.node)[:1])
    )
    return not all(_hides_its_name(call, scope_of(index, call)) for call in calls)


def _hides_its_name(file: Site, scope: Scope) -> bool:
    """Whether a file object is only read, written, tested, closed or given to another package."""
    parent, variable = file.parent, binding_of(file)
    if variable:
        if isinstance(variable.node, cst.Name):
            return all(_hides_its_name(read, scope) for read in scope.reads_of(variable))
        return all(
            scope.binder(read) or _hides_its_name(read, scope_of(scope.index, read))
            for read in _attributes_named(variable.text.rpartition(".")[2], scope.index)
            if not binding_of(read)
        )
    if member := member_of(file):
        return member not in _LEAD_TO_THE_NAME and not member.startswith("_")
    call = call_on(file)
    if not parent or not call or not isinstance(parent.node, cst.Arg):
        return parent is not None and isinstance(parent.node, _ONLY_USE)
    callee, keyword = scope.callee(call), dotted_name(parent.node.keyword)
    if callee == "print" or callee.startswith("subprocess."):
        return keyword in ("file", *_STREAMS)
    is_standard = callee.partition(".")[0] in sys.stdlib_module_names or hasattr(builtins, callee)
    is_own = names_own_code(call.at(cst.ensure_type(call.node, cst.Call).func), scope)
    return callee in _TAKE_A_STREAM or not (is_standard or is_own)


def _attributes_named(name: str, index: ModuleIndex) -> Iterator[Site]:
    for _, facts in index.facts_around(index.module.mentions(name)):
        yield from (facts.site.at(a) for a in facts.find(cst.Attribute) if a.attr.value == name)


def _may_be_a_guess(value: Site, scope: Scope, depth: int = 3) -> bool:
    """Whether what stands for a path may be a number that the code has written or counted."""
    node = value.node
    if isinstance(node, cst.BinaryOperation):
        return _may_be_a_guess(value.at(node.left), scope, depth)
    if isinstance(node, cst.Tuple | cst.List):
        return any(_may_be_a_guess(value.at(e.value), scope, depth) for e in node.elements)
    if isinstance(node, cst.Name) and depth:
        binders = filter(None, map(scope.binder, scope.bindings(node.value)))
        given = (b.at(v) for b in binders if (v := value_of(b.node)))
        return any(_may_be_a_guess(found, scope, depth - 1) for found in given)
    return isinstance(node, cst.Integer) or scope.callee(value) in ("range", "int", "len")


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
