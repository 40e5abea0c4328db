"""Take the outcomes of a condition: inside an expression, or for all paths at a statement."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

import libcst as cst

from tempsafe_lint.flow.core import conditions
from tempsafe_lint.flow.core.machine import Leave, Machine
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Choice, Test, Value
from tempsafe_lint.flow.language import expressions, names
from tempsafe_lint.source.syntax import dotted_name

Outcomes = list[tuple[State, bool | None]]
"""Paths, each with the truth of a test on it, or None where the test has raised."""


def branch(m: Machine, node: cst.CSTNode) -> bool:
    """Evaluate a condition inside an expression, and take one of its outcomes."""
    state, outcome = m.choose(lambda: _outcomes(m, m.state, node))
    m.state = state.copy()
    if outcome is None:
        raise Leave
    return outcome


def split(
    m: Machine, states: list[State], test: cst.CSTNode
) -> tuple[list[State], list[State], list[State]]:
    """Sort paths into those where a test holds, those where it fails, and those that raise."""
    found: dict[bool | None, list[State]] = {True: [], False: [], None: []}
    for state in states:
        for after, outcome in _outcomes(m, state, test):
            found[outcome].append(after)
    return m.merge(found[True]), m.merge(found[False]), found[None]


def _outcomes(m: Machine, state: State, test: cst.CSTNode) -> Outcomes:
    """Each part of a test is evaluated once on a path, where `choose` would replay them all."""
    if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
        inner = _outcomes(m, state, test.expression)
        return [(after, None if truth is None else not truth) for after, truth in inner]
    if type(test) is cst.BooleanOperation:
        return _combined(m, state, test)
    if type(test) is cst.Name:
        return m.explore(state, lambda: _decide(m, test, expressions.evaluate(m, test)))
    found: Outcomes = []
    for after, value in m.explore(state, partial(expressions.evaluate, m, test)):
        found += m.explore(after, partial(_decide, m, test, value)) if value else [(after, None)]
    return found


def _decide(m: Machine, test: cst.CSTNode, value: Value) -> bool:
    outcome = conditions.decide(m, value)
    if type(test) is cst.Name and isinstance(value, (Choice, Test)):
        conditions.learn_from_name(m, test.value, outcome)
    return outcome


def _combined(m: Machine, state: State, test: cst.BooleanOperation) -> Outcomes:
    """Paths that fail `a and b` for different reasons are merged, and forget `a` and `b`.

    So they remember the whole, for a later test of the same thing.
    """
    shapes = m.explore(state, partial(_shape, m, test))
    whole = shapes[0][1] if shapes else None
    found = _parts(m, state, test)
    if not whole:
        return found
    found = [(after, truth) for after, truth in found if after.facts.get(whole, truth) == truth]
    for after, truth in found:
        if truth is not None:
            after.facts = {**after.facts, whole: truth}
    return found


def _parts(m: Machine, state: State, test: cst.CSTNode) -> Outcomes:
    if type(test) is not cst.BooleanOperation:
        return _outcomes(m, state, test)
    goes_on = type(test.operator) is cst.And
    left = _parts(m, state, test.left)
    found = [(after, truth) for after, truth in left if truth is not goes_on]
    for after in m.merge([after for after, truth in left if truth is goes_on]):
        found += _parts(m, after, test.right)
    return found


def _shape(m: Machine, node: cst.CSTNode) -> Hashable | None:
    """Identify a condition that is made of variables and constants."""
    operator: type
    if isinstance(node, cst.BooleanOperation):
        parts, operator = [node.left, node.right], type(node.operator)
    elif isinstance(node, cst.UnaryOperation):
        parts, operator = [node.expression], type(node.operator)
    elif isinstance(node, cst.Comparison) and len(node.comparisons) == 1:
        parts = [node.left, node.comparisons[0].comparator]
        operator = type(node.comparisons[0].operator)
    elif isinstance(node, expressions.PLAIN):
        return expressions.evaluate(m, node)
    else:
        root, _, rest = dotted_name(node).partition(".")
        owner = names.load(m, root) if root else None
        return (owner, rest, m.state.get((owner, rest))) if owner else None
    shapes = [_shape(m, part) for part in parts]
    return (operator, *shapes) if all(shapes) else None
