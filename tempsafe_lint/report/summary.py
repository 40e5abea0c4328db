"""The last line: what was found, what was fixed, and what could be."""

from tempsafe_lint.findings import Finding
from tempsafe_lint.report.text import plural


def render(findings: list[Finding], fixed: int, files: int, hidden: int, unmatched: int = 0) -> str:
    return f"{_counts(findings, fixed, files)}.{baseline_note(hidden, unmatched)}\n"


def platforms_note(findings: list[Finding]) -> str:
    """A line for findings about Windows in files whose project does not say where it runs."""
    if not any(finding.code.startswith("TMP2") for finding in findings):
        return ""
    return (
        "TMP2xx is about Windows. If the project never runs there, use the `platforms` setting.\n"
    )


def baseline_note(hidden: int, unmatched: int = 0) -> str:
    """Sentences to append, so that old findings do not look clean, nor mended ones stay listed."""
    note = f" The baseline hides {hidden}; see --no-baseline." if hidden else ""
    if unmatched:
        subject = "entry matches" if unmatched == 1 else "entries match"
        note += f" {unmatched} baseline {subject} nothing; see --write-baseline."
    return note


def _counts(findings: list[Finding], fixed: int, files: int) -> str:
    where = f"in {plural(files, 'file')}"
    if not findings and not fixed:
        return f"No findings {where}"
    line = f"{plural(len(findings) + fixed, 'finding')} {where}"
    if fixed:
        line += f": {fixed} fixed, {len(findings)} left"
    fixes = [finding.fix.safe for finding in findings if finding.fix]
    offers = []
    if any(fixes):
        offers.append(f"{fixes.count(True)} fixable with --fix")
    if not all(fixes):
        offers.append(
            f"{fixes.count(False)} {'more' if offers else 'fixable'} with --fix --unsafe-fixes"
        )
    return f"{line}; {', '.join(offers)}" if offers else line
