"""Ask the operating system which files this process holds, and what paths really are.

The system calls are bound at import, and `os.path.realpath` is avoided, so that a test's mocks of
`os` neither see these calls nor answer them. No file that a test uses is ever opened: closing
it again would drop the process's POSIX locks on it.
"""

import os
import sys
from contextlib import suppress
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

_last_descriptors: list[int] = []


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


def open_files(place: str = "", inode: int | None = None) -> list[Holder]:
    """List the descriptors of regular files at or below the real path `place`.

    Giving the `inode` of a single file saves looking up the other descriptors' paths.
    """
    holders = []
    for descriptor, status in _descriptors():
        if S_ISREG(status.st_mode) if inode is None else status.st_ino == inode:
            with suppress(OSError):  # another thread has closed it
                if within(path := path_of(descriptor), place):
                    holders.append(Holder(path, descriptor, _is_named(status, path)))
    return holders


def _descriptors() -> list[tuple[int, os.stat_result]]:
    global _last_descriptors
    # Since Linux 6.2 this size counts them. If as many are open as last time, and all of those
    # are still open, there is no other, and the slow listing is not needed.
    if LINUX and lstat(DESCRIPTORS).st_size == len(_last_descriptors) > 0:
        try:
            return [(descriptor, fstat(descriptor)) for descriptor in _last_descriptors]
        except OSError:
            pass
    found = []
    for descriptor in map(int, listdir(DESCRIPTORS)):
        with suppress(OSError):  # the listing's own descriptor is closed by now
            found.append((descriptor, fstat(descriptor)))
    _last_descriptors = [descriptor for descriptor, _ in found]
    return found


def _is_named(status: os.stat_result, path: str) -> bool:
    try:
        return samestat(status, lstat(path))
    except OSError:
        return False
