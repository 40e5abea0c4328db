"""An object is used as a path, or a path string as an object.

A `TemporaryDirectory` object and the tuple from `mkstemp` are not paths. The `name` of a
`TemporaryFile` is a descriptor on Linux and macOS. What `with TemporaryDirectory()` and `mkdtemp`
give is a plain string, with no `.name` and no `/`.

## Bad

```python
import tempfile


def export(save):
    with tempfile.TemporaryDirectory() as folder:
        save(folder / "model.bin")
```

## Good

```python
import tempfile
from pathlib import Path


def export(save):
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder) / "model.bin")
```

## Fix

Safe where the intent is plain: `.name` is added or dropped, or the string is put in a `Path`.
There is no fix where the variable may hold something else on another path.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.conversions import add_name, use_as_string
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Handle, resources_in
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.leaks import is_a_fallback
from tempsafe_lint.rules.reports import Report, identity, is_ordinary, quote

_NOT_A_PATH = "It raises TypeError, or names a file that is not there."


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for misuse in trace.misuses:
        at, value, attempt = misuse
        is_examined = isinstance(value, Handle) and value.resource in trace.examined
        if is_examined or not is_ordinary(at, strict=index.settings.strict):
            continue
        made = (resource for resource in resources_in(value) if resource.created.passage)
        if any(is_a_fallback(resource.site, trace) for resource in made):
            continue
        if attempt:
            what = "`/`" if attempt == "/" else f"`.{attempt}`"
            yield Report(
                at.site,
                f"the temp directory is a `str` here, which has no {what}",
                f"It raises {'TypeError' if attempt == '/' else 'AttributeError'}.",
                "use the string itself, or wrap it in `Path`",
                fix=partial(use_as_string, misuse=misuse),
            )
        elif not isinstance(value, Handle):
            message = f"{quote(at.site)} is the tuple from `mkstemp`, not a path"
            yield Report(at.site, message, _NOT_A_PATH, "unpack it into a descriptor and a path")
        elif value.form == "name":
            message = "the `name` of a `TemporaryFile` is not a path, except on Windows"
            yield Report(at.site, message, _NOT_A_PATH, "use a `NamedTemporaryFile`")
        else:
            yield Report(
                at.site,
                f"a `{value.resource.label}` object is used as a path",
                _NOT_A_PATH,
                "use its `.name`",
                fix=partial(add_name, misuse=misuse, resource=value.resource),
                about=[identity(value.resource)] if value.resource in trace.stringified else [],
            )
