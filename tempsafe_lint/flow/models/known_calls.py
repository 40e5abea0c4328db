"""Choose the table row or the model for a call whose dotted name is known."""

from __future__ import annotations

from tempsafe_lint.flow.core import disk, files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    Items,
    Origin,
    Ref,
    Symbol,
    Value,
)
from tempsafe_lint.flow.models import (
    git,
    holders,
)
from tempsafe_lint.flow.models.registry import MODELS
from tempsafe_lint.library import calls
from tempsafe_lint.library.rows import Deleter, Holder


def call(m: Machine, call: Arguments) -> Value | None:
    """Model a call by its dotted name. Return None if nothing is known of it."""
    name, library = call.callee, m.index.library
    if platforms.is_posix_only(name):
        m.state.windows = False
    if deleter := library.deleters.get(name):
        return delete(m, deleter, call)
    if name in calls.CLONES:
        git.note_call(m, "clone", None, call)
    if (row := library.holder(name)) and (holder := holders.hold(m, row, call)):
        return holder
    if name in library.holder_factories:
        return Ref(f"{name}()")
    if (model := MODELS.get(name)) and (result := model(m, call)):
        return result
    is_an_opener = name.endswith(".open") and not name.startswith(calls.OPEN_NO_FILE)
    if is_an_opener and m.index.settings.strict and not row and (call.get(0) or NONE).tracked:
        return holders.hold(m, Holder(name), call)
    if name.startswith(calls.UNIQUE_SOURCES):
        return m.here(call.site.node, lambda: Symbol(name, Origin.UNIQUE))
    if name in calls.LEAVE_PATH_ALONE or name.startswith(calls.LEAVE_PATH_ALONE_PREFIXES):
        return leave_alone(m, call)
    return None


def leave_alone(m: Machine, call: Arguments) -> Value:
    if call.callee.startswith("glob.") and any(value.tracked for value in call.values):
        return m.here(call.site.node, lambda: Symbol("glob", Origin.PRIVATE))
    if call.callee in ("zip", "map", "filter", "next") or "mock" in call.callee:
        files.may_flush(m, Items("tuple", call.values))
        lifetimes.escape(m, Items("tuple", call.values))
    return symbols.result(m, call.callee.rpartition(".")[2], None, call)


def delete(m: Machine, row: Deleter, call: Arguments) -> Value | None:
    path = call.locate(row.argument, row.keyword)
    if path is None:
        lifetimes.may_release(m, Items("tuple", call.values), call.site)
        return NONE
    handler = call.get("onerror") or call.get("onexc")
    tolerant = call.get("ignore_errors") not in (None, FALSE) or _swallows_errors(m, handler)
    return disk.remove(m, path, call, recursive=row.recursive, tolerant=tolerant and row.recursive)


def _swallows_errors(m: Machine, handler: Value | None) -> bool:
    """One that clears the read-only flag and tries again still fails on an open file."""
    definition = m.index.project.definition(handler) if handler else None
    if definition is None:
        return handler not in (None, NONE)
    said = m.index.words_in(definition)
    return "except" in said or said.isdisjoint(("raise", "chmod"))
