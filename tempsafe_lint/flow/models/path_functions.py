"""Calls that compute a path and leave the file system alone."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

from tempsafe_lint.flow.core import disk
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import STARRED, Arguments
from tempsafe_lint.flow.domain.values import (
    HOME,
    WORKING_DIRECTORY,
    Const,
    Form,
    Handle,
    Items,
    Symbol,
    Text,
    Value,
    literal,
)
from tempsafe_lint.flow.models import string_methods
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import calls


@models("pathlib.Path.home")
def _home(m: Machine, call: Arguments) -> Value:
    return Text((HOME,), "Path")


@models("os.path.join", "posixpath.join", *calls.PATH_CLASSES)
def _join(m: Machine, call: Arguments) -> Value:
    form: Form = "Path" if call.callee in calls.PATH_CLASSES else "str"
    parts = [
        m.here(given.site.node, Symbol) if given.keyword == STARRED else disk.as_path(m, given)
        for given in call.given
    ]
    if len(parts) == 1:
        return string_methods.same_path(parts[0], form)
    return paths.join(parts or [WORKING_DIRECTORY], form)


@models(*calls.SAME_PATH, "str", "os.fsencode")
def _same_path(m: Machine, call: Arguments) -> Value | None:
    path = call.find(0)
    if path is None:
        return None
    if call.callee == "str":
        value = path.value
        if isinstance(value, Handle):
            m.trace.stringified[value.resource] = call.site
        return replace(value, form="str") if isinstance(value, Text) else paths.text([value])
    if call.callee.endswith("quote"):
        return paths.text(["'", disk.as_path(m, path), "'"])
    if call.callee.endswith(("abspath", "realpath")):
        path = path._replace(value=disk.anchored(m, path.value))
    return string_methods.same_path(
        disk.as_path(m, path), "unknown" if "encode" in call.callee else "str"
    )


@models("os.path.dirname", "os.path.basename", "os.path.split", "os.path.splitext")
def _split_path(m: Machine, call: Arguments) -> Value | None:
    argument = call.find(0)
    if argument is None:
        return None
    path, part = disk.as_path(m, argument), call.callee.rpartition(".")[2]
    if part == "dirname":
        return string_methods.parent(m, path, "str")
    name = string_methods.base_name(m, path, call.site)
    if part == "splitext":
        stem = m.here((call.site.node, 0), lambda: Symbol("stem", base=path))
        known = literal(name)
        suffix = Const(PurePosixPath(known).suffix) if known else name
        return Items("tuple", (paths.text([path, "-"]) if path.tracked else stem, suffix))
    return (
        name
        if part == "basename"
        else Items("tuple", (string_methods.parent(m, path, "str"), name))
    )
