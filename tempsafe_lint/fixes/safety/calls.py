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
    member_of,
    reach_of,
)
from tempsafe_lint.fixes.safety import ordinary
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
    is_a_known_place,
    is_always_that_attribute,
    may_move_by_command,
    may_open_to_write,
    starts_a_child,
    surely_holds,
)
from tempsafe_lint.fixes.safety.unknown_code import names_own_code
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Use
from tempsafe_lint.flow.domain.values import Handle, Resource
from tempsafe_lint.flow.index.callers import may_be_caught
from tempsafe_lint.flow.index.reach import derived_names
from tempsafe_lint.flow.index.scopes import Scope, runs_code, statement_around
from tempsafe_lint.library import lending, words
from tempsafe_lint.library.calls import (
    FILE_WRITERS,
    OPENERS,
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

_EMPTY = ('""', "''", 'b""', "b''", "[]", "0", "assertFalse")
_BELOW_THE_BUFFER = ("fileno", "buffer", "raw", "file")
_STRAIGHT = (cst.Arg, cst.Call, cst.Attribute, cst.Element, cst.Tuple, cst.List, cst.WithItem)


def of_added_call(change: changes.AddedCall, evidence: Evidence) -> Doubts:
    """On every route the name must be that file, still open and, for a seek, only written to."""
    name, resource, scope = change.name, change.resource, evidence.scope
    binding = scope.binding_at(name, change.statement)
    if not change.before and any(map(change.statement.contains, scope.bindings(name))):
        yield f"`{name}` may be another object by then"
    if change.method == "flush":
        yield from of_earlier_flush(resource, name, change.statement, evidence)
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
        if not (
            surely_holds(binding, resource, evidence)
            or is_always_that_attribute(name, resource, evidence)
        ):
            yield f"`{name}` may be another object, which has no `flush`"
        is_lazy = any(callee_name(c) == "writelines" for c in change.statement.find(cst.Call))
        if "." in name and (is_lazy or names_own_code(change.statement, scope)):
            yield f"the code that gives the data may change `{name}`"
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
            evidence.module_says(lending.LISTINGS) or starts_a_child(scope)
        ):
            yield "other code may find the file, and write to it"
        if any(touch.member == "name" for touch in reach.touches):
            yield "code that is given its name may write to the file, for the read to find"
        if _may_expect_nothing(name, change.statement, scope):
            yield "the code may expect the read to give nothing"
        later = (touch for touch in reach.touches if touch not in earlier)
        if any(touch.kind not in ("read", "label", "release") for touch in later):
            yield f"later code may write to `{name}`, or ask for its position"


def of_earlier_flush(resource: Resource, name: str, place: Site, evidence: Evidence) -> Doubts:
    """By its name the file may only be read, and by code that does not test what it finds."""
    named = [use for use in evidence.trace.uses if paths.named(use.path) is resource]
    runs = [
        use
        for use in evidence.trace.uses
        if use.access in ("run", "pass") and paths.mentions(use.path, resource.path)
    ]
    reads = [
        *(t.at for t in evidence.trace.transfers if t.resource is resource and t.action == "read"),
        *(use.at for use in named),
    ]
    is_read_later = any(run.at.step < read.step for run in runs for read in reads)
    if runs and (is_read_later or _is_kept(resource, evidence)):
        yield "other code may write to the file, and the order of the writes changes"
    if any(use.access == "write" or _opens_to_write(use) for use in named):
        yield "the file is also written by its name, and the order of the writes changes"
    if _may_be_written_unseen(name, evidence):
        yield "the file may also be written in another way, and the order of the writes changes"
    if _branches_on(name, place, evidence.scope):
        yield "the code may expect the file to be empty"


def _may_be_written_unseen(name: str, evidence: Evidence) -> bool:
    """Whether code may write past the buffer, or by a name that it has computed or found."""
    scope = evidence.scope
    members = {member_of(mention) for mention in scope.mentions(name)}
    if not members.isdisjoint(_BELOW_THE_BUFFER):
        return True
    if evidence.related.says(lending.LISTINGS, elsewhere=True):
        return True
    lists = evidence.related.says(lending.LISTINGS)
    derived = derived_names(scope, name, lazy_only=True) | {name.partition(".")[0]}
    writes = (use for use in evidence.trace.uses if use.access == "write" or _opens_to_write(use))
    return any(
        not is_a_known_place(use.path, evidence.trace)
        and (lists or not derived.isdisjoint(names_in(use.argument)))
        for use in writes
    )


