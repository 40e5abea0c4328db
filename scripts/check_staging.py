"""Show that skipping files, definitions and helpers changes no finding on the pinned packages.

Usage: python scripts/check_staging.py [--cache DIR] [--packages FILE] [--every N] [FOLDER...]

Analysing everything is slow. Every file with a trigger word is compared, and every Nth other.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import packages
from measuring.programs import run_script
from tempsafe_lint.checking import own_process
from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import decode
from tempsafe_lint.source.scan import may_matter


def without_verdict(finding):
    """Running every helper may meet a bound, and then no fix is safe. The edits must agree."""
    return finding._replace(fix=finding.fix and finding.fix.edits)


def differences(path):
    own_process.speed_up()
    text = decode(path.read_bytes()).text
    settings = Settings(path=str(path.resolve()))
    staged, whole = (
        set(map(without_verdict, analyse(text, settings, everything=flag).findings))
        for flag in (False, True)
    )
    return [
        f"{path}:{finding.span.start.line}: {finding.code} only {side}"
        for side, found in (("with skipping", staged - whole), ("without", whole - staged))
        for finding in found
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    packages.add_options(parser)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    parser.add_argument("folders", type=Path, nargs="*", help="check these, not the packages")
    options = parser.parse_args()
    files = sorted(
        path
        for folder in options.folders or packages.folders(options)
        for path in folder.rglob("*.py")
    )
    chosen = [
        path
        for number, path in enumerate(files)
        if number % options.every == 0 or may_matter(path.read_bytes(), Settings())
    ]
    with ProcessPoolExecutor() as pool:
        lines = [line for found in pool.map(differences, chosen, chunksize=2) for line in found]
    print(*lines, f"{len(lines)} differences in {len(chosen)} of {len(files)} files", sep="\n")
    return 1 if lines else 0


if __name__ == "__main__":
    run_script(main)
