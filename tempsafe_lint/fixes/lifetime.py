"""Fixes that give a self-deleting object a definite end."""

from __future__ import annotations

import re
from collections.abc import Callable

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.blocks import Block, is_evaluated_once, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Handle, Resource
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name

_STACK_HEADER = re.compile(r"with (?:contextlib\.)?ExitStack\(\) as (\w+):")


def object_lifetime(block: Block, trace: Trace, resource: Resource, name: str) -> int:
    """Find the last statement during which the object of `name = call` must still exist."""
    require(resource not in trace.object_escaped and resource not in trace.on_self)
    stores = usage.stores_of(block.statements[0], name)
    closes = [block.find(moment.site) for moment in trace.closed.get(resource, ())]
    rebinds = [i for store in stores if (i := block.find(store)) is not None and i > block.index]
    last = block.last
    if closes and None not in closes and _always_runs(block, max(i or 0 for i in closes), name):
        last = max(i or 0 for i in closes)
    elif rebinds:
        last = rebinds[0] - 1
        require(statement_of(stores[-1]) in block.statements)
    else:
        require(not closes or None not in closes)
        if not usage.ends_its_function(block):
            block.editor.safe = False
            kept = usage.dependents(block.statements[block.index :], name, lazy_only=False)
            require(not usage.outlives(block, kept, last))
    require(not any(index <= last for index in rebinds))
    last = _with_later_objects(block, trace, last)
    late = usage.reads_after(
        block.editor, block.statements[block.index], name, *block.extent(block.index, last)
    )
    require(all(usage.method_of(mention) in ("close", "name") for mention in late))
    require(not late or closes)
    block.editor.safe &= bool(closes) or not _may_live_on(block, name, last)
    return last


def _may_live_on(block: Block, name: str, last: int) -> bool:
    """Whether something else may keep an object after a stretch, as a returned generator does."""
    stretch = block.statements[block.index : last + 1]
    lazy = usage.dependents(stretch, name, lazy_only=True)
    return usage.escapes(stretch, lazy - {"self"}) or usage.outlives(
        block, lazy - {name, "self"}, last
    )


def _always_runs(block: Block, index: int, name: str) -> bool:
    statement = block.statements[index].node
    return not isinstance(statement, cst.If | cst.For | cst.While | cst.Match)


def _with_later_objects(block: Block, trace: Trace, last: int) -> int:
    """Extend a stretch over the temp files made in it, so that each can get a `with` too."""
    for other in trace.resources:
        index = block.find(other.created.site)
        if index is not None and block.index < index <= last:
            ends = [block.find(moment.site) for moment in trace.closed.get(other, ())]
            last = max([last, *(end for end in ends if end is not None)])
    return last


def make_with(block: Block, call: Site, last: int, *, before: str = "", after: str = "") -> None:
    """Turn `name = call` into `with before call after as name:`, over the statements to `last`."""
    editor, name = block.editor, usage.assigned_name(call)
    statement = block.statements[block.index]
    start, end = editor.extent(call)
    editor.replace((statement.range[0], start), f"with {before}")
    editor.insert(end, f"{after} as {name}")
    block.open_with(block.index, last)


def needs_a_stack(editor: Editor, trace: Trace, resource: Resource, call: Site) -> bool:
    """Whether an object that is made on one branch has to live on after that branch."""
    block = Block(editor, call)
    closes = [block.find(moment.site) for moment in trace.closed.get(resource, ())]
    is_nested = bool(block.owner) and not isinstance(
        getattr(block.owner, "node", None), cst.FunctionDef
    )
    in_a_function = call.enclosing(cst.FunctionDef) and not call.enclosing(cst.For, cst.While)
    lives_on = None in closes or not (closes or usage.ends_its_function(block))
    return bool(is_nested and in_a_function and lives_on)


def open_stack(editor: Editor, trace: Trace, resource: Resource, call: Site) -> tuple[str, str]:
    """Put the rest of a function in an `ExitStack` block, unless it is in one.

    Give the stack's `enter_context`, and the indentation that the call's statement will have.
    """
    require(resource not in trace.object_escaped and resource not in trace.on_self)
    name, scope = usage.assigned_name(call), usage.scope_of(call)
    editor.safe &= not usage.escapes(
        scope, usage.dependents(scope, name, lazy_only=True) - {"self"}
    )
    block = Block(editor, call)
    margin = block.indent
    require(editor.text.endswith(f"\n{margin}", 0, statement_of(call).range[0]))
    while block.owner and not isinstance(block.owner.node, cst.FunctionDef):
        block = Block(editor, block.owner)
        if usage.ends_its_function(block):
            break
    around = statement_of(block.owner) if block.owner else None
    is_last = block.index == block.last
    for statement in filter(None, (around, block.statements[block.index] if is_last else None)):
        if existing := _STACK_HEADER.match(statement.text):
            return f"{existing[1]}.enter_context", margin
    stack = editor.free_name("stack")
    header = f"with {editor.spell('contextlib.ExitStack')}() as {stack}:"
    block.rewrite({block.index: [header]}, deeper=range(block.index, block.last + 1))
    return f"{stack}.enter_context", margin + block.step


