"""A stretch of a module that LibCST has parsed, and where its nodes lie in the module's text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar, cast

import libcst as cst
from libcst._nodes.internal import CodegenState

from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.outline import Range

Node = TypeVar("Node", bound=cst.CSTNode)

_VISIBLE = re.compile(r"\S+")
_LINE_ENDS = re.compile(r"\n[ \t\n]*")
_CONFIG = cst.PartialParserConfig(encoding="utf-8", default_indent="    ", default_newline="\n")


def _condensed(text: str, code: str, start: int, end: int) -> str:
    """Leave out comments, blank lines, and line breaks in brackets: each would be a few nodes."""
    parts = []
    depth = 0
    for gap in _LINE_ENDS.finditer(code, start, end):
        depth += code.count("(", start, gap.start()) - code.count(")", start, gap.start())
        parts.append(text[start : start + len(code[start : gap.start()].rstrip())])
        start = gap.end()
        is_joined = code[gap.start() - 1] == "\\"
        if is_joined and (gap[0].count("\n") > 1 or start == end):
            parts.append("\n")  # it is joined to a blank line, not to the next statement
        parts.append(" " if depth > 0 and not is_joined else "\n" + gap[0].rpartition("\n")[2])
    parts.append(text[start : start + len(code[start:end].rstrip())])
    return "".join(parts)


class Tree:
    """What is made of a fragment's source alone, wherever that lies in the module."""

    def __init__(self, source: str) -> None:
        self.root = cst.parse_module(source, _CONFIG)

    @cached_property
    def layout(self) -> _Layout:
        layout = _Layout()
        self.root._codegen(layout)
        return layout


def tree_for(source: str, path: str, twin: int) -> Tree:
    """Parse. A process that keeps trees also needs its file and its number among equals.

    Nodes are told apart by identity, so no two fragments of one analysis may share a tree.
    """
    return Tree(source)


class Fragment:
    """Whole statements, or one expression, parsed apart from the rest of the module."""

    def __init__(
        self,
        text: str,
        code: str,
        start: int,
        end: int,
        path: str,
        parsed: Counter[str],
        *,
        expression: bool = False,
    ) -> None:
        self.text, self.start, self.end, self.path = text, start, end, path
        self._code = code
        indented = not expression and text[start] in " \t"
        self._opening = "(" if expression else "if 1:\n" if indented else ""
        source = (
            self._opening + _condensed(text, code, start, end) + ("\n)\n" if expression else "")
        )
        parsed[source] += 1
        try:
            self._parsed = tree_for(source, path, parsed[source])
        except (
            cst.ParserSyntaxError,
            cst.CSTValidationError,
            cst.CSTLogicError,
            UnicodeError,
        ) as error:
            cause = str(getattr(error, "message", error)).partition("\n")[0][:120]
            raise CannotAnalyse(f"LibCST cannot parse this code: {cause}", start) from error
        self._tree = self._parsed.root
        self.body: Sequence[cst.CSTNode] = self._tree.body
        if indented:
            self.body = cst.ensure_type(self.body[0], cst.If).body.body

    @property
    def root(self) -> cst.Module:
        return self._tree

    @property
    def expression(self) -> cst.BaseExpression:
        """The value of an expression, or of the assignment with which the fragment starts."""
        first = cst.ensure_type(self.body[0], cst.SimpleStatementLine).body[0]
        value = first.value if isinstance(first, cst.Expr | cst.Assign | cst.AnnAssign) else None
        return value or cst.Ellipsis()

    @cached_property
    def _layout(self) -> _Layout:
        return self._parsed.layout

    @cached_property
    def _visible_before(self) -> list[int]:
        counts = map(len, map("".join, map(str.split, self._layout.tokens)))
        return list(accumulate(counts, initial=-len("".join(self._opening.split()))))

    @cached_property
    def _visible_offsets(self) -> list[int]:
        runs = (found.span() for found in _VISIBLE.finditer(self.text, self.start, self.end))
        return [at for run in runs for at in range(*run) if self._code[at] != " "]

    def range(self, node: cst.CSTNode) -> Range:
        """Locate a node, without its parentheses, comments and blank lines.

        LibCST does not reproduce all whitespace, so nodes are placed by counting the other
        characters.
        """
        first, last = (self._visible_before[token] for token in self._layout.ranges[node])
        offsets = self._visible_offsets
        first, last = min(max(first, 0), len(offsets) - 1), min(last, len(offsets))
        return offsets[first], offsets[last - 1] + 1 if last > first else offsets[first]

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        parent = self._layout.parents.get(node)
        return None if node in self._top or parent is self._tree else parent

    @cached_property
    def _top(self) -> frozenset[cst.CSTNode]:
        return frozenset(self.body)

    def descendants(self, node: cst.CSTNode) -> Sequence[cst.CSTNode]:
        """List a node and all below it, in source order."""
        first, last = self._layout.subtrees[node]
        return self._layout.order[first:last]


