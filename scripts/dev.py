"""Set up .venv if need be, and run the example, the tests or the static checks in it.

Usage: python scripts/dev.py example|test|lint [ARGUMENT...]
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
VENV = PROJECT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
EXTRAS = {"example": "", "test": "[test,lint]", "lint": "[test,lint]"}
COMMANDS = {
    "example": [
        ["tempsafe-lint", "--exit-zero", "examples/convert.py"],
        ["tempsafe-lint", "--exit-zero", "--diff", "examples/convert.py"],
    ],
    "test": [["pytest"]],
    "lint": [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        ["tempsafe-lint"],
    ],
}


def install(extras):
    """Install the project, unless this very pyproject.toml has been installed with these extras."""
    wanted = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + extras.encode())
    record = VENV / f"installed-{wanted.hexdigest()[:16]}"
    if record.exists():
        return
    create, pip = [sys.executable, "-m", "venv", VENV], [PYTHON, "-m", "pip"]
    if subprocess.run(create, capture_output=True).returncode:  # Debian splits off ensurepip
        subprocess.run([*create, "--without-pip"], check=True)
        pip = [sys.executable, "-m", "pip", "--python", PYTHON]
    subprocess.run([*pip, "install", "--quiet", "--editable", f"{PROJECT}{extras}"], check=True)
    record.touch()


def main(task="", *arguments):
    if task not in COMMANDS:
        sys.exit(__doc__)
    try:
        install(EXTRAS[task])
    except subprocess.CalledProcessError as error:
        sys.exit(f"could not set up {VENV}: {error}")
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    for program, *words in COMMANDS[task]:
        done = subprocess.run(
            [PROGRAMS / program, *words, *arguments], cwd=PROJECT, env=environment
        )
        if done.returncode:
            sys.exit(done.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
