"""Check whole repositories at pinned commits, and compare the findings with a labelled sample.

Usage: python scripts/check_repositories.py --clones DIR [--repositories FILE] [--findings FILE]
                                            [--sample]

With --sample, prints a new sample as rows of corpus/repository-findings.tsv, with `?` for the
labels and the message for the reason. Else exits with 1 when a labelled finding is gone.
"""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path

from measuring import linter, trees
from measuring.programs import run_script
from measuring.tables import CORPUS, print_table, read_table, share

COLUMNS = ("repo", "path", "line", "code", "verdict", "worth_fixing", "reason")
MOST_OF_A_RULE = 30
MOST_OF_A_RULE_IN_A_REPOSITORY = 3


def find(options):
    """Map (repo, path, line, code) to the finding. Each project's own settings apply."""
    return {
        (row["repo"], report.path, report.line, report.code): report
        for row in read_table(options.repositories)
        for report in linter.check_as_a_user(trees.tree_of(options, row["repo"], row["commit"]))
        if report.code != "TMP001"
    }


def sample(sites):
    """Draw a bounded number of findings of each rule, taking from the repositories in turn."""
    shuffled = sorted(sites)
    random.Random(0).shuffle(shuffled)
    turns, by_rule = Counter(), defaultdict(list)
    for site in shuffled:
        repo, _, _, code = site
        turns[repo, code] += 1
        if turns[repo, code] <= MOST_OF_A_RULE_IN_A_REPOSITORY:
            by_rule[code].append((turns[repo, code], site))
    drawn = (sorted(rows, key=lambda row: row[0])[:MOST_OF_A_RULE] for rows in by_rule.values())
    return sorted(site for rows in drawn for _, site in rows)


def print_figures(title, found, labels, group_of):
    groups = defaultdict(list)
    for site in sorted(found, key=group_of):
        groups[group_of(site)].append(site)
    groups["all"] = list(found)
    rows = []
    for name, sites in groups.items():
        known = [labels[site] for site in sites if site in labels]
        true = sum(label["verdict"] == "true" for label in known)
        worth = sum(label["worth_fixing"] == "yes" for label in known)
        rows.append((name, len(sites), share(true, len(known)), share(worth, len(known))))
    print_table((title, "Findings", "True, in the sample", "Worth fixing"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    trees.add_options(parser)
    for flag, name in ("--repositories", "repositories"), ("--findings", "repository-findings"):
        default, text = CORPUS / f"{name}.tsv", f"(default: corpus/{name}.tsv)"
        parser.add_argument(flag, type=Path, default=default, metavar="FILE", help=text)
    parser.add_argument("--sample", action="store_true", help="print a sample to label")
    options = parser.parse_args()

    found = find(options)
    if options.sample:
        print(*COLUMNS, sep="\t")
        for site in sample(found):
            print(*site, "?", "?", found[site].message, sep="\t")
        return 0
    rows = read_table(options.findings, verdict=("true", "false"), worth_fixing=("yes", "no"))
    labels = {(row["repo"], row["path"], int(row["line"]), row["code"]): row for row in rows}
    gone = [site for site in labels if site not in found]
    for site in gone:
        print("Gone:", *site, labels[site]["verdict"])
    print_figures("Rule", found, labels, lambda site: found[site].code)
    print_figures("Severity", found, labels, lambda site: found[site].severity)
    return 1 if gone else 0


if __name__ == "__main__":
    run_script(main)
