"""Code that Ruff's formatter leaves alone is still left alone after its fixes."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.linting import UNSAFE, fixture_texts
from tests.stage.batch import write_files

LONG_LINES = """
import os, sqlite3, subprocess, tempfile
def reopen(some_rather_long_argument, another_quite_long_argument, parse):
    with tempfile.NamedTemporaryFile(mode="w", suffix=".configuration", encoding="utf-8") as file:
        file.write(some_rather_long_argument.strip() + another_quite_long_argument.strip())
        total = len(some_rather_long_argument) + len(another_quite_long_argument) + 1234567
        print(some_rather_long_argument, another_quite_long_argument, total, 12, file=file)
        return parse(file.name)
def exploded(parse):
    with tempfile.NamedTemporaryFile(mode="w", suffix=".configuration",
            prefix="a-long-prefix-", encoding="utf-8") as file:
        return parse(file.name)
def two(compare):
    with tempfile.NamedTemporaryFile(suffix=".expected") as one, \\
            tempfile.NamedTemporaryFile(suffix=".found") as two:
        one.write(b"x")
        return compare(one.name, two.name)
def held(rows):
    with tempfile.TemporaryDirectory() as folder:
        connection = sqlite3.connect(os.path.join(folder, "a-long-name-of-a-file.sqlite3"))
        connection.execute("create table measurements (name, value, unit, taken_at, why)")
"""


def formatter(folder, *options):
    command = [sys.executable, "-m", "ruff", "format", "--no-cache", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("target", ["py38", "py312"])
@pytest.mark.parametrize("width", [79, 88, 100])
def test_formatted_code_stays_formatted(tmp_path, width, target):
    pytest.importorskip("ruff")
    texts = {
        Path(n).name: t for n, t in fixture_texts().items() if n.startswith(("rules", "cases"))
    }
    settings = f'[tool.ruff]\nline-length = {width}\ntarget-version = "{target}"\n'
    write_files(tmp_path, {**texts, "long_lines.py": LONG_LINES, "pyproject.toml": settings})
    assert formatter(tmp_path).returncode == 0
    command = [sys.executable, "-m", "tempsafe_lint", *UNSAFE, "--target-version", target]
    assert b" fixed, " in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout
    assert formatter(tmp_path, "--diff").stdout == ""
