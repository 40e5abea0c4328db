"""What changes when the output goes to a terminal."""

import contextlib
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.front_ends.project import FAULTS, finish
from tests.front_ends.samples import LEAK, MKTEMP, commented

pty = pytest.importorskip("pty", reason="needs a pseudo-terminal")

COLOUR = re.compile(r"\x1b\[[\d;]*m")


def on_terminal(project, *words, streams=("stdout", "stderr"), env=None):
    """Run the command, and return what the terminal was sent."""
    screen, line = pty.openpty()

    def read_screen():
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
        return shown.decode().replace("\r\n", "\n")

    variables = {"TERM": "xterm", **(env or {})}
    process = project.start(*words, env=variables, **dict.fromkeys(streams, line))
    os.close(line)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_screen)
        finish(process)
    os.close(screen)
    return reading.result()


def without_progress(shown):
    return shown.rpartition("\r")[2]


@pytest.fixture(scope="module")
def leaking(shared_project):
    return shared_project({"a.py": commented(LEAK, "# \x1b[2J")})


def test_a_terminal_gets_the_same_text_in_colour(leaking):
    shown = without_progress(on_terminal(leaking))
    assert COLOUR.search(shown)
    assert COLOUR.sub("", shown) == leaking.run().out


@pytest.mark.parametrize("env", [{"NO_COLOR": "1", "FORCE_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_refused(leaking, env):
    assert without_progress(on_terminal(leaking, env=env)) == leaking.run().out


def test_colour_can_be_forced_but_not_into_a_file(leaking, tmp_path):
    assert COLOUR.search(leaking.run(env={"FORCE_COLOR": "1"}).out)
    leaking.run("-o", tmp_path / "report.txt", env={"FORCE_COLOR": "1"})
    assert (tmp_path / "report.txt").read_text(encoding="utf-8").startswith("a.py:5:")


@pytest.mark.parametrize("form", ["concise", "json"])
def test_the_last_line_counts_the_fixes(leaking, form):
    shown = on_terminal(leaking, "--output-format", form)
    assert shown.endswith("\n1 finding in 1 file; 1 fixable with --fix.\n")


def test_a_diff_passes_no_escape_of_the_source_to_the_terminal(leaking):
    shown = COLOUR.sub("", on_terminal(leaking, "--diff"))
    assert r"# \x1b[2J" in shown
    assert "\x1b" not in shown


def test_a_long_run_shows_progress_on_stderr_and_clears_it(project):
    project.write({"a.py": commented(MKTEMP, "# fault: slow")})
    shown = on_terminal(project, streams=["stderr"], env=FAULTS)
    assert re.fullmatch(r"(\rChecked [01] of 1 files)+\r +\r", shown)
    assert on_terminal(project, "--quiet", streams=["stderr"], env=FAULTS) == ""
    assert project.run(env=FAULTS).err == ""
