"""The fix that makes a rename replace its target on every system."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.domain.events import Move
from tempsafe_lint.source.syntax import callee_name

_FUNCTIONS = ("os.rename", "pathlib.Path.rename")


def use_replace(editor: Editor, move: Move) -> str:
    call = move.at.site
    node = cst.ensure_type(call.node, cst.Call)
    editor.describe(changes.Replacement(move))
    if isinstance(node.func, cst.Attribute):
        require(callee_name(node) == "rename")
        require(len(node.args) == 1 or editor.scope.callee(call) in _FUNCTIONS)
        editor.replace(call.at(node.func.attr), "replace")
    else:
        require(editor.scope.callee(call) == "os.rename")
        editor.replace(call.at(node.func), editor.spell("os.replace"))
    return "use `replace`"
