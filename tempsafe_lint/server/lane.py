"""A child process whose calls can be awaited and cancelled."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tempsafe_lint.workers.worker import Worker

PATIENCE = 3.0
"""The seconds for which a cancelled call may go on. To end it loses what the child has read."""

_T = TypeVar("_T")


class Lane:
    """Makes one call at a time, in order. A call that is cancelled while it waits never begins."""

    def __init__(self) -> None:
        self._worker = Worker()
        self._thread = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._running: object = None

    async def call(self, function: Callable[..., _T], *arguments: object) -> _T:
        """Give the function's result, or raise WorkerError."""
        call = object()  # not `run` itself: that cycle would keep each text until a collection

        def run() -> _T:
            with self._lock:
                self._running, worker = call, self._worker
            try:
                return worker.call(function, *arguments)
            finally:
                with self._lock:
                    self._running = None

        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._thread, run)
        except asyncio.CancelledError:
            loop.call_later(PATIENCE, self._abandon, call)
            raise

    def close(self) -> None:
        self._worker.kill()
        self._thread.shutdown(cancel_futures=True)
        self._worker.close()

    def _abandon(self, call: object) -> None:
        with self._lock:
            if self._running is call:
                self._worker.kill()
                self._thread.submit(self._worker.close)
                self._worker = Worker()
