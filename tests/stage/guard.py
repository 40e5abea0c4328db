"""Stop every deletion that would reach outside the scratch folders, and record it instead."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path


class Stopped(BaseException):
    """Raised in place of a deletion. It passes the `except Exception` of a fixture."""


class StoppedShell(Stopped):
    def __init__(self, command):
        super().__init__("would run a shell")
        self.command = os.fsdecode(command)


class Recorded(Stopped):
    """Raised in place of a recursive deletion inside the scratch folders."""

    def __init__(self, paths):
        super().__init__()
        self.paths = [Path(path).resolve() for path in paths]


class Guard:
    """An audit hook. Python raises these events before it acts, however the call was spelled."""

    def __init__(self):
        self.roots = None
        self.record_all = False
        sys.addaudithook(self._audit)

    @contextlib.contextmanager
    def confine(self, roots, record_all):
        """Allow deletions only below `roots`; with `record_all`, no recursive deletion at all."""
        self.roots, self.record_all = [root.resolve() for root in roots], record_all
        try:
            yield
        finally:
            self.roots = None

    def _audit(self, event, arguments):
        if self.roots is None:
            return
        if event == "shutil.rmtree":
            self._check([arguments[0]], recursive=True)
        elif event in ("os.remove", "os.rmdir") and arguments[1] in (None, -1):
            self._check([arguments[0]])  # with a dir_fd it is a step of an rmtree that was allowed
        elif event == "os.rename":
            self._check(arguments[:2])
        elif event == "os.system":
            raise StoppedShell(arguments[0])
        elif event == "subprocess.Popen" and os.name == "posix":
            program, *words = map(os.fsdecode, arguments[1])
            if os.path.basename(program) == "sh":
                raise StoppedShell(" ".join(words[1:]))
            if os.path.basename(program) == "rm":
                paths = [Path(arguments[2] or "", word) for word in words if word[:1] != "-"]
                self._check(paths, recursive=True)

    def _check(self, paths, recursive=False):
        # `gettempdir()` deletes a test file while it holds a lock, so it cannot be called here.
        temp_root = tempfile.tempdir or os.environ["TMPDIR"]
        for path in paths:
            absolute = Path(os.path.abspath(path))
            place = absolute.parent.resolve() / absolute.name  # a link itself may be removed
            if place == Path(temp_root).resolve():
                raise Stopped("would delete the temp root")
            if not any(root in place.parents for root in self.roots):
                raise Stopped(f"would delete outside the scratch folder: {absolute}")
        if recursive and self.record_all:
            raise Recorded(paths)
