"""Creating temp files, opening files, and what their objects' methods do."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Set
from typing import Literal

import libcst as cst

from tempsafe_lint.flow.core import conditions, disk, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.bounds import MOST_RESOURCES, Bound
from tempsafe_lint.flow.domain.events import Transfer
from tempsafe_lint.flow.domain.state import Status
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TEMP_ROOT,
    TEMP_SETTING,
    Const,
    Handle,
    Items,
    Origin,
    Resource,
    Symbol,
    Test,
    Value,
    Wrapper,
    flag_names,
    literal,
    name_of,
    origin_of,
)
from tempsafe_lint.flow.index.scopes import scope_of
from tempsafe_lint.library import lending, words
from tempsafe_lint.library.calls import TEMP_ROOTS, Access, Kind
from tempsafe_lint.source.fragment import Lifted, Site

METHODS = (
    lending.WRITING_METHODS
    | lending.READING_METHODS
    | {"close", "cleanup", "dispose", "flush", "seek", "__exit__"}
)
_STOPS_A_PROCESS = ("terminate", "kill", "send_signal")


def add(m: Machine, key: object, make: Callable[[], Resource], *, is_open: bool) -> Resource:
    def register() -> Resource:
        made = make()
        m.trace.resources.append(made)
        m.index.resources.append(made)
        return made

    resource = m.here((Resource, key), register)
    if len(m.state.statuses) >= MOST_RESOURCES:
        lifetimes.forget_finished(m.state)
    if len(m.state.statuses) >= MOST_RESOURCES:
        before = m.state.tracked
        if m.state.forget_removed() and _may_be_read(
            m, before.keys() - m.state.tracked.keys(), resource.site
        ):
            m.cut_short(Bound.RESOURCES)
    m.state.update(resource, Status(open=is_open))
    return resource


def _may_be_read(m: Machine, variables: Set[tuple[object, Hashable]], after: Site) -> bool:
    """Whether code that runs after a call may name any of these variables."""
    if any(owner is not m.frame for owner, _ in variables) or after.enclosing(cst.For, cst.While):
        return True
    if m.frame.passage or m.index.is_foreign(after):
        return True
    scope, names = scope_of(m.index, after), [str(name) for _, name in variables]
    return any(
        scope.is_shared(name)
        or any(found.range[0] > after.range[0] for found in scope.mentions(name))
        for name in names
    )


def create(m: Machine, kind: Kind, call: Arguments, *, foreign: bool = False) -> Value:
    """Make a temp file or directory. A `foreign` one is another library's look-alike."""
    given = call.get
    if kind == "TemporaryFile" and given("delete") is not None:
        kind = "NamedTemporaryFile"  # only on Windows, where the two are one, does it take that

    def switch(name: str) -> bool:
        return (value := given(name)) is None or conditions.decide(m, value)

    directory = given("dir")
    if directory is not None:
        is_unset = directory in (NONE, TEMP_SETTING)
        is_a_variable = origin_of(directory) is Origin.ENVIRONMENT  # `dir=None` does no harm
        directory = (
            None
            if is_unset
            else directory
            if is_a_variable
            else disk.as_path(m, Argument(directory, call.site))
        )
    if _is_a_path(prefix := given("prefix") or NONE):  # it is joined to the directory, and so wins
        directory = paths.parent(prefix, "str") if "/" in paths.pieces(prefix) else directory
        directory = directory or m.here((call.site.node, "dir"), Symbol)
    if directory is None and (call.open_ended or (foreign and call.given)):
        directory = m.here((call.site.node, "dir"), Symbol)
    if literal(given("dir")) in TEMP_ROOTS:
        m.state.windows = False  # the call fails there
    has_object = kind in ("NamedTemporaryFile", "TemporaryFile", "TemporaryDirectory")
    deletes = has_object and switch("delete")
    on_close = deletes and switch("delete_on_close")
    mode = given("mode")
    m.may_raise(call.site)

    def make() -> Resource:
        resource = Resource(kind, m.now(call.site), call, directory=directory, foreign=foreign)
        parent = disk.located(m, directory) if directory else TEMP_ROOT
        resource.path = paths.text((*paths.normal(parent), "/", resource))
        unsure = call.open_ended and given("delete") is None and kind == "NamedTemporaryFile"
        resource.self_deleting = deletes and not unsure
        resource.deletes_on_close = resource.self_deleting and on_close
        resource.tolerant = given("ignore_cleanup_errors") not in (None, FALSE)
        resource.binary = "b" in (literal(mode) or "") or (mode is None and not call.open_ended)
        resource.buffered = _is_buffered(given("buffering"))
        if unsure or not isinstance(given("delete") or NONE, Const):  # the caller's choice
            m.trace.path_escaped.add(resource)
            m.trace.handed_over.add(resource)
        return resource

    key = (call.site.node, directory, deletes, on_close, mode)
    resource = add(m, key, make, is_open=has_object or kind == "mkstemp")
    if kind == "mkstemp":
        return Items("pair", (Handle(resource, "descriptor"), resource.path))
    return Handle(resource) if has_object else resource.path


