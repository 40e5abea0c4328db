"""A temp directory is removed while the working directory is inside it.

Windows does not delete a process's working directory. Restoring it after the block is too late.
Elsewhere the removal works, and leaves the process in a directory that does not exist.

It is silent on paths that Windows cannot reach.

## Bad

```python
import os
import tempfile


def build(make):
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make()
    os.chdir(before)
```

## Good

```python
import os
import tempfile


def build(make):
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            make()
        finally:
            os.chdir(before)
```

## Fix

Safe when no code runs between the new place and the old one: the working directory is restored
just before the removal. Where some route never restored it, that is safe only in a top-level
function that nothing in its module calls.
"""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from tempsafe_lint.fixes.working_directory import restore_directory
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.state import WorkingDirectory
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, is_ordinary, removal_note
from tempsafe_lint.source.fragment import Site


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    strict = index.settings.strict
    for removal in trace.removals:
        at = removal.at
        if not at.state.cwd or not at.state.windows or not is_ordinary(at, strict=strict):
            continue
        directory, change = at.state.cwd.path, _blamed(at.state.cwd)
        is_inside = paths.within(paths.normal(directory), paths.normal(removal.path))
        if is_inside and (strict or not (removal.tolerant or at.context.forgiving)):
            yield Report(
                change,
                "this is still the working directory when it is removed",
                "On Windows the cleanup raises PermissionError (WinError 32), or RecursionError.",
                "restore the working directory before the removal",
                [removal_note(at.site)],
                partial(restore_directory, change=change, removal=removal),
            )


def _blamed(cwd: WorkingDirectory) -> Site:
    """Give the change as the function that made the directory sees it. Its helper is not wrong."""
    made_in = [resource.created.calls for resource, _ in paths.temp_names(cwd.path)]
    if not made_in:
        return cwd.site
    pairs = zip(made_in[-1], cwd.calls, strict=False)
    depth = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return (*cwd.calls, cwd.site)[depth]
