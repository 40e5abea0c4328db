"""What Windows would have refused, or a test has leaked, and how that is told."""

import linecache
import os
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tempsafe_lint.checking.noqa import not_silenced
from tempsafe_lint.findings import Finding, Position, Span
from tempsafe_lint.runtime import precautions
from tempsafe_lint.runtime.holder_rows import suggest_row
from tempsafe_lint.runtime.spellings import database_of_journal
from tempsafe_lint.runtime.stack import Line, Trail

ADVICE = {
    "TMP201": (
        "On Windows the second open fails with PermissionError (Errno 13, WinError 32).",
        "make the file with delete=False inside a TemporaryDirectory",
    ),
    "TMP202": (
        "On Windows the removal raises PermissionError (WinError 32 or 5) or WinError 145.",
        "close or release what holds the file before the directory is removed",
    ),
    "TMP203": (
        "On Windows this raises PermissionError (WinError 32 or 5).",
        "close or release what holds the file first",
    ),
    "TMP204": (
        "On Windows the removal raises PermissionError (WinError 32).",
        "restore the working directory first",
    ),
    "TMP205": (
        "On Windows this raises FileExistsError (WinError 183).",
        "use os.replace or Path.replace",
    ),
    "TMP206": (
        "On Windows this raises PermissionError (WinError 5).",
        "make it writable first, or give rmtree a handler that does",
    ),
    "TMP401": (
        "The process keeps it for good, and Windows cannot remove the file meanwhile.",
        "close it with os.close, or hand it to os.fdopen and close that",
    ),
    "TMP402": (
        "Nothing is registered to remove it at exit.",
        "remove it in a finally block or a teardown, or use TemporaryDirectory or tmp_path",
    ),
}
Advice = tuple[str, str]
"""The consequence, and the remedy."""


class Step(NamedTuple):
    verb: str
    trail: Trail


class Refusal(NamedTuple):
    code: str
    problem: str
    path: str
    steps: tuple[Step, ...]
    """What is known of the file's history. The last step is the refused one."""
    advice: Advice | None = None
    """In the place of the code's own."""
    callers: Trail = ()
    """The lines that could have handled the error, from the innermost on, where that counts."""


def worth_reporting(refusals: list[Refusal]) -> list[Refusal]:
    """Keep one refusal for each cause, unless one of its lines silences it."""
    held = {refusal.path for refusal in refusals if refusal.code == "TMP202"}
    causes: dict[object, Refusal] = {}
    for refusal in refusals:
        # One connection, one refusal.
        if refusal.code != "TMP202" or database_of_journal(refusal.path) not in held:
            causes.setdefault((refusal.code, refusal.steps), refusal)
    return [found for found in causes.values() if not _silenced(found) and not _foreseen(found)]


def _foreseen(refusal: Refusal) -> bool:
    """Portable code often renames or removes first, and has another way ready for Windows."""
    if not refusal.callers:
        return False
    acts = [line for step in refusal.steps if step.verb != "created" for line in step.trail]
    return any(map(precautions.tests_platform, (refusal.callers[0], *acts))) or any(
        precautions.recovers(line, refusal.code) for line in refusal.callers
    )


def _silenced(refusal: Refusal) -> bool:
    return any(_silences(line, refusal.code) for step in refusal.steps for line in step.trail)


def _silences(line: Line, code: str) -> bool:
    file, number = line
    return _has_noqa("".join(linecache.getlines(file)), number, code)


@lru_cache
def _has_noqa(source: str, number: int, code: str) -> bool:
    """This tokenizes the source, and one faulty fixture can fail many tests."""
    start = Position(number, 1)
    finding = Finding(code, "", Span(start, start))
    return not not_silenced([finding], source)


def describe(refusals: list[Refusal]) -> str:
    return "\n\n".join(map(_describe, refusals))


def _describe(refusal: Refusal) -> str:
    rows = [f"{refusal.code} {refusal.problem}", f"  {'file':<8}{refusal.path}"]
    for step in refusal.steps:
        for label, (file, number) in zip((step.verb, "  from"), step.trail, strict=False):
            source = linecache.getline(file, number).strip()
            rows.append(f"  {label:<8}{_short(file)}:{number}: {source}")
    consequence, remedy = refusal.advice or ADVICE[refusal.code]
    rows += [f"  = {consequence}", f"  = help: {remedy}"]
    if refusal.code in ("TMP202", "TMP203"):
        rows += suggest_row(dict(refusal.steps))
    return "\n".join(map(_printable, rows))


def _short(file: str) -> str:
    with suppress(OSError):  # a test may have removed the working directory
        return file.removeprefix(os.path.join(os.getcwd(), ""))
    return file


def _printable(row: str) -> str:
    """Escape control characters, and the undecodable bytes that pytest-xdist cannot send."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in row.rstrip())
