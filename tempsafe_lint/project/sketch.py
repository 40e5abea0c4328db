"""What a file's bytes say of its imports and classes. It only chooses what is read more closely."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tempsafe_lint.source.imports import member_of

_IMPORT = re.compile(rb"import\b[ \t]*(\([^)]*|[^\n\\]*(?:\\\n[^\n\\]*)*)")
_BEFORE_IMPORT = re.compile(rb"\n[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?")
_CLASS = re.compile(rb"\nclass[ \t]+(\w+)\(([\w\s.,]*)")
_COMMENT = re.compile(r"#[^\n]*|[(\\]")


class Sketch(NamedTuple):
    imports: dict[str, str]
    """For each name that is imported from the project, the dotted name that it stands for."""
    stars: list[str]
    bases: dict[str, list[str]]
    """Of each top-level class."""


def sketch_of(data: bytes, is_own: Callable[[str], bool]) -> Sketch:
    """Read a file. `is_own` tells whether a dotted name starts in the project."""
    data = b"\n" + data.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    imports: dict[str, str] = {}
    stars = []
    for source, listed in _import_statements(data):
        if source and not is_own(source):
            continue
        for item in _COMMENT.sub(" ", listed.decode(errors="replace")).partition(";")[0].split(","):
            if not (words := item.split()):
                continue
            if not source:
                target = words[0] if len(words) > 1 else words[0].partition(".")[0]
                if is_own(target or "_"):
                    imports[words[-1].partition(".")[0]] = target
            elif words[0] == "*":
                stars.append(source)
            else:
                imports[words[-1]] = member_of(source, words[0])
    classes = _CLASS.findall(data)
    bases = {name.decode(): rest.decode().replace(",", " ").split() for name, rest in classes}
    return Sketch(imports, stars, bases)


def _import_statements(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield what follows `from` and `import`. A search for the keyword can skip through a file."""
    position = 0
    while (keyword := data.find(b"import", position)) >= 0:
        before = _BEFORE_IMPORT.fullmatch(data, data.rfind(b"\n", 0, keyword), keyword)
        names = before and _IMPORT.match(data, keyword)
        position = names.end() if names else keyword + 1
        if before and names:
            yield (before[1] or b"").decode(), names[1]
