"""A temp file is read right after a write, with its position still at the end.

The read gives nothing. It is silent when only another process has written to the file.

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

from tempsafe_lint.fixes.buffers import rewind
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, called, is_ordinary


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for read in trace.transfers:
        at, resource, action = read
        status = at.state.statuses.get(resource)
        if action != "read" or not status or not status.at_end or not resource.path.tracked:
            continue
        if is_ordinary(at, strict=index.settings.strict):
            yield Report(
                at.seen_from(trace.home(resource, "handle")[1]),
                f"{called(resource.created.site, 'the file')} is read from its end",
                "The read gives no data.",
                "call `seek(0)` first",
                [(status.at_end, "written here")],
                partial(rewind, trace=trace, read=read),
            )
