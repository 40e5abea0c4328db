"""Match the name in one of a project's own rows, however the code has imported it."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def names_an_import(row: str, dotted: str) -> bool:
    """Whether a row names what an absolute import gives, or the same name in a package above it."""
    wanted, given = row.split("."), dotted.split(".")
    if fnmatchcase(dotted, row):
        return True
    is_in_the_package = wanted[0] == given[0] and len(wanted) > 1 and len(given) > 1
    return is_in_the_package and (_picks_from(wanted, given) or _picks_from(given, wanted))


def names_a_place(row: str, place: Sequence[str]) -> bool:
    """Whether a row names a definition, given as its folders, its module and its own name."""
    return _picks_from(row.split("."), place)


def word_of(row: str) -> str:
    """Give the longest text that each name which a row matches has in its last part."""
    return max(row.rpartition(".")[2].split("*"), key=len)


def _picks_from(short: Sequence[str], long: Sequence[str]) -> bool:
    """Whether both end alike, and the parts of one come in their order in the other."""
    rest = iter(long[:-1])
    are_in_order = all(any(_agree(part, other) for other in rest) for part in short[:-1])
    return _agree(short[-1], long[-1]) and are_in_order


def _agree(one: str, other: str) -> bool:
    return fnmatchcase(one, other) or fnmatchcase(other, one)
