"""Read the `# expect:`, `# run:` and `# here` comments of the fixtures. See fixtures/README.md."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
FIXED = FIXTURES / "fixed"
ANALYSED = FIXTURES / "analysed"

COMMENT = re.compile(r"#\s*expect:([^#]*)")
RUN = re.compile(r"# run(?: ([a-z-]+))?: (.+)")
CODE = re.compile(r"TMP\d{3}")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Expectation(NamedTuple):
    codes: frozenset[str]
    """Exactly the codes that default settings report."""
    strict_codes: frozenset[str]
    """The codes that --strict adds."""
    fix: str | None
    """`fix`, `unsafe-fix`, or None when no repair is promised."""
    mentions_strict: bool = False
    """Whether --strict adds nothing but `strict_codes`."""
    no_safe_fix: bool = False
    """Whether --fix alone must leave the definition as it is."""


class Run(NamedTuple):
    """One way to run a definition."""

    condition: str
    code: str


class Definition(NamedTuple):
    """A top-level function or class of a fixture, with the helpers that stand right before it."""

    path: Path
    name: str
    lines: range
    source: str
    expectation: Expectation | None
    runnable: bool
    """Whether it is a function without parameters or decorators."""
    runs: tuple[Run, ...]
    marked: tuple[int, ...]
    """The lines that end in `# here`."""

    @property
    def id(self):
        return f"{relative(self.path).removesuffix('.py')}.{self.name}"

    @property
    def module(self):
        """The definition in a module of its own, with its fixture's imports and constants."""
        return f"{_header(self.path)}\n{self.source}\n"


@cache
def _header(path):
    statements = ast.parse(path.read_bytes()).body
    others = [node for node in statements if not isinstance(node, (*FUNCTIONS, ast.ClassDef))]
    return ast.unparse(ast.Module(others, []))


def relative(path):
    return path.relative_to(FIXTURES).as_posix()


def parse_expectation(comment):
    """Parse what follows `expect:`, such as `TMP201 TMP303 fix` or `TMP403 strict`."""
    words = comment.replace(",", " ").split()
    if words in (["nothing"], ["nothing", "strict"]):
        return Expectation(frozenset(), frozenset(), None, "strict" in words, no_safe_fix=True)
    last = words.pop() if words and words[-1] in ("fix", "unsafe-fix", "no-safe-fix") else None
    codes, strict_codes = [], []
    for word in words:
        if CODE.fullmatch(word):
            codes.append(word)
        elif word == "strict" and codes:
            strict_codes.append(codes.pop())
        else:
            raise ValueError(f"cannot read {word!r} in '# expect:{comment}'")
    if not codes and (last or not strict_codes):
        raise ValueError(f"'# expect:{comment}' lacks a code that default settings report")
    return Expectation(
        frozenset(codes),
        frozenset(strict_codes),
        None if last == "no-safe-fix" else last,
        mentions_strict=bool(strict_codes),
        no_safe_fix=not codes or last in ("unsafe-fix", "no-safe-fix"),
    )


def definitions(path, text=None):
    """List the annotated definitions of a fixture, or of `text` when it is a changed form of it."""
    text = path.read_text(encoding="utf-8") if text is None else text
    lines = text.split("\n")
    found, start = [], None
    for node in ast.parse(text).body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            start = start or _first_line(node)
            if comment := COMMENT.search(lines[node.lineno - 1]):
                span = range(start, node.end_lineno + 1)
                found.append(_definition(path, node, span, lines, parse_expectation(comment[1])))
                start = None
    return found


def _first_line(node):
    return min(part.lineno for part in [node, *node.decorator_list])


def _definition(path, node, span, lines, expectation):
    source = "\n".join(lines[number - 1] for number in span)
    runnable = isinstance(node, FUNCTIONS) and not (node.decorator_list or ast.unparse(node.args))
    runs = _written_runs(lines[: _first_line(node) - 1])
    if not runs and runnable:
        runs = [Run("", f"{node.name}()")]
    elif not runs and isinstance(node, ast.ClassDef) and "def test_" in source:
        runs = [Run("", f"run_tests({node.name})")]
    runs += [
        Run("failing", run.code)
        for run in runs
        if "casekit.risky" in source + run.code and run.condition != "keeping"
    ]
    marked = tuple(number for number in span if lines[number - 1].endswith("# here"))
    runs = tuple(dict.fromkeys(runs))
    return Definition(path, node.name, span, source, expectation, runnable, runs, marked)


def _written_runs(lines_above):
    runs = []
    while lines_above and (comment := RUN.fullmatch(lines_above.pop())):
        runs.insert(0, Run(comment[1] or "", comment[2]))
    return runs


def fixture_files():
    folders = (FIXTURES / name for name in ("awkward", "cases", "rules"))
    return [path for folder in folders for path in sorted(folder.glob("*.py"))]


def analysed_files():
    return sorted(ANALYSED.glob("*.py"))


def annotated_definitions():
    return [found for path in fixture_files() for found in definitions(path)]


def expected_and_found(text, findings, strict=False):
    """Give the codes that each annotated definition expects, and has among (line, code) pairs."""
    lines, expected, found = text.split("\n"), {}, {}
    for node in ast.walk(ast.parse(text)):
        is_a_definition = isinstance(node, (*FUNCTIONS, ast.ClassDef))
        if is_a_definition and (comment := COMMENT.search(lines[node.lineno - 1])):
            answer, key = parse_expectation(comment[1]), (node.lineno, node.name)
            if not strict or answer.mentions_strict:
                expected[key] = answer.codes | answer.strict_codes if strict else answer.codes
                found[key] = {code for at, code in findings if node.lineno <= at <= node.end_lineno}
    return expected, found
