"""The verdict of `pytest --tempsafe` on Linux is what happens on Windows CPython."""

import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests import windows
from tests.annotations import FIXTURES, definitions
from tests.linting import fixture_texts
from tests.stage.batch import Job, perform, write_files
from tests.test_proofs import HARMS, RUNNABLE, WINDOWS, harmful_codes, is_about, jobs, platforms

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="compares Linux with Wine")

CASES = Path(__file__).with_name("cases.txt")
MANUAL = FIXTURES.parent / "docs" / "pytest.md"
REFUSAL = "|".join(
    [
        *(HARMS[code] for code in ("TMP201", "TMP203", "TMP204")),
        r"raised FileExistsError: \[WinError 183\]",
        r"raised OSError: \[Errno 22\]",
    ]
)

# One test for each run of the plan, in the scene and behind the guard that the proofs use.
STAGED_TESTS = """
import json, os
from pathlib import Path
from unittest import mock

import pytest

from tests.stage.__main__ import attempt, load
from tests.stage.guard import Guard
from tests.stage.scene import Scene

SCRATCH = Path(__file__).parent
PLAN = json.loads((SCRATCH / "plan.json").read_text())
GUARD = Guard()
for file in {run["file"] for run in PLAN}:
    load(SCRATCH / file)

@pytest.mark.parametrize("number", range(len(PLAN)))
def test_run(number):
    run, scene = PLAN[number], Scene(SCRATCH / str(number))
    with mock.patch.dict(os.environ), GUARD.confine([SCRATCH], run["recorded"]):
        scene.enter()
        _, harms = attempt(run, SCRATCH / run["file"], scene)
    if run["file"] == "runtime.py":  # the proofs check what the fixtures do on Linux
        assert harms == []
"""


def subjects():
    """Give each definition's name, with the definition and its runs."""
    for found in RUNNABLE:
        if WINDOWS in platforms(found) and is_about(found, ("TMP2", "WINDOWS")):
            yield found.id, (found, jobs(found))
    for found in definitions(CASES):
        yield f"runtime.{found.name}", (found, [Job("runtime.py", f"{found.name}()")])


SUBJECTS = dict(subjects())
JOBS = [job for _, runs in SUBJECTS.values() for job in runs]


def texts():
    return {**fixture_texts(), "runtime.py": CASES.read_text(encoding="utf-8")}


@functools.cache
def outcomes_on_windows():
    return perform(texts(), JOBS, on_windows=True)


@functools.cache
def failures_under_the_plugin():
    """Give pytest's failure text for each job; it is empty for one that passed."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        plan = json.dumps([job._asdict() for job in JOBS])
        write_files(scratch, {**texts(), "plan.json": plan, "test_staged.py": STAGED_TESTS})
        variables = {
            **dict.fromkeys(["HOME", "TMPDIR"], str(scratch)),
            "PYTHONPATH": os.pathsep.join(map(str, [FIXTURES, FIXTURES.parent])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_ADDOPTS": "",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "ORT_DISABLE_TELEMETRY": "1",
        }
        options = ["-p", "tempsafe_lint.pytest_plugin", "--tempsafe", "--junitxml=report.xml"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *options, "test_staged.py"],
            cwd=scratch,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout + done.stderr
        assert "tempsafe could not check" not in done.stdout
        tests = ElementTree.parse(scratch / "report.xml").iter("testcase")
    return {job: "".join(test.itertext()) for job, test in zip(JOBS, tests, strict=True)}


def codes_from_the_plugin(job):
    failure = failures_under_the_plugin()[job]
    assert not failure or failure.startswith("TMP2"), "it fails on Linux by itself"
    return set(re.findall(r"^TMP\d+", failure, re.MULTILINE))


def is_refused_on_windows(job):
    errors = [harm for harm in outcomes_on_windows()[job].harms if harm.startswith("raised")]
    assert all(re.match(REFUSAL, error) for error in errors), f"another reason: {errors}"
    return bool(errors)


@functools.cache
def documented_exceptions():
    """Read the manual's table: for each definition, whether the plugin is the one that fails."""
    rows = re.findall(r"^\| (`.+`) \| (fails|passes) \| .+ \|$", MANUAL.read_text("utf-8"), re.M)
    return {name: verdict == "fails" for row, verdict in rows for name in re.findall(r"\w+", row)}


def exception_for(name):
    return documented_exceptions().get(name.rpartition(".")[2])


@pytest.mark.parametrize("name", SUBJECTS)
def test_verdict_is_that_of_windows(name):
    windows.require()
    for job in SUBJECTS[name][1]:
        verdicts = bool(codes_from_the_plugin(job)), is_refused_on_windows(job)
        fails = exception_for(name)
        expected = (verdicts[1],) * 2 if fails is None else (fails, not fails)
        assert verdicts == expected, (failures_under_the_plugin()[job], outcomes_on_windows()[job])


@pytest.mark.parametrize("name", [name for name in SUBJECTS if exception_for(name) is None])
def test_code_is_the_expected_one(name):
    definition, runs = SUBJECTS[name]
    reported = set().union(*map(codes_from_the_plugin, runs))
    allowed = harmful_codes(definition)
    if "TMP401" in allowed:  # a leaked descriptor holds its file
        allowed |= {"TMP203"}
    assert {code for code in definition.expectation.codes if code.startswith("TMP2")} <= reported
    assert reported <= allowed


def test_each_documented_exception_is_a_definition():
    assert documented_exceptions()
    assert set(documented_exceptions()) <= {found.name for found, _ in SUBJECTS.values()}
