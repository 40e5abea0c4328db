"""How much a finding matters."""

from __future__ import annotations

ERROR, WARNING, NOTE = LEVELS = ("error", "warning", "note")

_WARNINGS = ("TMP401", "TMP402", "TMP403", "TMP404", "TMP501", "TMP502", "TMP504")
_NOTES = ("TMP002", "TMP405")


def usual_severity(code: str) -> str:
    """`error` is lost data or a failure, `warning` a leak or an insecure name, `note` hygiene."""
    return NOTE if code in _NOTES else WARNING if code in _WARNINGS else ERROR


def in_test_code(code: str, severity: str) -> str:
    """Give the level in a test: one lower, unless the finding is about a user's files."""
    is_about_users_files = code.startswith("TMP1") and code != "TMP102"
    return severity if is_about_users_files else LEVELS[min(LEVELS.index(severity) + 1, 2)]


def is_at_least(severity: str, least: str) -> bool:
    return LEVELS.index(severity) <= LEVELS.index(least)
