"""Fixes for recursive deletes of directories that the code does not own."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.removing import move_into_finally
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal, Use
from tempsafe_lint.flow.domain.values import TEMP_ROOT, WORKING_DIRECTORY
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import dotted_name, names_in

_ARCHIVES = re.compile(r"\b(?:tarfile|zipfile)\b")
_TESTS = ("exists", "isdir", "is_dir")


def _only_does(statement: Site, action: Site) -> bool:
    """Whether a statement is one call, perhaps under a test of existence, and nothing more."""
    for node in statement.simple_statements:
        if not isinstance(node, cst.Pass) and getattr(node, "value", None) is not action.node:
            return False
    if isinstance(statement.node, cst.If):
        test = statement.node.test
        test = test.expression if isinstance(test, cst.UnaryOperation) else test
        return isinstance(test, cst.Call) and _called(test) in _TESTS
    return isinstance(statement.node, cst.Expr | cst.Try | cst.With)


def _called(call: cst.Call) -> str:
    func = call.func
    return func.attr.value if isinstance(func, cst.Attribute) else dotted_name(func)


def keep_contents(editor: Editor, wipe: Site, made: Use) -> str:
    """Drop the wipe of "wipe and recreate", and let the directory exist."""
    editor.safe = False
    call = made.at.site
    require(call.fragment is wipe.fragment and isinstance(call.node, cst.Call))
    node, block = cst.ensure_type(call.node, cst.Call), Block(editor, call)
    index = block.find(wipe)
    require(index is not None and index < block.index and _only_does(block.statements[index], wipe))
    block.remove(index or 0)
    tolerant = next((a for a in node.args if dotted_name(a.keyword) == "exist_ok"), None)
    if made.callee == "os.mkdir":
        editor.replace(call.at(node.func), editor.spell("os.makedirs"))
    else:
        require(made.callee == "os.makedirs" or _called(node) == "mkdir")
    if tolerant:
        editor.replace(call.at(tolerant.value), "True")
    else:
        editor.add_arguments(call, "exist_ok=True")
    return "keep the directory and what is in it"


def make_unique(editor: Editor, made: Use, removals: list[Removal]) -> str:
    """Replace a fixed scratch directory with one from `mkdtemp`, in the same place."""
    call, name = made.at.site, dotted_name(made.argument.node)
    require(name.isidentifier() and made.argument.fragment is call.fragment)
    stores = usage.stores_of(call, name)
    require(len(stores) == 1)
    block = Block(editor, stores[0])
    assignment = block.statements[block.index].node
    if not isinstance(assignment, cst.Assign):
        raise NoFix
    value = call.at(assignment.value)
    usage.assigned_name(value)
    created = block.find(call)
    require(created is not None and _only_does(block.statements[created], call))
    assert created is not None
    places = {removal.at.site for removal in removals}
    wipes = {place for place in places if (block.find(place) or created) < created}
    for index in range(block.index + 1, created):
        require(any(_only_does(block.statements[index], wipe) for wipe in wipes))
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
    require(all(_called(found) in _TESTS for test in tests for found in test.find(cst.Call)))
    _assign_unique(editor, block, value, made)
    _judge_uses(editor, block.statements[created + 1 : last], name, is_wiped=bool(wipes))
    editor.safe &= not _keywords(call) & {"mode"} and "0o" not in call.text
    for index in range(block.index + 1, created + 1):
        block.remove(index)
    following = block.statements[created + 1].node
    closing = getattr(following, "finalbody", None)
    if not (closing and call.at(closing).contains(final)) and last != created + 1:
        move_into_finally(block, created, final, header_after=block.index)
    return "use a unique directory in the same place"


def _judge_uses(editor: Editor, statements: list[Site], name: str, *, is_wiped: bool) -> None:
    """See whether the directory's name, its mode, or what earlier runs left in it, is noticed."""
    derived = usage.dependents(statements, name, lazy_only=False)
    for statement in statements:
        for node in statement.find(cst.Call):
            call, callee = statement.at(node), _called(node)
            first = call.at(node.args[0].value).text if node.args else ""
            is_itself = first in (name, f"str({name})") or call.text.startswith(f"{name}.")
            require(not (is_itself and callee in ("rename", "replace", "move")))
            if derived & names_in(call):
                is_a_member = (
                    callee in ("add", "write")
                    and len(node.args) == 1
                    and _ARCHIVES.search(editor.text)
                )
                is_copied = is_itself and callee in ("copytree", "make_archive")
                is_resumed = not is_wiped and callee in (*_TESTS, "isfile", "is_file")
                editor.safe &= not (
                    is_a_member or is_copied or is_resumed or "base_dir" in _keywords(call)
                )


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
                if _called(c) in words.SHOWS or words.PRINTS(_called(c))
            ]
            if any(name in names_in(message) for message in shown):
                return True
    return False


