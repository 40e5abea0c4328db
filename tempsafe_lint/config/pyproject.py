"""Reading a `pyproject.toml`: our table, and the defaults that follow from its metadata."""

import re
import sys
from typing import Any, NamedTuple

from tempsafe_lint.config.options import OLDEST_TARGET, PLATFORMS, Options, read_options
from tempsafe_lint.errors import UsageError, reason, unknown

TABLE = "tempsafe-lint"

_CLASSIFIERS = {
    "OS Independent": PLATFORMS,
    "Microsoft": ("windows",),
    "MacOS": ("macos",),
    "POSIX": ("linux",),
    "Unix": ("linux",),
}


class Metadata(NamedTuple):
    """What a project says of the Pythons and the systems that it supports."""

    target_version: tuple[int, int] | None = None
    platforms: tuple[str, ...] | None = None


class Pyproject:
    """A file that was found, or one `named` with --config, which needs no table header."""

    def __init__(self, file: str, named: bool = False) -> None:
        self.file = file
        self.named = named
        self.content = _load(file, named)

    def options(self, root: str) -> Options | None:
        tools = _table(self.content, "tool")
        for name in tools:
            if name != TABLE and name.lower().replace("_", "-") in (TABLE, "tempsafe"):
                error = unknown("table", f"tool.{name}", [f"tool.{TABLE}"])
                raise UsageError(f"{self.file}: {error}")
        table = tools.get(TABLE)
        if table is None and self.named:
            table = {} if self.file.endswith("pyproject.toml") else self.content
        if table is None:
            return None
        if not isinstance(table, dict):
            raise UsageError(f"{self.file}: tool.{TABLE} must be a table")
        return read_options(table, root, self.file)

    def metadata(self) -> Metadata | None:
        project = _table(self.content, "project") or _table(_table(self.content, "tool"), "poetry")
        return Metadata(_oldest_python(project), _platforms(project)) if project else None


def _load(file: str, named: bool) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        with open(file, "rb") as stream:
            data = stream.read()
    except OSError as error:
        raise UsageError(f"{file}: cannot read the settings: {reason(error)}") from None
    try:
        content: dict[str, Any] = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        if named or TABLE.encode() in data.replace(b"\0", b""):
            raise UsageError(f"{file}: not valid TOML: {error}") from None
        return {}  # not meant for us, such as a project template or another tool's test input
    return content


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    child = parent.get(key)
    return child if isinstance(child, dict) else {}


def _oldest_python(project: dict[str, Any]) -> tuple[int, int] | None:
    required = project.get("requires-python") or _table(project, "dependencies").get("python")
    bounds = re.findall(r"(?:[>~^]=?|(?<![<!])==)\s*(\d+)(?:\.(\d+))?", str(required))
    if not bounds:
        return None
    versions = [(int(major), int(minor or 0)) for major, minor in bounds]
    return max(OLDEST_TARGET, min(versions) if "|" in str(required) else max(versions))


def _platforms(project: dict[str, Any]) -> tuple[str, ...] | None:
    systems = re.findall(r"Operating System :: (\w+(?: \w+)*)", str(project.get("classifiers")))
    named = {platform for system in systems for platform in _CLASSIFIERS.get(system, ())}
    return tuple(sorted(named)) or None
