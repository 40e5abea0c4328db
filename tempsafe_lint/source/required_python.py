"""The oldest Python that a requirement allows, and the requirement in a script's PEP 723 block."""

import re

from tempsafe_lint.settings import OLDEST_TARGET, Settings

_CLAUSE = r"([<>=!~^]*)\s*v?(\d+)(?:\.(\d+))?[\w.*+]*"
_SCRIPT_BLOCK = r"(?m)^# /// script\n((?:#(?: .*)?\n)+?)# ///$"
_REQUIRES = r"""(?m)^#\s+["']?requires-python["']?\s*=\s*["']+([^"'\n]*)"""


def oldest_python(required: str) -> tuple[int, int] | None:
    """Read PEP 440 specifiers or Poetry's constraints. None means that there is no lower bound.

    `packaging` reads only the first kind, and importing it would slow every start.
    """
    lowest = []
    for alternative in re.split(r"\|+", required):
        bounds = [
            (int(major), int(minor or 0))
            for operator, major, minor in re.findall(_CLAUSE, alternative)
            if not operator.startswith(("<", "!"))
        ]
        if not bounds:
            return None
        lowest.append(max(bounds))
    return max(OLDEST_TARGET, min(lowest))


def for_script(settings: Settings, text: str) -> Settings:
    """Take the target version from a script's own block. One that the user set is never raised."""
    block = "# /// script" in text and re.search(_SCRIPT_BLOCK, re.sub(r"\r\n?", "\n", text))
    if not (required := block and re.search(_REQUIRES, block[1])):
        return settings
    version = oldest_python(required[1]) or OLDEST_TARGET
    if settings.target_is_set:
        version = min(version, settings.target_version)
    return settings._replace(target_version=version)
