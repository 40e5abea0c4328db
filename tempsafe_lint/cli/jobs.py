"""The work on one file. It reads, but never writes: a worker may be killed at any moment."""

import contextlib
from typing import TYPE_CHECKING, NamedTuple

from tempsafe_lint.checking import own_process
from tempsafe_lint.checking.baseline import Entry, entry_for
from tempsafe_lint.checking.relevance import needs_checking
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import CutShort
from tempsafe_lint.report.file_report import FileReport, report_failure, report_on
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import Document, UnreadableError
from tempsafe_lint.source.loading import is_relevant, load_if_relevant, read

if TYPE_CHECKING:
    from tempsafe_lint.checking.documents import Checked


class Job(NamedTuple):
    path: str
    settings: Settings
    fix: bool = False
    unsafe: bool = False
    baseline: tuple[Entry, ...] = ()
    data: bytes | None = None
    """The content, when it came from standard input."""
    shows_fixes: bool = True
    """Whether the output says anything of fixes. Trying them costs a second analysis."""

    def content(self) -> bytes:
        return read(self.path) if self.data is None else self.data

    def matters(self, data: bytes) -> bool:
        return needs_checking(data, self.settings)

    def document(self) -> Document | None:
        return load_if_relevant(self.path, self.content(), self.matters)


class Repair(NamedTuple):
    """What a file would be once fixed."""

    old: bytes
    new: bytes
    report: FileReport


class Outcome(NamedTuple):
    report: FileReport
    """The findings in the file as it is."""
    entries: tuple[Entry, ...] = ()
    """The same, as a baseline would record them."""
    repair: Repair | None = None
    hidden: int = 0
    """How many more findings the baseline accounts for."""
    cut_short: tuple[CutShort, ...] = ()
    unmatched: int = 0
    """How many of the file's entries in the baseline match nothing."""
    rows_matched: frozenset[str] = frozenset()
    """The names in the project's own rows that a call has matched."""


def sift(jobs: list[Job]) -> dict[int, int]:
    """The index and the size of each job that `examine` may have something to say about."""
    sizes = {}
    for index, job in enumerate(jobs):
        try:
            if is_relevant(job.path, data := job.content(), job.matters):
                sizes[index] = len(data)
        except Exception:  # it will come up again there, and be reported for this file alone
            sizes[index] = 0
    return sizes


def warm_up() -> None:
    """Load what `examine` needs, LibCST included, so that forked workers have it already."""
    sample = b"import tempfile\n\n\ndef name():\n    return tempfile.mktemp()\n"
    with contextlib.suppress(Exception):  # the workers will meet it too, and name the file
        examine(Job("sample.py", Settings(), data=sample))


def examine(job: Job) -> Outcome | None:
    from tempsafe_lint.checking.documents import check_document

    try:
        document = job.document()
    except UnreadableError as error:
        report = report_failure(job.path, str(error), error.position)
        entry = Entry(CANNOT_ANALYSE, "", "", str(error))
        if CANNOT_ANALYSE not in job.settings.codes:
            return Outcome(report._replace(findings=[]))
        if entry in job.baseline:
            return Outcome(report._replace(findings=[]), hidden=1)
        return Outcome(report, (entry,))
    if document is None:
        return None
    own_process.speed_up()
    checked = check_document(document, job.settings, job.baseline, fixes=job.fix or job.shows_fixes)
    if not (checked.reported or job.baseline or checked.cut_short or checked.rows_matched):
        return None
    return _outcome(job, checked)._replace(
        cut_short=checked.cut_short, unmatched=checked.unmatched, rows_matched=checked.rows_matched
    )


def _outcome(job: Job, checked: "Checked") -> Outcome:
    from tempsafe_lint.checking.fix_loop import apply_fixes, offer_fixes

    document, hidden = checked.document, checked.hidden
    if not job.fix:
        checked = offer_fixes(checked, job.settings, job.baseline)
    report = report_on(job.path, document, checked.reported)
    if not job.fix or not checked.reported:
        entries = tuple(entry_for(finding, document) for finding in checked.reported)
        return Outcome(report, entries, hidden=hidden)

    fixed = apply_fixes(checked, job.settings, job.unsafe, job.baseline)
    after = report_on(job.path, fixed.document, fixed.reported)
    if fixed.document is document:
        return Outcome(after, hidden=hidden)
    # Should the file not be written, its old findings are shown, whose fixes were not all tried.
    untried = report._replace(findings=[found.but(fix=None) for found in report.findings])
    return Outcome(untried, repair=Repair(document.data, fixed.document.data, after), hidden=hidden)
