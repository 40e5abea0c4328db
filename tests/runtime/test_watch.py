"""The context manager, and its promise to change nothing that it watches."""

import contextlib
import os
import re
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from unittest import mock

import pytest

from tempsafe_lint.runtime import RefusedOnWindows, descriptors, watch
from tempsafe_lint.runtime.spellings import paths_ending_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses by itself")

IMPORTS = (
    "import concurrent.futures, multiprocessing, os, shutil, sqlite3, subprocess, sys, tempfile\n"
)
REOPEN = """
    with tempfile.NamedTemporaryFile() as note:
        open(note.name).close()
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def execute(source, **names):
    exec(compile(IMPORTS + textwrap.dedent(source), "case.py", "exec"), names)
    return names


def report(source, **names):
    try:
        with watch():
            execute(source, **names)
    except RefusedOnWindows as error:
        return str(error)
    return ""


def codes(source, **names):
    return re.findall(r"^TMP\d+", report(source, **names), re.MULTILINE)


def test_unittest_counts_a_failure_for_a_block_and_for_a_decorated_test():
    class Cases(unittest.TestCase):
        def test_block(self):
            with watch():
                execute(REOPEN)

        @watch()
        def test_decorated(self):
            execute(REOPEN)

        def test_unwatched(self):
            execute(REOPEN)

    result = unittest.defaultTestLoader.loadTestsFromTestCase(Cases).run(unittest.TestResult())
    assert [case.id().rpartition(".")[2] for case, _ in result.failures] == [
        "test_block",
        "test_decorated",
    ]
    assert (result.testsRun, result.errors) == (3, [])


def test_a_class_and_its_coroutine_functions_can_be_decorated():
    @watch()
    class Cases(unittest.IsolatedAsyncioTestCase):
        async def test_awaited(self):
            execute(REOPEN)

        async def test_clean(self):
            self.assertTrue(tempfile.gettempdir())

        def test_plain(self):
            execute(REOPEN)

    result = unittest.defaultTestLoader.loadTestsFromTestCase(Cases).run(unittest.TestResult())
    failed = [case.id().rpartition(".")[2] for case, _ in result.failures]
    assert (failed, result.testsRun, result.errors) == (["test_awaited", "test_plain"], 3, [])


def test_a_generator_cannot_be_decorated():
    with pytest.raises(TypeError, match="generator"):
        watch()(lambda: (yield))


def test_the_block_s_own_exception_goes_first_and_ends_the_watch():
    with pytest.raises(KeyError), watch():
        execute(REOPEN + "    raise KeyError")
    assert codes("pass") == []


def test_files_from_before_the_block_are_known():
    with tempfile.NamedTemporaryFile() as gone, tempfile.NamedTemporaryFile(delete=False) as kept:
        assert codes("open(name).close()", name=gone.name) == ["TMP201"]
        assert codes("open(name).close()", name=kept.name) == []
    os.remove(kept.name)


def test_one_cause_is_reported_once():
    assert codes("for _ in range(3):" + REOPEN) == ["TMP201"]


def test_a_database_and_its_journals_are_one_cause():
    source = """
        with tempfile.TemporaryDirectory() as folder:
            db = sqlite3.connect(folder + "/db")
            db.executescript("pragma journal_mode=wal; create table t (x)")
            log = open(folder + "/other-wal", "w")
        db.close()
        log.close()
    """
    assert sorted(re.findall(r"file +/.*/(.*)", report(source))) == ["db", "other-wal"]


def test_a_shell_command_names_the_file():
    source = """
        with tempfile.NamedTemporaryFile() as note:
            subprocess.run(f"cat '{note.name}'", shell=True, check=True)
            os.system(f"cat < '{note.name}'")
    """
    assert codes(source) == ["TMP201", "TMP201"]


def test_symbolic_links_lead_to_the_file_and_are_not_the_file():
    source = """
        os.symlink(os.getcwd(), "alias")
        with tempfile.NamedTemporaryFile(dir="alias") as note:
            os.symlink(note.name, "link")
            open("link").close()
        os.mkdir("folder")
        with open("alias/folder/log", "w"):
            os.symlink("folder/log", "shortcut")
            os.remove("shortcut")
            shutil.rmtree("alias/folder")
    """
    assert codes(source) == ["TMP201", "TMP202"]


def test_names_relative_to_a_descriptor():
    source = """
        os.mkdir("folder")
        folder = os.open("folder", os.O_RDONLY)
        with open("folder/log", "w"), open("log", "w"):
            os.remove("log", dir_fd=folder)
        os.close(folder)
    """
    assert re.search(r"file +/\S+/folder/log\n", report(source))


def test_a_line_that_closed_its_file_is_not_blamed_for_a_c_library():
    source = """
        import ctypes
        with open("data", "w"):
            pass
        descriptor = ctypes.CDLL(None).open(b"data", os.O_RDONLY)
        os.remove("data")
        os.close(descriptor)
    """
    text = report(source)
    assert text.startswith("TMP203")
    assert "opened" not in text


def test_bad_calls_raise_their_own_errors():
    calls = ["os.remove('no/such')", "shutil.rmtree(None)", "open('a\\0b')", "os.rmdir('missing')"]

    def errors():
        found = []
        for call in calls:
            with pytest.raises((OSError, TypeError, ValueError)) as caught:
                execute(call)
            found.append(repr(caught.value))
        return found

    unwatched = errors()
    with watch():
        assert errors() == unwatched


def test_a_fault_in_the_check_is_a_warning_and_the_call_still_happens():
    Path("data").touch()
    broken = mock.patch.object(descriptors.Descriptors, "refresh", side_effect=KeyError("fault"))
    with pytest.warns(RuntimeWarning, match="could not check .*fault"), watch(), broken:
        os.remove("data")
    assert not Path("data").exists()


def test_mocks_of_os_see_no_extra_calls():
    names = ("open", "stat", "lstat", "fstat", "listdir", "readlink", "close", "dup", "read")
    with watch(), contextlib.ExitStack() as patches:
        Path("data").write_text("x")
        spies = [patches.enter_context(mock.patch.object(os, name)) for name in names]
        os.remove("data")
    assert [spy.call_count for spy in spies] == [0] * len(names)


def test_no_object_is_kept_alive_and_no_descriptor_is_left_open():
    source = """
        import weakref

        def work():
            note = tempfile.NamedTemporaryFile()
            open(note.name).close()
            return weakref.ref(note)

        import warnings
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ResourceWarning)
            assert work()() is None
    """
    before = os.listdir("/dev/fd")
    assert codes(source) == ["TMP201"]
    assert os.listdir("/dev/fd") == before


def test_the_temp_directory_is_not_chosen_early(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)
    with watch():
        Path("data").touch()
        os.remove("data")
    assert tempfile.tempdir is None


def test_posix_locks_survive():
    source = """
        import fcntl
        take = "import fcntl; fcntl.lockf(open('new', 'w'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
        with open("lock", "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            os.rename("lock", "new")
            rival = subprocess.run([sys.executable, "-c", take], capture_output=True)
            assert b"BlockingIOError" in rival.stderr
    """
    assert codes(source) == ["TMP203"]


def test_busy_threads_cause_no_false_report_and_hide_no_true_one():
    source = """
        def work(number):
            with tempfile.TemporaryDirectory() as folder:
                with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                    draft.write(b"x")
                os.replace(draft.name, folder + "/final")
                with open(folder + "/final") as final:
                    if number == 77:
                        os.remove(final.name)

        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(200)))
    """
    assert codes(source) == ["TMP203"]


def test_the_posix_side_of_the_standard_library_passes():
    source = """
        tempfile._O_TMPFILE_WORKS, works = False, tempfile._O_TMPFILE_WORKS  # as on macOS
        try:
            tempfile.TemporaryFile().close()
        finally:
            tempfile._O_TMPFILE_WORKS = works
        import multiprocessing.heap
        arena = multiprocessing.heap.Arena(4096)
    """
    assert codes(source) == []


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs delete_on_close")
def test_delete_on_close_allows_reopening_but_not_a_handle_left_open():
    source = """
        with tempfile.NamedTemporaryFile(delete_on_close=False) as note:
            again = open(note.name)
            if tidy:
                again.close()
        again.close()
    """
    assert (codes(source, tidy=True), codes(source, tidy=False)) == ([], ["TMP203"])


@pytest.mark.parametrize(
    ("word", "found"),
    [
        ("/t/tmp1", True),
        ("--in=/t/tmp1", True),
        ("-o/t/tmp1", True),
        ("@/t/tmp1", True),
        ("sort '/t/tmp1' | uniq", True),
        ("/t/tmp1.out", False),
        ("/t/tmp12", False),
        ("/other/t/tmp1", False),
    ],
)
def test_paths_in_a_command_line(word, found):
    assert ("/t/tmp1" in paths_ending_in("tmp1", word)) == found


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists its memory maps")
def test_maps_without_a_descriptor_are_seen_each_time():
    source = """
        import ctypes, mmap
        libc = ctypes.CDLL(None)
        libc.mmap.restype = ctypes.c_void_p

        def write(name):
            with open(name, "w") as data:
                data.write("x")
            return name

        def map_in_c(name):
            with open(write(name)) as data:
                size, offset = ctypes.c_size_t(1), ctypes.c_long(0)
                at = libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, data.fileno(), offset)
            return lambda: libc.munmap(ctypes.c_void_p(at), size)

        os.remove(write("never mapped"))
        unmap = map_in_c("first")
        os.remove("first")
        unmap()
        unmap = map_in_c("second")  # the address space is as large as it was for the first
        os.remove("second")
        os.remove(write("second"))  # another file now
        unmap()
        os.mkdir("folder")
        unmap = map_in_c("folder/line\\nbreak")
        shutil.rmtree("folder")
        unmap()
    """
    text = report(source)
    assert re.findall(r"^(TMP\d+) .* mapped into memory\n.*/(.*)", text, re.MULTILINE) == [
        ("TMP203", "first"),
        ("TMP203", "second"),
        ("TMP202", r"line\nbreak"),
    ]


def test_a_closed_map_is_not_blamed_when_another_takes_its_place():
    source = """
        import mmap

        for name in ("data", "other"):
            with open(name, "w") as file:
                file.write("x")
        with open("data", "r+b") as data:
            view = mmap.mmap(data.fileno(), 0)
        os.remove("other")
        view.close()
        with mmap.mmap(-1, 1):
            os.remove("data")
    """
    assert codes(source) == []


def test_the_work_of_a_removal_does_not_grow_with_the_open_files(monkeypatch):
    source = """
        files = [open(f"file{number}", "w") for number in range(count)]
        for file in files[1:]:
            file.close()
            os.remove(file.name)
            if file is files[count // 2]:
                os.remove(files[0].name)
                with open("late", "w"):
                    os.remove("late")
        files[0].close()
    """
    monkeypatch.setattr(descriptors, "RESERVE", 0)
    looks = {}
    for count in (100, 800):
        with mock.patch.object(descriptors, "fstat", wraps=os.fstat) as spy:
            assert codes(source, count=count) == ["TMP203", "TMP203"]
        looks[count] = spy.call_count / count
    assert looks[800] < 1.5 * looks[100]


@pytest.mark.parametrize(
    ("call", "found"),
    [
        ("os.rename('old', 'new')", ["TMP205"]),
        ("from os import rename; rename('old', 'new')", ["TMP205"]),
        ("def move():\n import os\n os.rename('old', 'new')\nmove()", ["TMP205"]),
        ("import pathlib; pathlib.Path('old').rename('new')", ["TMP205"]),
        ("import pathlib; pathlib.Path('old').replace('new')", []),
        ("rename = os.replace; rename('old', 'new')", []),
        ("rename = str; os.replace('old', rename('new'))", []),
        ("(os.replace if os else os.rename)('old', 'new')", []),
        ("os.rename('old', 'old')", []),
    ],
)
def test_rename_is_told_from_replace(call, found):
    Path("old").touch()
    Path("new").touch()
    assert codes(call) == found


def test_a_directory_that_is_open_as_only_posix_can_passes():
    source = """
        os.mkdir("folder")
        folder = os.open("folder", os.O_RDONLY)
        os.rename("folder", "other")
        shutil.rmtree("other")
        os.close(folder)
    """
    assert codes(source) == []
