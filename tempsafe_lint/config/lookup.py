"""Which configuration governs a folder, and what it means for a file there."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from tempsafe_lint.codes import WINDOWS_CODES
from tempsafe_lint.config.globs import Globs
from tempsafe_lint.config.metadata import SETUP_FILES, Metadata, read_setup_files
from tempsafe_lint.config.options import PLATFORMS, Options
from tempsafe_lint.config.pyproject import Pyproject
from tempsafe_lint.config.selection import ALL_CODES, choose, matching
from tempsafe_lint.paths import ancestors
from tempsafe_lint.settings import Settings

RUFF_FILES = ("ruff.toml", ".ruff.toml")
PROJECT_FILES = frozenset({"pyproject.toml", *SETUP_FILES, *RUFF_FILES})

_T = TypeVar("_T")


def _first(*choices: _T | None, default: _T) -> _T:
    return next((choice for choice in choices if choice is not None), default)


def _folders(patterns: tuple[str, ...], root: str) -> Iterator[str]:
    for pattern in patterns:
        from glob import glob

        found = sorted(glob(pattern, root_dir=root)) if pattern != os.curdir else [pattern]
        yield from (os.path.normpath(os.path.join(root, name)) for name in found)


class Configuration:
    """The command line's choices, over a settings table, over the project's metadata."""

    def __init__(self, command: Options, table: Options, metadata: Metadata) -> None:
        self.table = table
        self.metadata = metadata
        self.unsafe_fixes = _first(command.unsafe_fixes, table.unsafe_fixes, default=False)
        self.respect_gitignore = _first(
            command.respect_gitignore, table.respect_gitignore, default=True
        )
        self.baseline = command.baseline or table.baseline
        self.declares_platforms = bool(table.platforms or metadata.platforms)
        self.platforms = table.platforms or metadata.platforms or PLATFORMS
        excluding = table if command.exclude is None else command
        self.exclude = excluding.exclude
        """None while the default exclusions apply."""
        self.extend_exclude = table.extend_exclude + command.extend_exclude
        patterns = [(source.extend_exclude, source.root) for source in (table, command)]
        patterns.append((excluding.exclude or (), excluding.root))
        self.exclusions = [Globs(globs, root) for globs, root in patterns if globs]

        codes = ALL_CODES
        for source in (table, command):
            codes = choose(codes, source.select, source.extend_select, source.ignore)
        called_safe = choose(frozenset(), None, table.extend_safe_fixes, table.extend_unsafe_fixes)
        strict = table.strict if command.strict is None else command.strict
        versions = command.target_version, table.target_version, metadata.target_version
        self.settings = Settings(
            codes=codes if "windows" in self.platforms else codes - WINDOWS_CODES,
            strict=strict is True,
            strict_codes=matching(strict if isinstance(strict, tuple) else ()),
            min_severity=command.min_severity or table.min_severity or Settings().min_severity,
            target_version=_first(*versions, default=Settings().target_version),
            target_is_set=bool(command.target_version or table.target_version),
            report_unused_noqa=_first(
                command.wants_unused_noqa, table.wants_unused_noqa, default=False
            ),
            library=table.library,
            unfixable=matching(_first(command.unfixable, table.unfixable, default=())),
            safe_fixes=called_safe,
            unsafe_fixes=matching(table.extend_unsafe_fixes) - called_safe,
            line_length=metadata.line_length,
            src=tuple(_folders(table.src, table.root)),
        )

    @cached_property
    def _per_file_ignores(self) -> list[tuple[Globs, bool, frozenset[str]]]:
        return [
            (Globs([glob.removeprefix("!")], self.table.root), glob[:1] == "!", matching(prefixes))
            for glob, prefixes in self.table.per_file_ignores
        ]

    def settings_for(self, path: str) -> Settings:
        settings = self.settings._replace(path=path)
        for globs, negated, codes in self._per_file_ignores:
            if globs.match(path) != negated:
                settings = settings._replace(codes=settings.codes - codes)
        return settings


class Lookup:
    """Finds each folder's configuration: the nearest table of ours, and the nearest metadata."""

    def __init__(self, command: Options, file: str | None = None, isolated: bool = False) -> None:
        self.command = command
        self._isolated = isolated
        self._table, self._metadata = None, None
        if file is not None:
            named = Pyproject(file, named=True)
            self._table, self._metadata = named.options(command.root), named.metadata()
        self._outermost = Configuration(
            command, self._table or Options(command.root), self._metadata or Metadata()
        )
        self._known: dict[str, Configuration] = {}
        self.warnings = {*command.warnings(), *self._outermost.table.warnings()}
        """About the settings that have been read so far."""

    def for_folder(self, folder: str) -> Configuration:
        if folder not in self._known:
            configuration = self._outermost
            for step in reversed(ancestors(folder)):
                if step not in self._known:
                    self._known[step] = self.enter(step, configuration)
                configuration = self._known[step]
        return self._known[folder]

    def for_file(self, path: str) -> Configuration:
        return self.for_folder(os.path.dirname(path))

    def enter(self, folder: str, outer: Configuration) -> Configuration:
        """The configuration of `folder`, given that of the folder around it."""
        if self._isolated:
            return outer
        table, metadata, line_length = None, read_setup_files(folder), None
        file = os.path.join(folder, "pyproject.toml")
        if os.path.isfile(file):
            found = Pyproject(file)
            table = self._table or found.options(folder)
            self.warnings.update(table.warnings() if table else ())
            if declared := found.metadata():
                metadata = declared.over(metadata) if metadata else declared
            line_length = found.line_length()
        for name in RUFF_FILES:
            if os.path.isfile(file := os.path.join(folder, name)):
                line_length = Pyproject(file).line_length() or line_length
        if line_length:
            metadata = (metadata or outer.metadata)._replace(line_length=line_length)
        if not table and not metadata:
            return outer
        return Configuration(
            self.command, table or outer.table, self._metadata or metadata or outer.metadata
        )
