"""TMP002: find the codes in `# noqa` comments that silence nothing, and take them out."""

import io
import re
from collections.abc import Callable, Iterable

from tempsafe_lint.checking.noqa import CODE, Directive, by_line, directives
from tempsafe_lint.codes import CANNOT_ANALYSE, RULE_NAMES, UNUSED_NOQA
from tempsafe_lint.findings import UNSAFE, Analysis, Edit, Finding, Fix, Position, Span
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module

_Codes = list[re.Match[str]]
_Unused = dict[Directive, _Codes]


def unused_noqa(
    text: str, settings: Settings, analysis: Analysis, analyse: Callable[[Settings], Analysis]
) -> list[Finding]:
    """One finding for each directive with such codes. `analysis` is that of `text`."""
    if "noqa" not in text.lower():
        return []
    rows = io.StringIO(text, newline=None).readlines()
    unused = {
        directive: [code for code in _codes(directive) if _has_run(code[0].upper(), settings)]
        for directive in directives(rows, len(rows), guess=False)
    }
    module = Module(text)
    starts = [0, *(found.end() for found in re.finditer("\n", module.text))]  # by line number

    def scope_at(line: int) -> str:
        definition = module.outline.definition_at(starts[line])
        return definition.dotted_name if definition else ""

    unused = _still_unused(unused, analysis, scope_at)
    if unused and (not settings.strict or CANNOT_ANALYSE not in settings.codes):
        # The comment may be there for a wider form, or the failure may have been ignored.
        widest = settings._replace(strict=True, codes=settings.codes | {CANNOT_ANALYSE})
        unused = _still_unused(unused, analyse(widest), scope_at)
    return [
        _finding(directive, codes, rows, settings, scope_at(directive.line))
        for directive, codes in unused.items()
    ]


def _codes(directive: Directive) -> _Codes:
    """The listed codes, without a reason that only looks like one: `# noqa: TMP501 py38 only`."""
    row = directive.match.string
    codes = list(CODE.finditer(row, *directive.match.span(1))) if directive.match[1] else []
    while len(codes) > 1 and not (
        codes[-1][0].isupper()
        or codes[-1][0].startswith("tmp")
        or "," in row[codes[-2].end() : codes[-1].start()]
    ):
        codes.pop()
    return codes


def _has_run(prefix: str, settings: Settings) -> bool:
    """Whether a code is ours, and every rule that it stands for is on."""
    meant = {code for code in RULE_NAMES if code.startswith(prefix)}
    return prefix.rstrip("0123456789") == "TMP" and meant <= settings.codes - {UNUSED_NOQA}


def _still_unused(unused: _Unused, analysis: Analysis, scope_at: Callable[[int], str]) -> _Unused:
    """Drop the codes that an analysis shows to be in use, or that it cannot speak for."""
    if any(finding.code == CANNOT_ANALYSE for finding in analysis.findings):
        return {}
    covering = by_line(unused)
    needed: dict[Directive, set[str]] = {directive: set() for directive in unused}
    for finding in (*analysis.findings, *analysis.waiting):
        for key in (None, finding.span.start.line):
            for directive in covering.get(key, ()):
                needed[directive].add(finding.code)
    cut_short = {cut.scope.partition(".")[0] for cut in analysis.cut_short}
    left = {}
    for directive, codes in unused.items():
        codes = [code for code in codes if not _stands_for_any(code[0], needed[directive])]
        if codes and not (
            cut_short
            and (not directive.covers or scope_at(directive.line).partition(".")[0] in cut_short)
        ):
            left[directive] = codes
    return left


def _stands_for_any(prefix: str, codes: Iterable[str]) -> bool:
    return any(code.startswith(prefix.upper()) for code in codes)


def _finding(
    directive: Directive, unused: _Codes, rows: list[str], settings: Settings, scope: str
) -> Finding:
    names = ", ".join(f"`{code[0]}`" for code in unused)
    verb = "silences" if len(unused) == 1 else "silence"
    fix = None
    if UNUSED_NOQA not in settings.unfixable:
        is_safe = UNUSED_NOQA not in settings.unsafe_fixes
        message = f"remove {names}{'' if is_safe else f'{UNSAFE}the settings say so'}"
        fix = Fix(message, (_removal(directive, unused, rows),), is_safe)
    return Finding(
        UNUSED_NOQA,
        f"{names} {verb} nothing {'here' if directive.covers else 'in this file'}",
        _span(directive.line, unused[0].start(), unused[-1].end()),
        "The comment misleads a reader, and would hide a new finding.",
        f"remove {names} from the comment",
        fix=fix,
        scope=scope,
    )


def _removal(directive: Directive, unused: _Codes, rows: list[str]) -> Edit:
    """Take out the codes, and with the last of them the `noqa`, which alone would silence all."""
    row, line, codes = directive.match.string, directive.line, _codes(directive)
    gone = {code.start() for code in unused}
    if kept := [number for number, code in enumerate(codes) if code.start() not in gone]:
        parts = [row[codes[number].start() : codes[number + 1].start()] for number in kept[:-1]]
        span = _span(line, codes[0].start(), codes[-1].end())
        return Edit(span, "".join(parts) + codes[kept[-1]][0])
    start = directive.match.start()
    if rest := row[codes[-1].end() :].lstrip(", \t"):
        return Edit(_span(line, start, len(row) - len(rest)), "" if rest[0] == "#" else "# ")
    before = row[:start].rstrip()
    ends_a_continuation = line > 1 and rows[line - 2].endswith(
        "\\\n"
    )  # then its line end must stay
    if before or ends_a_continuation:
        return Edit(_span(line, len(before), len(row)), "")
    return Edit(Span(Position(line, 1), Position(line + 1, 1)), "")


def _span(line: int, start: int, end: int) -> Span:
    return Span(Position(line, start + 1), Position(line, end + 1))
