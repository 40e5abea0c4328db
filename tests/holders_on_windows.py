"""Run the trials of one package's holders on Windows, in the working directory.

Usage: python -m tests.holders_on_windows PACKAGE

The outcomes go to outcomes.json: whether the folder could not be removed, or why that is not known.
"""

import gc
import json
import os
import shutil
import sys
import traceback
from pathlib import Path

import pytest

from tests.holder_trials import TRIALS, attempt, surroundings

# Access denied, a sharing violation, and Wine's answer for a folder with a mapped file in it.
IN_USE = (5, 32, 145)


def refuses_removal(folder):
    try:
        shutil.rmtree(folder)
    except OSError as error:
        if error.winerror not in IN_USE:
            raise
        return True
    return False


def outcome(row, name, work):
    (folder := work / "held").mkdir(parents=True)
    os.chdir(work)
    try:
        _kept = attempt(row, name, folder)
        return {"is_held": refuses_removal(folder)}
    except pytest.skip.Exception as reason:
        return {"skipped": str(reason)}
    except Exception:
        return {"error": traceback.format_exc()}


def main(package):
    scratch = Path.cwd()
    os.environ.update(surroundings(scratch))
    gc.disable()  # a cycle that happens to be collected must not pass for a release
    outcomes = {
        f"{row.call}-{name}": outcome(row, name, scratch / str(number))
        for number, (row, name) in enumerate(TRIALS)
        if row.call.partition(".")[0] == package
    }
    (scratch / "outcomes.json").write_text(json.dumps(outcomes))
    os._exit(0)  # some of the holders that were left open have threads


if __name__ == "__main__":
    main(sys.argv[1])
