"""The functions of `tempfile`."""

from __future__ import annotations

from tempsafe_lint.flow.core import files
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import TEMP_ROOT, Origin, Symbol, Text, Value
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import calls


@models(*calls.CREATORS)
def _create(m: Machine, call: Arguments) -> Value:
    if surroundings.is_mocked(
        m.index, m.frame.functions[0] if m.frame.functions else None, call.callee
    ):
        return m.here(call.site.node, lambda: Symbol("mock", Origin.PRIVATE))
    return files.create(m, calls.CREATORS[call.callee], call)


@models(*calls.ASYNC_TWINS)
def _in_a_thread(m: Machine, call: Arguments) -> Value | None:
    kind = calls.CREATORS.get(calls.ASYNC_TWINS[call.callee])
    return files.create(m, kind, call) if kind else _temp_root(m, call)


@models(*calls.TEMP_ROOT_CALLS)
def _temp_root(m: Machine, call: Arguments) -> Value:
    return Text((TEMP_ROOT,))
