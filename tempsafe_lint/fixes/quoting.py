"""The fix that quotes the operands of a shell's `rm`."""

from __future__ import annotations

import re
from string import Formatter

import libcst as cst

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.flow.models.shell import open_quote
from tempsafe_lint.library import words
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import callee_name, descendants, dotted_name, literal_text

_IN_A_REMOVAL = re.compile(r"\brm +-[^;&|>\n(`]*\Z")
_SHELL_SYNTAX = re.compile(r"[\s*?\[~$;&|<>]")
_IS_MEANT_FOR_THE_SHELL = words.vocabulary("flag flags opts options args pattern* glob* quoted")
Parts = list[str | cst.BaseExpression]


def quote_operands(editor: Editor, command: Site) -> str:
    command = editor.scope.sole_value(command) or command
    require(not editor.scope.bindings("str"))
    before, changed = "", False
    for part in _parts(command.node):
        if isinstance(part, str):
            before += part
            continue
        is_an_operand = _IN_A_REMOVAL.search(before) and not open_quote(before)
        if is_an_operand and _is_one_plain_path(command.at(part), editor.scope):
            start, end = editor.extent(command.at(part))
            is_text = isinstance(part, cst.Call) and callee_name(part) in ("str", "join")
            editor.insert(start, f"{editor.spell('shlex.quote')}({'' if is_text else 'str('}")
            editor.insert(end, ")" if is_text else "))")
            changed = True
        before += "x"
    require(changed)
    editor.describe(Unprovable("the shell no longer splits the value, or expands a `*` in it"))
    return "quote it with `shlex.quote`"


def _is_one_plain_path(value: Site, scope: Scope) -> bool:
    """Rule out `quote(path)`, `" ".join(paths)`, `root + "/*"`, `flags`, and variables for them."""
    sources = [value.node]
    for source in sources:  # it grows
        for node in descendants(source):
            if isinstance(node, cst.Call) and callee_name(node) == "quote":
                return False
            text = node.value if isinstance(node, cst.FormattedStringText) else literal_text(node)
            if _SHELL_SYNTAX.search(text):
                return False
            if isinstance(node, cst.Name):
                binders = filter(None, map(scope.binder, scope.bindings(node.value)))
                values = (value_of(binder.node) for binder in binders)
                sources += [found for found in values if found and found not in sources]
    return not _IS_MEANT_FOR_THE_SHELL(dotted_name(value.node).rpartition(".")[2])


def _parts(node: cst.CSTNode) -> Parts:
    """Take a string expression apart into its literal text and the values in it."""
    if isinstance(node, cst.SimpleString):
        return [literal_text(node)]
    if isinstance(node, cst.ConcatenatedString):
        return _parts(node.left) + _parts(node.right)
    if isinstance(node, cst.FormattedString):
        return [_field(part) for part in node.parts]
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add):
        return _parts(node.left) + _parts(node.right)
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Modulo):
        values = (
            [e.value for e in node.right.elements]
            if isinstance(node.right, cst.Tuple)
            else [node.right]
        )
        texts = literal_text(node.left).split("%s")
        require("%" not in "".join(texts))
        require(not any(isinstance(n, cst.StarredElement) for n in descendants(node.right)))
        return _filled(texts, values)
    if (
        isinstance(node, cst.Call)
        and isinstance(node.func, cst.Attribute)
        and callee_name(node) == "format"
    ):
        return _formatted(literal_text(node.func.value), node)
    return [cst.ensure_type(node, cst.BaseExpression)]  # type: ignore[type-abstract]


def _field(part: cst.BaseFormattedStringContent) -> str | cst.BaseExpression:
    if isinstance(part, cst.FormattedStringText):
        return part.value.replace("\\n", "\n")
    field = cst.ensure_type(part, cst.FormattedStringExpression)
    return "x" if field.conversion or field.format_spec or field.equal else field.expression


def _filled(texts: list[str], values: list[cst.BaseExpression]) -> Parts:
    require(len(texts) == len(values) + 1 and len(set(values)) == len(values))
    parts: Parts = [texts[0]]
    for value, text in zip(values, texts[1:], strict=True):
        parts += [value, text]
    return parts


def _formatted(template: str, call: cst.Call) -> Parts:
    require(not any(given.star for given in call.args))
    given = {a.keyword.value if a.keyword else str(n): a.value for n, a in enumerate(call.args)}
    texts, values = [""], list[cst.BaseExpression]()
    try:
        for before, name, spec, conversion in Formatter().parse(template):
            texts[-1] += before
            if name is not None:
                require(not spec and not conversion)
                values.append(given[name or str(len(values))])
                texts.append("")
    except (KeyError, ValueError):
        raise NoFix from None
    return _filled(texts, values)
