"""Calls that a project has listed in its settings."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import libcst as cst

from tempsafe_lint.flow.core import files
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import Class, Function, Ref, Value
from tempsafe_lint.flow.models import contexts, holders, known_calls
from tempsafe_lint.library.calls import Kind
from tempsafe_lint.library.own_names import names_a_place, names_an_import


def call(m: Machine, callee: Value, call: Arguments) -> Value | None:
    """Model a call of something imported or defined. Return None if no row is for it."""
    if not m.index.settings.library.calls:
        return None
    if isinstance(callee, Ref) and not callee.name.startswith("."):
        return _by_name(m, call, partial(names_an_import, dotted=callee.name))
    if isinstance(callee, Ref):
        name = callee.name.lstrip(".")
        folders = PurePath(callee.importer).parts[: len(name) - len(callee.name)]
        place = [*folders, *name.split(".")]
    elif isinstance(callee, Function | Class) and callee.definition:
        module = PurePath(callee.definition.path.removesuffix(".py")).parts
        place = [*module, *callee.definition.dotted_name.split(".")]
        if callee.definition in (*m.frame.functions, *m.frame.helpers):
            return None
    else:
        return None
    return _by_name(m, call, partial(names_a_place, place=place))


def call_method(m: Machine, name: str, call: Arguments) -> Value | None:
    """Model a method of any object, as the row `*.name` has it."""
    if not m.index.settings.library.calls:
        return None
    return _by_name(m, call, lambda row: row.startswith("*.") and names_an_import(row, f"_.{name}"))


def _by_name(m: Machine, call: Arguments, is_named: Callable[[str], bool]) -> Value | None:
    own, library = m.index.settings.library, m.index.library
    rows = list(filter(is_named, own.calls))
    m.index.rows_matched.update(rows)
    for row in rows:
        if row in own.cleanup_registrars:
            return contexts.register(m, call)
        if row in own.leaves_path_alone:
            return known_calls.leave_alone(m, call)
        if row in own.temp_directories:
            return _temp_directory(m, call)
        if row in library.deleters:
            return known_calls.delete(m, library.deleters[row], call)
        if holder := holders.hold(m, library.holders[row], call):
            return holder
    return None


def _temp_directory(m: Machine, call: Arguments) -> Value:
    """In a `with` statement it is removed when the block ends. Elsewhere the call gives a path."""
    parent = call.site.parent
    is_entered = parent is not None and isinstance(parent.node, cst.WithItem)
    kind: Kind = "TemporaryDirectory" if is_entered else "mkdtemp"
    return files.create(m, kind, call._replace(given=()), foreign=True)
