"""The values of imported names."""

from __future__ import annotations

from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.values import (
    TEMP_SETTING,
    Const,
    Items,
    Origin,
    Ref,
    Symbol,
    Value,
)

_ARGV = Symbol("sys.argv", Origin.COMMAND_LINE)
_VERSION = Items("tuple", (Const(3), Symbol("minor"), Symbol("micro")))
_IMPORTED: dict[str, Value] = {
    **platforms.NAMES,
    **dict.fromkeys(("os.sep", "os.path.sep"), Const("/")),
    **dict.fromkeys(("os.curdir", "os.path.curdir"), Const(".")),
    **dict.fromkeys(("os.pathsep", "os.path.pathsep"), Const(":")),
    "sys.argv": _ARGV,
    "tempfile.tempdir": TEMP_SETTING,
    "sys.version_info": _VERSION,
    "sys.version_info.major": Const(3),
}
_VERSION_FLAGS: dict[str, Value] = {"PY2": Const(False), "PY3": Const(True)}
"""As `six` has them, and many projects after it."""


def imported(dotted: str, importer: str = "") -> Value:
    """Give the value of a dotted name: what is known of it, or else a reference to it."""
    return (
        _IMPORTED.get(dotted)
        or _VERSION_FLAGS.get(dotted.rpartition(".")[2])
        or Ref(dotted, importer)
    )
