"""Holders that are in no table, and show themselves by a `close()` that comes too late."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Release, Removal, Trace, Use
from tempsafe_lint.flow.domain.values import Symbol, Text
from tempsafe_lint.rules.reports import is_ordinary
from tempsafe_lint.source.fragment import Site


class LateClose(NamedTuple):
    opened: Site
    removal: Removal
    closed: Site


def late_closes(trace: Trace, *, strict: bool) -> Iterator[LateClose]:
    """Find the objects that are made from a temp file's path, and first closed after it is gone."""
    seen = set()
    for release in trace.releases:
        if release.value in seen or not isinstance(release.value, Symbol):
            continue
        seen.add(release.value)
        for use in trace.uses if release.method == "close" else ():
            removal = _made(use, release.value) and _removal(trace, use, release, strict)
            if removal and not release.at.site.enclosing(cst.WithItem):  # `with` shows no file
                yield LateClose(use.at.site, removal, release.at.site)


def _made(use: Use, result: Symbol) -> bool:
    is_given = isinstance(use.path, Text) and use.path in (result.arguments or ())
    return is_given and use.access == "pass" and use.callee.endswith(result.name)


def _removal(trace: Trace, use: Use, close: Release, strict: bool) -> Removal | None:
    statuses = (close.at.state.statuses.get(found) for found, _ in paths.temp_names(use.path))
    sites = {status.removed for status in statuses if status}
    for removal in trace.removals:
        at = removal.at
        if (
            at.site in sites
            and use.at.step < at.step < close.at.step
            and at.state.windows
            and is_ordinary(at, strict=strict)
            and not (removal.tolerant or at.context.forgiving)
        ):
            return removal
    return None