def _leaves_function(block: Block, name: str, last: int) -> bool:
    rest = block.statements[block.index + 1 :]
    kept = usage.dependents(rest, name, lazy_only=True)
    given = [s.at(n.value) for s in rest for n in s.find(cst.Return) if n.value]
    given += [s.at(n.value) for s in rest for n in s.find(cst.Yield) if n.value]
    is_given = any(usage.depends(value, {name}, lazy_only=True) for value in given)
    return is_given or "self" in kept or usage.outlives(block, [name], last)


def _assign_unique(editor: Editor, block: Block, value: Site, made: Use) -> None:
    (head, tail), *others = map(paths.split, paths.alternatives(made.path))
    require(len(tail) == 1 and isinstance(tail[0], str))
    require(all(other_tail == tail for _, other_tail in others))
    if any(other_head != head for other_head, _ in others):
        head = ()
    leaf = str(tail[0])
    # Other code may know the directory by its name.
    require(leaf in value.text and not re.search(rf"{re.escape(leaf)}[/\\\\]", value.text))
    spellers = _spellers(editor, leaf)
    require(not editor.scope or spellers.count(editor.scope) <= 1)
    editor.safe = len(spellers) == 1
    is_path = paths.form_of(made.path) == "Path"
    arguments = [f"prefix={editor.quoted(f'{leaf}-')}"]
    if head == (WORKING_DIRECTORY,):
        arguments.append(f"dir={editor.quoted('.')}")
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


def _spellers(editor: Editor, leaf: str) -> list[Definition | None]:
    """Find each spelling of a file name in the function being fixed, and in those that it calls."""
    outline, scope = editor.module.outline, editor.scope
    called = editor.index.words_in(scope) if scope else frozenset()
    pattern = re.compile(rf"(?<=[\"'/ =>]){re.escape(leaf)}(?=[\"'/\\ ])")
    offsets = (found.start() for found in pattern.finditer(editor.text))
    around = (outline.definition_at(at) for at in offsets if editor.module.code[at] == '"')
    return [found for found in around if not scope or not found or found.name in called]


def _keywords(call: Site) -> set[str]:
    return {dotted_name(argument.keyword) for argument in getattr(call.node, "args", ())}


def _parent_source(editor: Editor, value: Site) -> str:
    """Spell the directory in which the path of an expression lies."""
    node = value.node
    parent, leaf = None, None
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        parent, leaf = node.left, node.right
    elif isinstance(node, cst.Call) and _called(node) in ("join", "Path") and len(node.args) == 2:
        parent, leaf = node.args[0].value, node.args[1].value
    if parent and isinstance(leaf, cst.SimpleString) and "/" not in leaf.value:
        source = editor.source(value.at(parent))
    else:
        source = f"{editor.spell('os.path.dirname')}({editor.source(value)})"
    require("\n" not in source)
    return source


def add_ownership_flag(editor: Editor, creation: Site, removal: Site) -> str:
    """Remove a directory only if the code has made it."""
    editor.safe = False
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
