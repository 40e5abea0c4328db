"""Perform many runs in one child process, on this machine's Python or on Windows CPython."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from tests import windows
from tests.annotations import FIXTURES

SHARED_MEMORY = Path("/dev/shm")


class Job(NamedTuple):
    file: str
    code: str
    condition: str = ""
    recorded: bool = False
    """Whether to record a recursive deletion instead of making it, wherever it points."""


class Outcome(NamedTuple):
    result: str | None
    """The `repr` of the value, or None when the run did not finish."""
    made: list[str]
    harms: list[str]


def has_other_device():
    if not os.access(SHARED_MEMORY, os.W_OK):
        return False
    return SHARED_MEMORY.stat().st_dev != os.stat(tempfile.gettempdir()).st_dev


def write_files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def perform(texts, jobs, on_windows=False):
    """Return the outcome of each job. `texts` maps the jobs' file names to their source."""
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()]
        if any(job.condition == "across-devices" for job in jobs):
            folders += [Path(stack.enter_context(tempfile.TemporaryDirectory(dir=SHARED_MEMORY)))]
        scratch = folders[0]
        write_files(scratch, {**texts, "plan.json": json.dumps([job._asdict() for job in jobs])})
        arguments = ["-m", "tests.stage", *folders]
        if on_windows:
            done = windows.run(*arguments, cwd=scratch, import_from=[FIXTURES])
        else:
            search_path = os.pathsep.join(map(str, [FIXTURES, FIXTURES.parent]))
            done = subprocess.run(
                [sys.executable, *arguments],
                cwd=scratch,
                env={**os.environ, "PYTHONPATH": search_path},
                input=b"",
                capture_output=True,
                timeout=300,
            )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        outcomes = json.loads((scratch / "outcomes.json").read_text(encoding="utf-8"))
    return {job: Outcome(**outcome) for job, outcome in zip(jobs, outcomes, strict=True)}
