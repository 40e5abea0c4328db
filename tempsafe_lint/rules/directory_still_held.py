"""Something still holds a file in a directory when the directory is removed.

Windows does not delete a file that is open or mapped. The holder may be a file object, an
`onnxruntime.InferenceSession`, a `sqlite3` connection (`with` does not close one), a memory map, a
log handler, or any other row of the library table. It may also be any object that is made from a
path in a temp directory, and closed only after the removal; an object of the project's own that has
a holder in it; or a child process that has been told to stop, and is not waited for. The removal
may be the end of a `TemporaryDirectory`, its `cleanup()`, or an `rmtree`.

It is silent when the holder is closed first or nothing refers to it any more, and on paths that
Windows cannot reach. Where the removal's errors are ignored, only `--strict` reports the leak.

## Bad

```python
import sqlite3
import tempfile


def count_rows(script):
    with tempfile.TemporaryDirectory() as folder:
        db = sqlite3.connect(f"{folder}/rows.db")
        db.executescript(script)
        return db.execute("select count(*) from rows").fetchone()
```

## Good

```python
import contextlib
import sqlite3
import tempfile


def count_rows(script):
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.closing(sqlite3.connect(f"{folder}/rows.db")) as db:
            db.executescript(script)
            return db.execute("select count(*) from rows").fetchone()
```

## Fix

Safe when nothing that can reach the holder is used later: it is closed, or its name is deleted,
just before the removal, together with its cursors, members and views. The traceback of an error
from an `InferenceSession` keeps it alive, so its directory also gets `ignore_cleanup_errors=True`.
Unsafe when the holder is given to unknown code.
"""

from collections.abc import Hashable, Iterator
from functools import partial

from tempsafe_lint.fixes.releasing import release_holder
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Moment, Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.late_closes import late_closes
from tempsafe_lint.rules.reports import (
    Report,
    called,
    identity,
    is_ordinary,
    quote,
    removal_note,
    temp_thing,
)
from tempsafe_lint.source.fragment import Lifted, Site


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    strict = index.settings.strict
    for late in late_closes(trace, strict=strict):
        if late.removal.recursive:
            name = called(late.opened, "this object")
            yield Report(
                late.opened,
                f"{name} is closed only after the directory with its file is removed",
                "On Windows the cleanup raises PermissionError (WinError 5 or 32).",
                f"close {name} before the directory is removed",
                [removal_note(late.removal.at.site), (late.closed, "closed here")],
            )
    for holder, at in trace.late_opens:
        name, gone = called(holder.site, f"this `{holder.label}`"), _removal_sites(holder, at)
        if is_ordinary(at, strict=strict):
            yield Report(
                holder.site,
                f"{name} still needs a file in the directory when it is removed",
                "It opens the file only when it is used, and then finds it gone.",
                f"finish with {name} before the directory is removed",
                [*map(removal_note, gone[:1]), (at.site, "used here")],
            )
    for removal in trace.removals:
        at = removal.at
        ignores_errors = removal.tolerant or at.context.forgiving
        if not removal.recursive or not at.state.windows or (ignores_errors and not strict):
            continue
        given = removal.arguments.first if removal.arguments else None
        for holder in removal.holders if is_ordinary(at, strict=strict) else ():
            if holder.created.context.expects_failure:
                continue
            call, depth = trace.home(holder, "handle")
            shared = holder.created.shared_depth(at)
            if depth != shared:  # an object has it in an attribute, or a caller is given it
                call = holder.created.seen_from(shared)
            name = called(call, f"this `{holder.label}`", 0)
            folder = temp_thing(removal.owner) if removal.owner else "the directory"
            folder = quote(given.site) if given and not at.passage else folder
            yield Report(
                call,
                f"{name} still holds a file in {folder} when it is removed",
                _consequence(holder, ignores_errors=ignores_errors),
                f"{'wait for' if holder.is_a_reader else 'release'} {name} before the directory "
                "is removed",
                [removal_note(at.site)],
                None
                if holder.is_a_reader
                else partial(release_holder, trace=trace, holder=holder, removal=removal),
                cause=_cause(holder, at),
                about=[identity(holder)],
            )


def _cause(holder: Resource, removal: Moment) -> Hashable:
    """What another file opens counts once for a removal, however many calls lead there."""
    opened = holder.site
    return (opened.actual.range, removal.site.range) if isinstance(opened, Lifted) else None


def _consequence(holder: Resource, *, ignores_errors: bool) -> str:
    is_a_model = holder.holder and holder.holder.needs_external_data
    when = "If the model has external data, on" if is_a_model else "On"
    if ignores_errors:
        return f"{when} Windows the directory is left behind."
    return f"{when} Windows the cleanup raises PermissionError (WinError 5 or 32)."


def _removal_sites(holder: Resource, at: Moment) -> list[Site]:
    statuses = (at.state.statuses.get(found) for found, _ in paths.temp_names(holder.path))
    return [status.removed for status in statuses if status and status.removed]
