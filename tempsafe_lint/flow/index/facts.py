"""The record of what one definition does, read from its syntax tree."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from tempsafe_lint.source.bindings import targets_of, value_of
from tempsafe_lint.source.fragment import Node, Site, with_subclasses
from tempsafe_lint.source.syntax import (
    callee_name,
    descendants,
    dotted_name,
    names_in,
    variables_among,
)

_SCOPES = frozenset({cst.FunctionDef, cst.ClassDef, cst.Lambda})
_DEFERRED = _SCOPES | {cst.GeneratorExp}


class Store(NamedTuple):
    """An assignment to an attribute, or a `del` of one."""

    target: cst.Attribute
    value: cst.BaseExpression | None


class Facts:
    """What a definition, or a top-level statement, binds, stores and calls.

    Nested definitions count as part of it, except for the names bound and for `yields`.
    """

    def __init__(self, site: Site) -> None:
        self.site = site

    @cached_property
    def nodes(self) -> list[cst.CSTNode]:
        return descendants(self.site.node)

    @cached_property
    def _own_nodes(self) -> list[cst.CSTNode]:
        return descendants(self.site.node, _SCOPES)[isinstance(self.site.node, tuple(_SCOPES)) :]

    def find(self, kind: type[Node]) -> list[Node]:
        return [node for node in self.nodes if type(node) is kind]

    @cached_property
    def variables(self) -> list[cst.Name]:
        """Every place where a variable is read or bound."""
        return variables_among(self.nodes)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name.value for name in self.variables)

    @cached_property
    def outer_names(self) -> frozenset[str]:
        """The names that it declares `global` or `nonlocal`."""
        declared = (n for n in self._own_nodes if type(n) is cst.Global or type(n) is cst.Nonlocal)
        return frozenset(item.name.value for node in declared for item in node.names)

    @cached_property
    def bindings(self) -> dict[str, list[cst.Name]]:
        """For each name, where it is bound or deleted: by any statement, pattern or parameter."""
        found: dict[str, list[cst.Name]] = {}
        for node in self._own_nodes:
            for target in targets_of(node):
                if type(target) is cst.Name:
                    found.setdefault(target.value, []).append(target)
        return found

    @cached_property
    def stores(self) -> dict[str, list[Store]]:
        """The attributes that it assigns or deletes, on any object."""
        found: dict[str, list[Store]] = {}
        for node in self.nodes:
            for target in targets_of(node):
                if type(target) is cst.Attribute:
                    found.setdefault(target.attr.value, []).append(Store(target, value_of(node)))
        return found

    @cached_property
    def calls(self) -> list[cst.Call]:
        return self.find(cst.Call)

    @cached_property
    def callees(self) -> frozenset[str]:
        """The last part of each name that it calls."""
        return frozenset(map(callee_name, self.calls))

    @cached_property
    def yields(self) -> bool:
        return any(type(node) is cst.Yield for node in self._own_nodes)

    @cached_property
    def is_abstract(self) -> bool:
        """Whether a function starts by raising `NotImplementedError`."""
        for node in self.nodes:
            if type(node) is cst.Raise:
                error = node.exc.func if isinstance(node.exc, cst.Call) else node.exc
                return dotted_name(error) == "NotImplementedError"
            is_docstring = type(node) is cst.Expr and type(node.value) is cst.SimpleString
            if type(node) in _STATEMENTS and not is_docstring and node is not self.site.node:
                break
        return False

    @cached_property
    def is_empty(self) -> bool:
        """Whether a function has nothing but a docstring, `pass` or `...`."""
        statements = (node for node in self.nodes[1:] if type(node) in _STATEMENTS)
        return all(
            type(node) is cst.Pass
            or (type(node) is cst.Expr and type(node.value) in (cst.SimpleString, cst.Ellipsis))
            for node in statements
        )

    def members_used(self, attribute: str) -> set[str]:
        """Say what it asks of an attribute: `write` for `self.f.write`, and "" for `self.f`."""
        found = [node for node in self.find(cst.Attribute) if node.attr.value == attribute]
        asked: dict[cst.CSTNode, str] = {n.value: n.attr.value for n in self.find(cst.Attribute)}
        stored = {store.target for store in self.stores.get(attribute, ())}
        return {asked.get(node, "") for node in found if node not in stored}

    def dead_after(self, statement: cst.CSTNode, names: Iterable[str]) -> set[str]:
        """Pick the variables that no code which can run after a statement mentions."""
        order, last_mention, loops = self._liveness
        start = order[statement]
        repeats_from = min((first for first, last in loops if first < start <= last), default=None)
        end = order[descendants(statement)[-1]] if repeats_from is None else repeats_from
        return {name for name in names if last_mention.get(name, -1) <= end} - self.outer_names

    @cached_property
    def _liveness(self) -> tuple[dict[cst.CSTNode, int], dict[str, int], list[tuple[int, int]]]:
        """Number the nodes. Give each name's last number, and the first and last of each loop."""
        order = {node: number for number, node in enumerate(self.nodes)}
        last_mention = {name.value: order[name] for name in self.variables}
        loops = []
        for node in self.nodes[1:]:
            if type(node) in _DEFERRED:  # it may run at any later time
                last_mention.update(dict.fromkeys(names_in(self.site.at(node)), len(order)))
            elif type(node) is cst.For or type(node) is cst.While:
                loops.append((order[node], order[descendants(node)[-1]]))
        return order, last_mention, loops


_STATEMENTS = with_subclasses((cst.BaseSmallStatement, cst.BaseCompoundStatement))
