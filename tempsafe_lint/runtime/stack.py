"""Find the lines that are responsible for a call. No frame is kept: it would keep files open."""

import os
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
TEST_MACHINERY = ("_pytest.", "pluggy.", "tempsafe_lint.runtime")
RUNNERS = {"_pytest.runner", "unittest.suite"}
"""Frames beyond these modules only started the test run."""


class Line(NamedTuple):
    file: str
    number: int


Trail = tuple[Line, ...]
"""The innermost line outside Python and pytest and, if that is a library's, the user's line."""


def module_of(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame and module_of(frame) not in RUNNERS:
        yield frame
        frame = frame.f_back


def line_of(frame: FrameType) -> Line:
    return Line(frame.f_code.co_filename, frame.f_lineno or 0)


def trail_of(innermost: FrameType) -> Trail:
    library: Trail = ()
    for frame in callers(innermost):
        if module_of(frame).startswith(TEST_MACHINERY):
            continue
        file = frame.f_code.co_filename
        if "site-packages" in file or "dist-packages" in file:
            library = library or (line_of(frame),)
        elif not file.startswith((STANDARD_LIBRARY, "<frozen ")):
            return (*library, line_of(frame))
    return library
