"""The first stage: tell from a file's bytes that no rule can fire in it."""

import re
from functools import lru_cache

from tempsafe_lint.library import triggers
from tempsafe_lint.library.rows import ProjectLibrary
from tempsafe_lint.settings import Settings

_SHELL_DELETE = re.compile(triggers.SHELL_DELETE.encode())
_TEMP_OPTION = re.compile(triggers.TEMP_OPTION_ENDING.encode())
_TESTS_TEMP_OPTION = re.compile(triggers.TESTS_TEMP_OPTION.encode() + b"$")
_LONGEST_OPTION_TEST = 200


@lru_cache(maxsize=8)
def _words(project: ProjectLibrary, strict: bool) -> list[bytes]:
    """A word that is not ASCII has other bytes in each encoding, so it is taken to be there."""
    fixed = (*triggers.TEMP_WORDS, triggers.FINALISER, *triggers.ROOT_ENDINGS)
    listed = (*fixed, *triggers.deleters(project, strict=strict))
    return [word.encode() if word.isascii() else b"" for word in listed]


def may_matter(data: bytes, settings: Settings) -> bool:
    """Whether `data`, in any encoding that Python source can have, holds a trigger word."""
    if any(word in data for word in _words(settings.library, settings.strict)):
        return True
    return bool(_SHELL_DELETE.search(data)) or any(
        _TESTS_TEMP_OPTION.search(data, max(0, hit.start() - _LONGEST_OPTION_TEST), hit.end())
        for hit in _TEMP_OPTION.finditer(data)
    )
