"""Count the real bugs of corpus/real-bugs.tsv that tempsafe-lint and its peers catch.

Usage: python scripts/score_real_bugs.py --clones DIR [--no-peers] [--semgrep-rules DIR]

DIR has a clone, bare or not, of each repository, named OWNER+NAME or OWNER/NAME. The code in them
is only read. Ruff, Bandit and Pylint are scored when they are installed; Semgrep also needs a
checkout of its rules. corpus/README.md defines "caught".
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from measuring import linter, peers
from measuring.programs import MeasurementError, find_program, run_script
from measuring.tables import CORPUS, print_table, read_table
from tempsafe_lint.codes import CANNOT_ANALYSE

US = "tempsafe-lint"
FITTING_CODES = {
    "rmtree-input": {"TMP101", "TMP102", "TMP103", "TMP104", "TMP105"},
    "fixed-scratch": {"TMP102", "TMP502"},
    "reopen": {"TMP201"},
    "held-open": {"TMP202", "TMP203"},
    "remove-open": {"TMP202", "TMP203", "TMP401"},
    "chdir": {"TMP204"},
    "dangling": {"TMP301", "TMP302"},
    "unflushed": {"TMP303", "TMP304"},
    "fd-leak": {"TMP203", "TMP401"},
    "disk-leak": {"TMP402", "TMP403"},
    "del-close": {"TMP302", "TMP404", "TMP405"},
    "insecure": {"TMP501", "TMP502"},
    "cross-device": {"TMP503"},
}


def file_name(side, number):
    return f"{side}/{side}_{number:02}.py"  # Pylint wants each module's name to be unique


def find_clone(clones, repo):
    for clone in (clones / repo.replace("/", "+"), clones / repo):
        if clone.is_dir():
            return clone
    raise MeasurementError(f"{clones} has no clone of {repo}")


def extract(bugs, clones, folder):
    """Write each bug's file as it was before and after its fix."""
    for number, bug in bugs.items():
        clone, commit = find_clone(clones, bug["repo"]), bug["fix_commit"]
        blobs = {"before": f"{commit}^:{bug['path']}", "after": f"{commit}:{bug['fixed_path']}"}
        for side, blob in blobs.items():
            shown = subprocess.run(
                ["git", "cat-file", "blob", blob], cwd=clone, capture_output=True
            )
            if shown.returncode:
                cause = shown.stderr.decode(errors="replace").strip()
                raise MeasurementError(f"cannot read {blob} in {clone}: {cause}")
            (folder / side).mkdir(exist_ok=True)
            (folder / file_name(side, number)).write_bytes(shown.stdout)


def within(line, ranges):
    """Whether `line` lies in one of the ranges of a cell such as `3-9,20-20`."""
    bounds = (map(int, part.split("-")) for part in ranges.split(","))
    return any(first <= line <= last for first, last in bounds)


def why_missed(bug, before, after, fitting=None):
    """Return "" when the reports catch the bug. Without `fitting`, any code counts."""

    def hits(reports, ranges):
        return [r for r in reports if within(r.line, ranges) and (not fitting or r.code in fitting)]

    def listed(reports):
        return ", ".join(f"{report.code} at {report.line}" for report in reports) or "nothing"

    if not hits(before, bug["bug_lines"]):
        return f"not reported in {bug['bug_lines']}; the file has {listed(before)}"
    if bug["fixed_clean"] == "yes":
        if still := hits(after, bug["fixed_lines"]):
            return f"the fixed file still has {listed(still)}"
        if any(report.code == CANNOT_ANALYSE for report in after):
            return "the fixed file cannot be analysed"
    return ""


def misses_of(bugs, reports, any_code):
    by_file = defaultdict(list)
    for report in reports:
        by_file[report.path].append(report)
    reasons = {
        number: why_missed(
            bug,
            by_file[file_name("before", number)],
            by_file[file_name("after", number)],
            None if any_code else FITTING_CODES[bug["kind"]],
        )
        for number, bug in bugs.items()
    }
    return {number: reason for number, reason in reasons.items() if reason}


def chosen_peers(options):
    if options.no_peers:
        return {}
    known = {"Ruff": peers.ruff, "Bandit": peers.bandit, "Pylint": peers.pylint}
    chosen = {name: run for name, run in known.items() if find_program(name.lower())}
    if options.semgrep_rules:
        chosen["Semgrep"] = partial(peers.semgrep, rules_checkout=options.semgrep_rules)
    if absent := [name for name in [*known, "Semgrep"] if name not in chosen]:
        print(f"Not scored: {', '.join(absent)}\n")
    return chosen


def print_scores(bugs, misses):
    groups = {kind: {n for n in bugs if bugs[n]["kind"] == kind} for kind in FITTING_CODES}
    groups["all"] = set(bugs)
    print_table(
        ("Kind", "Bugs", *misses),
        [
            (kind, len(numbers), *(len(numbers.difference(missed)) for missed in misses.values()))
            for kind, numbers in groups.items()
            if numbers
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--clones", type=Path, required=True, metavar="DIR", help="the folder of clones")
    add("--bugs", type=Path, default=CORPUS / "real-bugs.tsv", metavar="FILE", help="another list")
    add("--no-peers", action="store_true", help="score only tempsafe-lint")
    add("--semgrep-rules", type=Path, metavar="DIR", help="a checkout of semgrep/semgrep-rules")
    options = parser.parse_args()

    table = read_table(options.bugs, kind=FITTING_CODES, fixed_clean=("yes", "no"))
    bugs = dict(enumerate(table, 1))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        extract(bugs, options.clones, folder)
        found = linter.check(folder)
        theirs = {
            name: misses_of(bugs, run(folder), any_code=True)
            for name, run in chosen_peers(options).items()
        }
        left = linter.check(folder / "before", "--fix")

    ours = misses_of(bugs, found, any_code=False)
    for number, reason in ours.items():
        bug = bugs[number]
        print(f"{number:02} {bug['kind']} ({bug['reach']}) {bug['repo']}: {reason}")
    print()
    if theirs:
        theirs["Any peer"] = set(bugs).intersection(*theirs.values())
    print_scores(bugs, {US: ours, **theirs})
    linter.print_fix_shares([report for report in found if report.path.startswith("before")], left)


if __name__ == "__main__":
    run_script(main)
