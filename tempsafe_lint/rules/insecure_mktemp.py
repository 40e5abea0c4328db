"""`tempfile.mktemp` gives a name that another process can take first.

It is silent when the name only feeds an exclusive create: `os.symlink`, `os.mkfifo`, `os.mkdir`, a
socket's `bind` or mode `x`. It is silent in a private temp directory too, and when the name is
dropped.

## Bad

```python
import tempfile


def spill(data):
    path = tempfile.mktemp()
    with open(path, "wb") as blob:
        blob.write(data)
    return path
```

## Good

```python
import tempfile


def spill(data):
    with tempfile.NamedTemporaryFile(delete=False) as blob:
        blob.write(data)
    return blob.name
```

## Fix

Unsafe: `mkstemp`, with its descriptor closed. The file then exists, and only its owner can read it.
So there is a fix only where the function itself opens the name for writing, and does not test it. A
file that is renamed into place is opened with mode `x` instead, and keeps its usual permissions.
"""

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.descriptors import unpack_and_close
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library.calls import EXISTENCE_TESTS, OPENERS
from tempsafe_lint.rules.leaks import lies_in_a_temp_directory
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, literal_text


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for resource in trace.resources:
        if (
            resource.kind != "mktemp"
            or resource.foreign
            or resource.created.calls
            or resource.created.passage
            or lies_in_a_temp_directory(resource)
            or isinstance((resource.site.parent or resource.site).node, cst.Expr)  # it is dropped
        ):
            continue
        if any(
            "\\pipe\\" in piece
            for value in resource.arguments.values
            for piece in paths.pieces(value)
            if isinstance(piece, str)
        ):
            continue  # the name of a Windows pipe, which is no file
        uses = [
            use
            for use in trace.uses
            if any(found is resource for found, _ in paths.temp_names(use.path))
        ]
        first = [use for use in uses if not _exists(resource, use)]
        if not first or not all(_is_exclusive(use, trace) for use in first):
            yield Report(
                resource.created.site,
                "`tempfile.mktemp` gives a name that another process can take first",
                "A file or a link that is put there in the meantime gets the data.",
                "use `mkstemp`, `NamedTemporaryFile` or a `TemporaryDirectory`",
                fix=partial(_use_mkstemp, call=resource.created.site, uses=uses),
            )


def _exists(resource: Resource, use: Use) -> bool:
    status = use.at.state.statuses.get(resource)
    return status is None or status.exists


def _is_exclusive(use: Use, trace: Trace) -> bool:
    is_the_name = paths.named(use.path) is not None and use.at.site in trace.exclusive
    return use.access == "create" or use.callee == "os.mkdir" or is_the_name


def _use_mkstemp(editor: Editor, call: Site, uses: list[Use]) -> str:
    require(all(use.access not in ("create", "mkdir") for use in uses))
    require(all(exact for use in uses for _, exact in paths.temp_names(use.path)))
    require(any(use.access == "write" for use in uses))
    require(
        not editor.function or editor.index.words_in(editor.function).isdisjoint(EXISTENCE_TESTS)
    )
    if any(use.access == "move" for use in uses):  # `mkstemp` would publish it as 0600
        return _create_exclusively(editor, next(use for use in uses if use.access == "write"))
    name = call.at(cst.ensure_type(call.node, cst.Call).func)
    arguments = editor.source(call)[name.range[1] - call.range[0] :]
    unpack_and_close(editor, call, editor.spell("tempfile.mkstemp") + arguments)
    editor.describe(Unprovable("the file now exists, and only its owner can read it"))
    return "use `mkstemp`"


def _create_exclusively(editor: Editor, write: Use) -> str:
    opening = write.at.site
    given = (argument.value for argument in arguments_of(opening.node))
    modes = [opening.at(node) for node in given if re.fullmatch("w[bt+]*", literal_text(node))]
    require(write.callee in OPENERS and len(modes) == 1)
    editor.replace(modes[0], modes[0].text.replace("w", "x"))
    editor.describe(Unprovable("opening it now fails if the name has been taken"))
    return "open it with mode `x`"
