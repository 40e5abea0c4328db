"""`contextlib`, and other calls that put off a call or register a cleanup."""

from __future__ import annotations

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.events import Release
from tempsafe_lint.flow.domain.values import (
    NONE,
    Deferred,
    Instance,
    Items,
    Symbol,
    Value,
    Wrapper,
    name_of,
)
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import calls


@models("contextlib.closing", "contextlib.chdir", "contextlib.nullcontext")
def _wrap_manager(m: Machine, call: Arguments) -> Value:
    inner = call.get(0) or NONE
    if call.callee.endswith("closing"):
        return Wrapper("closing", inner)
    return Wrapper("chdir" if call.callee.endswith("chdir") else "null", inner)


@models("contextlib.suppress")
def _suppress(m: Machine, call: Arguments) -> Value:
    forgives = calls.catches_file_errors([name_of(value) for value in call.values])
    return Wrapper("suppress" if forgives else "null")


@models("contextlib.ExitStack", "contextlib.AsyncExitStack")
def _exit_stack(m: Machine, call: Arguments) -> Value:
    return m.here(call.site.node, Instance)


@models("functools.partial")
def _partial(m: Machine, call: Arguments) -> Value:
    return Deferred(call.get(0) or NONE, call.after(1))


@models(*calls.REGISTRARS)
def register(m: Machine, call: Arguments) -> Value:
    lifetimes.may_release(m, Items("tuple", call.values), call.site)
    for value in call.values:
        m.record(m.trace.releases, Release(m.now(call.site), value, "register"))
    return m.here(call.site.node, Symbol)


@models("asyncio.run", "asyncio.wait_for")
def _run_a_coroutine(m: Machine, call: Arguments) -> Value | None:
    """A coroutine of the project is run where it is called, so its result is known by now."""
    return call.first.value if call.first and call.first.value.tracked else None


@models("asyncio.to_thread")
def _call_in_a_thread(m: Machine, call: Arguments) -> Value:
    return m.invoke(call.get(0) or NONE, call.after(1))
