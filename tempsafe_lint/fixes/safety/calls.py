"""When a call may be added, a value converted, or an expression moved up."""

from __future__ import annotations

import builtins
from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.editor import NoFix
from tempsafe_lint.fixes.objects import (
    call_on,
    is_the_statement,
    reach_of,
)
from tempsafe_lint.fixes.safety import ordinary
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
    may_move_by_command,
    starts_a_child,
    surely_holds,
)
from tempsafe_lint.fixes.safety.flushes import EMPTY, branches_on, of_earlier_flush
from tempsafe_lint.fixes.safety.unknown_code import names_own_code
from tempsafe_lint.flow.domain.values import Handle
from tempsafe_lint.flow.index.callers import may_be_caught
from tempsafe_lint.flow.index.reach import derived_names
from tempsafe_lint.flow.index.scopes import Scope, binding_of, runs_code, statement_around
from tempsafe_lint.library import lending, words
from tempsafe_lint.library.calls import (
    FILE_WRITERS,
)
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    descendants,
    dotted_name,
    names_in,
)

_GIVE_THE_CONTENT = ("read", "readline", "readlines", "read1")
_VALUES = (cst.SimpleString, cst.List, cst.Integer, cst.Name, cst.Call)
_STRAIGHT = (cst.Arg, cst.Call, cst.Attribute, cst.Element, cst.Tuple, cst.List, cst.WithItem)


def of_added_call(change: changes.AddedCall, evidence: Evidence) -> Doubts:
    """On every route the name must be that file, still open and, for a seek, only written to."""
    name, resource, scope = change.name, change.resource, evidence.scope
    binding = scope.binding_at(name, change.statement)
    if not change.before and any(map(change.statement.contains, scope.bindings(name))):
        yield f"`{name}` may be another object by then"
    if change.method == "flush":
        yield from of_earlier_flush(resource, name, change.statement, evidence)
        loop = change.statement.enclosing(cst.For, cst.While)
        if loop and not (binding and loop.contains(binding)):
            yield "the loop's next turn may notice what is now in the file"
    if (
        change.method == "flush"
        and any(
            scope.root.at(handler).range[0] > change.statement.range[0]
            for handler in scope.facts.find(cst.ExceptHandler)
        )
        and not change.statement.enclosing(cst.Try)
    ):
        yield "a flush that fails now does so outside the `try` that was meant for it"
    if (
        change.method == "flush"
        and not change.before
        and _only_writes(change.statement, name, scope)
    ):
        if not surely_holds(binding, resource, evidence):
            yield f"`{name}` may be another object, which has no `flush`"
        return
    if not binding or not surely_holds(binding, resource, evidence):
        yield f"`{name}` may be another object on some route"
        return
    reach, start = (
        reach_of(evidence.index, resource, binding),
        change.statement.range[0 if change.before else 1],
    )
    loops = [
        a
        for a in change.statement.ancestors()
        if isinstance(a.node, cst.For | cst.While) and not a.contains(binding)
    ]
    earlier = [
        t
        for t in reach.touches
        if t.site.range[0] < start or any(loop.contains(t.site) for loop in loops)
    ]
    block = statement_around(binding)
    has_ended = block and isinstance(block.node, cst.With) and not block.contains(change.statement)
    if has_ended or any(touch.kind in ("release", "enter", "escape") for touch in earlier):
        yield f"`{name}` may be closed by then"
    if change.method == "seek":
        if loops or not resource.is_temporary or any(t.kind != "write" for t in earlier):
            yield f"other code may have moved the position of `{name}`, or written to its file"
        if resource.kind != "TemporaryFile" and (
            evidence.module_says(lending.LISTINGS)
            or starts_a_child(scope)
            or _calls_a_helper(scope, binding.range[1], start)
        ):
            yield "other code may find the file, and write to it"
        if any(touch.member == "name" for touch in reach.touches):
            yield "code that is given its name may write to the file, for the read to find"
        is_dropped = any(
            _is_dropped(call_on(t.site), scope)
            for t in reach.of_kind("read")
            if t.member in _GIVE_THE_CONTENT
        )
        if is_dropped or _may_expect_nothing(name, change.statement, scope):
            yield "the code may expect the read to give nothing"
        later = (touch for touch in reach.touches if touch not in earlier)
        if any(touch.kind not in ("read", "label", "release") for touch in later):
            yield f"later code may write to `{name}`, or ask for its position"


def _is_dropped(call: Site | None, scope: Scope) -> bool:
    """Whether a call is a statement, or fills a variable that is never read."""
    variable = binding_of(call) if call else None
    return is_the_statement(call) or (variable is not None and not scope.reads_of(variable))


def _calls_a_helper(scope: Scope, start: int, end: int) -> bool:
    callees = (scope.root.at(call.func) for call in scope.facts.calls)
    return any(start <= func.range[0] < end and names_own_code(func, scope) for func in callees)


def _goes_to_a_helper(name: str, statement: Site, scope: Scope) -> bool:
    """Whether a function of the module's is given what is read, from a statement on."""
    results = derived_names(scope, name)
    return any(
        call.range[1] > statement.range[0]
        and names_own_code(call.at(cst.ensure_type(call.node, cst.Call).func), scope)
        and not results.isdisjoint(names_in(call))
        for call in map(scope.root.at, scope.facts.calls)
    )


def _may_expect_nothing(name: str, statement: Site, scope: Scope) -> bool:
    """Whether code branches on what it reads, or asserts from there on that something is empty."""
    calls = (call for call in scope.facts.calls if callee_name(call).startswith("assert"))
    assertions = map(scope.root.at, (*scope.facts.find(cst.Assert), *calls))
    if branches_on(name, statement, scope) or _goes_to_a_helper(name, statement, scope):
        return True
    return any(
        found.find(cst.Not, cst.LessThan, cst.LessThanEqual)
        or any(found.at(part).text in EMPTY for part in found.find(*_VALUES))
        for found in assertions
        if found.range[1] > statement.range[0]
    )


