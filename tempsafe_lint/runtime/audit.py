"""The process's one audit hook, and the watches that it feeds."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tempsafe_lint.runtime.leaks import Leaks
from tempsafe_lint.runtime.observer import Observer
from tempsafe_lint.runtime.openings import Openings
from tempsafe_lint.runtime.refusals import Refusal, worth_reporting
from tempsafe_lint.runtime.removals import Removals
from tempsafe_lint.runtime.renames import Renames

_lock = threading.Lock()
_installed = False
_watches: list["Watch"] = []
_handlers: dict[str, Callable[..., None]] = {}
"""By event. Python cannot remove a hook, so this is emptied while nobody watches."""
_faults: list[str] = []


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    """Run the event's handler. An exception from here would abort the audited call."""
    if event not in _handlers:  # even id() raises an event, so this way out is kept short
        return
    try:
        _handlers[event](sys._getframe(1), *arguments)
    except (OSError, ValueError, TypeError, RecursionError):
        pass  # no such file, no path at all, or no Python caller: the call gives its own answer
    except Exception as error:
        if _watches:
            _faults.append(f"tempsafe could not check an {event} event: {error!r}")


def _start_observer() -> Observer:
    observer = Observer()
    _handlers.update(observer.native.handlers())
    for part in (Openings, Removals, Renames):
        _handlers.update(part(observer).handlers())
    return observer


def _both(first: Callable[..., None], second: Callable[..., None]) -> Callable[..., None]:
    def handler(*arguments: object) -> None:
        try:
            first(*arguments)
        finally:
            second(*arguments)

    return handler


class Watch:
    """Collects refusals from every thread. Of nested watches, only the innermost gets them."""

    _observer: Observer | None = None

    def __init__(self) -> None:
        self._refusals: list[Refusal] = []

    def __enter__(self) -> "Watch":
        global _installed
        if sys.platform == "win32":
            return self
        with _lock:
            if not _installed:
                sys.addaudithook(_hook)
                _installed = True
            self._observer = _watches[-1]._observer if _watches else _start_observer()
            _watches.append(self)
            self._receive()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._observer is None:
            return
        with _lock:
            _watches.remove(self)
            if _watches:
                _watches[-1]._receive()
            else:
                _handlers.clear()

    def _receive(self) -> None:
        assert self._observer
        self._observer.refusals = self._refusals

    def track_leaks(self) -> Leaks:
        """Keep a list of what is made from now on."""
        assert self._observer
        leaks = Leaks(self._observer.ledger)
        for event, handler in leaks.handlers().items():
            _handlers[event] = _both(handler, _handlers[event]) if event in _handlers else handler
        return leaks

    def begin_test(self) -> None:
        if self._observer:
            self._observer.ledger.descriptors.restore_credit()

    def settle_descriptors(self) -> None:
        """Promise that the nameless files and pipes that are open now outlive the watch."""
        if self._observer:
            with suppress(OSError):
                self._observer.ledger.descriptors.settle()

    def add_temp_root(self, folder: "os.PathLike[str]") -> None:
        """Count everything below `folder` as temporary."""
        if self._observer:
            self._observer.ledger.add_root(os.fspath(folder))

    def take(self) -> list[Refusal]:
        """Hand over what was seen since the last call, without repeats and silenced lines."""
        while _faults:
            warnings.warn(_faults.pop(), RuntimeWarning, stacklevel=2)
        if not (seen := self._refusals[:]):
            return []
        del self._refusals[: len(seen)]  # not clear(): another thread may have added one
        return worth_reporting(seen)
