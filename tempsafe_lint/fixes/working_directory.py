"""The fix that leaves a temp directory before it is removed."""

from __future__ import annotations

from collections.abc import Iterable

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, beside, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.fixes.objects import is_the_statement, with_item
from tempsafe_lint.fixes.removing import move_into_finally
from tempsafe_lint.flow.domain.events import Removal
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name


def restore_directory(editor: Editor, change: Site, removal: Removal) -> str:
    """Go back to the former working directory before the temporary one is removed."""
    places = (removal.at.site, *reversed(removal.at.calls))
    place = next(
        (site for site in places if site.fragment is change.fragment), removal.at.seen_from(0)
    )
    editor.move_to(place)
    if with_item(place):
        _at_the_end_of_the_block(editor, change, removal, place)
    else:
        _before_the_call(editor, change, removal, place)
    return "restore the working directory first"


def _old_restore(editor: Editor, followers: Iterable[Site]) -> tuple[Site | None, list[Site]]:
    """Find the first `os.chdir(name)` among the followers, and list what runs before it."""
    skipped: list[Site] = []
    for follower in followers:
        clause = follower.node
        inner = (
            Block(editor, follower.at(clause.body.body[0])).statements
            if isinstance(clause, cst.Finally)
            else [follower]
        )
        for statement in inner:
            call = (
                statement.at(statement.node.value) if isinstance(statement.node, cst.Expr) else None
            )
            if (
                call
                and editor.scope.callee(call) == "os.chdir"
                and dotted_name(arguments_of(call.node)[0].value)
            ):
                return call, skipped
            skipped.append(statement)
    return None, skipped


def _is_set_before(editor: Editor, restore: Site, statement: Site) -> bool:
    """Whether the name that a later restore uses has the same value before a statement."""
    name = dotted_name(arguments_of(restore.node)[0].value)
    later = (m for m in editor.scope.mentions(name) if m.range[0] > statement.range[0])
    return not any(map(editor.scope.is_binding, later))


def _before_the_call(editor: Editor, change: Site, removal: Removal, place: Site) -> None:
    require(
        is_the_statement(place)
        and not words.REGISTERS(callee_name(cst.ensure_type(place.node, cst.Call)))
        and "Cleanup" not in place.text
    )
    block = Block(editor, place)
    statement = block.statements[block.index]
    old, skipped = _old_restore(editor, editor.scope.followers(statement))
    if old and _is_set_before(editor, old, statement):
        if statement_of(old).block == statement.block:
            block.remove(block.statements.index(statement_of(old)))
        restore = editor.one_line(*old.range)
    else:
        require(place.fragment is change.fragment and not old)
        first = Block(editor, change)
        while first.find(place) is None and first.owner and first.owner != editor.scope.root:
            first = Block(editor, first.owner)
        require(
            (first.find(place) or 0) > first.index
            or first.statements[first.index] != statement_of(change)
        )
        saving, restore = _save_and_restore(editor)
        first.insert_before(first.index, saving)
    block.insert_before(block.index, restore)
    is_a_swap = old is not None and statement_of(old).block == statement.block
    editor.describe(
        changes.RestoredDirectory(removal, change, place, old, skipped, on_errors_too=not is_a_swap)
    )


def _save_and_restore(editor: Editor) -> tuple[str, str]:
    previous = editor.free_name("previous_cwd")
    return f"{previous} = {editor.spell('os.getcwd')}()", f"{editor.spell('os.chdir')}({previous})"


def _at_the_end_of_the_block(editor: Editor, change: Site, removal: Removal, place: Site) -> None:
    statement = statement_of(place)
    require(change.fragment is place.fragment and is_the_statement(change))
    block = Block(editor, change)
    while block.owner and block.owner != statement and block.owner != editor.scope.root:
        block = Block(editor, block.owner)
    require(block.owner == statement)
    first, last = block.statements[block.index], block.last
    old = _old_restore(editor, block.statements[last:])[0] if last > block.index else None
    if old and _is_set_before(editor, old, first):  # it is there, but an exception skips it
        move_into_finally(block, block.index, old)
        editor.describe(
            changes.RestoredDirectory(removal, change, place, old, [], on_errors_too=True)
        )
        return
    followers = editor.scope.followers(block.statements[last])
    old, skipped = _old_restore(editor, (s for found in followers for s in beside(found, place)))
    require(not old or _is_set_before(editor, old, first))
    saving, restore = ("", editor.one_line(*old.range)) if old else _save_and_restore(editor)
    if old and statement_of(old).block == statement.block:
        outer = Block(editor, old)
        outer.remove(outer.index)
    if first == statement_of(change):
        block.protect(block.index, last, [restore], *filter(None, [saving]))
    else:
        opening = [*filter(None, [saving]), "try:"]
        block.rewrite(
            {block.index: opening},
            {last: ["finally:", f"\t{restore}"]},
            range(block.index, last + 1),
        )
    is_in_a_finally = (
        old is not None
        and (clause := old.enclosing(cst.Finally)) is not None
        and not clause.contains(place)
    )
    ends_early = any(
        found.find(cst.Return, cst.Break, cst.Continue) for found in block.statements[block.index :]
    )
    if old and ends_early and not is_in_a_finally:
        editor.describe(changes.Unprovable("it is now also restored on an early way out"))
    editor.describe(
        changes.RestoredDirectory(
            removal, change, place, old, skipped, on_errors_too=not is_in_a_finally
        )
    )
