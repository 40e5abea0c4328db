"""Fixes that close the descriptor which `mkstemp` gives."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.blocks import Block, is_evaluated_once, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name

_PLAIN = (
    "write",
    "read",
    "fsync",
    "lseek",
    "fchmod",
    "ftruncate",
    "open",
    "fdopen",
    "fstat",
    "run",
    "call",
    "check_call",
)


def close_descriptor(editor: Editor, call: Site) -> str:
    parent, statement = call.parent, statement_of(call).node
    if parent and isinstance(parent.node, cst.Subscript):
        require(parent.text.endswith(("[1]", "[-1]")))
        start, end = editor.extent(call)
        require(not editor.has_comment(end, parent.range[1]))
        unpack_and_close(editor, parent, editor.text[start:end])
    else:
        require(isinstance(statement, cst.Assign) and statement.value is call.node)
        targets = cst.ensure_type(statement, cst.Assign).targets
        require(len(targets) == 1)
        _close_after_use(editor, call.at(targets[0].target))
    return "close the descriptor"


def _close_after_use(editor: Editor, target: Site) -> None:
    block, close = Block(editor, target), editor.spell("os.close")
    if not isinstance(target.node, cst.Tuple | cst.List):
        name = dotted_name(target.node)
        require(name.isidentifier())
        uses = [found.parent for found in usage.mentions(target, name) if not usage.is_store(found)]
        require(all(use and use.text.endswith(("[1]", "[-1]")) for use in uses))
        block.insert_after(block.index, f"{close}({name}[0])")
        return
    descriptor = target.at(target.node.elements[0].value)
    name = dotted_name(descriptor.node)
    require(name)
    if "." in name:
        require(len(list(editor.module.mentions(name.rpartition(".")[2]))) == 1)
    offset = block.statements[block.index].range[1]
    is_dummy = name.strip("_") in ("", "dummy", "unused")
    is_never_read = is_dummy and all(map(usage.is_store, usage.mentions(target, name)))
    reads = [] if is_never_read else usage.reads_after(editor, target, name, offset, offset)
    if not reads and is_dummy:
        name = editor.free_name("fd")
        editor.replace(descriptor, name)
    indexes = [block.find(read) for read in reads]
    require(all(index is not None and index > block.index for index in indexes))
    last = max((index or 0 for index in indexes), default=block.index)
    if not all(
        _is_plain_transfer(read) and not usage.is_deferred(read, target) for read in reads
    ):  # a lock or a child may need it for longer
        last = block.last
        editor.safe = usage.ends_its_function(block)
    start, end = block.extent(block.index, last)
    stores = usage.stores_of(target, name)
    require(sum(start <= store.range[0] < end for store in stores) <= 1)
    block.protect(block.index, last, [f"{close}({name})"])


def _is_plain_transfer(read: Site) -> bool:
    call = read.enclosing(cst.Call)
    name = dotted_name(getattr(call.node, "func", None)) if call else ""
    return name.rpartition(".")[2] in _PLAIN and not (call and "closefd" in call.text)


def unpack_and_close(editor: Editor, path: Site, call: str) -> None:
    """Replace an expression that gives a path with `fd, path = call` and a close, before it."""
    block, descriptor = Block(editor, path), editor.free_name("fd")
    statement = block.statements[block.index]
    require(not (editor.scope and editor.scope.is_class))
    closing = f"{editor.spell('os.close')}({descriptor})"
    node = statement.node
    if fallback := _fallback_for(statement, path):
        target, given = fallback
        require(
            "\n" not in statement.text
            and statement.parent
            and statement.parent.text == statement.text
        )
        first = [] if target == given else [f"{target} = {given}"]
        inner = f"\n{block.indent}{block.step}"
        choice = f"if not {target}:{inner}{descriptor}, {target} = {call}{inner}{closing}"
        require(editor.text.endswith(f"\n{block.indent}", 0, statement.range[0]))
        editor.replace(statement, f"\n{block.indent}".join([*first, choice]))
        return
    require(is_evaluated_once(path))
    if isinstance(node, cst.Assign) and node.value is path.node and len(node.targets) == 1:
        require(dotted_name(node.targets[0].target))
        editor.insert(statement.range[0], f"{descriptor}, ")
        editor.replace(path, call)
        block.insert_after(block.index, closing)
        return
    earlier = (statement.at(found) for found in statement.find(cst.Call))
    editor.safe &= all(found.range[1] > path.range[0] for found in earlier)
    name = editor.free_name("temp_path")
    editor.replace(path, name)
    block.insert_before(block.index, f"{descriptor}, {name} = {call}", closing)


def _fallback_for(statement: Site, path: Site) -> tuple[str, str] | None:
    """Spell the target and the given value of a statement `target = given or path`."""
    node, choice = statement.node, getattr(statement.node, "value", None)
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
