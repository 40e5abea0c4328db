"""Reading a `pyproject.toml`: our table, and the defaults that follow from its metadata."""

import sys
from typing import Any

from tempsafe_lint.config.metadata import Metadata, platforms_of_markers, read_metadata
from tempsafe_lint.config.options import Options, read_options
from tempsafe_lint.errors import UsageError, reason, unknown

TABLE = "tempsafe-lint"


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
                error = unknown("table", f"tool.{name}", [], meant=f"tool.{TABLE}")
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
        """Poetry's own table fills in what `[project]` leaves out, or calls dynamic."""
        tools, project = _table(self.content, "tool"), _table(self.content, "project")
        poetry, environments = _table(tools, "poetry"), _table(tools, "uv").get("environments")
        if not (project or poetry or environments):
            return None
        required = project.get("requires-python") or _table(poetry, "dependencies").get("python")
        classifiers = project.get("classifiers") or poetry.get("classifiers")
        found = read_metadata(str(required or ""), str(classifiers))
        return found._replace(platforms=platforms_of_markers(environments) or found.platforms)

    def line_length(self) -> int | None:
        """Give the limit of Black or of Ruff, also from a file that is Ruff's own."""
        tools = _table(self.content, "tool")
        tables = (_table(tools, "black"), _table(tools, "ruff"), self.content)
        values = (table.get(key) for table in tables for key in ("line-length", "line_length"))
        return next((value for value in values if type(value) is int and value > 0), None)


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
