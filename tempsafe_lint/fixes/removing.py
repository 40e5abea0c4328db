"""Fixes that remove a temp file or directory, on every way out."""

from __future__ import annotations

import re
from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.lifetime import add_test_cleanup
from tempsafe_lint.fixes.objects import assigned_name, call_on, outlives, with_item
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.reach import derived_names, gives_plain_data
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import EXISTENCE_TESTS
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name, names_in


def _first_statement_with_path(block: Block) -> int:
    """Skip the `os.close` that follows a `mkstemp`: it need not be protected."""
    following = block.statements[block.index + 1].node if block.index < block.last else None
    call = following.value if isinstance(following, cst.Expr) else None
    is_close = isinstance(call, cst.Call) and dotted_name(call.func).endswith("close")
    return block.index + is_close


def add_removal(editor: Editor, trace: Trace, resource: Resource, call: Site) -> str:
    """Remove a file or directory after its last use, however that ends."""
    risk = "other code may still look for what is now removed"
    editor.describe(changes.Unprovable(risk), changes.NewDeletion(resource.path))
    if resource in trace.on_self:
        require(resource.kind == "mkdtemp")
        return add_test_cleanup(
            editor, call, lambda path: f"{editor.spell('shutil.rmtree')}, {path}"
        )
    require(all(result.tracked for result in trace.results.get(call, ())))
    block, scope = Block(editor, call), editor.scope
    name, path = _path_spelling(resource, call)
    require(len(scope.bindings(name)) == 1 and not scope.is_shared(name))
    derived = derived_names(scope, name)
    reads = [
        m
        for other in derived
        for m in scope.mentions(other)
        if not scope.is_binding(m) and m.range[0] > call.range[1]
    ]
    lazy = derived_names(scope, name, lazy_only=True)
    require(
        reads and not any(_is_given_out(read) for read in reads if dotted_name(read.node) in lazy)
    )
    first = _first_statement_with_path(block)
    last = max([first, *(index for read in reads if (index := block.find(read)) is not None)])
    require(not outlives(scope, derived, block.extent(block.index, last)))
    remover = editor.spell("shutil.rmtree" if resource.is_directory else "os.remove")
    block.protect(first, last, [f"{remover}({path})"])
    return "remove it after its last use"


def _is_given_out(mention: Site) -> bool:
    """Whether a path, or something that may still need its file, is returned or yielded."""
    kept_in = takewhile(lambda around: not gives_plain_data(around), mention.ancestors())
    return any(isinstance(around.node, cst.Return | cst.Yield) for around in kept_in)


def _path_spelling(resource: Resource, call: Site) -> tuple[str, str]:
    item, statement = with_item(call), statement_of(call).node
    if item and isinstance(item.node, cst.WithItem) and item.node.asname:
        name = dotted_name(item.node.asname.name)
    elif resource.kind == "mkstemp" and isinstance(statement, cst.Assign):
        target = statement.targets[0].target
        require(statement.value is call.node and isinstance(target, cst.Tuple))
        name = dotted_name(cst.ensure_type(target, cst.Tuple).elements[-1].value)
    else:
        wrapper = call_on(call)
        is_path = (
            wrapper
            and len(arguments_of(wrapper.node)) == 1
            and callee_name(cst.ensure_type(wrapper.node, cst.Call)) == "Path"
        )
        name = assigned_name(wrapper if wrapper and is_path else call)
    require(name.isidentifier())
    return name, f"{name}.name" if resource.kind == "NamedTemporaryFile" else name


def only_does(statement: Site, action: Site, *, any_test: bool = False) -> bool:
    """Whether a statement is one call, perhaps under a test of existence, and nothing more.

    With `any_test`, the test may also be one that calls nothing, such as an option.
    """
    for node in statement.simple_statements:
        if not isinstance(node, cst.Pass) and not (
            isinstance(node, cst.Expr) and node.value is action.node
        ):
            return False
    if isinstance(statement.node, cst.If):
        calls = statement.at(statement.node.test).find(cst.Call)
        return all(callee_name(call) in EXISTENCE_TESTS for call in calls) and bool(
            calls or any_test
        )
    items = (item.item for item in statement.find(cst.WithItem))
    return all(
        isinstance(item, cst.Call) and callee_name(item) == "suppress" for item in items
    ) and isinstance(statement.node, cst.Expr | cst.Try | cst.With)


def move_into_finally(
    block: Block, first: int, removal: Site, header_after: int | None = None
) -> None:
    """Run the statement that holds `removal` however those between `first` and it end."""
    index = block.find(removal)
    if index is None or index <= first + 1:
        raise NoFix
    statement = block.statements[index]
    require(only_does(statement, removal, any_test=True))
    between = block.statements[first + 1 : index]
    scope = block.editor.scope
    names = (found.at(name) for found in between for name in found.find(cst.Name))
    bound_later = {dotted_name(name.node) for name in names if scope.binder(name)}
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
    editor.describe(
        changes.Unprovable("a failed run no longer keeps its files"),
        changes.NewDeletion(resource.path),
    )
    removals = {moment.site for moment in trace.removed[resource]}
    require(len(removals) == 1 and not any(move.at.site in removals for move in trace.moves))
    block = Block(editor, call)
    move_into_finally(block, _first_statement_with_path(block), removals.pop())
    return "remove it in a `finally` block"
