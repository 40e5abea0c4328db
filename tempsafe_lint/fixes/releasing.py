"""The fix that lets go of a holder before its directory is removed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import libcst as cst

from tempsafe_lint.fixes import changes, layout
from tempsafe_lint.fixes.blocks import Block, beside, indented, make_with, statement_of
from tempsafe_lint.fixes.closing_first import close_first
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.objects import (
    always_gives_a_handle,
    is_the_statement,
    object_around,
    reach_of,
    release_method,
    with_item,
)
from tempsafe_lint.fixes.views import (
    is_deleted,
    needs_it_after,
    release_lines,
    require_no_earlier_value,
    view_names,
)
from tempsafe_lint.flow.domain.events import Removal, Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.reach import Reach
from tempsafe_lint.flow.index.scopes import binding_of, runs_code
from tempsafe_lint.library import words
from tempsafe_lint.library.rows import Holder
from tempsafe_lint.source.fragment import Lifted, Site
from tempsafe_lint.source.syntax import dotted_name


def release_holder(editor: Editor, trace: Trace, holder: Resource, removal: Removal) -> str:
    """Release a holder before its directory goes, on every route."""
    require(not removal.at.state.statuses[holder].attached and release_method(holder))
    call = trace.home(holder, "handle")[0]
    if around := object_around(removal.at, holder):
        kind = around[1].definition
        if kind and editor.index.classes.method(kind, "close"):
            return _close_its_object(editor, trace, holder, removal, around[0])
        if isinstance(call, Lifted) and release_method(holder) != "del":
            raise NoFix  # its attributes are another file's business
    binding = binding_of(call)
    places = (removal.at.site, *reversed(removal.at.calls))
    place = next((site for site in places if site.fragment is call.fragment), None)
    if not binding or not isinstance(binding.node, cst.Name) or holder in trace.on_self:
        require(not with_item(removal.at.site))
        return close_first(editor, trace, holder, removal.at)
    editor.move_to(call)
    reach = reach_of(editor.index, holder, binding)
    raises_through_it = bool(holder.holder and holder.holder.kept_by_errors) and any(
        t.member for t in reach.touches
    )
    names = [binding, *(view.binding for view in reach.views if view.holds_the_file)]
    is_bound = place and all(
        editor.scope.binding_at(dotted_name(n.node), place) == n for n in names
    )
    if (
        place
        and is_bound
        and is_the_statement(place)
        and not (raises_through_it and place.enclosing(cst.Finally))
    ):
        return close_first(editor, trace, holder, removal.at)
    require(always_gives_a_handle(trace, call))
    handler: list[str] = []
    if raises_through_it:
        handler = _let_the_error_through(editor, removal, place)
    _release_after_use(editor, holder, call, reach, place, handler)
    return "release it before the directory is removed"


def _close_its_object(
    editor: Editor, trace: Trace, holder: Resource, removal: Removal, call: Site
) -> str:
    """Call the `close` of the project's own class. The trial shows whether that lets go."""
    binding = binding_of(call)
    assert binding is not None
    require(always_gives_a_handle(trace, call))
    editor.move_to(call)
    row = Holder(holder.label, context_manager=False, close_may_fail=True)
    whole = replace(holder, kind="holder", holder=row)
    places = (removal.at.site, *reversed(removal.at.calls))
    place = next((site for site in places if site.fragment is call.fragment), None)
    # `ignore_cleanup_errors` would hide from the trial a `close` that does not let go.
    is_kept_by_errors = holder.holder and holder.holder.kept_by_errors
    handler = _let_the_error_through(editor, removal, None) if is_kept_by_errors else []
    editor.describe(
        changes.Unprovable(f"`{binding.text}.close()` may do more than release the file")
    )
    _release_after_use(editor, whole, call, reach_of(editor.index, whole, binding), place, handler)
    return "close it before the directory is removed"


def _let_the_error_through(editor: Editor, removal: Removal, place: Site | None) -> list[str]:
    """Keep a failed cleanup from hiding an error whose traceback still has the holder.

    Give the lines of a handler, if it takes one.
    """
    owner = removal.owner
    is_here = (
        owner
        and place == owner.site
        and not owner.created.passage
        and not owner.foreign
        and not owner.arguments.open_ended
    )
    if (
        owner
        and is_here
        and editor.index.settings.target_version >= (3, 10)
        and not owner.arguments.find("ignore_cleanup_errors")
    ):
        editor.add_arguments(owner.site, "ignore_cleanup_errors=True")
        return []
    error, clear = editor.free_name("error"), editor.spell("traceback.clear_frames")
    editor.describe(changes.Unprovable("the traceback of an error loses its local variables"))
    return [f"except Exception as {error}:", f"\t{clear}({error}.__traceback__)", "\traise"]


