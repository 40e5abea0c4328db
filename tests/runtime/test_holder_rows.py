"""The row that ends a failure makes the linter report the same bug."""

import re
import subprocess
import sys

import pytest

from tests.linting import parse_concise

pytest_plugins = ["pytester"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses by itself")

LIBRARY = """
import ctypes, sqlite3

class Reader:
    def __init__(self, path): self.file = open(path, "w")
    def close(self): self.file.close()
    def __exit__(self, *exception): self.close()

class Index:
    def __init__(self, title, place): self.db = sqlite3.connect(place)
    def dispose(self): self.db.close()

def attach(*, to):
    return ctypes.CDLL(None).creat(to.encode(), 0o600)

def label(path):
    return path
"""
SOURCE = """
import gzip
sys.path.append("site-packages")
import vault
from vault import Index as Catalogue

def test_reader():
    with tempfile.TemporaryDirectory() as folder:
        reader = vault.Reader(os.path.join(folder, "data"))

def test_index():
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/index"
        index = Catalogue("words", path)

def test_opened_in_c():
    with tempfile.TemporaryDirectory() as folder:
        vault.label(folder)
        handle = vault.attach(to=folder + "/data")

def test_listed():
    with tempfile.TemporaryDirectory() as folder:
        archive = gzip.open(vault.label(folder + "/data"), "w")

def test_either_could_hold_it():
    with tempfile.TemporaryDirectory() as folder:
        name = vault.label(folder)
        handle = vault.attach(to=folder + "/data")
"""
ROWS = [
    '"vault.Reader"',
    '{ call = "vault.Index", argument = 1, release = "dispose", context-manager = false }',
    '{ call = "vault.attach", argument = -1, keyword = "to" }',
]


def reported_lines(pytester):
    command = [sys.executable, "-m", "tempsafe_lint", "--output-format=concise", "test_it.py"]
    done = subprocess.run(command, cwd=pytester.path, capture_output=True, text=True, timeout=120)
    lines = (pytester.path / "test_it.py").read_text().splitlines()
    found = [item for item in parse_concise(done.stdout) if item.code == "TMP202"]
    return {lines[item.line - 1].split()[0] for item in found}


def test_each_row_teaches_the_linter_and_is_then_not_offered_again(run, pytester):
    (pytester.mkdir("site-packages") / "vault.py").write_text(LIBRARY)
    result = run(SOURCE, "--tempsafe")
    result.assert_outcomes(failed=5)
    rows = re.findall(r"^    holders = \[(.*)\]\n[_=]", result.stdout.str(), re.MULTILINE)
    assert rows == ROWS

    before = reported_lines(pytester)
    pytester.makepyprojecttoml(f"[tool.tempsafe-lint]\nholders = [{', '.join(rows)}]")
    assert reported_lines(pytester) - before == {"reader", "index", "handle"}

    again = run(SOURCE, "--tempsafe")
    again.assert_outcomes(failed=5)
    assert "holders =" not in again.stdout.str()
