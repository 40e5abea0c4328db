"""Run Python on Windows CPython: natively on Windows, under Wine elsewhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.setup_wine import PROJECT, Installation

NATIVE = os.name == "nt"

# Found at import, because tests point HOME at scratch folders.
INSTALLATION = Installation()


def why_unavailable():
    """Say why there is no Windows CPython, or return None when there is one."""
    if NATIVE:
        return None
    if not shutil.which("wine"):
        return "wine is not installed"
    if not INSTALLATION.record.exists():
        return f"it is not set up in {INSTALLATION.folder}"
    return None


def unavailable(reason):
    """Skip the calling test, or fail it when TEMPSAFE_REQUIRE_WINDOWS=1."""
    message = f"needs Windows CPython, but {reason}; run `python scripts/setup_wine.py`"
    if os.environ.get("TEMPSAFE_REQUIRE_WINDOWS") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def require():
    if reason := why_unavailable():
        unavailable(reason)


def windows_path(path):
    """Spell `path` as Windows CPython sees it. Wine shows the whole file system as drive Z."""
    absolute = str(Path(path).resolve())
    return absolute if NATIVE else "Z:" + absolute.replace("/", "\\")


def run(*arguments, cwd, import_from=(), env=None, stdin=b"", timeout=300):
    """Run `python *arguments` and return the completed process, with its output as bytes.

    Arguments that are `Path` objects are translated. Modules are found in the folders of
    `import_from`, then in this project, then among the Windows wheels. Under Wine the temp and
    home directories lie in Wine's prefix; a script that needs them elsewhere sets them itself.
    """
    require()
    command, folders = [sys.executable], [*import_from, PROJECT]
    if INSTALLATION.record.exists():
        command, folders = INSTALLATION.command(), [*folders, INSTALLATION.site]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    variables = {
        **inherited,
        **INSTALLATION.wine_variables(),
        "LC_ALL": "C.UTF-8",  # Wine reads file names in the locale's encoding
        "PYTHONPATH": ";".join(map(windows_path, folders)),
        **(env or {}),
    }
    variables.pop("TMPDIR", None)  # Debian's Wine would look for its server there
    words = [windows_path(word) if isinstance(word, Path) else word for word in arguments]
    # All three streams must be pipes: with a file or the null device, Python dies of WinError 6.
    return subprocess.run(
        [*command, *words],
        cwd=cwd,
        env=variables,
        input=stdin,
        capture_output=True,
        timeout=timeout,
    )
