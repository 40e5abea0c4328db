"""Fixes that remove a temp file or directory, on every way out."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.lifetime import add_test_cleanup
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name, names_in


def _first_statement_with_path(block: Block) -> int:
    """Skip the `os.close` that follows a `mkstemp`: it need not be protected."""
    following = block.statements[block.index + 1].node if block.index < block.last else None
    call = following.value if isinstance(following, cst.Expr) else None
    is_close = isinstance(call, cst.Call) and dotted_name(call.func).endswith("close")
    return block.index + is_close


def add_removal(editor: Editor, trace: Trace, resource: Resource, call: Site) -> str:
    """Remove a file or directory after its last use, however that ends."""
    editor.safe = False
    if resource in trace.on_self:
        require(resource.kind == "mkdtemp")
        return add_test_cleanup(
            editor, call, lambda path: f"{editor.spell('shutil.rmtree')}, {path}"
        )
    require(all(result.tracked for result in trace.results.get(call, ())))
    block = Block(editor, call)
    name, path = _path_spelling(resource, call)
    require(len(usage.stores_of(call, name)) == 1)
    derived = usage.dependents(block.statements[block.index + 1 :], name, lazy_only=False)
    first = _first_statement_with_path(block)
    last = max(first, usage.last_use(block, derived, block.last))
    require(not usage.outlives(block, [name], last))
    require(
        last < block.last
        or usage.ends_its_function(block)
        or not usage.outlives(block, derived, last)
    )
    remover = editor.spell("shutil.rmtree" if resource.is_directory else "os.remove")
    block.protect(first, last, [f"{remover}({path})"])
    return "remove it after its last use"


def _path_spelling(resource: Resource, call: Site) -> tuple[str, str]:
    item, statement = usage.with_item(call), statement_of(call).node
    if item and isinstance(item.node, cst.WithItem) and item.node.asname:
        name = dotted_name(item.node.asname.name)
    elif resource.kind == "mkstemp" and isinstance(statement, cst.Assign):
        target = statement.targets[0].target
        require(statement.value is call.node and isinstance(target, cst.Tuple))
        name = dotted_name(cst.ensure_type(target, cst.Tuple).elements[-1].value)
    else:
        wrapper = call.parent.parent if call.parent else None
        is_path = wrapper and isinstance(wrapper.node, cst.Call) and len(wrapper.node.args) == 1
        is_path = is_path and dotted_name(wrapper.node.func).endswith("Path")  # type: ignore[union-attr]
        name = usage.assigned_name(wrapper if wrapper and is_path else call)
    require(name.isidentifier())
    return name, f"{name}.name" if resource.kind == "NamedTemporaryFile" else name


def move_into_finally(
    block: Block, first: int, removal: Site, header_after: int | None = None
) -> None:
    """Run the statement that holds `removal` however those between `first` and it end."""
    index = block.find(removal)
    if index is None or index <= first + 1:
        raise NoFix
    statement = block.statements[index]
    require(not statement.find(cst.Return, cst.Break, cst.Continue, cst.Yield, cst.Raise))
    if not isinstance(statement.node, cst.Expr):
        require(isinstance(statement.node, cst.If | cst.Try | cst.With))
        require(len(statement.find(cst.Assign, cst.AugAssign)) == 0)
    between = block.statements[first + 1 : index]
    bound_later = {
        name.value
        for found in between
        for name in found.find(cst.Name)
        if usage.is_store(found.at(name))
    }
    require(not bound_later & names_in(statement))
    lines = {first if header_after is None else header_after: ["try:"], index - 1: ["finally:"]}
    if header_after not in (None, first):
        block.close_gap_after(first)
    block.rewrite(after=lines, deeper=range(first + 1, index + 1))
    if keeps := [test for found in between for test in _ways_to_keep(found)]:
        option = keeps[0].text.removeprefix("not ")
        require(len(keeps) == 1 and isinstance(statement.node, cst.Expr))
        require(re.fullmatch(r"[\w.]+", option) and "\n" not in statement.text)
        require(not bound_later & names_in(keeps[0]))
        test = f"not {option}" if option == keeps[0].text else option
        block.editor.insert(statement.range[0], f"if {test}:\n{block.indent}{block.step * 2}")


def _ways_to_keep(statement: Site) -> list[Site]:
    """Find the tests, such as `keep_temps`, on which a function leaves before its cleanup."""
    branches = (statement.at(node) for node in statement.find(cst.If))
    return [
        test
        for branch in branches
        if words.DECIDES_CLEANUP(
            (test := branch.at(cst.ensure_type(branch.node, cst.If).test)).text
        )
        and branch.find(cst.Return, cst.Raise)
    ]


def always_remove(editor: Editor, trace: Trace, resource: Resource, call: Site) -> str:
    editor.safe = False
    removals = {moment.site for moment in trace.removed[resource]}
    require(len(removals) == 1 and not any(move.at.site in removals for move in trace.moves))
    block = Block(editor, call)
    move_into_finally(block, _first_statement_with_path(block), removals.pop())
    return "remove it in a `finally` block"
