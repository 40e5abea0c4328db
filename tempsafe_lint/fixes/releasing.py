"""Fixes that let go of a file before a removal."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import lifetime, usage
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.flow.domain.events import Moment, Removal, Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name, names_in

_VIEWS = re.compile(r"frombuffer|memoryview|buffer=")
_HARMLESS_AFTER_CLOSE = ("close", "name", "closed", "filename", "dispose")


def _release_of(resource: Resource) -> str:
    release = resource.holder.release if resource.holder else "close"
    require(release)
    return release


def release_holder(editor: Editor, trace: Trace, holder: Resource, removal: Removal) -> str:
    """Release a holder before its directory goes, on every path."""
    call, depth = trace.home(holder, "handle")
    require(not removal.at.state.statuses[holder].attached)
    editor.safe = not holder.holder or holder.holder.call in editor.index.library.holders
    in_same_function = call.fragment is removal.at.seen_from(depth).fragment
    item = usage.with_item(call)
    if (
        item
        and _release_of(holder) == "close"
        and holder.holder
        and not holder.holder.context_manager
    ):
        close_with_item(editor, item, removal.at.seen_from(depth))
    elif in_same_function and not item and holder not in trace.on_self:
        explicit = removal.at if removal.arguments else None
        release_after_use(editor, trace, holder, removal.at.seen_from(depth), explicit)
    else:
        require(removal.arguments or not usage.with_item(removal.at.site))
        return close_first(editor, holder, removal.at)
    return "release it before the directory is removed"


def close_with_item(editor: Editor, item: Site, place: Site) -> None:
    """`with connect() as db` only ends a transaction. Keep that, and close it too."""
    node, statement = cst.ensure_type(item.node, cst.WithItem), statement_of(item)
    name = dotted_name(node.asname.name) if node.asname else editor.free_name("connection")
    block = Block(editor, statement)
    lazy = usage.dependents([statement], name, lazy_only=True)
    require(name.isidentifier())
    last = last_before(block, place)
    ends_in_time = not statement.contains(place) and not usage.outlives(block, lazy, last)
    if usage.outlives(block, lazy if ends_in_time else [name], block.index):
        stretch = block.statements[block.index : last + 1]
        lazy = usage.dependents(stretch, name, lazy_only=True)
        require(not statement.contains(place) and not usage.outlives(block, lazy, last))
        editor.safe &= not usage.escapes(stretch, lazy)
        _release_if_bound(block, last, name, "close")
        return
    editor.safe &= not usage.outlives(block, lazy, block.index) and not usage.escapes(
        [statement], lazy
    )
    start, end = editor.extent(item.at(node.item))
    editor.insert(start, f"{editor.spell('contextlib.closing')}(")
    editor.insert(end, ")" if node.asname else f") as {name}")
    editor.insert(item.at(node.asname.name).range[1] if node.asname else end, f", {name}")


def last_before(block: Block, removal: Site) -> int:
    """Give the last statement of a block that runs before a removal."""
    index = block.find(removal)
    if index is None or index <= block.index:
        return block.last
    return index - 1


def release_after_use(
    editor: Editor, trace: Trace, holder: Resource, place: Site, explicit: Moment | None = None
) -> None:
    """Release a variable's holder before `place`. `explicit` is a removing call there."""
    call = trace.home(holder, "handle")[0]
    name, release = usage.assigned_name(call), _release_of(holder)
    require(holder not in trace.object_escaped and lifetime.always_gives_a_handle(trace, call))
    block = Block(editor, call)
    while True:  # widen the block until it holds every use
        limit = last_before(block, place)
        stretch = block.statements[block.index : limit + 1]
        lazy = {name} if release == "del" else usage.dependents(stretch, name, lazy_only=True)
        last = usage.last_use(block, lazy, limit)
        is_captured = any(usage.is_deferred(found, call) for found in usage.mentions(call, name))
        if is_captured or (
            release != "del" and (last == block.index or usage.is_passed(stretch, name))
        ):
            last = limit  # it may be there just to be open, or be in use elsewhere
        late = usage.reads_after(editor, call, name, *block.extent(block.index, last))
        if all(release != "del" and usage.method_of(m) in _HARMLESS_AFTER_CLOSE for m in late):
            break
        owner = block.owner
        if not owner or block.find(place) is not None or statement_of(owner).contains(place):
            if block.find(place) is None or explicit is None:
                raise NoFix
            close_first(editor, holder, explicit)
            return
        block = Block(editor, owner)
    stretch = block.statements[block.index : last + 1]
    is_kept = re.compile(rf"\.append\({name}\)|= {name}$", re.MULTILINE).search
    is_listed = any(is_kept(statement.text) for statement in stretch)
    require(not (is_listed and usage.outlives(block, lazy - {name}, last)))
    require(holder.label != "mmap" or not any(_VIEWS.search(s.text) for s in stretch))
    if is_captured:
        lazy = usage.dependents(stretch, name, lazy_only=True)
    if release != "del" or is_captured:
        editor.safe &= not (holder.label == "mmap" and lazy - {name})  # a view forbids `close`
        editor.safe &= not usage.outlives(block, lazy - {name}, last) and not usage.escapes(
            stretch, lazy
        )
    start, end = block.extent(block.index, last)
    stores = [store for store in usage.stores_of(call, name) if start <= store.range[0] < end]
    require(release == "del" or all(_binds_the_like(store, call) for store in stores))
    if block.statements[block.index] != statement_of(call):
        _release_if_bound(block, last, name, release)
    elif release == "del":
        require(not any(name in names_in(s.at(d)) for s in stretch for d in s.find(cst.Del)))
        if name == "_" and last == block.index:
            name = editor.free_name(words.words(holder.label)[-1].replace("session", "sess"))
            editor.replace(stores[0], name)
        block.protect(block.index, last, [f"{name} = None" if is_captured else f"del {name}"])
    elif release != "close" or last == block.index or len(stores) > 1:
        block.protect(block.index, last, [f"{name}.{release}()"])
    elif holder.holder is None or holder.holder.context_manager:
        lifetime.make_with(block, call, last)
    else:
        closing = editor.spell("contextlib.closing")
        lifetime.make_with(block, call, last, before=f"{closing}(", after=")")


