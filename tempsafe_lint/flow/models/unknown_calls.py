"""Calls of which only the name is known."""

from __future__ import annotations

from functools import lru_cache

from tempsafe_lint.flow.core import conditions, disk, files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.state import Exit
from tempsafe_lint.flow.domain.values import (
    NONE,
    Const,
    Deferred,
    Function,
    Handle,
    Items,
    Method,
    Origin,
    Ref,
    Symbol,
    Text,
    Value,
    Wrapper,
    literal,
    name_of,
    origin_of,
)
from tempsafe_lint.flow.models import containers, downloads, git, holders, logs, shell
from tempsafe_lint.library import calls, words

_MAY_CHANGE = (Origin.UNKNOWN, Origin.PARAMETER, Origin.PRIVATE)
"""Options and settings are taken to keep their values."""
_STORES = frozenset(
    {"append", "add", "extend", "insert", "put", "put_nowait", "update", "setdefault", "push"}
    | {"set", "set_result", "appendleft", "send"}
)


def call(m: Machine, name: str, receiver: Value | None, call: Arguments) -> Value:
    """Guess what a call does from the words in its name."""
    logs.note_set_up(m, call)
    if name == "addfinalizer" and m.context.finalising and call.first:
        return m.invoke(call.first.value, call.after(1))
    if name in calls.CHECKS:
        m.may_raise(call.site, "check")
    if m.index.relevance.may_remove_trees:
        git.note_call(m, name, receiver, call)
    if m.state.statuses and not logs.shows(name, receiver):
        lifetimes.may_wait(m)
    if (
        origin_of(receiver) in _MAY_CHANGE
        and isinstance(receiver, Symbol)
        and not words.ONLY_ASKS(name)
    ):
        conditions.forget_about(m, receiver)
    if not (m.index.everything or _says_something(name) or _has_something(m, receiver, call)):
        m.may_raise(call.site)
        return symbols.result(m, name, receiver, call)
    first, owner = call.first, name_of(receiver)
    everything = Items("tuple", call.values)
    if words.ends_the_run(name) or (name == "error" and "parser" in owner.lower()):
        lifetimes.show(m, everything, call.site)
        raise m.leave(Exit("raise", call.site, "end"))
    if connection := holders.database(m, name, call):
        return connection
    if name in calls.COMMAND_LINE_PARSERS:
        options = m.here(call.site.node, lambda: Symbol("the command line", Origin.OPTIONS))
        return Items("tuple", (options, Symbol())) if "known" in name else options
    if name.startswith(("assertRaises", "assert_raises")) or name == "raises":
        return Wrapper("raises")
    if name in calls.ENTER_A_CONTEXT and first:
        value = m.enter(first.value, call.site)[1]
        lifetimes.escape(m, Items("tuple", (first.value, value)), paths_too=True, hands_over=True)
        return value
    if (
        name == "get"
        and isinstance(receiver, Symbol | Ref)
        and (key := literal(call.get(0)))
        and not everything.tracked
    ):
        default = call.get(1) or NONE
        is_telling = default == Const("") or paths.in_temp_root(default)
        if is_telling or isinstance(receiver, Symbol):
            return symbols.derived(m, receiver, key, call.get(0), default if is_telling else None)
    if name == "run_until_complete" and first and first.value.tracked:
        return first.value
    if (
        "rmtree" in name.lower()
        and first
        and isinstance(receiver, Ref | None)
        and not call.callee.startswith(calls.OTHER_FILE_SYSTEMS)
    ):
        return disk.remove(m, first, call, recursive=True, tolerant=True)
    if name in ("unlink", "remove_file") and first and isinstance(receiver, Ref | None):
        return disk.remove(m, first, call, recursive=False)
    if (
        name in calls.EXISTENCE_TESTS
        and first
        and isinstance(receiver, Ref | None)
        and len(call.given) == 1
        and not call.callee.startswith(calls.OTHER_FILE_SYSTEMS)
    ):
        return disk.exists(m, first, call.site, name)
    if name == "chdir" and first and owner == "monkeypatch":
        return disk.change_directory(m, first, call.site)
    if words.UNPROTECTS(name) and first and first.value.tracked:
        disk.use(m, first, "chmod", call, is_a_guess=True)
    if name == "download_file":
        downloads.replace_target(m, receiver, call)
    if name == "extractall" or (name == "extract" and call.find("path")):
        disk.unpack(m, call.find("path"), call)
    if words.RESTORES_DIRECTORY(name):
        m.state.cwd = None
    if name == "clear" and owner == "handlers":
        logs.replace_handlers(m, NONE)
    if name == "addHandler" and isinstance(handler := call.get(0), Handle):
        m.change(handler.resource, attached=True)
    elif name == "removeHandler" and isinstance(handler := call.get(0), Handle):
        m.change(handler.resource, attached=False)
    elif logs.shows(name, receiver):
        logs.note_record(m, name)
        if name not in ("debug", "trace"):
            lifetimes.show(m, everything, call.site)
    elif (words.describes(name) and not _compares_files(name)) or name in calls.ONLY_STAT_THE_PATH:
        files.may_flush(m, everything)
        if words.PATCHES(name):
            lifetimes.escape(m, everything)
    else:
        _act(m, name, receiver, call)
        m.may_raise(call.site)
    return _derived_path(m, name, call) or symbols.result(m, name, receiver, call)


