"""Fix a scratch copy of the pinned packages, show the diffs, and look for damage.

Usage: python scripts/check_fixes.py [--cache DIR] [--packages FILE] [--no-diffs]

After `--fix --unsafe-fixes`, and after `--fix` alone, each changed file must parse, keep its
comments, have no new undefined name, and be left alone by a second run. Exits with 1 otherwise.
"""

import argparse
import difflib
import io
import shutil
import tempfile
import tokenize
from collections import Counter
from pathlib import Path

from measuring import linter, packages, peers
from measuring.programs import run_script
from measuring.syntax import syntax_damage

SAFE = ("--fix",)
UNSAFE = ("--fix", "--unsafe-fixes")


def comments(data):
    tokens = tokenize.tokenize(io.BytesIO(data).readline)
    return Counter(token.string.rstrip() for token in tokens if token.type == tokenize.COMMENT)


def damage(before, after):
    if error := syntax_damage(before, after):
        return [f"no longer parses: {error}"]
    return [f"lost the comment `{comment}`" for comment in comments(before) - comments(after)]


def undefined_names(folder):
    return Counter((report.path, report.message) for report in peers.ruff(folder, "F821"))


def contents(folder, paths):
    return {path: (folder / path).read_bytes() for path in paths}


def fix_copy(package, paths, flags):
    """Fix a copy. Return the new bytes of some files, the findings left, and any damage."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, package.name)
        shutil.copytree(package, copy)  # all of it, since findings depend on other modules
        undefined = undefined_names(copy)
        left = packages.check(copy, *flags)
        fixed = contents(copy, paths)
        problems = list(undefined_names(copy) - undefined)
        packages.check(copy, *flags)
        fixed_twice = contents(copy, paths)
    for path, before in contents(package, paths).items():
        if fixed[path] != before:
            problems += [(path, problem) for problem in damage(before, fixed[path])]
        if fixed_twice[path] != fixed[path]:
            problems.append((path, "a second run changes it again"))
    return fixed, left, [f"{package.name}/{at}: {what} ({flags[-1]})" for at, what in problems]


def print_diff(name, before, after):
    old, new = (data.decode(errors="replace").splitlines() for data in (before, after))
    print(*difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm=""), "", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    packages.add_options(parser)
    parser.add_argument("--no-diffs", action="store_true", help="print only the figures")
    options = parser.parse_args()

    found, left, problems, changed = [], [], [], 0
    for package in packages.folders(options):
        reports = packages.check(package)
        if not (paths := sorted({report.path for report in reports})):
            continue
        _, unfixed, safe_problems = fix_copy(package, paths, SAFE)
        fixed, _, unsafe_problems = fix_copy(package, paths, UNSAFE)
        found += reports
        left += unfixed
        problems += safe_problems + unsafe_problems
        for path, before in contents(package, paths).items():
            if fixed[path] != before:
                changed += 1
                if not options.no_diffs:
                    print_diff(f"{package.name}/{path}", before, fixed[path])

    linter.print_fix_shares(found, left)
    print(*problems, f"{changed} files changed, {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    run_script(main)
