"""Only the name of a self-deleting temp file or directory is kept.

Nothing refers to the object in `TemporaryDirectory().name`, so CPython collects it at once, and
that removes what it made. Code that then creates the path itself has an insecure name that nothing
cleans up.

## Bad

```python
import tempfile


def export(save):
    folder = tempfile.TemporaryDirectory().name
    save(folder)
```

## Good

```python
import tempfile


def export(save):
    with tempfile.TemporaryDirectory() as folder:
        save(folder)
```

## Fix

Unsafe, for a directory whose path stays in the function: a `with` statement keeps it. It then
exists, and is removed with its contents.

## Severity

`error` when the first use is known to need what was removed. Otherwise `warning`, since the name
may only serve to create a file. In test code it is one level lower.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.lifetime import keep_owner
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.leaks import lies_in_a_temp_directory, lies_where_callers_say
from tempsafe_lint.rules.reports import Report, identity


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for _, resource, at_once in trace.collections:
        if resource in trace.abbreviated and not _is_used(trace, resource):
            continue  # it only serves as a random word
        if resource.created.passage and (resource, "handle") not in trace.received:
            continue  # the other file has dropped it
        if at_once and resource.self_deleting and resource.kind != "TemporaryFile":
            fails = _is_needed(trace, resource)
            is_private = lies_in_a_temp_directory(resource)
            if not fails and (is_private or lies_where_callers_say(resource, trace, index)):
                continue  # nobody else can take the name, and it goes with that directory
            yield Report(
                resource.created.site,
                f"only the name of this `{resource.label}` is kept, so it is removed at once",
                "Using it raises FileNotFoundError."
                if fails
                else "Another process can take the name, and nothing removes what is made there.",
                "keep the object, best in a `with` statement",
                fix=partial(keep_owner, trace=trace, resource=resource),
                about=[identity(resource)],
                severity="" if fails else "warning",
            )


def _is_used(trace: Trace, resource: Resource) -> bool:
    used = (found for use in trace.uses for found, _ in paths.temp_names(use.path))
    return resource in trace.path_escaped or resource in trace.on_self or resource in used


def _is_needed(trace: Trace, resource: Resource) -> bool:
    """Whether its first use is known to need what was removed, and not just its name."""
    for use in trace.uses:
        for found, exact in paths.temp_names(use.path):
            if found is resource:
                return use.access in ("read", "size") or (
                    use.access in ("write", "create") and not exact
                )
    return False
