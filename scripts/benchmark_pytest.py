"""Measure what `pytest --tempsafe` adds to three real test suites.

Usage: python scripts/benchmark_pytest.py FOLDER [--python PYTHON] [--rounds N] [--logs FOLDER]

FOLDER holds checkouts or unpacked source distributions named dulwich*, joblib* and mkdocs*.
PYTHON needs tempsafe-lint and what their tests import; docs/pytest.md has the commands. Each
suite is copied to a scratch folder, which is also its home and temp directory, and runs in turns
without the plugin and with it. Tests that use the network are left out.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DULWICH_TOPICS = (
    "bitmap commit_graph config file gc hooks ignore index midx object_store pack reflog refs "
    "reftable repository stash worktree"
)
JOBLIB_TOPICS = "backports disk memmapping memory numpy_pickle numpy_pickle_compat store_backends"
SUITES = {
    "dulwich": [f"tests/test_{topic}.py" for topic in DULWICH_TOPICS.split()],
    "joblib": [
        *(f"joblib/test/test_{topic}.py" for topic in JOBLIB_TOPICS.split()),
        *("-k", "not socket"),
    ],
    "mkdocs": [
        *("mkdocs/tests", "-o", "python_files=*_tests.py"),
        "--ignore=mkdocs/tests/livereload_tests.py",
    ],
}
PLAIN_OUTPUT = ["-q", "--tb=short", "--color=no", "-p", "no:cacheprovider"]
SWITCHES = {"without": ["-p", "no:tempsafe"], "with": ["--tempsafe"]}


class Run(NamedTuple):
    wall: float
    cpu: float
    output: str


def children_cpu():
    times = os.times()
    return times.children_user + times.children_system


def run_pytest(python, project, arguments):
    with tempfile.TemporaryDirectory(dir=project.parent) as home:
        environment = {**os.environ, "HOME": home, "TMPDIR": home}
        command = [python, "-m", "pytest", *PLAIN_OUTPUT, *arguments]
        wall, cpu = time.perf_counter(), children_cpu()
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
        run = Run(time.perf_counter() - wall, children_cpu() - cpu, done.stdout)
    if done.returncode not in (0, 1) or " passed" not in run.output:
        sys.exit(f"pytest did not run the tests of {project.name}:\n{done.stdout}{done.stderr}")
    return run


def measure(python, source, arguments, rounds):
    runs = {switch: [] for switch in SWITCHES}
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(source, Path(scratch, source.name), symlinks=True))
        run_pytest(python, project, arguments)  # compiles the modules and warms the caches
        for number in range(rounds):
            for switch in sorted(SWITCHES, reverse=number % 2 == 0):
                runs[switch].append(run_pytest(python, project, [*arguments, *SWITCHES[switch]]))
    return runs


def report(name, runs):
    print(name)
    for switch, series in runs.items():
        outcome = re.sub(r" in [\d.]+s.*", "", series[-1].output.splitlines()[-1]).strip("= ")
        print(f"  {switch}: {outcome}")
    for clock in ("wall", "cpu"):
        off, on = ([getattr(run, clock) for run in runs[switch]] for switch in SWITCHES)
        added = [after / before - 1 for before, after in zip(off, on, strict=True)]
        print(
            f"  {clock}: {statistics.median(off):.2f} s without, {statistics.median(on):.2f} s "
            f"with; adds {statistics.median(added):+.1%} ({min(added):+.1%} to {max(added):+.1%})",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where the three projects are")
    parser.add_argument("--python", default=sys.executable, help="the interpreter for the suites")
    parser.add_argument("--rounds", type=int, default=5, help="pairs of runs for each suite")
    parser.add_argument("--only", choices=SUITES, action="append", help="measure just this suite")
    parser.add_argument("--logs", type=Path, help="keep pytest's last output in this folder")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (python := shutil.which(options.python)):
        parser.error(f"cannot run {options.python}")
    for name in options.only or SUITES:
        sources = sorted(path for path in options.folder.glob(f"{name}*") if path.is_dir())
        if not sources:
            parser.error(f"{options.folder} has no folder named {name}*")
        runs = measure(os.path.abspath(python), sources[-1], SUITES[name], options.rounds)
        report(sources[-1].name, runs)
        if options.logs:
            options.logs.mkdir(parents=True, exist_ok=True)
            for switch, series in runs.items():
                (options.logs / f"{name}-{switch}.txt").write_text(series[-1].output, "utf-8")


if __name__ == "__main__":
    main()
