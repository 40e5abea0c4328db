"""Small sources, each with one plain bug."""

import json

CLEAN = "def add(one, other):\n    return one + other\n"

# TMP501 at 5:12, with no safe fix.
MKTEMP = """\
import tempfile


def name():
    return tempfile.mktemp()
"""

# TMP401 on line 5, with a safe fix.
LEAK = """\
import tempfile


def create():
    fd, path = tempfile.mkstemp()
    return path
"""

# TMP201 on line 5, with a safe fix.
REOPENED = """\
import tempfile


def run(tool):
    with tempfile.NamedTemporaryFile() as file:
        tool(file.name)
"""

# TMP306 on line 6, with an unsafe fix.
TEXT_IN_BINARY = """\
import tempfile


def note():
    with tempfile.TemporaryFile() as file:
        file.write("text")
"""

# TMP301 on line 7, with a note that points at line 5.
USED_AFTER_REMOVAL = """\
import tempfile


def read():
    with tempfile.TemporaryDirectory() as folder:
        path = folder + "/data"
    with open(path) as file:
        return file.read()
"""

# TMP403, but only when strict.
STRICT_ONLY = """\
import shutil
import tempfile


def convert(tool):
    folder = tempfile.mkdtemp()
    tool(folder)
    shutil.rmtree(folder)
"""

# TMP405 on line 5, whose level is `note`.
LEFT_OPEN = """\
import tempfile


def count():
    file = tempfile.TemporaryFile()
    file.write(b"a")
    return file.tell()
"""

# TMP101, but only when strict.
WIDE_DELETE = """\
import shutil


def export(output_dir):
    shutil.rmtree(output_dir)
"""

# A TMP401 on line 5 of a file that imports this as `util`, with a note on line 5 here.
HELPER = """\
import tempfile


def create():
    return tempfile.mkstemp()
"""
USES_HELPER = """\
from util import create


def name():
    fd, path = create()
    return path
"""


def joined(*sources):
    """One module with the functions of several samples."""
    return "import tempfile\n" + "".join(s.removeprefix("import tempfile\n") for s in sources)


def commented(source, comment):
    """Add a comment to the fifth line, where most samples have their finding."""
    lines = source.split("\n")
    lines[4] += f"  {comment}"
    return "\n".join(lines)


def code_cell(source):
    lines = source.splitlines(keepends=True)
    return {"cell_type": "code", "metadata": {}, "outputs": [], "source": lines}


def notebook(*cells, language="python"):
    content = {
        "cells": [code_cell(cell) if isinstance(cell, str) else cell for cell in cells],
        "metadata": {"kernelspec": {"language": language}},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"