def _is_a_path(prefix: Value) -> bool:
    first, *rest = paths.pieces(prefix) or ("",)
    if isinstance(first, str):
        return first.startswith("/")
    has_a_slash = any(isinstance(piece, str) and "/" in piece for piece in rest)
    return has_a_slash or "path" in words.words(name_of(first))


def _is_buffered(buffering: Value | None) -> bool:
    """Whether a `buffering` argument is known to ask for more than a line."""
    is_a_size = isinstance(buffering, Const) and buffering.value not in (0, 1)
    return buffering is None or is_a_size


def access_of(mode: Value | None) -> Access:
    """Read a mode. In `tarfile`'s, what follows `:` or `|` names the compression."""
    letters = "r" if mode is None else re.split("[:|]", literal(mode) or "")[0]
    if "x" in letters:
        return "create"
    return "write" if {"w", "a"} & set(letters) else "read" if letters else "pass"


def open_file(m: Machine, target: Argument, mode: Value | None, call: Arguments) -> Value:
    """Model `open`, `os.fdopen` and `Path.open`."""
    value, wraps = target.value, None
    if isinstance(value, Handle) and value.form in ("descriptor", "fileno"):
        path = value.resource.path
        if call.get("closefd") in (None, Const(True)):
            wraps = value.resource
            close(m, wraps, call.site)
    else:
        target = target._replace(value=disk.located(m, disk.as_path(m, target)))
        path = target.value
        if call.get("opener") is None:
            disk.use(m, target, access_of(mode), call)
        lifetimes.escape(m, path if isinstance(path, Symbol) else NONE)
        m.may_raise(call.site)

    def make() -> Resource:
        resource = Resource("file", m.now(call.site), call, path, wraps=wraps)
        resource.binary = "b" in (literal(mode) or "") and call.callee != "codecs.open"
        unbuffered = call.callee == "io.FileIO" or not _is_buffered(call.get("buffering"))
        resource.buffered = not unbuffered and call.get("opener") is None
        return resource

    if not path.tracked and not m.index.relevance.removes_files(m.frame.functions):
        return m.here(call.site.node, lambda: Symbol("open", arguments=(path,)))
    return Handle(add(m, (call.site.node, path), make, is_open=True))


def open_descriptor(m: Machine, call: Arguments) -> Value:
    """Model `os.open`."""
    target, flags = call.find("path"), call.get("flags")
    names = flag_names(flags) if flags else set()
    if target is None or "O_TEMPORARY" in names:
        return m.here(call.site.node, Symbol)
    target = target._replace(value=disk.located(m, target.value))
    known: Access = "write" if names & {"O_CREAT", "O_WRONLY"} else "pass"
    disk.use(m, target, "create" if "O_EXCL" in names else known, call)
    m.may_raise(call.site)

    def make() -> Resource:
        return Resource("file", m.now(call.site), call, target.value)

    return Handle(add(m, (call.site.node, target.value), make, is_open=True), "descriptor")


def close(m: Machine, resource: Resource, site: Site, *, leaving: bool = False) -> None:
    """Close a resource. `leaving` says that its `with` block ends."""
    m.record(m.trace.closed[resource], m.now(site))
    m.change(resource, open=False, unflushed=None, at_end=None, sought=False, attached=False)
    for other in m.state.statuses:
        if other.wraps is resource:
            close(m, other, site)
        elif _may_be_cached(other, resource):
            m.change(other, maybe_closed=True)
    explicit_cleanup = resource.is_directory and not leaving
    if explicit_cleanup or resource.deletes_on_close or (resource.self_deleting and leaving):
        disk.remove_by_owner(m, resource, site)
    if not resource.is_temporary:
        m.state.retire(resource, Handle(resource))


def _may_be_cached(one: Resource, other: Resource) -> bool:
    """Whether another file has made both at one place, where it may give out the first again."""
    a, b = one.site, other.site
    return (
        isinstance(a, Lifted)
        and isinstance(b, Lifted)
        and a.actual == b.actual
        and one.path == other.path
    )


def touch(m: Machine, value: Value, member: str, site: Site) -> None:
    """Note that a holder's member is used or, with none, that unknown code is given the holder."""
    resource = value.resource if isinstance(value, Handle) else None
    if not resource or not (row := resource.holder):
        return
    if row.reads_later and member != "pid":
        m.change(resource, maybe_closed=True)  # it may be waited for, or read to its end
    if row.reads_later or not m.status(resource).dormant:
        return
    is_any = "*" in row.opened_by and member not in (*row.stays_idle_for, row.release)
    if is_any or member in row.opened_by:
        m.change(resource, dormant=False)
        if any(m.status(found).removed for found, _ in paths.temp_names(resource.path)):
            m.record(m.trace.late_opens, (resource, m.now(site)))


def file_in(value: Value | None) -> Resource | None:
    """Give the resource whose file object this is, or wraps."""
    while isinstance(value, Wrapper) and value.role in ("file", "inner", "rows"):
        value = value.inner
    if isinstance(value, Handle) and value.form == "object":
        resource = value.resource
        return resource if resource.kind != "holder" and not resource.is_directory else None
    return None


