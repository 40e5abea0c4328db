"""Break the lines that a fix has made too long, where Black and Ruff's formatter would.

It knows their common cases only. A line that it cannot break so stays as it is.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import pairwise

from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.source.decoding import splice
from tempsafe_lint.source.masking import mask

Replacement = tuple[int, int, str]

_USUAL_LIMITS = (88, 100, 120)
_NEAR = 2_000
_STEP = " " * 4
_PRAGMA = re.compile(r"# ?(?:noqa|type:|pylint|pyright|nosec|fmt:)", re.IGNORECASE)
_OPERATORS = [
    re.compile(pattern)
    for pattern in (
        r" (?=for |async for )",
        r" (?=if |else )",
        r" (?=or )",
        r" (?=and )",
        r" (?=(?:[=!<>]=|[<>]|is|in|not in) )",
        r" (?=[-+] )",
        r" (?=(?:[*/%@]|//) )",
    )
]
_BEFORE_THE_VALUE = re.compile(
    r"\s*(?:(?:return|assert|if|elif|while|with) |[^=(]*?(?:\([ ]*\))? [-+|]?= )?"
)


@memoized
def line_limit(index: ModuleIndex, _: None) -> int:
    """Give the formatter's limit: the project's setting, or the least usual one that is kept."""
    if index.settings.line_length:
        return index.settings.line_length
    lines = (line.rstrip() for line in index.module.code.split("\n"))
    longest = max((len(line) for line in lines if line.strip('", ').count(",")), default=0)
    return next((limit for limit in _USUAL_LIMITS if longest <= limit), sys.maxsize)


def within_limit(index: ModuleIndex, edits: list[Replacement]) -> Iterator[Replacement]:
    """Pass sorted edits on, but make one of all those on a line that has to be broken."""
    text, code, limit = index.module.text, index.module.code, line_limit(index, None)
    for start, end, own in _by_lines(text, edits):
        new = splice(text[start:end], [(a - start, b - start, content) for a, b, content in own])
        lines = new.split("\n")
        was_short = all(len(line) <= limit for line in text[start:end].split("\n"))
        is_in_a_string = code[start - 1] != "\n" or code[end : end + 1] not in ("\n", "")
        if (
            all(len(line) <= limit and not _has_magic_comma(line) for line in lines)
            or not was_short
            or is_in_a_string
            or _is_left_unformatted(index, start)
            or "\t" in new
            or '"""' in new
            or "'''" in new
        ):
            yield from own
            continue
        function = index.module.outline.definition_at(start)
        first = (
            function.start
            if function
            else (index.module.outline.statement_at(start) or (start,))[0]
        )
        depth = code.count("(", first, start) - code.count(")", first, start)
        broken = []
        ends = [
            code[max(0, start - _NEAR) : start].rstrip()[-1:],
            *(mask(f" {line}").rstrip()[-1:] for line in lines),
        ]
        starts = [
            *(mask(f" {line}").lstrip()[:1] for line in lines),
            code[end : end + _NEAR].lstrip()[:1],
        ]
        for number, line in enumerate(lines):
            # Only whole elements may be split and get a comma: `"a"` above `"b"` is one string.
            is_whole = ends[number] in "(," and (
                ends[number + 1] == "," or starts[number + 1] == ")"
            )
            broken += (
                _broken(line, limit, in_brackets=depth > 0) if is_whole or depth <= 0 else [line]
            )
            depth += mask(f" {line}").count("(") - mask(f" {line}").count(")")
        yield start, end, "\n".join(broken)


def _is_left_unformatted(index: ModuleIndex, offset: int) -> bool:
    """Whether `# fmt: off` is in force, or the function has a statement with `# fmt: skip`."""
    text, function = index.module.text, index.module.outline.definition_at(offset)
    end = function.end if function else index.module.outline.line_end(offset)
    return (
        text.rfind("# fmt: off", 0, offset) > text.rfind("# fmt: on", 0, offset)
        or text.find(")  # fmt: skip", offset, end) >= 0
    )


def _by_lines(text: str, edits: list[Replacement]) -> list[tuple[int, int, list[Replacement]]]:
    """Group the edits that share a line, and give the whole lines that each group touches."""
    groups: list[tuple[int, int, list[Replacement]]] = []
    for edit in edits:
        start, end = text.rfind("\n", 0, edit[0]) + 1, text.find("\n", min(edit[1], len(text) - 1))
        if groups and start <= groups[-1][1]:
            start, _, earlier = groups.pop()
            groups.append((start, max(end, edit[1]), [*earlier, edit]))
        else:
            groups.append((start, max(end, edit[1]), [edit]))
    return groups