class _Layout(CodegenState):
    """Notes tokens and parents while the code is generated, at a sixth of the metadata's cost."""

    def __init__(self) -> None:
        super().__init__(default_indent="    ", default_newline="\n")
        self.ranges: dict[cst.CSTNode, Range] = {}
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self.order: list[cst.CSTNode] = []
        self.subtrees: dict[cst.CSTNode, Range] = {}
        self._open: list[tuple[cst.CSTNode, int, int]] = []

    def before_codegen(self, node: cst.CSTNode) -> None:
        if self._open:
            self.parents[node] = self._open[-1][0]
        self._open.append((node, len(self.tokens), len(self.order)))
        self.order.append(node)

    def after_codegen(self, node: cst.CSTNode) -> None:
        _, first_token, index = self._open.pop()
        self.ranges.setdefault(node, (first_token, len(self.tokens)))
        self.subtrees[node] = (index, len(self.order))

    def pop_trailing_newline(self) -> None:
        """Keep the last token, which recorded ranges refer to."""

    @contextmanager
    def record_syntactic_position(
        self,
        node: cst.CSTNode,
        *,
        start_node: cst.CSTNode | None = None,
        end_node: cst.CSTNode | None = None,
    ) -> Iterator[None]:
        start = len(self.tokens)
        yield
        self.ranges[node] = (
            self.ranges[start_node][0] if start_node else start,
            self.ranges[end_node][1] if end_node else len(self.tokens),
        )


@cache
def with_subclasses(kinds: tuple[type, ...]) -> frozenset[type]:
    found = list(kinds)
    for kind in found:  # it grows
        found += kind.__subclasses__()
    return frozenset(found)


class Site(NamedTuple):
    """A node, with the fragment that can place it."""

    fragment: Fragment
    node: cst.CSTNode

    @property
    def range(self) -> Range:
        return self.fragment.range(self.node)

    @property
    def text(self) -> str:
        start, end = self.range
        return self.fragment.text[start:end]

    @property
    def parent(self) -> Site | None:
        parent = self.fragment.parent(self.node)
        return self.at(parent) if parent else None

    def at(self, node: cst.CSTNode) -> Site:
        """Return the site of another node in the same fragment."""
        return Site(self.fragment, node)

    def ancestors(self) -> Iterator[Site]:
        site = self.parent
        while site:
            yield site
            site = site.parent

    def enclosing(self, *kinds: type[cst.CSTNode]) -> Site | None:
        wanted = with_subclasses(kinds)
        return next((site for site in self.ancestors() if type(site.node) in wanted), None)

    @property
    def block(self) -> Site | None:
        return self.enclosing(cst.IndentedBlock, cst.SimpleStatementSuite)

    @property
    def simple_statements(self) -> list[cst.BaseSmallStatement]:
        return self.find(cst.BaseSmallStatement)  # type: ignore[type-abstract]

    def find(self, *kinds: type[Node]) -> list[Node]:
        """List the nodes of these kinds at or below this one, in source order."""
        wanted = with_subclasses(kinds)  # `isinstance` is slow on LibCST's abstract classes
        below = self.fragment.descendants(self.node)
        return cast("list[Node]", [node for node in below if type(node) in wanted])

    def contains(self, other: Site) -> bool:
        if self.fragment.path != other.fragment.path:
            return False
        return self.range[0] <= other.range[0] and other.range[1] <= self.range[1]


class Lifted(Site):
    """A call in the checked file, which stands for a place that it leads to in another file."""

    actual: Site


def lifted(call: Site, actual: Site) -> Lifted:
    site = Lifted(*call)
    site.actual = actual
    return site
