"""Evaluate the constants of a module or a class."""

from __future__ import annotations

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.bounds import LONGEST_CONSTANT
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Deferred, Origin, Resource, Symbol, Text, Value, either
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.language import expressions
from tempsafe_lint.flow.language.interpreter import Interpreter
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.outline import Definition, Range


def evaluate(
    index: ModuleIndex, where: Range, scope: Definition | None, expression: bool = False
) -> Value | None:
    """Evaluate the right side of an assignment, apart from any path."""
    start, end = where
    if (
        end
        - start
        - index.module.code.count(" ", start, end)
        - index.module.code.count("\n", start, end)
        > LONGEST_CONSTANT
    ):
        return None
    try:
        fragment = index.module.parse(start, end, expression=expression)
    except CannotAnalyse:
        return None
    m = Interpreter(index, None)
    m.frame = Frame(fragment, scope, role="module")
    state = State()
    if scope:
        for name in index.module.assignments(scope):
            if name in index.module.words(
                index.module.code.find("=", start, end) + 1 or start, end
            ):
                state.set((m.frame, name), index.classes.member(scope, name) or Symbol(name))
    outcomes = m.explore(state, lambda: expressions.evaluate(m, fragment.expression))
    values = [_settled(value) for _, value in outcomes if value]
    return either(values) if values else None


def _settled(value: Value) -> Value:
    """Replace a resource, which belongs to the path that made it, by a plain temp location."""
    if not value.tracked or isinstance(value, Deferred):
        return Symbol() if value.tracked else value
    if isinstance(value, Text):
        private = Symbol("temp", Origin.PRIVATE)
        last = max((i for i, p in enumerate(value.pieces) if isinstance(p, Resource)), default=0)
        rest = [
            piece
            for piece in value.pieces[last + 1 :]
            if not (isinstance(piece, Value) and piece.tracked)
        ]
        return paths.text([private, *rest], value.form)
    return Symbol("temp", Origin.PRIVATE)