def always_gives_a_handle(trace: Trace, call: Site) -> bool:
    """Whether a helper's call never gives anything else, such as None."""
    return all(isinstance(result, Handle) for result in trace.results.get(call, ()))


def manage(editor: Editor, trace: Trace, resource: Resource, call: Site) -> str:
    """Put an object that is left to the collector in a `with` statement."""
    if resource in trace.on_self:
        release = "cleanup" if resource.is_directory else "close"
        return add_test_cleanup(editor, call, lambda target: f"{target}.{release}")
    require(always_gives_a_handle(trace, call))
    if needs_a_stack(editor, trace, resource, call):
        _enter_on_stack(editor, open_stack(editor, trace, resource, call)[0], resource, call)
        return "enter it on an `ExitStack`"
    block, name = Block(editor, call), usage.assigned_name(call)
    last = object_lifetime(block, trace, resource, name)
    require(last > block.index)
    start, end = block.extent(block.index + 1, last)
    uses = [found for found in usage.mentions(call, name) if start <= found.range[0] < end]
    if not resource.is_directory:
        make_with(block, call, last)
    elif all(usage.method_of(use) == "name" for use in uses):
        for use in uses:
            editor.replace(use.parent or use, name)
        make_with(block, call, last)
    else:
        block.rewrite(
            after={block.index: [f"with {name}:"]}, deeper=range(block.index + 1, last + 1)
        )
    return "use a `with` statement"


def _enter_on_stack(editor: Editor, enter: str, resource: Resource, call: Site) -> None:
    if resource.is_directory:  # entering it gives the path, and no longer the object
        name = usage.assigned_name(call)
        found = list(usage.mentions(call, name))
        uses = [mention for mention in found if not usage.is_store(mention)]
        require(len(found) == len(uses) + 1 and all(usage.method_of(use) == "name" for use in uses))
        for use in uses:
            editor.replace(use.parent or use, name)
    enclose(editor, call, enter)


def enclose(editor: Editor, call: Site, function: str) -> None:
    editor.insert(call.range[0], f"{function}(")
    editor.insert(call.range[1], ")")


def add_test_cleanup(editor: Editor, call: Site, cleanup: Callable[[str], str]) -> str:
    """Follow `self.name = call` in a `unittest` case's `setUp` with an `addCleanup`."""
    block, scope = Block(editor, call), editor.scope
    node = block.statements[block.index].node
    if (
        not isinstance(node, cst.Assign)
        or node.value is not call.node
        or not scope
        or not scope.owner
    ):
        raise NoFix
    target = dotted_name(node.targets[0].target)
    is_test_case = any("Test" in base for base in editor.index.classes.bases(scope.owner))
    require(scope.name == "setUp" and is_test_case and target.startswith("self."))
    block.insert_after(block.index, f"self.addCleanup({cleanup(target)})")
    return "register it with `addCleanup`"


def keep_owner(editor: Editor, trace: Trace, resource: Resource) -> str:
    """Turn `TemporaryDirectory().name` into a `with` statement over the rest of the block."""
    call = resource.created.site
    attribute, block = call.parent, Block(editor, call)
    require(
        resource.is_directory and resource not in trace.path_escaped and is_evaluated_once(call)
    )
    require(resource not in trace.on_self and usage.ends_its_function(block) and attribute)
    assert attribute is not None
    require(
        not any(use.access == "mkdir" and paths.named(use.path) is resource for use in trace.uses)
    )
    editor.safe = False
    if (
        getattr(statement_of(call).node, "value", None) is attribute.node
        and block.index < block.last
    ):
        name = usage.assigned_name(attribute)
        editor.replace((block.statements[block.index].range[0], call.range[0]), "with ")
        editor.replace((call.range[1], attribute.range[1]), f" as {name}")
        block.open_with(block.index, block.last)
    else:
        name, source = editor.free_name("temp_dir"), editor.source(call)
        require("\n" not in source)
        editor.replace(attribute, name)
        header = {block.index: [f"with {source} as {name}:"]}
        block.rewrite(before=header, deeper=range(block.index, block.last + 1))
    return "keep the directory in a `with` statement"
