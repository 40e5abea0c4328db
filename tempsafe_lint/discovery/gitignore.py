"""The rules of `.gitignore` files, as git applies them."""

import os
import re
from itertools import groupby, pairwise
from typing import NamedTuple

from tempsafe_lint.config.globs import any_of, translate
from tempsafe_lint.paths import ancestors, is_within, relative_posix


class _Run(NamedTuple):
    """Neighbouring lines of one sign. Their order does not matter, so one match tries them all."""

    folder: str
    ignores: bool
    names: re.Pattern[str]
    paths: re.Pattern[str]


Rules = tuple[_Run, ...]
"""The rules in force in a folder. The first that matches decides."""


def is_ignored(rules: Rules, path: str, is_folder: bool) -> bool:
    suffix = "/" if is_folder else ""
    name = os.path.basename(path) + suffix
    for folder, ignores, names, paths in rules:
        if names.fullmatch(name) or paths.fullmatch(relative_posix(path, folder) + suffix):
            return ignores
    return False


def enter(folder: str, outer: Rules) -> Rules:
    """The rules in `folder`, given those around it. Each repository starts afresh."""
    if os.path.exists(os.path.join(folder, ".git")):
        outer = _read(os.path.join(folder, ".git", "info", "exclude"), folder)
    return _read(os.path.join(folder, ".gitignore"), folder) + outer


def around(folder: str) -> Rules:
    """The rules from above a named folder: from its repository, or else the working directory.

    A folder that they ignore as a whole was asked for all the same, so there they end.
    """
    steps = ancestors(folder)
    top = next((step for step in steps if os.path.exists(os.path.join(step, ".git"))), os.getcwd())
    steps = [step for step in reversed(steps) if is_within(step, top)]
    rules: Rules = ()
    for outer, inner in pairwise(steps):
        rules = enter(outer, rules)
        if is_ignored(rules, inner, is_folder=True):
            rules = ()
    return rules


def _read(file: str, folder: str) -> Rules:
    if not os.path.isfile(file):
        return ()
    try:
        with open(file, encoding="utf-8-sig", errors="surrogateescape") as stream:
            lines = [re.sub(r"(?<!\\) +$", "", line.rstrip("\n")) for line in stream]
    except OSError:
        return ()
    patterns = [line for line in reversed(lines) if line.strip("!/") and line[0] != "#"]
    runs = []
    for negated, group in groupby(patterns, key=lambda pattern: pattern[0] == "!"):
        names: list[str] = []
        paths: list[str] = []
        for pattern in (pattern.removeprefix("!") for pattern in group):
            glob = pattern.removesuffix("/")
            ending = "/" if pattern.endswith("/") else "/?"
            expression = f"{translate(glob.removeprefix('/'), git=True)}(?<!/){ending}"
            (paths if "/" in glob else names).append(expression)
        runs.append(_Run(folder, not negated, any_of(names), any_of(paths)))
    return tuple(runs)