def transfer(
    m: Machine,
    value: Value | None,
    action: Literal["read", "write", "write text"],
    site: Site,
    *,
    to_the_end: bool = False,
) -> None:
    resource = file_in(value)
    if resource is None:
        return
    while isinstance(value, Wrapper):
        action = "write" if value.role == "file" and action != "read" else action
        value = value.inner
    m.record(m.trace.transfers, Transfer(m.now(site), resource, action))
    status = m.status(resource)
    if action == "read":
        m.change(resource, unflushed=None, at_end=m.lift(site) if to_the_end else None, sought=True)
    elif status.open:
        # Only the first write is kept, so that paths which differ in the later ones merge.
        unflushed = (status.unflushed or m.lift(site)) if resource.buffered else None
        at_end = None if status.sought else status.at_end or m.lift(site)
        m.change(resource, unflushed=unflushed, at_end=at_end, maybe_closed=False)


def may_flush(m: Machine, value: Value) -> None:
    """Note that unknown code may flush or move the file objects in `value`."""
    for part in value.walk():
        if isinstance(part, Handle) and part.form == "object":
            m.trace.given_away.add(part.resource)
            m.change(part.resource, unflushed=None, at_end=None)


def call_method(m: Machine, receiver: Handle | Wrapper, name: str, call: Arguments) -> Value | None:
    """Model a method of a file, a directory object or a holder. Return None if it is unknown."""
    handle: Value = receiver
    while isinstance(handle, Wrapper):
        handle = handle.inner
    if not isinstance(handle, Handle):
        return None
    resource, row = handle.resource, handle.resource.holder
    if isinstance(receiver, Wrapper) and receiver.role == "view":
        return NONE if name == "close" else None  # closing a cursor leaves its connection open
    if isinstance(receiver, Wrapper) and receiver.role == "inner" and name == "close":
        m.change(resource, maybe_closed=True, unflushed=None, inner_closed=m.lift(call.site))
        return NONE
    touch(m, handle, name, call.site)
    if resource.is_a_reader and name in _STOPS_A_PROCESS:
        m.change(resource, stopping=True, maybe_closed=False)
        return NONE
    if row and row.survives_close:
        return None
    if name in ("close", "cleanup", "aclose", "__exit__") or (row and name == row.release):
        close(m, resource, call.site, leaving=name == "__exit__")
        return NONE
    if name == "__enter__":
        return entered(receiver)
    if not m.status(resource).open:
        m.record(m.trace.late_uses, m.now(call.site))
    if row:
        if name in row.views:
            return Wrapper("view", handle)
        if row.stays_open_for is not None and name not in row.stays_open_for:
            m.change(resource, maybe_closed=True)
        return None
    if name == "fileno":
        return Handle(resource, "fileno")
    if name in lending.WRITING_METHODS or name in lending.READING_METHODS:
        m.may_raise(call.site)
        data = call.get(0) or NONE
        if name == "writelines" and isinstance(data, Items) and data.values:
            data = data.values[0]
        if name in lending.WRITING_METHODS and data == Const(b""):
            return Const(0)
        writes_rows = isinstance(receiver, Wrapper) and receiver.role == "rows"
        is_text = writes_rows or paths.form_of(data) == "str"
        action: Literal["write", "write text"] = "write text" if is_text else "write"
        transfer(
            m,
            receiver,
            "read" if name in lending.READING_METHODS else action,
            call.site,
            to_the_end=name in ("read", "readlines") and not call.given,
        )
    elif name in ("flush", "tell", "truncate"):
        if name != "tell" or not resource.binary:
            m.change(resource, unflushed=None)
    elif name == "seek":
        status = m.status(resource)
        has_data = status.sought or status.at_end is not None or not resource.is_temporary
        m.change(resource, unflushed=None, at_end=None, sought=has_data)
    elif name == "detach":
        lifetimes.may_release(m, receiver, call.site)
    else:
        may_flush(m, receiver)
    result = m.here(call.site.node, lambda: Symbol(name))
    if name in lending.READING_METHODS:
        conditions.assume(m, Test("is None", (result,)), False)
    return result


def entered(value: Value) -> Value:
    """Give what `with value as ...` binds."""
    if isinstance(value, Handle) and value.resource.is_directory:
        path = value.resource.path
        return paths.text([path], "unknown") if value.resource.foreign else path
    if isinstance(value, Wrapper) and value.role in ("closing", "null"):
        return value.inner
    return value


def attribute(m: Machine, handle: Handle, name: str) -> Value | None:
    resource = handle.resource
    if resource.holder and name in resource.holder.stays_idle_for:
        return None
    if name in ("name", "filename", "baseFilename"):
        if resource.kind == "TemporaryFile":
            return Handle(resource, "name")
        return None if resource.wraps else resource.path
    if name == "file" and resource.kind == "NamedTemporaryFile":
        return Wrapper("inner", handle)
    if name in ("file", "_file", "_mmap", "base"):
        return handle
    if name in ("buffer", "raw"):
        return Wrapper("file", handle)
    if name == "closed":
        return Const(not m.status(resource).open)
    return None
