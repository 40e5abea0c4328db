"""Tell whether the process runs native code other than Python's own.

The standard library raises an event for each file that it opens, and keeps a descriptor for each
that it maps. Until other code is loaded, most searches for what raised none can be left out.
"""

import sys
from collections.abc import Callable
from importlib.machinery import EXTENSION_SUFFIXES
from types import FrameType, ModuleType

SILENT_OPENERS = ("_dbm", "_gdbm", "_tkinter")
"""These parts of the standard library open files with no event, as SQLite does its journals."""
UNTRACKED_MAPS = sys.version_info >= (3, 13)
"""Whether `mmap` can do without its descriptor."""
EARLIER = ("_ctypes", "_sqlite3", *(["mmap"] if UNTRACKED_MAPS else []))
"""What these have done before the watch began is not known."""


class NativeCode:
    def __init__(self) -> None:
        self.is_loaded = any(map(sys.modules.__contains__, EARLIER)) or any(
            _is_foreign(name, vars(module).get("__file__"))
            for name, module in tuple(sys.modules.items())
            if type(module) is ModuleType
        )

    def handlers(self) -> dict[str, Callable[..., None]]:
        return {"import": self._import, "ctypes.dlsym": self.note}

    def note(self, *_: object) -> None:
        self.is_loaded = True

    def _import(self, frame: FrameType, name: str, file: object, *_: object) -> None:
        if _is_foreign(name, file):
            self.note()


def _is_foreign(name: str, file: object) -> bool:
    is_extension = isinstance(file, str) and file.endswith(tuple(EXTENSION_SUFFIXES))
    return name in SILENT_OPENERS or (is_extension and name not in sys.stdlib_module_names)
