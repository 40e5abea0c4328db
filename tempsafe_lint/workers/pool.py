"""Several workers that take calls from one queue."""

import contextlib
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

from tempsafe_lint.workers.worker import Worker, WorkerError

_Receiver = Callable[[Any], None]


class Pool:
    """Its methods and the receivers run in the caller's thread. Calls begin in the order given."""

    def __init__(self, size: int) -> None:
        self._calls: SimpleQueue[tuple[Callable[[Any], object], object, _Receiver] | None]
        self._calls = SimpleQueue()
        self._answers: SimpleQueue[tuple[_Receiver, object]] = SimpleQueue()
        self._workers = [Worker() for _ in range(size)]
        self._threads: list[threading.Thread] = []
        self.unanswered = 0

    def start(self) -> None:
        for worker in self._workers:  # all before the first thread, while forking is safe
            with contextlib.suppress(WorkerError):  # its first call tries again, and reports it
                worker.start()
        for worker in self._workers:
            thread = threading.Thread(target=self._serve, args=(worker,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def submit(
        self, function: Callable[[Any], object], argument: object, receive: _Receiver
    ) -> None:
        """Have `receive` called with the result of `function(argument)`, or with a WorkerError."""
        self._calls.put((function, argument, receive))
        self.unanswered += 1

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
        for worker in self._workers:
            worker.kill()
            self._calls.put(None)
        for thread in self._threads:
            thread.join()
        for worker in self._workers:
            worker.close()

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
