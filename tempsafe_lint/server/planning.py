"""From an open file to its job: the command's settings, exclusions and baseline."""

import os

from tempsafe_lint.checking import baseline
from tempsafe_lint.config.lookup import PROJECT_FILES, Lookup
from tempsafe_lint.config.options import Options
from tempsafe_lint.discovery.exclusions import ENVIRONMENT_MARKERS, is_within_excluded
from tempsafe_lint.errors import UsageError
from tempsafe_lint.paths import ancestors
from tempsafe_lint.project.files import Stamp, stamp_of
from tempsafe_lint.server.jobs import Job

Plan = Job | str | None
"""A job, or what is wrong with the settings, or None for a file that is excluded."""

_MARKERS = (".git", "__init__.py", *ENVIRONMENT_MARKERS)
"""Their presence decides where a project starts, or whether a folder is excluded."""


class Planner:
    """Its arguments are those of the command line."""

    def __init__(self, command: Options, file: str | None, isolated: bool, no_baseline: bool):
        self._command, self._isolated, self._no_baseline = command, isolated, no_baseline
        self._file = file and os.path.abspath(file)
        self._lookup: Lookup | None = Lookup(command, self._file, isolated)
        self._plans: dict[str, Plan] = {}
        self._baselines: dict[str, dict[str, list[baseline.Entry]]] = {}
        self._stamps: dict[str, Stamp] = {self._file: stamp_of(self._file)} if self._file else {}
        self._markers: dict[str, bool] = {}
        self._run = 0

    def plan(self, path: str, text: str) -> Plan:
        """Plan the check of a text. One with no path has the settings of the working directory."""
        if path not in self._plans:
            try:
                self._plans[path] = self._read(path)
            except (UsageError, OSError) as error:
                self._plans[path] = str(error)
        plan = self._plans[path]
        return plan._replace(text=text) if isinstance(plan, Job) else plan

    def notice_changes(self) -> None:
        """Start afresh if a file that has had a say has been written, made or removed."""
        if any(stamp_of(file) != old for file, old in self._stamps.items()) or any(
            os.path.exists(marker) != old for marker, old in self._markers.items()
        ):
            self._lookup, self._plans, self._baselines = None, {}, {}
            self._stamps, self._markers = {}, {}
            self._run += 1

    def _read(self, path: str) -> Job | None:
        place = path or os.path.abspath("-")
        for folder in ancestors(os.path.dirname(place)):
            for name in PROJECT_FILES:
                self._watch(os.path.join(folder, name))
            for marker in (os.path.join(folder, name) for name in _MARKERS):
                self._markers.setdefault(marker, os.path.exists(marker))
        if self._file:
            self._watch(self._file)
        self._lookup = self._lookup or Lookup(self._command, self._file, self._isolated)
        if path and is_within_excluded(path, self._lookup):
            return None
        configuration = self._lookup.for_file(place)
        settings = configuration.settings_for(place)._replace(path=path, run=self._run)
        return Job("", settings, self._old_findings(place, configuration.baseline))

    def _old_findings(self, path: str, file: str | None) -> tuple[baseline.Entry, ...]:
        if file is None or self._no_baseline:
            return ()
        if file not in self._baselines:
            self._watch(file)
            self._baselines[file] = baseline.load(file)
        return tuple(self._baselines[file].get(path, ()))

    def _watch(self, file: str) -> None:
        self._stamps.setdefault(file, stamp_of(file))