def _release_after_use(
    editor: Editor,
    holder: Resource,
    call: Site,
    reach: Reach,
    place: Site | None,
    handler: list[str],
) -> None:
    """Release a variable's holder at the end of the innermost block that will do."""
    block, method = Block(editor, call), release_method(holder)
    is_a_later_item = place and with_item(call) and statement_of(place) == statement_of(call)
    while True:
        last = block.index if is_a_later_item else _last_before(block, place)
        if method == "del":  # it can hold no lock, so the block need be no longer than its uses
            used = (block.find(touch.site) for touch in reach.touches)
            last = min(last, max([block.index, *(index for index in used if index is not None)]))
        stretch = block.extent(block.index, last)
        followers = [] if is_a_later_item else editor.scope.followers(block.statements[last])
        skipped = list(_until(place, followers))
        is_needed = needs_it_after(reach, stretch, method)
        owner = block.owner
        is_outermost = (
            not owner
            or owner == editor.scope.root
            or (place and (block.find(place) is not None or statement_of(owner).contains(place)))
        )
        may_lock = holder.holder and method != "del" and any(map(runs_code, skipped))
        if (
            not owner
            or is_outermost
            or not (is_needed or (may_lock and not isinstance(owner.node, cst.For | cst.While)))
        ):
            break
        block = Block(editor, owner)
    require(not is_needed and (is_a_later_item or not (place and block.find(place) == block.index)))
    if with_item(call) and (holder.holder is None or holder.holder.context_manager):
        raise NoFix  # its own block closes it, so the removal is inside that
    later = editor.scope.followers(block.statements[last])
    outlived = [part for follower in later for part in beside(follower, place)]
    editor.describe(changes.Release(holder, call, stretch, skipped, outlived=outlived))
    _write_release(editor, block, last, holder, call, reach, handler)


def _until(removal: Site | None, followers: Iterable[Site]) -> Iterator[Site]:
    """Yield what may run before a removal, also in the statement that holds it."""
    for follower in followers:
        if removal and follower.contains(removal):
            parts = beside(follower, removal)
            yield from (part for part in parts if part.range[1] <= removal.range[0])
            return
        yield follower


def _write_release(
    editor: Editor,
    block: Block,
    last: int,
    holder: Resource,
    call: Site,
    reach: Reach,
    handler: list[str],
) -> None:
    """Write the smallest form: one line, a `with`, or a `try` with a `finally`."""
    name, method, index = dotted_name(reach.binding.node), release_method(holder), block.index
    require(not is_deleted(editor.scope, name))
    item, is_direct = with_item(call), block.statements[index] == statement_of(call)
    views = view_names(editor, reach, block.extent(index, last))
    is_plain = is_direct and not views and not handler and method == "close"
    is_a_manager = holder.holder is None or holder.holder.context_manager
    names = f"{name}, {name}" if item else name
    header = f"{block.indent}with contextlib.closing({call.text}) as {names}:"
    fits = "\n" not in header and len(header) <= layout.line_limit(editor.index, None)
    if (
        is_plain and item and last == index and fits
    ):  # `with connect() as db` only ends a transaction
        start, end = editor.extent(call)
        editor.insert(start, f"{editor.spell('contextlib.closing')}(")
        editor.insert(end, ")")
        editor.insert(reach.binding.range[1], f", {name}")
    elif (
        is_plain
        and not item
        and last > index
        and not reach.of_kind("enter")
        and (is_a_manager or fits)
    ):
        closing = "" if is_a_manager else f"{editor.spell('contextlib.closing')}("
        make_with(block, call, last, before=closing, after=")" if closing else "")
    elif is_direct and not item:
        if name == "_" and not reach.touches and len(editor.scope.bindings(name)) == 1:
            name = editor.free_name(words.words(holder.label)[-1])
            editor.replace(reach.binding, name)
        cleanup = release_lines(name, method, views, is_bound=True)
        if last == index:
            block.insert_after(index, *cleanup)
        else:
            opening = [*(f"{view} = None" for view in views), "try:"]
            closing_lines = [*handler, "finally:", *indented(cleanup)]
            block.rewrite(
                after={index: opening, last: closing_lines}, deeper=range(index + 1, last + 1)
            )
    else:
        require_no_earlier_value(editor, name, block.statements[index])
        opening = [*(f"{variable} = None" for variable in (name, *views)), "try:"]
        closing_lines = [
            *handler,
            "finally:",
            *indented(release_lines(name, method, views, is_bound=False)),
        ]
        block.rewrite({index: opening}, {last: closing_lines}, range(index, last + 1))


def _last_before(block: Block, removal: Site | None) -> int:
    """Give the last statement of a block that runs before a removal."""
    index = block.find(removal) if removal else None
    return block.last if index is None or index <= block.index else index - 1
