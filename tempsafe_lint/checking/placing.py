"""Place a report in the checked file, and show the lines of other files as its notes."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.findings import Note, Span
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Lifted, Site

_ADD_A_CALL = frozenset({"TMP202", "TMP203", "TMP303", "TMP304"})
"""The rules whose fixes leave the reported call as it is, so that it may be another file's."""
_EDIT_THEIR_OWN_PLACE = _ADD_A_CALL | {"TMP201", "TMP204"}


def in_checked_file(index: ModuleIndex, code: str, report: Report) -> Report | None:
    """Give None for a report whose cause and effect both lie in other files."""
    site, noted = report.site, [site for site, _ in report.notes]
    if index.is_foreign(site):  # in a method that a class inherits
        own = next((other for other in noted if not index.is_foreign(other)), None)
        notes = [(site, "it starts here"), *report.notes]
        return report._replace(site=own, notes=notes, fix=None) if own else None
    if isinstance(site, Lifted):
        if noted and all(isinstance(other, Lifted) and other == site for other in noted):
            return None
        return report if code in _ADD_A_CALL else report._replace(fix=None)
    is_elsewhere = any(isinstance(other, Lifted) or index.is_foreign(other) for other in noted)
    return (
        report._replace(fix=None) if is_elsewhere and code not in _EDIT_THEIR_OWN_PLACE else report
    )


def span_of(index: ModuleIndex, site: Site) -> Span:
    start, end = site.range
    if isinstance(site.node, cst.FunctionDef):
        end = site.at(site.node.name).range[1]
    return index.at(site.fragment.path).module.span(start, end)


def notes_of(index: ModuleIndex, report: Report) -> tuple[Note, ...]:
    places = [(site, label) for site, label in report.notes if site != report.site]
    for site, label in [(report.site, "the call leads here"), *report.notes]:
        if isinstance(site, Lifted):
            places.append((site.actual, label))
    return tuple(_note(index, site, label) for site, label in dict(places).items())


def _note(index: ModuleIndex, site: Site, label: str) -> Note:
    note = Note(span_of(index, site), label)
    if not index.is_foreign(site):
        return note
    module = index.at(site.fragment.path).module
    return note.in_file(module.path, module.line_at(site.range[0]))
