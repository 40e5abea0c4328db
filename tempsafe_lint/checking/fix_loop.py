"""The fix loop: apply fixes in rounds, and keep only what a second analysis confirms."""

import ast
import warnings
from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tempsafe_lint.checking.baseline import Entry
from tempsafe_lint.checking.documents import Checked, check_document
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import Edit, Finding, Span
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import EditError

MAX_ROUNDS = 100


def apply_fixes(
    checked: Checked, settings: Settings, unsafe: bool, old: Sequence[Entry] = ()
) -> Checked:
    """Fix the reported findings. Those whose fix had to be dropped come back without one."""
    return _Loop(checked, settings, unsafe, old).run()


class _Loop:
    def __init__(
        self, checked: Checked, settings: Settings, unsafe: bool, old: Sequence[Entry]
    ) -> None:
        self.current = checked
        # A result that cannot be analysed must not pass for a clean one.
        self.settings = settings._replace(codes=settings.codes | {CANNOT_ANALYSE})
        self.unsafe = unsafe
        self.old = old
        self.dropped: set[tuple[str, int]] = set()

    def run(self) -> Checked:
        for _ in range(MAX_ROUNDS):
            batch = _independent(
                finding
                for finding in self.current.reported
                if self.is_fixable(finding) and self.identity(finding) not in self.dropped
            )
            if not batch:
                break
            self.run_round(batch)
        reported = [
            finding._replace(fix=None) if self.is_fixable(finding) else finding
            for finding in self.current.reported
        ]
        return self.current._replace(reported=reported)

    def is_fixable(self, finding: Finding) -> bool:
        return finding.fix is not None and (finding.fix.safe or self.unsafe)

    def identity(self, finding: Finding) -> tuple[str, int]:
        return finding.code, self.current.document.offset(finding.span.start)

    def run_round(self, batch: list[Finding]) -> None:
        result = self.attempt(batch)
        if result is None:
            if culprits := self.culprits(batch):
                self.dropped.update(map(self.identity, culprits))
                return
            batch = batch[:1]  # they only fail together
            result = self.attempt(batch)
        if result is None:
            self.dropped.add(self.identity(batch[0]))
            return
        replacements = self.current.document.replacements(_edits(batch))
        self.dropped = {(code, _moved(offset, replacements)) for code, offset in self.dropped}
        self.current = result

    def culprits(self, failed: list[Finding]) -> list[Finding]:
        """Find the fixes that fail alone, by halving a batch that failed."""
        if len(failed) == 1:
            return failed
        halves = failed[: len(failed) // 2], failed[len(failed) // 2 :]
        return [bad for half in halves if not self.attempt(half) for bad in self.culprits(half)]

    def attempt(self, batch: list[Finding]) -> Checked | None:
        """The result of the batch, unless it is broken, keeps its findings or has new ones."""
        before = self.current
        try:
            document = before.document.edited(_edits(batch))
        except EditError:
            return None
        if not all(map(_keeps_syntax, before.document.units, document.units)):
            return None
        after = check_document(document, self.settings, self.old)
        fixed = _kinds(batch)
        if _kinds(after.found) - (_kinds(before.found) - fixed):
            return None
        if _kinds(after.reported) - (_kinds(before.reported) - fixed):
            return None  # a silenced finding was parted from its comment or its baseline entry
        return after


def _kinds(findings: list[Finding]) -> Counter[tuple[str, str]]:
    return Counter((finding.code, finding.scope) for finding in findings)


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


def _independent(findings: Iterable[Finding]) -> list[Finding]:
    """Choose fixes that can share a round.

    Two in one definition cannot, even when their edits lie apart: each picked its new names and
    its indentation without knowing of the other.
    """
    chosen: list[Finding] = []
    taken: set[Edit] = set()
    spans: list[Span] = []  # those of `taken`, in order
    scopes: set[str] = set()
    around: set[str] = set()  # `scopes`, and all that enclose them
    for finding in findings:
        enclosing = _enclosing(finding.scope)
        if finding.scope in around or not scopes.isdisjoint(enclosing):
            continue
        edits = [edit for edit in _own_edits(finding) if edit not in taken]
        if not any(_touches(edit.span, spans) for edit in edits):
            chosen.append(finding)
            scopes.add(finding.scope)
            around.update(enclosing)
            taken.update(edits)
            for edit in edits:
                insort(spans, edit.span)
    return chosen


def _enclosing(scope: str) -> list[str]:
    """The module, each definition on the way in, and `scope` itself."""
    names = scope.split(".")
    return [".".join(names[:depth]) for depth in range(len(names) + 1)]


def _touches(span: Span, others: list[Span]) -> bool:
    """Whether `span` meets one of `others`, which are sorted and do not overlap."""
    following = bisect_right(others, span.end, key=lambda other: other.start)
    return following > 0 and others[following - 1].end >= span.start


def _moved(offset: int, replacements: list[tuple[int, int, str]]) -> int:
    return offset + sum(len(new) - (end - at) for at, end, new in replacements if end <= offset)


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
