"""The variables that keep a holder alive, and the lines that let go of them."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.index.reach import Reach, Touch
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Range
from tempsafe_lint.source.syntax import dotted_name


def needs_it_after(reach: Reach, stretch: Range, method: str) -> bool:
    """Whether the code plainly uses a holder, or a view that keeps its file, after a stretch."""
    scope = reach.scope
    may_leave = scope.facts.yields or any(node.value for node in scope.facts.find(cst.Return))

    def is_plain(touch: Touch) -> bool:
        return may_leave or not scope.is_deferred(touch.site)

    if method != "del":
        return reach.gives_out_a_view or any(map(is_plain, reach.needed_after(stretch)))
    names = {dotted_name(view.binding.node) for view in reach.views if view.holds_the_file}
    own = (t for t in reach.touches if t.is_direct or dotted_name(t.site.node) in names)
    return reach.gives_out_a_view or any(
        reach.scope.may_follow(t.site, stretch, reach.binding)
        for t in own
        if t.site != reach.binding and is_plain(t)
    )


def view_names(editor: Editor, reach: Reach, stretch: Range) -> list[str]:
    """Name the cursors, members and views that would keep the file, and so must be dropped too."""
    names = dict.fromkeys(
        dotted_name(view.binding.node) for view in reach.views if view.holds_the_file
    )
    names.pop(dotted_name(reach.binding.node), None)
    for name in names:
        inside = (
            stretch[0] <= mention.range[0] < stretch[1] for mention in editor.scope.mentions(name)
        )
        require(all(inside) and not editor.scope.is_shared(name))
        require(not is_deleted(editor.scope, name))
    return list(names)


def require_no_earlier_value(editor: Editor, name: str, first: Site) -> None:
    """Make sure that `name = None` before a statement takes nothing away."""
    mentions = editor.scope.mentions(name)
    require(
        all(m.range[0] >= first.range[0] for m in mentions) and not editor.scope.is_shared(name)
    )
    require(not is_deleted(editor.scope, name))


def is_deleted(scope: Scope, name: str) -> bool:
    binders = filter(None, map(scope.binder, scope.mentions(name)))
    return any(isinstance(binder.node, cst.Del) for binder in binders)


def release_lines(name: str, method: str, views: Sequence[str], *, is_bound: bool) -> list[str]:
    """Write the release of a variable that, unless it `is_bound`, may be None.

    Views are set to None: unlike `del`, that may run twice, as it does when two holders share one.
    """
    lines = [f"{view} = None" for view in views]
    if method == "del":
        return [*lines, f"del {name}"]
    call = f"{name}.{method}()"
    return [*lines, call] if is_bound else [*lines, f"if {name} is not None:", f"\t{call}"]