@lru_cache(maxsize=4096)
def _says_something(name: str) -> bool:
    """Whether a call of this name can matter even when it is given nothing of interest."""
    is_listed = (
        words.ends_the_run(name)
        or name in calls.COMMAND_LINE_PARSERS
        or name in calls.ENTER_A_CONTEXT
        or name in ("get", "error", "extractall")
    )
    acts = (words.MAKES_DIRECTORY, words.RESTORES_DIRECTORY, words.RUNS_COMMANDS, words.CLOSES)
    is_special = (
        "rmtree" in name.lower()
        or words.DELETES_FILES(name)
        or "raises" in name.lower()
        or words.describes(name)
    )
    return is_listed or is_special or logs.shows(name, None) or any(says(name) for says in acts)


def _has_something(m: Machine, receiver: Value | None, call: Arguments) -> bool:
    if m.trace.is_finaliser or (receiver and m.state.statuses and words.LOGS(name_of(receiver))):
        return True
    for value in (receiver, *call.values):
        if isinstance(value, Symbol):
            has_a_past = value.arguments or value.base
            is_users = value.origin is Origin.COMMAND_LINE or words.OUTPUT(value.name)
            if is_users or (has_a_past and m.state.statuses):
                return True
        elif value and not isinstance(value, Ref) and not _is_plain_constant(value):
            return True
    return False


def _is_plain_constant(value: Value) -> bool:
    text = literal(value) or ""
    return isinstance(value, Const) and not (
        "/tmp" in text or (len(text) < 60 and words.SCRATCH(text))
    )


def _compares_files(name: str) -> bool:
    return name.startswith("assert") and words.COMPARES_FILES(name) and "exist" not in name.lower()


def _act(m: Machine, name: str, receiver: Value | None, call: Arguments) -> None:
    site = call.site
    releases = words.REMOVES(name) or words.CLOSES(name)
    if releases and receiver and not isinstance(receiver, Ref):
        lifetimes.may_release(m, receiver, site, name)
        _release_through_a_part(m, receiver)
        if name in ("close", "removeHandler") and not receiver.tracked:
            logs.may_close_handlers(m, receiver, call)
    registers = words.REGISTERS(name) or _keeps_track(call.callee) or name in calls.TEST_CLEANUPS
    detaches = words.DETACHES(name) or call.callee.startswith("webbrowser.")
    stores = name in _STORES and not isinstance(receiver, Handle) and not _is_archive(call)
    callbacks = (name_of(value) for value in call.values if isinstance(value, Ref | Function))
    removes_later = any(map(words.REMOVES, callbacks))
    for argument in call.given:
        value = argument.value
        if removes_later and isinstance(value, Text):
            lifetimes.may_release(m, value, site)
        elif (_is_a_class(name) or words.empties(name)) and _has_only_holders(m, value):
            _pass(m, argument, name, call)
        elif isinstance(value, Handle) and words.MOVES(name) and not (releases or registers):
            _pass(m, argument, name, call)
            lifetimes.escape(
                m, value, paths_too=True, hands_over=True
            )  # it may move the file, and leave it open
        elif releases or registers or words.MOVES(name) or _is_callback(value):
            if (
                isinstance(value, Text)
                and not words.JUST_RELEASES(name)
                and not _keeps_track(call.callee)
            ):
                disk.use(m, argument, "pass", call)  # as `remove_column` or `register_font` does
            lifetimes.may_release(m, value, site, name if releases else "register" * registers)
        elif stores or name.startswith("set_"):
            if name.startswith(("update", "set", "put", "send")):  # it will be read
                _pass(m, argument, name, call)
            lifetimes.escape(m, value, paths_too=True)
            if name in ("append", "extend", "insert") and isinstance(receiver, Symbol):
                containers.grow_unknown_list(m, value, call)
        else:
            _pass(m, argument, name, call)
            if paths.pieces(value)[:1] == ("file://",):
                lifetimes.escape(m, value, hands_over=True)
            if detaches or argument.keyword in ("delete", "cleanup"):
                lifetimes.may_release(m, value, site)
    keywords = (given.keyword for given in call.given)
    if removes_later or any(map(words.ASKS_FOR_REMOVAL, keywords)):
        lifetimes.escape(m, Items("tuple", call.values), hands_over=True)
    if words.RUNS_COMMANDS(name) and (command := call.first):
        shell.run_shell_commands(m, command, call)


