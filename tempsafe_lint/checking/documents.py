"""What every front end does with a document: analyse it, and leave out what is silenced."""

from collections.abc import Sequence
from typing import NamedTuple

from tempsafe_lint.checking import baseline, noqa
from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.findings import CutShort, Finding, Harm
from tempsafe_lint.settings import Settings
from tempsafe_lint.severity import is_at_least
from tempsafe_lint.source.decoding import Document
from tempsafe_lint.source.required_python import for_script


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


def check_document(
    document: Document,
    settings: Settings,
    old: Sequence[baseline.Entry] = (),
    parses: bool = False,
    *,
    fixes: bool = True,
) -> Checked:
    """Analyse a document. Its fixes are shown only once `fix_loop.offer_fixes` has tried them."""
    analysis = analyse(document.text, for_script(settings, document.text), parses, fixes=fixes)
    found = [
        finding.but(fix=None)
        if finding.fix and not document.can_edit(finding.fix.edits)
        else finding
        for finding in analysis.findings
    ]
    wanted = noqa.not_silenced(found, document.text)
    reported = baseline.new_findings(wanted, document, old) if old else wanted
    wanted = _shown(wanted, settings)
    reported = _shown(reported, settings)
    return Checked(
        document,
        found,
        reported,
        len(wanted) - len(reported),
        analysis.cut_short,
        analysis.harms,
        analysis.waiting,
    )


def _shown(findings: list[Finding], settings: Settings) -> list[Finding]:
    return [found for found in findings if is_at_least(found.severity, settings.min_severity)]
