"""When a temp file or directory may be removed at another time than it was."""

from __future__ import annotations

from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import NoFix
from tempsafe_lint.fixes.objects import (
    call_on,
    is_the_statement,
    reach_of,
)
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
    has_finalisers,
    is_a_known_place,
    is_inert,
    is_surely_made_by,
    may_be_gone,
    may_be_left_suspended,
    may_move_by_command,
    may_rename_a_path,
    starts_a_child,
)
from tempsafe_lint.fixes.safety.flushes import of_earlier_flush
from tempsafe_lint.fixes.safety.open_files import of_earlier_close
from tempsafe_lint.fixes.safety.unknown_code import names_own_code
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.callers import is_called, may_be_caught
from tempsafe_lint.flow.index.reach import Reach
from tempsafe_lint.flow.index.scopes import Scope, binding_of, scope_of, statement_around
from tempsafe_lint.library import lending
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import callee_name, dotted_name, variables

_ALSO_OF_DATA = ("remove", "replace")
_CATCH_A_MISSING_FILE = ("except", "suppress", "raises", "assertRaises")


def of_removal_after_close(change: changes.RemovalAfterClose, evidence: Evidence) -> Doubts:
    """Between the close that used to remove the file and the new removal, nothing may run."""
    resource, scope = change.resource, evidence.scope
    binding = binding_of(resource.site)
    if not binding or not isinstance(binding.node, cst.Name):
        yield "other code may close the file, and count on its being gone"
        return
    name, end = binding.node.value, change.last.range[1]
    if not is_surely_made_by(resource, resource.site, evidence):
        yield f"`{name}` may be another library's object"
    reach = reach_of(evidence.index, resource, binding)
    is_rebound = any(
        b != binding and binding.range[0] < b.range[0] < end for b in scope.bindings(name)
    )
    if is_rebound or scope.is_rebound_elsewhere(name) or reach.is_tampered_with:
        raise NoFix  # the removal could get another file's name, or one that is meant to stay
    if reach.of_kind("escape"):
        yield f"other code may close `{name}`, and count on its being gone"
    if not scope.is_function and has_finalisers(scope):
        yield "code that runs at exit may look for the file"
    if _may_stay_suspended(evidence):
        yield "the file may stay if the function is still suspended at exit"
    if resource.directory and evidence.trace.moves and evidence.related.says(["rmtree", "rmdir"]):
        yield "the removal fails if a file has taken the place of its directory"
    if _may_be_skipped(change.last, binding, scope):
        yield "the file stays if an earlier statement of the `finally` fails or returns"
    if evidence.may_lock_unseen:
        yield "closing it drops any lock that the process has taken on the file"
    yield from of_earlier_close(resource, evidence)
    if _may_skip_a_flush(reach):
        yield "what is written before a caught error may now reach the file"
    if _may_be_unflushed(reach):
        yield from of_earlier_flush(resource, name, resource.site, evidence)
    if (
        (_takes_files_away(evidence) or _child_may_take_it(resource, binding, evidence))
        and may_be_gone(resource, evidence)
        and evidence.related.says(_CATCH_A_MISSING_FILE)
        and may_be_caught(evidence.index, binding)
    ):
        yield "a handler may count on the error for a file that other code has taken away"
    if any(touch.member == "closed" for touch in reach.touches):
        yield f"`{name}.closed` may become true earlier"
    for touch in reach.of_kind("release", "enter"):
        close = statement_around(touch.site)
        if close and close.range[0] < end:
            inside = takewhile(
                lambda site: site.range[0] < end and not site.contains(binding),
                scope.followers(close),
            )
            is_plain = is_the_statement(call_on(touch.site)) or _is_the_only_item(touch.site)
            if (
                not is_plain
                or not all(is_inert(site, scope) for site in inside)
                or close.enclosing(cst.For, cst.While) != binding.enclosing(cst.For, cst.While)
            ):
                yield f"the file now outlasts `{name}.close()`"


def _may_stay_suspended(evidence: Evidence) -> bool:
    function, related = evidence.scope.definition, evidence.related
    if function and evidence.scope.facts.yields:
        return may_be_left_suspended(function, related, evidence.index)
    return bool(evidence.scope.facts.find(cst.Await)) and related.says(["send"])


