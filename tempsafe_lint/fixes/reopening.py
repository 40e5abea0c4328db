"""Make a `NamedTemporaryFile` that Windows lets others open.

It stays where it is, beside its siblings. It no longer deletes itself, is closed when its handle
is no longer needed, and is removed in a `finally` block.
"""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from tempsafe_lint.fixes import changes, layout
from tempsafe_lint.fixes.blocks import Block, indented, statement_of
from tempsafe_lint.fixes.closing_first import close_first
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.lifetime import is_in_a_test_case, life_span
from tempsafe_lint.fixes.objects import call_on, is_inherited, reach_of, release_method, with_item
from tempsafe_lint.fixes.views import (
    needs_it_after,
    release_lines,
    require_no_earlier_value,
    view_names,
)
from tempsafe_lint.flow.core.lifetimes import holders_of
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.values import NONE, Const, Resource, Text
from tempsafe_lint.flow.index.reach import Reach
from tempsafe_lint.flow.index.scopes import binding_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, dotted_name

_MESSAGE = "create it with `delete=False`, and remove it afterwards"


def allow_reopening(editor: Editor, trace: Trace, resource: Resource, use: Use) -> str:
    call, arguments = resource.site, resource.arguments
    if not resource.deletes_on_close:
        return _close_before(editor, trace, resource, use)
    require(len(arguments.positional) <= 7 and not arguments.find("delete_on_close"))
    require(not any(argument.star for argument in arguments_of(call.node)))
    require((given := arguments.find("delete")) is None or given.site.text == "True")
    touched = [
        *(r.path for r in trace.removals),
        *(p for m in trace.moves for p in (m.source, m.target)),
    ]
    require(all(paths.named(path) is not resource for path in touched))
    editor.describe(changes.NewDeletion(resource.path, was_temporary=True))
    binding, item = binding_of(call), with_item(call)
    if binding and isinstance(binding.node, cst.Name):
        require(not reach_of(editor.index, resource, binding).is_tampered_with)
    if binding and item:
        return _in_a_with(editor, trace, resource, binding, item)
    if not (
        binding
        and isinstance(binding.node, cst.Name)
        and _assigned(editor, trace, resource, binding)
    ):
        _register_removal(editor, resource)
    _keep(editor, resource)
    return _MESSAGE


def _close_before(editor: Editor, trace: Trace, resource: Resource, use: Use) -> str:
    """For a file that is kept already, and a call that refuses any open write handle."""
    require(not resource.self_deleting or with_item(resource.site))
    return close_first(editor, trace, resource, use.at)


def _keep(editor: Editor, resource: Resource) -> None:
    if given := resource.arguments.find("delete"):
        editor.replace(editor.extent(given.site), "False")
    else:
        editor.add_arguments(resource.site, "delete=False")


def _removal(editor: Editor, trace: Trace, resource: Resource, name: str) -> list[str]:
    """Write the removal. Code that is not known may have moved or removed the file itself."""
    uses = (use for use in trace.uses if paths.mentions(use.path, resource.path))
    if (
        with_item(resource.site)  # its exit has failed without the file, too
        and not any(use.access in ("pass", "run") for use in uses)
        and resource not in trace.path_escaped
    ):
        return [f"{editor.spell('os.unlink')}({name}.name)"]
    if editor.index.settings.target_version >= (3, 8) and _has_a_text_name(editor, resource):
        return [f"{editor.spell('pathlib.Path')}({name}.name).unlink(missing_ok=True)"]
    return [
        f"with {editor.spell('contextlib.suppress')}(FileNotFoundError):",
        f"\t{editor.spell('os.unlink')}({name}.name)",
    ]


