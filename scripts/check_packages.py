"""Check the pinned packages, and compare the findings with the labelled lists of corpus/.

Usage: python scripts/check_packages.py [--cache DIR] [--packages FILE] [--findings FILE] [-v]

A new finding is printed as a row of corpus/findings.tsv, with `?` for its verdict and its message
for the reason. Exits with 1 when a finding is new or gone.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from measuring import packages
from measuring.programs import run_script
from measuring.tables import CORPUS, print_table, read_table, share


class Site(NamedTuple):
    package: str
    path: str
    line: int
    code: str


def find(folders):
    """Map the site of each finding to its message."""
    return {
        Site(folder.name, report.path, report.line, report.code): report.message
        for folder in folders
        for report in packages.check(folder)
    }


def read_verdicts(path, names):
    return {
        Site(row["package"], row["path"], int(row["line"]), row["code"]): row
        for row in read_table(path, verdict=("true", "false"))
        if row["package"] in names
    }


def print_rows(title, rows):
    if rows:
        print(f"{title} ({len(rows)}):")
        for row in sorted(rows):
            print(*row, sep="\t")
        print()


def print_precision(found, verdicts):
    by_rule = {code: Counter() for code in sorted({site.code for site in found})}
    for site in found:
        by_rule[site.code][verdicts[site]["verdict"] if site in verdicts else "new"] += 1
    by_rule["all"] = sum(by_rule.values(), Counter())
    print_table(
        ("Rule", "Findings", "True, of those labelled", "Not labelled"),
        [
            (code, n.total(), share(n["true"], n["true"] + n["false"]), n["new"])
            for code, n in by_rule.items()
        ],
    )


def is_met(label, found):
    """Whether a `bug` site is reported with its code, or a `fine` one is not."""
    lines = range(int(label["first_line"]), int(label["last_line"]) + 1)
    sites = (Site(label["package"], label["path"], line, label["code"]) for line in lines)
    return any(site in found for site in sites) == (label["verdict"] == "bug")


def print_labels(labels, found, verbose):
    rows = []
    for verdict, wanted in (("fine", "silent"), ("bug", "reported")):
        chosen = [label for label in labels if label["verdict"] == verdict]
        misses = [label for label in chosen if not is_met(label, found)]
        rows.append((f"`{verdict}` and {wanted}", share(len(chosen) - len(misses), len(chosen))))
        if verbose:
            print_rows(f"`{verdict}` but not {wanted}", [tuple(miss.values()) for miss in misses])
    print_table(("Labelled sites", "Share"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    packages.add_options(parser)
    parser.add_argument(
        "--findings",
        type=Path,
        default=CORPUS / "findings.tsv",
        metavar="FILE",
        help="the labelled findings (default: corpus/findings.tsv)",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list the missed sites")
    options = parser.parse_args()

    folders = packages.folders(options)
    names = {folder.name for folder in folders}
    verdicts = read_verdicts(options.findings, names)
    labels = read_table(CORPUS / "labels.tsv", verdict=("fine", "bug"))
    found = find(folders)

    new = [(*site, "?", message) for site, message in found.items() if site not in verdicts]
    gone = [(*s, row["verdict"], row["reason"]) for s, row in verdicts.items() if s not in found]
    print_rows("New", new)
    print_rows("Gone", gone)
    print_precision(found, verdicts)
    if labels := [label for label in labels if label["package"] in names]:
        print_labels(labels, found, options.verbose)
    return 1 if new or gone else 0


if __name__ == "__main__":
    run_script(main)
