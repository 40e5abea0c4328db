"""A file is renamed from the system temp directory to somewhere else.

The temp directory is often a file system of its own, and a rename cannot leave one. It is silent
when the file was made with `dir=`, and when the error is handled.

## Bad

```python
import os
import tempfile


def save(data, path):
    with tempfile.NamedTemporaryFile(delete=False) as draft:
        draft.write(data)
    os.replace(draft.name, path)
```

## Good

```python
import os
import tempfile


def save(data, path):
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), delete=False) as draft:
        draft.write(data)
    os.replace(draft.name, path)
```

## Fix

Unsafe: `shutil.move`, which copies where it must, and is then not atomic. If that matters, create
the file beside its target, as above.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Move, Trace
from tempsafe_lint.flow.domain.values import TEMP_ROOT, Origin, Symbol
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Site


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for move in trace.moves:
        context = move.at.context
        if (
            not move.renames
            or context.forgiving
            or context.expects_error
            or surroundings.moves_temp_root(index, trace.entry)
        ):
            continue
        made = [resource for resource, _ in paths.temp_names(move.source)]
        is_in_temp_root = paths.normal(move.source)[:1] == (TEMP_ROOT,)
        if is_in_temp_root and not any(r.directory for r in made) and _is_elsewhere(move):
            yield Report(
                move.at.site,
                "this renames from the system temp directory to another place",
                "Between file systems it raises OSError: Invalid cross-device link (EXDEV).",
                "create it beside the target with `dir=`, or use `shutil.move`",
                [
                    (resource.created.site, "made in the temp directory here")
                    for resource in made[:1]
                ],
                partial(_use_move, call=move.at.site),
            )


def _is_elsewhere(move: Move) -> bool:
    for root, *_ in filter(None, paths.alternatives(move.target)):
        is_symbol = isinstance(root, Symbol)
        if root is TEMP_ROOT or (is_symbol and _may_be_temporary(root)):  # type: ignore[arg-type]
            return False
    return not move.target.tracked


def _may_be_temporary(root: Symbol) -> bool:
    is_made_from_it = any(value.tracked for value in root.arguments or ())
    return root.origin is Origin.PRIVATE or words.TEMPORARY(root.name) or is_made_from_it


def _use_move(editor: Editor, call: Site) -> str:
    editor.describe(Unprovable("`shutil.move` is not atomic where it has to copy"))
    node = cst.ensure_type(call.node, cst.Call)
    require(not any(argument.keyword or argument.star for argument in node.args))
    mover = editor.spell("shutil.move")
    if len(node.args) == 2:
        editor.replace(call.at(node.func), mover)
    else:
        require(isinstance(statement_of(call).node, cst.Expr))
        source = call.at(cst.ensure_type(node.func, cst.Attribute).value)
        editor.replace(
            (call.range[0], call.at(node.args[0]).range[0]), f"{mover}({editor.source(source)}, "
        )
    return "use `shutil.move`"
