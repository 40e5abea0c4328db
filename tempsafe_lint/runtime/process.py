"""Ask the operating system about this process's descriptors, and what paths really are.

The system calls are bound at import, and `os.path.realpath` is avoided, so that a test's mocks of
`os` neither see these calls nor answer them. No file that a test uses is ever opened: closing
it again would drop the process's POSIX locks on it.
"""

import os
import sys
from os import close, dup, fsdecode, readlink
from os import open as open_descriptor
from typing import NamedTuple

if sys.platform != "win32":
    import fcntl
    from fcntl import fcntl as control

LINUX = sys.platform == "linux"
DESCRIPTORS = "/proc/self/fd" if LINUX else "/dev/fd"
FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | getattr(os, "O_DIRECTORY", 0)

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Holder(NamedTuple):
    """The process's hold on a file or a directory."""

    path: str
    descriptor: int | None
    """None for a memory map."""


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
    folder, slash, name = (path.rstrip("/") or path).rpartition("/")
    return f"{real_folder(folder or slash or '.', dir_fd).rstrip('/')}/{name}"


def next_descriptor() -> int | None:
    """Predict the number of the next file to be opened: POSIX hands out the lowest free one."""
    try:
        descriptor = dup(2)
    except OSError:
        return None
    close(descriptor)
    return descriptor


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def within(path: str, place: str) -> bool:
    return path == place or path.startswith(place + "/")


def start_of(dir_fd: int | None) -> int | None:
    """Turn an event's `dir_fd`, which is negative when there is none, into a call's."""
    return None if dir_fd is None or dir_fd < 0 else dir_fd
