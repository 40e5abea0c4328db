"""A temp file is read while its position is at the end, after a write or a whole read.

The read gives nothing. It is silent when another process may have written to the file, and when the
code compares the result with nothing.

## Bad

```python
import tempfile


def round_trip(data):
    with tempfile.TemporaryFile() as blob:
        blob.write(data)
        return blob.read()
```

## Good

```python
import tempfile


def round_trip(data):
    with tempfile.TemporaryFile() as blob:
        blob.write(data)
        blob.seek(0)
        return blob.read()
```

## Fix

Safe when the file has only been written to: a `seek(0)` before the read.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.buffers import rewind
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import statement_around
from tempsafe_lint.rules.reports import Report, called, is_ordinary
from tempsafe_lint.source.fragment import Site


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for read in trace.transfers:
        at, resource, action = read
        status = at.state.statuses.get(resource)
        if action != "read" or not status or not status.at_end or not resource.path.tracked:
            continue
        was_read = any(t.action == "read" and t.at.site == status.at_end for t in trace.transfers)
        if was_read and (status.at_end == at.site or _expects_nothing(at.site)):
            continue
        if is_ordinary(at, strict=index.settings.strict):
            yield Report(
                at.seen_from(trace.home(resource, "handle")[1]),
                f"{called(resource.created.site, 'the file')} is read from its end",
                "The read gives no data.",
                "call `seek(0)` first",
                [(status.at_end, "read to its end here" if was_read else "written here")],
                partial(rewind, trace=trace, read=read),
            )


def _expects_nothing(read: Site) -> bool:
    statement = statement_around(read) or read
    empty = any(not found.raw_value for found in statement.find(cst.SimpleString))
    return empty or bool(statement.find(cst.Not)) or "assertFalse" in statement.text