def _has_a_text_name(editor: Editor, resource: Resource) -> bool:
    """Whether the name is surely a `str`, as `Path` needs. `tempfile` refuses a mix with bytes."""
    given = [resource.arguments.get(key) for key in ("suffix", "prefix", "dir")]
    parts = [part for part in given if part and part != NONE]
    if not parts:
        return next(editor.module.mentions("tempdir"), None) is None
    return any(
        isinstance(part.value, str)
        if isinstance(part, Const)
        else isinstance(part, Text)
        and part.form != "unknown"
        and any(isinstance(piece, str) for piece in part.pieces)
        for part in parts
    )


def _last_need(block: Block, first: int, last: int, reach: Reach, uses: list[Site]) -> int | None:
    """Give the last of these statements that needs the handle open, if any does."""
    if (
        reach.of_kind("escape")
        or is_inherited(reach)
        or any(t.member == "closed" for t in reach.touches)
    ):
        return last
    found = (block.find(touch.site) for touch in reach.of_kind("write", "read", "use", "enter"))
    needed = max((i for i in found if i is not None and first <= i <= last), default=None)
    named = (touch.site for touch in reach.touches if touch.member == "name")
    used = (index for index in map(block.find, (*uses, *named)) if index is not None)
    if needed is not None and any(index <= needed for index in used):
        return last  # closing it would drop a lock that was taken through its name
    return needed


def _places_of_uses(trace: Trace, resource: Resource) -> list[Site]:
    uses = (use for use in trace.uses if paths.mentions(use.path, resource.path))
    return [use.at.seen_from(len(resource.created.calls)) for use in uses]


def _holders(
    editor: Editor, trace: Trace, resource: Resource, first: Site, last: Site
) -> tuple[list[str], list[str]]:
    """Give the lines before the `try`, and in its `finally`, for what still has the file open."""
    collected = [found.at for found in trace.collections if found.resource is resource]
    moments = trace.closed.get(resource) or collected
    holders = {
        h.site: h
        for at in moments
        for h in holders_of(at.state, resource.path)
        if h is not resource
    }
    opening, closing, stretch = [], [], (first.range[0], last.range[1])
    for holder in holders.values():
        call, method = trace.home(holder, "handle")[0], release_method(holder)
        binding = binding_of(call)
        if (
            not binding
            or not isinstance(binding.node, cst.Name)
            or not method
            or binding.fragment is not first.fragment
        ):
            raise NoFix
        name, reach = binding.node.value, reach_of(editor.index, holder, binding)
        require(not needs_it_after(reach, stretch, method))
        require_no_earlier_value(editor, name, first)
        views = view_names(editor, reach, stretch)
        opening += [f"{variable} = None" for variable in (name, *views)]
        closing += release_lines(name, method, views, is_bound=False)
        outlived = list(editor.scope.followers(last))
        editor.describe(changes.Release(holder, call, stretch, outlived=outlived))
    require(len(set(opening)) == len(opening))
    return opening, closing


def _in_a_with(editor: Editor, trace: Trace, resource: Resource, binding: Site, item: Site) -> str:
    statement, name = statement_of(item), dotted_name(binding.node)
    node = cst.ensure_type(statement.node, cst.With)
    outer, body = Block(editor, statement), Block(editor, statement.at(node.body.body[0]))
    require(not node.asynchronous and outer.starts_its_line(outer.index))
    reach = reach_of(editor.index, resource, binding)
    needed = _last_need(body, 0, body.last, reach, _places_of_uses(trace, resource))
    opening, releases = _holders(editor, trace, resource, statement, statement)
    editor.describe(changes.RemovalAfterClose(resource, statement))
    position = node.items.index(item.node)
    later = node.items[position + 1 :]
    is_needed_by_an_item = any(
        item.at(other).contains(t.site)
        for other in later
        for t in reach.of_kind("write", "read", "use", "enter")
    )
    if editor.index.settings.target_version >= (3, 12) and not releases:
        editor.add_arguments(resource.site, "delete_on_close=False")
        if needed != body.last and not is_needed_by_an_item and not reach.of_kind("release"):
            body.insert_before(0 if needed is None else needed + 1, f"{name}.close()")
        return "pass `delete_on_close=False`"
    closing = ["finally:", *indented([*releases, *_removal(editor, trace, resource, name)])]
    is_needed = needed is not None or is_needed_by_an_item
    opening += ["try:"] if is_needed else [f"{name}.close()", "try:"]
    if len(node.items) == 1 and not isinstance(node.lpar, cst.LeftParen):
        _assign_in_place(editor, statement, resource, name, outer.lines(opening))
        depth, inner = 0, []
    else:
        inner = (
            _headers(editor, outer, [name] * is_needed + _sources(editor, item, later))
            if later
            else []
        )
        depth = _split_header(editor, outer, item, resource, name, [*opening, *indented(inner)])
    levels = dict.fromkeys(range(body.last + 1), depth + len(inner))
    before = {}
    if needed is not None and not inner:
        before = {0: indented([f"with {name}:"], depth)}
        levels.update(dict.fromkeys(range(needed + 1), depth + 1))
    body.rewrite(before, deeper=levels)
    outer.insert_after(outer.index, *indented(closing, depth))
    return _MESSAGE


