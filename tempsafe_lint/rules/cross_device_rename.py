"""A file is renamed between the system temp directory and somewhere else.

The temp directory is often a file system of its own, and a rename cannot leave one. It is silent
when the file was made with `dir=`, and when a handler does more than warn.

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
from tempsafe_lint.flow.domain.values import TEMP_ROOT, Origin, Symbol, Value, origin_of
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import callee_name


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for move in trace.moves:
        if (
            not move.renames
            or (move.at.passage and index.is_a_test_file)  # it chooses both places
            or _has_a_fallback(move, trace)
            or surroundings.moves_temp_root(index, trace.entry)
        ):
            continue
        for inside, outside, way in (
            (move.source, move.target, "from the system temp directory to another place"),
            (move.target, move.source, "from another place into the system temp directory"),
        ):
            made = [resource for resource, _ in paths.temp_names(inside)]
            is_in_temp_root = paths.normal(inside)[:1] == (TEMP_ROOT,) and not any(
                r.directory for r in made
            )
            is_clear = inside is move.source or (made and _is_given(outside))
            if (
                is_in_temp_root
                and is_clear
                and _is_elsewhere(outside)
                and (made or not move.at.passage)
            ):
                yield Report(
                    move.at.site,
                    f"this renames {way}",
                    "Between file systems it raises OSError: Invalid cross-device link (EXDEV).",
                    "create it beside the other path with `dir=`, or use `shutil.move`",
                    [(resource.site, "made in the temp directory here") for resource in made[:1]],
                    partial(_use_move, call=move.at.site),
                    about=[move.at.site.range],
                )


def _has_a_fallback(move: Move, trace: Trace) -> bool:
    """Whether a handler may get the file there in another way. One that only warns does not."""
    context, attempt = move.at.context, move.at.site.enclosing(cst.Try)
    if context.handling and any(
        paths.normal(other.source) == paths.normal(move.source) and other.at.step < move.at.step
        for other in trace.moves
    ):
        return True  # a retry, for which the first attempt answers
    if not context.forgiving or context.expects_error:
        return context.expects_error
    handlers = cst.ensure_type(attempt.node, cst.Try).handlers if attempt else ()
    called = [callee_name(call) for h in handlers for call in move.at.site.at(h).find(cst.Call)]
    return not called or not all(
        name in words.SHOWS or words.PRINTS(name) or name in ("format", "str", "unlink", "remove")
        for name in called
    )


def _is_given(path: Value) -> bool:
    roots = (found[0] for found in paths.alternatives(path) if found)
    return all(origin_of(root) in (Origin.PARAMETER, Origin.COMMAND_LINE) for root in roots)


def _is_elsewhere(path: Value) -> bool:
    for root, *_ in filter(None, paths.alternatives(path)):
        is_symbol = isinstance(root, Symbol)
        if root is TEMP_ROOT or (is_symbol and _may_be_temporary(root)):  # type: ignore[arg-type]
            return False
    return not path.tracked


def _may_be_temporary(root: Symbol) -> bool:
    is_made_from_it = any(value.tracked for value in root.arguments or ())
    is_a_part = isinstance(root.base, Symbol) and _may_be_temporary(root.base)
    return (
        root.origin is Origin.PRIVATE or words.TEMPORARY(root.name) or is_made_from_it or is_a_part
    )


def _use_move(editor: Editor, call: Site) -> str:
    editor.describe(Unprovable("`shutil.move` is not atomic where it has to copy"))
    node = cst.ensure_type(call.node, cst.Call)
    require(not any(argument.keyword or argument.star for argument in node.args))
    require(editor.scope.callee(call) != "os.renames")  # which makes and removes folders too
    mover = editor.spell("shutil.move")
    if len(node.args) == 2:
        editor.replace(call.at(node.func), mover)
    else:
        require(isinstance(statement_of(call).node, cst.Expr))
        require(isinstance(node.func, cst.Attribute))
        source = call.at(cst.ensure_type(node.func, cst.Attribute).value)
        editor.replace(
            (call.range[0], call.at(node.args[0]).range[0]), f"{mover}({editor.source(source)}, "
        )
    return "use `shutil.move`"