def _is_a_class(name: str) -> bool:
    return name.lstrip("_")[:1].isupper()


def _has_only_holders(m: Machine, value: Value) -> bool:
    handles = [part for part in lifetimes.possibly_in(m, value) if isinstance(part, Handle)]
    return bool(handles) and all(handle.resource.holder for handle in handles)


def _release_through_a_part(m: Machine, part: Value | None) -> None:
    """Take `store.engine.dispose()` to release `store`. Closing a cursor of it does not."""
    is_an_attribute = True
    while isinstance(part, Symbol):
        is_an_attribute &= part.arguments is None
        part = part.base
    row = part.resource.holder if isinstance(part, Handle) else None
    if isinstance(part, Handle) and row and (is_an_attribute or not row.release):
        m.change(part.resource, maybe_closed=True)


def _keeps_track(callee: str) -> bool:
    """Whether a method's object is there to look after temp files, as a `TempFileManager` is."""
    owner = callee.rpartition(".")[0]
    return words.KEEPS_TRACK(owner) or (words.TEMPORARY(owner) and words.REGISTERS(owner))


def _is_remote(call: Arguments) -> bool:
    names = (call.callee, *(given.keyword or name_of(given.value) for given in call.given))
    return any(map(words.REMOTE, names))


def _is_archive(call: Arguments) -> bool:
    return words.ARCHIVE(call.callee) or call.find("arcname") is not None


def _is_packed(argument: Argument, call: Arguments) -> bool:
    """Whether a temp path is put in an archive, under the name that follows it."""
    is_first = argument is call.given[0] and isinstance(argument.value, Text)
    return is_first and argument.value.tracked and len(call.given) > 1 and _is_archive(call)


def _opens_for_writing(argument: Argument, name: str, call: Arguments) -> bool:
    """Whether a path comes first, and then a mode, as it does for `open`."""
    mode = call.locate(1, "mode")
    writes = mode is not None and literal(mode.value) in ("w", "wb", "wt", "w+", "a", "ab")
    return writes and argument is call.given[0] and words.OPENS_FILES(name) and not _is_remote(call)


def _is_callback(value: Value) -> bool:
    if isinstance(value, Items):
        return any(map(_is_callback, value.values))
    if isinstance(value, Method):
        return value.name in files.METHODS or isinstance(value.receiver, Text)
    return isinstance(value, (Function, Deferred))


