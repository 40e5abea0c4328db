"""Analyse a few statements, and spell what they compute and what they do.

The statements are the body of a function. They may use the names in `PARAMETERS`, of which nothing
is known, and those in `GIVEN`, which are made before them.
"""

import re
from textwrap import indent

from tempsafe_lint.flow.domain import paths, values
from tempsafe_lint.flow.domain.values import Origin
from tests.flow.harness import trace_of

IMPORTS = (
    "import asyncio, atexit, csv, functools, glob, gzip, io, mmap, pickle, platform, shlex\n"
    "import tarfile, uuid, webbrowser, zipfile\n"
    "import aiohttp.web, click, datasets, lib, numpy, onnx, PIL.Image, pytest, sqlalchemy, torch\n"
    "import smbclient, unittest.mock\n"
)
PARAMETERS = "a, b, o, path, output, args, logger, parser, monkeypatch"
GIVEN = {
    "d": "d = tempfile.mkdtemp()",
    "td": "td = tempfile.TemporaryDirectory()",
    "t": "t = tempfile.NamedTemporaryFile(delete=False)",
    "fd|s": "fd, s = tempfile.mkstemp()",
}
_NAMES = {"mkdtemp": "d", "TemporaryDirectory": "td", "NamedTemporaryFile": "t", "mkstemp": "s"}
_PLACES = {Origin.TEMP_ROOT: "temp", Origin.HOME: "home", Origin.WORKING_DIRECTORY: "cwd"}
_NAMED = (Origin.PARAMETER, Origin.SETTING, Origin.COMMAND_LINE, Origin.ENVIRONMENT)

_STATUSES = ("open", "unflushed", "at_end", "attached", "maybe_closed")
_NOTES = ("path_escaped", "object_escaped", "given_away", "derived", "abbreviated", "examined")
_CLAIMS = (
    *_STATUSES,
    *_NOTES,
    *("read", "write", "create", "size", "mkdir", "chmod", "run", "pass"),
    *("remove", "rmtree", "rename", "move", "misuse", "release", "shown", "stringified"),
    *("transfer", "holder", "guard", "consent", "cwd", "windows", "returns"),
)


def _trace(code, last_line, settings):
    given = [line for names, line in GIVEN.items() if re.search(rf"(?<![-%])\b({names})\b", code)]
    body = indent("\n".join([*given, code, last_line]), "    ")
    return trace_of(f"{IMPORTS}def f({PARAMETERS}):\n{body}\n", **settings)


def results(code, **settings):
    """Give the values that the last line, an expression, can have."""
    before, _, expression = code.rpartition("\n")
    trace = _trace(f"{before}\nresult = {expression}", "return result", settings)
    return [end.exit.value for end in trace.ends if end.exit.kind == "return"]


def value_of(code, **settings):
    options = {spell(o) for value in results(code, **settings) for o in values.options_of(value)}
    return " | ".join(sorted(options))


def origin_of(code):
    (value,) = results(code)
    return values.origin_of(value)


def spell(value):
    """Spell a value. `?` is not known, nor is the type of a `Text`, and `...` is more items."""
    match value:
        case values.Const():
            return repr(value.value)
        case values.Text():
            wrap = {"str": "'{}'", "Path": "Path('{}')", "unknown": "Text('{}')"}[value.form]
            return wrap.format(_path(value))
        case values.Items():
            parts = list(map(spell, value.values))
            if value.kind == "dict":
                parts = [f"{spell(k)}: {part}" for k, part in zip(value.keys, parts, strict=True)]
            left, right = {"list": "[]", "dict": "{}"}.get(value.kind, "()")
            return left + ", ".join(parts + ["..."] * (not value.complete)) + right
        case values.Symbol():
            return value.name if value.origin in _NAMED else _PLACES.get(value.origin, "?")
        case values.Resource():
            return _NAMES.get(value.kind, value.kind)
        case values.Handle():
            return spell(value.resource)
        case values.Wrapper():
            return f"{value.role}({spell(value.inner)})"
        case values.Parent():
            return f"parent({spell(value.child)})"
        case values.Method():
            return f"{spell(value.receiver)}.{value.name}"
        case values.Choice():
            return " | ".join(sorted(map(spell, value.options)))
        case values.Test():
            return f"{value.operator}?"
    return type(value).__name__


def _path(value):
    if not isinstance(value, values.Text | values.Const):
        return spell(value)
    text = "".join(p if isinstance(p, str) else f"<{spell(p)}>" for p in paths.pieces(value))
    return re.sub(r"<temp>/(?=<(d|td|t|s)>)", "", text)


def effects_of(code, **settings):
    """List the events, and the state after the last statement, on any path."""
    trace = _trace(code, "os.stat('END')", settings)
    ends = [use.at.state for use in trace.uses if _path(use.path).endswith("END")]
    found = {f"{u.access} {_path(u.path)}" for u in trace.uses if u.at.state not in ends}
    found -= {effect for effect in found if effect.startswith("move ")}
    for removal in trace.removals:
        verb = "rmtree" if removal.recursive else "remove"
        found.add(f"{verb} {_path(removal.path)}" + " quietly" * removal.tolerant)
    for move in trace.moves:
        verb = "rename" if move.renames else "move"
        found.add(f"{verb} {_path(move.source)} {_path(move.target)}")
    found.update(f"transfer {t.action} {spell(t.resource)}" for t in trace.transfers)
    found.update(f"misuse {_path(m.value)} {m.attempt}".strip() for m in trace.misuses)
    found.update(f"release {_path(r.value)} {r.method}" for r in trace.releases)
    found.update(f"holder {_path(r.path)}" for r in trace.resources if r.holder)
    for note in (*_NOTES, "shown", "stringified"):
        found.update(f"{note} {spell(resource)}" for resource in getattr(trace, note))
    for state in ends:
        for resource, status in state.statuses.items():
            found.update(f"{name} {spell(resource)}" for name in _STATUSES if getattr(status, name))
        found.update(f"guard {_path(values.Text(path))}" for path in state.guards or ())
        flags = {"returns": True, "windows": state.windows, "consent": state.guards is None}
        found.update(name for name, holds in flags.items() if holds)
        found.update([f"cwd {_path(state.cwd.path)}"] if state.cwd else [])
    return found


def assert_effects(code, claims, **settings):
    """Check claims such as `read <d>/x; no write`. A denial covers all that starts with it."""
    found = effects_of(code, **settings)
    for claim in claims.split("; "):
        denied = claim.removeprefix("no ")
        assert denied.split()[0] in _CLAIMS
        if denied == claim:
            assert claim in found, sorted(found)
        else:
            assert not [effect for effect in found if f"{effect} ".startswith(f"{denied} ")]