def _binds_the_like(store: Site, call: Site) -> bool:
    """Whether an assignment makes the same kind of object as a call, and borrows none."""
    value = getattr(statement_of(store).node, "value", None)
    callees = {dotted_name(getattr(node, "func", None)) for node in (value, call.node)}
    return value is call.node or (len(callees) == 1 and "" not in callees)


def _release_if_bound(block: Block, last: int, name: str, release: str) -> None:
    """Release a variable that only some paths through a statement bind."""
    first = block.statements[block.index]
    require(all(mention.range[0] >= first.range[0] for mention in usage.mentions(first, name)))
    cleanup = [f"\tif {name} is not None:", f"\t\t{name}.{release}()"]
    closing = ["finally:", *([f"\t{name} = None"] if release == "del" else cleanup)]
    opening = [f"{name} = None", "try:"]
    block.rewrite({block.index: opening}, {last: closing}, range(block.index, last + 1))


def close_first(editor: Editor, holder: Resource, moment: Moment) -> str:
    """Close a handle just before the statement that removes or moves its file."""
    site, name = usage.nearest_spelling(moment, holder)
    require(not holder.deletes_on_close)
    editor.move_to(site)
    block, release = Block(editor, site), _release_of(holder)
    statement = block.statements[block.index]
    require(not isinstance(statement.node, cst.BaseCompoundStatement))
    require(_is_surely_bound(editor, statement, name))
    require(not _is_needed_by_a_block(statement, name, holder))
    if "." in name and not _is_the_last_method(editor, name):
        require(editor.scope and editor.scope.name not in ("__init__", "__enter__", "setUp"))
        editor.safe = False
    start = statement.range[0]
    late = usage.reads_after(editor, site, name, start, start)
    late = [m for m in late if m.range[0] >= start or not _is_bound_in_its_loop(m, name)]
    lazy = usage.dependents(usage.scope_of(site), name, lazy_only=True) - {name, "self"}
    lazy -= set(usage.spellings(moment, holder, len(moment.calls)))
    if release != "del" and holder.kind != "mkstemp" and "." not in name:
        require(not any(usage.reads_after(editor, site, other, start, start) for other in lazy))
    if holder.kind == "mkstemp" or holder.arguments.callee == "os.open":
        require(len(late) == 1 and (index := block.find(late[0])) is not None)
        closing = block.statements[index or 0]
        require(isinstance(closing.node, cst.Expr) and closing.text.endswith(f"close({name})"))
        block.remove(index or 0)
        block.insert_before(block.index, closing.text)
    elif release == "del":
        require(not late)
        block.insert_before(block.index, f"{name} = None" if "." in name else f"del {name}")
    else:
        require(all(map(_is_harmless_after_close, late)))
        for mention in late:
            index = block.find(mention)
            if index and block.statements[index].text == f"{name}.{release}()":
                block.remove(index)
                break
        block.insert_before(block.index, f"{name}.{release}()")
    return "close it first"


