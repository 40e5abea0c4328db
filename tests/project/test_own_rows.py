"""A project's own rows match however the code names the call."""

import pytest

from tempsafe_lint.library.own_names import names_an_import

USE = """
import tempfile

def read(backend):
    with tempfile.TemporaryDirectory() as folder:
        reader = {}(folder + "/rows")
        reader.first()
"""
READER = "class Reader:\n    def __init__(self, path):\n        self.native = native(path)\n"
PACKAGE = {"pkg/__init__.py": "from .store import Reader", "pkg/store.py": READER}


def run(project, settings, text, *options):
    files = {"pyproject.toml": f"[tool.tempsafe-lint]\n{settings}", "pkg/use.py": text}
    return project.write({**PACKAGE, **files}).run("pkg/use.py", *options)


@pytest.mark.parametrize(
    ("row", "above", "callee", "codes"),
    [
        ("pkg.store.Reader", "from pkg.store import Reader", "Reader", ["TMP202"]),
        ("pkg.store.Reader", "from pkg import Reader as R", "R", ["TMP202"]),
        ("pkg.store.Reader", "from .store import Reader", "Reader", ["TMP202"]),
        ("pkg.Reader", "from . import store", "store.Reader", ["TMP202"]),
        ("pkg.use.Reader", READER, "Reader", ["TMP202"]),
        ("lib.*Reader", "from lib.csv import FastReader", "FastReader", ["TMP202"]),
        ("*.prepare_session", "", "backend.prepare_session", ["TMP202"]),
        ("*.prepare_session", "", "backend.prepare", []),
        ("pkg.other.Reader", "from .store import Reader", "Reader", []),
        ("lib.Reader", "from pkg import Reader", "Reader", []),
    ],
)
def test_holders(project, row, above, callee, codes):
    assert run(project, f'holders = ["{row}"]', above + USE.format(callee)).codes == codes


@pytest.mark.parametrize(
    ("row", "dotted", "matches"),
    [
        ("a.b.f", "a.f", True),
        ("a.f", "a.b.f", True),
        ("a.b.f", "a.c.f", False),
        ("f", "a.f", False),
    ],
)
def test_a_name_may_be_exported_by_a_package_above_it(row, dotted, matches):
    assert names_an_import(row, dotted) is matches


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("with lib.workspace() as folder:\n        db = sqlite3.connect(folder + '/a')", "TMP202"),
        ("d = lib.workspace()\n    fill(d)\n    rmtree(d)\n    open(d + '/a').read()", "TMP301"),
    ],
)
def test_a_helper_that_gives_a_temp_directory(project, body, code):
    text = f"import lib, sqlite3\nfrom shutil import rmtree\n\ndef f():\n    {body}\n"
    assert run(project, "", text).codes == []
    assert run(project, 'temp-directories = ["lib.workspace"]', text).codes == [code]


def test_a_deleter_with_a_star(project):
    text = "import lib\n\ndef save(out_dir):\n    lib.wipe_all(out_dir)\n    open(out_dir + '/a')"
    row = 'deleters = [{ call = "lib.wipe_*", recursive = true }]'
    assert run(project, row, text).codes == ["TMP101"]


def test_a_last_part_must_have_more_than_a_star(project):
    result = run(project, 'holders = ["lib.*"]', "")
    assert (result.status, "`lib.*`" in result.err) == (2, True)


def test_verbose_names_a_row_that_matched_nothing(project):
    text = "import lib" + USE.format("lib.Reader")
    result = run(project, 'holders = ["lib.Reader", "lib.Raeder"]', text, "--verbose")
    assert result.err == "the row `lib.Raeder` matched no call in the code that was analysed\n"
