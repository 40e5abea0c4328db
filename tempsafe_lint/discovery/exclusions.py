"""What the settings, or the defaults, leave out."""

import os

from tempsafe_lint.config.lookup import Configuration, Lookup
from tempsafe_lint.paths import ancestors, is_within

_TOOLS = ".bzr .git .git-rewrite .hg .ipynb_checkpoints .pants.d .svn .vscode node_modules"
_CACHES = ".mypy_cache .pytest_cache .pytype .ruff_cache __pycache__"
_ENVIRONMENTS = ".direnv .eggs .nox .pixi .pyenv .tox .venv __pypackages__ site-packages venv"
_BUILT = "_build buck-out dist"
_VENDORED = "3rdparty _vendor _vendored third-party third_party thirdparty vendor vendored"

DEFAULT_FOLDERS = frozenset(f"{_TOOLS} {_CACHES} {_ENVIRONMENTS} {_BUILT} {_VENDORED}".split())
ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})
"""What shows a folder to be a virtual environment, whatever its name."""


def is_excluded(path: str, is_folder: bool, configuration: Configuration) -> bool:
    """Whether the configuration of the folder around `path` leaves it out."""
    if is_folder and configuration.exclude is None:
        name = os.path.basename(path)
        if name in DEFAULT_FOLDERS or (name == "build" and not _in_package(path)):
            return True
    return any(globs.match(path) for globs in configuration.exclusions)


def is_within_excluded(path: str, lookup: Lookup) -> bool:
    """Whether a walk from the top of the project would have left out a path that was named."""
    above = ancestors(os.path.dirname(path))
    projects = [
        folder for folder in above if os.path.isfile(os.path.join(folder, "pyproject.toml"))
    ]
    tops = [os.getcwd(), *projects[:1]]
    folders = [f for f in above if any(is_within(os.path.dirname(f), top) for top in tops)]
    # From the outside in, so that the settings of an excluded folder are never read.
    for folder in reversed(folders):
        if is_excluded(folder, True, lookup.for_file(folder)) or _is_environment(folder):
            return True
    return is_excluded(path, os.path.isdir(path), lookup.for_file(path))


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in ENVIRONMENT_MARKERS)


def _in_package(folder: str) -> bool:
    around = (folder, os.path.dirname(folder))
    return any(os.path.exists(os.path.join(place, "__init__.py")) for place in around)
