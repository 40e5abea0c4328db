"""What a module declares about its command line."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import chain

import libcst as cst

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import FALSE, TRUE, Value
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Fragment
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name, literal_text

_MAY_NAME_AN_OPTION = [
    re.compile(rf"""{start}([\w-]+)["'/]""")
    for start in (r"""--(?<=["']--)""", r"""dest=["']""", r"""DEFINE_bool\w*\(\s*["']""")
]
_DEFAULTS = {"True": TRUE, "False": FALSE, "store_false": TRUE, "store_true": FALSE}


@memoized
def _places(index: ModuleIndex, _: None) -> dict[str, list[int]]:
    """Map the names of options to the strings that may declare them."""
    found: dict[str, list[int]] = {}
    for hit in chain(*(pattern.finditer(index.module.text) for pattern in _MAY_NAME_AN_OPTION)):
        if index.module.code[hit.start(1)] == '"':
            found.setdefault(hit[1].replace("-", "_"), []).append(hit.start(1))
    return found


@memoized
def option_default(index: ModuleIndex, name: str) -> Value | None:
    """Give the default of a flag, or of an option in the temp directory, that a module declares."""
    for offset in sorted(_places(index, None).get(name.replace("-", "_"), ())):
        if where := index.module.outline.call_around(offset):
            has_a_place = index.relevance.has_trigger_in(where)
            with suppress(CannotAnalyse):  # the bracket is no call's
                if has_a_place or index.relevance.may_remove_trees:
                    declaration = index.module.parse(*where, expression=True)
                    return _place_in(index, declaration) or _default_in(declaration.expression)
    return None


def _place_in(index: ModuleIndex, declaration: Fragment) -> Value | None:
    for argument in arguments_of(declaration.expression):
        if dotted_name(argument.keyword) == "default":
            where = declaration.range(argument.value)
            if index.relevance.has_trigger_in(where):
                value = index.evaluator.constant(index, where, None, True)
                return value if value and paths.in_temp_root(value) else None
    return None


def _default_in(declaration: cst.CSTNode) -> Value | None:
    found = set()
    for argument in arguments_of(declaration):
        keyword = dotted_name(argument.keyword)
        if keyword == "is_flag":
            found.add(FALSE)
        elif keyword in ("", "default", "action"):
            spelled = literal_text(argument.value) or dotted_name(argument.value)
            found.update([_DEFAULTS[spelled]] if spelled in _DEFAULTS else [])
    return TRUE if TRUE in found else FALSE if found else None


def may_be_computed(index: ModuleIndex, command: Definition, name: str) -> bool:
    """Whether an option is declared by a decorator from elsewhere, which may give it a callback."""
    decorator = f"{name}_option"
    return (
        decorator in roles.decorators(index, command)
        and decorator not in index.module.outline.top_level
    )


def asks_or_cleans(index: ModuleIndex, function: Definition) -> bool:
    """Whether a command's decorators make it prompt, or name it for a removal."""
    if not index.relevance.may_remove_trees or not roles.is_command(index, function):
        return False
    return "confirmation_option" in roles.decorators(index, function) or any(
        words.REMOVAL_JOB(literal_text(call.args[0].value))
        for call in roles.decorator_calls(index, function)
        if callee_name(call) == "command" and call.args
    )
