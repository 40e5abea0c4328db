"""Gather the doubts about all the edits of a fix."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import Editor
from tempsafe_lint.fixes.safety import (
    calls,
    coverage,
    deletions,
    releases,
    removals,
    renames,
    unknown_code,
    working_directory,
)
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence
from tempsafe_lint.flow.domain.events import Trace


def _of_unprovable(change: changes.Unprovable, evidence: Evidence) -> Doubts:
    yield change.risk


_DOUBTS: dict[type, Callable[[Any, Evidence], Doubts]] = {
    changes.Unprovable: _of_unprovable,
    changes.AddedCall: calls.of_added_call,
    changes.Conversion: calls.of_conversion,
    changes.Hoisting: calls.of_hoisting,
    changes.Replacement: renames.of_replacement,
    changes.Release: releases.of_release,
    changes.RemovalAfterClose: removals.of_removal_after_close,
    changes.EarlierEnd: removals.of_earlier_end,
    changes.NewDeletion: deletions.of_new_deletion,
    changes.RestoredDirectory: working_directory.of_restored_directory,
}


def risk_of(editor: Editor, trace: Trace) -> str:
    """Say what a fix may change, or give "" if it is safe."""
    evidence = Evidence(editor.index, trace, editor.scope)
    assert editor.changes, "a builder must describe its edits"
    doubts = [
        doubt for change in editor.changes for doubt in _DOUBTS[type(change)](change, evidence)
    ]
    if not trace.is_complete:
        doubts.append("the function was analysed only in part")
    if editor.scope.reflects:
        doubts.append("the function may look at its own variables")
    general = coverage.of_unread_code(evidence), unknown_code.of_surroundings(evidence)
    return next(chain(doubts, *general), "")
