"""Fixes for recursive deletes of directories that the code does not own."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.objects import assigned_name, outlives
from tempsafe_lint.fixes.removing import move_into_finally, only_does
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal, Use
from tempsafe_lint.flow.domain.values import TEMP_ROOT, WORKING_DIRECTORY
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import EXISTENCE_TESTS
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name, names_in


def keep_contents(editor: Editor, wipe: Site, made: Use) -> str:
    """Drop the wipe of "wipe and recreate", and let the directory exist."""
    editor.describe(changes.Unprovable("the files of earlier runs now stay"))
    call = made.at.site
    require(call.fragment is wipe.fragment and isinstance(call.node, cst.Call))
    node, block = cst.ensure_type(call.node, cst.Call), Block(editor, call)
    index = block.find(wipe)
    require(index is not None and index < block.index and only_does(block.statements[index], wipe))
    block.remove(index or 0)
    tolerant = next((a for a in node.args if dotted_name(a.keyword) == "exist_ok"), None)
    if made.callee == "os.mkdir":
        editor.replace(call.at(node.func), editor.spell("os.makedirs"))
    else:
        require(made.callee == "os.makedirs" or callee_name(node) == "mkdir")
    if tolerant:
        editor.replace(call.at(tolerant.value), "True")
    else:
        editor.add_arguments(call, "exist_ok=True")
    return "keep the directory and what is in it"


def make_unique(editor: Editor, made: Use, removals: list[Removal]) -> str:
    """Replace a fixed scratch directory with one from `mkdtemp`, in the same place."""
    call, name = made.at.site, dotted_name(made.argument.node)
    require(name.isidentifier() and made.argument.fragment is call.fragment)
    stores = editor.scope.bindings(name)
    require(len(stores) == 1)
    block = Block(editor, stores[0])
    assignment = block.statements[block.index].node
    if not isinstance(assignment, cst.Assign):
        raise NoFix
    value = call.at(assignment.value)
    assigned_name(value)
    created = block.find(call)
    require(created is not None and only_does(block.statements[created], call))
    assert created is not None
    places = {removal.at.site for removal in removals}
    wipes = {place for place in places if (block.find(place) or created) < created}
    for index in range(block.index + 1, created):
        require(any(only_does(block.statements[index], wipe) for wipe in wipes))
    require(len(places - wipes) == 1)
    (final,) = places - wipes
    last = block.find(final)
    require(last is not None and not _leaves_function(block, name, last))
    assert last is not None
    require(not _is_shown_on_a_way_out(block.statements[created : last + 1], name))
    tests = [
        call.at(branch.test)
        for branch in block.statements[last].find(cst.If)
        if call.at(branch).contains(final)
    ]
    require(
        all(
            callee_name(found) in EXISTENCE_TESTS for test in tests for found in test.find(cst.Call)
        )
    )
    _assign_unique(editor, block, value, made)
    during = block.statements[created : last + 1]
    moved = (
        c
        for s in during
        for c in s.find(cst.Call)
        if callee_name(c) in ("rename", "replace", "move")
    )
    require(
        not any(
            name in names_in(call.at(c.args[0] if c.args else c))
            or dotted_name(c.func).startswith(f"{name}.")
            for c in moved
        )
    )
    editor.describe(
        changes.Unprovable("the directory gets another name and mode, and starts empty")
    )
    for index in range(block.index + 1, created + 1):
        block.remove(index)
    following = block.statements[created + 1].node
    closing = following.finalbody if isinstance(following, cst.Try) else None
    if not (closing and call.at(closing).contains(final)) and last != created + 1:
        editor.describe(changes.NewDeletion(made.path))
        move_into_finally(block, created, final, header_after=block.index)
    return "use a unique directory in the same place"


def _is_shown_on_a_way_out(statements: list[Site], name: str) -> bool:
    """Whether a branch that returns or raises names the directory, as one that keeps it does."""
    ways_out = (s.at(node) for s in statements for node in s.find(cst.Return, cst.Raise))
    for way_out in ways_out:
        branch = way_out.block
        owner = branch.parent if branch else None
        if branch and owner and isinstance(owner.node, cst.If | cst.ExceptHandler | cst.Else):
            shown = [way_out] if isinstance(way_out.node, cst.Raise) else []
            shown += [
                branch.at(c)
                for c in branch.find(cst.Call)
                if callee_name(c) in words.SHOWS or words.PRINTS(callee_name(c))
            ]
            if any(name in names_in(message) for message in shown):
                return True
    return False


def _leaves_function(block: Block, name: str, last: int) -> bool:
    """Whether the path itself is returned, yielded, stored, or read after the removal."""
    scope = block.editor.scope
    parents = (mention.parent for mention in scope.mentions(name))
    is_given = any(
        p
        and (
            isinstance(p.node, cst.Return | cst.Yield)
            or any(isinstance(t, cst.Attribute) for t in targets_of(p.node))
        )
        for p in parents
    )
    return (
        is_given
        or scope.is_shared(name)
        or outlives(scope, [name], block.extent(block.index, last))
    )


def _assign_unique(editor: Editor, block: Block, value: Site, made: Use) -> None:
    (head, tail), *others = map(paths.split, paths.alternatives(made.path))
    require(len(tail) == 1 and isinstance(tail[0], str))
    require(all(other_tail == tail for _, other_tail in others))
    is_spelled_out = all(name in editor.module.imports or name == "str" for name in names_in(value))
    if (
        not is_spelled_out
        or value.find(cst.NamedExpr)
        or any(other_head != head for other_head, _ in others)
    ):
        head = ()
    leaf = str(tail[0])
    # Other code may know the directory by its name.
    require(leaf in value.text and not re.search(rf"{re.escape(leaf)}[/\\\\]", value.text))
    is_path = paths.form_of(made.path) == "Path"
    arguments = [f"prefix={editor.quoted(f'{leaf}-')}"]
    if head == (WORKING_DIRECTORY,):
        is_absolute = any(
            callee_name(c) in ("cwd", "getcwd", "abspath", "resolve", "absolute")
            for c in value.find(cst.Call)
        )
        where = f"{editor.spell('os.getcwd')}()" if is_absolute else editor.quoted(".")
        arguments.append(f"dir={where}")
    elif head != (TEMP_ROOT,):
        parent = _parent_source(editor, value)
        creates_parents = made.callee == "os.makedirs" or "parents" in _keywords(made.at.site)
        if creates_parents or len(parent) > 30:
            name = parent if parent.isidentifier() else editor.free_name("parent_dir")
            lines = [] if name == parent else [f"{name} = {parent}"]
            if creates_parents and is_path and value.text.startswith(f"{parent} /"):
                lines.append(f"{name}.mkdir(parents=True, exist_ok=True)")
            elif creates_parents:
                where = f"{name} or {editor.quoted('.')}"
                lines.append(f"{editor.spell('os.makedirs')}({where}, exist_ok=True)")
            block.insert_before(block.index, *lines)
            parent = name
        arguments.append(f"dir={parent}")
    unique = f"{editor.spell('tempfile.mkdtemp')}({', '.join(arguments)})"
    require(not editor.has_comment(*editor.extent(value)))
    editor.replace(
        editor.extent(value), f"{editor.spell('pathlib.Path')}({unique})" if is_path else unique
    )


def _keywords(call: Site) -> set[str]:
    return {dotted_name(argument.keyword) for argument in arguments_of(call.node)}


def _parent_source(editor: Editor, value: Site) -> str:
    """Spell the directory in which the path of an expression lies."""
    node = value.node
    parent, leaf = None, None
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        parent, leaf = node.left, node.right
    elif (
        isinstance(node, cst.Call) and callee_name(node) in ("join", "Path") and len(node.args) == 2
    ):
        parent, leaf = node.args[0].value, node.args[1].value
    if parent and isinstance(leaf, cst.SimpleString) and "/" not in leaf.value:
        source = editor.source(value.at(parent))
    else:
        source = f"{editor.spell('os.path.dirname')}({editor.source(value)})"
    require("\n" not in source)
    return source


def add_ownership_flag(editor: Editor, creation: Site, removal: Site) -> str:
    """Remove a directory only if the code has made it."""
    editor.describe(changes.Unprovable("a caller that gives the directory must now remove it"))
    require(creation.fragment is removal.fragment)
    chooser, condition = _condition_of(editor, creation)
    block, inner = Block(editor, chooser), Block(editor, removal)
    statement = inner.statements[inner.index]
    require(isinstance(statement.node, cst.Expr) and (block.find(removal) or 0) > block.index)
    hint = next(iter(sorted(names_in(statement) & names_in(statement_of(creation)))), "directory")
    flag = editor.free_name(f"owns_{hint}")
    block.insert_before(block.index, f"{flag} = {condition}")
    inner.rewrite({inner.index: [f"if {flag}:"]}, deeper=range(inner.index, inner.index + 1))
    return "remove it only if it was made here"


def _condition_of(editor: Editor, creation: Site) -> tuple[Site, str]:
    """Find the choice that leads to a call, and spell the condition under which it does."""
    for around in creation.ancestors():
        node = around.node
        if isinstance(node, cst.BooleanOperation) and isinstance(node.operator, cst.Or):
            test, holds = node.left, False
        elif isinstance(node, cst.If | cst.IfExp):
            test, holds = node.test, around.at(node.body).contains(creation)
        else:
            continue
        source = editor.source(around.at(test))
        require(not around.at(test).find(cst.Call, cst.NamedExpr) and "\n" not in source)
        is_simple = bool(dotted_name(test))
        if holds:
            return around, f"bool({source})" if is_simple else source
        if source.endswith(" is not None") and isinstance(test, cst.Comparison):
            return around, source.replace(" is not None", " is None")
        return around, f"not {source}" if is_simple else f"not ({source})"
    raise NoFix
