"""The fix that closes a handle just before the statement that removes or moves its file."""

from __future__ import annotations

from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, indented, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.fixes.objects import (
    call_on,
    is_the_statement,
    member_of,
    nearest_spelling,
    reach_of,
    release_method,
    variable_for,
    with_item,
)
from tempsafe_lint.fixes.views import needs_it_after, release_lines, view_names
from tempsafe_lint.flow.domain.events import Moment, Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.scopes import scope_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of


def close_first(editor: Editor, trace: Trace, holder: Resource, moment: Moment) -> str:
    """Close a handle just before the statement that removes or moves its file."""
    site, name = nearest_spelling(moment, holder)
    call, method = trace.home(holder, "handle")[0], release_method(holder)
    editor.move_to(site)
    block = Block(editor, site)
    statement = block.statements[block.index]
    require(
        method
        and _surely_survives_its_close(holder)
        and isinstance(statement.node, cst.BaseSmallStatement)
    )
    is_in_its_block = (
        with_item(call) and call.fragment is site.fragment and statement_of(call).contains(site)
    )
    require(not (is_in_its_block and holder.holder and not holder.holder.context_manager))
    point = statement.range[0], statement.range[0]
    late = _late_release(editor, block, name, method)
    views = _require_it_unused(editor, holder, call, name, statement, late)
    if holder.is_a_descriptor:
        require(late)
        lines = [editor.source(late)] if late else []
    else:
        may_run_twice = site.enclosing(cst.For, cst.While) or len(trace.removals) > 1
        lines = release_lines(name, method, views, is_bound=True)
        if method == "del" and ("." in name or may_run_twice):
            lines[-1] = f"{name} = None"
    is_cleanup = moment.context.handling or (not late and site.enclosing(cst.Finally))
    is_removal = any(removal.at is moment for removal in trace.removals)
    if (
        is_cleanup
        and is_removal
        and any(t.resource is holder and t.action != "read" for t in trace.transfers)
    ):
        # On a full disk the flush fails again, and must not skip the removal.
        lines = [f"with {editor.spell('contextlib.suppress')}(OSError):", *indented(lines)]
    if late:
        block.remove(block.statements.index(late))
    block.insert_before(block.index, *lines)
    skipped = [site] if site != moment.site else []
    followers = editor.scope.followers(statement)
    outlived = list(takewhile(lambda found: found not in (late, with_item(call)), followers))
    outlived += [] if is_the_statement(site) else [statement]
    editor.describe(changes.Release(holder, call, point, skipped, late, statement, outlived))
    return "close it first"


def _surely_survives_its_close(holder: Resource) -> bool:
    """Whether the call itself says so. A variable, or `**options`, may ask for the removal."""
    if holder.kind != "NamedTemporaryFile":
        return not holder.deletes_on_close
    switches = map(holder.arguments.find, ("delete", "delete_on_close"))
    return any(given and given.site.text == "False" for given in switches)


def _late_release(editor: Editor, block: Block, name: str, method: str) -> Site | None:
    """Find a later statement of the block that does nothing but release a variable."""
    for mention in editor.scope.mentions(name):
        call, index = call_on(mention), block.find(mention)
        if call and is_the_statement(call) and index is not None and index > block.index:
            is_a_release = (
                member_of(mention) == method and not arguments_of(call.node)
            ) or editor.scope.callee(call) == "os.close"
            between = block.extent(block.index, index)
            is_rebound = any(
                editor.scope.binder(other) and between[0] <= other.range[0] < between[1]
                for other in editor.scope.mentions(name)
            )
            if is_a_release and block.statements[index] == call.parent and not is_rebound:
                return call.parent
    return None


def _require_it_unused(
    editor: Editor, holder: Resource, call: Site, name: str, statement: Site, late: Site | None
) -> list[str]:
    """Refuse to close what is plainly used later, or may be None. Name its views."""
    point, scope = (statement.range[0], statement.range[0]), editor.scope
    binding = variable_for(holder, call)
    if (
        binding
        and binding.fragment is statement.fragment
        and isinstance(binding.node, cst.Name)
        and scope_of(editor.index, binding) is scope
    ):
        reach = reach_of(editor.index, holder, binding)
        require(not needs_it_after(reach, point, release_method(holder)))
        require(
            not holder.is_a_descriptor
            or not any(
                scope.may_follow(t.site, point, binding)
                for t in reach.touches
                if not (late and late.contains(t.site))
            )
        )
        views = view_names(editor, reach, (binding.range[0], point[0]))
        require(all(scope.binding_at(view, statement) for view in views))
    else:
        later = (
            m for m in scope.mentions(name) if m.range[0] >= point[0] and not scope.is_binding(m)
        )
        require(
            all(
                member_of(m) in ("name", "close", "closed") or (late and late.contains(m))
                for m in later
            )
        )
        require(
            not (
                editor.function
                and editor.function.name in ("__init__", "__enter__", "setUp")
                and "." in name
            )
        )
        views = []
    is_named = any(statement.contains(mention) for mention in scope.mentions(name))
    owner = Block(editor, statement).owner
    is_tested = (
        owner
        and isinstance(owner.node, cst.If)
        and owner.at(owner.node.test).text in (name, f"{name} is not None")
    )
    require(is_named or is_tested or late or _has_one_binding(editor, name, statement))
    return views


def _has_one_binding(editor: Editor, name: str, statement: Site) -> bool:
    owner = editor.function.owner if editor.function else None
    if "." in name and owner:
        return len(editor.index.classes.stored_values(owner, name.rpartition(".")[2])) == 1
    return editor.scope.binding_at(name, statement) is not None
