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
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.events import Misuse, Trace
from tempsafe_lint.flow.program import Program
from tempsafe_lint.flow.values import Handle, Resource
from tempsafe_lint.rules.reports import Report, identity, is_ordinary, quote
from tempsafe_lint.source.syntax import dotted_name

_NOT_A_PATH = "It raises TypeError, or names a file that is not there."


def check(trace: Trace, program: Program) -> Iterator[Report]:
    for misuse in trace.misuses:
        at, value, attempt = misuse
        is_examined = isinstance(value, Handle) and value.resource in trace.examined
        if is_examined or not is_ordinary(at, strict=program.settings.strict):
            continue
        if attempt:
            what = "`/`" if attempt == "/" else f"`.{attempt}`"
            yield Report(
                at.site,
                f"the temp directory is a `str` here, which has no {what}",
                f"It raises {'TypeError' if attempt == '/' else 'AttributeError'}.",
                "use the string itself, or wrap it in `Path`",
                fix=partial(_use_as_string, misuse=misuse),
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
                fix=partial(_add_name, misuse=misuse, resource=value.resource),
                about=[identity(value.resource)] if value.resource in trace.stringified else [],
            )


def _use_as_string(editor: Editor, misuse: Misuse) -> str:
    site = misuse.at.site
    require(not misuse.at.calls)
    if isinstance(site.node, cst.BinaryOperation):
        start, end = editor.extent(site.at(site.node.left))
        editor.insert(start, f"{editor.spell('pathlib.Path')}(")
        editor.insert(end, ")")
        return "wrap it in `Path`"
    require(misuse.attempt == "name" and isinstance(site.node, cst.Attribute))
    editor.replace(site, editor.source(site.at(cst.ensure_type(site.node, cst.Attribute).value)))
    return "drop `.name`"


def _add_name(editor: Editor, misuse: Misuse, resource: Resource) -> str:
    site = misuse.at.site
    require(not misuse.at.calls and resource.kind != "TemporaryFile")
    names = usage.spellings(misuse.at, resource, 0)
    found = [site.at(n) for n in site.find(cst.Name, cst.Attribute) if dotted_name(n) in names]
    found = [mention for mention in found if not usage.method_of(mention)]
    require(len(found) == 1)
    editor.insert(found[0].range[1], ".name")
    return "use its `.name`"
