"""Reading a file, and deciding from its bytes whether it needs the analysis."""

import os
import stat
from collections.abc import Callable

from tempsafe_lint.errors import reason
from tempsafe_lint.source.decoding import Document, UnreadableError, decode

MAX_MEGABYTES = 100

# Without O_NONBLOCK, opening a FIFO waits for a writer.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read(path: str) -> bytes:
    try:
        descriptor = os.open(path, _READ)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > MAX_MEGABYTES * 1_000_000:
                raise UnreadableError(f"the file is larger than the limit of {MAX_MEGABYTES} MB")
            data = os.read(descriptor, status.st_size)
            while more := os.read(descriptor, 1 << 16):
                data += more
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise UnreadableError(f"cannot read the file: {reason(error)}") from None


def load_if_relevant(path: str, data: bytes, matters: Callable[[bytes], bool]) -> Document | None:
    """The document, or None when no rule can fire in it. Bytes that are no text always raise."""
    if not is_relevant(path, data, matters):
        return None
    if path.endswith(".ipynb"):
        from tempsafe_lint.source.notebooks.document import Notebook

        return Notebook(data)
    return decode(data)


def is_relevant(path: str, data: bytes, matters: Callable[[bytes], bool]) -> bool:
    """Tell without running the parser, which a notebook's cells need and which may crash."""
    if path.endswith(".ipynb"):
        from tempsafe_lint.source.notebooks.document import python_in

        return matters(python_in(data).encode(errors="replace"))
    if matters(data):
        return True
    if b"\0" in data or not data.isascii():
        decode(data)
    return False
