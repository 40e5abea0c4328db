"""What the rest of a project says about whether Windows runs a file, and how much that matters."""

import pytest

import tempsafe_lint

REOPENS = """
import tempfile

def write():
    with tempfile.NamedTemporaryFile() as file:
        open(file.name, "w").close()
"""


def findings(project, name, files):
    project.write(files)
    return tempsafe_lint.check(project.text(name), path=project.folder / name)


@pytest.mark.parametrize(
    ("name", "statement", "others"),
    [
        ("main.py", "import a", {"a.py": "from b import c\n", "b.py": "import os, pwd\n"}),
        ("main.py", "import tool.b", {"tool/__init__.py": "import grp\n", "tool/b.py": ""}),
        (
            "tool/main.py",
            "",
            {"tool/__init__.py": "from . import b\n", "tool/b.py": "import tty\n"},
        ),
        (
            "tests/test_a.py",
            "",
            {"tests/conftest.py": "from os import (\n    path,\n    fork,\n)\n"},
        ),
        ("main.py", "import uvloop", {}),
        (
            "main.py",
            "import a",
            {"a.py": "import multiprocessing as m\nm.set_start_method('fork')\n"},
        ),
    ],
)
def test_a_file_that_windows_cannot_import_has_no_windows_fault(project, name, statement, others):
    assert findings(project, name, {name: statement + REOPENS, **others}) == []


@pytest.mark.parametrize(
    "others",
    [
        {"a.py": "try:\n    import pwd\nexcept ImportError:\n    pwd = None\n"},
        {"a.py": "def owner():\n    import pwd\n"},
        {"a.py": '"""\nimport pwd\n"""\n'},
        {"a.py": "import sh\n", "sh.py": ""},
        {"a.py": "import b\n", "b.py": "import a, main\n"},
        {"a.py": "", "conftest.py": "import pwd\n"},
    ],
)
def test_an_import_that_windows_survives_changes_nothing(project, others):
    found = findings(project, "main.py", {"main.py": "import a" + REOPENS, **others})
    assert [finding.code for finding in found] == ["TMP201"]


@pytest.mark.parametrize(
    ("name", "others", "level"),
    [
        ("tools/release.py", {}, "warning"),
        ("tools/release.py", {"tools/__init__.py": ""}, "error"),
        ("src/tools/release.py", {}, "error"),
    ],
)
@pytest.mark.parametrize("source", [REOPENS, "import shutil\nshutil.rmtree('/tmp/stage')\n"])
def test_a_maintainers_script_is_one_level_lower(project, source, name, others, level):
    assert [f.severity for f in findings(project, name, {name: source, **others})] == [level]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return os.path.isfile(path)", []),
        ("return os.path.isfile(path) and open(path).read()", ["TMP201"]),
    ],
)
def test_a_helper_that_only_looks_for_a_file_does_not_open_it(project, body, expected):
    files = {
        "main.py": "import a" + REOPENS.replace('open(file.name, "w").close()', "a.vet(file.name)"),
        "a.py": f"import os\n\ndef vet(path):\n    {body}\n",
    }
    assert [finding.code for finding in findings(project, "main.py", files)] == expected


@pytest.mark.parametrize(("name", "expected"), [("main.py", ["TMP502"]), ("test_main.py", [])])
def test_a_test_does_not_answer_for_the_place_that_its_subject_chooses(project, name, expected):
    files = {
        name: "import a\n\ndef fill():\n    open(a.place(), 'w').close()\n",
        "a.py": "def place():\n    return '/tmp/rows'\n",
    }
    assert [finding.code for finding in findings(project, name, files)] == expected


@pytest.mark.parametrize(
    ("line", "expected"), [("pass", ["TMP402"]), ("tempfile.tempdir = HOME", [])]
)
def test_a_base_class_may_move_the_temp_directory(project, line, expected):
    files = {
        "main.py": "import a, tempfile\n\nclass Run(a.Base):\n"
        "    def go(self):\n        build(tempfile.mkdtemp() + '/out')\n",
        "a.py": f"import tempfile\n\nclass Base:\n    def __init__(self):\n        {line}\n",
    }
    assert [finding.code for finding in findings(project, "main.py", files)] == expected
