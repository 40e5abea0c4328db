"""Find and run the programs that a measurement needs."""

import os
import shutil
import subprocess
import sys
import sysconfig


class MeasurementError(Exception):
    """A figure cannot be had. The message says why."""


def find_program(name):
    """Look beside this Python first, so that its environment need not be activated."""
    return shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)


def require_program(name):
    if not (program := find_program(name)):
        raise MeasurementError(f"{name} is not installed: pip install {name}")
    return program


def output_of(command, cwd=None, exit_codes=(0, 1), env=None):
    """Run a program for its output. Linters exit with 1 when they have findings."""
    words = [str(word) for word in command]
    variables = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
    done = subprocess.run(
        words, cwd=cwd, env=variables, capture_output=True, encoding="utf-8", errors="replace"
    )
    # Python exits with 1 too, when it cannot start the program or the program crashes.
    if done.returncode not in exit_codes or (done.returncode and not done.stdout):
        raise MeasurementError(f"`{' '.join(words)}` exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def run_script(main):
    """Exit with what `main` returns, or with 2 and a message when it could not measure."""
    try:
        sys.exit(main())
    except (MeasurementError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