def _only_writes(statement: Site, name: str, scope: Scope) -> bool:
    """Whether a statement cannot end normally unless `name` is open: it is one write to it."""
    call = statement.node.value if isinstance(statement.node, cst.Expr) else None
    if not isinstance(call, cst.Call):
        return False
    if scope.callee(statement.at(call)) in FILE_WRITERS.keys() - {"shutil.copyfileobj"}:
        return any(dotted_name(given.value) == name for given in call.args[1:])
    return dotted_name(call.func) in (f"{name}.write", f"{name}.writelines")


def of_conversion(change: changes.Conversion, evidence: Evidence) -> Doubts:
    """On every route the variable must be that resource, and nothing may wait for the error."""
    name, resource = dotted_name(change.mention.node), change.resource
    binding = evidence.scope.binding_at(name, change.mention)
    if not surely_holds(binding, resource, evidence):
        yield f"`{name or 'it'}` may be another object on some route"
    call = call_on(change.mention)
    if call and evidence.scope.callee(call) == "shutil.rmtree" and len(arguments_of(call.node)) > 1:
        raise NoFix  # its errors are ignored, so it has deleted nothing so far
    callee = dotted_name(call.node.func) if call and isinstance(call.node, cst.Call) else ""
    if callee and evidence.scope.bindings(callee) and not evidence.scope.meaning(callee):
        yield f"`{callee}` may also be a function that takes the object"
    may_move = any(map(words.MOVES, evidence.scope.facts.callees)) or may_move_by_command(
        evidence.scope
    )
    if resource.is_directory and may_move:
        raise NoFix  # a file of the user's may now arrive in it, and go with it
    function = evidence.scope.definition
    if (
        change.moment.context.catching
        or (function and function.parent)
        or may_be_caught(evidence.index, change.mention)
    ):
        yield "a handler may count on the error"
    around = (
        site.node
        for site in takewhile(
            lambda site: site != statement_around(change.mention), change.mention.ancestors()
        )
    )
    is_formatted = any(
        isinstance(node, cst.FormattedString | cst.BinaryOperation)
        and node is not change.moment.site.node
        for node in around
    )
    if isinstance(change.value, Handle) and (
        is_formatted
        or resource in evidence.trace.stringified
        or change.moment.site.node is not change.mention.node
    ):
        yield "the object's description has served as a path, and files are now put elsewhere"
    if evidence.scope.facts.yields or evidence.scope.facts.site.find(cst.Asynchronous):
        yield "whatever runs the function may count on the error"


def of_hoisting(change: changes.Hoisting, evidence: Evidence) -> Doubts:
    """The expression must always be evaluated, and after nothing but names and constants."""
    expression, scope = change.expression, evidence.scope
    statement = statement_of(expression)
    around = [
        site.node for site in takewhile(lambda site: site != statement, expression.ancestors())
    ]
    is_straight = all(isinstance(node, _STRAIGHT) for node in around)
    own = [expression.at(a.value) for call in expression.find(cst.Call)[:1] for a in call.args]
    parts = (
        statement.at(node)
        for node in descendants(statement.node)
        if isinstance(node, cst.BaseExpression | cst.Arg | cst.WithItem)
    )
    targets = [statement.at(node) for node in targets_of(statement.node)]
    earlier = [
        part
        for part in parts
        if part.range[1] <= expression.range[0] and not any(t.contains(part) for t in targets)
    ]
    has_effects = any(found.find(cst.Call, cst.NamedExpr, cst.Yield, cst.Await) for found in own)
    is_given_an_object = any(map(names_in, own))  # a property, or `__fspath__`, may run
    has_effects |= is_given_an_object and any(
        isinstance(part.node, cst.Name) and scope.index.names.is_rebound(part.node.value)
        for part in earlier
    )
    may_fail = not all(_is_surely_there(part, statement, scope) for part in earlier)
    if (
        not is_straight
        or (may_fail and may_be_caught(evidence.index, expression))
        or any(given.star for given in statement.find(cst.Arg))  # it is evaluated before keywords
        or (earlier and statement.enclosing(cst.Try))  # a missing name may be expected
        or any(t.contains(expression) for t in targets)
        or (has_effects and (earlier or isinstance(statement.node, cst.AugAssign)))
        or not all(_is_passive(part, scope) for part in earlier)
    ):
        yield "the call now comes before other parts of its statement"


def _is_surely_there(part: Site, statement: Site, scope: Scope) -> bool:
    """Whether looking up a name, or a member of a module, cannot fail."""
    name, parent, module = dotted_name(part.node), part.parent, scope.index.module
    if not name or not parent or isinstance(parent.node, cst.Attribute):
        return True  # it is judged with what is around it
    if isinstance(parent.node, cst.Arg) and parent.node.keyword is part.node:
        return True
    if "." in name:
        return scope.index.meaning(name) in (*ordinary.MEMBERS, "pathlib.Path")
    is_global = name in (*module.imports, *module.outline.top_level) or hasattr(builtins, name)
    return is_global or scope.binding_at(name, statement) is not None


def _is_passive(part: Site, scope: Scope) -> bool:
    node = part.node
    if isinstance(node, cst.Arg):
        return not node.star
    name = dotted_name(node)
    is_imported = name.partition(".")[0] in scope.index.module.imports and scope.meaning(name)
    return not runs_code(part) or (bool(is_imported) and name != "tempfile.tempdir")
