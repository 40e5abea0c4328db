"""Count the real bugs of corpus/bugs.tsv that tempsafe-lint and its peers catch.

Usage: python scripts/score_real_bugs.py --clones DIR [--batch NAME] [--no-peers]

DIR has a clone, bare or not, of each repository, named OWNER+NAME or OWNER/NAME. Each bug is
checked inside the whole tree of its commit. Ruff, Bandit and Pylint are scored when they are
installed; Semgrep also needs a checkout of its rules. corpus/README.md defines "caught".
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from measuring import linter, peers, trees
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
    "rename-exists": {"TMP205"},
    "read-only": {"TMP206"},
    "shell-quote": {"TMP107"},
    "temp-mode": {"TMP504"},
    "temp-lookup": {"TMP505"},
}


def file_name(side, number):
    return f"{side}/{side}_{number:02}.py"  # Pylint wants each module's name to be unique


def files_of(bugs, options):
    """Map a short name for each bug's file, before and after its fix, to that file in its tree."""
    found = {}
    for number, bug in bugs.items():
        sides = {"before": ("^", bug["path"]), "after": ("", bug["fixed_path"])}
        for side, (parent, path) in sides.items():
            revision = bug["fix_commit"] + parent
            found[file_name(side, number)] = trees.file_in(options, bug["repo"], revision, path)
    return found


def our_reports(files, options):
    """Check each file where it lies, with the rest of its project around it."""
    by_file = defaultdict(list)
    for report in linter.check(options.trees, paths=set(files.values())):
        by_file[options.trees.resolve() / report.path].append(report)
    return [report._replace(path=name) for name, file in files.items() for report in by_file[file]]


def peers_misses(bugs, files, options):
    """The peers read one file at a time, so they are given copies in one folder."""
    chosen = chosen_peers(options)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, file in files.items() if chosen else ():
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, folder / name)
        misses = {name: misses_of(bugs, run(folder), any_code=True) for name, run in chosen.items()}
    return {**misses, "Any peer": set(bugs).intersection(*misses.values())} if misses else {}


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


def print_scores(bugs, misses, column):
    groups = defaultdict(set)
    for number, bug in bugs.items():
        groups[bug.get(column, "")].add(number)
    groups["all"] = set(bugs)
    print_table(
        (column.title(), "Bugs", *misses),
        [
            (group, len(numbers), *(len(numbers.difference(missed)) for missed in misses.values()))
            for group, numbers in groups.items()
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    trees.add_options(parser)
    add = parser.add_argument
    add("--bugs", type=Path, default=CORPUS / "bugs.tsv", metavar="FILE", help="another list")
    add("--batch", action="append", metavar="NAME", help="score only this batch")
    add("--no-peers", action="store_true", help="score only tempsafe-lint")
    add("--semgrep-rules", type=Path, metavar="DIR", help="a checkout of semgrep/semgrep-rules")
    options = parser.parse_args()

    table = read_table(options.bugs, kind=[*FITTING_CODES, "other"], fixed_clean=("yes", "no"))
    bugs = {
        number: bug
        for number, bug in enumerate(table, 1)
        if bug["kind"] in FITTING_CODES and (not options.batch or bug.get("batch") in options.batch)
    }
    if not bugs:
        raise MeasurementError(f"{options.bugs} has no such bugs")
    files = files_of(bugs, options)
    found = our_reports(files, options)
    ours = misses_of(bugs, found, any_code=False)
    for number, reason in ours.items():
        bug = bugs[number]
        print(f"{number:02} {bug['kind']} ({bug['reach']}) {bug['repo']}: {reason}")
    print()
    misses = {US: ours, **peers_misses(bugs, files, options)}
    print_scores(bugs, misses, "kind")
    print_scores(bugs, misses, "batch")
    before = [report for report in found if report.path.startswith("before")]
    linter.print_fix_shares(before, [report for report in before if not report.has_a_safe_fix])


if __name__ == "__main__":
    run_script(main)
