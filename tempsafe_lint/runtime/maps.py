"""Find the files that this process has mapped into memory. Only Linux tells."""

import os
from os import access, close, fsdecode, fsencode, read
from os import open as open_descriptor

from tempsafe_lint.runtime.process import LINUX, Holder, within


class MemoryMaps:
    """Listing the maps costs far more than removing a file, so it is skipped when it can be.

    A new map changes the process's sizes, unless one that is just like it went at the same time.
    That is likely only among temp files, so the sizes are trusted only while none is mapped.
    """

    def __init__(self) -> None:
        self._clear: tuple[str, list[bytes]] | None = None
        """A temp root under which nothing was mapped, and the process's sizes at that time."""

    def below(self, place: str, root: str) -> list[Holder]:
        """List the mapped files at or below the real path `place`, which lies in `root`."""
        if not LINUX or (state := (root, _sizes())) == self._clear:
            return []
        listing = _read("/proc/self/maps")
        self._clear = None if _as_listed(root + "/") in listing else state
        wanted = _as_listed(place)
        if wanted not in listing:
            return []
        names = {line[line.index(b"/") :] for line in listing.split(b"\n") if wanted in line}
        paths = sorted(fsdecode(name.replace(rb"\012", b"\n")) for name in names)
        # A file that is already removed is listed with " (deleted)" after its name.
        return [Holder(path, None) for path in paths if within(path, place) and access(path, 0)]


def _as_listed(path: str) -> bytes:
    return fsencode(path).replace(b"\n", rb"\012")


def _sizes() -> list[bytes]:
    """Count the pages of the address space: all, resident from files, and private writable."""
    fields = _read("/proc/self/statm").split()
    return [fields[0], fields[2], fields[5]]


def _read(path: str) -> bytes:
    descriptor = open_descriptor(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: read(descriptor, 1 << 16), b""))
    finally:
        close(descriptor)
