"""Calls that open, wrap, read, write and close file objects and descriptors."""

from __future__ import annotations

from tempsafe_lint.flow.core import files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    Const,
    Handle,
    Items,
    Symbol,
    Value,
    Wrapper,
)
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import calls


@models(*calls.OPENERS, "os.fdopen")
def _open(m: Machine, call: Arguments) -> Value | None:
    target = call.find(0)
    return files.open_file(m, target, call.get("mode"), call) if target else None


@models("os.close")
def _close(m: Machine, call: Arguments) -> Value:
    descriptor = call.get(0) or NONE
    if isinstance(descriptor, Handle):
        files.close(m, descriptor.resource, call.site)
    else:
        lifetimes.may_release(m, descriptor, call.site, "os.close")
    return NONE


@models("fcntl.lockf", "fcntl.flock")
def _lock(m: Machine, call: Arguments) -> Value:
    """A descriptor stays open for as long as its lock is to last."""
    if isinstance(locked := call.get(0), Handle) and locked.form == "descriptor":
        lifetimes.escape(m, locked)
    return NONE


@models(*calls.DESCRIPTOR_USERS)
def _use_descriptor(m: Machine, call: Arguments) -> Value:
    if call.callee == "os.write" and call.get(0) in (Const(1), Const(2)):
        lifetimes.show(m, Items("tuple", call.values), call.site)
    if call.callee == "os.lseek" and isinstance(descriptor := call.get(0), Handle):
        m.change(descriptor.resource, at_end=None, sought=True)
    m.may_raise(call.site)
    return m.here(call.site.node, Symbol)


@models(*calls.FILE_WRITERS, *calls.FILE_READERS)
def _transfer(m: Machine, call: Arguments) -> Value | None:
    source = call.get(0) if call.callee in calls.FILE_READERS else None
    parameter, is_text = calls.FILE_WRITERS.get(call.callee, ("", False))
    target = call.get(parameter)
    if not files.file_in(source) and not files.file_in(target):
        return NONE if target and not source else None
    m.may_raise(call.site)
    files.transfer(m, source, "read", call.site, to_the_end=call.callee in calls.READ_TO_THE_END)
    files.transfer(m, target, "write text" if is_text else "write", call.site)
    if call.callee.startswith("csv."):  # it reads on demand
        return symbols.result(m, "reader", None, call)
    return m.here(call.site.node, Symbol)


@models(*calls.ROW_WRITERS, *calls.FILE_WRAPPERS)
def _wrap_file(m: Machine, call: Arguments) -> Value | None:
    inner = call.get(0) or NONE
    if not files.file_in(inner):
        return None
    return Wrapper("rows" if call.callee in calls.ROW_WRITERS else "file", inner)


@models("print")
def _print(m: Machine, call: Arguments) -> Value:
    target = call.get("file")
    if resource := files.file_in(target):
        files.transfer(m, target, "write text", call.site)
        if call.get("flush") not in (None, FALSE):
            m.change(resource, unflushed=None)
    else:
        lifetimes.show(m, Items("tuple", call.values), call.site)
    return NONE


models("os.open")(files.open_descriptor)
