"""What a trace shows that no fix may add to: deletions, and uses of what is closed."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from tempsafe_lint.findings import Harm
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Moment, Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.source.syntax import callee_name


def harms_of(trace: Trace) -> Iterator[Harm]:
    """Describe each without its place, so that the traces before and after a fix compare."""
    for removal in trace.removals:
        for path in paths.alternatives(removal.path):
            if not any(isinstance(piece, Resource) for piece in path):
                route = " after an error" if _is_failing(removal.at) else ""
                yield _harm(removal.at, f"deletes {paths.render(path)}{route}")
    for move in trace.moves:
        if not move.source.tracked and any(
            r.self_deleting for r, _ in paths.temp_names(move.target)
        ):
            yield _harm(move.at, "moves a file to where it is deleted")
    for moment in trace.late_uses:
        call = moment.site.node
        yield _harm(
            moment,
            f"calls {callee_name(call) if isinstance(call, cst.Call) else ''} on what is closed",
        )


def _is_failing(moment: Moment) -> bool:
    return any(leaving and leaving.kind == "raise" for leaving in moment.state.suspended)


def _harm(moment: Moment, what: str) -> Harm:
    entry = moment.functions[0] if moment.functions else None
    return Harm(entry.outermost.name if entry else "", what)
