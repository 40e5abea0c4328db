"""Run programs before and after their fixes, and show those whose behaviour changes.

Usage: python scripts/check_fix_safety.py [--own-rule] [FOLDER]

A program's first line is a comment with the options to fix it with, such as `# --fix`. Each run
has empty working, home and temp directories of its own. A program must name no absolute path.
Exits with 1 if any program changes.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from measuring import linter
from measuring.programs import output_of, run_script
from measuring.tables import PROJECT

SECONDS_PER_RUN = 30
RANDOM_NAME = re.compile(r"(?:(?<=tmp)|(?<=-))[a-z0-9_]{8}(?![a-z0-9_])")


class Behaviour(NamedTuple):
    status: int
    output: str
    error: str
    """The type of the exception that ended it."""
    files: list
    """Those left in the working directory, with their sizes."""


def behaviour_of(text):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        work, home, temp = (scratch / folder for folder in ("work", "home", "temp"))
        for folder in (work, home, temp):
            folder.mkdir()
        (scratch / "program.py").write_text(text, encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "../program.py"],
            cwd=work,
            env={**os.environ, "HOME": str(home), "TMPDIR": str(temp), "PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS_PER_RUN,
        )

        def plain(said):
            return RANDOM_NAME.sub("*", said.replace(str(scratch), ""))

        files = [
            (plain(str(path)), path.stat().st_size) for path in work.rglob("*") if path.is_file()
        ]
        error = done.stderr.rstrip().rpartition("\n")[2].partition(":")[0] * bool(done.returncode)
        return Behaviour(done.returncode, plain(done.stdout), error, sorted(files))


def fixed_forms(texts, own_rule=False):
    """Fix each program with its options. `own_rule` selects the code that starts its name."""
    groups = defaultdict(list)
    for name, text in texts.items():
        options = text.partition("\n")[0].split()[1:]
        groups[(*options, *(["--select", name[:6].upper()] if own_rule else []))].append(name)
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_text(text, encoding="utf-8")
        for options, names in groups.items():
            output_of([*linter.COMMAND, *options, *names], scratch)
        return {name: Path(scratch, name).read_text(encoding="utf-8") for name in texts}


def change_in(text, fixed):
    """Describe how the fix has changed what a program does, or give "" if it has not."""
    if fixed == text or (before := behaviour_of(text)) == (after := behaviour_of(fixed)):
        return ""
    diff = difflib.unified_diff(text.splitlines(True), fixed.splitlines(True), "before", "after")
    return f"before: {before}\nafter:  {after}\n{''.join(diff)}"


def read_programs(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.py"))}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", default=PROJECT / "fixtures/fix_safety")
    parser.add_argument("--own-rule", action="store_true", help="select each program's own rule")
    options = parser.parse_args()
    texts = read_programs(options.folder)
    fixed = fixed_forms(texts, options.own_rule)
    with ThreadPoolExecutor(2) as pool:
        changes = dict(zip(texts, pool.map(change_in, texts.values(), fixed.values()), strict=True))
    broken = {name: change for name, change in changes.items() if change}
    for name, change in broken.items():
        print(f"{name}\n{change}")
    edited = sum(fixed[name] != texts[name] for name in texts)
    print(f"{len(texts)} programs, {edited} edited, {len(broken)} changed in what they do")
    return 1 if broken else 0


if __name__ == "__main__":
    run_script(main)