def _colon(editor: Editor, statement: Site) -> int:
    last = statement.at(
        cst.ensure_type(statement.node, cst.With).items[-1].asname
        or cst.ensure_type(statement.node, cst.With).items[-1].item
    )
    return editor.module.code.index(":", last.range[1])


def _assign_in_place(
    editor: Editor, statement: Site, resource: Resource, name: str, opening: str
) -> None:
    """Turn `with call as name:` into an assignment. A comment stays on its line."""
    (start, end), colon = editor.extent(resource.site), _colon(editor, statement)
    require(not editor.has_comment(end, colon))
    editor.replace((statement.range[0], start), f"{name} = ")
    _keep(editor, resource)
    line_end = editor.module.code.index("\n", colon)
    is_inline = bool(editor.module.code[colon + 1 : line_end].strip())
    editor.replace((end, colon + 1), opening if is_inline else "")
    if not is_inline:
        editor.insert(line_end, opening)


def _sources(editor: Editor, site: Site, items: Sequence[cst.WithItem]) -> list[str]:
    found = []
    for item in items:
        start, end = editor.extent(site.at(item.item))
        found.append(
            editor.one_line(
                start, editor.extent(site.at(item.asname.name))[1] if item.asname else end
            )
        )
    return found


def _headers(editor: Editor, block: Block, items: list[str]) -> list[str]:
    """Write one `with` line or, since old Pythons cannot break that, one for each item."""
    joined = f"with {', '.join(items)}:"
    if len(block.indent + block.step * 2 + joined) <= layout.line_limit(editor.index, None):
        return [joined] if items else []
    return ["\t" * level + f"with {item}:" for level, item in enumerate(items)]


def _split_header(
    editor: Editor, block: Block, item: Site, resource: Resource, name: str, opening: list[str]
) -> int:
    """Write the items before this one as a `with` of their own, and give its depth."""
    statement = block.statements[block.index]
    items = cst.ensure_type(statement.node, cst.With).items
    sources = _sources(editor, item, items[: items.index(item.node)])
    earlier = _headers(editor, block, sources)
    depth = len(earlier)
    if depth > 1 and isinstance(cst.ensure_type(statement.node, cst.With).lpar, cst.LeftParen):
        earlier, depth = ["with (", *(f"\t{source}," for source in sources), "):"], 1
    end = _colon(editor, statement) + 1
    require(not editor.has_comment(statement.range[0], end))
    call, given = resource.site, resource.arguments.find("delete")
    start, stop = editor.extent(call)
    if given:
        made = (
            editor.one_line(start, given.site.range[0])
            + "False"
            + editor.one_line(given.site.range[1], stop)
        )
    else:
        made = editor.one_line(start, stop).removesuffix(")").rstrip()
        made += (
            "delete=False)"
            if made.endswith("(")
            else " delete=False,)"
            if made.endswith(",")
            else ", delete=False)"
        )
    lines = [*earlier, *indented([f"{name} = {made}", *opening], depth)]
    editor.replace((statement.range[0], end), block.lines(lines).removeprefix(f"\n{block.indent}"))
    return depth


