"""Operations on strings and paths."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from string import Formatter

import libcst as cst

from tempsafe_lint.flow.core import disk, files
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.events import Misuse
from tempsafe_lint.flow.domain.values import (
    FALSE,
    HOME,
    NONE,
    TRUE,
    Choice,
    Const,
    Form,
    Handle,
    Items,
    Method,
    Origin,
    Parent,
    Resource,
    Symbol,
    Test,
    Text,
    Value,
    literal,
)
from tempsafe_lint.flow.models import containers
from tempsafe_lint.library import calls, words
from tempsafe_lint.source.fragment import Site

_POSIX_FOLDER = re.compile(r"/\w[\w/]*/")
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?([a-zA-Z%])")
_PATH_ATTRIBUTES = frozenset({"name", "parent", "stem", "suffix", "parents", "cleanup"})
_PATH_COPIES = ("move", "move_into", "copy", "copy_into")
_MODELLED_METHODS = frozenset(
    {"joinpath", "with_name", "with_suffix", "with_stem", "open", "unlink", "rmdir", "rename"}
).union(calls.PATH_METHODS, calls.EXISTENCE_TESTS, calls.SAME_PATH_METHODS)


def percent(template: Value, operand: Value) -> Value:
    text = literal(template)
    is_tuple = isinstance(operand, Items) and operand.kind in ("tuple", "pair")
    values = list(operand.parts) if is_tuple else [operand]
    if text is None:
        return _loosely_joined([template, *values])
    parts: list[str | Value] = []
    done = 0
    for field in _PERCENT_FIELD.finditer(text):
        parts.append(text[done : field.start()])
        done = field.end()
        if field[2] == "%":
            parts.append("%")
        elif field[1] and isinstance(operand, Items) and Const(field[1]) in operand.keys:
            parts.append(operand.values[operand.keys.index(Const(field[1]))])
        else:
            parts.append(values.pop(0) if values and not field[1] else Symbol())
    return paths.text([*parts, text[done:]])


def _loosely_joined(values: Sequence[Value]) -> Value:
    """Stand for a string whose layout is not known, but which mentions these values."""
    return paths.text([part for value in values for part in (value, " ")], "unknown")


def _formatted(template: Value, call: Arguments) -> Value:
    try:
        fields = list(Formatter().parse(literal(template) or "{"))
    except ValueError:
        return _loosely_joined([template, *call.values])
    parts: list[str | Value] = []
    position = 0
    for before, field, _, _ in fields:
        parts.append(before)
        if field is not None:
            key = int(field) if field.isdecimal() else field or position
            position += not field
            parts.append(call.get(key) or Symbol())
    return paths.text(parts)


def divide(m: Machine, left: Argument, right: Argument, site: Site) -> Value:
    if _is_directory_string(left.value) and literal(right.value) is not None:
        m.record(m.trace.misuses, Misuse(m.now(site), left.value, "/"))
    return paths.join([disk.as_path(m, left), right.value], "Path")


def _is_directory_string(value: Value) -> bool:
    resource = paths.named(value)
    return bool(resource and resource.is_directory and paths.form_of(value) == "str")


def parent(m: Machine, path: Value, form: Form) -> Value:
    if resource := paths.named(path):
        m.trace.derived.add(resource)
    return paths.parent(path, form)


def base_name(m: Machine, path: Value, site: Site) -> Value:
    """Give a path's last part. A temp file's random name leads nowhere without its directory."""
    tail = paths.split(paths.normal(path))[1]
    if tail and all(isinstance(piece, str) for piece in tail):
        return paths.text(tail)
    m.trace.abbreviated.update(piece for piece in tail if isinstance(piece, Resource))
    origin = Origin.UNIQUE if Text(tail).tracked else Origin.UNKNOWN
    return m.here((site.node, path), lambda: Symbol("basename", origin, base=path))


def attribute(m: Machine, owner: Value, name: str, site: Site) -> Value | None:
    if name in _PATH_ATTRIBUTES and _is_directory_string(owner):
        m.record(m.trace.misuses, Misuse(m.now(site), owner, name))
        return owner if name == "name" else m.here(site.node, Symbol)
    resource = paths.named(owner)
    if name == "name" and isinstance(owner, Text) and resource and resource.foreign:
        return owner if owner.form == "unknown" else base_name(m, owner, site)
    if isinstance(owner, (Text, Choice)):
        if name == "parent":
            return parent(m, owner, "Path")
        if name in ("name", "stem", "suffix"):
            found = base_name(m, owner, site)
            spelled = PurePosixPath(literal(found) or "")
            return (
                Const(spelled.stem if name == "stem" else spelled.suffix)
                if name != "name" and literal(found)
                else found
            )
        if owner.tracked:
            return owner if name in ("path", "strpath") else Method(owner, name)
    if name == "name" and isinstance(owner, Symbol) and owner.name == "open" and not owner.base:
        return next(iter(owner.arguments or ()), None)
    if name == "parent" and isinstance(owner, Symbol) and owner.origin is not Origin.PRIVATE:
        return Text((Parent(owner),), "Path")
    return None


def same_path(value: Value, form: Form) -> Value:
    text = literal(value)
    if text is not None and (text == "~" or text.startswith("~/")):
        return paths.text([HOME, text[1:]], form)
    if isinstance(value, Symbol) and form != "Path":
        return value
    if isinstance(value, Text) and (form != "str" or value.tracked):
        return replace(value, form=form)
    return paths.text([value], form)


def call_method(m: Machine, receiver: Value, name: str, call: Arguments) -> Value | None:
    """Model a method of a string or a path. Return None if it may be something else's."""
    first = call.get(0) or NONE
    if platforms.is_name(receiver):
        return _platform_method(receiver, name, first)
    prefix = literal(first) or ""
    if (
        name == "startswith"
        and _POSIX_FOLDER.fullmatch(prefix)
        and words.PATH(paths.root_name(receiver))
    ):
        return Test("other platform", (receiver, first))
    is_text = isinstance(receiver, Text) or literal(receiver) is not None
    is_path = paths.form_of(receiver) == "Path"
    if name == "format" and (is_text or any(value.tracked for value in call.values)):
        return _formatted(receiver, call)
    if name == "join" and literal(receiver) is not None:
        values = containers.as_items(first).values or (first,)
        return paths.text([part for value in values for part in (receiver, value)][1:])
    if name == "join" and receiver.tracked:  # as the `py.path` objects of old pytest have it
        return paths.join([receiver, *call.values], "unknown")
    if name == "as_uri" and is_text:
        return paths.text(["file://", receiver])
    if name in calls.SAME_TEXT_METHODS and is_text:
        return paths.text([receiver], "str" if name != "strip" else paths.form_of(receiver))
    if name in ("upper", "lower") and (known := literal(receiver)) is not None:
        return Const(known.upper() if name == "upper" else known.lower())
    if name == "encode" and is_text:
        return paths.text([receiver], "unknown")
    if name in _PATH_COPIES and is_path and (target := call.find(0)):
        return _move_or_copy(m, Argument(receiver, call.receiver_site), name, target, call)
    is_named_a_path = isinstance(receiver, Symbol) and words.PATH(receiver.name)
    if name == "replace" and len(call.given) == 1 and (is_path or first.tracked or is_named_a_path):
        return disk.move(
            m, Argument(receiver, call.receiver_site), call.given[0], call, renames=True
        )
    if name in _MODELLED_METHODS and literal(receiver) is None:
        return _path_method(m, Argument(receiver, call.receiver_site), name, call)
    if name == "replace" and paths.in_temp_root(receiver) and prefix and prefix not in "/var/tmp/":
        return receiver  # it still lies there
    if not receiver.tracked:
        return m.here(call.site.node, lambda: Symbol(name, base=receiver)) if is_text else None
    if name == "split" and call.get(0) is None:
        return containers.listing(paths.shell_words(receiver))
    if name == "replace" and literal(first) in ("\\", "/"):
        return receiver
    if name in ("replace", "removesuffix", "rsplit", "rpartition", "split"):
        m.trace.derived.update(resource for resource, _ in paths.temp_names(receiver))
    elif name in ("glob", "rglob"):
        found = paths.join([receiver, m.here(call.site.node, Symbol)], "Path")
        return containers.listing([found], complete=False)
    elif name == "walk":
        return m.here((call.site.node, receiver), lambda: Symbol(name, Origin.PRIVATE))
    elif not hasattr(str, name):
        return None
    return m.here((call.site.node, receiver), lambda: Symbol(name, arguments=(receiver,)))


