"""The rules. Each module has a `check` function, and its docstring is its manual page."""

from functools import cache
from importlib import import_module
from types import ModuleType

from tempsafe_lint.codes import RULE_NAMES


@cache
def module_of(code: str) -> ModuleType:
    return import_module(f"{__name__}.{RULE_NAMES[code].replace('-', '_')}")


def manual(code: str) -> str:
    """Give a rule's page in Markdown."""
    return f"# {code} {RULE_NAMES[code]}\n\n{module_of(code).__doc__ or ''}"
