"""Follow the calls that create and open files, and refuse the opens that Windows would."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from os import F_OK, O_EXCL, O_TRUNC, access, fsdecode, fspath, stat
from stat import S_ISREG, S_IWUSR
from types import CodeType, FrameType

from tempsafe_lint.runtime import call_sites, maps, process, spellings
from tempsafe_lint.runtime.native import UNTRACKED_MAPS
from tempsafe_lint.runtime.observer import Observer
from tempsafe_lint.runtime.process import AnyPath, base_name, parent_of, start_of
from tempsafe_lint.runtime.stack import callers, in_tempfile, module_of, trail_of

NEVER_HOLDERS = {"importlib._bootstrap_external", process.__name__, maps.__name__}
OVERWRITING = (
    "On Windows this raises OSError (Errno 22 or 13, WinError 1224).",
    "release the map first, or write to another file",
)


class Openings:
    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._ledger = observer.ledger

    def handlers(self) -> dict[str, Callable[..., None]]:
        return {
            "tempfile.mkstemp": self._make_file,
            "tempfile.mkdtemp": self._make_directory,
            "open": self._open,
            "os.scandir": self._scan,
            "mmap.__new__": self._map,
            "sqlite3.connect": self._connect,
            "os.truncate": self._truncate,
            "ctypes.dlopen": self._load_library,
            "os.chmod": self._chmod,
            "os.link": self._link,
            "subprocess.Popen": self._popen,
            "os.posix_spawn": self._spawn,
            "os.system": self._system,
        }

    def _make_file(self, frame: FrameType, path: AnyPath) -> None:
        real = self._ledger.real_entry(fsdecode(path))
        self._ledger.add(real, trail_of(frame), _makes_self_deleting_file(frame))

    def _make_directory(self, frame: FrameType, path: AnyPath) -> None:
        self._ledger.add(self._ledger.real_entry(fsdecode(path)), trail_of(frame))

    def _open(self, frame: FrameType, path: AnyPath | int, mode: str | None, flags: int) -> None:
        if isinstance(path, int):
            return
        module = frame.f_globals.get("__name__")
        if module in NEVER_HOLDERS or (mode is None and module == "shutil"):  # rmtree's walk
            return
        if module == "tempfile":
            if mode is None:  # its open() names the directory; its os.open() makes the file
                self._note_new_file(frame, fsdecode(path), flags)
            return
        function = None if mode else frame.f_code
        try:
            if not flags & O_EXCL and (flags & O_TRUNC or self._ledger.self_deleting):
                self._check_opening(frame, fsdecode(path), flags, function)
        finally:  # last, since the check may refresh the descriptors before this one exists
            self._ledger.note((fspath(path), flags, trail_of(frame), "opened", function))

    def _check_opening(
        self, frame: FrameType, spelling: str, flags: int, function: CodeType | None
    ) -> None:
        if file := self._ledger.self_deleting_file(spelling):
            if function and call_sites.names_o_temporary(function):
                self._withdraw_reopening(frame, file)
            else:
                self._refuse_reopening(frame, file, "opened by name")
        elif flags & O_TRUNC and access(spelling, F_OK):
            self._check_overwriting(frame, spelling)

    def _note_new_file(self, frame: FrameType, path: str, flags: int) -> None:
        if "TemporaryFile" not in in_tempfile(frame):
            self._ledger.note((path, flags, trail_of(frame), "opened", None))
            return
        descriptor = self._ledger.note((None, flags, trail_of(frame), "opened", None))
        if not any(module_of(caller) == "_pytest.capture" for caller in callers(frame)):
            self._ledger.unlist(descriptor, parent_of(path) if flags & os.O_CREAT else path)

    def _scan(self, frame: FrameType, path: AnyPath | int | None) -> None:
        if not isinstance(path, int):
            self._ledger.note((fspath(path or "."), os.O_RDONLY, trail_of(frame), "scanned", None))

    def _map(self, frame: FrameType, descriptor: int, *_: object) -> None:
        if descriptor >= 0:  # the map keeps a duplicate of it
            if UNTRACKED_MAPS:
                self._observer.native.note()
            function = self._ledger.openings.get(descriptor, (None,))[-1]
            path = process.path_of(descriptor)
            self._ledger.note((path, os.O_RDWR, trail_of(frame), "mapped", function))

    def _connect(self, frame: FrameType, database: AnyPath) -> None:
        self._observer.native.note()
        spelling = spellings.database_path(fsdecode(database))
        try:
            if file := self._ledger.self_deleting_file(spelling):
                self._refuse_reopening(frame, file, "opened by sqlite3")
        finally:
            self._ledger.note((spelling, os.O_RDWR, trail_of(frame), "opened", None))

    def _load_library(self, frame: FrameType, path: AnyPath | None) -> None:
        if path is not None:  # importing ctypes opens the program itself
            self._observer.native.note()
            self._open_briefly(frame, path)

    def _open_briefly(self, frame: FrameType, path: AnyPath) -> None:
        if file := self._ledger.self_deleting_file(fsdecode(path)):
            self._refuse_reopening(frame, file, "opened by name")

    def _truncate(self, frame: FrameType, path: AnyPath | int, length: int) -> None:
        if isinstance(path, int):
            self._check_overwriting(frame, process.path_of(path), length)
        else:
            self._open_briefly(frame, path)
            self._check_overwriting(frame, fsdecode(path), length)

    def _check_overwriting(self, frame: FrameType, spelling: str, length: int = 0) -> None:
        """Windows does not shorten a file that is mapped."""
        status = stat(spelling)
        if status.st_size <= length or not S_ISREG(status.st_mode):
            return
        observer = self._observer
        observer.descriptors.refresh()
        holders = observer.mapping(spelling, status)
        if holders and self._ledger.is_temporary(file := holders[0].path):
            problem = "a temp file is overwritten while it is mapped into memory"
            steps = self._ledger.steps(holders)
            observer.refuse(frame, "TMP203", problem, file, steps, OVERWRITING)

    def _chmod(self, frame: FrameType, path: AnyPath | int, mode: int, dir_fd: int) -> None:
        if not mode & S_IWUSR:
            self._ledger.protected[stat(path, dir_fd=start_of(dir_fd)).st_ino] = trail_of(frame)

    def _link(self, frame: FrameType, old: AnyPath, new: AnyPath, *_: object) -> None:
        if self._ledger.self_deleting_file(fsdecode(old)):
            self._ledger.hard_links.add(base_name(fsdecode(new)))

    def _popen(
        self, frame: FrameType, program: object, words: list[AnyPath], cwd: AnyPath, _: object
    ) -> None:
        self._launch(frame, words, fsdecode(cwd or "."))

    def _spawn(self, frame: FrameType, program: object, words: list[AnyPath], _: object) -> None:
        if module_of(frame) != "subprocess":
            self._launch(frame, words, ".")

    def _system(self, frame: FrameType, command: AnyPath) -> None:
        self._launch(frame, [command], ".")

    def _launch(self, frame: FrameType, words: Iterable[AnyPath], cwd: str) -> None:
        for name in list(self._ledger.self_deleting):
            for word in words:
                for spelling in spellings.paths_ending_in(name, fsdecode(word)):
                    with suppress(OSError):
                        if file := self._ledger.self_deleting_file(os.path.join(cwd, spelling)):
                            self._refuse_reopening(frame, file, "named to a subprocess")

    def _refuse_reopening(self, frame: FrameType, file: str, how: str) -> None:
        self._observer.refuse(frame, "TMP201", f"an open, self-deleting temp file is {how}", file)

    def _withdraw_reopening(self, opener: FrameType, file: str) -> None:
        """Take back the refusal of the `open()` whose opener has turned out to share deletion."""
        call = trail_of(opener.f_back or opener)
        refusals = self._observer.refusals
        for refusal in refusals[::-1]:
            if (refusal.code, refusal.path, refusal.steps[-1].trail) == ("TMP201", file, call):
                refusals.remove(refusal)
                return


def _makes_self_deleting_file(frame: FrameType) -> bool:
    makers = in_tempfile(frame)
    if named := makers.get("NamedTemporaryFile"):
        options = named.f_locals
        return bool(options["delete"] and options.get("delete_on_close", True))
    return "TemporaryFile" in makers
