"""Fixes that give a self-deleting object a definite end."""

from __future__ import annotations

from collections.abc import Callable

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, is_evaluated_once, make_with, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.fixes.objects import (
    always_gives_a_handle,
    assigned_name,
    call_on,
    member_of,
    outlives,
    reach_of,
    release_method,
    with_item,
)
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.reach import Reach, derived_names
from tempsafe_lint.flow.index.scopes import binding_of, runs_code
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, dotted_name


def life_span(
    editor: Editor, block: Block, trace: Trace, resource: Resource, reach: Reach
) -> int | None:
    """Find the last statement of its block during which the object of `name = call` must exist.

    Give None if it lives on after that block.
    """
    scope, name = editor.scope, dotted_name(reach.binding.node)
    statements = [statement_of(touch.site) for touch in reach.of_kind("release")]
    closes = [
        block.statements.index(found)
        for found in statements
        if found.block == block.statements[0].block
    ]
    rebinds = [
        i
        for other in scope.bindings(name)
        if (i := block.find(other)) is not None and i > block.index
    ]
    last = max(closes) if closes else min(rebinds) - 1 if rebinds else block.last
    for other in trace.resources:  # take in the ends of those made meanwhile, so that they nest
        index = block.find(other.site)
        if index is not None and block.index < index <= last and other.is_temporary:
            ends = (block.find(moment.site) for moment in trace.closed.get(other, ()))
            last = max([last, *(end for end in ends if end is not None)])
    stretch = block.extent(block.index, last)
    later = [t for t in reach.touches if scope.may_follow(t.site, stretch, reach.binding)]
    if any(
        index <= last and not isinstance(block.statements[index].node, cst.Del) for index in rebinds
    ):
        return None
    if closes:
        return None if any(touch.kind not in ("label", "release") for touch in later) else last
    return None if later or outlives(scope, derived_names(scope, name), stretch) else last


def is_in_a_test_case(editor: Editor) -> bool:
    """Whether the fix is in a test, or its `setUp`, of what looks like a `unittest` case."""
    function = editor.function
    if (
        not function
        or not function.owner
        or not (function.name == "setUp" or roles.is_test(function))
    ):
        return False
    classes = editor.index.classes
    outside = (
        name
        for kind in classes.lineage(function.owner)
        for name in classes.bases(kind)
        if name not in editor.module.outline.top_level
    )
    return any("Test" in name for name in outside)


def manage(editor: Editor, trace: Trace, resource: Resource, call: Site) -> str:
    """Put an object that is left to the collector in a `with` statement."""
    if resource in trace.on_self:
        require(not _is_tampered_with_on_self(trace.on_self[resource], editor.index))
        editor.describe(changes.Unprovable("code that keeps the test case may still need it"))
        return add_test_cleanup(editor, call, lambda target: f"{target}.{release_method(resource)}")
    block, name, binding = Block(editor, call), assigned_name(call), binding_of(call)
    require(binding and always_gives_a_handle(trace, call))
    assert binding is not None
    reach = reach_of(editor.index, resource, binding)
    require(not reach.gives_out_a_view and not editor.scope.is_shared(name))
    uses = [touch.site for touch in reach.touches if touch.is_direct]
    is_only_named = all(member_of(use) == "name" and not _is_shown_as_written(use) for use in uses)
    is_only_named &= not any(use.range[0] < binding.range[0] for use in uses)  # another object's
    last = life_span(editor, block, trace, resource, reach)
    is_last = not any(map(runs_code, editor.scope.followers(block.statements[block.last])))
    in_a_loop = call.enclosing(cst.For, cst.While)
    if last is None or (
        last == block.last
        and not is_last
        and not in_a_loop
        and block.owner != editor.scope.root
        and editor.scope.is_function
    ):
        require(
            not in_a_loop
            and (
                not resource.is_directory
                or (is_only_named and len(editor.scope.bindings(name)) == 1)
            )
        )
        end = _enter_on_a_stack(editor, call)
        message = "enter it on an `ExitStack`"
    else:
        require(last > block.index)
        end, message = block.statements[last], "use a `with` statement"
        if resource.is_directory and not is_only_named:
            block.rewrite(
                after={block.index: [f"with {name}:"]}, deeper=range(block.index + 1, last + 1)
            )
        else:
            make_with(block, call, last)
    for use in uses if resource.is_directory and is_only_named else ():
        editor.replace(use.parent or use, name)  # entering it gives the path, not the object
    editor.describe(changes.EarlierEnd(resource, call, end))
    return message


