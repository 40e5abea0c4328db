"""Fail code on Linux and macOS that does to temp files what Windows would refuse."""

from collections.abc import Iterator
from contextlib import contextmanager

from tempsafe_lint.runtime.audit import Watch
from tempsafe_lint.runtime.refusals import describe

__all__ = ["RefusedOnWindows", "watch"]


class RefusedOnWindows(AssertionError):
    """The watched code did something to a temp file that Windows would refuse."""


@contextmanager
def watch() -> Iterator[None]:
    """Watch the whole process during the block, and raise `RefusedOnWindows` after it.

    An exception from the block itself goes first. On Windows this does nothing.
    """
    __tracebackhide__ = True
    with Watch() as watching:
        yield
    if refusals := watching.take():
        raise RefusedOnWindows(describe(refusals))
