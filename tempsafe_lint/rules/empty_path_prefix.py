"""A recursively deleted path starts with a prefix that may be empty.

With the variable unset, `os.getenv("ROOT", "") + "/lib"` is `/lib`.

It is silent when the prefix has been checked first. `os.path.join` with an empty prefix gives a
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
from tempsafe_lint.flow.domain.values import Const, Origin, Symbol, Text, options_of
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.deletions import deletions
from tempsafe_lint.rules.reports import Report

_EMPTY = Const("")


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for deletion in deletions(trace):
        path, state = deletion.removal.path, deletion.removal.at.state
        if not isinstance(path, Text) or path.joined or len(path.pieces) < 2:
            continue
        prefix, rest = path.pieces[:2]
        if isinstance(prefix, str) or not isinstance(rest, str) or not rest.startswith("/"):
            continue
        options = options_of(prefix)
        given = [option for option in options if isinstance(option, Symbol)]
        given = [symbol for symbol in given if symbol.origin is not Origin.UNKNOWN]
        may_be_empty = _EMPTY in options or any(symbol.default == _EMPTY for symbol in given)
        is_checked = state.facts.get(prefix) or (prefix,) in (state.guards or ())
        if given and may_be_empty and not is_checked:
            yield Report(
                deletion.site,
                f"this deletes `{paths.render(path.pieces[1:])}` when `{given[0].name}` is empty",
                "The path then starts at the root of the file system.",
                "stop when the prefix is empty",
                about=[deletion.site.range],
            )
