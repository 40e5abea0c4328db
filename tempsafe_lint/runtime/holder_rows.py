"""Work out the `holders` row with which the linter would know the holder that a run has found.

The row needs the call as the user wrote it, and C code raises no event. So the call is looked for
in the source of the function that made or removed the directory. If several could be it, there is
no row.
"""

import ast
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tempsafe_lint.errors import UsageError
from tempsafe_lint.runtime.stack import Line, Trail
from tempsafe_lint.runtime.syntax import dotted_name, function_around, module_at, spans, words_in

SOURCES = {
    *("TemporaryDirectory", "NamedTemporaryFile", "mkdtemp", "mkstemp", "mktemp", "gettempdir"),
    *("tmp_path", "tmpdir", "tmp_path_factory", "tmpdir_factory"),
}
RELEASES = ("close", "release", "dispose", "shutdown", "disconnect")


class Candidate(NamedTuple):
    name: str
    argument: int | str
    """The position or the keyword of the path."""
    call: ast.Call


def suggest_row(history: Mapping[str, Trail]) -> list[str]:
    """Give the lines that end a failure. `history` has the lines of its steps, by verb."""
    opened = history.get("opened") or history.get("mapped") or ()
    for verb in ("created", "refused"):
        if history.get(verb) and (advice := _advice(history[verb][-1], opened)):
            return list(advice)
    return []


@lru_cache
def _advice(place: Line, opened: Trail) -> tuple[str, ...]:
    file = place[0]
    if not (function := function_around(place)):
        return ()
    candidates = list(_given_a_temp_path(function, _imports(file, function)))
    if opened and opened[-1][0] == file and spans(function, opened[-1][1]):
        candidates = [found for found in candidates if spans(found.call, opened[-1][1])]
    elif opened:
        candidates = [found for found in candidates if _is_defined_in(found.name, opened)]
    else:
        candidates = [found for found in candidates if _is_kept(found.call, function)]
    if any(_is_listed(found.name, file) for found in candidates):
        return ()
    rows = {_row(found) for found in candidates if not _is_standard(found.name)}
    if len(rows) != 1 or any(found.name == "open" for found in candidates):
        return ()
    [(name, row, caveat)] = rows
    held = "opened it" if opened else "probably holds it"
    return (
        f"  = `{name}` {held}, and the linter does not know that call.{caveat}",
        "    Add this under [tool.tempsafe-lint] in pyproject.toml:",
        f"    holders = [{row}]",
    )


def _imports(file: str, function: ast.AST) -> dict[str, str]:
    """Give the dotted name behind each imported name."""
    names = {"open": "open"}
    top = [
        node
        for node in module_at(file).body
        if not isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    for node in (inner for outer in (*top, function) for inner in ast.walk(outer)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                names[alias.asname or root] = alias.name if alias.asname else root
        elif isinstance(node, ast.ImportFrom):
            module = ".".join(filter(None, [*_package(file, node.level), node.module]))
            names |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
    return names


def _package(file: str, level: int) -> list[str]:
    """Give the parts of the package that an import with `level` dots starts from."""
    parts: list[str] = []
    folder = os.path.dirname(os.path.abspath(file))
    while level and os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    return parts[: len(parts) - level + 1]


def _bindings(function: ast.AST) -> Iterator[tuple[list[ast.expr], ast.expr]]:
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            yield node.targets, node.value
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            yield [node.target], node.value
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield [node.optional_vars], node.context_expr


def _given_a_temp_path(function: ast.AST, imports: dict[str, str]) -> Iterator[Candidate]:
    def imported_name(call: ast.Call) -> str:
        root, dot, rest = dotted_name(call.func).partition(".")
        return imports[root] + dot + rest if root in imports else ""

    paths = set(SOURCES)
    for targets, value in sorted(_bindings(function), key=lambda pair: pair[1].lineno):
        callee = imported_name(value) if isinstance(value, ast.Call) else ""
        if words_in(value) & paths and (not callee or _is_standard(callee)):
            paths |= words_in(*targets) - {"self", "cls"}
    for call in ast.walk(function):
        if isinstance(call, ast.Call) and (name := imported_name(call)):
            named = [(keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg]
            arguments: list[tuple[int | str, ast.expr]] = [*enumerate(call.args), *named]
            for position, value in arguments:
                if words_in(value) & paths:
                    yield Candidate(name, position, call)
                    break


def _is_kept(call: ast.Call, function: ast.AST) -> bool:
    return not any(isinstance(node, ast.Expr) and node.value is call for node in ast.walk(function))


def _is_standard(name: str) -> bool:
    return name == "open" or name.partition(".")[0] in sys.stdlib_module_names


def _is_defined_in(name: str, opened: Trail) -> bool:
    """Tell whether the file was opened in the callee's own package."""
    package = name.partition(".")[0]
    return any(package in os.path.splitext(file)[0].split(os.sep) for file, _ in opened)


def _is_listed(name: str, file: str) -> bool:
    """Look in the built-in table and in the project's settings, which only failures need load."""
    from tempsafe_lint.config.lookup import Lookup
    from tempsafe_lint.config.options import Options
    from tempsafe_lint.library.tables import tables

    path = os.path.abspath(file)
    try:
        settings = Lookup(Options(os.path.dirname(path))).for_file(path).settings
    except UsageError:  # the linter will say what is wrong with them
        return False
    return tables(settings.library).holder(name) is not None


def _row(found: Candidate) -> tuple[str, str, str]:
    """Give the call's name, its row, and what is left for the user to check."""
    fields = []
    if isinstance(found.argument, str):
        fields += ["argument = -1", f'keyword = "{found.argument}"']
    elif found.argument:
        fields.append(f"argument = {found.argument}")
    callee, caveat = _find(found.name), ""
    if inspect.isclass(callee):
        release = next((name for name in RELEASES if hasattr(callee, name)), "del")
        fields += [f'release = "{release}"'] * (release != "close")
        fields += ["context-manager = false"] * (not hasattr(callee, "__exit__"))
    if not inspect.isclass(callee) or release == "del":
        caveat = " Set `release` to the method that lets go, if there is one."
    row = ", ".join([f'call = "{found.name}"', *fields])
    return found.name, f"{{ {row} }}" if fields else f'"{found.name}"', caveat


def _find(name: str) -> object:
    """Find what is already imported under a dotted name, without running any of its code."""
    root, *attributes = name.split(".")
    found: object = sys.modules.get(root)
    for attribute in attributes:
        found = inspect.getattr_static(found, attribute, None)
    return found
