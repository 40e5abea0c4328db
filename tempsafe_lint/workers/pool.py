"""Several workers that take calls from one queue."""

import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

from tempsafe_lint.workers.worker import Worker, WorkerError

_CALLS_PER_WORKER = 6
"""Importing LibCST takes as long as several files do, so a worker needs that many to pay."""

_Receiver = Callable[[Any], None]


class Pool:
    """Grows with the work that waits. Its methods and the receivers run in the caller's thread."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._calls: SimpleQueue[tuple[Callable[[Any], object], object, _Receiver] | None]
        self._calls = SimpleQueue()
        self._answers: SimpleQueue[tuple[_Receiver, object]] = SimpleQueue()
        self._workers: list[tuple[Worker, threading.Thread]] = []
        self.unanswered = 0

    def submit(
        self, function: Callable[[Any], object], argument: object, receive: _Receiver
    ) -> None:
        """Have `receive` called with the result of `function(argument)`, or with a WorkerError."""
        self._calls.put((function, argument, receive))
        self.unanswered += 1
        running = len(self._workers)
        if running < self._limit and self.unanswered > running * _CALLS_PER_WORKER:
            worker = Worker()
            thread = threading.Thread(target=self._serve, args=(worker,), daemon=True)
            thread.start()
            self._workers.append((worker, thread))

    def receive(self, seconds: float) -> None:
        """Pass on one answer, if one comes in time."""
        try:
            receive, answer = self._answers.get(timeout=seconds)
        except Empty:
            return
        self.unanswered -= 1
        receive(answer)

    def close(self) -> None:
        """End the workers at once. They write no file, so that loses nothing."""
        for worker, _ in self._workers:
            worker.kill()
            self._calls.put(None)
        for _, thread in self._workers:
            thread.join()

    def _serve(self, worker: Worker) -> None:
        while call := self._calls.get():
            function, argument, receive = call
            try:
                answer = worker.call(function, argument)
            except WorkerError as error:
                answer = error
            except Exception as error:  # without an answer, the run would wait for ever
                worker.close()
                answer = WorkerError(repr(error))
            self._answers.put((receive, answer))
        worker.close()
