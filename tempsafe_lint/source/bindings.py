"""Which names and attributes a node binds. No other module lists the ways to bind one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import libcst as cst

_TARGETS: dict[type, Callable[[Any], Iterable[cst.CSTNode | None]]] = {
    cst.Assign: lambda node: [each.target for each in node.targets],
    cst.AnnAssign: lambda node: [node.target],
    cst.AugAssign: lambda node: [node.target],
    cst.NamedExpr: lambda node: [node.target],
    cst.For: lambda node: [node.target],
    cst.CompFor: lambda node: [node.target],
    cst.Del: lambda node: [node.target],
    cst.WithItem: lambda node: [node.asname and node.asname.name],
    cst.ExceptHandler: lambda node: [node.name and node.name.name],
    cst.ExceptStarHandler: lambda node: [node.name and node.name.name],
    cst.ImportAlias: lambda node: [node.asname.name if node.asname else _root(node.name)],
    cst.MatchMapping: lambda node: [node.rest],
    **dict.fromkeys(
        (cst.Param, cst.FunctionDef, cst.ClassDef, cst.MatchAs, cst.MatchStar, cst.TypeAlias),
        lambda node: [node.name],
    ),
}


def _root(node: cst.CSTNode) -> cst.CSTNode:
    return _root(node.value) if isinstance(node, cst.Attribute) else node


def targets_of(node: cst.CSTNode) -> Sequence[cst.CSTNode]:
    """List the names, attributes and items that a node itself binds or deletes."""
    if type(node) not in _TARGETS:
        return ()
    found, pending = [], list(_TARGETS[type(node)](node))
    for target in pending:  # it grows
        if isinstance(target, cst.Tuple | cst.List):
            pending.extend(element.value for element in target.elements)
        elif target:
            found.append(target)
    return found


def value_of(node: cst.CSTNode) -> cst.BaseExpression | None:
    """Give the expression from which a binding node's targets get their values."""
    if isinstance(node, cst.Assign | cst.AnnAssign | cst.AugAssign | cst.NamedExpr):
        return node.value
    if isinstance(node, cst.For | cst.CompFor):
        return node.iter
    return node.item if isinstance(node, cst.WithItem) else None