def _pass(m: Machine, argument: Argument, name: str, call: Arguments) -> None:
    value = argument.value
    if isinstance(value, Text) and paths.is_prose(value):
        lifetimes.show(m, value, call.site)
    if isinstance(value, Text) and len(value.pieces) > 1:
        first, second = value.pieces[:2]
        if isinstance(first, Handle) and str(second).startswith("/"):
            value = disk.as_path(m, argument)
    if name in calls.BINDS_A_SOCKET:
        disk.use(m, argument, "create", call)
    elif name in ("write", "add") and _is_packed(argument, call):
        disk.use(m, argument, "read", call)
    elif words.MAKES_DIRECTORY(name) and not words.REMOTE(call.callee):
        disk.use(m, argument, "mkdir", call, is_a_guess=True)
    elif name in calls.WRITING_METHODS and isinstance(value, Text) | (literal(value) is not None):
        if argument is call.given[0]:
            disk.use(m, _with_its_extension(argument, name, call), "write", call)
    elif paths.in_temp_root(value) and _opens_for_writing(argument, name, call):
        disk.use(m, argument, "write", call, is_a_guess=True)
    elif value.tracked and not words.ONLY_A_LABEL(argument.keyword):
        if not _converts(name, call):
            disk.use(
                m, argument._replace(value=_names_without_objects(m, value, call)), "pass", call
            )
    elif (
        words.SAVES(name)
        and paths.in_temp_root(value)
        and paths.has_extension(value)
        and not _is_remote(call)
    ):
        disk.use(m, argument, "write", call, is_a_guess=True)
    elif _may_be_wiped(m, value):
        disk.use(m, argument, "pass", call)
    if value.tracked:
        _pass_objects(m, argument._replace(value=value), name, call)
    elif isinstance(value, Symbol) and value.arguments and words.WRITES(name):
        files.may_flush(m, Items("tuple", value.arguments))


def _with_its_extension(path: Argument, name: str, call: Arguments) -> Argument:
    """Give the file that a method writes. Matplotlib adds `.png` to a name that tells no format."""
    made = paths.named(path.value)
    if name != "savefig" or not made or call.open_ended or call.get("format"):
        return path
    has_a_name = any(made.arguments.get(part) for part in ("suffix", "prefix"))
    return path if has_a_name else path._replace(value=paths.text([path.value, ".png"]))


def _pass_objects(m: Machine, argument: Argument, name: str, call: Arguments) -> None:
    if name in calls.UPLOADS_A_STREAM:
        files.transfer(m, argument.value, "read", call.site)
    files.may_flush(m, argument.value)
    for part in argument.value.walk():
        if not isinstance(part, Handle):
            continue
        files.touch(m, part, "", call.site)
        if part.resource.holder and part.resource.holder.stays_open_for is not None:
            m.change(part.resource, maybe_closed=True)  # as reading an image's pixels does
        if part.form == "descriptor" or part.resource.arguments.site == argument.site:
            lifetimes.may_release(m, part, call.site)
        elif _is_a_class(name):  # the new object has it, until that is closed
            lifetimes.escape(m, part, paths_too=True)


def _may_be_wiped(m: Machine, value: Value) -> bool:
    """Whether a path is an output or scratch, whose uses matter if it is deleted."""
    spelled = (
        piece for piece in paths.pieces(value) if isinstance(piece, str) and " " not in piece
    )
    is_an_output = m.index.relevance.may_remove_trees and words.OUTPUT(paths.root_name(value))
    return is_an_output or any(map(words.SCRATCH, spelled))


def _names_without_objects(m: Machine, value: Value, call: Arguments) -> Value:
    """A name that comes with its own file object is only there to describe it."""
    resource = paths.named(value)
    others = Items("tuple", tuple(v for v in call.values if v is not m.instance))
    given = lifetimes.possibly_in(m, others)
    return NONE if resource and Handle(resource) in given else value


def _converts(name: str, call: Arguments) -> bool:
    return len(call.positional) == 1 and bool(words.words(name)) and words.CONVERTS_PATH(name)


def _derived_path(m: Machine, name: str, call: Arguments) -> Value | None:
    """Tell when a call most likely gives back the path that it was given."""
    value = call.get(0) or NONE
    if isinstance(value, Text) and value.tracked:
        converts = _converts(name, call)
        return paths.text([value], "unknown") if converts else None
    spelled = paths.pieces(value)
    if len(call.given) != 1 or len(spelled) != 1 or not isinstance(spelled[0], Symbol):
        return None
    option = spelled[0]
    if option.origin is not Origin.COMMAND_LINE or words.FINDS_ANOTHER_PATH(name):
        return None
    return m.here(call.site.node, lambda: Symbol(option.name, option.origin, arguments=(option,)))
