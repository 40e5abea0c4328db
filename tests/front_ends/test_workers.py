"""Several processes give the same report, and their mishaps cost no more than one file."""

import contextlib
import os
import signal
import subprocess
import time

import pytest

from tests.front_ends.project import COMMAND, FAULTS, SECONDS, finish, linux_only, posix_only
from tests.front_ends.samples import CLEAN, LEAK, MKTEMP, commented

either_start = pytest.mark.parametrize(
    "env", [FAULTS, FAULTS | {"NO_FORK": "1"}], ids=["forks", "interpreters"]
)


def faulty(name):
    return commented(MKTEMP, f"# fault: {name}")


def test_the_report_does_not_depend_on_the_processes(project):
    files = {f"{n % 7}/{n}.py": CLEAN if n % 40 else LEAK + "\n" * (n % 11) for n in range(700)}
    alone = project.write(files).run("--jobs", "1")
    assert alone.paths == sorted(name for name in files if files[name] != CLEAN)
    assert "in 700 files" in alone.out
    assert project.run("--jobs", "4") == alone
    assert project.run("--jobs", "2", env=FAULTS | {"NO_FORK": "1"}) == alone


def analyses(project, jobs):
    """The process, the size of the text, and whether LibCST was loaded, for each analysis."""
    project.write({f"{n}.py": MKTEMP + "#" * (n * 37 % 100) for n in range(8)})
    process = project.start("--jobs", jobs, env=FAULTS | {"ANALYSIS_LOG": "log"})
    assert len(finish(process).findings) == 8
    rows = [line.split() for line in project.text("log").splitlines()]
    return [(int(size), loaded) for pid, size, loaded in rows if int(pid) != process.pid]


def test_the_largest_files_go_first(project):
    sizes = [size for size, _ in analyses(project, jobs=1)]
    assert len(sizes) == 8
    assert sizes == sorted(sizes, reverse=True)


@linux_only
def test_forked_workers_do_not_import_libcst_again(project):
    assert [loaded for _, loaded in analyses(project, jobs=3)] == ["True"] * 8


CRASHES = {
    "segfault": "Segmentation fault",
    "killed": "Killed",
    "exit": "exit code 3",
    "exception": "KeyError: 'injected'",
    "panic": "Panic: injected",
}


def write_crashes(project):
    project.write({f"{name}.py": faulty(name) for name in [*CRASHES, "print"]})
    project.write({f"sound{n}.py": LEAK for n in range(3)})


def assert_only_the_crashes_are_lost(done):
    lost = {f.path.removeprefix("./"): f.message for f in done.findings if f.code == "TMP001"}
    assert sorted(lost) == sorted(f"{name}.py" for name in CRASHES)
    assert all(cause in lost[f"{name}.py"] for name, cause in CRASHES.items())
    assert sorted(done.codes)[len(CRASHES) :] == ["TMP401"] * 3 + ["TMP501"]
    assert "noise" not in done.out


@posix_only
@either_start
def test_a_crash_loses_one_file(project, env):
    write_crashes(project)
    done = project.run("--jobs", "2", env=env)
    assert done.status == 2
    assert "segfault.py: internal error" in done.err
    assert_only_the_crashes_are_lost(done)


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_crash_does_not_take_flake8_down(project, jobs):
    write_crashes(project)
    done = project.flake8("--select=TMP", "--jobs", jobs, env=FAULTS)
    assert (done.status, done.err) == (1, "")
    assert_only_the_crashes_are_lost(done)


def test_an_analysis_that_never_ends_is_stopped(project):
    done = project.write({"a.py": faulty("hang")}).run(env=FAULTS | {"SECONDS_PER_CALL": "1"})
    assert (done.status, done.codes) == (2, ["TMP001"])
    assert "stopped after" in done.err


@posix_only
@either_start
@pytest.mark.parametrize("send", ["kill", "killpg"], ids=["to the command", "to its group"])
def test_ctrl_c_ends_it_quietly_with_no_worker_left(project, env, send):
    project.write({f"{n}.py": faulty("hang") for n in range(8)})
    process = project.start("--jobs", "2", env=env)
    try:
        deadline = time.monotonic() + SECONDS
        while len(list(project.folder.glob("*.hanging"))) < 2:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.02)
        getattr(os, send)(process.pid, signal.SIGINT)
        assert finish(process) == (130, b"", "", "")
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@posix_only
@pytest.mark.parametrize(("option", "status"), [(".", 141), ("--diff", 141), ("--help", 0)])
def test_a_closed_pipe_ends_it_quietly(project, option, status):
    project.write({f"{n}.py": LEAK for n in range(4)})
    reader, writer = os.pipe()
    os.close(reader)
    process = project.start(option, stdout=writer)
    os.close(writer)
    done = finish(process)
    assert (done.status, done.err) == (status, "")
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@linux_only
def test_output_that_cannot_be_written_is_an_error(project):
    with open("/dev/full", "wb") as full:
        done = project.write({"a.py": CLEAN}).run(stdout=full)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert "No space left" in done.err


@posix_only
def test_it_works_with_its_standard_streams_closed(project):
    project.write({f"{n}.py": LEAK for n in range(4)})
    closing = ("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", *COMMAND)
    assert project.run("--fix", program=closing, stdout=subprocess.DEVNULL).status == 0
    assert all("os.close(" in project.text(name) for name in project.names())


@pytest.mark.parametrize("seed", range(1, 7))
def test_the_hash_seed_does_not_change_the_findings(project, seed):
    source = """
import os, shutil, tempfile
def make(): return tempfile.mkdtemp()
def remove(path): return shutil.rmtree(path)
class Backup:
    def __init__(self, document): self.copy = self._name_for(document)
    def _name_for(self, document):
        if not os.path.isfile(document): return None
        self.place = make()
        return os.path.join(self.place, "copy")
    def __exit__(self, *error): remove(self.place)
"""
    done = project.write({"a.py": source}).run(env={"PYTHONHASHSEED": str(seed)})
    assert (done.status, done.codes) == (0, [])
