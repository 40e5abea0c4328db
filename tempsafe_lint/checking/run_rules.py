"""Run the rules on a module's traces, and keep one finding for each cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from itertools import product

from tempsafe_lint.checking.placing import in_checked_file, notes_of, span_of
from tempsafe_lint.codes import NOT_FROM_TRACES, WINDOWS_CODES
from tempsafe_lint.findings import UNSAFE, Analysis, CutShort, Finding, Fix, Harm
from tempsafe_lint.fixes.editor import Editor, NoFix
from tempsafe_lint.fixes.safety.verdict import risk_of
from tempsafe_lint.flow.domain.bounds import Bound
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.harms import harms_of
from tempsafe_lint.flow.driver.entries import index_of, traces
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules import module_of
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.settings import Settings
from tempsafe_lint.severity import in_test_code, usual_severity
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.triggers import Triggers

_MOST_EDITS = 5_000
"""Of one definition, for fixes that each indent much of it. The rest come in a later round."""
_FEW_EDITS = 40
READS_FINALISERS = "TMP404"
GIVES_WAY_TO = {
    "TMP101": ("TMP102", "TMP103", "TMP104", "TMP105"),
    "TMP201": ("TMP401",),
    "TMP202": ("TMP401",),
    "TMP203": ("TMP401",),
    "TMP205": ("TMP203", "TMP503"),
    "TMP301": ("TMP302",),
    "TMP405": ("TMP203", "TMP301", "TMP302", "TMP305", "TMP402"),
    "TMP502": ("TMP102",),
}
_MATTER_LESS_ASIDE = WINDOWS_CODES | {"TMP102"}
"""The maintainers run their own scripts on their own systems, one at a time."""
_SEPARATE_FAULTS = ("TMP205",)
"""These stay when the finding to which they have given way is fixed, and are then reported."""


def run_rules(
    module: Module, settings: Settings, triggers: Triggers, *, everything: bool, fixes: bool
) -> Analysis:
    """Analyse a module that has trigger words."""
    broken: set[str] = set()
    while True:
        index = index_of(module, settings, triggers, everything=everything)
        index.project.leave_out(broken)
        try:
            return _run_rules(index, fixes)
        except CannotAnalyse as error:
            if error.path in ("", module.path):
                raise
            broken.add(error.path)  # which costs only what is known of that module


def _run_rules(index: ModuleIndex, fixes: bool) -> Analysis:
    module, settings = index.module, index.settings
    codes = sorted(settings.codes - NOT_FROM_TRACES)
    reports: dict[tuple[str, Hashable], tuple[Report, Trace]] = {}
    places: set[tuple[str, int]] = set()
    claimed: set[tuple[str, Hashable]] = set()
    harms: set[Harm] = set()
    bounds: dict[Definition | None, set[Bound]] = {}
    for trace in traces(index):
        for function, met in trace.cut_short.items():
            if not (function and index.is_foreign(function)):
                bounds.setdefault(function, set()).update(met)
        if trace.is_idle:
            continue
        harms.update(harms_of(trace))
        for code in codes:
            if trace.is_finaliser != (code == READS_FINALISERS):
                continue
            placed = (in_checked_file(index, code, r) for r in module_of(code).check(trace, index))
            for report in filter(None, placed):
                if code in WINDOWS_CODES and index.project.needs_posix:
                    break
                claimed.update(() if report.is_a_fallback else ((code, a) for a in report.about))
                place = (code, report.site.range[0])
                cause = (code, report.cause or place)
                if cause not in reports and place not in places:
                    reports[cause] = report, trace
                    places.add(place)
    edits_made: Counter[object] = Counter()
    found, waiting = [], []
    for (code, _), (report, trace) in reports.items():
        winners = (*GIVES_WAY_TO.get(code, ()), *([code] if report.is_a_fallback else []))
        if claimed.isdisjoint(product(winners, report.about)):
            found.append(_finding(index, code, report, trace, edits_made if fixes else None))
        elif code in _SEPARATE_FAULTS:
            waiting.append(_finding(index, code, report, trace, None))
    rows_matched = frozenset(index.rows_matched)
    index.dispose()
    cut_short = (
        CutShort(
            module.position(function.start if function else 1),
            function.dotted_name if function else "",
            bound.value,
        )
        for function, met in bounds.items()
        for bound in met
    )
    return Analysis(
        sorted(found, key=lambda finding: (finding.span, finding.code)),
        tuple(sorted(cut_short)),
        frozenset(harms),
        tuple(waiting),
        rows_matched,
    )


def _finding(
    index: ModuleIndex, code: str, report: Report, trace: Trace, edits_made: Counter[object] | None
) -> Finding:
    scope = index.module.outline.definition_at(report.site.range[0])
    span = span_of(index, report.site)
    severity = report.severity or usual_severity(code)
    if (
        index.is_a_test_file
        or roles.is_run_as_a_test(index, scope)
        or (code in _MATTER_LESS_ASIDE and index.project.is_a_side_script(index.module.path))
    ):
        severity = in_test_code(code, severity)
    return Finding(
        code,
        report.message,
        span,
        report.consequence,
        report.help,
        notes_of(index, report),
        None if edits_made is None else _fix(index, code, report, trace, edits_made),
        scope.dotted_name if scope else "",
    ).with_severity(severity)


def _fix(
    index: ModuleIndex, code: str, report: Report, trace: Trace, edits_made: Counter[object]
) -> Fix | None:
    settings = index.settings
    if report.fix is None or code in settings.unfixable:
        return None
    if trace.has_coroutines:
        return None  # the builders write no `await`
    editor = Editor(index, report.site)
    if edits_made[editor.function] > _MOST_EDITS:
        return None
    try:
        message = report.fix(editor)
        edits, risk = editor.finish(), risk_of(editor, trace)
    except NoFix:
        return None
    finally:
        edits_made[editor.function] += editor.size if editor.size > _FEW_EDITS else 0
    if code in settings.unsafe_fixes:
        risk = risk or "the settings say so"
    is_safe = not risk or code in settings.safe_fixes
    return Fix(message if is_safe else f"{message}{UNSAFE}{risk}", edits, is_safe)