def _move_or_copy(
    m: Machine, source: Argument, name: str, target: Argument, call: Arguments
) -> Value:
    if name.endswith("_into"):
        inside = paths.join([target.value, base_name(m, source.value, call.site)], "Path")
        target = target._replace(value=inside)
    if name.startswith("move"):
        return same_path(disk.move(m, source, target, call, renames=False), "Path")
    disk.use(m, source, "read", call)
    disk.use(m, target, "write", call)
    m.may_raise(call.site)
    return same_path(target.value, "Path")


def _platform_method(name: Value, method: str, argument: Value) -> Value | None:
    changes: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper}
    if method in changes:
        return platforms.respell(name, changes[method])
    listed = argument.values if isinstance(argument, Items) else (argument,)
    starts = tuple(filter(None, map(literal, listed)))
    if method == "startswith" and starts:
        return platforms.test(name, lambda spelling: spelling.startswith(starts))
    return None


def _path_method(m: Machine, path: Argument, name: str, call: Arguments) -> Value | None:
    value, first = path.value, call.find(0)
    if name in calls.SAME_PATH_METHODS:
        value = value if name == "expanduser" else disk.anchored(m, value)
        return None if call.positional else same_path(value, "Path")
    if name == "joinpath":
        return paths.join([value, *call.values], "Path")
    if name.startswith("with_"):
        if name == "with_name":
            return paths.join([parent(m, value, "Path"), *call.values], "Path")
        m.trace.derived.update(resource for resource, _ in paths.temp_names(value))
        return paths.text([value, "+", *call.values], "Path")
    if name == "rename":
        if (
            first
            and len(call.given) == 1
            and (isinstance(value, Text) or first.value.tracked or _is_used_as_a_path(m, value))
        ):
            return disk.move(m, path, first, call, renames=True, replaces=False)
        return None
    if name == "open":
        mode = call.get("mode")
        is_path = isinstance(value, Text) or re.fullmatch("[rwaxbt+]+", literal(mode) or "")
        around = None if is_path or call.positional else call.site.parent
        is_entered = around is not None and isinstance(around.node, cst.WithItem)
        return files.open_file(m, path, mode, call) if is_path or is_entered else None
    if (
        first
        and not isinstance(value, Text)
        and not name.startswith(("write_", "symlink"))
        and not first.keyword.endswith(("_ok", "parents"))
    ):
        return None  # a file system's or a client's method, which takes the path as an argument
    if name in calls.EXISTENCE_TESTS:
        return disk.exists(m, path, call.site, name)
    if name in ("unlink", "rmdir"):
        return disk.remove(m, path, call, recursive=False)
    is_exclusive = name == "touch" and call.get("exist_ok") == FALSE
    disk.use(m, path, "create" if is_exclusive else calls.PATH_METHODS[name], call)
    if name == "chmod":
        disk.change_mode(m, path, call.get("mode"), call.site)
    if name == "mkdir" and call.get("exist_ok") != TRUE:
        disk.made_afresh(m, value, call.site)
    m.may_raise(call.site)
    if name == "iterdir" and value.tracked:
        return call_method(m, value, "glob", call)
    return m.here(call.site.node, lambda: Symbol(name, base=value, arguments=()))


def _is_used_as_a_path(m: Machine, value: Value) -> bool:
    return any(use.path is value and use.access != "pass" for use in m.trace.uses)


def sliced(m: Machine, owner: Value, index: Value) -> Value | None:
    if platforms.is_name(owner) and isinstance(index, Const) and isinstance(index.value, slice):
        bounds = index.value
        return platforms.respell(owner, lambda spelling: spelling[bounds])
    if isinstance(owner, Text):
        m.trace.derived.update(resource for resource, _ in paths.temp_names(owner))
    return None


def add(left: Value, right: Value) -> Value | None:
    """Model `+` where a side is text."""
    sides = (left, right)
    if any(isinstance(side, (Test, Handle)) for side in sides):
        return None
    if any(isinstance(side, Text) or literal(side) is not None for side in sides):
        is_str = any(paths.form_of(side) == "str" for side in sides)
        return paths.text(sides, "str" if is_str else "unknown")
    return None
