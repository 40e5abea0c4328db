"""What an analysis has read of the project, so that a change to it can be noticed."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tempsafe_lint.project.files import Stamp, stamp_of
from tempsafe_lint.project.gate import gate_for
from tempsafe_lint.project.layout import Layout
from tempsafe_lint.settings import Settings


class Inputs(NamedTuple):
    files: dict[str, Stamp]
    folders: dict[str, frozenset[str]]
    """With the names that could be imported from each."""

    def joined(self, later: "Inputs") -> "Inputs":
        """Where both have read the same, keep the earlier state."""
        return Inputs({**later.files, **self.files}, {**later.folders, **self.folders})


NO_INPUTS = Inputs({}, {})


def inputs_of(settings: Settings) -> Inputs:
    """Give all that this process has read under these settings, for other files too."""
    inputs = NO_INPUTS
    for strict in {settings.strict, True}:  # some codes may have had a strict run of their own
        files = gate_for(settings._replace(strict=strict)).files
        inputs = inputs.joined(Inputs(files.stamps, files.layout.listed()))
    return inputs


def have_changed(several: Iterable[Inputs]) -> list[bool]:
    """Compare each with the disk, where every file and folder is looked at once."""
    stamp, importable = cache(stamp_of), cache(Layout().importable)
    return [
        any(stamp(path) != old for path, old in inputs.files.items())
        or any(importable(folder) != old for folder, old in inputs.folders.items())
        for inputs in several
    ]