def _assigned(editor: Editor, trace: Trace, resource: Resource, binding: Site) -> bool:
    """Remove the file of `name = call` where its life ends. Say whether there is such a place."""
    block, name = Block(editor, resource.site), dotted_name(binding.node)
    reach = reach_of(editor.index, resource, binding)
    if reach.gives_out_a_view or resource in trace.object_escaped or editor.scope.is_shared(name):
        return False
    closes = [statement_of(touch.site) for touch in reach.of_kind("release", "enter")]
    if (
        len(closes) == 1
        and _is_in_the_next_finally(block, closes[0], name)
        and not _holders(editor, trace, resource, closes[0], closes[0])[1]
    ):
        final = Block(editor, closes[0])
        final.insert_after(final.index, *_removal(editor, trace, resource, name))
        editor.describe(changes.RemovalAfterClose(resource, closes[0]))
        return True
    last = life_span(editor, block, trace, resource, reach)
    if last is None or last == block.index:
        return False
    first, end = block.index + 1, block.statements[last]
    opening, releases = _holders(editor, trace, resource, block.statements[block.index], end)
    needed = _last_need(block, first, last, reach, _places_of_uses(trace, resource))
    if (
        last > first and end.text == f"{name}.close()" and len(closes) == 1
    ):  # the new one replaces it
        block.remove(last)
        last, needed = last - 1, needed and min(needed, last - 1)
    opening += ["try:", f"\twith {name}:"] if needed is not None else [f"{name}.close()", "try:"]
    closing = ["finally:", *indented([*releases, *_removal(editor, trace, resource, name)])]
    levels = {
        index: 1 + (needed is not None and index <= needed) for index in range(first, last + 1)
    }
    block.rewrite(after={block.index: opening, last: closing}, deeper=levels)
    editor.describe(
        changes.RemovalAfterClose(resource, end),
        changes.EarlierEnd(resource, resource.site, end, closes=False),
    )
    return True


def _is_in_the_next_finally(block: Block, close: Site, name: str) -> bool:
    following = block.statements[block.index + 1] if block.index < block.last else None
    if not following or not isinstance(following.node, cst.Try) or not following.node.finalbody:
        return False
    return (
        close.block == following.at(following.node.finalbody.body)
        and close.text == f"{name}.close()"
    )


def _register_removal(editor: Editor, resource: Resource) -> None:
    """Have the end of the test, of an exit stack, or of the file object remove the file."""
    call = resource.site
    outer = call_on(call)
    entering = dotted_name(cst.ensure_type(outer.node, cst.Call).func) if outer else ""
    owner, _, method = entering.rpartition(".")
    made = outer if outer and method in ("enter_context", "enterContext") else call
    binding = binding_of(made)
    if not binding or with_item(made) or (editor.function and editor.function.is_class):
        raise NoFix
    name, block, unlink = dotted_name(binding.node), Block(editor, made), editor.spell("os.unlink")
    if made != call or is_in_a_test_case(editor):
        register = f"{owner}.callback" if method == "enter_context" else "self.addCleanup"
        block.insert_after(
            block.index, f"{register}({unlink}, {name}.name)", f"{register}({name}.close)"
        )
        editor.describe(
            changes.Unprovable(
                "the file now outlasts its `close()`, and must still be there at the end"
            )
        )
    else:
        block.insert_after(
            block.index, f"{editor.spell('weakref.finalize')}({name}.file, {unlink}, {name}.name)"
        )
        editor.describe(
            changes.Unprovable(
                "the file is now removed when it is collected, not when it is closed"
            )
        )
