"""Calls whose result keeps a file open or mapped: rows of the table, and likely ones."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from tempsafe_lint.flow.core import disk, files, origins
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    Const,
    Handle,
    Items,
    Resource,
    Text,
    Value,
    Wrapper,
    literal,
    name_of,
)
from tempsafe_lint.library import words
from tempsafe_lint.library.rows import Holder


def hold(m: Machine, row: Holder, call: Arguments) -> Handle | None:
    """Model a row. Return None if this call holds no file."""
    target = call.locate(row.argument, row.keyword)
    if target is None and not row.keyword:
        target = next((given for given in call.given if given.value.tracked), None)
    if target and row.archive_suffix and _has_suffix(target.value, row.archive_suffix):
        row = Holder(row.call)
    if target is None or not _opens_it(row, call):
        return None
    path = target.value
    if isinstance(path, Handle) and path.form in ("descriptor", "fileno"):
        if row.maps and m.status(path.resource).unflushed:  # the map is without those writes
            disk.use(m, target._replace(value=path.resource.path), "size", call)
        path = path.resource.path
    elif isinstance(path, (Handle, Wrapper, Items)) or _is_in_memory(path):
        return None
    else:
        path = disk.located(m, _without_scheme(path))
        mode = call.find("mode") if call.parameters else call.locate(1, "mode")
        access = "write" if row.writes else files.access_of(mode.value if mode else Const(""))
        if not _is_set(call.get("delay")):
            disk.use(m, target._replace(value=path), access, call)
        if row.needs_external_data and paths.normal(path) in m.trace.one_file_models:
            return None
        path = origins.traced(path)
    if not path.tracked and not m.index.relevance.removes_files(m.frame.functions):
        return None
    m.may_raise(call.site)

    def make() -> Resource:
        return Resource("holder", m.now(call.site), call, path, holder=row)

    resource = files.add(m, (call.site.node, path), make, is_open=True)
    if row.opened_by or _is_set(call.get("delay")):
        m.change(resource, dormant=True)
    return Handle(resource)


def _opens_it(row: Holder, call: Arguments) -> bool:
    for keyword, _, name in (condition.partition("=") for condition in row.unless):
        given = call.get(keyword)
        spelled = str(given.value) if isinstance(given, Const) else name_of(given)
        if spelled == name if name else _is_set(given):
            return False
    return not row.needs or any(_is_set(call.get(name)) for name in row.needs.split("|"))


def _is_in_memory(uri: Value) -> bool:
    return any(isinstance(piece, str) and "mode=memory" in piece for piece in paths.pieces(uri))


def _is_set(argument: Value | None) -> bool:
    return argument not in (None, NONE, FALSE)


def _has_suffix(path: Value, suffix: str) -> bool:
    resource = paths.named(path)
    asked_for = literal(resource.arguments.get("suffix")) if resource else None
    return asked_for == suffix or paths.ends_in(path, suffix)


def _without_scheme(path: Value) -> Value:
    """Take the path out of a URL such as `sqlite:///` or `file:`."""
    if isinstance(path, Text) and len(path.pieces) > 1 and isinstance(path.pieces[0], str):
        scheme = path.pieces[0].rstrip("/")
        if scheme.endswith(":"):
            return replace(path, pieces=path.pieces[1:])
    return path


_DATABASE_FILES = (".sqlite", ".sqlite3", ".db")


def database(m: Machine, name: str, call: Arguments) -> Value | None:
    """Model a store that is made on a SQLite file.

    A URL is for SQLAlchemy, whose pool keeps the connection. Given a plain path, many classes
    connect anew for each query, so that form is strict.
    """
    suffixes = _DATABASE_FILES if m.index.settings.strict else ()
    for argument in call.given if name[:1].isupper() and words.STORES_DATA(name) else ():
        value = argument.value
        is_url = str(next(iter(paths.pieces(value)), "")).startswith("sqlite:")
        if isinstance(value, Text) and (is_url or paths.ends_in(value, *suffixes)):
            return guess(m, argument, call) if value.tracked else None
    return None


def guess(m: Machine, path: Argument, call: Arguments) -> Handle | None:
    """Take a call that is in no table to hold a path. How it is released is not known."""
    return hold(
        m, Holder(call.callee, release=""), call._replace(given=(path._replace(keyword=""),))
    )


_READER = Holder("", "wait", in_a_cycle=True, reads_later=True)


def start_reader(m: Machine, given: Iterable[Value], call: Arguments) -> Handle | None:
    """Model another program that is started with a temp path, and is not waited for."""
    named = [found for value in given for found, _ in paths.temp_names(value)]
    if not named:
        return None
    path, row = named[-1].path, _READER._replace(call=call.callee)

    def make() -> Resource:
        return Resource("holder", m.now(call.site), call, path, holder=row)

    return Handle(files.add(m, (call.site.node, path), make, is_open=True))
