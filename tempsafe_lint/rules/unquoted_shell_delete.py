"""A value goes unquoted into a shell's recursive delete.

The shell splits it at its spaces, so `rm -rf` of `my files/cache` deletes `my` and `files/cache`.

It is silent with `shlex.quote`, inside quotes, for a list of arguments and for a constant. A temp
directory's own name, and a value in the middle of a path whose name does not say that it is a path
or a name, are reported only with `--strict`. Where TMP101 holds too, both are reported.

## Bad

```python
import os


def drop_mirror(root):
    os.system(f"rm -rf {root}/mirror")
```

## Good

```python
import os
import shlex


def drop_mirror(root):
    os.system(f"rm -rf {shlex.quote(str(root))}/mirror")
```

## Fix

Unsafe: each such value goes through `shlex.quote`. The shell then takes it for one path, and no
longer expands a `*`, a `~` or a `$` in it. A value that the function builds as a pattern or as a
list of paths, or that is named as options, is left alone. The quotes are those of a POSIX shell.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.quoting import quote_operands
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal, Trace
from tempsafe_lint.flow.domain.values import (
    Origin,
    Symbol,
    Value,
    literal,
    name_of,
    options_of,
    origin_of,
)
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report

_PLAIN = (Origin.TEMP_ROOT, Origin.PRIVATE, Origin.UNIQUE)


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for removal in trace.removals:
        if not removal.recursive or not removal.arguments or removal.at.passage:
            continue
        loose = (
            v for v in removal.unquoted if index.settings.strict or _may_have_a_space(v, removal)
        )
        if value := next(loose, None):
            name = name_of(value) if isinstance(value, Symbol) and value.arguments is None else ""
            yield Report(
                removal.at.site,
                f"{f'`{name}`' if name.isidentifier() else 'a value'} goes unquoted into `rm -r`",
                "With a space in it, the shell deletes other paths.",
                "use `shlex.quote`, a list of arguments, or `shutil.rmtree`",
                fix=partial(quote_operands, command=removal.arguments.given[0].site),
            )


def _may_have_a_space(value: Value, removal: Removal) -> bool:
    known = (origin_of(o) in _PLAIN or literal(o) is not None for o in options_of(value))
    if value.tracked or all(known) or words.QUOTES(name_of(value)):
        return False
    is_the_root = paths.pieces(removal.path)[0] is value
    return is_the_root or words.PATH_OR_NAME(name_of(value))
