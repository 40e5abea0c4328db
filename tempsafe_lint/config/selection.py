"""Selecting codes by prefix, as Ruff does."""

from collections.abc import Iterable

from tempsafe_lint.codes import NOT_FROM_TRACES, RULE_NAMES
from tempsafe_lint.errors import UsageError, unknown

ALL_CODES = frozenset(RULE_NAMES)


def read_prefix(selector: str) -> str:
    """Check a code, a prefix of codes, or `ALL`, and return it as a prefix."""
    if selector == "ALL":
        return "TMP"
    if selector.startswith("TMP") and matching([selector]):
        return selector
    raise unknown_code(selector, [*RULE_NAMES, *sorted({code[:4] for code in RULE_NAMES}), "ALL"])


def unknown_code(given: str, known: Iterable[str]) -> UsageError:
    named = next((code for code, name in RULE_NAMES.items() if name == given), None)
    return unknown("code", given, known, named)


def matching(prefixes: Iterable[str]) -> frozenset[str]:
    starts = tuple(prefixes)
    return frozenset(code for code in ALL_CODES if code.startswith(starts))


def choose(
    codes: frozenset[str],
    select: tuple[str, ...] | None,
    extend_select: tuple[str, ...],
    ignore: tuple[str, ...],
) -> frozenset[str]:
    """Apply one source's choices to `codes`. The longer prefix wins, and `ignore` wins a tie."""
    if select is not None:
        # A file that could not be checked must not look clean just because one rule was chosen.
        # TMP002 has a switch of its own.
        codes &= NOT_FROM_TRACES
    steps = [(prefix, False) for prefix in (*(select or ()), *extend_select)]
    steps += [(prefix, True) for prefix in ignore]
    for prefix, ignored in sorted(steps, key=lambda step: len(step[0])):
        codes = codes - matching([prefix]) if ignored else codes | matching([prefix])
    return codes
