"""From the command line to a job for each file."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import cached_property

from tempsafe_lint.checking import baseline
from tempsafe_lint.cli import console
from tempsafe_lint.cli.arguments import STDIN
from tempsafe_lint.cli.jobs import Job, Outcome
from tempsafe_lint.config.lookup import Configuration, Lookup
from tempsafe_lint.config.selection import ALL_CODES, choose
from tempsafe_lint.discovery.exclusions import is_within_excluded
from tempsafe_lint.discovery.walk import discover
from tempsafe_lint.paths import is_within
from tempsafe_lint.severity import NOTE


class Plan:
    def __init__(self, arguments: Namespace, lookup: Lookup) -> None:
        self._arguments = arguments
        self._lookup = lookup
        self._baselines: dict[str, dict[str, list[baseline.Entry]]] = {}
        self.own_rows: set[str] = set()
        """The names in the rows of the settings that apply to any file."""
        self._expected: dict[str, int] = {}
        self.stdin = None
        self.paths: list[str] = []
        self.undeclared: set[str] = set()
        """The files whose project does not say on which platforms it runs."""
        self.missing: list[str] = []
        if arguments.paths == [STDIN]:
            self.stdin = sys.stdin.buffer.read() if sys.stdin else b""
            self.paths.append(os.path.abspath(arguments.stdin_filename or STDIN))
            return
        for path in arguments.paths:
            if os.path.lexists(path):
                self.paths.append(os.path.abspath(path))
            else:
                self.missing.append(path)

    def jobs(self) -> Iterator[Job]:
        force_exclude = self._arguments.force_exclude
        if self.stdin is None:
            for path, configuration in discover(self.paths, self._lookup, force_exclude):
                yield self._job(path, configuration)
        elif not (force_exclude and is_within_excluded(self.paths[0], self._lookup)):
            yield self._job(self.paths[0], self._lookup.for_file(self.paths[0]))

    def chosen_codes(self) -> frozenset[str]:
        """The codes that the command line has not switched off."""
        command = self._lookup.command
        return choose(ALL_CODES, command.select, command.extend_select, command.ignore)

    def unmatched_entries(self, outcomes: list[Outcome]) -> int:
        """Count the baselines' entries that match nothing in the paths that were checked.

        A file without an outcome has no findings, and neither has one that is gone.
        """
        counts = self._expected | {outcome.report.path: outcome.unmatched for outcome in outcomes}
        for entries in self._baselines.values():
            for path in entries.keys() - counts.keys():
                if any(is_within(path, top) for top in self.paths) and not os.path.lexists(path):
                    counts[path] = len(entries[path])
        return sum(counts.values())

    def _job(self, path: str, configuration: Configuration) -> Job:
        settings = configuration.settings_for(path)
        self.own_rows.update(settings.library.calls)
        if not configuration.declares_platforms:
            self.undeclared.add(path)
        if self._arguments.write_baseline:  # or a higher level would drop the others' entries
            settings = settings._replace(min_severity=NOTE)
        has_a_place = self.stdin is None or self._arguments.stdin_filename
        if old := self._old_findings(path, configuration.baseline):
            self._expected[path] = baseline.count_expected(old, settings)
        return Job(
            path,
            settings if has_a_place else settings._replace(path=""),
            self._arguments.fix or self._arguments.diff,
            configuration.unsafe_fixes,
            old,
            self.stdin,
            self._shows_fixes,
        )

    @cached_property
    def _shows_fixes(self) -> bool:
        """The formats without fixes still count them in a last line, on a terminal."""
        arguments = self._arguments
        is_watched = console.is_terminal(sys.stdout) or console.is_terminal(sys.stderr)
        return (
            arguments.statistics
            or is_watched
            or arguments.output_format in ("full", "json", "sarif")
        )

    def _old_findings(self, path: str, file: str | None) -> tuple[baseline.Entry, ...]:
        if file is None or self._arguments.no_baseline or self._arguments.write_baseline:
            return ()
        if file not in self._baselines:
            self._baselines[file] = baseline.load(file)
        return tuple(self._baselines[file].get(path, ()))