def _is_tampered_with_on_self(attribute: str, index: ModuleIndex) -> bool:
    for _, facts in index.facts_around(index.module.mentions(attribute) if attribute else ()):
        stored = (store.target.value for stores in facts.stores.values() for store in stores)
        is_set = any(
            isinstance(node, cst.Attribute) and node.attr.value == attribute for node in stored
        )
        if is_set or any(member.startswith("_") for member in facts.members_used(attribute)):
            return True
    return False


def _is_shown_as_written(mention: Site) -> bool:
    field = mention.enclosing(cst.FormattedStringExpression)
    return (
        field is not None
        and cst.ensure_type(field.node, cst.FormattedStringExpression).equal is not None
    )


def _enter_on_a_stack(editor: Editor, call: Site) -> Site:
    """Put the rest of a function in an `ExitStack` block, and give that block's last statement."""
    block = Block(editor, call)
    require(editor.scope.is_function and block.starts_its_line(block.index))
    stack = ""
    while block.owner and block.owner != editor.scope.root and not stack:
        block = Block(editor, block.owner)
        stack = (
            _own_stack(editor, block.statements[block.index]) if block.index == block.last else ""
        )
    if not stack:
        stack = editor.free_name("stack")
        header = f"with {editor.spell('contextlib.ExitStack')}() as {stack}:"
        block.rewrite({block.index: [header]}, deeper=range(block.index, block.last + 1))
    editor.insert(call.range[0], f"{stack}.enter_context(")
    editor.insert(call.range[1], ")")
    return block.statements[block.last]


def _own_stack(editor: Editor, statement: Site) -> str:
    """Name the stack of a `with ExitStack() as stack:` on which only temp files are entered."""
    node, scope = statement.node, editor.scope
    call = (
        statement.at(node.items[0].item)
        if isinstance(node, cst.With) and len(node.items) == 1
        else None
    )
    binding = binding_of(call) if call and scope.callee(call) == "contextlib.ExitStack" else None
    entered = (
        [
            call_on(read) if member_of(read) == "enter_context" else None
            for read in scope.reads_of(binding)
        ]
        if binding
        else [None]
    )
    is_own = all(c and scope.is_a_plain_file(c.at(arguments_of(c.node)[0].value)) for c in entered)
    return dotted_name(binding.node) if binding and is_own else ""


def add_test_cleanup(editor: Editor, call: Site, cleanup: Callable[[str], str]) -> str:
    """Follow `self.name = call` in a `unittest` case's `setUp` with an `addCleanup`."""
    block, binding = Block(editor, call), binding_of(call)
    target = dotted_name(binding.node) if binding and not with_item(call) else ""
    require(target.startswith("self.") and is_in_a_test_case(editor))
    block.insert_after(block.index, f"self.addCleanup({cleanup(target)})")
    return "register it with `addCleanup`"


def keep_owner(editor: Editor, trace: Trace, resource: Resource) -> str:
    """Turn `TemporaryDirectory().name` into a `with` statement over the rest of the block."""
    call = resource.created.site
    attribute, block = call.parent, Block(editor, call)
    require(
        resource.is_directory and resource not in trace.path_escaped and is_evaluated_once(call)
    )
    followers = editor.scope.followers(block.statements[block.last])
    require(
        resource not in trace.on_self
        and editor.scope.is_whole
        and not any(map(runs_code, followers))
    )
    assert attribute is not None
    require(
        not any(use.access == "mkdir" and paths.named(use.path) is resource for use in trace.uses)
    )
    if binding_of(attribute) and not with_item(attribute) and block.index < block.last:
        name = assigned_name(attribute)
        editor.replace((block.statements[block.index].range[0], call.range[0]), "with ")
        editor.replace((call.range[1], attribute.range[1]), f" as {name}")
        block.open_with(block.index, block.last)
    else:
        name, source = editor.free_name("temp_dir"), editor.source(call)
        require("\n" not in source)
        editor.replace(attribute, name)
        block.rewrite(
            {block.index: [f"with {source} as {name}:"]}, deeper=range(block.index, block.last + 1)
        )
    risk = "the directory now exists, and is removed with all that is put in it"
    editor.describe(changes.Unprovable(risk), changes.NewDeletion(resource.path))
    return "keep the directory in a `with` statement"
