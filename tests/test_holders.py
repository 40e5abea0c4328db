"""Prove each row of the holders table by a run, through the files that Linux shows as held."""

import contextlib
import gc
import os
import re
import sys
from pathlib import Path

import pytest

from tempsafe_lint.library.holders import HOLDERS
from tests.holder_recipes import recipe_for

PAGE = Path(__file__).resolve().parent.parent / "docs" / "libraries.md"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def each(rows):
    return pytest.mark.parametrize("row", list(rows), ids=lambda row: row.call)


def is_held(folder):
    """Whether this process has a file in `folder` open or mapped, or any process works there."""
    targets = [Path("/proc/self/maps").read_text()]
    for link in [*Path("/proc/self/fd").iterdir(), *Path("/proc").glob("[0-9]*/cwd")]:
        with contextlib.suppress(OSError):  # gone since it was listed, or another user's
            targets.append(os.readlink(link))
    return any(f"{folder}/" in target for target in targets)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The folder for the held file. Recipes keep their other files in the working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "held").mkdir()
    gc.disable()  # a cycle that happens to be collected must not pass for a release
    yield tmp_path / "held"
    gc.enable()


def resolve(call):
    """Find what a dotted name stands for. Skip the test when its module is not installed."""
    name, *attributes = call.split(".")
    found = pytest.importorskip(name, exc_type=ImportError)
    for attribute in attributes[:-1]:
        name += f".{attribute}"
        found = getattr(found, attribute, None) or pytest.importorskip(name, exc_type=ImportError)
    return getattr(found, attributes[-1])


def create(row, folder, by_keyword=False, without=""):
    function = resolve(row.call)
    call = recipe_for(row.call)(str(folder / "file"))
    gc.collect(1)  # a first import can leave garbage that refers to this frame, and so to `holder`
    assert row.argument in (len(call.before), -1)
    keywords = {name: value for name, value in call.keywords.items() if name != without}
    if by_keyword or row.argument == -1:
        holder = function(*call.before, **{row.keyword: call.path}, **keywords)
    else:
        holder = function(*call.before, call.path, **keywords)
    call.use(holder)
    return holder


@on_linux
@pytest.mark.parametrize(
    ("row", "by_keyword"),
    [pytest.param(row, False, id=row.call) for row in HOLDERS if row.argument >= 0]
    + [pytest.param(row, True, id=f"{row.call}-keyword") for row in HOLDERS if row.keyword],
)
def test_holds_its_file_until_released(row, by_keyword, folder):
    holder = create(row, folder, by_keyword)
    assert is_held(folder)
    if row.release == "del":
        assert not hasattr(holder, "close")
        del holder
    else:
        getattr(holder, row.release)()
    assert not is_held(folder)


@on_linux
@each(HOLDERS)
def test_with_releases_it_exactly_when_the_row_says_so(row, folder):
    holder = create(row, folder)
    if hasattr(holder, "__exit__"):
        with holder:
            pass
    assert is_held(folder) != row.context_manager
    if not row.context_manager and row.release != "del":
        getattr(holder, row.release)()


@on_linux
@each(row for row in HOLDERS if row.needs)
def test_holds_nothing_without_the_keyword_it_needs(row, folder):
    loaded = create(row, folder, without=row.needs)
    assert len(loaded)
    assert not is_held(folder)


def documented_rows():
    """Read the page's table as (call, release, whether `with` releases, evidence)."""
    for line in PAGE.read_text(encoding="utf-8").splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) == 4 and cells[0].startswith("`"):
            calls, release, with_releases, evidence = cells
            for call in re.findall(r"`(.+?)`", calls):
                yield (
                    call,
                    release.strip("`()"),
                    {"yes": True, "no": False}[with_releases],
                    evidence,
                )


def test_the_page_lists_every_row_once():
    assert sorted(row[:3] for row in documented_rows()) == sorted(
        (row.call, row.release, row.context_manager) for row in HOLDERS
    )


def test_the_page_claims_a_run_in_every_test_run_only_for_what_is_always_installed():
    always = {*sys.stdlib_module_names, "onnxruntime", "numpy", "h5py", "PIL"} - {"dbm", "shelve"}
    for call, _, _, evidence in documented_rows():
        assert recipe_for(call)
        assert (evidence == "every test run") == (call.partition(".")[0] in always), call
