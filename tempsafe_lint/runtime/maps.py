"""Find the files that this process has mapped into memory. Only Linux tells."""

import os
from os import F_OK, access, close, fsdecode, fsencode, read, stat
from os import open as open_descriptor
from os.path import samestat

from tempsafe_lint.runtime.ledger import Ledger
from tempsafe_lint.runtime.native import NativeCode
from tempsafe_lint.runtime.process import LINUX, Holder, within


class MemoryMaps:
    """Listing the maps costs far more than removing a file, so the last list is used again.

    A new map changes the process's sizes, unless one just like it went away meanwhile. That is
    likely only among the temp files that C code maps and then closes, so the sizes are trusted only
    while there is none of those. A file that is on an old list is looked up afresh.
    """

    def __init__(self, ledger: Ledger, native: NativeCode) -> None:
        self._native = native
        self._ledger = ledger
        self._last: tuple[list[bytes] | None, bytes] = (None, b"")
        """The sizes for which the listing holds, and the listing."""
        self._steady: set[bytes] = set()
        """The lines of that listing which need no second look, since few lines change."""
        self._libraries: set[str] = set()

    def holding(self, name: str, status: os.stat_result) -> list[Holder]:
        """List the maps of the file that has this base name and status."""
        if not status.st_size:  # an empty file cannot be mapped
            return []
        if not self._native.is_loaded and not self._ledger.descriptors.holding(status):
            return []
        files = self._files_with(b"/" if status.st_nlink > 1 else b"/" + _listed(name) + b"\n")
        return [Holder(path, None) for path in files if _is_file(path, status)]

    def below(self, folder: str) -> list[Holder]:
        """List the mapped files below the real path `folder`, at least those with no descriptor."""
        if not self._native.is_loaded:
            return []
        files = self._files_with(b" " + _listed(folder) + b"/")
        # A file that is already removed is listed with " (deleted)" after its name.
        return [Holder(path, None) for path in files if within(path, folder) and access(path, F_OK)]

    def _files_with(self, clue: bytes) -> list[str]:
        if not LINUX:
            return []
        sizes = _sizes()
        trusted_sizes, listing = self._last
        if sizes != trusted_sizes or clue in listing:
            listing = _read("/proc/self/maps")
            self._last = (sizes if self._is_steady(listing) else None, listing)
        if clue not in listing:
            return []
        return sorted({_file_of(line) for line in listing.split(b"\n") if clue in line + b"\n"})

    def _is_steady(self, listing: bytes) -> bool:
        lines = set(listing.split(b"\n"))
        new = {line: _file_of(line) for line in lines - self._steady if b"/" in line}
        # A library stays loaded, and is known by its executable segment.
        self._libraries.update(file for line, file in new.items() if b"x" in line.split()[1])
        files = set(filter(self._ledger.is_temporary, set(new.values()) - self._libraries))
        self._steady = lines - {line for line, file in new.items() if file in files}
        return all(map(self._has_descriptor, files))

    def _has_descriptor(self, file: str) -> bool:
        try:
            return bool(self._ledger.descriptors.holding(stat(file)))
        except OSError:  # it is removed, so only a descriptor can still lead to it
            return bool(self._ledger.descriptors.below(file))


def _listed(path: str) -> bytes:
    return fsencode(path).replace(b"\n", rb"\012")


def _file_of(line: bytes) -> str:
    _, slash, rest = line.partition(b"/")
    return fsdecode(slash + rest).replace(r"\012", "\n")


def _is_file(path: str, status: os.stat_result) -> bool:
    try:
        return samestat(stat(path), status)
    except OSError:
        return False


def _sizes() -> list[bytes]:
    """Count the pages of the address space: all, resident from files, and private writable."""
    fields = _read("/proc/self/statm", one_line=True).split()
    return [fields[0], fields[2], fields[5]]


def _read(path: str, one_line: bool = False) -> bytes:
    descriptor = open_descriptor(path, os.O_RDONLY)
    try:
        chunks = [read(descriptor, 1 << 16)]
        while chunks[-1] and not one_line:
            chunks.append(read(descriptor, 1 << 16))
        return b"".join(chunks)
    finally:
        close(descriptor)
