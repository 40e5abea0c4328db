"""Give a class that only has `__del__` a way to be closed in time."""

from __future__ import annotations

import re

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import dotted_name, parameters

_CLOSE_FIELD = re.compile(r"\n[ \t]+close *[:=]")
_REPEATABLE = frozenset({"close", "cleanup", "getattr", "hasattr", "suppress", "isinstance"})


def add_close(editor: Editor, method: Definition, site: Site) -> str:
    node, owner = cst.ensure_type(site.node, cst.FunctionDef), method.owner
    assert owner is not None
    classes = editor.index.classes
    require(not {"close", "__enter__", "__exit__"} & classes.methods(owner).keys())
    require(not any(classes.storers(owner, "close")) and not node.decorators and parameters(node))
    require("__del__" not in site.at(node.body).text and not node.asynchronous)
    require(not _CLOSE_FIELD.search(editor.module.code[owner.start : owner.end]))
    editor.describe(changes.Unprovable("code that looks for a `close` method will now call it"))
    this, block = parameters(node)[0].name.value, Block(editor, site.at(node.body.body[0]))
    if not _can_be_repeated(site):
        _run_only_once(editor, block, this, owner)
    margin = block.indent.removesuffix(block.step)
    methods = {
        f"__enter__({this})": f"return {this}",
        f"__exit__({this}, *exc_info)": f"{this}.close()",
        f"__del__({this})": f"{this}.close()",
    }
    editor.replace(site.at(node.name), "close")
    added = (f"\n\n{margin}def {header}:\n{block.indent}{body}" for header, body in methods.items())
    editor.insert(editor.text.index("\n", site.range[1]), "".join(added))
    return "add `close()` and the context-manager methods"


def _run_only_once(editor: Editor, block: Block, this: str, owner: Definition) -> None:
    """Keep `__del__` from failing after `close()`."""
    said = editor.index.words_in(owner)
    flag = next((name for name in ("_closed", "_released") if name not in editor.text), "")
    require(flag and said.isdisjoint(("__slots__", "__setattr__")))
    first = block.statements[0].node
    index = int(isinstance(first, cst.Expr) and isinstance(first.value, cst.SimpleString))
    test = f"if {editor.quoted(flag)} in vars({this}):"  # `getattr` may be forwarded
    block.insert_before(index, test, "\treturn", f"{this}.{flag} = True")


def _can_be_repeated(site: Site) -> bool:
    for call in site.find(cst.Call):
        name = dotted_name(call.func)
        ignores_errors = "ignore_errors=True" in site.at(call).text.replace(" ", "")
        is_method = name.rpartition(".")[2] in _REPEATABLE and not (call.args and "close" in name)
        if not is_method and not (name.endswith("rmtree") and ignores_errors):
            return False
    return not site.find(cst.Del, cst.Assign, cst.AugAssign)
