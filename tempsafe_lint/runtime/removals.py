"""Refuse the removals of files and directories that Windows would."""

import os
from collections.abc import Callable
from os import fsdecode, listdir, lstat, stat
from os.path import samestat
from stat import S_ISDIR, S_ISREG
from types import FrameType

from tempsafe_lint.runtime import process
from tempsafe_lint.runtime.observer import ALLOWED_REMOVERS, Observer, state_of
from tempsafe_lint.runtime.process import AnyPath, Holder, parent_of, start_of
from tempsafe_lint.runtime.stack import callers, inside_rmtree, module_of, trail_of


class Removals:
    """`rmtree` is judged step by step, but for the maps and the working directory."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._ledger = observer.ledger
        self._descriptors = observer.descriptors
        self._may_hold_folders = True
        """Whether the steps of the present `rmtree` need to look at its directories."""

    def handlers(self) -> dict[str, Callable[..., None]]:
        return {
            "os.remove": self._remove,
            "os.rmdir": self._rmdir,
            "shutil.rmtree": self._rmtree,
            "os.chdir": self._chdir,
        }

    def _chdir(self, frame: FrameType, _: object) -> None:
        self._observer.entered = trail_of(frame)

    def _remove(self, frame: FrameType, path: AnyPath, dir_fd: int) -> None:
        module = frame.f_globals.get("__name__")
        if module == "shutil" and dir_fd >= 0:  # the usual step of rmtree, kept short
            self._check_file_of_tree(frame, fsdecode(path), dir_fd)
            return
        spelling, start = fsdecode(path), start_of(dir_fd)
        made = self._ledger.find(spelling, start)
        try:
            if inside_rmtree(frame):
                self._check_file_of_tree(frame, spelling, start)
            elif module not in ALLOWED_REMOVERS:
                self._check_file(frame, spelling, start, made)
        finally:
            if made:
                self._ledger.forget(made)

    def _check_file(self, frame: FrameType, spelling: str, start: int | None, made: str) -> None:
        """Look for a cause before resolving any path: there is hardly ever one."""
        status = lstat(spelling, dir_fd=start)
        if not S_ISREG(status.st_mode):
            return
        self._descriptors.refresh_for(status, not self._observer.native.is_loaded)
        if made and self._ledger.is_self_deleting(made):
            for holder in self._descriptors.holding(status):
                self._ledger.unlist(holder.descriptor, parent_of(made))
            if module_of(frame) == "tempfile":  # on Windows it only closes the file
                return
        elif holders := self._observer.keeping(spelling, status):
            file = process.real_entry(spelling, start)
            self._observer.refuse_held(frame, "removed", file, holders)
        if self._observer.is_read_only(status):
            self._refuse_read_only(frame, process.real_entry(spelling, start), status)
        self._ledger.protected.pop(status.st_ino, None)

    def _check_file_of_tree(self, frame: FrameType, spelling: str, start: int | None) -> None:
        status = lstat(spelling, dir_fd=start)
        if not S_ISREG(status.st_mode):
            return
        holders = self._descriptors.holding(status)
        if not holders and status.st_nlink > 1:  # it may be mapped under a name outside the tree
            holders = self._observer.keeping(spelling, status)
        if holders and not _ignores_errors(frame):
            file = process.real_entry(spelling, start)
            # Another link to a file that shares its deletion goes at once.
            is_open_by_this_name = any(holder.path == file for holder in holders)
            if is_open_by_this_name or self._observer.keeping(file, status):
                self._refuse_directory(frame, file, holders)
        is_read_only = self._observer.is_read_only(status)
        if is_read_only and not _ignores_errors(frame) and not _has_handler(frame):
            self._refuse_read_only(frame, process.real_entry(spelling, start), status)
        self._ledger.protected.pop(status.st_ino, None)

    def _refuse_read_only(self, frame: FrameType, file: str, status: os.stat_result) -> None:
        if self._ledger.is_temporary(file):
            self._observer.refuse_read_only(frame, "removed", file, status)

    def _refuse_directory(self, frame: FrameType, file: str, holders: list[Holder]) -> None:
        if self._ledger.is_temporary(file):
            problem = f"a temp directory is removed while a file in it is {state_of(holders)}"
            self._observer.refuse(frame, "TMP202", problem, file, self._ledger.steps(holders))

    def _rmtree(self, frame: FrameType, path: AnyPath, dir_fd: int | None = None) -> None:
        spelling, start = fsdecode(path), start_of(dir_fd)
        if not S_ISDIR(lstat(spelling, dir_fd=start).st_mode) or _ignores_errors(frame):
            return
        self._descriptors.refresh()
        self._may_hold_folders = bool(self._descriptors.folders or self._ledger.has_unlisted())
        folder = self._ledger.find(spelling, start) or process.real_folder(spelling, start)
        if not self._ledger.is_temporary(folder):
            return
        for mapped in self._observer.maps.below(folder):
            if not self._descriptors.holding(stat(mapped.path)):  # else its own step tells more
                self._refuse_directory(frame, mapped.path, [mapped])
        self._observer.check_working_directory(frame, "removed", folder)

    def _rmdir(self, frame: FrameType, path: AnyPath, dir_fd: int) -> None:
        is_alone = frame.f_globals.get("__name__") != "shutil"
        if not is_alone and dir_fd >= 0 and not self._may_hold_folders:
            return
        spelling, start = fsdecode(path), start_of(dir_fd)
        status = lstat(spelling, dir_fd=start)
        if is_alone:
            self._descriptors.refresh_for(status, not self._observer.native.is_loaded)
        is_in_use = self._descriptors.holding(status) or status.st_ino in self._ledger.unlisted
        if is_in_use or (is_alone and samestat(status, stat("."))):
            self._check_directory(frame, process.real_folder(spelling, start), status, is_alone)
        if (made := self._ledger.find(spelling, start)) and not (is_alone and listdir(made)):
            self._ledger.forget(made)

    def _check_directory(
        self, frame: FrameType, folder: str, status: os.stat_result, is_alone: bool
    ) -> None:
        observer, ledger = self._observer, self._ledger
        if listdir(folder):  # the call fails here too
            return
        lingering = ledger.unlisted_in(status.st_ino)
        ledger.unlisted.pop(status.st_ino, None)
        is_excused = module_of(frame) in ALLOWED_REMOVERS if is_alone else _ignores_errors(frame)
        if is_excused or not ledger.is_temporary(folder):
            return
        for step in lingering:
            problem = "a temp directory is removed while a nameless file in it is open"
            observer.refuse(frame, "TMP202", problem, folder, [step])
        holders = self._descriptors.holding(status)  # only POSIX opens a directory in other ways
        if scans := [holder for holder in holders if ledger.verb(holder) == "scanned"]:
            problem = "a temp directory is removed while a scandir of it is open"
            observer.refuse(frame, "TMP202", problem, folder, ledger.steps(scans))
        if is_alone:
            observer.check_working_directory(frame, "removed", folder)


def _ignores_errors(rmtree: FrameType) -> bool:
    for frame in callers(rmtree):
        module = module_of(frame)
        if module in ALLOWED_REMOVERS:
            return True
        if module in ("shutil", "tempfile") and frame.f_locals.get("ignore_errors"):
            return True
    return False


def _has_handler(step: FrameType) -> bool:
    """Tell whether `rmtree` was given a handler. Without one it makes its own, which raises."""
    for frame in callers(step):
        if module_of(frame) == "shutil" and frame.f_code.co_name == "rmtree":
            handlers = filter(None, map(frame.f_locals.get, ("onerror", "onexc")))
            return any(getattr(given, "__module__", "") != "shutil" for given in handlers)
    return False
