"""How many findings each rule has, the most frequent first."""

from collections import Counter

from tempsafe_lint.codes import RULE_NAMES
from tempsafe_lint.findings import Finding
from tempsafe_lint.report.json import dump
from tempsafe_lint.report.text import SEVERITY_STYLES, paint, plural
from tempsafe_lint.severity import LEVELS


def render(findings: list[Finding], as_json: bool, colour: bool) -> str:
    counts = Counter(sorted(finding.code for finding in findings)).most_common()
    safe = Counter(finding.code for finding in findings if finding.fix and finding.fix.safe)
    by_level = Counter((finding.code, finding.severity) for finding in findings)
    rows, lines = [], []
    for code, count in counts:
        levels = {level: by_level[code, level] for level in LEVELS if by_level[code, level]}
        highest = next(iter(levels))
        rows.append(
            {
                "code": code,
                "name": RULE_NAMES[code],
                "count": count,
                "fixable_count": safe[code],
                "severity": highest,
                "severities": levels,
            }
        )
        fixable = f" ({safe[code]} fixable with --fix)" if safe[code] else ""
        number = str(count).rjust(len(str(counts[0][1])))
        shares = (
            ", ".join(plural(n, level) for level, n in levels.items())
            if len(levels) > 1
            else highest
        )
        painted = paint(code, SEVERITY_STYLES[highest], colour)
        lines.append(f"{number}  {painted}  {RULE_NAMES[code]}{fixable}  [{shares}]\n")
    return dump(rows) if as_json else "".join(lines)
