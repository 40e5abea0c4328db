"""Tell from the source whether code has another way ready for Windows."""

import ast
import re
import sys
from functools import lru_cache
from types import ModuleType

from tempsafe_lint.runtime.stack import Line
from tempsafe_lint.runtime.syntax import (
    assignment_of,
    dotted_name,
    function_around,
    spans,
    statements_around,
    words_in,
)

PLATFORM = re.compile(
    r"sys\.platform|os\.name|platform\.system|(.*[._])?(is|on)?(win|win32|windows|posix)", re.I
)
READ_ONLY_MODES = {0o400, 0o440, 0o444, 0o500, 0o550, 0o555}
EXPECTED = {"TMP205": "FileExistsError", "TMP206": "PermissionError"}
BROADER = {"OSError", "IOError", "EnvironmentError", "WindowsError", "error"}
BROADEST = {"Exception", "BaseException"}
REMEDIES = {"TMP205": {"rename", "replace", "move", "copy", "copyfile"}, "TMP206": {"chmod"}}


def _asks_for_platform(node: ast.AST) -> bool:
    if not isinstance(node, ast.If | ast.IfExp):
        return False
    return any(PLATFORM.fullmatch(dotted_name(part)) for part in ast.walk(node.test))


@lru_cache
def tests_platform(line: Line) -> bool:
    """Tell whether the line's function, or an `if` around that, asks which system this is."""
    function = function_around(line)
    inner = ast.walk(function) if function else ()
    return any(map(_asks_for_platform, (*statements_around(line), *inner)))


class PlatformModes:
    """The values of constants such as `MODE = 0o644 if WINDOWS else 0o444` in imported modules.

    No event shows the mode of `os.open`, so a file with such a mode is taken to have it from there.
    """

    def __init__(self) -> None:
        self._modes: set[int] = set()
        self._searched: set[str] = set()

    def __contains__(self, mode: int) -> bool:
        if mode not in self._modes:
            for title in sys.modules.keys() - self._searched:
                self._searched.add(title)
                self._search(title, sys.modules.get(title))
        return mode in self._modes

    def _search(self, title: str, module: object) -> None:
        if type(module) is ModuleType and title.partition(".")[0] not in sys.stdlib_module_names:
            for name, value in tuple(vars(module).items()):
                if type(value) is int and value in READ_ONLY_MODES:
                    setting = assignment_of(name, vars(module).get("__file__") or "")
                    if any(map(_asks_for_platform, ast.walk(setting))):
                        self._modes.add(value)


@lru_cache
def recovers(line: Line, code: str) -> bool:
    """Tell whether a handler around the line names Windows' error, or does what gets round it."""
    for node in statements_around(line):
        if isinstance(node, ast.Try) and any(spans(part, line[1]) for part in node.body):
            for handler in node.handlers:
                caught = words_in(handler.type) if handler.type else BROADEST
                if EXPECTED[code] in caught:
                    return True
                if caught & (BROADER | BROADEST) and words_in(*handler.body) & REMEDIES[code]:
                    return True
    return False
