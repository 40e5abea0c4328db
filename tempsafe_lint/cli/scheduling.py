"""Getting jobs done: sift them all, then have workers analyse what is left."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from tempsafe_lint.cli.console import Progress
from tempsafe_lint.cli.jobs import Job, Outcome, examine, sift, warm_up

if TYPE_CHECKING:
    from tempsafe_lint.workers.pool import Pool
    from tempsafe_lint.workers.worker import WorkerError

_BATCH = 128
_SIFTED_HERE = 4 * _BATCH
"""About as many files as can be sifted in the time that workers take to start."""
_MOST_SIFTERS = 8
"""More would wait for the walk through the folders."""
_FILES_PER_FORK, _FILES_PER_INTERPRETER = 2, 6
"""How many files pay for a worker. One that is no fork has to import LibCST itself."""


class Scheduler:
    """Does the jobs, and keeps their outcomes and failures."""

    def __init__(self, processes: int, progress: Progress) -> None:
        self._processes = processes or _cores()
        self._progress = progress
        self._relevant: list[tuple[int, Job]] = []
        self._warm = False
        self._done = 0
        self.files = 0
        self.outcomes: list[Outcome] = []
        self.failures: list[tuple[str, WorkerError]] = []

    def run(self, jobs: Iterable[Job]) -> None:
        try:
            self._sift_all(iter(jobs))
            if self._relevant:
                with self._pool(self._examiners()) as pool:
                    self._examine_all(pool)
        finally:
            self._progress.clear()
        self.failures.sort(key=lambda failure: failure[0])

    def _sift_all(self, jobs: Iterator[Job]) -> None:
        first = list(islice(jobs, _SIFTED_HERE))
        remaining = chain(first, jobs)
        if len(first) < _SIFTED_HERE or self._processes == 1:
            for batch in self._batches(remaining):
                self._sifted(batch, sift(batch))
            return
        with self._pool(min(self._processes, _MOST_SIFTERS)) as pool:
            for batch in self._batches(remaining):
                pool.submit(sift, batch, partial(self._sifted, batch))
            self._wait_for(pool)
            if self._examiners() <= _MOST_SIFTERS:  # they have read the project's imports already
                self._examine_all(pool)

    def _batches(self, jobs: Iterator[Job]) -> Iterator[list[Job]]:
        while batch := list(islice(jobs, _BATCH)):
            self.files += len(batch)
            yield batch
            self._progress.show(self._done, self.files)

    def _sifted(self, batch: list[Job], answer: "dict[int, int] | WorkerError") -> None:
        # After a crash, taking the files one at a time finds the one to blame.
        sizes = dict.fromkeys(range(len(batch)), 0) if isinstance(answer, Exception) else answer
        self._done += len(batch) - len(sizes)
        self._relevant += [(size, batch[index]) for index, size in sizes.items()]
        if self._relevant and not self._warm:
            self._warm_up_for_forks()

    def _warm_up_for_forks(self) -> None:
        """Import the analysis once for all workers, while any sifters are still at work."""
        from tempsafe_lint.workers.starting import CAN_FORK

        if CAN_FORK and self._examiners() > 1:
            self._warm = True
            warm_up()

    def _examiners(self) -> int:
        from tempsafe_lint.workers.starting import CAN_FORK

        share = _FILES_PER_FORK if CAN_FORK else _FILES_PER_INTERPRETER
        return min(self._processes, (len(self._relevant) + share - 1) // share)

    def _examine_all(self, pool: "Pool") -> None:
        """Neighbours import the same modules. Among few files, the largest should start first."""
        ordered = sorted(self._relevant, key=lambda sized: sized[1].path)
        if len(ordered) < _BATCH:
            ordered.sort(key=lambda sized: sized[0], reverse=True)
        self._relevant = []
        for _, job in ordered:
            pool.submit(examine, job, partial(self._examined, job))

    def _examined(self, job: Job, answer: "Outcome | WorkerError | None") -> None:
        self._done += 1
        if isinstance(answer, Exception):
            self.failures.append((job.path, answer))
        elif answer:
            self.outcomes.append(answer)

    @contextmanager
    def _pool(self, size: int) -> Iterator["Pool"]:
        """A pool whose calls are all answered when the block ends."""
        from tempsafe_lint.workers.pool import Pool

        pool = Pool(size)
        try:
            pool.start()
            yield pool
            self._wait_for(pool)
        finally:
            pool.close()

    def _wait_for(self, pool: "Pool") -> None:
        while pool.unanswered:
            pool.receive(seconds=0.1)  # a longer wait would hold up Ctrl-C on Windows
            self._progress.show(self._done, self.files)


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