def _is_kept(resource: Resource, evidence: Evidence) -> bool:
    """Whether a file is not seen to go, by itself or with its directory."""
    if resource.self_deleting:
        return False
    holding = (resource.path, resource.directory)
    temps = {paths.named(path) for path in holding if path} - {None}
    return not any(paths.named(removal.path) in temps for removal in evidence.trace.removals)


def _opens_to_write(use: Use) -> bool:
    keywords = (dotted_name(given.keyword) for given in arguments_of(use.at.site.node))
    has_a_mode = use.callee in OPENERS or "mode" in keywords
    return use.callee == "os.truncate" or (has_a_mode and may_open_to_write(use.at.site))


def _branches_on(name: str, statement: Site, scope: Scope) -> bool:
    """Whether code from a statement on tests anything that is computed from a variable."""
    results = derived_names(scope, name)
    facts = scope.facts
    branches: list[cst.If | cst.IfExp | cst.While]
    branches = [*facts.find(cst.If), *facts.find(cst.IfExp), *facts.find(cst.While)]
    for branch in branches:
        test = scope.root.at(branch.test)
        is_a_reading_loop = isinstance(branch, cst.While) and (
            test.find(cst.NamedExpr) or name not in names_in(test)
        )
        is_later = test.range[1] > statement.range[0]
        is_harmless = is_a_reading_loop or _expects_content(test)
        if is_later and not is_harmless and not results.isdisjoint(names_in(test)):
            return True
    judged = [branch.test for branch in branches]
    others = (
        *(choice.left for choice in facts.find(cst.BooleanOperation) if choice not in judged),
        *(match.subject for match in facts.find(cst.Match)),
        *(clause.test for clause in facts.find(cst.CompIf)),
    )
    return any(
        test.range[1] > statement.range[0] and not results.isdisjoint(names_in(test))
        for test in map(scope.root.at, others)
    )


def _goes_to_a_helper(name: str, statement: Site, scope: Scope) -> bool:
    """Whether a function of the module's is given what is read, from a statement on."""
    results = derived_names(scope, name)
    return any(
        call.range[1] > statement.range[0]
        and names_own_code(call.at(cst.ensure_type(call.node, cst.Call).func), scope)
        and not results.isdisjoint(names_in(call))
        for call in map(scope.root.at, scope.facts.calls)
    )


def _expects_content(test: Site) -> bool:
    """Whether a test is `... == literal`, with a literal that an empty file does not give."""
    parts = test.node.comparisons if isinstance(test.node, cst.Comparison) else ()
    return (
        len(parts) == 1
        and isinstance(parts[0].operator, cst.Equal)
        and isinstance(parts[0].comparator, cst.Integer | cst.SimpleString)
        and test.at(parts[0].comparator).text not in _EMPTY
    )


def _may_expect_nothing(name: str, statement: Site, scope: Scope) -> bool:
    """Whether code branches on what it reads, or asserts from there on that something is empty."""
    calls = (call for call in scope.facts.calls if callee_name(call).startswith("assert"))
    assertions = map(scope.root.at, (*scope.facts.find(cst.Assert), *calls))
    if _branches_on(name, statement, scope) or _goes_to_a_helper(name, statement, scope):
        return True
    return any(
        part.text in _EMPTY or isinstance(part.node, cst.Not)
        for found in assertions
        if found.range[1] > statement.range[0]
        for part in map(
            found.at, found.find(cst.SimpleString, cst.List, cst.Integer, cst.Name, cst.Not)
        )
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
    if not (
        surely_holds(binding, resource, evidence)
        or is_always_that_attribute(name, resource, evidence)
    ):
        yield f"`{name or 'it'}` may be another object on some route"
    call = call_on(change.mention)
    if call and evidence.scope.callee(call) == "shutil.rmtree" and len(arguments_of(call.node)) > 1:
        raise NoFix  # its errors are ignored, so it has deleted nothing so far
    may_move = any(map(words.MOVES, evidence.scope.facts.callees)) or may_move_by_command(
        evidence.scope
    )
    if resource.is_directory and may_move:
        raise NoFix  # a file of the user's may now arrive in it, and go with it
    if change.moment.context.catching or may_be_caught(evidence.index, change.mention):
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
        or (earlier and has_effects)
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
    return not runs_code(part) or (
        name.partition(".")[0] in scope.index.module.imports and name != "tempfile.tempdir"
    )
