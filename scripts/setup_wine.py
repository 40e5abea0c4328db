"""Set up Windows CPython for the proofs: Wine, the interpreter, and Windows wheels.

Usage: python scripts/setup_wine.py

Everything but Wine itself goes into one folder outside the repository: TEMPSAFE_WINDOWS_DIR, or
else tempsafe-lint/windows in the user's cache. A step that is already done is skipped.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PROJECT = Path(__file__).resolve().parent.parent
PYTHON_VERSION = "3.11"  # the newest for which onnxruntime 1.16.0 has a wheel
WHEELS = [
    "onnxruntime==1.16.0",  # has the quant_pre_process bug
    "onnx==1.14.1",
    "numpy<2",
    "protobuf<5",
    "sympy",
    "h5py",
    "Pillow",
    "pytest",
    "colorama",  # pytest needs it on Windows, but pip reads markers for the machine it runs on
]


class SetupError(Exception):
    """A step cannot be done on this machine."""


def cache_folder():
    if chosen := os.environ.get("TEMPSAFE_WINDOWS_DIR"):
        return Path(chosen).resolve()
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(caches, "tempsafe-lint", "windows")


class Installation:
    """The layout of the cache folder, and how to start the interpreter in it."""

    def __init__(self):
        self.folder = cache_folder()
        self.python = self.folder / "python" / "python.exe"
        self.site = self.folder / "site"
        self.prefix = self.folder / "prefix"
        self.record = self.folder / "requirements.txt"  # written once the wheels are complete

    def command(self):
        return [str(self.python)] if os.name == "nt" else ["wine", str(self.python)]

    def wine_variables(self):
        return {
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # No dialogs that offer Mono, Gecko or a debugger, and no entries in the user's menus.
            # Prefer Microsoft's C runtime, which lies beside python.exe: h5py crashes on Wine's.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;ucrtbase=n,b",
        }


def run(*command, **variables):
    words = [str(word) for word in command]
    print("+", *words, flush=True)
    if subprocess.run(words, env={**os.environ, **variables}).returncode:
        raise SetupError(f"this command failed: {' '.join(words)}")


def install_wine():
    if os.name == "nt" or shutil.which("wine"):
        return
    if not shutil.which("apt-get") or os.geteuid() != 0:
        raise SetupError(
            "wine is not on PATH. Install it, on Debian or Ubuntu with: "
            "sudo apt-get install --no-install-recommends wine wine64"
        )
    run("apt-get", "update", "-qq")
    install = ["apt-get", "install", "-qq", "--no-install-recommends", "wine", "wine64"]
    run(*install, DEBIAN_FRONTEND="noninteractive")


def create_environment(folder, *arguments):
    if not shutil.which("micromamba"):
        raise SetupError("micromamba, which fetches Windows CPython, is not on PATH")
    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
    run(*create, "--prefix", folder, f"python={PYTHON_VERSION}", *arguments)


def install_python(installation):
    if not installation.python.exists():
        create_environment(installation.python.parent, "--platform", "win-64")


def python_for_pip(installation):
    """Pip reads version markers for the Python that runs it, whatever --python-version says."""
    if sys.version.startswith(f"{PYTHON_VERSION}."):
        return sys.executable
    host = installation.folder / "host"
    python = host / ("python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        create_environment(host, "pip")
    return python


def requirements():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    return [*WHEELS, *project["project"]["dependencies"]]


def install_wheels(installation):
    wanted = requirements()
    listing = "".join(f"{requirement}\n" for requirement in wanted)
    if installation.record.exists() and installation.record.read_text() == listing:
        return
    installation.record.unlink(missing_ok=True)
    if installation.site.exists():
        shutil.rmtree(installation.site)
    pip = [python_for_pip(installation), "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
    for_windows = ["--platform", "win_amd64", "--python-version", PYTHON_VERSION]
    run(*pip, *for_windows, "--only-binary", ":all:", "--target", installation.site, *wanted)
    installation.record.write_text(listing)


def check_start(installation):
    """Start the interpreter once, which also makes Wine create its prefix."""
    started = subprocess.run(
        [*installation.command(), "-c", "import sys; print(sys.platform)"],
        env={**os.environ, **installation.wine_variables()},
        input="",
        capture_output=True,
        text=True,
        errors="replace",
    )
    if started.stdout.strip() != "win32":
        raise SetupError(f"{installation.python} does not start:\n{started.stderr}")


def main():
    installation = Installation()
    try:
        install_wine()
        installation.folder.mkdir(parents=True, exist_ok=True)
        install_python(installation)
        install_wheels(installation)
        check_start(installation)
    except (SetupError, OSError) as error:
        sys.exit(f"setup_wine: {error}")
    print(f"Windows CPython {PYTHON_VERSION} is ready in {installation.folder}")


if __name__ == "__main__":
    main()
