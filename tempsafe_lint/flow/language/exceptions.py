"""Run `try` statements."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from functools import partial

import libcst as cst

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.state import Exit, State
from tempsafe_lint.flow.domain.values import Symbol
from tempsafe_lint.flow.language import names, statements
from tempsafe_lint.library.calls import CATCH_ALL, catches_file_errors
from tempsafe_lint.source.syntax import exception_names

Handler = cst.ExceptHandler | cst.ExceptStarHandler


def _ends_by_raising(handler: Handler) -> bool:
    last = handler.body.body[-1]
    return isinstance(
        last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last, cst.Raise
    )


def run_try(m: Machine, states: list[State], node: cst.Try | cst.TryStar) -> list[State]:
    handlers: Sequence[Handler] = node.handlers
    caught = [exception_names(handler) for handler in handlers]
    forgives = any(
        catches_file_errors(listed) and not _ends_by_raising(handler)
        for handler, listed in zip(handlers, caught, strict=True)
    )
    probes = any({"PermissionError", "FileNotFoundError", "WindowsError"} & {*c} for c in caught)
    with m.inside(
        catching=m.context.catching or bool(handlers),
        forgiving=forgives or (m.context.forgiving and len(node.body.body) == 1),
        expects_error=m.context.expects_error or probes,
    ):
        idle = [state.copy() for state in states if not state.statuses] if handlers else []
        tried = statements.run(m, states, node.body.body)
    raised = [state for state in tried if state.exit and state.exit.kind == "raise"]
    after = [state for state in tried if not state.exit or state.exit.kind != "raise"]
    if node.orelse:
        after = statements.run(m, after, node.orelse.body.body)
    for handler, listed in zip(handlers, caught, strict=True):
        entered = [state.copy() for state in raised if _may_catch(listed, state.exit)]
        raised = [state for state in raised if not _surely_catches(listed, state.exit)]
        # A lookup or a conversion may fail too. With nothing open, it does not matter where.
        after += _handle(m, entered or [state.copy() for state in idle], handler)
    if not m.context.catching and not m.index.settings.strict:
        raised = [state for state in raised if state.exit and state.exit.cause != "call"]
    after = m.merge(after + raised)
    if node.finalbody:
        suspended = [state.suspend() for state in after]
        after = [state.resume() for state in statements.run(m, suspended, node.finalbody.body.body)]
    return after


def _handle(m: Machine, states: list[State], handler: Handler) -> list[State]:
    for state in states:
        state.exit, state.recovered = None, m.site(handler)
    if handler.name:
        error = m.here(handler, lambda: Symbol("error"))
        states = m.each(states, partial(names.assign, m, handler.name.name, error))
    with m.inside(handling=True):
        return statements.run(m, m.merge(states), handler.body.body)


def _may_catch(listed: Sequence[str], raised: Exit | None) -> bool:
    if raised is None or raised.cause == "end":
        return False
    return not raised.exception or _surely_catches(listed, raised)


def _surely_catches(listed: Sequence[str], raised: Exit | None) -> bool:
    if raised is None or raised.cause == "end":
        return False
    if raised.cause == "process" and {"CalledProcessError", "SubprocessError"} & {*listed}:
        return True
    kind = getattr(builtins, raised.exception, None)
    bases = {base.__name__ for base in kind.__mro__} if isinstance(kind, type) else CATCH_ALL
    if raised.cause in ("raise", "check") and not raised.exception:
        return True  # it may be any, so it is taken as caught
    return raised.exception in listed or not bases.isdisjoint(listed)