def _is_harmless_after_close(mention: Site) -> bool:
    around = mention.parent.node if mention.parent else None
    is_tested = (
        isinstance(around, cst.UnaryOperation) or getattr(around, "test", None) is mention.node
    )
    return is_tested or usage.method_of(mention) in _HARMLESS_AFTER_CLOSE


def _is_needed_by_a_block(statement: Site, name: str, holder: Resource) -> bool:
    """Whether a `with` around a statement wraps the handle, or commits on it, when it ends."""
    closes_it = not holder.holder or holder.holder.context_manager
    for mention in usage.mentions(statement, name):
        item = mention.enclosing(cst.WithItem)
        if not item or not statement_of(item).contains(statement):
            continue
        is_bare = usage.is_store(mention) or mention.parent == item
        if not (closes_it if is_bare else usage.method_of(mention) == "name"):
            return True
    return False


def _is_the_last_method(editor: Editor, name: str) -> bool:
    """Whether no other method can need an attribute's handle after this one."""
    scope = editor.scope
    if not scope or not scope.owner or words.REMOVAL_JOB(scope.name) or words.CLOSES(scope.name):
        return True
    uses = re.compile(rf"{re.escape(name)}\b(?!\.(?:name|close)\b| *=)")
    others = (m for m in editor.index.classes.methods(scope.owner).values() if m is not scope)
    return not any(uses.search(editor.module.code[method.start : method.end]) for method in others)


def _is_bound_in_its_loop(mention: Site, name: str) -> bool:
    loop = mention.enclosing(cst.For, cst.While)
    stores = usage.stores_of(mention, name)
    return bool(loop) and any(loop and loop.contains(store) for store in stores)


def _is_surely_bound(editor: Editor, statement: Site, name: str) -> bool:
    """Whether a variable holds the handle, and nothing else, wherever a statement is reached."""
    if name.partition(".")[0] in names_in(statement) and f"{name}." in statement.text:
        return True
    branch = Block(editor, statement).owner
    test = branch.at(branch.node.test).text if branch and isinstance(branch.node, cst.If) else ""
    if test in (name, f"{name} is not None"):
        return True
    scope = editor.scope
    stores = usage.stores_of(statement, name)
    if not stores and "." in name and scope and scope.owner:
        storers = set(editor.index.classes.storers(scope.owner, name.rpartition(".")[2]))
        return len(storers) == 1 and storers <= {*editor.index.classes.initialisers(scope.owner)}
    earlier = [store for store in stores if store.range[0] < statement.range[0]]
    return bool(earlier) and Block(editor, earlier[-1]).find(statement) is not None