def _may_be_skipped(close: Site, binding: Site, scope: Scope) -> bool:
    """Whether the removal joins a close in a `finally`, behind statements that may leave it."""
    clause = close.enclosing(cst.Finally)
    if not clause or clause.contains(binding):
        return False
    statements, number = scope.suite(close)
    return any(
        site.find(cst.Return, cst.Break, cst.Continue) or not is_inert(site, scope)
        for site in statements[:number]
    )


def _takes_files_away(evidence: Evidence) -> bool:
    """Whether related code removes or moves any file. Lists and strings have such methods too."""
    related = evidence.related
    calls = (call for name in _ALSO_OF_DATA for call in related.calls_of(name))
    return (
        related.says(lending.REMOVALS.difference(_ALSO_OF_DATA))
        or may_move_by_command(evidence.scope)
        or any(
            scope_of(evidence.index, call).callee(call).startswith("os.")
            or may_rename_a_path(cst.ensure_type(call.node, cst.Call))
            for call in calls
        )
    )


def _child_may_take_it(resource: Resource, binding: Site, evidence: Evidence) -> bool:
    """Whether a child runs, and the file is in a chosen directory or the code expects a failure."""
    return starts_a_child(evidence.scope) and bool(
        resource.directory
        or binding.enclosing(cst.Try)
        or evidence.related.says(["FileNotFoundError"])
    )


def _may_skip_a_flush(reach: Reach) -> bool:
    """Whether a write lies in a block that may catch an error, after which the name is used."""
    last = max((t.site.range[0] for t in reach.touches if t.member == "name"), default=0)
    return any(
        (body := _guarded_body(around, reach.scope)) is not None
        and reach.binding.range[0] < around.range[0]
        and body.range[1] < last
        and any(around.contains(t.site) for t in reach.touches if t.member == "flush")
        for write in reach.of_kind("write")
        for around in write.site.ancestors()
    )


def _guarded_body(statement: Site, scope: Scope) -> Site | None:
    """Give the body of a `try` with handlers, or of a `with` of more than files."""
    node = statement.node
    if isinstance(node, cst.With):
        is_plain = all(scope.is_a_plain_file(statement.at(item.item)) for item in node.items)
        return None if is_plain else statement.at(node.body)
    return statement.at(node.body) if isinstance(node, cst.Try) and node.handlers else None


def _may_be_unflushed(reach: Reach) -> bool:
    """Whether a write may be left in the buffer when the file is next named."""
    ends = [t.site for t in reach.touches if t.is_direct and t.member in ("flush", "seek", "close")]
    named = [t.site.range[0] for t in reach.touches if t.member == "name"]
    root = reach.scope.root
    jumps = [root.at(jump).range[0] for jump in root.find(cst.Break, cst.Continue)]

    def is_flushed(write: Site) -> bool:
        return any(
            end.range[0] >= write.range[0]
            and (block := end.block) is not None
            and block.contains(write)
            and is_the_statement(call_on(end))
            and not any(write.range[0] < at < end.range[0] for at in jumps)
            and not any(write.range[0] < at < end.range[0] for at in named)
            for end in ends
        )

    return not all(is_flushed(touch.site) for touch in reach.of_kind("write"))


def _is_the_only_item(mention: Site) -> bool:
    statement = statement_around(mention)
    items = statement.node.items if statement and isinstance(statement.node, cst.With) else ()
    return [item.item for item in items] == [mention.node]


