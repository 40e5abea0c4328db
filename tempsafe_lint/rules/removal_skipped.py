"""A way out of the function skips the removal of a temp file or directory.

The ways are an explicit `raise`, an early `return`, an exception at a context manager's bare
`yield`, and a checked subprocess that fails. With `--strict`, any call may raise.

It is silent when the path is shown on that way out, so that it is kept on purpose, and when a
finalizer or a registered cleanup removes it anyway.

## Bad

```python
import shutil
import subprocess
import tempfile


def build(command):
    folder = tempfile.mkdtemp()
    subprocess.run(command, cwd=folder, check=True)
    shutil.rmtree(folder)
```

## Good

```python
import subprocess
import tempfile


def build(command):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, check=True)
```

## Fix

Unsafe, as every new deletion is: the removal moves into a `finally` block.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.lifetime import always_remove
from tempsafe_lint.flow.events import Trace
from tempsafe_lint.flow.program import Program
from tempsafe_lint.flow.state import Exit, State
from tempsafe_lint.flow.values import Resource
from tempsafe_lint.rules.leaks import must_be_removed
from tempsafe_lint.rules.reports import Report, identity, temp_thing

_WAYS = {
    "": "this `return`",
    "raise": "this exception",
    "yield": "an exception in the `with` block",
    "process": "a failure of this command",
    "call": "an exception from this call",
}


def check(trace: Trace, program: Program) -> Iterator[Report]:
    for resource, call in must_be_removed(trace):
        if not trace.removed.get(resource) or resource in trace.on_self:
            continue
        for end in trace.ends:
            leaving = end.exit
            if not leaving or leaving.cause not in _WAYS or not _is_left_behind(end, resource):
                continue
            if leaving.cause == "call" and not program.settings.strict:
                continue
            if _skips_removal(trace, resource, leaving) and not _is_shown(trace, resource, end):
                yield Report(
                    call,
                    f"{temp_thing(resource, call)} is not removed on every way out",
                    f"A {'directory' if resource.is_directory else 'file'} is left behind each time.",
                    "remove it in a `finally` block, or use a `with` statement",
                    [
                        (leaving.site, f"{_WAYS[leaving.cause]} skips the removal"),
                        (trace.removed[resource][-1].site, "removed here"),
                    ],
                    partial(always_remove, trace=trace, resource=resource, call=call),
                    about=[identity(resource)],
                )
                break


def _is_left_behind(end: State, resource: Resource) -> bool:
    status = end.statuses.get(resource)
    return bool(status and not (status.removed or status.handed_on or status.kept))


def _skips_removal(trace: Trace, resource: Resource, leaving: Exit) -> bool:
    """Whether a removal is written after the way out, and not just on another branch before it."""
    for moment in trace.removed[resource]:
        places = [site for site in (*moment.calls, moment.site) if site.piece is leaving.site.piece]
        if not places or places[0].range[0] >= leaving.site.range[1]:
            return True
    return False


def _is_shown(trace: Trace, resource: Resource, end: State) -> bool:
    """Whether the path is printed just before the way out, or in its exception."""
    assert end.exit is not None
    way_out = end.exit.site
    for moment in trace.shown.get(resource, ()):
        if moment.site.piece is way_out.piece and end.exit.cause in ("", "raise"):
            if (
                moment.site == way_out
                or moment.site.block == way_out.block != resource.created.site.block
            ):
                return True
    return False
