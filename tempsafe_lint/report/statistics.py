"""How many findings each rule has, the most frequent first."""

from collections import Counter

from tempsafe_lint.codes import RULE_NAMES
from tempsafe_lint.findings import Finding
from tempsafe_lint.report.json import dump
from tempsafe_lint.report.text import RED, paint


def render(findings: list[Finding], as_json: bool, colour: bool) -> str:
    counts = Counter(sorted(finding.code for finding in findings)).most_common()
    safe = Counter(finding.code for finding in findings if finding.fix and finding.fix.safe)
    if as_json:
        return dump(
            [
                {"code": code, "name": RULE_NAMES[code], "count": n, "fixable_count": safe[code]}
                for code, n in counts
            ]
        )
    lines = []
    for code, count in counts:
        fixable = f" ({safe[code]} fixable with --fix)" if safe[code] else ""
        number = str(count).rjust(len(str(counts[0][1])))
        lines.append(f"{number}  {paint(code, RED, colour)}  {RULE_NAMES[code]}{fixable}\n")
    return "".join(lines)
