"""A part of a recursively deleted path may be empty.

With the variable unset, `os.getenv("ROOT", "") + "/lib"` is `/lib`. `Path("")` is the working
directory, and `os.path.join(albums, "")` is all of `albums`.

It is silent when the value has been checked first. `os.path.join` with an empty prefix gives a
relative path, and is not reported.

## Bad

```python
import os
import shutil


def upgrade():
    shutil.rmtree(os.getenv("APP_HOME", "") + "/lib")
```

## Good

```python
import os
import shutil


def upgrade():
    home = os.getenv("APP_HOME", "")
    if home:
        shutil.rmtree(home + "/lib")
```

## Fix

None: only you know what an unset variable should mean.
"""

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import (
    Const,
    Origin,
    Symbol,
    Test,
    Text,
    Value,
    options_of,
    origin_of,
)
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.deletions import Deletion, deletions
from tempsafe_lint.rules.reports import Report

_EMPTY = Const("")


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for deletion in deletions(trace):
        path = deletion.removal.path
        if not isinstance(path, Text) or not path.pieces:
            continue
        first, *rest = path.pieces
        is_glued = not path.joined and bool(rest) and str(rest[0]).startswith("/")
        if not rest and path.form == "Path" and (name := _may_be_empty(first, deletion)):
            lost, why = "the working directory", '`Path("")` is `.`, so all that is in it is lost.'
        elif is_glued and (name := _may_be_empty(first, deletion)):
            lost, why = (
                f"`{paths.render(tuple(rest))}`",
                "The path then starts at the root of the file system.",
            )
        elif _ends_in_a_name(path) and (name := _may_be_empty(path.pieces[-1], deletion)):
            parent = paths.render(paths.split(path.pieces)[0])
            lost, why = (
                f"all of `{parent}`",
                "The path is then the directory that has all the others in it.",
            )
        else:
            continue
        yield Report(
            deletion.site,
            f"this deletes {lost} when `{name}` is empty",
            why,
            "stop when it is empty",
            about=[deletion.site.range],
        )


def _ends_in_a_name(path: Text) -> bool:
    """`def clear(name="")` means everything by default, so a parameter does not count."""
    head, tail = paths.split(path.pieces)
    return (
        bool(head)
        and len(tail) == 1
        and not path.tracked
        and origin_of(tail[0]) is not Origin.PARAMETER
    )


def _may_be_empty(piece: str | Value, deletion: Deletion) -> str:
    """Name a value from outside that may be the empty string, and has not been checked."""
    if isinstance(piece, str):
        return ""
    state, options = deletion.removal.at.state, options_of(piece)
    symbols = [option for option in options if isinstance(option, Symbol)]
    given = [
        s
        for s in symbols
        if s.default == _EMPTY or (_EMPTY in options and s.origin is not Origin.UNKNOWN)
    ]
    tests = (fact for fact, truth in state.facts.items() if truth and isinstance(fact, Test))
    is_checked = (
        state.facts.get(piece)
        or (piece,) in (state.guards or ())
        or any(test.operator in ("in", "==") and test.operands[0] is piece for test in tests)
    )
    return given[0].name if given and not is_checked else ""
