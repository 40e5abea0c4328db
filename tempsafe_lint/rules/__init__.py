"""The rules. Each module has a `check` function, and its docstring is its manual page."""

from functools import cache
from importlib import import_module
from types import ModuleType

from tempsafe_lint.codes import CANNOT_ANALYSE, RULE_NAMES
from tempsafe_lint.severity import in_test_code, usual_severity


@cache
def module_of(code: str) -> ModuleType:
    return import_module(f"{__name__}.{RULE_NAMES[code].replace('-', '_')}")


def manual(code: str) -> str:
    """Give a rule's page in Markdown. A rule with more than one severity explains that itself."""
    page = f"# {code} {RULE_NAMES[code]}\n\n{module_of(code).__doc__ or ''}"
    if "## Severity" in page:
        return page
    usual = usual_severity(code)
    lowered = usual if code == CANNOT_ANALYSE else in_test_code(code, usual)
    in_tests = "also in test code" if lowered == usual else f"and `{lowered}` in test code"
    return f"{page}\n## Severity\n\n`{usual}`, {in_tests}.\n"
