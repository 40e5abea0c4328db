"""When an open object may be released earlier than it was."""

from __future__ import annotations

from itertools import chain

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import is_evaluated_once, statement_of
from tempsafe_lint.fixes.objects import (
    gives_only_the_path,
    is_inherited,
    is_the_statement,
    reach_of,
    release_method,
    variable_for,
    with_item,
)
from tempsafe_lint.fixes.safety.descriptors import (
    may_run_a_setter,
    of_closed_descriptor,
    shares_its_descriptor,
)
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
    has_finalisers,
    is_inert,
    is_surely_made_by,
    may_be_gone,
    may_move_by_command,
    may_open_to_write,
    starts_a_child,
)
from tempsafe_lint.fixes.safety.holders import (
    has_only_views,
    has_open_parts,
    is_given_an_object,
    is_made_from_an_object,
    is_surely_inside,
    may_be_a_link,
    may_have_a_bad_entry,
    shares_a_database,
    surely_has_its_release,
)
from tempsafe_lint.fixes.safety.open_files import of_earlier_close
from tempsafe_lint.fixes.safety.unknown_code import (
    is_indifferent,
    names_deferred_code,
    names_own_code,
)
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.callers import is_called, may_be_caught
from tempsafe_lint.flow.index.reach import Reach
from tempsafe_lint.flow.index.scopes import Scope, binding_of, runs_code, scope_of
from tempsafe_lint.library import lending
from tempsafe_lint.library.calls import CLASS_TEAR_DOWN, MODULE_HOOKS, TEAR_DOWN
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    dotted_name,
    literal_text,
)

_SEE_NO_CONTENT: dict[str, type[cst.CSTNode]] = {"print": cst.SimpleString, "os.listdir": cst.Name}
"""Calls that read no file, if they are given only such arguments."""
_BRANCHES = (
    cst.If,
    cst.Else,
    cst.For,
    cst.While,
    cst.ExceptHandler,
    cst.ExceptStarHandler,
    cst.MatchCase,
)
_MAKE_A_WRITER = ("NamedTemporaryFile", "FileType", "FileIO", "GzipFile", "BZ2File", "LZMAFile")
_ONLY_BUILD_A_PATH = frozenset(
    {"str", "Path", "join", "joinpath", "format", "fspath", "dirname", "basename", "splitext"}
    | {"abspath", "realpath", "resolve", "with_suffix", "with_name", "with_stem"}
)


