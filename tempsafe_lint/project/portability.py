"""Tell whether importing a module fails on Windows, because of what that imports in turn."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from tempsafe_lint.library import calls
from tempsafe_lint.project.files import Files
from tempsafe_lint.source.imports import member_of
from tempsafe_lint.source.module import Module

MOST_IMPORTED = 300
"""The modules that are searched for one file, nearest first. docs/limits.md lists it."""
_MOST_REMEMBERED = 4_000
_TOP_LEVEL_IMPORT = re.compile(r"\n(?:from +([\w.]+) +)?import\b *(\([^)]*|[^\n;]*)")
_ASKS_TO_FORK = re.compile(r"""\n[\w.]*set_start_method\(["']fork""")
_ITEM = re.compile(r"(?:^|[,(])\s*([\w.]+|\*)")


class Portability:
    """Follows the imports that stand at the top level of modules, outside any `if` or `try`."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._imports = lru_cache(_MOST_REMEMBERED)(self._read_imports)

    def needs_posix(self, module: Module) -> bool:
        """Whether a file, its packages or its `conftest.py` lead to a module that Windows lacks."""
        layout, path = self._files.layout, module.path
        conftests = layout.conftests(path) if layout.is_a_test_file(path) else ()
        first = self._loaded_by(module)
        if first is None:
            return True
        pending = list(dict.fromkeys((path, *layout.packages_of(path), *conftests, *first)))
        seen = set(pending)
        for position in range(1, MOST_IMPORTED):
            if position == len(pending):
                break
            loaded = self._imports(pending[position])
            if loaded is None:
                return True
            pending += [other for other in loaded if other not in seen]
            seen.update(loaded)
        return False

    def _read_imports(self, path: str) -> list[str] | None:
        module = self._files.module(path)
        return self._loaded_by(module) if module else []

    def _loaded_by(self, module: Module) -> list[str] | None:
        """List the project's files that a module's imports run. Give None if one of them fails."""
        layout, folder, loaded = self._files.layout, os.path.dirname(module.path), []
        if "set_start_method" in module.text and any(
            module.code[call.start() + 1] != '"' for call in _ASKS_TO_FORK.finditer(module.text)
        ):
            return None
        for dotted in _top_level_imports(module.code):
            if not layout.has(dotted, folder):
                if _is_missing_on_windows(dotted):
                    return None
            elif target := layout.find(dotted, folder):
                loaded += [*layout.packages_of(target.path), target.path]
        return list(dict.fromkeys(loaded))


def _top_level_imports(code: str) -> Iterator[str]:
    for source, listed in _TOP_LEVEL_IMPORT.findall(f"\n{code}"):
        for name in _ITEM.findall(listed):
            yield member_of(source, name) if source else name


def _is_missing_on_windows(dotted: str) -> bool:
    package = dotted.partition(".")[0]
    is_listed = package in calls.POSIX_ONLY_MODULES or package in calls.POSIX_ONLY_PACKAGES
    return is_listed or dotted in calls.POSIX_ONLY_CALLS
