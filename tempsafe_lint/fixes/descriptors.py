"""Fixes that close the descriptor which `mkstemp` gives."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, is_evaluated_once
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.fixes.objects import assigned_name, gives_only_the_path, reach_of, variable_for
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Range
from tempsafe_lint.source.syntax import dotted_name


def close_descriptor(editor: Editor, resource: Resource, call: Site) -> str:
    block, binding = Block(editor, call), variable_for(resource, call)
    parent, stretch = call.parent, block.extent(block.index, block.index)
    if binding:
        stretch = _close_after_use(editor, block, resource, binding)
    elif parent and isinstance(parent.node, cst.Subscript):
        require(gives_only_the_path(call, editor.scope))
        start, end = editor.extent(call)
        require(not editor.has_comment(end, parent.range[1]))
        unpack_and_close(editor, parent, editor.text[start:end])
    else:
        name = assigned_name(call)
        require(gives_only_the_path(call, editor.scope))
        block.insert_after(block.index, f"{editor.spell('os.close')}({name}[0])")
    editor.describe(changes.Release(resource, call, stretch))
    return "close the descriptor"


def _close_after_use(editor: Editor, block: Block, resource: Resource, binding: Site) -> Range:
    """Close it after its last use, and give the stretch in which it stays open."""
    name, last = dotted_name(binding.node), block.index
    require(name)
    if "." in name:
        require(len(list(editor.module.mentions(name.rpartition(".")[2]))) == 1)
    else:
        reach = reach_of(editor.index, resource, binding)
        for touch in reach.touches:
            index = block.find(touch.site)
            require(index is not None and not editor.scope.is_deferred(touch.site))
            last = max(last, index or 0)
        last = block.last if reach.of_kind("escape") else last  # a lock or a child may need it
        rebound = (block.find(other) for other in editor.scope.bindings(name) if other != binding)
        require(
            last == block.index
            or not any(i is not None and block.index <= i <= last for i in rebound)
        )
        is_a_placeholder = not reach.touches and name.strip("_") in ("", "dummy", "unused")
        if is_a_placeholder and not _may_drop_an_object(editor, binding):
            name = editor.free_name("fd")
            editor.replace(binding, name)
    block.protect(block.index, last, [f"{editor.spell('os.close')}({name})"])
    return block.extent(block.index, last)


def _may_drop_an_object(editor: Editor, binding: Site) -> bool:
    """Whether a variable may have had more than a number, which this binding then lets go of."""
    scope, is_repeated = editor.scope, binding.enclosing(cst.For, cst.While) is not None
    earlier = (
        b for b in scope.bindings(binding.text) if is_repeated or b.range[0] < binding.range[0]
    )

    def gives_a_number(binder: Site | None) -> bool:
        value = value_of(binder.node) if binder else None
        return scope.callee(binding.at(value)) in ("tempfile.mkstemp", "range") if value else False

    return not all(gives_a_number(scope.binder(other)) for other in earlier)


def unpack_and_close(editor: Editor, path: Site, call: str) -> None:
    """Replace an expression that gives a path with `fd, path = call` and a close, before it."""
    block, descriptor = Block(editor, path), editor.free_name("fd")
    statement = block.statements[block.index]
    require(not (editor.function and editor.function.is_class))
    closing = f"{editor.spell('os.close')}({descriptor})"
    node = statement.node
    if fallback := _fallback_for(statement, path):
        target, given = fallback
        require(
            "\n" not in statement.text
            and statement.parent
            and statement.parent.text == statement.text
        )
        if not given.isidentifier():
            editor.describe(changes.Unprovable(f"`{given}` may be a property that counts its uses"))
        inner = f"\n{block.indent}{block.step}"
        test = (
            f"if not {given}:"
            if target == given
            else f"if {given}:{inner}{target} = {given}\n{block.indent}else:"
        )
        choice = f"{test}{inner}{descriptor}, {target} = {call}{inner}{closing}"
        require(editor.text.endswith(f"\n{block.indent}", 0, statement.range[0]))
        editor.replace(statement, choice)
        return
    require(is_evaluated_once(path))
    if isinstance(node, cst.Assign) and node.value is path.node and len(node.targets) == 1:
        require(dotted_name(node.targets[0].target))
        editor.insert(statement.range[0], f"{descriptor}, ")
        editor.replace(path, call)
        block.insert_after(block.index, closing)
        return
    editor.describe(changes.Hoisting(path))
    name = editor.free_name("temp_path")
    editor.replace(path, name)
    block.insert_before(block.index, f"{descriptor}, {name} = {call}", closing)


def _fallback_for(statement: Site, path: Site) -> tuple[str, str] | None:
    """Spell the target and the given value of a statement `target = given or path`."""
    node, choice = statement.node, value_of(statement.node)
    if not isinstance(node, cst.Assign) or not isinstance(choice, cst.BooleanOperation):
        return None
    target, given = dotted_name(node.targets[0].target), dotted_name(choice.left)
    is_a_fallback = isinstance(choice.operator, cst.Or) and choice.right is path.node
    is_own = target == given or target not in path.text
    return (
        (target, given)
        if is_a_fallback and target and given and is_own and len(node.targets) == 1
        else None
    )