def of_release(change: changes.Release, evidence: Evidence) -> Doubts:
    """Nothing that can reach the object may be used later, and no lock may go too early."""
    resource, scope, stretch = change.resource, evidence.scope, change.stretch
    binding = variable_for(resource, change.call)
    if (
        resource.is_a_descriptor
        and evidence.may_lock_unseen
        and stretch[1] > statement_of(change.call).range[1]
    ):
        yield "closing it drops any lock that the process has taken on the file"
    yield from of_earlier_close(resource, evidence)
    if resource.kind == "mkstemp" and may_run_a_setter(change.call, evidence):
        yield "a setter gets the path first, and closing drops any lock that it takes"
    if resource.kind == "mkstemp" and not binding and gives_only_the_path(change.call, scope):
        if not is_surely_made_by(resource, change.call, evidence):
            yield "the call may give something else"
        return
    if (
        binding is None
        or not isinstance(binding.node, cst.Name)
        or binding.fragment is not scope.root.fragment
    ):
        yield "other code may still need the handle"
        return
    name, method = binding.node.value, release_method(resource)
    reach = reach_of(evidence.index, resource, binding)
    if scope_of(evidence.index, binding) is not scope or not is_surely_made_by(
        resource, change.call, evidence
    ):
        yield f"`{name}` may be another object, or one that other code keeps"
    inside = [b for b in scope.bindings(name) if stretch[0] <= b.range[0] < stretch[1]]
    if any(b != binding and not _binds_none(b) for b in inside) or (
        change.point and scope.binding_at(name, change.point) != binding
    ):
        yield f"`{name}` may be another object by then"
    loop = change.moved.enclosing(cst.For, cst.While) if change.moved else None
    if loop and not loop.contains(change.call):
        yield f"`{name}` may now be closed on more than one turn"
    if not has_only_views(reach):
        yield f"a variable that is dropped with `{name}` may hold something else"
    unbound = _reads_before_binding(reach)
    if not change.point and any(read.enclosing(cst.For, cst.While) for read in unbound):
        yield f"`{name}`, or a view of it, may be read with its value from an earlier turn"
    if any(may_be_caught(evidence.index, read) for read in unbound):
        yield f"a handler may count on the error for `{name}`, or a view of it, being unbound"
    others = [t for t in reach.touches if not (change.moved and change.moved.contains(t.site))]
    later = [t for t in others if scope.may_follow(t.site, stretch, binding)]
    if method == "del":  # other references are not affected, so only the name itself counts
        if scope.is_shared(name) or any(touch.is_direct for touch in later):
            yield f"`{name}` may be read later"
        return
    asked = ("closed", "name") if resource.arguments.callee == "os.fdopen" else ("closed",)
    if reach.needed_after(stretch) or any(touch.member in asked for touch in later):
        yield f"`{name}`, or something made from it, may be used later"
    if any(touch.kind == "escape" for touch in others):
        yield f"other code may have kept `{name}`, and still need it"
    blocked = [removal for removal in evidence.trace.removals if resource in removal.holders]
    if not all(_follows_at_once(removal, change, scope) for removal in blocked):
        yield f"code may look at the file of `{name}` before the removal, or on a route without it"
    if resource.deletes_on_close and may_be_gone(resource, evidence, blocked):
        yield f"closing `{name}` fails if other code has removed or renamed its file"
    if not resource.is_a_descriptor and may_move_by_command(scope):
        yield f"a child process may have moved the file of `{name}`"
    if shares_its_descriptor(resource, evidence):
        yield f"other code may have the descriptor of `{name}`"
    is_outlived = any(map(runs_code, change.outlived)) or not scope.is_whole
    is_outlived |= resource.holder is not None and _has_a_sequel(resource, evidence)
    is_written = bool(reach.of_kind("write"))
    is_outlived |= is_written and _may_have_another_writer(change.call, evidence)
    is_outlived |= evidence.related.says(lending.LINKS)  # its file may stay
    is_outlived |= change.point is not None and _computes_more_than_a_path(change.point, scope)
    if is_written and change.point and not with_item(change.call):  # a traceback kept it open
        is_outlived |= may_be_caught(evidence.index, change.point)
    if resource.holder and is_outlived and has_finalisers(scope):
        yield f"closing `{name}` may run the finaliser of something that it was given"
    if not surely_has_its_release(resource, reach, evidence):
        yield f"`{name}` may be a single array, which has no `close`"
    is_gone = _goes_for_good(resource, evidence)
    is_gone &= not ((is_written or resource.holder) and may_be_a_link(resource, evidence))
    in_reach = change.skipped if is_gone else change.outlived
    is_known = all(is_indifferent(site, scope) for site in in_reach)
    if is_written:  # `add` and `write` may be those of an archive, which read the file
        is_known &= all(_sees_no_file(site, reach) for site in change.skipped)
        is_known &= not any(
            _writes_to_an_open_file(site, change, scope) for site in change.outlived
        )
    if not is_known or (is_outlived and _may_be_noticed(change, reach, evidence)):
        yield f"later code may notice that `{name}` is flushed, or has dropped its locks"
    if (
        resource.holder
        and scope.facts.yields
        and scope.definition
        and roles.role(evidence.index, scope.definition) == "function"
    ):
        yield "the generator may be resumed in a thread that must not close it"
    if resource.is_a_descriptor:
        yield from of_closed_descriptor(change, evidence, bool(later))
        if is_inherited(reach):
            yield "closing it drops any lock that a child process has taken on it"
    elif (
        resource.holder or change.point or resource.deletes_on_close or starts_a_child(scope)
    ) and any(map(runs_code, change.skipped)):
        yield f"later code may notice that `{name}` is flushed, or has dropped its locks"
    goes_with_it = any(
        resource in r.holders and (r.recursive or not is_outlived) for r in evidence.trace.removals
    )
    if resource.holder and (change.point or is_outlived) and not goes_with_it:
        yield f"closing `{name}` may change its file, and remove those beside it"
    if resource.holder and (
        resource.holder.close_may_fail
        or resource.holder.call not in evidence.index.library.holders
        or may_have_a_bad_entry(resource, reach)
    ):
        yield f"`{name}.{method}()` may raise"
    if resource.holder and (
        is_made_from_an_object(resource)
        or is_given_an_object(reach)
        or has_open_parts(resource, reach)
    ):
        yield f"closing `{name}` may use, or let go of, an object that it was given"
    is_closed_again = any(touch.kind in ("release", "enter") for touch in others)
    if resource.holder and resource.holder.closes_once and is_closed_again:
        yield f"a second `{name}.{method}()` raises"
    is_writing = any(touch.member == "open" for touch in reach.touches)  # a member of an archive
    if (
        resource.holder
        and (resource.holder.exports_buffers or is_writing)
        and any(
            not view.holds_the_file and _outlasts_its_statement(view.binding)
            for view in reach.views
        )
    ):
        yield f"`{name}.{method}()` raises while a view of it is alive"


def _has_a_sequel(holder: Resource, evidence: Evidence) -> bool:
    """Whether a caller, a teardown, another test or a script's user may find what is left."""
    function = evidence.scope.definition
    if not function or is_called(evidence.index, function):
        return True
    return roles.is_test(function) and (
        evidence.module_says((*TEAR_DOWN, *CLASS_TEAR_DOWN, *MODULE_HOOKS, "fixture"))
        or shares_a_database(holder, evidence)
    )


