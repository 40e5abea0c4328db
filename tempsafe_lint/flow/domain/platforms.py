"""Conditions on the operating system."""

from __future__ import annotations

from collections.abc import Callable

from tempsafe_lint.flow.domain.values import (
    Const,
    Items,
    Ref,
    Symbol,
    Test,
    Value,
    literal,
    name_of,
)
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import (
    POSIX_ONLY_CALLS,
    POSIX_ONLY_MODULES,
    POSIX_ONLY_PATHS,
    POSIX_ONLY_PROGRAMS,
)

WINDOWS = Test("windows", ())
_ELSEWHERE = {
    "nt": ("posix",),
    "win32": ("linux", "darwin", "freebsd14"),
    "Windows": ("Linux", "Darwin", "FreeBSD"),
}


def _name(*spellings: str) -> Test:
    """Stand for a string that has the first spelling on Windows, and one of the rest elsewhere."""
    return Test("platform name", tuple(map(Const, spellings)))


NAMES = {
    dotted: _name(on_windows, *_ELSEWHERE[on_windows])
    for dotted, on_windows in {
        "os.name": "nt",
        "sys.platform": "win32",
        "platform.system()": "Windows",
        "platform.platform()": "Windows",
    }.items()
}


def is_name(value: Value) -> bool:
    return isinstance(value, Test) and value.operator == "platform name"


def _spellings(value: Value) -> list[str]:
    return [literal(part) or "" for part in value.operands] if isinstance(value, Test) else []


def respell(value: Value, change: Callable[[str], str]) -> Value:
    return _name(*map(change, _spellings(value)))


def test(value: Value, holds: Callable[[str], bool]) -> Value:
    """Turn a predicate on the platform's name into a truth value."""
    on_windows, *elsewhere = map(holds, _spellings(value))
    differs = [outcome != on_windows for outcome in elsewhere]
    not_windows: Value = Test("not", (WINDOWS,))
    if not all(differs):
        not_windows = Test("other platform", tuple(map(Const, differs)))
    return Test("not", (not_windows,)) if on_windows else not_windows


def compare(left: Value, right: Value, *, membership: bool) -> Value | None:
    """Model `==` or `in`, where one side is the platform's name."""
    name, other = (left, right) if is_name(left) else (right, left)
    if not is_name(name):
        return None if membership else _compare_a_copy(left, right)
    if isinstance(other, Items):
        return test(name, lambda spelling: Const(spelling) in other.values)
    text = literal(other)
    if text is None:
        return None
    if not membership:
        return test(name, text.__eq__)
    return test(name, text.__contains__ if name is left else lambda spelling: text in spelling)


def _compare_a_copy(name: Value, other: Value) -> Value | None:
    """Model `platform_type == "posix"`, where a library keeps its own name for the platform."""
    is_a_name = isinstance(name, Ref | Symbol) and "platform" in words.words(name_of(name))
    on_windows = {"posix": False, "nt": True, "win32": True}.get(literal(other) or "")
    if not is_a_name or on_windows is None:
        return None
    return WINDOWS if on_windows else Test("not", (WINDOWS,))


def by_name(value: Value) -> Value | None:
    """Read a flag or a predicate from elsewhere, such as `IS_WINDOWS` or `is_posix()`."""
    if not isinstance(value, (Ref, Symbol)):
        return None
    said = set(words.words(name_of(value))) - words.PLATFORM_FILLER
    if said and said <= words.WINDOWS:
        return WINDOWS
    if said and said <= words.NOT_WINDOWS:
        return Test("other platform", (value,))
    return None


def names_another(name: str) -> bool:
    """Whether a definition's name says that it is for another system, as `open_on_linux` does."""
    said = set(words.words(name))
    return bool(said & words.NOT_WINDOWS - {"mac", "posix"}) and not said & (
        words.WINDOWS | {"non", "not"}
    )


def is_posix_only(dotted: str) -> bool:
    return dotted in POSIX_ONLY_CALLS or dotted.partition(".")[0] in POSIX_ONLY_MODULES


def is_posix_text(text: str) -> bool:
    """Whether a string names a path, or starts with a program, that Windows does not have."""
    is_path = text.startswith(POSIX_ONLY_PATHS) or ">/dev/null" in text
    return is_path or text.partition(" ")[0] in POSIX_ONLY_PROGRAMS


def decorator_excludes_windows(name: str) -> bool:
    """Read a decorator from elsewhere, such as `skip_on_windows` or `posix_only`."""
    said = set(words.words(name))
    negative = bool(said & {"skip", "skipif", "not", "no", "xfail", "fails", "broken"})
    if said & words.WINDOWS:
        return negative != ("unless" in said)
    return bool(said & words.NOT_WINDOWS) and (not negative or bool(said & {"unless", "not"}))


def names_windows(spelling: str) -> bool:
    return spelling.lower() in map(str.lower, _ELSEWHERE)
