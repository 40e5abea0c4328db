"""Writing to the standard streams, whatever their encoding, and asking what they can show."""

import errno
import os
import sys
import time
from typing import TextIO

from tempsafe_lint.report.text import RED, SEVERITY_STYLES, paint, printable


def write(stream: TextIO | None, content: str | bytes) -> None:
    """Write bytes as they are. In text, spell out what a legacy code page does not have."""
    if stream is None:  # it was closed before the start
        return
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            encoding = stream.encoding or "utf-8"
            stream.write(content.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as failure:
        if sys.platform == "win32" and failure.errno == errno.EINVAL:  # its word for a closed pipe
            raise BrokenPipeError from failure
        raise


def error(message: str, details: str = "") -> None:
    lines = "".join(f"{printable(line)}\n" for line in details.splitlines())
    label = paint("error", RED, wants_colour(sys.stderr))
    write(sys.stderr, f"{label}: {printable(message)}\n{lines}")


def warn(message: str) -> None:
    label = paint("warning", SEVERITY_STYLES["warning"], wants_colour(sys.stderr))
    write(sys.stderr, f"{label}: {printable(message)}\n")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    if stream is None or not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    return _enable_escapes(stream)


def _enable_escapes(stream: TextIO) -> bool:
    """A Windows console reads colour codes only once it is asked to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        virtual_terminal = 4
        return bool(
            kernel.GetConsoleMode(handle, ctypes.byref(mode))
            and kernel.SetConsoleMode(handle, mode.value | virtual_terminal)
        )
    else:
        return True


class Progress:
    """A counter on a terminal's stderr, once the run has taken long enough to need one."""

    _FIRST, _EVERY = 1.0, 0.1

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted and is_terminal(sys.stderr)
        self._due = time.monotonic() + self._FIRST
        self._width = 0

    def show(self, done: int, total: int) -> None:
        if self._wanted and time.monotonic() >= self._due:
            line = f"Checked {done} of {total} files"
            write(sys.stderr, f"\r{line}")
            self._due, self._width = time.monotonic() + self._EVERY, len(line)

    def clear(self) -> None:
        if self._width:
            write(sys.stderr, f"\r{' ' * self._width}\r")
            self._width = 0
