"""The rules of `.gitignore` files, as git applies them."""

import os
import re
from codecs import BOM_UTF8
from itertools import groupby, pairwise
from typing import NamedTuple

from tempsafe_lint.config.matching import any_of
from tempsafe_lint.discovery.wildmatch import translate
from tempsafe_lint.paths import ancestors, is_within, relative_posix

_FOLDER, _FILE, _EITHER = "d/", "f/", "./"
"""What is matched starts with its kind, so that one expression serves for files and folders."""


class _Run(NamedTuple):
    """Neighbouring lines of one sign. Their order does not matter, so one match tries them all."""

    folder: str
    ignores: bool
    names: re.Pattern[str]
    paths: re.Pattern[str]


Rules = tuple[_Run, ...]
"""The rules in force in a folder. The first that matches decides."""


def is_ignored(rules: Rules, path: str, is_folder: bool) -> bool:
    kind = _FOLDER if is_folder else _FILE
    name = _as_bytes(kind + os.path.basename(path))
    for folder, ignores, names, paths in rules:
        if names.fullmatch(name) or paths.fullmatch(_as_bytes(kind + relative_posix(path, folder))):
            return ignores
    return False


def _as_bytes(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode("latin-1")


def enter(folder: str, outer: Rules) -> Rules:
    """The rules in `folder`, given those around it. Each repository starts afresh."""
    if os.path.exists(os.path.join(folder, ".git")):
        outer = _read(os.path.join(_git_folder(folder), "info", "exclude"), folder)
    own = os.path.join(folder, ".gitignore")
    return outer if os.path.islink(own) else _read(own, folder) + outer  # git follows no link here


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


def _git_folder(repository: str) -> str:
    """Where `info/exclude` is. In a worktree or a submodule, `.git` is a file that leads there."""
    folder = os.path.join(repository, ".git")
    if link := _content(folder).removeprefix(b"gitdir: ").rstrip(b"\r\n"):
        folder = os.path.join(repository, os.fsdecode(link))
    common = _content(os.path.join(folder, "commondir")).rstrip(b"\r\n")
    return os.path.join(folder, os.fsdecode(common))


def _content(file: str) -> bytes:
    if not os.path.isfile(file):
        return b""
    try:
        with open(file, "rb") as stream:
            return stream.read()
    except OSError:
        return b""


def _read(file: str, folder: str) -> Rules:
    text = _content(file).removeprefix(BOM_UTF8).decode("latin-1")
    lines = [_trimmed(line.removesuffix("\r")) for line in text.split("\n")]
    patterns = [line for line in reversed(lines) if line and line[0] != "#"]
    runs = []
    for negated, group in groupby(patterns, key=lambda pattern: pattern[0] == "!"):
        names: list[str] = []
        paths: list[str] = []
        for pattern in (pattern.removeprefix("!") for pattern in group):
            glob = pattern.removesuffix("/")
            kind = _FOLDER if pattern.endswith("/") else _EITHER
            (paths if "/" in glob else names).append(kind + translate(glob.removeprefix("/")))
        runs.append(_Run(folder, not negated, any_of(names), any_of(paths)))
    return tuple(runs)


def _trimmed(line: str) -> str:
    """Drop the spaces at the end, but for one that a backslash escapes."""
    text = line.rstrip(" ")
    backslashes = len(text) - len(text.rstrip("\\"))
    return line[: len(text) + backslashes % 2]
