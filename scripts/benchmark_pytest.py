"""Measure the CPU time that `pytest --tempsafe` adds to real test suites.

Usage: python scripts/benchmark_pytest.py FOLDER [--python PYTHON] [--rounds N] [--logs FOLDER]

FOLDER holds unpacked source distributions of diskcache, dulwich, mkdocs and Whoosh. PYTHON needs
tempsafe-lint and what their tests import; docs/pytest.md has the commands. Tests that use the
network are left out.

A machine's speed drifts by more than the plugin costs. So the run with the plugin and the run
without it start together and take turns on one core, each in a scratch copy of the project with
its own home and temp directory.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

DULWICH_NETWORK = (
    "cli compat porcelain test_aiohttp.py test_bundle_uri.py test_client.py test_cloud_gcs.py "
    "test_dumb.py test_lfs*.py test_signature.py"
)
DULWICH_STORAGE = (
    "bitmap commit_graph config file gc hooks ignore index midx object_store pack reflog refs "
    "reftable repository stash worktree"
)
DISKCACHE_TOPICS = "core deque fanout index recipes"
SUITES = {
    "dulwich": ["tests", *(f"--ignore-glob=tests/{name}" for name in DULWICH_NETWORK.split())],
    "mkdocs": [
        *("mkdocs/tests", "-o", "python_files=*_tests.py"),
        "--ignore=mkdocs/tests/livereload_tests.py",
    ],
    "diskcache": [f"tests/test_{topic}.py" for topic in DISKCACHE_TOPICS.split()],
    # pytest no longer reads the section that Whoosh has in its setup.cfg.
    "Whoosh": ["tests", "-c", os.devnull, "--rootdir=."],
    "dulwich-storage": [f"tests/test_{topic}.py" for topic in DULWICH_STORAGE.split()],
}
PLAIN_OUTPUT = ["-q", "--tb=short", "--color=no", "-p", "no:cacheprovider"]
SWITCHES = {"without": ["-p", "no:tempsafe"], "with": ["--tempsafe"]}


class Run(NamedTuple):
    cpu: float
    """User and system seconds, with those of the tests' child processes."""
    output: str


def run_pytest(python, project, arguments):
    # Compiling the tests in every run would flatter the plugin.
    variables = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": str(project / "src")}
    with tempfile.TemporaryDirectory(dir=project.parent) as home:
        with subprocess.Popen(
            [python, "-m", "pytest", *PLAIN_OUTPUT, *arguments],
            cwd=project,
            env={**os.environ, **variables, "HOME": home, "TMPDIR": home},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as child:
            output = child.stdout.read().decode(errors="replace")
            _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1) or not outcome(output):
            sys.exit(f"pytest did not run the tests in {project}:\n{output[-3000:]}")
    return Run(usage.ru_utime + usage.ru_stime, output)


def outcome(output):
    summary = re.search(r"^(.*\d+ passed.*) in [\d.]+s", output, re.MULTILINE)
    return summary and summary[1].strip("= ")


def measure(python, source, arguments, rounds):
    """Return the runs for each switch."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(SWITCHES)) as pool:
        for switch in SWITCHES:
            shutil.copytree(source, Path(scratch, switch), symlinks=True)

        def run(switch):
            return run_pytest(python, Path(scratch, switch), [*arguments, *SWITCHES[switch]])

        pairs = [list(pool.map(run, SWITCHES)) for _ in range(1 + rounds)]
    # The first pair compiles the modules and warms the caches.
    return dict(zip(SWITCHES, zip(*pairs[1:], strict=True), strict=True))


def report(name, runs):
    print(name)
    for switch, series in runs.items():
        print(f"  {switch}: {outcome(series[-1].output)}")
    off, on = ([run.cpu for run in runs[switch]] for switch in SWITCHES)
    added = [after / before - 1 for before, after in zip(off, on, strict=True)]
    print(
        f"  CPU: {statistics.median(off):.2f} s without, {statistics.median(on):.2f} s with; "
        f"adds {statistics.median(added):+.1%} ({min(added):+.1%} to {max(added):+.1%})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where the projects are")
    parser.add_argument("--python", default=sys.executable, help="the interpreter for the suites")
    parser.add_argument("--rounds", type=int, default=5, help="pairs of runs for each suite")
    parser.add_argument("--only", choices=SUITES, action="append", help="measure just this suite")
    parser.add_argument("--logs", type=Path, help="keep pytest's last output in this folder")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (python := shutil.which(options.python)):
        parser.error(f"cannot run {options.python}")
    if not hasattr(os, "sched_setaffinity"):
        parser.error("keeping both runs on one core needs Linux")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for name in options.only or SUITES:
        pattern = name.partition("-")[0] + "*"
        sources = sorted(path for path in options.folder.glob(pattern) if path.is_dir())
        if not sources:
            parser.error(f"{options.folder} has no folder named {pattern}")
        runs = measure(os.path.abspath(python), sources[-1], SUITES[name], options.rounds)
        report(f"{name} ({sources[-1].name})", runs)
        if options.logs:
            options.logs.mkdir(parents=True, exist_ok=True)
            for switch, series in runs.items():
                (options.logs / f"{name}-{switch}.txt").write_text(series[-1].output, "utf-8")


if __name__ == "__main__":
    main()
