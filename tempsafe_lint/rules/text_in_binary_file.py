"""Text is written to a temp file that is in binary mode, as it is by default.

## Bad

```python
import json
import tempfile


def spill(rows):
    with tempfile.TemporaryFile() as spool:
        json.dump(rows, spool)
```

## Good

```python
import json
import tempfile


def spill(rows):
    with tempfile.TemporaryFile(mode="w+") as spool:
        json.dump(rows, spool)
```

## Fix

Unsafe: the file is opened in text mode. Reads then give text too.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, identity, is_ordinary, temp_thing


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for at, resource, action in trace.transfers:
        is_temporary = resource.is_temporary or resource.wraps
        if (
            action == "write text"
            and resource.binary
            and is_temporary
            and is_ordinary(at, strict=index.settings.strict)
            and not at.context.forgiving
        ):
            yield Report(
                at.site,
                f"text is written to {temp_thing(resource)}, which is in binary mode",
                "It raises TypeError: a bytes-like object is required, not 'str'.",
                "open it in text mode, or encode the text",
                [(resource.created.site, "opened here")],
                partial(_use_text_mode, trace=trace, resource=resource),
                cause=identity(resource),
            )


def _use_text_mode(editor: Editor, trace: Trace, resource: Resource) -> str:
    editor.describe(Unprovable("reads now give text too"))
    require(resource.is_temporary and not resource.arguments.positional)
    require(not resource.arguments.find("mode"))
    require(not any(t.resource is resource and t.action == "write" for t in trace.transfers))
    require(not editor.function or "decode" not in editor.index.words_in(editor.function))
    editor.add_arguments(resource.created.site, f"mode={editor.quoted('w+')}")
    return "open it in text mode"