def of_earlier_end(change: changes.EarlierEnd, evidence: Evidence) -> Doubts:
    """No code may run between the new end and the collector's, which is the function's end."""
    resource, trace, scope = change.resource, evidence.trace, evidence.scope
    binding = binding_of(change.call)
    if not binding or not isinstance(binding.node, cst.Name):
        yield "other code may still need it"
        return
    name, reach = binding.node.value, reach_of(evidence.index, resource, binding)
    if not is_surely_made_by(resource, change.call, evidence):
        yield f"`{name}` may be another object, or one that other code keeps"
    if reach.is_tampered_with:
        raise NoFix
    if reach.of_kind("escape") or resource in trace.path_escaped:
        yield f"other code may have kept `{name}` or its path, and still need it"
    closes = (call_on(touch.site) for touch in reach.of_kind("release"))
    first = statement_around(binding)
    is_closed = any(
        is_the_statement(c)
        and c
        and first
        and c.block == first.block
        and c.range[1] <= change.last.range[1]
        for c in closes
    ) and not _may_leave_early(first, change.last, scope)
    later = [found for found in scope.bindings(name) if found.range[0] > binding.range[0]]
    if any(found.range[0] < change.last.range[1] or not is_closed for found in later):
        yield f"`{name}` is bound again, which used to end it"
    writers = (
        other
        for other in trace.resources
        if other is not resource
        and (other.path == resource.path or not is_a_known_place(other.path, trace))
    )
    is_shared = evidence.related.says(["FileIO", "FileType"]) or not all(
        map(trace.closed.get, writers)
    )
    if is_shared and not resource.self_deleting:
        yield "another object has the file open, and the order of their flushes changes"
    if evidence.related.says(lending.LINKS):
        yield "something that is collected later may reach a lasting file through it"
    if (change.closes and may_be_gone(resource, evidence)) or may_move_by_command(scope):
        yield f"closing `{name}` fails if other code has removed or renamed its file"
    if not is_closed and not (
        scope.is_whole and all(is_inert(site, scope) for site in scope.followers(change.last))
    ):
        yield "code that runs after the new block may still need the path"
    if resource.kind != "TemporaryFile" and (
        (trace.shown.get(resource) and scope.facts.find(cst.Raise))
        or may_be_caught(evidence.index, binding)
    ):
        yield "the handler of an exception may still need the path"
    if resource.kind != "TemporaryFile" and not is_closed and _may_keep_the_frame(evidence):
        yield "an exception that is kept also keeps it, after the function has returned"
    is_named = change.closes and resource.kind != "TemporaryFile"
    if is_named and (not first or any(names_own_code(s, scope) for s in scope.followers(first))):
        yield "a helper may keep the path, or an exception that keeps the object"
    if resource.kind != "TemporaryFile" and has_finalisers(scope):
        yield "an object that was given the path may need it when it is collected"
    if (
        resource.kind != "TemporaryFile"
        and not is_closed
        and is_called(evidence.index, scope.definition)
        and evidence.related.says(lending.LISTINGS, elsewhere=True)
    ):
        yield "a kept traceback may keep it too, for a caller that lists its directory"


def _may_keep_the_frame(evidence: Evidence) -> bool:
    """Whether code logs an exception, or does more with it than format it or raise from it."""
    if evidence.related.says(("exception", "exc_info")):  # a log record has the traceback
        return True
    kept = (item.item for item in evidence.scope.facts.find(cst.WithItem) if item.asname)
    if any(isinstance(c, cst.Call) and "raises" in callee_name(c).lower() for c in kept):
        return True
    raised = (dotted_name(found.exc) for found in evidence.scope.facts.find(cst.Raise))
    if not evidence.index.module.assignments(None).keys().isdisjoint(raised):
        return True  # the object outlasts the call
    for _, facts in evidence.index.facts_around(evidence.related.mentions("except")):
        handlers: list[cst.ExceptHandler | cst.ExceptStarHandler]
        handlers = [*facts.find(cst.ExceptHandler), *facts.find(cst.ExceptStarHandler)]
        for handler in handlers:
            name = dotted_name(handler.name.name) if handler.name else ""
            reads = (n for n in variables(facts.site.at(handler.body)) if n.value == name)
            if not all(_is_only_shown(facts.site.at(read)) for read in reads):
                return True
    return False


def _is_only_shown(error: Site) -> bool:
    parent, call = error.parent.node if error.parent else None, call_on(error)
    if isinstance(parent, cst.Arg) and call:
        return callee_name(cst.ensure_type(call.node, cst.Call)) in (
            "str",
            "repr",
            "print",
            "format",
        )
    return isinstance(parent, cst.FormattedStringExpression | cst.From | cst.Raise)


def _may_leave_early(first: Site | None, last: Site, scope: Scope) -> bool:
    """Whether a jump may skip a close that stands between two statements."""
    jumps = map(scope.root.at, scope.root.find(cst.Return, cst.Break, cst.Continue))
    return not first or any(first.range[0] < jump.range[0] < last.range[1] for jump in jumps)
