"""A file is removed, renamed or replaced while it is open.

Windows refuses all three while a file object, a descriptor or a holder from the library table has
the file open. Any other object counts if it is made from a temp file's path and closed only after
the removal. Ordinary files count as temp files do, and so does writing over a file that is mapped.

It is silent where that step's error is handled, on paths that Windows cannot reach, and for an ONNX
model's own file, which a session does not hold. A `try` round the file's whole life is no excuse,
since the job then always fails.

## Bad

```python
import os
import tempfile


def save(data, path):
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), delete=False) as draft:
        draft.write(data)
        os.replace(draft.name, path)
```

## Good

```python
import os
import tempfile


def save(data, path):
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), delete=False) as draft:
        draft.write(data)
    os.replace(draft.name, path)
```

## Fix

Safe when nothing that can reach the handle is used later: it is closed first. Unsafe for a handle
in an attribute, or one that unknown code was given.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.closing_first import close_first
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.late_closes import late_closes
from tempsafe_lint.rules.reports import (
    Report,
    called,
    expects_the_refusal,
    identity,
    is_forgiven,
    is_ordinary,
)


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for late in late_closes(trace, strict=index.settings.strict):
        if not late.removal.recursive:
            yield Report(
                late.removal.at.site,
                f"the file is removed before {called(late.opened, 'its reader')} is closed",
                "On Windows this raises PermissionError (WinError 32 or 5).",
                "close it first",
                [(late.opened, "opened here"), (late.closed, "closed here")],
            )
    for at, holder in trace.overwrites:
        is_in_order = at.functions[0] is holder.created.functions[0]
        if at.state.windows and is_in_order and is_ordinary(at, strict=index.settings.strict):
            yield Report(
                at.site,
                f"the file is overwritten while {called(holder.site, 'a holder')} has it mapped",
                "On Windows this raises OSError (Errno 22, or WinError 1224).",
                "release the map first, or write to another file",
                [(holder.site, "mapped here")],
            )
    removals = [
        (r.at, r.holders, "removed") for r in trace.removals if not r.recursive and not r.tolerant
    ]
    moves = [(move.at, move.holders, "renamed or replaced") for move in trace.moves]
    reported = set()
    for at, holders, verb in sorted(removals + moves, key=lambda event: event[0].step):
        if not at.state.windows or not is_ordinary(at, strict=index.settings.strict):
            continue
        if verb != "removed" and expects_the_refusal(at):
            continue
        for holder in holders:
            if is_forgiven(at, holder, index) and not index.settings.strict:
                continue
            if verb == "removed" and holder.deletes_on_close:
                continue  # it was opened so that others may delete it
            if holder.holder and holder.holder.needs_external_data:
                continue  # it holds the files beside the model, and not the model's own
            if holder.created.context.expects_failure:
                continue
            if at.state.statuses[holder].removed:
                continue  # an earlier removal is the one that fails
            if at.context.handling and holder in reported:
                continue  # a retry, or the cleanup after the first refusal
            reported.add(holder)
            call, depth = trace.home(holder, "handle")
            name = called(call, "its descriptor" if holder.kind == "mkstemp" else "a handle", 0)
            yield Report(
                at.seen_from(depth),
                f"the file is {verb} while {name} has it open",
                "On Windows this raises PermissionError (WinError 32 or 5).",
                "close it first",
                [(call, "opened here")],
                None
                if holder.is_a_reader
                else partial(close_first, trace=trace, holder=holder, moment=at),
                about=[identity(holder), at.site.range],
            )
