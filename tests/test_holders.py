"""Prove each row of the holders table by a run, through the files that Linux shows as held."""

import contextlib
import gc
import logging
import os
import re
import sys
from pathlib import Path

import pytest

from tempsafe_lint.library.holders import HOLDERS
from tests.holder_recipes import recipe_for
from tests.holder_trials import NO_ROW, TRIALS, Subject, attempt, each_trial, released, surroundings

PAGE = Path(__file__).resolve().parent.parent / "docs" / "libraries.md"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
# Many trials leave a file open on purpose.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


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
    for name, value in surroundings(tmp_path).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "held").mkdir()
    gc.disable()  # a cycle that happens to be collected must not pass for a release
    yield tmp_path / "held"
    gc.enable()


@on_linux
@each_trial()
def test_holds_its_file_exactly_when_the_row_says_so(row, name, folder):
    kept = attempt(row, name, folder)
    assert is_held(folder) == TRIALS[row, name].is_held, kept


@on_linux
@each(row for row in HOLDERS if row.release not in ("", "del"))
def test_a_second_release_raises_exactly_when_the_row_says_so(row, folder):
    subject = Subject(row, folder)
    holder = released(subject)
    errors = (AttributeError, RuntimeError, ValueError)
    with pytest.raises(errors) if row.closes_once else contextlib.nullcontext():
        subject.result_of(holder, row.release)


@on_linux
@each(row for row in HOLDERS if row.close_may_fail and not row.call.startswith("shelve."))
def test_close_can_fail(row, folder):
    subject = Subject(row, folder)
    holder = subject.call.spoil(subject.function, subject.call.path)
    with pytest.raises(Exception, match=r"."):
        holder.close()


@on_linux
@each(row for row in HOLDERS if row.call.startswith("logging."))
def test_a_delayed_handler_opens_its_file_for_the_first_record(row, folder):
    handler = Subject(row, folder).called(delay=True)
    handler.emit(logging.makeLogRecord({}))
    assert is_held(folder)
    handler.close()


def documented_rows():
    """Read the page's table as (call, release, whether `with` releases, evidence on Linux)."""
    for line in PAGE.read_text(encoding="utf-8").splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) == 5 and cells[0].startswith("`"):
            calls, release, with_releases, evidence, _ = cells
            for call in re.findall(r"`(.+?)`", calls):
                yield (
                    call,
                    "" if release == "nothing" else release.removeprefix("`await ").strip("`()"),
                    {"yes": True, "no": False}[with_releases],
                    evidence,
                )


def test_the_page_lists_every_row_once():
    assert sorted(row[:3] for row in documented_rows()) == sorted(
        (row.call, row.release, row.context_manager) for row in HOLDERS
    )


def test_the_page_claims_a_run_in_every_test_run_only_for_what_is_always_installed():
    always = {*sys.stdlib_module_names, "onnxruntime", "numpy", "h5py", "PIL"}
    always -= {"compression", "dbm", "shelve"}
    for call, _, _, evidence in documented_rows():
        assert recipe_for(call)
        assert (evidence == "every test run") == (call.partition(".")[0] in always), call


@each(NO_ROW)
def test_the_page_names_the_calls_that_have_no_row(row):
    assert f"`{row.call}`" in PAGE.read_text(encoding="utf-8")
