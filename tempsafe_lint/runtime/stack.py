"""Find the lines that are responsible for a call. No frame is kept: it would keep files open."""

import os
from collections.abc import Iterator
from itertools import takewhile
from types import FrameType
from typing import Literal

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
TEST_MACHINERY = ("_pytest.", "pluggy.", "tempsafe_lint.runtime")
RUNNERS = {"_pytest.runner", "unittest.suite"}
"""Frames beyond these modules only started the test run."""

Owner = Literal["user", "library", "machinery", "runner"]
_owners: dict[str, Owner] = {}


Line = tuple[str, int]
"""A file and a line number."""
Trail = tuple[Line, ...]
"""The innermost line outside Python and pytest and, if that is a library's, the user's line."""


def module_of(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame and module_of(frame) not in RUNNERS:
        yield frame
        frame = frame.f_back


def line_of(frame: FrameType) -> Line:
    return frame.f_code.co_filename, frame.f_lineno or 0


def in_tempfile(frame: FrameType) -> dict[str, FrameType]:
    """Give the functions of `tempfile` through which the call came, by name."""
    inner = takewhile(lambda caller: module_of(caller) == "tempfile", callers(frame))
    return {caller.f_code.co_name: caller for caller in inner}


def inside_rmtree(frame: FrameType) -> bool:
    """Tell the single steps of `shutil.rmtree`, and of the handler that `tempfile` gives it."""
    module = frame.f_globals.get("__name__")
    if module == "shutil":
        return "rmtree" in frame.f_code.co_name
    return module == "tempfile" and frame.f_code.co_name in ("onerror", "onexc")


def trail_of(frame: FrameType | None) -> Trail:
    """This runs for every file that is opened, and reading `f_code` is itself an audit event."""
    library: Trail = ()
    while frame:
        file = frame.f_globals.get("__file__") or frame.f_code.co_filename
        owner = _owners.get(file) or _owners.setdefault(file, _owner(file, module_of(frame)))
        if owner == "user":
            return (*library, line_of(frame))
        if owner == "library" and not library:
            library = (line_of(frame),)
        elif owner == "runner":
            break
        frame = frame.f_back
    return library


def _owner(file: str, module: str) -> Owner:
    if module in RUNNERS:
        return "runner"
    if module.startswith(TEST_MACHINERY):
        return "machinery"
    if "site-packages" in file or "dist-packages" in file:
        return "library"
    return "machinery" if file.startswith((STANDARD_LIBRARY, "<frozen ")) else "user"
