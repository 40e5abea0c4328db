"""The fix that leaves a temp directory before it is removed."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.releasing import last_before
from tempsafe_lint.flow.domain.events import Removal
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name


def restore_directory(editor: Editor, change: Site, removal: Removal) -> str:
    """Go back to the former working directory before the temporary one is removed."""
    places = (*removal.at.calls, removal.at.site)
    place = next((site for site in reversed(places) if site.fragment is change.fragment), None)
    if place is None:
        return _restore_earlier(editor, removal.at.site)
    block = Block(editor, change)
    statement = block.statements[block.index]
    require(isinstance(statement.node, cst.Expr) and statement.node.value is change.node)
    require("Cleanup" not in place.text and "callback" not in place.text)
    while block.find(place) is None:  # go out to the block in which the directory lives
        owner = block.owner
        if owner is None or isinstance(owner.node, cst.FunctionDef):
            raise NoFix
        if statement_of(owner).contains(place):
            around = statement_of(owner)
            if isinstance(around.node, cst.Try) and (
                around.node.handlers or not _only_tests(editor, place)
            ):
                # The other clauses still run in the temp directory.
                return _restore_in_finally(editor, Block(editor, around), place)
            editor.safe &= _is_the_last_to_matter(around, place)
            break
        block = Block(editor, owner)
    last = last_before(block, place)
    following = block.statements[last + 1] if last < block.last else None
    if following and not isinstance(following.node, cst.Expr):  # it has work before the removal
        return _restore_in_finally(editor, block, place)
    previous = editor.free_name("previous_cwd")
    restore = f"{editor.spell('os.chdir')}({previous})"
    saving = f"{previous} = {editor.spell('os.getcwd')}()"
    if block.statements[block.index] == statement:
        block.protect(block.index, last, [restore], saving)
    else:
        opening, closing = [saving, "try:"], ["finally:", f"\t{restore}"]
        block.rewrite({block.index: opening}, {last: closing}, range(block.index, last + 1))
    return "restore the working directory first"


def _is_the_last_to_matter(statement: Site, manager: Site) -> bool:
    """Whether the later items of a `with`, which end first, do not mind where they end."""
    items = (statement.at(item.item) for item in getattr(statement.node, "items", ()))
    return all(item.text.startswith("open(") for item in items if item.range > manager.range)


def _only_tests(editor: Editor, place: Site) -> bool:
    block = Block(editor, place)
    return not any(earlier.find(cst.Call) for earlier in block.statements[: block.index])


def _restore_in_finally(editor: Editor, block: Block, place: Site) -> str:
    previous = editor.free_name("previous_cwd")
    inner = Block(editor, place)
    require(not isinstance(inner.statements[inner.index].node, cst.BaseCompoundStatement))
    block.insert_before(block.index, f"{previous} = {editor.spell('os.getcwd')}()")
    inner.insert_before(inner.index, f"{editor.spell('os.chdir')}({previous})")
    return "restore the working directory first"


def _restore_earlier(editor: Editor, removal: Site) -> str:
    """Swap a removal with the `chdir` that follows it."""
    block = Block(editor, removal)
    require(block.index < block.last)
    restore = block.statements[block.index + 1]
    call = getattr(restore.node, "value", None)
    require(isinstance(call, cst.Call) and dotted_name(call.func).endswith("chdir"))
    require("\n" not in restore.text)
    block.remove(block.index + 1)
    block.insert_before(block.index, restore.text)
    return "restore the working directory first"
