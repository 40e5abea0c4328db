"""Install the lowest declared version of each dependency, and run the tests that use them.

Usage: .venv/bin/python scripts/check_lowest.py [PYTHON]

PYTHON makes the environment. Only 3.10 needs tomli, so the default is a 3.10 if one is found.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.requirements import Requirement

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PROJECT = Path(__file__).resolve().parent.parent
TESTS = "tests/front_ends/test_dependencies.py"
FOR_DEVELOPERS = ("test", "lint")


def lowest_versions():
    """Pin what users install, what builds the project, and pytest, which runs our plugin."""
    content = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = content["project"]["optional-dependencies"]
    lines = content["build-system"]["requires"] + content["project"]["dependencies"]
    lines += [line for name in extras if name not in FOR_DEVELOPERS for line in extras[name]]
    lines += [line for line in extras["test"] if Requirement(line).name == "pytest"]
    pins = []
    for requirement in map(Requirement, lines):
        floors = [one.version for one in requirement.specifier if one.operator in (">=", "==")]
        if not floors:
            sys.exit(f"pyproject.toml: {requirement.name} has no lowest version")
        pins.append(f"{requirement.name}=={floors[0]}")
    return pins


def oldest_python():
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = [*sorted(pyenv.glob("versions/3.10.*/bin/python")), shutil.which("python3.10")]
    return found[0] or sys.executable


def main(python=None):
    pins, python = lowest_versions(), python or oldest_python()
    print(f"{python} with {' '.join(pins)}", flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inside = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        # A copy, because setuptools leaves its build folder beside the source.
        shutil.copytree(PROJECT / "tempsafe_lint", folder / "source" / "tempsafe_lint")
        for file in ("pyproject.toml", "README.md"):
            shutil.copy(PROJECT / file, folder / "source")
        install = [sys.executable, "-m", "pip", "--python", inside, "install", "--quiet"]
        for command in (
            [python, "-m", "venv", "--without-pip", folder / "venv"],
            [*install, "--no-compile", "wheel", *pins],
            [*install, "--no-build-isolation", "--no-deps", folder / "source"],
            [inside, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", TESTS],
        ):
            if status := subprocess.run(command, cwd=PROJECT).returncode:
                sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
