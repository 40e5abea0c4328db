"""The files that a run writes besides fixes: its output, and a baseline."""

import os

from tempsafe_lint.checking import baseline
from tempsafe_lint.checking.writing import replace_file
from tempsafe_lint.cli.jobs import Outcome
from tempsafe_lint.discovery.walk import SUFFIXES
from tempsafe_lint.errors import UsageError, reason
from tempsafe_lint.paths import is_within


def write_output(file: str, content: str | bytes) -> None:
    if file.endswith(SUFFIXES):  # the file's name was forgotten, and a path to check took its place
        raise UsageError(f"{file}: will not write a report over source code")
    try:
        os.makedirs(os.path.dirname(os.path.abspath(file)), exist_ok=True)
        with open(file, "wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise UsageError(f"{file}: cannot write: {reason(error)}") from None


def write_baseline(
    file: str, outcomes: list[Outcome], checked: list[str], codes: frozenset[str]
) -> int:
    """Record the outcomes and count the entries. Those of other files and other codes stay."""
    absolute = os.path.abspath(file)
    entries = [(outcome.report.path, entry) for outcome in outcomes for entry in outcome.entries]
    if not os.path.isfile(file) or not os.path.getsize(file):
        write_output(file, baseline.dump(absolute, entries))
        return len(entries)
    for path, old in baseline.load(absolute).items():
        was_checked = any(is_within(path, top) for top in checked)
        if os.path.exists(path):
            entries += [(path, e) for e in old if not (was_checked and e.code in codes)]
    try:
        with open(file, "rb") as stream:
            present = stream.read()
        replace_file(file, baseline.dump(absolute, entries), expected=present)
    except OSError as error:
        raise UsageError(f"{file}: cannot write: {reason(error)}") from None
    return len(entries)
