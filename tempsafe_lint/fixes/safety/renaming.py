"""When a scratch directory may get another name and mode."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.objects import (
    call_on,
    member_of,
    with_item,
)
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
)
from tempsafe_lint.flow.index.callers import may_be_caught
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
    dotted_name,
    literal_text,
)

_PLAIN_PATH_CALLS = frozenset(
    {
        "open",
        "os.listdir",
        "os.makedirs",
        "os.mkdir",
        "shutil.rmtree",
        "os.path.getsize",
        "os.path.exists",
        "os.path.isdir",
    }
)
_PURE_PATH_CALLS = frozenset(
    {
        "os.path.join",
        "os.path.dirname",
        "os.getcwd",
        "tempfile.gettempdir",
        "pathlib.Path",
        "pathlib.Path.cwd",
    }
)
_PLAIN_PATH_METHODS = frozenset(
    {"mkdir", "open", "read_text", "read_bytes", "write_text", "write_bytes", "exists"}
)


def of_renamed_directory(change: changes.RenamedDirectory, evidence: Evidence) -> Doubts:
    """Only known calls may run while it exists, and none may show its name or old contents."""
    scope, name = evidence.scope, dotted_name(change.binding.node)
    if not change.was_wiped:
        yield "what an earlier run, or the user, has put in the directory is no longer seen"
    spelled = (
        hit.start() for hit in re.finditer(re.escape(change.leaf), evidence.index.module.text)
    )
    if sum(evidence.index.module.code[at] == '"' for at in spelled) > 1:
        yield "other code may know the directory by its name"
    if may_be_caught(evidence.index, change.binding) or any(
        s.find(cst.Return, cst.Raise, cst.Break, cst.Continue, cst.Yield) for s in change.statements
    ):
        yield "a run that ends early no longer keeps its files"
    start, end = change.statements[0].range[0], change.statements[-1].range[1]
    inside = [read for read in scope.reads_of(change.binding) if read.range[0] >= start]
    users = {_plain_user(read, scope) for read in inside}
    calls = {s.at(node) for s in change.statements for node in s.find(cst.Call)}
    others = [
        c
        for c in calls - users
        if scope.callee(c) not in ("os.path.join", "len") and not _only_transfers(c, scope)
    ]
    blocks = (s.at(node) for s in change.statements for node in s.find(cst.WithItem))
    if not all(
        item.at(item.node.item) in users
        or scope.callee(item.at(item.node.item)) == "contextlib.suppress"
        for item in blocks
        if isinstance(item.node, cst.WithItem)
    ):
        yield "a context manager may notice the change"
    final = change.statements[-1]
    if not all(
        users & set(map(final.at, final.at(branch.test).find(cst.Call)))
        for branch in final.find(cst.If)
    ):
        yield "a directory that is kept is no longer replaced by the next run"
    assignment = statement_of(change.binding)
    if assignment.find(cst.NamedExpr) or not all(
        scope.callee(assignment.at(call)) in _PURE_PATH_CALLS for call in assignment.find(cst.Call)
    ):
        yield "the expression of its parent is no longer evaluated as it was"
    if any(node.attr.value == "name" for s in change.statements for node in s.find(cst.Attribute)):
        yield "a file's name now has the directory's new name in it"
    if (
        None in users
        or others
        or scope.is_shared(name)
        or any(read.range[0] >= end for read in inside)
    ):
        yield "other code may notice the directory's new name, or that only its owner can enter it"


def _only_transfers(call: Site, scope: Scope) -> bool:
    func = cst.ensure_type(call.node, cst.Call).func
    return (
        isinstance(func, cst.Attribute)
        and func.attr.value in ("read", "write")
        and scope.is_a_plain_file(call.at(func.value))
    )


def _plain_user(mention: Site, scope: Scope) -> Site | None:
    """Give the known call that a path, or a plainly named child of it, is given to."""
    parent, call = mention.parent, call_on(mention)
    if parent and isinstance(parent.node, cst.BinaryOperation):
        is_a_child = isinstance(parent.node.operator, cst.Divide) and _is_a_plain_name(
            parent.node.right
        )
        return _plain_user(parent, scope) if is_a_child else None
    if not call or not parent:
        return None
    if member_of(mention):
        return call if member_of(mention) in _PLAIN_PATH_METHODS else None
    first, *rest = arguments_of(call.node)
    if first is parent.node and scope.callee(call) == "os.path.join":
        return _plain_user(call, scope) if all(_is_a_plain_name(a.value) for a in rest) else None
    return (
        call
        if first is parent.node
        and scope.callee(call) in _PLAIN_PATH_CALLS
        and not (scope.callee(call) == "open" and not with_item(call))
        else None
    )


def _is_a_plain_name(node: cst.CSTNode) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", literal_text(node)))
