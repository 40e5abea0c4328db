"""The name of an open `NamedTemporaryFile` is opened again, which Windows refuses.

A file that deletes itself on close cannot be opened a second time on Windows, by this process or
by another. It is reported when the name reaches `open`, a subprocess, or any call that is not known
to leave it alone.

It is silent with `delete=False`, `delete_on_close=False` or an `opener`; when the file object
itself is passed; when the name is only printed, logged, split, given to `stat` or kept by a class
of the project's that opens nothing; when a test leaves the file empty, and gives its name only to
calls whose names tell of no reading or writing; and on paths that Windows cannot reach.
`onnxruntime.InferenceSession` refuses any open write handle, so for it the file must be closed too,
even with `delete=False` or from `mkstemp`.

## Bad

```python
import tempfile


def parse_text(text, parse_file):
    with tempfile.NamedTemporaryFile("w") as source:
        source.write(text)
        source.flush()
        return parse_file(source.name)
```

## Good

```python
import os
import tempfile


def parse_text(text, parse_file):
    source = tempfile.NamedTemporaryFile("w", delete=False)
    try:
        with source:
            source.write(text)
        return parse_file(source.name)
    finally:
        os.unlink(source.name)
```

## Fix

Safe when nothing can close the file early: it stays where it is, gets `delete=False`, is closed as
soon as its handle is no longer needed, and is removed in a `finally` block. For Python 3.12 and
later, `delete_on_close=False` and a `close()` do the same. A variable that holds the file, such as
a connection, is released too.

Unsafe when the file object is given to unknown code or outlives the function. There is no fix when
the code renames or removes the file itself.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.objects import member_of
from tempsafe_lint.fixes.reopening import allow_reopening
from tempsafe_lint.flow.core import files, lifetimes
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import binding_of, scope_of
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report, called, identity, is_ordinary, temp_thing

_OPENS = ("read", "write", "run", "pass")


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for use in trace.uses:
        state = use.at.state
        if use.access not in _OPENS or not state.windows:
            continue
        is_yielded = isinstance(use.at.site.node, cst.Yield) and not use.at.calls
        if is_yielded and trace.entry and index.is_private_helper(trace.entry):
            continue  # its callers show what becomes of the name
        row = index.library.holder(use.callee)
        for writer in _plain_writers(use) if row and row.refuses_writers else ():
            yield Report(
                writer.site,
                f"{called(writer.site, 'the file', 0)} is still open for writing when the model "
                "is loaded",
                "On Windows it cannot be opened then (system error 13 or 32).",
                "close it first",
                [(use.argument, "opened by name here")],
                about=[identity(writer)],
            )
        for resource, exact in paths.temp_names(use.path):
            status = state.statuses.get(resource)
            if not (exact and status and status.open) or status.removed or status.inner_closed:
                continue
            if (
                resource.kind == "NamedTemporaryFile"
                and (resource.deletes_on_close or (row and row.refuses_writers))
                and is_ordinary(use.at, strict=index.settings.strict)
                and not _is_only_kept(use, index)
                and not _is_a_placeholder(resource, trace, index)
            ):
                verb = "opened" if use.access in ("read", "write") else "passed on"
                yield Report(
                    resource.created.site,
                    f"{temp_thing(resource)} is {verb} by name while it is still open",
                    "On Windows, opening it again raises PermissionError (Errno 13).",
                    "create it with `delete=False`, close it first, and remove it in a `finally`"
                    if resource.deletes_on_close
                    else "close it first",
                    [(use.argument, f"{verb} by name here")],
                    partial(allow_reopening, trace=trace, resource=resource, use=use),
                )


def _is_a_placeholder(resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether a test only needs a file to exist: nothing is seen, or named, to read or write it."""
    if not roles.is_test_code(trace.entry) or resource.created.calls:
        return False
    binding = binding_of(resource.site)
    if not binding or not isinstance(binding.node, cst.Name):
        return False
    if any(member_of(read) != "name" for read in scope_of(index, binding).reads_of(binding)):
        return False
    uses = [use for use in trace.uses if paths.mentions(use.path, resource.path)]
    names = (use.callee.rpartition(".")[2] for use in uses)
    return (
        all(use.access == "pass" and use.callee and paths.named(use.path) for use in uses)
        and not any(words.OPENS_BY_NAME(name) or words.WRITES(name) for name in names)
        and not any(
            other.holder and paths.mentions(other.path, resource.path) for other in trace.resources
        )
    )


def _is_only_kept(use: Use, index: ModuleIndex) -> bool:
    """Whether a name goes to a class of the project's that calls nothing to read or write."""
    is_a_guess = use.access == "pass" and use.callee and not use.at.passage
    kind = index.project.definition(index.imported(use.callee)) if is_a_guess else None
    if not kind or not kind.is_class or not index.classes.is_a_record(kind):
        return False
    called = (c for base in index.classes.lineage(kind) for c in index.facts(base).callees)
    return not any(map(words.OPENS_BY_NAME, called))


def _plain_writers(use: Use) -> Iterator[Resource]:
    """Yield the descriptors from `mkstemp`, and the ordinary files, that can write to a path."""
    for holder in lifetimes.holders_of(use.at.state, use.path):
        writes = holder.kind == "file" and files.access_of(holder.arguments.get("mode")) == "write"
        if writes or holder.kind == "mkstemp":
            yield holder
