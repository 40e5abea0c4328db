"""Which files are checked. Each file here has a finding, so the report lists them."""

import os

import pytest

from tests.front_ends.project import posix_only
from tests.front_ends.samples import MKTEMP, notebook

TABLE = "[tool.tempsafe-lint]\n"
# It is reported without being parsed, which keeps these tests quick.
REPORTED = b"\0"

CHECKED = [".hidden/a.py", "a.py", "gui.pyw", "pkg/__init__.py", "pkg/build/a.py"]
SKIPPED = [
    ".tox/a.py",
    ".venv/a.py",
    "any_name/lib/a.py",
    "build/a.py",
    "dist/a.py",
    "node_modules/a.py",
    "pkg/_vendor/a.py",
    "third_party/a.py",
]


@pytest.fixture(scope="module")
def usual(shared_project):
    files = dict.fromkeys([*CHECKED, *SKIPPED, "notes.txt", "stub.pyi", "script"], REPORTED)
    return shared_project(files | {"any_name/pyvenv.cfg": ""})


def test_environments_build_folders_and_vendored_code_are_skipped(usual):
    assert sorted(usual.run().paths) == CHECKED


def test_what_is_named_is_checked_unless_exclusion_is_forced(usual):
    assert sorted(usual.run(*SKIPPED, "script").paths) == sorted([*SKIPPED, "script"])
    assert usual.run("third_party").paths == ["third_party/a.py"]
    assert sorted(usual.run("--force-exclude", *SKIPPED, *CHECKED, "dist").paths) == CHECKED


def test_exclude_replaces_the_defaults_and_extend_exclude_adds_to_them(usual):
    replaced = usual.run("--exclude", "pkg,.*,*.pyw,{dist,node_modules}")
    assert replaced.paths == ["a.py", "build/a.py", "third_party/a.py"]
    assert usual.run("--extend-exclude", "a.py,./gui.pyw").paths == ["pkg/__init__.py"]


def test_patterns_in_settings_start_from_their_file(project):
    names = ["src/a.py", "src/gen/a.py", "src/x_pb2.py", "lib/src/gen/a.py", "src/dist/a.py"]
    project.write(dict.fromkeys(names, REPORTED))
    project.write({"pyproject.toml": TABLE + 'extend-exclude = ["src/gen", "*_pb2.py"]'})
    assert project.run().paths == ["lib/src/gen/a.py", "src/a.py"]
    assert project.run(cwd="src").paths == ["a.py"]
    assert project.run("--force-exclude", "a.py", cwd="src/gen").paths == []
    project.write({"pyproject.toml": TABLE + 'exclude = ["lib/", "src/**/[gx]*"]'})
    assert project.run().paths == ["src/a.py", "src/dist/a.py"]


def test_the_settings_of_an_excluded_folder_are_not_read(project):
    project.write({"vendor/x/pyproject.toml": TABLE + "wrong = 1", "vendor/x/a.py": REPORTED})
    assert project.run().status == 0
    assert project.run("--force-exclude", "vendor/x/a.py").status == 0


def test_a_project_below_a_folder_with_an_excluded_name_is_checked(project):
    project.write({"vendor/app/pyproject.toml": "", "vendor/app/a.py": REPORTED})
    assert project.run("--force-exclude", "a.py", cwd="vendor/app").paths == ["a.py"]


GITIGNORE = r"""
# comment.py
\#hash.py
/top.py
anywhere.py
out/
*_gen.py
!keep_gen.py
docs/*.py
deep/**/leaf.py
all/**
!all/back.py
!out/lost.py
v[0-9].py
w[!a].py
q?.py
{x,y}.py
folder.py/
"""
NAMES = "comment #hash top anywhere a_gen keep_gen v1 vx wa wb q1 q12 x {x,y} folder leaf back lost"


def test_gitignore_is_read_as_git_reads_it(project):
    folders = ["", "out/", "sub/", "sub/out/", "docs/", "docs/in/", "deep/", "deep/1/2/", "all/"]
    project.write({f"{d}{name}.py": REPORTED for d in folders for name in NAMES.split()})
    project.git("init", "--quiet")
    project.write({".gitignore": GITIGNORE, ".git/info/exclude": "vx.py\n"})
    project.write({"sub/.gitignore": "\ufeff!a_gen.py\r\n/leaf.py  \r\n"})
    listed = project.git("-c", "core.excludesFile=", "ls-files", "-o", "--exclude-standard", "*.py")
    expected = sorted(listed.splitlines())
    assert 0 < len(expected) < len(folders) * len(NAMES.split())
    assert sorted(project.run().paths) == expected
    assert sorted(project.run("sub").paths) == [p for p in expected if p.startswith("sub/")]


def test_gitignore_gives_way_to_a_name_an_option_or_a_setting(project):
    project.write({".gitignore": "out/\n", "out/a.py": REPORTED})
    assert project.run().paths == []
    for words in ("out/a.py", "out", "--no-respect-gitignore"):
        assert project.run(words).paths == ["out/a.py"]
    project.write({"pyproject.toml": TABLE + "respect-gitignore = false"})
    assert project.run().paths == ["out/a.py"]


def test_notebooks_are_found_but_not_their_checkpoints(project):
    project.write(dict.fromkeys(["a.ipynb", ".ipynb_checkpoints/a.ipynb"], notebook(MKTEMP)))
    assert project.run().paths == ["a.ipynb"]


@posix_only
def test_loops_dangling_links_and_fifos_do_not_hang_it(project):
    project.write({"src/real.py": REPORTED, "outside.py": REPORTED})
    links = {"up": "..", "loop.py": "loop.py", "dangling.py": "gone", "alias.py": "real.py"}
    for name, target in (links | {"linked.py": "../outside.py"}).items():
        (project.folder / "src" / name).symlink_to(target)
    for name in ("fifo.py", "pyproject.toml", ".gitignore"):
        os.mkfifo(project.folder / "src" / name)
    assert project.run(cwd="src").paths == ["linked.py", "real.py"]

    named = project.run("dangling.py", "fifo.py", "loop.py", cwd="src")
    assert (named.status, named.codes) == (1, ["TMP001"] * 3)
    causes = ["No such file", "not a regular file", "symbolic links"]
    assert all(cause in f.message for cause, f in zip(causes, named.findings, strict=True))
