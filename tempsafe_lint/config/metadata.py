"""What a project says of the Pythons and the systems that it supports."""

import os
import re
from typing import NamedTuple

from tempsafe_lint.config.options import PLATFORMS
from tempsafe_lint.settings import OLDEST_TARGET
from tempsafe_lint.source.required_python import oldest_python

SETUP_FILES = ("setup.cfg", "setup.py")

_CLASSIFIERS = {
    "OS Independent": PLATFORMS,
    "Microsoft": ("windows",),
    "MacOS": ("macos",),
    "POSIX": ("linux",),
    "Unix": ("linux",),
}
_SYSTEMS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
}
_OTHER_VARIABLE = r"(?:python_|implementation_|platform_(?!system))\w+"
_OPERATOR, _QUOTED = r"\s*(?:[<>=!~]+|not\s+in|in)\s*", r"""(?:"[^"]*"|'[^']*')"""
_OTHER_COMPARISON = f"{_OTHER_VARIABLE}{_OPERATOR}{_QUOTED}|{_QUOTED}{_OPERATOR}{_OTHER_VARIABLE}"
"""One that is not about the system. It is taken to hold, whatever machine the linter runs on."""
_NOT_WINDOWS = {
    **dict.fromkeys(("linux", "unix", "posix", "freebsd", "netbsd", "openbsd", "solaris"), "linux"),
    **dict.fromkeys(("mac", "macos", "macosx", "osx", "darwin"), "macos"),
}
_PLATFORMS_FIELD = r"""(?m)\bplatforms *= *(\[[^]]*\]|\([^)]*\)|["'].*|.*(?:\n[ \t]+[^\n=]+$)*)"""
_PYTHON_REQUIRES = r"""python_requires["']?\s*[=:]\s*["']?([<>=~!][^"'#\n]*)"""


class Metadata(NamedTuple):
    target_version: tuple[int, int] | None = None
    platforms: tuple[str, ...] | None = None
    line_length: int | None = None

    def over(self, other: "Metadata") -> "Metadata":
        """Take from `other` what this does not say."""
        return Metadata(
            self.target_version or other.target_version, self.platforms or other.platforms
        )


def read_metadata(required_python: str, classifiers: str) -> Metadata:
    if not required_python:
        return Metadata(_oldest_listed(classifiers), _platforms(classifiers))
    oldest = oldest_python(required_python) or _oldest_listed(classifiers) or OLDEST_TARGET
    return Metadata(oldest, _platforms(classifiers))


def read_setup_files(folder: str) -> Metadata | None:
    """Find the values that a folder's setup files spell out. `setup.py` is never run."""
    text = "\n".join(_without_comments(os.path.join(folder, name)) for name in SETUP_FILES)
    required = re.search(_PYTHON_REQUIRES, text) if text.strip() else None
    found = read_metadata(required[1] if required else "", text)
    found = found._replace(platforms=found.platforms or _listed_platforms(text))
    return found if any(found) else None


def _without_comments(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, encoding="utf-8", errors="replace") as stream:
            return "".join(line for line in stream if not line.lstrip().startswith("#"))
    except OSError:
        return ""  # it only gives defaults


def _oldest_listed(classifiers: str) -> tuple[int, int] | None:
    listed = re.findall(r"Programming Language :: Python :: (\d+)\.(\d+)", classifiers)
    versions = [(int(major), int(minor)) for major, minor in listed]
    return max(OLDEST_TARGET, min(versions)) if versions else None


def _platforms(classifiers: str) -> tuple[str, ...] | None:
    systems = re.findall(r"Operating System :: (\w+(?: \w+)*)", classifiers)
    named = {platform for system in systems for platform in _CLASSIFIERS.get(system, ())}
    return tuple(sorted(named)) or None


def _listed_platforms(setup: str) -> tuple[str, ...] | None:
    """Read setuptools' `platforms`, which is free text. One word that is not known voids it."""
    listed = " ".join(re.findall(_PLATFORMS_FIELD, setup))
    said = set(re.findall(r"[a-z]+", listed.lower())) - {"os", "x", "gnu", "and"}
    if not said <= _NOT_WINDOWS.keys():
        return None
    return tuple(sorted({_NOT_WINDOWS[word] for word in said})) or None


def platforms_of_markers(environments: object) -> tuple[str, ...] | None:
    """Give the platforms on which any of uv's `environments`, PEP 508 markers, can hold."""
    markers = [environments] if isinstance(environments, str) else environments
    if not isinstance(markers, list) or not any(name in str(markers) for name in _SYSTEMS["linux"]):
        return None
    from packaging.markers import Marker

    try:
        parsed = [Marker(re.sub(_OTHER_COMPARISON, "os_name != ''", str(m))) for m in markers]
        found = [name for name, on in _SYSTEMS.items() if any(m.evaluate(on) for m in parsed)]
    except (ValueError, KeyError):  # not a marker, or one that cannot be evaluated
        return None
    return tuple(found) or None
