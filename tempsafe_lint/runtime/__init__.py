"""Fail code on Linux and macOS that does to temp files what Windows would refuse."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

from tempsafe_lint.runtime.audit import Watch
from tempsafe_lint.runtime.refusals import describe

__all__ = ["RefusedOnWindows", "watch"]

_Test = TypeVar("_Test", bound=Callable[..., Any])


class RefusedOnWindows(AssertionError):
    """The watched code did something to a temp file that Windows would refuse."""


@contextmanager
def _watching() -> Iterator[None]:
    __tracebackhide__ = True
    with Watch() as watching:
        yield
    if refusals := watching.take():
        raise RefusedOnWindows(describe(refusals))


class _Watcher(AbstractContextManager[None]):
    def __enter__(self) -> None:
        self._block = _watching()
        self._block.__enter__()

    def __exit__(self, *exc_info: Any) -> bool | None:
        __tracebackhide__ = True
        return self._block.__exit__(*exc_info)

    def __call__(self, test: _Test) -> _Test:
        if inspect.isclass(test):
            for name, method in inspect.getmembers(test, inspect.isfunction):
                if name.startswith("test"):
                    setattr(test, name, self(method))
            return test
        if inspect.isgeneratorfunction(test) or inspect.isasyncgenfunction(test):
            raise TypeError("watch() cannot decorate a generator; use it in a `with` statement")
        if not inspect.iscoroutinefunction(test):
            return _watching()(test)

        @wraps(test)
        async def watched(*arguments: object, **keywords: object) -> object:
            with _watching():
                return await test(*arguments, **keywords)

        return cast(_Test, watched)


def watch() -> _Watcher:
    """Watch the whole process during a block or a test, and raise `RefusedOnWindows` after it.

    An exception from the block itself goes first. On Windows this does nothing.
    """
    return _Watcher()
