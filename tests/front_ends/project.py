"""A scratch project, and the real programs run in it under a cap on memory and time."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = (sys.executable, "-m", "tempsafe_lint")
FAULTS = {"PYTHONPATH": str(Path(__file__).parent / "faults")}
"""Variables under which the programs meet the faults that `faults/sitecustomize.py` describes."""

SECONDS = 120
MEMORY = 2 << 30

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

_HEADING = re.compile(r"^(\S.*?)(?::cell \d+)?:(\d+):(\d+): (TMP\d{3}) (.*?)\r?$", re.MULTILINE)
_UNWANTED = ("NO_COLOR", "FORCE_COLOR", "CI_PROJECT_DIR", "PYTHONUNBUFFERED", "PYTHONIOENCODING")


class Heading(NamedTuple):
    path: str
    line: int
    column: int
    code: str
    message: str


def headings(output):
    return [
        Heading(path.replace(os.sep, "/"), int(line), int(column), code, message)
        for path, line, column, code, message in _HEADING.findall(output)
    ]


class Result(NamedTuple):
    status: int
    data: bytes
    out: str
    err: str

    @property
    def findings(self):
        return headings(self.out)

    @property
    def codes(self):
        return [finding.code for finding in self.findings]

    @property
    def paths(self):
        return [finding.path for finding in self.findings]

    def codes_in(self, path):
        return [finding.code for finding in self.findings if finding.path == path]

    def json(self):
        return json.loads(self.data)


class Project:
    def __init__(self, folder):
        self.folder = folder.resolve()

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def bytes(self, name):
        return (self.folder / name).read_bytes()

    def text(self, name):
        return self.bytes(name).decode()

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def start(self, *words, program=COMMAND, cwd=".", env=None, file_size=None, **streams):
        """Start a program in a process group of its own."""
        variables = {
            name: value
            for name, value in os.environ.items()
            if name not in _UNWANTED and not name.startswith(("GIT_", "GITHUB_"))
        }
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # cached bytecode halves each run's time
        return subprocess.Popen(
            [*program, *map(str, words)],
            cwd=self.folder / cwd,
            env={**variables, "PYTHONIOENCODING": "utf-8", **(env or {})},
            preexec_fn=(lambda: _set_limits(file_size)) if os.name == "posix" else None,
            start_new_session=True,
            **{**dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE), **streams},
        )

    def run(self, *words, stdin=b"", **options):
        return finish(self.start(*words, **options), stdin)

    def flake8(self, *words, **options):
        return self.run(*words, program=(sys.executable, "-m", "flake8"), **options)

    def ruff(self, *words, **options):
        pytest.importorskip("ruff")
        return self.run(
            "check", "--no-cache", *words, program=(sys.executable, "-m", "ruff"), **options
        )

    def git(self, *words, stdin=b"", statuses=(0,)):
        if not shutil.which("git"):
            pytest.skip("needs git")
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = self.run(*identity, *words, program=("git",), env=alone, stdin=stdin)
        assert done.status in statuses, done.err
        return done.out


def finish(process, stdin=b""):
    with process:
        try:
            data = stdin.encode() if isinstance(stdin, str) else stdin
            out, err = process.communicate(data, timeout=SECONDS)
        finally:
            process.kill()
    texts = ((one or b"").decode(errors="replace").replace(os.linesep, "\n") for one in (out, err))
    return Result(process.returncode, out, *texts)


def _set_limits(file_size):
    import resource
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell ignores it in background jobs
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    if file_size is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))


def unprivileged():
    """The command, run so that file permissions bind it even when the tests run as root."""
    if os.geteuid() != 0:
        return COMMAND
    prefix = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("root may read and write every file")
    return (*prefix, *COMMAND)
