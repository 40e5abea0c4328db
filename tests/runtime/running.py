"""What the tests that run pytest itself have in common."""

PRELUDE = """\
import os, shutil, sqlite3, sys, tempfile, threading, unittest
import pytest

def reopen():
    with tempfile.NamedTemporaryFile() as note:
        open(note.name).close()
"""


def outcomes(result):
    """List the lines of the short summary, such as `FAILED test_bad`."""
    rows = (line.split() for line in result.outlines)
    return sorted(
        f"{row[0]} {row[1].split('::')[-1]}"
        for row in rows
        if row and row[0] in ("PASSED", "FAILED", "ERROR", "XFAIL") and len(row) > 1
    )
