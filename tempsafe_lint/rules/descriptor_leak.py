"""The descriptor from `mkstemp` is not closed.

Each call leaks one, until the process has no more. Windows also refuses to remove the file.

It is silent after `os.close`, `os.fdopen` or `open(fd)`, and when the descriptor is handed on.

## Bad

```python
import tempfile


def new_log():
    _, path = tempfile.mkstemp(".log")
    return path
```

## Good

```python
import os
import tempfile


def new_log():
    fd, path = tempfile.mkstemp(".log")
    os.close(fd)
    return path
```

## Fix

Safe when only known calls are given the descriptor: `os.close` after its last use.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.descriptors import close_descriptor
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.leaks import may_be_released_unseen
from tempsafe_lint.rules.reports import Report, identity


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for resource in trace.resources:
        call, depth = trace.home(resource, "handle")
        if (
            resource.kind != "mkstemp"
            or depth
            or resource in trace.object_escaped
            or resource in trace.from_fixtures
            or resource in trace.optional
        ):
            continue
        closes = trace.closed.get(resource)
        if not closes and may_be_released_unseen(call, trace):
            continue
        is_local = resource not in trace.on_self
        if closes and all(moment.context.handling for moment in closes):
            is_local = False  # the call before the handler may be bound to fail
        if not closes or (is_local and any(_runs_on_with_it_open(e, resource) for e in trace.ends)):
            yield Report(
                call,
                f"the descriptor from `mkstemp` is {'not always' if closes else 'never'} closed",
                "It leaks (OSError: Too many open files), and Windows cannot remove the file.",
                "close it with `os.close`, or wrap it with `os.fdopen`",
                [(closes[0].site, "closed only here")] if closes else [],
                None if closes else partial(close_descriptor, resource=resource, call=call),
                about=[identity(resource)],
            )


def _runs_on_with_it_open(end: State, resource: Resource) -> bool:
    status = end.statuses.get(resource)
    returns = end.exit is None or end.exit.kind == "return"
    return bool(
        status and status.open and not status.maybe_closed and returns and not end.recovered
    )
