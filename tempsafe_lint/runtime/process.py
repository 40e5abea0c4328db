"""Ask the operating system which files this process holds, and what paths really are.

The system calls are bound at import, and `os.path.realpath` is avoided, so that a test's mocks of
`os` neither see these calls nor answer them. No file that a test uses is ever opened: closing
it again would drop the process's POSIX locks on it.
"""

import os
import sys
from os import close, dup, fsdecode, fstat, listdir, lstat, readlink
from os import open as open_descriptor
from os.path import samestat
from stat import S_ISREG
from typing import NamedTuple

if sys.platform != "win32":
    import fcntl
    from fcntl import fcntl as control

LINUX = sys.platform == "linux"
DESCRIPTORS = "/proc/self/fd" if LINUX else "/dev/fd"
FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | getattr(os, "O_DIRECTORY", 0)
REDIRECTABLE = {1, 2}


class Holder(NamedTuple):
    """The process's hold on a regular file."""

    path: str
    descriptor: int | None
    """None for a memory map."""
    linked: bool = True
    """Whether the file still has this name."""


def path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        return fsdecode(control(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0])
    return readlink(f"{DESCRIPTORS}/{descriptor}")


def writes_only(flags: int) -> bool:
    return bool(flags & os.O_WRONLY)


def is_write_only(descriptor: int) -> bool:
    try:
        return writes_only(control(descriptor, fcntl.F_GETFL))
    except OSError:
        return False


def real_folder(path: str, dir_fd: int | None = None) -> str:
    """Spell a directory as the system does when it lists what the process holds."""
    descriptor = open_descriptor(path, FOLDER_FLAGS, dir_fd=dir_fd)
    try:
        return path_of(descriptor)
    finally:
        close(descriptor)


def real_entry(path: str, dir_fd: int | None = None) -> str:
    """Resolve all but the last part of `path`, which need not exist."""
    folder, slash, name = path.rpartition("/")
    return f"{real_folder(folder or slash or '.', dir_fd).rstrip('/')}/{name}"


def next_descriptor() -> int | None:
    """Predict the number of the next file to be opened: POSIX hands out the lowest free one."""
    try:
        descriptor = dup(2)
    except OSError:
        return None
    close(descriptor)
    return descriptor


def within(path: str, place: str) -> bool:
    return path == place or path.startswith(place + "/")


class Descriptors:
    """Lists the open files. This runs for every removal, so it asks as little as it can."""

    def __init__(self) -> None:
        self._last: set[int] = set()
        self.lasting: set[int] = set()
        """These hold no named file and stay as they are, so they are not asked about again."""

    def settle(self) -> None:
        """Take the pipes, terminals and nameless files that are open now as lasting."""
        named = {number for number, status in self.regular_files().items() if status.st_nlink}
        self.lasting = self._last - named - REDIRECTABLE

    def open_files(self, place: str = "") -> list[Holder]:
        """List the descriptors of regular files at or below the real path `place`."""
        holders = []
        for descriptor, status in sorted(self.regular_files().items()):
            try:
                path = path_of(descriptor)
            except OSError:  # another thread has closed it
                continue
            if within(path, place):
                holders.append(Holder(path, descriptor, _is_named(status, path)))
        return holders

    def regular_files(self) -> dict[int, os.stat_result]:
        """Give the status of each open regular file, by descriptor."""
        last = self._last
        # Since Linux 6.2 this size counts them. If as many are open as last time, and all of those
        # are still open, there is no other, and the slow listing is not needed.
        if LINUX and lstat(DESCRIPTORS).st_size == len(last) > 0:
            try:
                return {n: got for n in last - self.lasting if S_ISREG((got := fstat(n)).st_mode)}
            except OSError:
                pass
        listed = set(map(int, listdir(DESCRIPTORS)))
        self.lasting &= listed
        found = {}
        for number in listed - self.lasting:
            try:
                found[number] = fstat(number)
            except OSError:  # the listing's own descriptor is closed by now
                listed.remove(number)
        self._last = listed
        return {number: status for number, status in found.items() if S_ISREG(status.st_mode)}


def _is_named(status: os.stat_result, path: str) -> bool:
    try:
        return samestat(status, lstat(path))
    except OSError:
        return False
