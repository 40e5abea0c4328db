"""The first stage: tell from a file's bytes that no rule can fire in it."""

import re
from functools import lru_cache

from tempsafe_lint.library import triggers
from tempsafe_lint.library.rows import ProjectLibrary
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.file_removals import file_removals, needs_a_look

_TESTS_TEMP_OPTION = re.compile(triggers.TESTS_TEMP_OPTION.encode() + b"$")
_LONGEST_OPTION_TEST = 200


@lru_cache(maxsize=8)
def _patterns(project: ProjectLibrary, strict: bool) -> list[re.Pattern[bytes]]:
    """Each pattern costs a pass over the file, so words that share two letters share one."""
    fixed = (*triggers.TEMP_WORDS, triggers.FINALISER, *triggers.ROOT_ENDINGS)
    patterns = []
    shared = {
        "mp": [f"(?P<option>{triggers.TEMP_OPTION_ENDING[2:]})"],
        "rm": [triggers.SHELL_DELETE[2:]],
    }
    for word in (*fixed, *triggers.called_words(project, strict=strict)):
        if not word.isascii():  # it has other bytes in each encoding, so it is taken to be there
            patterns.append("")
        elif letters := next((letters for letters in shared if letters in word), ""):
            before, _, after = word.partition(letters)
            shared[letters].insert(0, f"(?<={before}{letters}){after}")
        else:
            patterns.append(word)
    patterns.append(r"""MP(?:(?<=["']TMP)(?:DIR)?|(?<=["']TEMP))["']""")
    patterns += [f"{letters}(?:{'|'.join(rest)})" for letters, rest in shared.items()]
    return [re.compile(pattern.encode()) for pattern in patterns]


def has_trigger_word(data: bytes, settings: Settings) -> bool:
    """Whether `data`, in any encoding that Python source can have, holds a trigger word."""
    for pattern in _patterns(settings.library, settings.strict):
        for hit in pattern.finditer(data):
            start = max(0, hit.start() - _LONGEST_OPTION_TEST)
            if hit.lastgroup != "option" or _TESTS_TEMP_OPTION.search(data, start, hit.end()):
                return True
    return False


def may_matter(data: bytes, settings: Settings) -> bool:
    """Whether a rule can fire in a file, going by that file alone."""
    if has_trigger_word(data, settings):
        return True
    text = data.decode("latin-1")
    return any(needs_a_look(text, offset, settings.library) for offset in file_removals(text))
