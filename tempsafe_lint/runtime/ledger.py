"""Remember which paths are temporary, and which lines created and opened them."""

import gc
import os
import tempfile
from contextlib import suppress
from os import fsdecode, fstat, readlink
from stat import S_IMODE

from tempsafe_lint.runtime import process
from tempsafe_lint.runtime.refusals import Step
from tempsafe_lint.runtime.stack import Trail

SHARED_ROOTS = ("/tmp", "/var/tmp")
MAX_LINKS = 8


Opening = tuple[str | bytes | None, int, Trail, str]
"""The last thing that Python opened under a descriptor's number: path, flags, lines and a verb.

The path is None for a `TemporaryFile`, which has a name only on Windows. It is a plain tuple
because one is made for every file that is opened, and few are ever read.
"""


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


class Ledger:
    """Paths in here are real paths. Threads share it, so each change is one operation."""

    def __init__(self) -> None:
        self.created: dict[str, Trail] = {}
        self.self_deleting: dict[str, str] = {}
        """By base name: files that Windows opens with O_TEMPORARY. Some may be closed by now."""
        self._openings: dict[int, Opening] = {}
        self.descriptors = process.Descriptors()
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

    def _adopt_earlier_files(self) -> None:
        """Find the open `NamedTemporaryFile`s that are older than this ledger."""
        with suppress(OSError, AttributeError):
            held = [file.descriptor for file in self.descriptors.open_files() if file.linked]
            # Searching the heap is slow, and pointless unless a file has tempfile's mode.
            if not any(S_IMODE(fstat(number).st_mode) == 0o600 for number in held if number):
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
        return process.real_entry(spelling, dir_fd) if base_name(spelling) in self._names else ""

    def is_self_deleting(self, path: str) -> bool:
        return self.self_deleting.get(base_name(path)) == path

    def self_deleting_file(self, spelling: str) -> str | None:
        """Return the real path of the open, self-deleting file that `spelling` leads to."""
        for _ in range(MAX_LINKS):
            if not self.self_deleting or base_name(spelling) in self.self_deleting:
                break
            try:
                target = readlink(spelling)
            except OSError:
                return None
            spelling = os.path.join(os.path.dirname(spelling), target)
        if base_name(spelling) not in self.self_deleting:
            return None
        path = process.real_entry(spelling)
        if not self.is_self_deleting(path):
            return None
        return path if any(file.linked for file in self.descriptors.open_files(path)) else None

    def creation(self, path: str) -> Trail | None:
        """Return where tempfile made `path` or a directory around it, if it did."""
        while path and path not in self.created:
            path = path.rpartition("/")[0]
        return self.created.get(path)

    def is_temporary(self, path: str) -> bool:
        if tempfile.tempdir:
            self.add_root(fsdecode(tempfile.tempdir))
        roots = tuple(self._roots.values())
        return any(process.within(path, root) for root in roots) or self.creation(path) is not None

    def note(self, opening: Opening) -> None:
        """Remember a file that is about to be opened."""
        if (descriptor := process.next_descriptor()) is not None:
            self._openings[descriptor] = opening
            self.descriptors.lasting.discard(descriptor)

    def has_nameless_file(self) -> bool:
        """Tell whether a `TemporaryFile` may be open."""
        return any(path is None for path, _, _, _ in tuple(self._openings.values()))

    def opening(self, holder: process.Holder) -> Step | None:
        """Return how Python opened this hold, unless C code has reused the descriptor since."""
        if holder.descriptor is None or holder.descriptor not in self._openings:
            return None
        path, flags, trail, verb = self._openings[holder.descriptor]
        name = None if path is None else base_name(fsdecode(path))
        same_name = name == (base_name(holder.path) if holder.linked else None)
        same_access = process.writes_only(flags) == process.is_write_only(holder.descriptor)
        return Step(verb, trail) if same_name and same_access else None
