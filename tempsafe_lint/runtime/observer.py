"""Decide from audit events what Windows would refuse.

An event comes just before its call takes effect. Each handler gets the calling frame, then the
event's arguments.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from os import fsdecode, fspath, getcwd, listdir, lstat
from stat import S_ISDIR, S_ISREG
from types import FrameType

from tempsafe_lint.runtime import maps, process, spellings
from tempsafe_lint.runtime.ledger import Ledger, base_name
from tempsafe_lint.runtime.process import Holder
from tempsafe_lint.runtime.refusals import Refusal, Step
from tempsafe_lint.runtime.stack import Trail, callers, line_of, module_of, trail_of

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Entry = tuple[str, int | None]
"""A file as a call names it: a path, and the descriptor of the directory that it starts from."""

ALLOWED_REMOVERS = {
    "_pytest.pathlib",  # clears tmp_path, and tolerates what is left
    "multiprocessing.heap",  # uses no file on Windows
}


class Observer:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._descriptors = self.ledger.descriptors
        self._maps = maps.MemoryMaps(self.ledger)
        self.refusals: list[Refusal] = []
        self._entered: Trail = ()

    def handlers(self) -> dict[str, Callable[..., None]]:
        return {
            "tempfile.mkstemp": self._make_file,
            "tempfile.mkdtemp": self._make_directory,
            "open": self._open,
            "mmap.__new__": self._map,
            "sqlite3.connect": self._connect,
            "os.truncate": self._open_briefly,
            "ctypes.dlopen": self._open_briefly,
            "subprocess.Popen": self._popen,
            "os.posix_spawn": self._spawn,
            "os.system": self._system,
            "os.remove": self._remove,
            "os.rename": self._rename,  # also os.replace
            "os.chdir": self._chdir,
            "os.rmdir": self._rmdir,
            "shutil.rmtree": self._rmtree,
        }

    # Creating and opening

    def _make_file(self, frame: FrameType, path: AnyPath) -> None:
        real = process.real_entry(fsdecode(path))
        self.ledger.add(real, trail_of(frame), _makes_self_deleting_file(frame))

    def _make_directory(self, frame: FrameType, path: AnyPath) -> None:
        self.ledger.add(process.real_entry(fsdecode(path)), trail_of(frame))

    def _open(self, frame: FrameType, path: AnyPath | int, mode: str | None, flags: int) -> None:
        if isinstance(path, int):
            return
        module = module_of(frame)
        if module in _NEVER_HOLDERS or (module == "shutil" and _inside_rmtree(frame)):
            return
        if module == "tempfile":
            if mode is None:  # its open() names the directory; its os.open() makes the file
                self._note_new_file(frame, fsdecode(path), flags)
            return
        self.ledger.note((fspath(path), flags, trail_of(frame), "opened"))
        if not self.ledger.self_deleting or flags & os.O_EXCL:
            return
        if file := self.ledger.self_deleting_file(fsdecode(path)):
            if mode is None and _asks_to_share_deletion(frame):
                self._withdraw_reopening(frame, file)
            else:
                self._refuse_reopening(frame, file, "opened by name")

    def _note_new_file(self, frame: FrameType, path: str, flags: int) -> None:
        nameless = any(maker.f_code.co_name == "TemporaryFile" for maker in _in_tempfile(frame))
        if nameless and any(module_of(caller) == "_pytest.capture" for caller in callers(frame)):
            self.ledger.note(("", flags, (), "opened"))  # matches no file
        else:
            self.ledger.note((None if nameless else path, flags, trail_of(frame), "opened"))

    def _map(self, frame: FrameType, descriptor: int, *_: object) -> None:
        if descriptor >= 0:  # the map keeps a duplicate of it
            self.ledger.note((process.path_of(descriptor), os.O_RDWR, trail_of(frame), "mapped"))

    def _connect(self, frame: FrameType, database: AnyPath) -> None:
        spelling = spellings.database_path(fsdecode(database))
        self.ledger.note((spelling, os.O_RDWR, trail_of(frame), "opened"))
        if file := self.ledger.self_deleting_file(spelling):
            self._refuse_reopening(frame, file, "opened by sqlite3")

    def _open_briefly(self, frame: FrameType, path: AnyPath | int | None, *_: object) -> None:
        if path is None or isinstance(path, int):
            return
        if file := self.ledger.self_deleting_file(fsdecode(path)):
            self._refuse_reopening(frame, file, "opened by name")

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
        for name in list(self.ledger.self_deleting):
            for word in words:
                for spelling in spellings.paths_ending_in(name, fsdecode(word)):
                    with suppress(OSError):
                        if file := self.ledger.self_deleting_file(os.path.join(cwd, spelling)):
                            self._refuse_reopening(frame, file, "named to a subprocess")

    def _refuse_reopening(self, frame: FrameType, file: str, how: str) -> None:
        problem = f"an open, self-deleting temp file is {how}"
        self._refuse(frame, "TMP201", problem, file)

    def _withdraw_reopening(self, opener: FrameType, file: str) -> None:
        """Take back the refusal of the `open()` whose opener has turned out to share deletion."""
        call = trail_of(opener.f_back or opener)
        for refusal in self.refusals[::-1]:
            if (refusal.code, refusal.path, refusal.steps[-1].trail) == ("TMP201", file, call):
                self.refusals.remove(refusal)
                return

    # Removing and renaming files

    def _remove(self, frame: FrameType, path: AnyPath, dir_fd: int) -> None:
        if _inside_rmtree(frame):
            return
        spelling, folder = fsdecode(path), _descriptor(dir_fd)
        made = self.ledger.find(spelling, folder)
        if not self.ledger.is_self_deleting(made) and module_of(frame) not in ALLOWED_REMOVERS:
            self._check_files(frame, {"removed": (spelling, folder)})
        self.ledger.forget(made)

    def _rename(
        self, frame: FrameType, old: AnyPath, new: AnyPath, old_dir_fd: int, new_dir_fd: int
    ) -> None:
        source = fsdecode(old), _descriptor(old_dir_fd)
        target = fsdecode(new), _descriptor(new_dir_fd)
        moved, replaced = self.ledger.find(*source), self.ledger.find(*target)
        deletes_itself = bool(moved) and self.ledger.is_self_deleting(moved)
        actions = {} if deletes_itself else {"renamed": source}
        # shutil.move falls back to copying, which only a self-deleting target prevents.
        if module_of(frame) != "shutil" or self.ledger.is_self_deleting(replaced):
            actions["replaced"] = target
        if moved or replaced:
            lstat(source[0], dir_fd=source[1])  # without a source, the ledger stays as it is
        self._check_files(frame, actions)
        if replaced:
            self.ledger.forget(replaced)
        if moved:
            creation = self.ledger.creation(moved) or ()
            self.ledger.forget(moved)
            if deletes_itself:
                self.ledger.add(process.real_entry(*target), creation, self_deleting=True)

    def _check_files(self, frame: FrameType, actions: dict[str, _Entry]) -> None:
        """Look for holders before resolving any path: there are hardly ever any."""
        files = self._descriptors.regular_files()
        inodes = [status.st_ino for status in files.values() if status.st_nlink]
        for action, (spelling, dir_fd) in actions.items():
            if action == "renamed" and not inodes:  # a map alone does not prevent renaming
                continue
            try:
                status = lstat(spelling, dir_fd=dir_fd)
            except FileNotFoundError:
                return  # a missing source ends the call, and a missing target comes last
            if not S_ISREG(status.st_mode):
                continue
            holders = self._descriptors.open_files() if status.st_ino in inodes else []
            if status.st_size and action != "renamed":  # an empty file cannot be mapped
                holders += self._maps.named(base_name(spelling))
            if holders:
                self._check_file(frame, process.real_entry(spelling, dir_fd), action, holders)

    def _check_file(self, frame: FrameType, file: str, action: str, holders: list[Holder]) -> None:
        holders = [holder for holder in holders if holder.linked and holder.path == file]
        if holders and self.ledger.is_temporary(file):
            problem = f"a temp file is {action} while it is {_state(holders[0])}"
            self._refuse(frame, "TMP203", problem, file, self._opened(holders))

    # Removing directories

    def _chdir(self, frame: FrameType, _: object) -> None:
        self._entered = trail_of(frame)

    def _rmdir(self, frame: FrameType, path: AnyPath, dir_fd: int) -> None:
        if _inside_rmtree(frame) or module_of(frame) in ALLOWED_REMOVERS:
            return
        folder = _folder_to_remove(path, dir_fd)
        if not folder or not self.ledger.is_temporary(folder) or listdir(folder):
            return
        # Only a nameless file can be open in an empty directory.
        holders = self._descriptors.open_files(folder) if self.ledger.has_nameless_file() else []
        self._check_directory(frame, folder, holders)
        self.ledger.forget(folder)

    def _rmtree(self, frame: FrameType, path: AnyPath, dir_fd: int | None = None) -> None:
        folder = _folder_to_remove(path, dir_fd)
        if not folder or not self.ledger.is_temporary(folder):
            return
        if not _ignores_errors(frame):
            holders = self._descriptors.open_files(folder) + self._maps.below(folder)
            self._check_directory(frame, folder, holders)
        self.ledger.forget(folder)

    def _check_directory(self, frame: FrameType, folder: str, holders: list[Holder]) -> None:
        by_file: dict[str, list[Holder]] = {}
        for holder in holders:
            if holder.linked or self.ledger.opening(holder):
                by_file.setdefault(holder.path, []).append(holder)
        for file, holds in by_file.items():
            if spellings.database_of_journal(file) in by_file:  # one connection, one refusal
                continue
            problem = f"a temp directory is removed while a file in it is {_state(holds[0])}"
            name = file if holds[0].linked else f"a TemporaryFile in {os.path.dirname(file)}"
            self._refuse(frame, "TMP202", problem, name, self._opened(holds), created=folder)
        with suppress(FileNotFoundError):  # the working directory is already gone
            if process.within(getcwd(), folder):
                problem = "a temp directory is removed while it is the working directory"
                self._refuse(frame, "TMP204", problem, folder, [Step("entered", self._entered)])

    def _opened(self, holders: list[Holder]) -> list[Step]:
        return list(filter(None, map(self.ledger.opening, holders)))

    def _refuse(
        self,
        frame: FrameType,
        code: str,
        problem: str,
        path: str,
        steps: Iterable[Step] = (),
        created: str | None = None,
    ) -> None:
        creation = Step("created", self.ledger.creation(created or path) or ())
        # A cleanup such as addCleanup(shutil.rmtree, path) runs with none of the user's lines.
        refused = Step("refused", trail_of(frame) or (line_of(frame),))
        known = {step.trail: step for step in (*steps, creation) if step.trail}
        earlier = sorted(known.values(), key=lambda step: step is not creation)
        self.refusals.append(Refusal(code, problem, path, (*earlier, refused)))


_NEVER_HOLDERS = {"importlib._bootstrap_external", process.__name__, maps.__name__}


def _descriptor(dir_fd: int | None) -> int | None:
    """Events give a negative number when there is no `dir_fd`."""
    return None if dir_fd is None or dir_fd < 0 else dir_fd


def _state(holder: Holder) -> str:
    return "mapped into memory" if holder.descriptor is None else "open"


def _folder_to_remove(path: AnyPath, dir_fd: int | None) -> str | None:
    spelling, parent = fsdecode(path), _descriptor(dir_fd)
    is_folder = S_ISDIR(lstat(spelling, dir_fd=parent).st_mode)
    return process.real_folder(spelling, parent) if is_folder else None


def _in_tempfile(frame: FrameType) -> Iterable[FrameType]:
    return takewhile(lambda caller: module_of(caller) == "tempfile", callers(frame))


def _makes_self_deleting_file(frame: FrameType) -> bool:
    for maker in _in_tempfile(frame):
        if maker.f_code.co_name == "TemporaryFile":
            return True
        if maker.f_code.co_name == "NamedTemporaryFile":
            options = maker.f_locals
            return bool(options["delete"] and options.get("delete_on_close", True))
    return False


def _asks_to_share_deletion(frame: FrameType) -> bool:
    """Only Windows has the flag, so its name in the calling function is all there is to see."""
    words = (*frame.f_code.co_names, *frame.f_code.co_consts)
    return any(isinstance(word, str) and word.endswith("O_TEMPORARY") for word in words)


def _inside_rmtree(frame: FrameType) -> bool:
    """Tell the single steps of a removal that was judged as a whole when it began."""
    module = module_of(frame)
    if module == "tempfile":
        return frame.f_code.co_name in ("onerror", "onexc")
    return module == "shutil" and "rmtree" in frame.f_code.co_name


def _ignores_errors(rmtree: FrameType) -> bool:
    for frame in callers(rmtree):
        module = module_of(frame)
        if module in ALLOWED_REMOVERS:
            return True
        if module in ("shutil", "tempfile") and frame.f_locals.get("ignore_errors"):
            return True
    return False
