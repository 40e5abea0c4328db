"""Find the files that this process has mapped into memory. Only Linux tells."""

import os
from collections.abc import Callable
from os import access, close, fsdecode, read
from os import open as open_descriptor

from tempsafe_lint.runtime.ledger import Ledger
from tempsafe_lint.runtime.process import LINUX, Holder, within


class MemoryMaps:
    """Listing the maps costs far more than removing a file, so the last list is used again.

    A new map changes the process's sizes, unless one just like it went away meanwhile. That is
    likely only among the temp files that C code maps and then closes, so the sizes are trusted only
    while there is none of those. A file that is on an old list is looked up afresh.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._last: tuple[list[bytes] | None, str] = (None, "")
        """The sizes for which the list holds, and the mapped files, each followed by a NUL."""
        self._segments: dict[bytes, tuple[str, bool]] = {}
        """By line of the last listing, since few lines change."""

    def named(self, name: str) -> list[Holder]:
        """List the mapped files with this base name."""
        return self._select(f"/{name}\0", lambda path: path.endswith(f"/{name}"))

    def below(self, folder: str) -> list[Holder]:
        """List the mapped files below the real path `folder`."""
        return self._select(folder, lambda path: within(path, folder))

    def _select(self, clue: str, wanted: Callable[[str], bool]) -> list[Holder]:
        if not LINUX:
            return []
        sizes = _sizes()
        trusted_sizes, paths = self._last
        if sizes != trusted_sizes or clue in paths:
            paths = self._list(sizes)
        if clue not in paths:
            return []
        # A file that is already removed is listed with " (deleted)" after its name.
        found = filter(wanted, paths.split("\0"))
        return [Holder(path, None) for path in found if access(path, os.F_OK)]

    def _list(self, sizes: list[bytes]) -> str:
        known = self._segments
        lines = _read("/proc/self/maps").split(b"\n")
        self._segments = segments = {line: known.get(line) or _parse(line) for line in lines}
        distinct = set(segments.values())
        files = {path for path, _ in distinct if path}
        libraries = {path for path, executable in distinct if executable}  # these stay loaded
        unsteady = set(filter(self._ledger.is_temporary, files - libraries))
        if unsteady:
            unsteady -= {holder.path for holder in self._ledger.descriptors.open_files()}
        paths = "\0".join([*sorted(files), ""])
        self._last = (None if unsteady else sizes, paths)
        return paths


def _parse(line: bytes) -> tuple[str, bool]:
    """Give a segment's file, which is empty for plain memory, and whether it is executable."""
    head, slash, rest = line.partition(b"/")
    if not slash:
        return "", False
    return fsdecode(slash + rest).replace(r"\012", "\n"), b"x" in head.split()[1]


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
