"""The fix loop: apply fixes in rounds, and offer only those that have been tried."""

from __future__ import annotations

from collections.abc import Sequence

from tempsafe_lint.checking.baseline import Entry
from tempsafe_lint.checking.documents import Checked, check_document
from tempsafe_lint.checking.trials import Trial, independent
from tempsafe_lint.settings import Settings

MAX_ROUNDS = 100
MOST_OVERLAPS = 8
"""How many fixes on the same lines are tried in order to show them. Each costs an analysis."""


def offer_fixes(checked: Checked, settings: Settings, old: Sequence[Entry] = ()) -> Checked:
    """Take away from the reported findings the fixes that `--fix` would drop."""
    pending = [finding for finding in checked.reported if finding.fix]
    if not pending:
        return checked
    trial, passed = Trial(checked, settings, old), set()
    for _ in range(MOST_OVERLAPS):
        batch = independent(pending, checked.document)
        passed.update(trial.passing(batch)[0])
        tried = set(batch)
        pending = [finding for finding in pending if finding not in tried]
    reported = [found if found in passed else found.but(fix=None) for found in checked.reported]
    return checked._replace(reported=reported)


def apply_fixes(
    checked: Checked, settings: Settings, unsafe: bool, old: Sequence[Entry] = ()
) -> Checked:
    """Fix the reported findings. Those that are left have only fixes that were not allowed."""
    for _ in range(MAX_ROUNDS):
        if not (result := _round(checked, settings, unsafe, old)):
            break
        checked = result
    return offer_fixes(checked, settings, old)


def _round(
    checked: Checked, settings: Settings, unsafe: bool, old: Sequence[Entry]
) -> Checked | None:
    """Apply as many fixes as do not overlap, safe ones first. Give None if none passes."""
    allowed = (f for f in checked.reported if f.fix and (f.fix.safe or unsafe))
    pending = sorted(allowed, key=lambda finding: not (finding.fix and finding.fix.safe))
    trial = Trial(checked, settings, old) if pending else None
    while trial and pending:
        batch = independent(pending, checked.document)
        has_all_rules = trial.settings == settings
        if result := trial.passing(batch, fixes=has_all_rules)[1]:
            return result if has_all_rules else check_document(result.document, settings, old)
        tried = set(batch)
        pending = [finding for finding in pending if finding not in tried]
    return None
