"""The work on one text, which runs in a child process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tempsafe_lint.checking import own_process
from tempsafe_lint.checking.baseline import Entry
from tempsafe_lint.checking.documents import check_document
from tempsafe_lint.checking.fix_loop import apply_fixes, offer_fixes
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import Finding
from tempsafe_lint.report.file_report import report_failure
from tempsafe_lint.server.inputs import NO_INPUTS, Inputs, have_changed, inputs_of
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import SourceFile, UnreadableError, decode


class Job(NamedTuple):
    text: str
    settings: Settings
    baseline: tuple[Entry, ...] = ()


class Outcome(NamedTuple):
    findings: list[Finding]
    """Without their fixes, which take further analyses to try."""
    inputs: Inputs = NO_INPUTS
    is_broken: bool = False
    """Whether the text could not be analysed."""


class _Runs:
    """Keeps what is known of other modules from one edit to the next, until one changes."""

    def __init__(self) -> None:
        self._number = 0
        self._asked_for = 0
        self._inputs = NO_INPUTS

    @contextmanager
    def current(self, settings: Settings) -> Iterator[Settings]:
        own_process.speed_up()
        own_process.keep_trees()
        if settings.run != self._asked_for or have_changed([self._inputs])[0]:
            self._number, self._asked_for, self._inputs = self._number + 1, settings.run, NO_INPUTS
        settings = settings._replace(run=self._number)
        try:
            yield settings
        finally:
            self._inputs = self._inputs.joined(inputs_of(settings))


_RUNS = _Runs()


def warm_up() -> None:
    """Load LibCST and the rules before the first file needs them."""
    check(Job("import tempfile\n\n\ndef name():\n    return tempfile.mktemp()\n", Settings()))


def check(job: Job) -> Outcome:
    try:
        document = _as_saved(job.text)
    except UnreadableError as error:
        is_hidden = Entry(CANNOT_ANALYSE, "", "", str(error)) in job.baseline
        is_shown = CANNOT_ANALYSE in job.settings.codes and not is_hidden
        findings = report_failure(job.settings.path, str(error), error.position).findings
        return Outcome(findings if is_shown else [], is_broken=True)
    with _RUNS.current(job.settings) as settings:
        checked = check_document(document, settings, job.baseline, fixes=False)
        is_broken = any(finding.code == CANNOT_ANALYSE for finding in checked.found)
        return Outcome(checked.reported, inputs_of(settings), is_broken)


def with_fixes(job: Job) -> list[Finding]:
    """Give the findings with the fixes that pass their trial."""
    with _RUNS.current(job.settings) as settings:
        checked = check_document(_as_saved(job.text), settings, job.baseline)
        return offer_fixes(checked, settings, job.baseline).reported


def fixed_text(job: Job) -> str:
    """Give what `--fix` makes of the text, with only the safe fixes."""
    with _RUNS.current(job.settings) as settings:
        checked = check_document(_as_saved(job.text), settings, job.baseline)
        return apply_fixes(checked, settings, False, job.baseline).document.text


def _as_saved(text: str) -> SourceFile:
    """Give the file that the text will be, so that no fix goes against its coding line."""
    encoding = decode(text.encode("ascii", "replace")).encoding
    try:
        return SourceFile(text.encode(encoding), text, encoding)
    except UnicodeError:
        raise UnreadableError(f"the text cannot be saved as {encoding}") from None
