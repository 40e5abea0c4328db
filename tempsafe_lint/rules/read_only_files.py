"""`shutil.rmtree` meets read-only files, which Windows does not delete.

Git makes its objects read-only, so this holds for a directory in which the code clones or commits,
and for any `.git`. It holds too after a `chmod` that takes the permission to write away.

It is silent with an `onerror` or `onexc` handler; for `TemporaryDirectory`, which clears the flag
itself; after another `chmod`; and on paths that Windows cannot reach. Where the removal's errors
are ignored, only `--strict` reports the leak. So it is for a wipe before the clone, which meets
such files only if an earlier run has left them.

## Bad

```python
import shutil
import subprocess
import tempfile


def inspect(url, look):
    folder = tempfile.mkdtemp()
    try:
        subprocess.run(["git", "clone", url, folder], check=True)
        look(folder)
    finally:
        shutil.rmtree(folder)
```

## Good

```python
import subprocess
import tempfile


def inspect(url, look):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", url, folder], check=True)
        look(folder)
```

## Fix

Unsafe, since it deletes files that the flag has protected: a handler clears the flag and tries
again. It is given as `onexc` when the target version is 3.12 or later, and otherwise as `onerror`.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.read_only import add_handler
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import PathEvent, Removal, Trace
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, is_ordinary
from tempsafe_lint.source.fragment import Site


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    strict = index.settings.strict
    for removal in trace.removals:
        at, call = removal.at, removal.arguments
        if not call or call.callee != "shutil.rmtree" or not at.state.windows:
            continue
        if at.passage and not at.answers_for(paths.normal(removal.path)):
            continue
        is_handled = call.open_ended or call.get("onerror") or call.get("onexc")
        is_ignored = removal.tolerant or at.context.forgiving
        if is_handled or (is_ignored and not strict) or not is_ordinary(at, strict=strict):
            continue
        events = (event for event in trace.read_only if strict or event.at.step < at.step)
        cause = next((event for event in events if _blocks(event, removal, trace)), None)
        is_gits = paths.split(paths.normal(removal.path))[1] == (".git",) and not at.passage
        is_gits &= not index.is_a_test_file  # which would show the commit that it makes
        if (cause or is_gits) and not _is_made_writable(cause, removal, trace):
            yield Report(
                at.site,
                "this removes a directory with read-only files in it",
                "On Windows the directory is left behind."
                if is_ignored
                else "On Windows this raises PermissionError (WinError 5).",
                "give it a handler that clears the flag, or use `TemporaryDirectory`",
                [(cause.at.site, "this makes read-only files")] if cause else [],
                None if is_ignored else partial(add_handler, call=at.site),
            )


def _blocks(event: PathEvent, removal: Removal, trace: Trace) -> bool:
    """Outside a temp directory, what one run leaves is there when the next one starts."""
    path = paths.normal(event.path)
    if not event.at.state.windows or not paths.within(path, paths.normal(removal.path)):
        return False
    if event.at.step > removal.at.step:
        is_lasting = not (
            paths.is_unique(removal.path) or roles.is_test_code(removal.at.functions[0])
        )
        return is_lasting and not removal.at.context.handling
    made, removed = event.at.site, removal.at.site
    if made.fragment is removed.fragment and made.range > removed.range and removal.path.tracked:
        return False  # it lies on an earlier route through the same code
    if removal.at.context.handling and _is_all_that_is_tried(made, removed):
        return False  # it has failed, and made nothing
    between = range(event.at.step, removal.at.step)
    return not any(
        at.step in between
        and at.site != removal.at.site
        and paths.within(path, paths.normal(other))
        for at, other in trace.vacated
    )


def _is_all_that_is_tried(call: Site, removal: Site) -> bool:
    attempt = removal.enclosing(cst.Try)
    if not attempt or call.fragment is not attempt.fragment:
        return False
    body = cst.ensure_type(attempt.node, cst.Try).body
    return len(body.body) == 1 and attempt.at(body).contains(call)


def _is_made_writable(cause: PathEvent | None, removal: Removal, trace: Trace) -> bool:
    protecting = {event.at.site for event in trace.read_only}
    first = cause.at.step if cause and cause.at.step < removal.at.step else 0
    return any(
        use.access == "chmod"
        and first < use.at.step < removal.at.step
        and use.at.site not in protecting
        for use in trace.uses
    )
