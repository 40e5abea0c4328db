"""What a module declares about its command line."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import chain

import libcst as cst

from tempsafe_lint.flow.domain.values import FALSE, TRUE, Value
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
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
    """Tell whether a command-line flag is on or off by default, if this module declares it."""
    if not index.relevance.may_remove_trees:
        return None
    for offset in sorted(_places(index, None).get(name.replace("-", "_"), ())):
        if where := index.module.outline.call_around(offset):
            with suppress(CannotAnalyse):  # the bracket is no call's
                return _default_in(index.module.parse(*where, expression=True).expression)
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


def asks_or_cleans(index: ModuleIndex, function: Definition) -> bool:
    """Whether a command's decorators make it prompt, or name it for a removal."""
    if not index.relevance.may_remove_trees or not roles.is_command(index, function):
        return False
    return "confirmation_option" in roles.decorators(index, function) or any(
        words.REMOVAL_JOB(literal_text(call.args[0].value))
        for call in roles.decorator_calls(index, function)
        if callee_name(call) == "command" and call.args
    )
