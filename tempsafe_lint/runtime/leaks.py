"""Keep a list of the temp files, directories and descriptors that are made, and find the leaked."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from os import fsdecode, lstat
from types import FrameType
from typing import TypeVar

from tempsafe_lint.runtime import process, removers, spellings
from tempsafe_lint.runtime.ledger import Ledger
from tempsafe_lint.runtime.process import AnyPath, base_name, parent_of, start_of, within
from tempsafe_lint.runtime.refusals import Refusal, Step, worth_reporting
from tempsafe_lint.runtime.stack import (
    STANDARD_LIBRARY,
    Trail,
    callers,
    in_tempfile,
    line_of,
    module_of,
    trail_of,
)

_Key = TypeVar("_Key")

NOT_LEAKS = (process.__name__, "tempfile", "importlib._bootstrap_external")
"""What these open or make by name is no file, is known by another event, or is a cache."""


@dataclass(eq=False)
class Made:
    path: str
    trail: Trail
    owner: object
    """The test or the fixture at whose end it is judged."""
    descriptor: int | None = None
    """Set if this stands for the descriptor from `mkstemp`, and not for the file."""


class Leaks:
    def __init__(self, ledger: Ledger) -> None:
        self.owner: object = None
        """The test or the fixture that is running, if any."""
        self._ledger = ledger
        self._entries: dict[str, Made] = {}
        self._descriptors: dict[int, Made] = {}
        self._unowned: set[str] = set()
        """What pytest made, and what was made between tests. These are never judged."""

    def handlers(self) -> dict[str, Callable[..., None]]:
        return {
            "tempfile.mkstemp": self._make_file,
            "tempfile.mkdtemp": self._make_directory,
            "open": self._open,
            "os.mkdir": self._mkdir,
            "sqlite3.connect": self._connect,
            "os.rename": self._rename,
        }

    # Making

    def _make_file(self, frame: FrameType, path: AnyPath) -> None:
        makers = in_tempfile(frame)
        named = makers.get("NamedTemporaryFile")
        if "TemporaryFile" in makers or (named and named.f_locals["delete"]):
            return
        made = self._add(frame, self._ledger.real_entry(fsdecode(path)))
        if made and not named and (descriptor := process.next_descriptor()) is not None:
            self._descriptors[descriptor] = Made(made.path, made.trail, made.owner, descriptor)

    def _make_directory(self, frame: FrameType, path: AnyPath) -> None:
        self._add(frame, self._ledger.real_entry(fsdecode(path)))

    def _open(self, frame: FrameType, path: AnyPath | int, mode: str | None, flags: int) -> None:
        if isinstance(path, int) or module_of(frame) in NOT_LEAKS:
            return
        if self._descriptors:  # a number that is handed out again was closed
            self._descriptors.pop(process.next_descriptor() or -1, None)
        if flags & os.O_CREAT:
            self._make_by_name(frame, fsdecode(path))

    def _mkdir(self, frame: FrameType, path: AnyPath, mode: int, dir_fd: int) -> None:
        if _is_pytest_s_own(frame):
            self._unowned.add(process.real_entry(fsdecode(path), start_of(dir_fd)))
        elif module_of(frame) not in NOT_LEAKS:
            self._make_by_name(frame, fsdecode(path), start_of(dir_fd))

    def _connect(self, frame: FrameType, database: AnyPath) -> None:
        if spelling := spellings.database_path(fsdecode(database)):
            self._make_by_name(frame, spelling)

    def _make_by_name(self, frame: FrameType, spelling: str, dir_fd: int | None = None) -> None:
        """Only what lies directly in a temp root counts: a project may itself lie below one."""
        path = process.real_entry(spelling, dir_fd)
        if parent_of(path) in self._ledger.roots() and not _exists(path):
            self._add(frame, path)

    def _add(self, frame: FrameType, path: str) -> Made | None:
        if self.owner is None or _is_pytest_s_own(frame):
            self._unowned.add(path)
            return None
        self._entries[path] = made = Made(path, trail_of(frame) or (line_of(frame),), self.owner)
        return made

    def _rename(
        self, frame: FrameType, old: AnyPath, new: AnyPath, old_dir_fd: int, new_dir_fd: int
    ) -> None:
        source = process.real_entry(fsdecode(old), start_of(old_dir_fd))
        target = process.real_entry(fsdecode(new), start_of(new_dir_fd))
        for made in tuple(self._descriptors.values()):
            if within(made.path, source):
                made.path = target + made.path.removeprefix(source)
        # Anywhere else it has been put in its place.
        if parent_of(target) in self._ledger.roots() and not _exists(target):
            if moved := self._entries.get(source):
                self._entries[target] = Made(target, moved.trail, moved.owner)
            else:
                self._add(frame, target)

    # Judging

    def forget(self, owner: object) -> list[Made]:
        """Take what `owner` made off the list, and return what is still there."""
        owned = [*_take(self._entries, owner), *_take(self._descriptors, owner)]
        return list(filter(_is_there, owned))

    def judge(
        self, owner: object, wider: Iterable[tuple[object, Callable[[], object]]]
    ) -> list[Refusal]:
        """Report what `owner` has left. `wider` has each fixture that goes on, and its clean-up."""
        if not (left := self._without_contents(self.forget(owner))):
            return []
        at_exit = self._removed_by(removers.exit_callbacks(), left)
        left = [made for made in left if made not in at_exit or made.descriptor is not None]
        for fixture, clean_up in wider:
            for made in self._removed_by([clean_up()], left):
                left.remove(made)
                self._hand_over(made, fixture)
        if left:
            gc.collect()
            left = list(filter(_is_there, left))
        by_destructor = self._removed_by(removers.destructors(), left)
        return worth_reporting([_report(made) for made in left if made not in by_destructor])

    def _without_contents(self, left: list[Made]) -> list[Made]:
        """What lies in another temp directory shares its fate."""
        own = {made.path for made in left if made.descriptor is None}

        def is_inside(made: Made) -> bool:
            lists = (own, self._entries, self._unowned)
            return any(folder in paths for folder in _ancestors(made.path) for paths in lists)

        return [made for made in left if made.descriptor is not None or not is_inside(made)]

    def _removed_by(self, callbacks: Iterable[object], left: list[Made]) -> set[Made]:
        """Find what the callbacks remove, by itself or with a directory that is no temp root."""
        if not left:
            return set()
        roots = self._ledger.roots()
        places: dict[str, list[Made]] = {}
        for made in left:
            for place in (made.path, *_ancestors(made.path)):
                if not any(within(root, place) for root in roots) or place == made.path:
                    places.setdefault(place, []).append(made)
        names = set(map(base_name, places))
        found: set[Made] = set()
        for spelling in removers.paths_removed_by(callbacks):
            if base_name(spelling) in names:
                with suppress(OSError, ValueError):
                    found.update(places.get(process.real_entry(spelling), ()))
        return found

    def _hand_over(self, made: Made, owner: object) -> None:
        made.owner = owner
        if made.descriptor is None:
            self._entries[made.path] = made
        else:
            self._descriptors[made.descriptor] = made


def _take(table: dict[_Key, Made], owner: object) -> list[Made]:
    keys = [key for key, made in tuple(table.items()) if made.owner is owner]
    return list(filter(None, (table.pop(key, None) for key in keys)))


def _is_pytest_s_own(frame: FrameType) -> bool:
    for caller in callers(frame):
        file = caller.f_code.co_filename
        if "site-packages" in file or not file.startswith((STANDARD_LIBRARY, "<frozen ")):
            return module_of(caller).startswith("_pytest.")
    return False


def _ancestors(path: str) -> Iterator[str]:
    while path := parent_of(path):
        yield path


def _exists(path: str) -> bool:
    try:
        lstat(path)
    except OSError:
        return False
    return True


def _is_there(made: Made) -> bool:
    if made.descriptor is None:
        return _exists(made.path)
    try:
        return process.path_of(made.descriptor) in (made.path, f"{made.path} (deleted)")
    except OSError:
        return False


def _report(made: Made) -> Refusal:
    steps = (Step("created", made.trail),)
    if made.descriptor is not None:
        return Refusal("TMP401", "the descriptor from mkstemp is still open", made.path, steps)
    kind = "directory" if os.path.isdir(made.path) else "file"
    return Refusal("TMP402", f"a temp {kind} is left behind", made.path, steps)
