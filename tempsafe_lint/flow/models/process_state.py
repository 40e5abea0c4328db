"""What a process is given and how it ends: platform, environment, prompts and exits."""

from __future__ import annotations

from tempsafe_lint.flow.core import disk, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.state import Exit
from tempsafe_lint.flow.domain.values import NONE, Handle, Items, Origin, Ref, Symbol, Value
from tempsafe_lint.flow.models import holders
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import calls


@models("platform.system", "platform.platform")
def _platform(m: Machine, call: Arguments) -> Value:
    return platforms.NAMES[f"{call.callee}()"]


@models("os.getenv", "os.environ.get")
def _environment(m: Machine, call: Arguments) -> Value:
    return symbols.environment(m, call.get("key") or NONE, call.get("default"), call.site)


@models("os.environ.copy")
def _own_environment(m: Machine, call: Arguments) -> Value:
    return Items("dict", complete=False)


@models(*calls.PROMPTS)
def _prompt(m: Machine, call: Arguments) -> Value:
    lifetimes.show(m, Items("tuple", call.values), call.site)
    lifetimes.may_wait(m)
    if call.callee.endswith("confirm"):
        m.state.guards = None
    return m.here(call.site.node, lambda: Symbol("answer", Origin.ANSWER))


@models(*calls.NEVER_RETURN, *calls.ENDS_THE_RUN)
def _exit(m: Machine, call: Arguments) -> Value:
    lifetimes.show(m, Items("tuple", call.values), call.site)
    if call.callee in calls.ENDS_THE_RUN:
        raise m.leave(Exit("raise", call.site, "end"))
    raise m.leave(Exit("raise", call.site, "raise", "SystemExit"))


@models(*calls.REPLACE_THE_PROCESS)
def _replace_the_process(m: Machine, call: Arguments) -> Value:
    """The new program may clean up, and does not inherit the descriptors."""
    for given in call.given:
        disk.use(m, given, "run", call)
    for resource in m.state.statuses:
        lifetimes.may_release(m, Handle(resource), call.site)
    raise m.leave(Exit("raise", call.site, "end"))


@models(*(f"webbrowser.{name}" for name in ("open", "open_new", "open_new_tab")), "os.startfile")
def _browse(m: Machine, call: Arguments) -> Value | None:
    """A browser reads its file after the call, and by a URL in which the path may not show."""
    for resource in m.state.statuses:
        lifetimes.escape(m, resource.path, hands_over=True)
    if not call.first:
        return None
    disk.use(m, call.first, "pass", call)
    holders.start_reader(m, [call.first.value], call)
    return m.here(call.site.node, Symbol)


@models("webbrowser.get")
def _browser(m: Machine, call: Arguments) -> Value:
    return Ref("webbrowser")


@models("gc.collect")
def _collect_cycles(m: Machine, call: Arguments) -> Value:
    alive = lifetimes.referenced(m.state)
    for resource, status in m.state.statuses.items():
        if resource.outlives_its_names and not (
            resource in alive or status.attached or resource.is_a_reader
        ):
            m.change(resource, maybe_closed=True)
    return m.here(call.site.node, Symbol)


@models("time.sleep", "asyncio.sleep")
def _sleep(m: Machine, call: Arguments) -> Value:
    lifetimes.may_wait(m)
    return NONE
