"""Starting a child: as a fork, which has the parent's imports, or else as a new interpreter."""

import contextlib
import os
import signal
import sys
import threading
from typing import IO, Protocol

import tempsafe_lint
from tempsafe_lint.workers.child import serve

# On macOS the system's libraries start threads of their own, so that no fork is safe.
CAN_FORK = hasattr(os, "fork") and sys.platform != "darwin"

_MOST_DESCRIPTORS = 4096

# The path is set before any import, because `-c` would look in the checked project first.
_START = (
    "import os, sys; sys.path[:] = sys.argv[1:]; from tempsafe_lint.workers.child import serve; "
    "serve(sys.stdin.buffer, sys.stdout.buffer); os._exit(0)"
)


class Process(Protocol):
    """The part of `subprocess.Popen` that a worker uses."""

    stdin: IO[bytes] | None
    stdout: IO[bytes] | None

    def kill(self) -> None: ...

    def wait(self) -> int: ...


def start_child() -> Process:
    if CAN_FORK and threading.active_count() == 1:  # another thread might hold a lock
        return _Fork()
    from subprocess import DEVNULL, PIPE, Popen

    home = os.path.dirname(tempsafe_lint.__path__[0])
    command = [sys.executable, "-c", _START, *sys.path, home]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


class _Fork:
    def __init__(self) -> None:
        requests, to_child = os.pipe()
        from_child, answers = os.pipe()
        self.stdin: IO[bytes] | None = os.fdopen(to_child, "wb")
        self.stdout: IO[bytes] | None = os.fdopen(from_child, "rb")
        try:
            self._id = os.fork()
            if self._id == 0:
                try:
                    _keep_only(requests, answers)
                    serve(os.fdopen(requests, "rb"), os.fdopen(answers, "wb"))
                finally:
                    os._exit(0)
        finally:
            os.close(requests)
            os.close(answers)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._id, signal.SIGKILL)

    def wait(self) -> int:
        try:
            return os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1])
        except ChildProcessError:  # SIGCHLD is ignored, so the system kept no status
            return 0


def _keep_only(*kept: int) -> None:
    """Let go of the parent's pipes, or their readers would wait for this process too."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in {0, 1, 2}.difference(kept):
        os.dup2(nothing, standard)
    first = 3
    for descriptor in (*sorted(kept), _MOST_DESCRIPTORS):
        if first < descriptor:
            os.closerange(first, descriptor)
        first = max(first, descriptor + 1)
