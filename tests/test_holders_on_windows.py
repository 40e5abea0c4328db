"""Prove the rows of the holders table on Windows CPython, by removing the folder around the file.

These run only when TEMPSAFE_HOLDER_WHEELS names a folder of Windows wheels. A library that is
neither there nor among the wheels of scripts/setup_wine.py is skipped.
"""

import functools
import json
import os
import tempfile
from pathlib import Path

import pytest

from tests import windows
from tests.holder_trials import TRIALS, each_trial

WHEELS = os.environ.get("TEMPSAFE_HOLDER_WHEELS")

pytestmark = pytest.mark.skipif(not WHEELS, reason="TEMPSAFE_HOLDER_WHEELS is not set")


@functools.cache
def run_trials(package):
    """Give the finished process and its outcomes. Each package has a process of its own."""
    with tempfile.TemporaryDirectory() as name:
        done = windows.run(
            *("-m", "tests.holders_on_windows", package),
            cwd=name,
            import_from=[Path(WHEELS)],
            env={"KMP_AFFINITY": "disabled"},  # Wine lacks the NUMA calls of torch's OpenMP
        )
        outcomes = Path(name, "outcomes.json")
        return done, json.loads(outcomes.read_text()) if outcomes.exists() else None


@each_trial()
def test_blocks_removal_exactly_when_the_row_says_so(row, name):
    done, outcomes = run_trials(row.call.partition(".")[0])
    assert outcomes, (done.returncode, done.stderr.decode(errors="replace"))
    outcome = outcomes[f"{row.call}-{name}"]
    if "skipped" in outcome:
        pytest.skip(outcome["skipped"])
    assert "error" not in outcome, outcome["error"]
    assert outcome["is_held"] == TRIALS[row, name].is_held