def _has_magic_comma(line: str) -> bool:
    return ",)" in line and bool(re.search(r"[\w)]\([^()]*,\)", mask(f" {line}")))


def _top_level(code: str) -> str:
    """Blank what is inside brackets."""
    depth, kept = 0, []
    for character in code:
        depth -= character == ")"
        kept.append("_" if depth > 0 else character)
        depth += character == "("
    return "".join(kept)


def _broken(line: str, limit: int, *, in_brackets: bool) -> list[str]:
    code = mask(f" {line}")[1:]
    if (comment := line[len(code.rstrip()) :]).startswith("  #") and not _PRAGMA.search(comment):
        return _with_a_comment(line.removesuffix(comment), comment, limit, in_brackets)
    is_whole = code.count("(") == code.count(")") and code.find("(") <= code.find(")")
    if (
        (len(line) <= limit and not _has_magic_comma(line))
        or not is_whole
        or code.rstrip() != code
        or line.endswith("\\")
        or "lambda" in code
    ):
        return [line]
    indent, top = line[: len(line) - len(line.lstrip())], _top_level(code)
    if in_brackets:
        commas = [] if " for " in top else [hit.end() for hit in re.finditer(", ", top)]
        operators = next(
            filter(None, ([hit.end() for hit in p.finditer(top, len(indent))] for p in _OPERATORS)),
            [],
        )
        if cuts := commas or operators:
            parts = [line[a:b].strip() for a, b in pairwise([0, *cuts, len(line)])]
            parts[-1] += "," if commas and not parts[-1].endswith(",") else ""
            return [
                done for part in parts for done in _broken(indent + part, limit, in_brackets=True)
            ]
    return _at_a_bracket(line, top, indent, limit, may_add_one=not in_brackets)


def _with_a_comment(line: str, comment: str, limit: int, in_brackets: bool) -> list[str]:
    """A comment counts towards the length of its line, and ends the last of the new ones."""
    if len(line + comment) <= limit or in_brackets or not re.search(r"\)(?: as \w+)?:?$", line):
        return [line + comment]
    top, indent = _top_level(mask(f" {line}")[1:]), line[: len(line) - len(line.lstrip())]
    *lines, last = _at_a_bracket(line, top, indent, limit, may_add_one=True)
    return [*lines, last + comment]


def _at_a_bracket(line: str, top: str, indent: str, limit: int, *, may_add_one: bool) -> list[str]:
    """Break at the last bracket before which the line fits, or else put the value in new ones."""
    lead = _BEFORE_THE_VALUE.match(top)
    start, end = lead.end() if lead else len(indent), len(line.removesuffix(":"))
    operators = next(filter(None, (pattern.findall(top, start) for pattern in _OPERATORS)), [])
    brackets = [
        hit.span() for hit in re.finditer(r"(?<=\()_+(?=\))", top) if start < hit.start() <= limit
    ]
    can_add_one = may_add_one and start > len(indent) and not top.startswith("with ", len(indent))
    needs_one = len(operators) > 1 or not brackets or (operators and top[end - 1] != ")")
    if can_add_one and needs_one and "," not in top[start:]:
        inner = _broken(indent + _STEP + line[start:end], limit, in_brackets=True)
        return (
            [f"{line[:start]}(", *inner, f"{indent}){line[end:]}"]
            if operators or len(inner[0]) <= limit
            else [line]
        )
    if not brackets:
        return [line]
    first, last = brackets[-1]
    content = indent + _STEP + line[first:last]
    inside = _top_level(mask(f" {content}"))
    is_a_literal = (
        not re.match(r"[\w)\]]", line[first - 2]) and ", " in inside and " for " not in inside
    )
    explodes = content.endswith(",") or is_a_literal
    inner = _exploded(content, limit) if explodes else _broken(content, limit, in_brackets=True)
    return [line[:first], *inner, indent + line[last:]]


def _exploded(content: str, limit: int) -> list[str]:
    indent = content[: len(content) - len(content.lstrip())]
    cuts = [hit.end() for hit in re.finditer(", ", _top_level(mask(f" {content}")[1:]))]
    parts = (content[a:b].strip().removesuffix(",") for a, b in pairwise([0, *cuts, len(content)]))
    return [done for part in parts for done in _broken(f"{indent}{part},", limit, in_brackets=True)]
