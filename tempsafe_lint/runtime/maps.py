"""Find the files that this process has mapped into memory. Only Linux tells."""

import os
import re
from collections.abc import Callable
from os import access, close, fsdecode, read
from os import open as open_descriptor

from tempsafe_lint.runtime.process import LINUX, Holder, within

FILE_SEGMENT = re.compile(rb" [r-][w-]([x-])[sp] [^/\n]*(/.*)")
"""Gives `x` for an executable segment, and the path."""


class MemoryMaps:
    """Listing the maps costs far more than removing a file, so the last list is used again.

    A new map changes the process's sizes, unless one just like it went away meanwhile. That is
    likely only among temp files, so the sizes are trusted only while none of those is mapped.
    """

    def __init__(self, is_temporary: Callable[[str], bool]) -> None:
        self._is_temporary = is_temporary
        self._last: tuple[list[bytes] | None, str] = (None, "")

    def _paths(self) -> str:
        """Return the mapped files, each followed by a NUL."""
        if not LINUX:
            return ""
        sizes = _sizes()
        trusted_sizes, paths = self._last
        if sizes != trusted_sizes:
            segments = set(FILE_SEGMENT.findall(_read("/proc/self/maps")))
            files = {path for _, path in segments}
            libraries = {path for mode, path in segments if mode == b"x"}  # these stay loaded
            paths = fsdecode(b"\0".join([*sorted(files), b""])).replace(r"\012", "\n")
            stable = not any(self._is_temporary(fsdecode(path)) for path in files - libraries)
            self._last = (sizes if stable else None, paths)
        return paths

    def named(self, name: str) -> list[Holder]:
        """List the mapped files with this base name."""
        return self._select(f"/{name}\0", lambda path: path.endswith(f"/{name}"))

    def below(self, folder: str) -> list[Holder]:
        """List the mapped files below the real path `folder`."""
        return self._select(folder, lambda path: within(path, folder))

    def _select(self, clue: str, wanted: Callable[[str], bool]) -> list[Holder]:
        paths = self._paths()
        if clue not in paths:
            return []
        # A file that is already removed is listed with " (deleted)" after its name.
        found = filter(wanted, paths.split("\0"))
        return [Holder(path, None) for path in found if access(path, os.F_OK)]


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