def _follows_at_once(removal: Removal, change: changes.Release, scope: Scope) -> bool:
    """Whether a removal is a statement or a `with` item here, on every route from the release."""
    site = removal.at.site
    if change.point:  # it stands beside the statement, and a helper counts as skipped
        return not change.point.contains(site) or is_evaluated_once(site)
    if not removal.recursive:
        return True
    if scope_of(scope.index, site) is not scope or not (with_item(site) or is_the_statement(site)):
        return False
    branches = (around for around in site.ancestors() if isinstance(around.node, _BRANCHES))
    return all(branch.contains(change.call) for branch in branches)


def _reads_before_binding(reach: Reach) -> list[Site]:
    """List the reads that may find a variable unbound, and would find it None after the fix."""
    held = (reach.binding, *(view.binding for view in reach.views if view.holds_the_file))
    scope, names = reach.scope, {binding.text for binding in held}
    return [
        touch.site
        for touch in reach.touches
        if touch.site.text in names
        and not any(map(_binds_none, scope.bindings(touch.site.text)))
        and not scope.binding_at(touch.site.text, touch.site)
    ]


def _sees_no_file(site: Site, reach: Reach) -> bool:
    """Whether a statement is inert, sees only names, or is the loop that makes the object."""
    node = site.node
    if isinstance(node, cst.For | cst.While) and site.contains(reach.binding):
        return True
    if isinstance(node, cst.ExceptHandler):
        return is_inert(site.at(node.body), reach.scope)
    call = node.value if isinstance(node, cst.Expr | cst.Return) else None
    if call and (plain := _SEE_NO_CONTENT.get(reach.scope.callee(site.at(call)))):
        return all(isinstance(given.value, plain) for given in arguments_of(call))
    return is_inert(site, reach.scope)


def _writes_to_an_open_file(site: Site, change: changes.Release, scope: Scope) -> bool:
    """Whether code writes to an object from before the release, which may have the same file."""
    writes = (call.func for call in site.find(cst.Call) if callee_name(call) in ("write", "flush"))
    receivers = (dotted_name(func.value) for func in writes if isinstance(func, cst.Attribute))
    return any(
        binding.range[0] < change.stretch[1] and binding != binding_of(change.call)
        for name in receivers
        for binding in scope.bindings(name)
    )


def _may_have_another_writer(call: Site, evidence: Evidence) -> bool:
    """Whether other code may keep a file open for writing, and flush it before this one."""
    if not is_called(evidence.index, evidence.scope.definition):
        return False
    related = evidence.related
    others = [
        other for name in ("open", "fdopen") for other in related.calls_of(name) if other != call
    ]
    writers = [
        other for other in others if may_open_to_write(other) or _has_any_mode(other, evidence)
    ]
    makers = (related.calls_of(name) for name in _MAKE_A_WRITER)
    writers += [other for other in chain(*makers) if other != call]
    return any(not (with_item(other) and evidence.scope.root.contains(other)) for other in writers)


def _has_any_mode(call: Site, evidence: Evidence) -> bool:
    """Whether it may be `Path.open` with a mode that is not written out."""
    modes = [given.value for given in arguments_of(call.node)[:1] if not given.keyword]
    return not scope_of(evidence.index, call).callee(call) and not all(map(literal_text, modes))


def _goes_for_good(resource: Resource, evidence: Evidence) -> bool:
    """Whether its file goes with a directory and has no other holder, so that none can read it."""
    removals = [removal for removal in evidence.trace.removals if resource in removal.holders]
    others = (h for removal in removals for h in removal.holders if h is not resource)
    return (
        bool(removals)
        and all(removal.recursive and not removal.tolerant for removal in removals)
        and not any(others)
        and is_surely_inside(resource)
    )


def _may_be_noticed(change: changes.Release, reach: Reach, evidence: Evidence) -> bool:
    """Whether a file can still be reached by another name, another database or another process."""
    trace = evidence.trace
    is_renamed = any(
        paths.mentions(move.source, change.resource.path) or change.resource in move.holders
        for move in trace.moves
    )
    if change.resource.holder:
        is_shared = shares_a_database(change.resource, evidence)
        is_shared |= not change.point and not is_surely_inside(change.resource)
    else:
        is_shared = evidence.related.says(["sqlite3"])
    return (
        is_inherited(reach)
        or is_renamed
        or is_shared
        or starts_a_child(evidence.scope)  # it may have made a link
        or evidence.module_says((*lending.LOCKS, *lending.LINKS))
    )


def _computes_more_than_a_path(statement: Site, scope: Scope) -> bool:
    """Whether a removal or a rename computes more than a path, now after the close."""
    called = map(callee_name, statement.find(cst.Call)[1:])
    return (
        not _ONLY_BUILD_A_PATH.issuperset(called)
        or names_own_code(statement, scope)
        or names_deferred_code(statement, scope)
    )


def _outlasts_its_statement(binding: Site) -> bool:
    binder = Scope.binder(binding)
    return not binder or not isinstance(binder.node, cst.WithItem)


def _binds_none(binding: Site) -> bool:
    binder = Scope.binder(binding)
    return (
        binder is not None
        and isinstance(binder.node, cst.Assign)
        and dotted_name(binder.node.value) == "None"
    )
