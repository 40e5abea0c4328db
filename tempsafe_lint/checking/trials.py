"""Try fixes on a copy of the document, and tell which of them pass."""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate

from tempsafe_lint.checking.baseline import Entry
from tempsafe_lint.checking.documents import Checked, check_document
from tempsafe_lint.codes import RULE_NAMES, UNUSED_NOQA
from tempsafe_lint.findings import Edit, Finding, Position, Span
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import Document, EditError

_ALL_CODES = frozenset(RULE_NAMES)
_IMPORTS = re.compile(r"(?:(?:import|from) [\w., ]+[\r\n]+)+")


class Trial:
    """Judges batches of fixes against one state of a document, with all rules switched on."""

    def __init__(self, checked: Checked, settings: Settings, old: Sequence[Entry]) -> None:
        self.document, self.old = checked.document, old
        self.settings = settings._replace(codes=_ALL_CODES)
        has_all = settings.codes == _ALL_CODES
        self.before = (
            checked if has_all else check_document(self.document, self.settings, old, fixes=False)
        )

    def passing(
        self, batch: list[Finding], *, fixes: bool = False
    ) -> tuple[list[Finding], Checked | None]:
        """Give the fixes of a batch that pass together, and the result of applying them."""
        while batch:
            result, culprits = self._attempt(batch, fixes)
            if result:
                return batch, result
            if culprits or len(batch) == 1:
                batch = [finding for finding in batch if culprits and finding not in culprits]
                continue
            middle = len(batch) // 2
            good = self.passing(batch[:middle])[0] + self.passing(batch[middle:])[0]
            batch = good if len(good) < len(batch) else batch[:middle]  # they fail only together
        return [], None

    def _attempt(self, batch: list[Finding], fixes: bool) -> tuple[Checked | None, set[Finding]]:
        """Apply a batch. If that fails, name the fixes that are plainly to blame."""
        before, edits = self.before, _edits(batch)
        try:
            document = self.document.edited(edits)
        except EditError:
            return None, set()
        if not all(map(_keeps_syntax, self.document.units, document.units)):
            return None, set()
        after = check_document(document, self.settings, self.old, parses=True, fixes=fixes)
        fixed = _kinds(batch)
        # A silenced finding may be parted from its comment or its baseline entry.
        extra = _kinds(after.found) - (_kinds(before.found) - fixed)
        extra += _kinds(after.reported) - (_kinds(before.reported) - fixed)
        extra -= _kinds([*before.waiting, *before.waiting])  # once for each of those two counts
        harmed = {harm.scope for harm in after.harms - before.harms}
        if not extra and not harmed:
            return after, set()
        scopes = Counter(finding.scope for finding in batch)
        failed = {scope for _, scope in extra}
        outermost = Counter(finding.scope.partition(".")[0] for finding in batch)
        failed.update(
            scope
            for scope in scopes
            if scope.partition(".")[0] in harmed and outermost[scope.partition(".")[0]] == 1
        )
        alone = {
            finding for finding in batch if finding.scope in failed and scopes[finding.scope] == 1
        }
        return None, alone | self._beside(batch, edits, after, extra)

    def _beside(
        self,
        batch: list[Finding],
        edits: list[Edit],
        after: Checked,
        extra: Counter[tuple[str, str]],
    ) -> set[Finding]:
        """Find the fixes whose own finding is still there, or on whose lines a new one is."""
        replacements = self.document.replacements(edits)
        ends = [end for _, end, _ in replacements]
        shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in replacements)]

        def moved(position: Position) -> int:
            offset = self.document.offset(position)
            return offset + shifts[bisect_right(ends, offset)]

        fixed = set(batch)
        stayed = {(f.code, moved(f.span.start)) for f in self.before.found if f not in fixed}
        offsets = (
            after.document.offset(f.span.start)
            for f in after.found
            if (f.code, f.scope) in extra
            and (f.code, after.document.offset(f.span.start)) not in stayed
        )
        unwanted = sorted(offsets)
        found = set()
        for finding in batch:
            start, end = extent(finding, self.document)
            start, end = min(start, finding.span.start), max(end, finding.span.end)
            line = Position(start.line, 1)
            first = self.document.offset(line)
            first += shifts[bisect_left(ends, first)]
            if bisect_left(unwanted, first) < bisect_right(unwanted, moved(end)):
                found.add(finding)
        return found


def extent(finding: Finding, document: Document) -> Span:
    """Give the stretch from a fix's first edit to its last, without the imports that it adds."""
    spans = [edit.span for edit in _own_edits(finding) if not _is_an_import(edit, document)]
    return Span(spans[0].start, spans[-1].end) if spans else finding.span


def _is_an_import(edit: Edit, document: Document) -> bool:
    start, end = edit.span
    line = edit.content if start.column == 1 else document.lines[start.line - 1]
    return start == end and bool(_IMPORTS.fullmatch(line))


def independent(findings: Iterable[Finding], document: Document) -> list[Finding]:
    """Choose fixes that do not overlap, and so can be applied together."""
    chosen: list[Finding] = []
    spans: list[Span] = []  # in order
    for finding in findings:
        span = extent(finding, document)
        following = bisect_right(spans, span.end, key=lambda other: other.start)
        if following == 0 or spans[following - 1].end < span.start:
            chosen.append(finding)
            insort(spans, span)
    return chosen


def _kinds(findings: list[Finding]) -> Counter[tuple[str, str]]:
    """A fix is no worse for leaving a `# noqa` with nothing to silence."""
    return Counter((found.code, found.scope) for found in findings if found.code != UNUSED_NOQA)


def _edits(batch: list[Finding]) -> list[Edit]:
    """The batch's edits in order. One that several fixes share, such as an import, comes once."""
    edits: list[Edit] = []
    earlier: set[Edit] = set()
    for own in map(_own_edits, batch):
        edits += [edit for edit in own if edit not in earlier]
        earlier.update(own)
    return sorted(edits, key=lambda edit: edit.span)


def _own_edits(finding: Finding) -> tuple[Edit, ...]:
    return finding.fix.edits if finding.fix else ()


def _keeps_syntax(before: str, after: str) -> bool:
    """Whether the strictest reader that accepts `before` accepts `after` too."""
    if before == after:
        return True
    for read in (_compile, partial(_compile, flags=ast.PyCF_ONLY_AST), _parse_newer_syntax):
        if _accepts(read, after):
            return True
        if _accepts(read, before):
            break
    return False


def _accepts(read: Callable[[str], None], text: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            read(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _compile(text: str, flags: int = 0) -> None:
    compile(text, "<fixed>", "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def _parse_newer_syntax(text: str) -> None:
    import libcst

    try:
        libcst.parse_module(text)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError) as error:
        raise SyntaxError(str(error)) from error
