"""Refuse the renames and replacements that Windows would."""

import os
from collections.abc import Callable
from os import F_OK, access, fsdecode, fstat, listdir, lstat
from os.path import samestat
from stat import S_ISDIR, S_ISREG
from types import FrameType

from tempsafe_lint.runtime import call_sites
from tempsafe_lint.runtime.observer import ALLOWED_REMOVERS, Observer
from tempsafe_lint.runtime.process import AnyPath, Holder, base_name, real_entry, start_of
from tempsafe_lint.runtime.stack import module_of

Entry = tuple[str, int | None]
"""A file as a call names it: a path, and the descriptor of the directory that it starts from."""

CACHE_WRITERS = {"importlib._bootstrap_external", "_pytest.assertion.rewrite"}
HELD_DIRECTORY = (
    "On Windows this raises PermissionError (WinError 5 or 32).",
    "close what is open in the directory before it is renamed",
)
ONTO_DIRECTORY = (
    "On Windows this raises FileExistsError or PermissionError (WinError 183 or 5).",
    "remove the empty directory first",
)


class Renames:
    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._ledger = observer.ledger

    def handlers(self) -> dict[str, Callable[..., None]]:
        return {"os.rename": self._rename}  # also os.replace

    def _rename(
        self, frame: FrameType, old: AnyPath, new: AnyPath, old_dir_fd: int, new_dir_fd: int
    ) -> None:
        module = module_of(frame)
        if module in ALLOWED_REMOVERS or module in CACHE_WRITERS:
            return
        source = fsdecode(old), start_of(old_dir_fd)
        target = fsdecode(new), start_of(new_dir_fd)
        observer = self._observer
        observer.descriptors.refresh()
        is_taken = access(target[0], F_OK, dir_fd=target[1], follow_symlinks=False)
        is_in_use = observer.descriptors.named or self._ledger.has_unlisted()
        if is_taken or is_in_use or observer.may_be_entered(source[0]):
            moved = lstat(source[0], dir_fd=source[1])
            replaced = lstat(target[0], dir_fd=target[1]) if is_taken else None
            if replaced and not _can_replace(moved, replaced, target):
                return
            self._check_source(frame, source, moved)
            if replaced and not samestat(moved, replaced):
                if module == "shutil":
                    self._check_copying(frame, source, target, moved, replaced)
                else:
                    self._check_target(frame, source, target, replaced)
                self._ledger.forget(self._ledger.find(*target))
        self._follow(source, target)

    def _check_source(self, frame: FrameType, source: Entry, status: os.stat_result) -> None:
        if S_ISDIR(status.st_mode):
            self._check_directory(frame, real_entry(*source))
        elif holders := self._observer.locking(status):  # a map alone does not prevent renaming
            self._observer.refuse_held(frame, "renamed", real_entry(*source), holders)

    def _follow(self, source: Entry, target: Entry) -> None:
        ledger = self._ledger
        if (made := ledger.find(*source)) and access(made, F_OK):
            creation, deletes_itself = ledger.creation(made), ledger.is_self_deleting(made)
            ledger.forget(made)
            if deletes_itself:
                ledger.add(real_entry(*target), creation or (), self_deleting=True)
        if ledger.hard_links and base_name(source[0]) in ledger.hard_links:
            ledger.hard_links.add(base_name(target[0]))

    def _check_directory(self, frame: FrameType, folder: str) -> None:
        observer, ledger = self._observer, self._ledger
        if not ledger.is_temporary(folder):
            return
        for holder in filter(self._would_be_open, observer.descriptors.below(folder)):
            problem = "a temp directory is renamed while something in it is open"
            steps = ledger.steps([holder])
            observer.refuse(frame, "TMP202", problem, holder.path, steps, HELD_DIRECTORY)
        observer.check_working_directory(frame, "renamed", folder)

    def _would_be_open(self, holder: Holder) -> bool:
        assert holder.descriptor is not None
        status = fstat(holder.descriptor)
        if not S_ISREG(status.st_mode):
            return self._ledger.verb(holder) == "scanned"
        return bool(status.st_nlink) or self._ledger.is_unlisted(holder.descriptor)

    def _check_target(
        self, frame: FrameType, source: Entry, target: Entry, status: os.stat_result
    ) -> None:
        observer = self._observer
        if S_ISDIR(status.st_mode):
            if folder := self._if_temporary(source, target):
                problem = "a directory is renamed onto one that exists"
                observer.refuse(frame, "TMP205", problem, folder, advice=ONTO_DIRECTORY)
            return
        if call_sites.surely_calls_rename(frame) and (file := self._if_temporary(source, target)):
            observer.refuse(frame, "TMP205", "a file is renamed onto one that exists", file)
        if not S_ISREG(status.st_mode):
            return
        # Even a descriptor that shares deletion keeps its file from being replaced.
        if holders := observer.descriptors.holding(status) or observer.keeping(target[0], status):
            observer.refuse_held(frame, "replaced", real_entry(*target), holders)
        if self._observer.is_read_only(status) and (file := self._if_temporary(source, target)):
            observer.refuse_read_only(frame, "replaced", file, status)

    def _check_copying(
        self,
        frame: FrameType,
        source: Entry,
        target: Entry,
        moved: os.stat_result,
        replaced: os.stat_result,
    ) -> None:
        """On Windows `shutil.move` copies over a target that exists, and removes the source."""
        observer = self._observer
        for entry in (source, target):
            if file := self._ledger.self_deleting_file(entry[0]):
                holders = observer.descriptors.holding(lstat(file))
                observer.refuse_held(
                    frame, "moved" if entry is source else "replaced", file, holders
                )
        for entry, status, action in ((source, moved, "moved"), (target, replaced, "replaced")):
            is_judged = entry is source and observer.descriptors.holding(status)
            if not is_judged and (holders := observer.mapping(entry[0], status)):
                observer.refuse_held(frame, action, real_entry(*entry), holders)
            if self._observer.is_read_only(status) and self._if_temporary(source, target):
                observer.refuse_read_only(frame, action, real_entry(*entry), status)

    def _if_temporary(self, source: Entry, target: Entry) -> str:
        """Return the target's real path if either end is temporary, else an empty one."""
        ends = real_entry(*source), real_entry(*target)
        return ends[1] if any(map(self._ledger.is_temporary, ends)) else ""


def _can_replace(moved: os.stat_result, replaced: os.stat_result, target: Entry) -> bool:
    """Tell whether the call works here. If not, the test has its own error to deal with."""
    if S_ISDIR(moved.st_mode) != S_ISDIR(replaced.st_mode):
        return False
    return not S_ISDIR(replaced.st_mode) or not listdir(real_entry(*target))
