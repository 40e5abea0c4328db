"""Which module an import names, and what it costs when that module cannot be used."""

import pytest

import tempsafe_lint
from tempsafe_lint.flow.domain.bounds import MOST_STATEMENTS
from tempsafe_lint.project.files import LARGEST_MODULE
from tests.front_ends.project import posix_only

HELPER = "import sqlite3\n\ndef connect(path):\n    return sqlite3.connect(path)\n"
USE = """
import tempfile

def count():
    with tempfile.TemporaryDirectory() as folder:
        db = {}(folder + "/rows")
        db.execute("select 1")
"""
PLAIN = "from store import connect" + USE.format("connect")


def codes(project, name="main.py"):
    findings = tempsafe_lint.check(project.text(name), path=project.folder / name)
    return [finding.code for finding in findings]


@pytest.mark.parametrize(
    ("name", "statement", "callee", "others"),
    [
        ("main.py", "from store import connect", "connect", {"store.py": HELPER}),
        ("main.py", "import store as s", "s.connect", {"store.py": HELPER}),
        ("main.py", "from store import connect as c", "c", {"store.py": HELPER}),
        ("main.py", "from store import *", "connect", {"store.py": HELPER}),
        ("bin/run.py", "from store import connect", "connect", {"bin/store.py": HELPER}),
        ("tests/t.py", "import app.store", "app.store.connect", {"src/app/store.py": HELPER}),
        ("a/b/m.py", "from ..store import connect", "connect", {"a/store.py": HELPER}),
        ("a/m.py", "from . import store", "store.connect", {"a/store.py": HELPER}),
        ("ns/a/m.py", "from ns.b.store import connect", "connect", {"ns/b/store.py": HELPER}),
        (
            "main.py",
            "from app import connect",
            "connect",
            {"app/__init__.py": "from .store import connect", "app/store.py": HELPER},
        ),
        (
            "main.py",
            "from store import connect",
            "connect",
            {"store.py": f"from main import count\n{HELPER}"},
        ),
    ],
)
def test_a_helper_is_followed(project, name, statement, callee, others):
    project.write({name: statement + USE.format(callee), **others})
    assert codes(project, name) == ["TMP202"]


@pytest.mark.parametrize(
    "others",
    [
        {},
        {"store.py": HELPER.replace("):", ")")},
        {"store.py": b"\xff\xfe\x00" + HELPER.encode()},
        {"store.py": HELPER + "#" * LARGEST_MODULE},
        {"store.py": "from other import connect", "other.py": "from store import connect"},
        {"store.py": "from other import *", "other.py": "from store import *"},
    ],
    ids=["missing", "broken", "not text", "huge", "cycle of names", "cycle of stars"],
)
def test_a_module_that_cannot_be_used_costs_only_what_it_would_show(project, others):
    project.write({"main.py": PLAIN + "\ndef name():\n    open(tempfile.mktemp(), 'w')", **others})
    assert codes(project) == ["TMP501"]


@posix_only
@pytest.mark.parametrize(("target", "expected"), [("real.py", ["TMP202"]), ("../real.py", [])])
def test_a_link_is_followed_only_inside_the_project(project, target, expected):
    project.write({"main.py": PLAIN, target: HELPER})
    (project.folder / "store.py").symlink_to(target)
    assert codes(project) == expected


@pytest.mark.parametrize("saved", ["\ufeff" + HELPER, HELPER.replace("\n", "\r\n")])
def test_a_helper_as_people_save_it(project, saved):
    assert codes(project.write({"main.py": PLAIN, "store.py": saved})) == ["TMP202"]


def test_nothing_is_run(project):
    marker = project.folder / "ran"
    project.write({"main.py": PLAIN, "store.py": f"open({str(marker)!r}, 'w')\n{HELPER}"})
    assert codes(project) == ["TMP202"]
    assert not marker.exists()


def test_without_a_path_no_other_module_is_read(project, monkeypatch):
    monkeypatch.chdir(project.write({"store.py": HELPER}).folder)
    assert tempsafe_lint.check(PLAIN) == []


def test_a_changed_helper_is_read_again(project):
    assert codes(project.write({"main.py": PLAIN, "store.py": HELPER})) == ["TMP202"]
    assert codes(project.write({"store.py": "def connect(path):\n    return path\n"})) == []


def test_a_fix_calls_the_close_of_the_projects_class_and_edits_one_file(project):
    store = (
        "import sqlite3\n\nclass Store:\n"
        "    def __init__(self, path):\n        self.db = sqlite3.connect(path)\n\n"
        "    def execute(self, query):\n        self.db.execute(query)\n\n"
        "    def close(self):\n        self.db.close()\n"
    )
    project.write({"main.py": "from store import Store" + USE.format("Store"), "store.py": store})
    assert project.run("--fix", "--unsafe-fixes").status == 0
    assert "db.close()" in project.text("main.py") or "closing(Store(" in project.text("main.py")
    assert project.text("store.py") == store


@pytest.mark.parametrize(("padding", "expected"), [(3, ["TMP202"]), (MOST_STATEMENTS, [])])
def test_a_context_manager_past_the_bound_is_unknown_code(project, padding, expected):
    helper = (
        "import contextlib, tempfile\n\n@contextlib.contextmanager\ndef room():\n"
        + "    step = 0\n" * padding
        + "    with tempfile.TemporaryDirectory() as folder:\n        yield folder\n"
    )
    main = (
        "import sqlite3\nfrom store import room\n\ndef count():\n    with room() as folder:\n"
        '        db = sqlite3.connect(folder + "/rows")\n        db.execute("select 1")\n'
    )
    assert codes(project.write({"main.py": main, "store.py": helper})) == expected


def test_what_a_handler_of_another_file_leaves_open_is_not_the_callers(project):
    store = (
        "import sqlite3\n\ndef connect(path):\n    try:\n        db = sqlite3.connect(path)\n"
        "        db.execute('vacuum')\n        db.close()\n"
        "    except sqlite3.Error:\n        pass\n"
    )
    assert codes(project.write({"main.py": PLAIN, "store.py": store})) == []


@pytest.mark.parametrize(
    ("first", "expected"), [("pass", ["TMP305", "TMP401"]), ("return name", [])]
)
def test_a_helpers_fallback_is_not_taken_for_its_result(project, first, expected):
    store = (
        "import tempfile\n\ndef place(name):\n"
        f"    if name:\n        {first}\n    return tempfile.mkstemp()\n"
    )
    main = "import os, store\n\ndef drop(name):\n    os.remove(store.place(name))\n"
    assert sorted(codes(project.write({"main.py": main, "store.py": store}))) == expected
