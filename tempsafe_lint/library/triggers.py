"""The words without which no rule can fire in a file. They follow from the tables."""

from tempsafe_lint.library.calls import DELETERS, FILE_REMOVAL_METHODS, TEMP_ROOTS
from tempsafe_lint.library.own_names import word_of
from tempsafe_lint.library.rows import ProjectLibrary

TEMP_WORDS = ("tempfile", "TemporaryDirectory", "TemporaryFile", "mkstemp", "mkdtemp")
"""The module, and the names that other libraries give to their own functions."""
FINALISER = "__del__"
ROOT_ENDINGS = tuple({root[root.rindex("/") :] for root in TEMP_ROOTS})
TEMP_VARIABLE = r"""["'](?:TMPDIR|TEMP|TMP)["']"""
SHELL_DELETE = r"""rm(?<!\wrm)(?: +|["'],\s*["'])-[-rRf]"""

TEMP_OPTION_ENDING = r"mp_?(?:directory|dir|folder|path)"
TEMP_OPTION_SPELLING = f"te?{TEMP_OPTION_ENDING}"
"""How a temp-directory option is named. A search for the ending alone can skip through a file."""
TESTS_TEMP_OPTION = rf"if[\s(]+(?:not[\s(]+)?[\w.]+\.\w*{TEMP_OPTION_SPELLING}"


def tree_deleters(project: ProjectLibrary) -> set[str]:
    """Give the last names of the calls that delete a whole directory."""
    rows = (*DELETERS, *project.deleters)
    return {word_of(row.call) for row in rows if row.recursive}


def called_words(project: ProjectLibrary, *, strict: bool) -> set[str]:
    """Give the last names of the calls, other than `tempfile`'s, that make a function matter."""
    own = set(map(word_of, (*(row.call for row in project.deleters), *project.temp_directories)))
    return (
        tree_deleters(project) | own | {"removedirs"} | (FILE_REMOVAL_METHODS if strict else set())
    )
