"""The first stage: tell from a file's bytes that no rule can fire in it."""

import re

from tempsafe_lint.settings import Settings

# Each pattern starts with a literal, which lets the regex engine skip through a file.
_TEMP = re.compile(
    rb"mp(?:(?<=temp)file|(?<=Temp)oraryDirectory|(?<=/tmp)|(_?(?:dir|folder|path)))"
)
_RECURSIVE_DELETE = re.compile(rb"""rm(?:tree| +-[-rRf]|["'],\s*["']-[-rRf])""")

TEMP_OPTION = r"te?mp_?(?:dir|folder|path)"
"""How the name of a temp-directory option is spelled."""
TESTS_TEMP_OPTION = rf"if[\s(]+(?:not[\s(]+)?[\w.]+\.\w*{TEMP_OPTION}"
_TESTS_TEMP_OPTION = re.compile(TESTS_TEMP_OPTION.encode() + b"$")
_LONGEST_OPTION_TEST = 200


def extra_words(settings: Settings) -> list[str]:
    """List the trigger words that the settings add to the built-in ones."""
    words = [row.call.rpartition(".")[2] for row in settings.library.deleters]
    return [*words, "remove", "unlink"] if settings.strict else words


def may_matter(data: bytes, settings: Settings) -> bool:
    """Whether `data`, in any encoding that Python source can have, holds a trigger word."""
    for hit in _TEMP.finditer(data):
        start, end = max(0, hit.start() - _LONGEST_OPTION_TEST), hit.end()
        if not hit[1] or _TESTS_TEMP_OPTION.search(data, start, end):
            return True
    if b"__del__" in data or _RECURSIVE_DELETE.search(data):
        return True
    return any(not word.isascii() or word.encode() in data for word in extra_words(settings))
