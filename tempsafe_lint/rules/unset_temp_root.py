"""The temp directory is taken from a setting that may be unset.

`tempfile.tempdir` is `None` until something has asked for the temp directory. `TMPDIR` is often
unset on Linux, `TEMP` and `TMP` nearly always are, and Windows has no `TMPDIR`.

It is silent when the value is tested, has a default, is set by code that runs before, or is only
saved and restored; for `TEMP` and `TMP` in code that is for Windows; and where the error is
handled.

## Bad

```python
import os


def cache_path(name):
    return os.path.join(os.environ["TMP"], name)
```

## Good

```python
import os
import tempfile


def cache_path(name):
    return os.path.join(tempfile.gettempdir(), name)
```

## Fix

Unsafe: `tempfile.gettempdir()`, which may choose another directory than that variable names. There
is no fix for a lookup whose key is not written there, as in `os.environ[key]`.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor
from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.events import Moment, Trace
from tempsafe_lint.flow.domain.values import TEMP_SETTING, Test, Value, name_of
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import identifiers


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for at, setting in trace.unset_roots:
        name = name_of(setting)
        if (
            at.passage
            or index.is_foreign(at.site)
            or at.context.catching
            or _is_tested(setting, at)
        ):
            continue
        if setting is TEMP_SETTING:
            is_set = any(made.created.step < at.step for made in trace.resources)
            is_set = is_set or surroundings.sets_tempdir(index, trace.entry)
        else:
            is_for_windows = at.state.facts.get(platforms.WINDOWS) or surroundings.is_for_windows(
                index, trace.entry
            )
            is_set = (name != "TMPDIR" and is_for_windows) or surroundings.minds_variable(
                index, trace.entry, name
            )
        if not is_set:
            raises = "TypeError" if setting is TEMP_SETTING else "KeyError or TypeError"
            yield Report(
                at.site,
                f"`{name}` is used as the temp directory, but may be unset",
                f"It then raises {raises}, or gives a path that starts with `None`.",
                "use `tempfile.gettempdir()`",
                fix=partial(_ask_tempfile, lookup=at.site)
                if trace.looked_up.get(setting) == at.site and _reads_only(name, at.site)
                else None,
            )


def _is_tested(setting: Value, at: Moment) -> bool:
    facts = at.state.facts
    return bool(facts.get(setting)) or facts.get(Test("is None", (setting,))) is False


def _reads_only(name: str, lookup: Site) -> bool:
    """`os.environ[key]` may serve for other variables too."""
    return name.rpartition(".")[2] in identifiers(lookup.node)


def _ask_tempfile(editor: Editor, lookup: Site) -> str:
    editor.replace(lookup, f"{editor.spell('tempfile.gettempdir')}()")
    editor.describe(Unprovable("it may choose another directory"))
    return "use `tempfile.gettempdir()`"
