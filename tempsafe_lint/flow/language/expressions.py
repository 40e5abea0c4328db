"""Evaluate expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from tempsafe_lint.flow.core import conditions, files, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.arguments import Argument
from tempsafe_lint.flow.domain.bounds import MOST_ITEMS
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TRUE,
    Choice,
    Const,
    Function,
    Handle,
    Items,
    Symbol,
    Test,
    Value,
    Wrapper,
    either,
    options_of,
)
from tempsafe_lint.flow.language import branching, calls, decisions, functions, names
from tempsafe_lint.flow.models import containers, string_methods
from tempsafe_lint.source.syntax import identifiers, string_value

_CONSTANTS = {"None": NONE, "True": TRUE, "False": FALSE}
PLAIN = (cst.Name, cst.SimpleString, cst.Integer)


def evaluate(m: Machine, node: cst.CSTNode) -> Value:
    return _EVALUATORS.get(type(node), _unknown)(m, node)


def _unknown(m: Machine, node: cst.CSTNode) -> Value:
    return m.here(node, Symbol)


def _name(m: Machine, node: cst.Name) -> Value:
    return _CONSTANTS.get(node.value) or names.load(m, node.value)


def _integer(m: Machine, node: cst.Integer) -> Value:
    if node.value.startswith(("0o", "0O")):  # a mode
        return Const(int(node.value, 8))
    is_small = node.value.isdecimal() and len(node.value) < 19
    return Const(int(node.value)) if is_small else _unknown(m, node)


def _string(m: Machine, node: cst.SimpleString) -> Value:
    text = string_value(node)
    if isinstance(text, str) and platforms.is_posix_text(text):
        m.state.windows = False
    return Const(text)


def _adjacent_strings(m: Machine, node: cst.ConcatenatedString) -> Value:
    return string_methods.add(evaluate(m, node.left), evaluate(m, node.right)) or _unknown(m, node)


def _formatted_string(m: Machine, node: cst.FormattedString) -> Value:
    return paths.text(
        [
            part.value if isinstance(part, cst.FormattedStringText) else _field(m, part)
            for part in node.parts
        ]
    )


def _field(m: Machine, part: Any) -> Value:
    return evaluate(m, part.expression)


def _attribute(m: Machine, node: cst.Attribute) -> Value:
    owner = evaluate(m, node.value)
    value = names.attribute(m, owner, node.attr.value, m.site(node))
    if isinstance(owner, Handle) and isinstance(node.value, cst.Call) and node.attr.value == "name":
        resource = owner.resource
        if not m.status(resource).object_escaped and resource not in lifetimes.referenced(m.state):
            lifetimes.finalise(m, resource, m.site(node), at_once=True)
    return value


def index(m: Machine, node: cst.Subscript) -> Value:
    first = node.slice[0].slice
    if isinstance(first, cst.Index):
        return evaluate(m, first.value)
    if not isinstance(first, cst.Slice) or first.step:
        return _unknown(m, first)
    bounds = [evaluate(m, end) if end else NONE for end in (first.lower, first.upper)]
    known = [b.value for b in bounds if isinstance(b, Const) and isinstance(b.value, int | None)]
    return _Slice(slice(*known)) if len(known) == len(bounds) else _unknown(m, first)


class _Slice(Const):
    def __hash__(self) -> int:  # a slice has no hash before Python 3.12
        return hash(repr(self.value))


def _subscript(m: Machine, node: cst.Subscript) -> Value:
    owner, key = evaluate(m, node.value), index(m, node)
    return string_methods.sliced(m, owner, key) or names.item(m, owner, key, m.site(node))


def _sequence(m: Machine, node: cst.List | cst.Tuple | cst.Set) -> Value:
    values: list[Value] = []
    complete = not isinstance(node, cst.Set) or len(node.elements) < MOST_ITEMS
    for element in node.elements:
        value = evaluate(m, element.value)
        if isinstance(element, cst.StarredElement):
            items = containers.as_items(value)
            values.extend(items.values)
            complete &= items.complete
        else:
            values.append(value)
    return containers.listing(values, complete=complete, is_tuple=isinstance(node, cst.Tuple))


def _dictionary(m: Machine, node: cst.Dict) -> Value:
    items = Items("dict")
    for element in node.elements:
        if isinstance(element, cst.DictElement):
            items = containers.with_item(
                items, evaluate(m, element.key), evaluate(m, element.value)
            )
        else:
            items = containers.merged(items, evaluate(m, element.value))
    return items


def _comprehension(m: Machine, node: cst.ListComp | cst.GeneratorExp | cst.DictComp) -> Value:
    outer = m.state.keys_of(m.frame)
    before = {key: m.state.get(key) for key in outer}
    results = [node.key, node.value] if isinstance(node, cst.DictComp) else [node.elt]
    rows: list[list[Value]] = []
    source = _comprehend(m, node.for_in, results, rows)
    bound = {name.value for name in _loop_variables(node.for_in)}
    m.state.unset((m.frame, name) for name in bound)
    for key, value in before.items():
        if value and key[1] in bound:
            m.state.set(key, value)
    if type(node) is cst.GeneratorExp and isinstance(source, (Handle, Wrapper)):
        return m.here((node, source), lambda: Symbol("generator", arguments=(source,)))
    if isinstance(node, cst.DictComp):
        return Items("dict", tuple(row[1] for row in rows), tuple(row[0] for row in rows), False)
    return containers.listing([row[0] for row in rows], complete=False)


def _loop_variables(clause: cst.CompFor | None) -> list[cst.Name]:
    if clause is None:
        return []
    target = clause.target
    parts = [e.value for e in target.elements] if isinstance(target, cst.Tuple) else [target]
    return [p for p in parts if isinstance(p, cst.Name)] + _loop_variables(clause.inner_for_in)


def _comprehend(
    m: Machine, clause: cst.CompFor, results: Sequence[cst.CSTNode], rows: list[list[Value]]
) -> Value:
    """Add a row of results for each turn, and give what the outer loop runs over."""
    source = evaluate(m, clause.iter)
    values, _ = containers.turns(m, source, m.site(clause.iter))
    for turn, value in enumerate(values):
        with m.inside(turn=(*m.context.turn, (clause, turn))):
            names.assign(m, clause.target, value)
            if clause.inner_for_in:
                _comprehend(m, clause.inner_for_in, results, rows)
            else:
                rows.append([evaluate(m, result) for result in results])
    return source


def _binary(m: Machine, node: cst.BinaryOperation) -> Value:
    return operate(m, node, node.left, type(node.operator).__name__, node.right)


def operate(
    m: Machine, node: cst.CSTNode, left_node: cst.CSTNode, operator: str, right_node: cst.CSTNode
) -> Value:
    left, right = evaluate(m, left_node), evaluate(m, right_node)
    if operator == "Divide" and not _is_number(left) and not _is_number(right):
        sides = Argument(left, m.site(left_node)), Argument(right, m.site(right_node))
        return string_methods.divide(m, *sides, m.site(node))
    if operator == "Modulo" and (paths.form_of(left) == "str" or right.tracked):
        return string_methods.percent(left, right)
    if any(isinstance(option, Items) for side in (left, right) for option in options_of(side)):
        if operator == "Add":
            return containers.concatenate(left, right)
        if operator == "BitOr":
            return containers.merged(left, right)
    if operator == "BitOr":
        return Test("|", (left, right))
    if operator == "Multiply" and paths.form_of(left) == "str":
        return paths.text([left, _unknown(m, node)])
    return (string_methods.add(left, right) if operator == "Add" else None) or _unknown(m, node)


def _is_number(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(value.value, int)


def _unary(m: Machine, node: cst.UnaryOperation) -> Value:
    value = evaluate(m, node.expression)
    if isinstance(node.operator, cst.Not):
        return conditions.negation(value)
    if isinstance(node.operator, cst.Minus) and isinstance(value, Const):
        return Const(-value.value) if isinstance(value.value, int) else value
    return _unknown(m, node)


def _comparison(m: Machine, node: cst.Comparison) -> Value:
    left = evaluate(m, node.left)
    right, *further = [evaluate(m, part.comparator) for part in node.comparisons]
    operator = node.comparisons[0].operator
    if further:
        return _unknown(m, node)
    if isinstance(operator, (cst.Equal, cst.Is, cst.NotEqual, cst.IsNot)):
        value = conditions.equal(left, right)
    elif isinstance(operator, (cst.In, cst.NotIn)):
        value = conditions.contains(right, left)
    elif isinstance(left, Handle) and _is_number(right):  # a descriptor is never negative
        value = Const(isinstance(operator, (cst.GreaterThan, cst.GreaterThanEqual)))
    else:
        is_a_version = "version_info" in identifiers(node.left)
        name = type(operator).__name__
        value = conditions.ordered(name, left, right) if is_a_version else Test(name, (left, right))
    negated = isinstance(operator, (cst.NotEqual, cst.IsNot, cst.NotIn))
    return conditions.negation(value) if negated else value


def _boolean(m: Machine, node: cst.BooleanOperation) -> Value:
    left, is_or = evaluate(m, node.left), isinstance(node.operator, cst.Or)
    if isinstance(left, (Symbol, Choice)) and isinstance(node.right, PLAIN):
        right = evaluate(m, node.right)
        if not right.tracked and not platforms.by_name(left) and not isinstance(right, Test):
            return either([_set_value(m, left) if is_or else left, right])  # no need to fork
    if conditions.decide(m, left) == is_or:
        return _set_value(m, left) if is_or else left
    return evaluate(m, node.right)


def _set_value(m: Machine, value: Value) -> Value:
    """Give a value that is known to be true: an empty default no longer applies to it."""
    if isinstance(value, Symbol) and value.default == Const(""):
        return m.once((value, True), lambda: Symbol(value.name, value.origin, value.base))
    return value


def _conditional(m: Machine, node: cst.IfExp) -> Value:
    decisions.note(m, node, node.test, node.body, node.orelse)
    return evaluate(m, node.body if branching.branch(m, node.test) else node.orelse)


def _named(m: Machine, node: cst.NamedExpr) -> Value:
    value = evaluate(m, node.value)
    names.assign(m, node.target, value)
    return value


def _yield(m: Machine, node: cst.Yield) -> Value:
    given = node.value.item if isinstance(node.value, cst.From) else node.value
    value = evaluate(m, given) if given else NONE
    if isinstance(node.value, cst.From):
        files.may_flush(m, value)
    functions.give_out(m, value, m.site(node))
    return _unknown(m, node)


_EVALUATORS: dict[type, Callable[[Machine, Any], Value]] = {
    cst.Name: _name,
    cst.Integer: _integer,
    cst.SimpleString: _string,
    cst.ConcatenatedString: _adjacent_strings,
    cst.FormattedString: _formatted_string,
    cst.Attribute: _attribute,
    cst.Subscript: _subscript,
    cst.Call: lambda m, node: calls.evaluate(m, node),
    cst.Dict: _dictionary,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.Comparison: _comparison,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Await: lambda m, node: evaluate(m, node.expression),
    cst.Lambda: lambda m, node: Function(None, m.site(node), m.frame),
    **dict.fromkeys((cst.List, cst.Tuple, cst.Set), _sequence),
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp), _comprehension),
}
