"""A temp file is used by name while writes to it are still in the buffer.

`write`, `print(file=)`, `json.dump` and `csv.writer` fill a buffer. Whatever opens or sizes the
file by name, or maps it, sees it empty or cut short.

It is silent after `flush`, `close` or `seek`, with `buffering=0`, and for `os.write`.

## Bad

```python
import os
import tempfile


def size_of(data):
    with tempfile.NamedTemporaryFile() as blob:
        blob.write(data)
        return os.path.getsize(blob.name)
```

## Good

```python
import os
import tempfile


def size_of(data):
    with tempfile.NamedTemporaryFile() as blob:
        blob.write(data)
        blob.flush()
        return os.path.getsize(blob.name)
```

## Fix

Safe when the variable is that open file on every route: a `flush()` after the last write.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.buffers import flush
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, called, identity, is_ordinary

_READS = ("read", "size", "run", "pass")


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for use in trace.uses:
        if use.access not in _READS or not use.path.tracked:
            continue
        for resource, status in use.at.state.statuses.items():
            if not status.unflushed or status.maybe_closed or not resource.path.tracked:
                continue
            if resource in trace.from_fixtures:
                continue  # it is reported at the fixture's `yield`
            if paths.mentions(use.path, resource.path) and is_ordinary(
                use.at, strict=index.settings.strict
            ):
                name = called(resource.created.site, "the file")
                yield Report(
                    use.at.seen_from(trace.home(resource, "handle")[1]),
                    f"{name} is used by name before its writes are flushed",
                    "The file is seen empty, or cut short.",
                    "flush it first",
                    [(status.unflushed, "written here")],
                    partial(flush, trace=trace, resource=resource, use=use.at),
                    cause=(identity(resource), status.unflushed.range),
                )
