"""Which file an import names: the roots of a project, and the packages below them."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from tempsafe_lint.paths import ancestors, is_within

_MOST_NAMES = 20_000
INIT = "__init__.py"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_TEST_FOLDER = re.compile(r"(?i)(?:\w+_|unit)?tests?|tests?_suite|testsuite")
_TEST_FILE = re.compile(r"(?i)(?:conftest|tests?|test_.*|.*_tests?)\.py")
_SIDE_FOLDER = re.compile(r"\.?(?:tools?|scripts|misc|docs?|bench\w*|ci|github|dev)")


class Target(NamedTuple):
    """A module's file, and the names that are then looked up in it."""

    path: str
    names: tuple[str, ...]


class Layout:
    """Finds modules from the place of the file that imports them. `src` lists further roots."""

    def __init__(self, src: tuple[str, ...] = ()) -> None:
        self._src = src
        self._entries: dict[str, dict[str, bool]] = {}
        self._tops: dict[str, str | None] = {}
        self._roots: dict[str, list[str]] = {}
        self._starts: dict[tuple[str, str], list[str]] = {}
        self._ancestors = lru_cache(_MOST_NAMES)(ancestors)
        self.find = lru_cache(_MOST_NAMES)(self._find)

    def _find(self, dotted: str, folder: str) -> Target | None:
        """Find the longest start of a dotted name that is a module, for a file in `folder`."""
        source, _, last = dotted.rpartition(".")
        if last and source.strip(".") and (found := self.find(source, folder)):
            package, _, file = found.path.rpartition(os.sep)
            inner = self._listing(package) if file == INIT and not found.names else {}
            if last not in inner and f"{last}.py" not in inner:
                return Target(found.path, (*found.names, last))
        names = dotted.lstrip(".")
        parts = names.split(".") if names else []
        if dots := len(dotted) - len(names):
            packages = self._ancestors(folder)[dots - 1 : dots]
            top = self._top(folder)
            starts = [package for package in packages if not top or is_within(package, top)]
        else:
            starts = self._roots_with(parts[0], folder)
        for start in starts:
            if found := self._descend(start, parts, is_a_package=bool(dots)):
                return found
        return None

    def has(self, dotted: str, folder: str) -> bool:
        """Whether a dotted name starts in the project."""
        return dotted[0] == "." or bool(self._roots_with(dotted.partition(".")[0], folder))

    def conftests(self, path: str) -> Iterator[str]:
        """Yield the files whose fixtures pytest gives to a test file, nearest first."""
        for folder in self._up_to_the_top(os.path.dirname(path)):
            conftest = os.path.join(folder, "conftest.py")
            if "conftest.py" in self._listing(folder) and conftest != path:
                yield conftest

    def packages_of(self, path: str) -> list[str]:
        """List the `__init__.py` files that run when a module is imported."""
        above = self._up_to_the_top(os.path.dirname(path))
        packages = takewhile(lambda folder: INIT in self._listing(folder), above)
        return [os.path.join(folder, INIT) for folder in packages]

    def is_a_side_script(self, path: str) -> bool:
        """Whether a file lies among the maintainers' own tools, which are no part of a package."""
        above = self._up_to_the_top(os.path.dirname(path))
        return (
            len(above) > 1
            and bool(_SIDE_FOLDER.fullmatch(os.path.basename(above[-2])))
            and not self.packages_of(path)
        )

    def is_a_test_file(self, path: str) -> bool:
        folder, name = os.path.split(path)
        inside = map(os.path.basename, self._up_to_the_top(folder)[:-1])
        return bool(_TEST_FILE.fullmatch(name)) or any(map(_TEST_FOLDER.fullmatch, inside))

    def listed(self) -> dict[str, frozenset[str]]:
        """Give each folder that has been looked into, with what could be imported from it."""
        return {folder: self.importable(folder) for folder in self._entries}

    def importable(self, folder: str) -> frozenset[str]:
        return frozenset(
            name
            for name, is_a_folder in self._listing(folder).items()
            if (name.isidentifier() if is_a_folder else name.endswith(".py"))
        ) - {"__pycache__"}

    def _descend(self, folder: str, parts: list[str], *, is_a_package: bool) -> Target | None:
        for position, part in enumerate(parts):
            entries, inner = self._listing(folder), folder + os.sep + part
            is_a_module = entries.get(f"{part}.py") is False
            if entries.get(part) and not (is_a_module and INIT not in self._listing(inner)):
                folder, is_a_package = inner, True
            elif is_a_module:
                return Target(f"{inner}.py", tuple(parts[position + 1 :]))
            else:
                break
        else:
            position = len(parts)
        has_code = is_a_package and INIT in self._listing(folder)
        return Target(folder + os.sep + INIT, tuple(parts[position:])) if has_code else None

    def _roots_with(self, name: str, folder: str) -> list[str]:
        """List the roots that have a module or a folder of this name."""
        if (name, folder) not in self._starts:
            roots = [] if name in sys.stdlib_module_names else self._roots_for(folder)
            if roots and f"{os.sep}{name}{os.sep}" in folder + os.sep:  # a namespace package
                around = (up for up in ancestors(folder) if os.path.basename(up) == name)
                above = map(os.path.dirname, around)
                roots = [*roots, *(root for root in above if INIT not in self._listing(root))]
            self._starts[name, folder] = [
                root
                for root in dict.fromkeys(roots)
                if self._listing(root).get(name) or f"{name}.py" in self._listing(root)
            ]
        return self._starts[name, folder]

    def _roots_for(self, folder: str) -> list[str]:
        """List the folders that are no packages, from a file's own up, and their `src` folders."""
        if folder not in self._roots:
            plain = [up for up in self._up_to_the_top(folder) if INIT not in self._listing(up)]
            sources = [os.path.join(up, "src") for up in plain if self._listing(up).get("src")]
            self._roots[folder] = [*plain[:1], *self._src, *plain[1:], *sources]
        return self._roots[folder]

    def _up_to_the_top(self, folder: str) -> list[str]:
        steps, top = ancestors(folder), self._top(folder)
        if top:
            return steps[: steps.index(top) + 1]
        count = next((n for n, up in enumerate(steps) if INIT not in self._listing(up)), 0) + 1
        return steps[: count + bool(_TEST_FOLDER.fullmatch(os.path.basename(steps[count - 1])))]

    def _top(self, folder: str) -> str | None:
        """Give the repository around a folder, or else the outermost folder with a project file."""
        if folder not in self._tops:
            above = os.path.dirname(folder)
            if os.path.exists(os.path.join(folder, ".git")):
                self._tops[folder] = folder
            else:
                files = (os.path.join(folder, name) for name in _PROJECT_FILES)
                outer = self._top(above) if above != folder else None
                self._tops[folder] = outer or (folder if any(map(os.path.isfile, files)) else None)
        return self._tops[folder]

    def _listing(self, folder: str) -> dict[str, bool]:
        """Say of each entry whether it is a folder. Links that lead out are left out."""
        if folder not in self._entries:
            entries = self._entries[folder] = {}
            links = []
            try:
                with os.scandir(folder) as listing:
                    for entry in listing:
                        if entry.is_symlink():
                            links.append(entry)
                        else:
                            entries[entry.name] = entry.is_dir()
            except (OSError, ValueError):
                pass  # nothing is known of it then
            for link in links:
                top = os.path.realpath(self._up_to_the_top(folder)[-1])
                if is_within(os.path.realpath(link.path), top):
                    entries[link.name] = os.path.isdir(link.path)
        return self._entries[folder]
