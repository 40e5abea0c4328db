"""Getting jobs done: a few are sifted here, many in the workers, and all are analysed there."""

import os
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from tempsafe_lint.cli.console import Progress
from tempsafe_lint.cli.jobs import Job, Outcome, examine, sift

if TYPE_CHECKING:
    from tempsafe_lint.workers.pool import Pool
    from tempsafe_lint.workers.worker import WorkerError

_BATCH = 128
_SIFTED_HERE = 4 * _BATCH
"""About as many files as can be sifted in the time that a worker takes to start."""


class Scheduler:
    """Does the jobs, and keeps their outcomes and failures."""

    def __init__(self, processes: int, progress: Progress) -> None:
        self._processes = processes or _cores()
        self._progress = progress
        self._pool: Pool | None = None
        self._done = 0
        self.files = 0
        self.outcomes: list[Outcome] = []
        self.failures: list[tuple[str, WorkerError]] = []

    def run(self, jobs: Iterable[Job]) -> None:
        remaining = iter(jobs)
        try:
            while batch := list(islice(remaining, _BATCH)):
                self.files += len(batch)
                if self.files <= _SIFTED_HERE:
                    self._sifted(batch, sift(batch))
                else:
                    self._workers().submit(sift, batch, partial(self._sifted, batch))
                self._progress.show(self._done, self.files)
            while self._pool and self._pool.unanswered:
                self._pool.receive(seconds=0.1)  # a longer wait would hold up Ctrl-C on Windows
                self._progress.show(self._done, self.files)
        finally:
            if self._pool:
                self._pool.close()
            self._progress.clear()
        self.failures.sort(key=lambda failure: failure[0])

    def _workers(self) -> "Pool":
        if self._pool is None:
            from tempsafe_lint.workers.pool import Pool

            self._pool = Pool(self._processes)
        return self._pool

    def _sifted(self, batch: list[Job], answer: "list[int] | WorkerError") -> None:
        # After a crash, taking the files one at a time finds the one to blame.
        relevant = batch if isinstance(answer, Exception) else [batch[index] for index in answer]
        self._done += len(batch) - len(relevant)
        for job in relevant:
            self._workers().submit(examine, job, partial(self._examined, job))

    def _examined(self, job: Job, answer: "Outcome | WorkerError | None") -> None:
        self._done += 1
        if isinstance(answer, Exception):
            self.failures.append((job.path, answer))
        elif answer:
            self.outcomes.append(answer)


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
