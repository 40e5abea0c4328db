"""The source around a line that a failure shows. It is read only when there is one to report."""

import ast
import linecache
import re
import warnings
from bisect import bisect_right
from functools import lru_cache

from tempsafe_lint.runtime.stack import Line

TOP_LEVEL = re.compile(r"^(?!else\b|elif\b)(?=[\w@])", re.MULTILINE)

Function = ast.FunctionDef | ast.AsyncFunctionDef


@lru_cache(maxsize=32)
def _parse(source: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python has warned of its escapes once already
            return ast.parse(source)
    except (SyntaxError, ValueError):  # a template, or a file that has changed since
        return ast.Module([], [])


def module_at(file: str) -> ast.Module:
    return _parse("".join(linecache.getlines(file)))


def assignment_of(name: str, file: str) -> ast.Module:
    """Parse just the top-level statement that first assigns to `name`."""
    source = "".join(linecache.getlines(file))
    if found := re.search(rf"^[ \t]*{re.escape(name)} *[:=]", source, re.MULTILINE):
        starts = [0, *(start.start() for start in TOP_LEVEL.finditer(source)), len(source)]
        after = bisect_right(starts, found.start())
        return _parse(source[starts[after - 1] : starts[after]])
    return _parse("")


def spans(node: ast.AST, number: int) -> bool:
    if not isinstance(node, ast.stmt | ast.expr | ast.ExceptHandler):
        return False
    return node.lineno <= number <= (node.end_lineno or node.lineno)


def statements_around(line: Line) -> list[ast.AST]:
    """List the module and the statements that contain a line, from the outermost on."""
    file, number = line
    found: list[ast.AST] = []
    inner: list[ast.AST] = [module_at(file)]
    while inner:
        found.append(inner[0])
        children = ast.iter_child_nodes(inner[0])
        inner = [
            node for node in children if not isinstance(node, ast.expr) and spans(node, number)
        ]
    return found


def function_around(line: Line) -> Function | None:
    functions = [node for node in statements_around(line) if isinstance(node, Function)]
    return functions[-1] if functions else None


def dotted_name(node: ast.AST) -> str:
    """Spell `a.b.c`. The result is empty for any other expression."""
    if isinstance(node, ast.Attribute):
        owner = dotted_name(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def words_in(*nodes: ast.AST) -> set[str]:
    """Collect the names and the attributes."""
    inner = [part for node in nodes for part in ast.walk(node)]
    names = {part.id for part in inner if isinstance(part, ast.Name)}
    return names | {part.attr for part in inner if isinstance(part, ast.Attribute)}
