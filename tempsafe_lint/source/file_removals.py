"""Tell from a function's text whether it removes or renames a file in a way that a rule may report.

These rules need no other temp-file code: a file that is still open, a draft that is renamed into
place, and a scratch file with a fixed name. The tests are rough, since both stages use them, and
the first has only the file's text. They err towards yes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from tempsafe_lint.library.rows import ProjectLibrary
from tempsafe_lint.library.tables import tables

_REMOVALS = [
    re.compile(pattern)
    for pattern in (
        r"move(?:(?<=\bmove)|(?<=\bremove)(?<!\.remove)|(?<=os\.remove))\(",
        r"unlink\(",
        r"rename\((?!(?!src=|target=)\w+=)",
        r"""replace\((?:(?<=os\.replace\()|(?<=\.replace\()[^"',=\n]*\))""",
    )
]
_RENAMED = [
    re.compile(r"import (?:os|shutil) as (\w+)"),
    re.compile(r"from (?:os|shutil) import ()[^\n]*"),
]
_MAPS = re.compile(r"mmap|memmap|memory_map|safe_open|load_file")
_OVERWRITE = re.compile(r"""(?:save\w*|dump|write_bytes|copy\w*)\(|open\([^\n]*, *(?:mode=)?["']""")
_DRAFT = re.compile(r"(?i)te?mp|draft|new|part|stag|write")
_ARGUMENT = re.compile(r"""\(\s*(?:path=)?(?:(f?["'])|(\w+)\s*[,)])|\(""")
_RECEIVER = re.compile(r"""(["']\)|\w+)\.$""")
_FIXED_VALUE = re.compile(
    r""" *(?::[^=\n]+)?= *(?:[\w.]*(?:Path|join|abspath)\()?(?:f?["']|[^\n]*cwd\()"""
)
_LONGEST_LOOK_BACK = 20_000


def file_removals(text: str) -> Iterator[int]:
    """Yield the places that may remove or move a file, or write over one that is mapped."""
    for pattern in _REMOVALS:
        yield from (hit.start() for hit in pattern.finditer(text))
    yield from _under_other_names(text)
    if "mmap" in text or "memory_map" in text or "safetensors" in text:
        for hit in _OVERWRITE.finditer(text):
            if _MAPS.search(text, _function_start(text, hit.start()), hit.start()):
                yield hit.start()


@lru_cache(maxsize=2)
def _under_other_names(text: str) -> frozenset[int]:
    """Find the calls through `import os as x`, or of what `from os import ...` binds."""
    callees = []
    for statement in (hit for pattern in _RENAMED for hit in pattern.finditer(text)):
        if statement[1]:
            callees.append(rf"{statement[1]}\.(?:remove|unlink|rename|replace|move)")
        else:
            bound = re.findall(
                r"\b(remove|unlink|rename|replace|move)\b(?: as (\w+))?", statement[0]
            )
            callees += [alias or name for name, alias in bound]
    calls = re.finditer(rf"(?<![\w.])(?:{'|'.join(callees)})\(", text) if callees else ()
    return frozenset(call.start() for call in calls)


def needs_a_look(text: str, offset: int, library: ProjectLibrary) -> bool:
    """Whether one of those places can be a finding in a function with no other trigger."""
    if offset in _under_other_names(text):
        return True
    start = _function_start(text, offset)
    line_end = end if (end := text.find("\n", offset)) >= 0 else len(text)
    if text.startswith("rename", offset) and _DRAFT.search(text, start, line_end):
        return True
    return _has_a_fixed_name(text, start, offset) or _may_be_held(
        text, start, offset, _openers(library)
    )


def _function_start(text: str, offset: int) -> int:
    """Find the `def` around an offset, or else the start of the stretch that is looked at."""
    first = max(0, offset - _LONGEST_LOOK_BACK)
    width, at = _indent(text, offset), offset
    while (at := text.rfind("def ", first, at)) >= 0:
        if _indent(text, at) < width:
            return at
    return first


def _indent(text: str, offset: int) -> int:
    line = text[text.rfind("\n", 0, offset) + 1 : offset + 1]
    return len(line) - len(line.lstrip())


def _has_a_fixed_name(text: str, start: int, offset: int) -> bool:
    """Whether a removal is given a literal, or a variable that starts as one."""
    if text.startswith(("unlink()", "unlink(missing_ok"), offset):
        receiver = _RECEIVER.search(text, max(start, offset - 80), offset)
        name = receiver[1] if receiver else ""
    elif text.startswith(("unlink", "move"), offset) and (given := _ARGUMENT.search(text, offset)):
        name = given[1] or given[2] or ""
    else:
        return False
    if not name.isidentifier():
        return bool(name)
    stretch = text if name.isupper() else text[start:offset]
    return any(_FIXED_VALUE.match(rest) for rest in stretch.split(name)[1:])


def _may_be_held(text: str, start: int, end: int, openers: re.Pattern[str]) -> bool:
    """Whether a file is opened in a stretch, and not by a `with open` that has ended by then."""
    for call in _calls(text, openers, start, end):
        line = text.rfind("\n", 0, call.start()) + 1
        is_plain = call[0] == "open(" and text[line : call.start()].lstrip().startswith("with ")
        dedent = re.compile(rf"\n[ \t]{{0,{_indent(text, call.start())}}}[^\s#)]")
        if not (is_plain and dedent.search(text, call.end(), end + 1)):
            return True
    return False


@lru_cache(maxsize=8)
def _openers(library: ProjectLibrary) -> re.Pattern[str]:
    names = {"open", "FileIO", *(call.rpartition(".")[2] for call in tables(library).holders)}
    common = {"Path", "init", "input", "load", "Model", "Cache", "from_pretrained"}
    either = "|".join(sorted(names - common)).replace("*", r"\w*")
    return re.compile(rf"\b(?:{either})\(|mmap|n(?:p|umpy)\.load\(")


def _calls(text: str, openers: re.Pattern[str], start: int, end: int) -> list[re.Match[str]]:
    """At the top level the stretches overlap, so the text is searched once for them all."""
    if not text.startswith("def ", start):
        return [
            call for call in _all_calls(text, openers) if start <= call.start() <= call.end() <= end
        ]
    return list(openers.finditer(text, start, end))


@lru_cache(maxsize=2)
def _all_calls(text: str, openers: re.Pattern[str]) -> list[re.Match[str]]:
    return list(openers.finditer(text))
