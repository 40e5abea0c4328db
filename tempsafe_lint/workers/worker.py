"""The parent's side of one child process.

This is not `multiprocessing`: flake8's jobs are daemons, which it lets have no children, and its
pools either hang or fail as a whole when one process dies.
"""

import contextlib
import pickle
import signal
import threading
import time
from collections.abc import Callable
from typing import TypeVar, cast

from tempsafe_lint.workers.child import SECONDS_PER_CALL
from tempsafe_lint.workers.starting import Process, start_child

_T = TypeVar("_T")


class WorkerError(Exception):
    """The call raised, or its process died."""

    def __init__(self, cause: str, trace: str = "") -> None:
        super().__init__(f"internal error: {cause}")
        self.trace = trace


class Worker:
    """Makes calls in a child process, which it starts when needed, and again after a crash."""

    def __init__(self) -> None:
        self._process: Process | None = None
        self._lock = threading.Lock()
        self._killed = False

    def call(self, function: Callable[..., _T], *arguments: object) -> _T:
        started = time.monotonic()
        process = self.start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((function, arguments)))
            process.stdin.flush()
            result, failure = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerError(_cause(self.close(), time.monotonic() - started)) from None
        if failure:
            raise WorkerError(*failure)
        return cast(_T, result)

    def start(self) -> Process:
        with self._lock:
            if self._killed:
                raise WorkerError("the run was stopped")
            if self._process is None:
                try:
                    self._process = start_child()
                except OSError as error:
                    raise WorkerError(f"cannot start a process: {error}") from None
            return self._process

    def kill(self) -> None:
        """Make the current call and all later ones fail. Any thread may call this."""
        with self._lock:
            self._killed = True
            if self._process:
                self._process.kill()

    def close(self) -> int:
        """End the child, and return its exit status."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return 0
        process.kill()
        for pipe in filter(None, (process.stdin, process.stdout)):
            with contextlib.suppress(OSError):  # it may be broken
                pipe.close()
        return process.wait()


def _cause(status: int, seconds: float) -> str:
    if seconds >= SECONDS_PER_CALL:
        return f"the analysis was stopped after {SECONDS_PER_CALL} seconds"
    how = signal.strsignal(-status) if status < 0 else f"exit code {status}"
    return f"the analysis crashed ({how})"
