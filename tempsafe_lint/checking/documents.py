"""What every front end does with a document: analyse it, and leave out what is silenced."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tempsafe_lint.checking import baseline, noqa
from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.checking.unused_noqa import unused_noqa
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import CutShort, Finding, Harm, Span
from tempsafe_lint.project.gate import borrowed_by
from tempsafe_lint.settings import Settings
from tempsafe_lint.severity import is_at_least
from tempsafe_lint.source.decoding import Document
from tempsafe_lint.source.required_python import for_script
from tempsafe_lint.source.scan import has_trigger_word


class Checked(NamedTuple):
    """A document with its findings."""

    document: Document
    found: list[Finding]
    """All that the analysis found."""
    reported: list[Finding]
    """Those that no `# noqa`, baseline or `min-severity` silences."""
    hidden: int
    """How many more the baseline alone silences."""
    cut_short: tuple[CutShort, ...]
    harms: frozenset[Harm]
    waiting: tuple[Finding, ...]
    unmatched: int = 0
    """How many entries of the baseline match no finding, though their rules ran."""
    rows_matched: frozenset[str] = frozenset()


def check_document(
    document: Document,
    settings: Settings,
    old: Sequence[baseline.Entry] = (),
    parses: bool = False,
    *,
    fixes: bool = True,
) -> Checked:
    """Analyse a document. Its fixes are shown only once `fix_loop.offer_fixes` has tried them."""
    text, settings = document.text, for_script(settings, document.text)
    analysis = analyse(text, settings, parses, fixes=fixes)
    failures = _broken_cells(document, settings)
    findings = analysis.findings + failures
    if settings.reports_unused_noqa and not document.unreadable:
        again = partial(analyse, text, parses=parses, fixes=False)
        findings += unused_noqa(text, settings, analysis, again)
    found = [
        finding.but(fix=None)
        if finding.fix and not (fixes and document.can_edit(finding.fix.edits))
        else finding
        for finding in sorted(findings, key=lambda finding: (finding.span, finding.code))
    ]
    wanted = noqa.not_silenced(found, text)
    new = baseline.new_findings(wanted, document, old) if old else wanted
    reported = _shown(new, settings)
    was_analysed = all(finding.code != CANNOT_ANALYSE for finding in found)
    matched = len(wanted) - len(new)
    return Checked(
        document,
        found,
        reported,
        len(_shown(wanted, settings)) - len(reported),
        analysis.cut_short,
        analysis.harms,
        analysis.waiting,
        baseline.count_expected(old, settings) - matched if was_analysed else 0,
        analysis.rows_matched,
    )


def _broken_cells(document: Document, settings: Settings) -> list[Finding]:
    """As with a file, a notebook with no temp-file code is not ours to complain of."""
    if not document.unreadable or CANNOT_ANALYSE not in settings.codes:
        return []
    data = "".join(document.lines).encode(errors="replace")
    if not (has_trigger_word(data, settings) or borrowed_by(data, settings)):
        return []
    return [
        Finding(CANNOT_ANALYSE, str(error), Span(error.position, error.position))
        for error in document.unreadable
    ]


def _shown(findings: list[Finding], settings: Settings) -> list[Finding]:
    return [found for found in findings if is_at_least(found.severity, settings.min_severity)]
