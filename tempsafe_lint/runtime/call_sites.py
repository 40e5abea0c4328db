"""Read from a caller's code what its audit event leaves out.

A user's `f_locals` is never read: before Python 3.13 that takes a copy, which keeps objects alive
after their `del`, and their files open.
"""

import dis
import linecache
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from os import rename, replace
from types import CodeType, FrameType, ModuleType

from tempsafe_lint.runtime.stack import module_of

FLAG_CONSTANT = re.compile(r"^\s*(\w+)\s*(?::[^=\n]*)?\|?=[^#\n]*\bO_TEMPORARY\b", re.MULTILINE)


@lru_cache
def names_o_temporary(function: CodeType) -> bool:
    """Only Windows has the flag, so its name, or that of a constant with it, is all there is."""
    words = (*function.co_names, *function.co_consts)
    if any(isinstance(word, str) and word.endswith("O_TEMPORARY") for word in words):
        return True
    source = "".join(linecache.getlines(function.co_filename))
    constants = FLAG_CONSTANT.findall(source) if "O_TEMPORARY" in source else []
    return any(name in function.co_names for name in constants)


def surely_calls_rename(frame: FrameType) -> bool:
    """Tell `os.rename` from `os.replace`, which raises the same event."""
    code = frame.f_code
    if "rename" not in code.co_names:
        return False
    if module_of(frame).partition(".")[0] == "pathlib":
        return code.co_name == "rename"
    names = _dotted_names(code, frame.f_lineno)
    callees = [_resolve(name, frame) for name in names if name[-1] in ("rename", "replace")]
    return any(callee is rename for callee in callees) and all(
        callee is not replace for callee in callees
    )


@lru_cache
def _dotted_names(code: CodeType, line: int) -> list[list[str]]:
    """List the names that a line reads, each with the attributes that follow it."""
    names: list[list[str]] = []
    for instruction in _instructions(code, line):
        if instruction.opname not in ("LOAD_ATTR", "LOAD_METHOD") or not names:
            names.append([])
        names[-1].append(str(instruction.argval))
    return names


def _instructions(code: CodeType, line: int) -> Iterator[dis.Instruction]:
    spans = [range(start, end) for start, end, number in code.co_lines() if number == line]
    for instruction in dis.get_instructions(code):
        is_filler = instruction.opname in ("EXTENDED_ARG", "PUSH_NULL")
        if not is_filler and any(instruction.offset in span for span in spans):
            yield instruction


def _resolve(name: list[str], frame: FrameType) -> object:
    """Follow a global through modules. A local `os` is taken for an import in the function."""
    found = frame.f_globals.get(name[0], os if name[0] == "os" else None)
    for attribute in name[1:]:
        found = vars(found).get(attribute) if isinstance(found, ModuleType) else None
    return found
