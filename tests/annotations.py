"""Read the `# expect:` comments of the fixtures. fixtures/README.md describes them."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
FIXED = FIXTURES / "fixed"

COMMENT = re.compile(r"#\s*expect:([^#]*)")
CODE = re.compile(r"TMP\d{3}")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Expectation(NamedTuple):
    codes: frozenset[str]
    """Exactly the codes that default settings report."""
    strict_codes: frozenset[str]
    """The codes that --strict adds."""
    fix: str | None
    """`fix`, `unsafe-fix`, or None when no repair is promised."""


class Definition(NamedTuple):
    """A top-level function or class of a fixture."""

    path: Path
    name: str
    lines: range
    source: str
    expectation: Expectation | None
    runnable: bool
    """Whether it is a function without parameters or decorators."""

    @property
    def id(self):
        return f"{self.path.relative_to(FIXTURES).with_suffix('').as_posix()}.{self.name}"


def parse_expectation(comment):
    """Parse what follows `expect:`, such as `TMP201 TMP303 fix` or `TMP403 strict`."""
    words = comment.replace(",", " ").split()
    if words == ["nothing"]:
        return Expectation(frozenset(), frozenset(), None)
    fix = words.pop() if words and words[-1] in ("fix", "unsafe-fix") else None
    codes, strict_codes = [], []
    for word in words:
        if CODE.fullmatch(word):
            codes.append(word)
        elif word == "strict" and codes:
            strict_codes.append(codes.pop())
        else:
            raise ValueError(f"cannot read {word!r} in '# expect:{comment}'")
    if not codes and (fix or not strict_codes):
        raise ValueError(f"'# expect:{comment}' lacks a code that default settings report")
    return Expectation(frozenset(codes), frozenset(strict_codes), fix)


def definitions(path, text=None):
    """List the top-level definitions of a fixture, or of `text` when it is a changed form of it."""
    text = path.read_text(encoding="utf-8") if text is None else text
    lines = text.split("\n")
    nodes = [node for node in ast.parse(text).body if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
    return [_definition(path, node, lines) for node in nodes]


def _definition(path, node, lines):
    first = min(part.lineno for part in [node, *node.decorator_list])
    comment = COMMENT.search(lines[node.lineno - 1])
    return Definition(
        path,
        node.name,
        range(first, node.end_lineno + 1),
        "\n".join(lines[first - 1 : node.end_lineno]),
        parse_expectation(comment[1]) if comment else None,
        isinstance(node, FUNCTIONS) and not node.decorator_list and not ast.unparse(node.args),
    )


def fixture_files():
    paths = sorted(FIXTURES.rglob("*.py"))
    return [path for path in paths if FIXED not in path.parents and path.name != "casekit.py"]


def annotated_definitions():
    return [found for path in fixture_files() for found in definitions(path) if found.expectation]
