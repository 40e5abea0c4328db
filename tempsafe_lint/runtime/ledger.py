"""Remember which paths are temporary, and which lines created, opened and protected them."""

import gc
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from os import fsdecode, fstat, readlink, stat
from stat import S_IMODE, S_ISREG
from types import CodeType

from tempsafe_lint.runtime import call_sites, process
from tempsafe_lint.runtime.descriptors import Descriptors
from tempsafe_lint.runtime.process import Holder, base_name, next_descriptor, parent_of
from tempsafe_lint.runtime.refusals import Step
from tempsafe_lint.runtime.stack import Trail

SHARED_ROOTS = ("/tmp", "/var/tmp")
MAX_LINKS = 8

Opening = tuple[str | bytes | None, int, Trail, str, CodeType | None]
"""The last thing that Python opened under a descriptor's number.

It has the path, the flags, the lines, a verb and, for `os.open`, the calling function. The path is
None for a `TemporaryFile`, which has a name only on Windows. It is a plain tuple because one is
made for every file that is opened, and few are ever read.
"""


class Ledger:
    """Paths in here are real paths. Threads share it, so each change is one operation."""

    def __init__(self) -> None:
        self.created: dict[str, Trail] = {}
        self.self_deleting: dict[str, str] = {}
        """By base name: files that Windows opens with O_TEMPORARY. Some may be closed by now."""
        self.hard_links: set[str] = set()
        """The base names of links to those."""
        self.protected: dict[int, Trail] = {}
        """By inode: where a file was made read-only."""
        self.openings: dict[int, Opening] = {}
        self.unlisted: dict[int, dict[int, Opening]] = {}
        """By a directory's inode: files that are in it on Windows until they are closed."""
        self.descriptors = Descriptors()
        self._names: set[str] = set()
        self._roots: dict[str, str] = {}
        # gettempdir() would fix its answer for good, before a test has set TMPDIR.
        for root in (*map(os.environ.get, ("TMPDIR", "TEMP", "TMP")), *SHARED_ROOTS):
            if root:
                self.add_root(root)
        self._adopt_earlier_files()

    def add_root(self, folder: str) -> None:
        if folder not in self._roots:
            with suppress(OSError):
                self._roots[folder] = process.real_folder(folder)

    def roots(self) -> tuple[str, ...]:
        if tempfile.tempdir:
            self.add_root(fsdecode(tempfile.tempdir))
        return tuple(self._roots.values())

    def real_entry(self, path: str) -> str:
        """Resolve a path that tempfile has chosen, which mostly lies directly in a root."""
        folder, _, name = path.rpartition("/")
        root = self._roots.get(folder)
        return f"{root}/{name}" if root else process.real_entry(path)

    def _adopt_earlier_files(self) -> None:
        """Find the open `NamedTemporaryFile`s that are older than this ledger."""
        with suppress(OSError, AttributeError):
            self.descriptors.refresh()
            # Searching the heap is slow, and pointless unless a file has tempfile's mode.
            if all(S_IMODE(fstat(number).st_mode) != 0o600 for number in self.descriptors.named):
                return
            closer_type = tempfile._TemporaryFileCloser  # type: ignore[attr-defined]
            for closer in gc.get_referrers(closer_type):
                if type(closer) is closer_type and not closer.close_called:
                    deletes = closer.delete and getattr(closer, "delete_on_close", True)
                    self.add(process.real_entry(fsdecode(closer.name)), (), deletes)

    def add(self, path: str, trail: Trail, self_deleting: bool = False) -> None:
        self.created[path] = trail
        self._names.add(base_name(path))
        if self_deleting:
            self.self_deleting[base_name(path)] = path

    def forget(self, path: str) -> None:
        if self.created.pop(path, None) is not None:
            self._names.discard(base_name(path))
        if self.is_self_deleting(path):
            self.self_deleting.pop(base_name(path), None)

    def find(self, spelling: str, dir_fd: int | None) -> str:
        """Return the real path if the base name is one that tempfile chose, else an empty one."""
        if spelling.rpartition("/")[2] not in self._names:
            return ""
        return spelling if spelling in self.created else process.real_entry(spelling, dir_fd)

    def is_self_deleting(self, path: str) -> bool:
        return self.self_deleting.get(base_name(path)) == path

    def self_deleting_file(self, spelling: str) -> str | None:
        """Return the real path of the open, self-deleting file that `spelling` leads to."""
        if not self.self_deleting:
            return None
        for _ in range(MAX_LINKS):
            if (name := base_name(spelling)) in self.self_deleting or name in self.hard_links:
                break
            try:
                target = readlink(spelling)
            except OSError:
                return None
            spelling = os.path.join(os.path.dirname(spelling), target)
        self.descriptors.refresh()
        holders = self.descriptors.holding(stat(spelling))
        return next((file for file, _ in holders if self.is_self_deleting(file)), None)

    def creation(self, path: str) -> Trail | None:
        """Return where tempfile made `path` or a directory around it, if it did."""
        while path and path not in self.created:
            path = parent_of(path)
        return self.created.get(path)

    def is_temporary(self, path: str) -> bool:
        below_a_root = any(process.within(path, root) for root in self.roots())
        return below_a_root or self.creation(path) is not None

    def note(self, opening: Opening) -> int | None:
        """Remember a file that is about to be opened, and give the number that it will have."""
        if (descriptor := next_descriptor()) is not None:
            self.openings[descriptor] = opening
            self.descriptors.expected.add(descriptor)
        return descriptor

    def unlist(self, descriptor: int | None, folder: str) -> None:
        """Note that on Windows this descriptor's file stays in `folder` until it is closed."""
        if descriptor is not None and (opening := self.openings.get(descriptor)):
            self.unlisted.setdefault(stat(folder).st_ino, {})[descriptor] = opening

    def has_unlisted(self) -> bool:
        """Tell whether any such file is still open, and drop the directories that have none."""
        while (inode := next(iter(self.unlisted), None)) is not None:
            if any(self._lingering(inode)):
                return True
            self.unlisted.pop(inode, None)
        return False

    def is_unlisted(self, descriptor: int) -> bool:
        opening = self.openings.get(descriptor)
        folders = tuple(self.unlisted.values())
        return opening is not None and any(files.get(descriptor) is opening for files in folders)

    def unlisted_in(self, inode: int) -> list[Step]:
        """Tell how each file was opened that still lingers in this directory on Windows."""
        return list(self._lingering(inode))

    def _lingering(self, inode: int) -> Iterator[Step]:
        for descriptor, opening in tuple(self.unlisted.get(inode, {}).items()):
            try:
                status = fstat(descriptor)
            except OSError:
                continue
            is_nameless = S_ISREG(status.st_mode) and not status.st_nlink
            if is_nameless and self.openings[descriptor] is opening:
                yield Step(opening[3], opening[2])

    def _opening(self, holder: Holder) -> Opening | None:
        """Return how Python opened this hold, unless C code has reused the descriptor since."""
        if holder.descriptor is None or not (opening := self.openings.get(holder.descriptor)):
            return None
        path, flags = opening[:2]
        if path is None or process.writes_only(flags) != process.is_write_only(holder.descriptor):
            return None
        name = base_name(fsdecode(path).rstrip("/"))
        return opening if name in (base_name(holder.path), ".", "..") else None

    def steps(self, holders: list[Holder]) -> list[Step]:
        """Tell how Python opened these."""
        return [Step(opening[3], opening[2]) for opening in map(self._opening, holders) if opening]

    def verb(self, holder: Holder) -> str:
        """Tell a map, or a `scandir`, from a plain open."""
        opening = self._opening(holder)
        return opening[3] if opening else ""

    def shares_deletion(self, holder: Holder) -> bool:
        """Tell whether Windows would have opened this with O_TEMPORARY."""
        opening = self._opening(holder)
        if opening and opening[4] and call_sites.names_o_temporary(opening[4]):
            return True
        return holder.descriptor is not None and self.is_self_deleting(holder.path)
