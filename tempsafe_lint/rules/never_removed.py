"""A temp file or directory that does not delete itself is never removed.

`mkdtemp`, `mkstemp` and `delete=False` leave the removal to you. It is not enough to remove a file
inside the directory, or to remove the directory and make it again.

It is silent when the path is returned, stored, registered or moved into place; when it is shown to
the user; when a callee's name says that it cleans up or launches something detached; and under a
`dir=` that is itself temporary.

## Bad

```python
import tempfile


def check(build):
    folder = tempfile.mkdtemp()
    build(folder)
```

## Good

```python
import tempfile


def check(build):
    with tempfile.TemporaryDirectory() as folder:
        build(folder)
```

## Fix

Unsafe, as every new deletion is: it is removed after its last use, in a `finally` block. In a
test's `setUp` it is registered with `addCleanup`. There is no fix when something made from the path
is returned, when its name is never used, or when anything is moved into it.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.removing import add_removal
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import NONE, Origin, Resource, Symbol
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.leaks import must_be_removed
from tempsafe_lint.rules.reports import Report, identity, temp_thing


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for resource, call in must_be_removed(trace):
        if (
            resource in trace.path_escaped
            or trace.shown.get(resource)
            or _is_removed(resource, trace)
        ):
            continue
        if _lies_where_callers_say(resource, trace, index):
            continue
        if resource.directory is None and surroundings.moves_temp_root(index, trace.entry):
            continue
        if not any(resource in end.statuses and not end.exceptional for end in trace.ends):
            continue  # no ordinary path has been followed to its end
        yield Report(
            call,
            f"{temp_thing(resource, call)} is never removed",
            f"Each run leaves a {'directory' if resource.is_directory else 'file'} behind.",
            "remove it, or use a form that deletes itself",
            fix=partial(add_removal, trace=trace, resource=resource, call=call),
            about=[identity(resource)],
        )


def _lies_where_callers_say(resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether `dir=` is an argument for which callers may well give a temp directory."""
    spelled = paths.pieces(resource.directory or NONE)
    given = spelled[0] if len(spelled) == 1 else None
    if not isinstance(given, Symbol) or given.origin is not Origin.PARAMETER or not trace.entry:
        return False
    return bool(index.callers(trace.entry))


def _is_removed(resource: Resource, trace: Trace) -> bool:
    statuses = (end.statuses.get(resource) for end in trace.ends)
    sites = (moment.site for moment in trace.removed.get(resource, ()))
    is_gone = any(status and status.removed for status in statuses)
    return is_gone or any((resource, site) not in trace.remade for site in sites)
