"""Run the real tempsafe-lint command on a folder, and read what it reports."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from measuring.programs import output_of
from measuring.tables import print_table, share

COMMAND = [sys.executable, "-m", "tempsafe_lint", "--isolated"]
EVERY_FILE = ["--exclude", "", "--no-respect-gitignore"]


class Report(NamedTuple):
    """A finding of any linter."""

    path: str
    """Relative to the folder that was checked, with forward slashes."""
    line: int
    code: str
    message: str = ""
    has_a_safe_fix: bool = False
    severity: str = ""


def relative_path(folder, name):
    return (folder / name).resolve().relative_to(folder.resolve()).as_posix()


def read_ruff_json(output, folder):
    """Ruff and tempsafe-lint name their fields alike."""
    return [
        Report(
            relative_path(folder, found["filename"]),
            found["location"]["row"],
            found["code"],
            found["message"],
            (found.get("fix") or {}).get("applicability") == "safe",
            found.get("severity", ""),
        )
        for found in json.loads(output)
    ]


def check(folder: Path, *options, paths=(".",)):
    """Check every file below `folder`, vendored ones too. With --fix, report what is left."""
    output = output_of([*COMMAND, *EVERY_FILE, "--output-format", "json", *options, *paths], folder)
    return read_ruff_json(output, folder)


def check_as_a_user(folder: Path):
    """Check a project with its own settings and metadata, and the default exclusions."""
    command = [word for word in COMMAND if word != "--isolated"]
    return read_ruff_json(output_of([*command, "--output-format", "json", "."], folder), folder)


def print_fix_shares(found, left):
    """Count the findings that `--fix` takes away."""
    total = Counter(report.code for report in found)
    fixed = total - Counter(report.code for report in left)
    rows = [(code, share(fixed[code], total[code])) for code in sorted(total)]
    rows.append(("all", share(fixed.total(), total.total())))
    print_table(("Rule", "Repaired by a safe fix"), rows)
