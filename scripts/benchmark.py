"""Measure speed and memory beside other linters, and how the time grows with the input.

Usage: python scripts/benchmark.py [--cache DIR] [--rounds N] [--only NAME]...

The commands of a comparison run in turns, after one run each that warms the file cache. Figures
are medians. It needs Ruff, Bandit and flake8, and Linux or macOS.
"""

import argparse
import gc
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measuring import linter, packages, peers
from measuring.programs import MeasurementError, output_of, require_program, run_script
from measuring.tables import print_table
from tempsafe_lint.checking import own_process
from tempsafe_lint.checking.documents import check_document
from tempsafe_lint.checking.fix_loop import offer_fixes
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import Document
from tempsafe_lint.source.notebooks.document import Notebook

ONNXRUNTIME = "onnxruntime==1.16.0"
CHECK = [*linter.COMMAND, *linter.EVERY_FILE, "--output-format", "concise"]


class Command(NamedTuple):
    words: list
    variables: dict | None = None


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak resident size of the largest process."""

    def __str__(self):
        return f"{self.wall:.3f} s ({self.cpu:.3f} s CPU)"


def cost_of(command, cwd):
    words = [str(word) for word in command.words]
    variables = {**os.environ, **(command.variables or {})}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(words, cwd=cwd, env=variables, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        has_findings = process.returncode == 1 and output.tell()
        if process.returncode and not has_findings:
            errors.seek(0)
            cause = errors.read().decode(errors="replace")
            raise MeasurementError(f"`{' '.join(words)}` failed:\n{cause}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def in_turns(commands, rounds, cwd):
    """The median cost of each command."""
    turns = [[cost_of(command, cwd) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*turns, strict=True)
    ]


def all_packages(options, scratch):
    folders = packages.folders(options)
    commands = [[*CHECK, *folders], [*peers.ruff_command(), "--output-format=concise", *folders]]
    ours, ruff = in_turns([Command(words) for words in commands], options.rounds, scratch)
    work = f"{len(folders)} packages"
    yield f"{work}, against Ruff", ours, ruff, f"{ours.wall / ruff.wall:.2f} times its time"
    yield (
        f"{work}, peak memory of a process",
        f"{ours.megabytes:.0f} MB",
        f"{ruff.megabytes:.0f} MB",
        "",
    )


def one_package(options, scratch):
    folder = packages.folder_of(ONNXRUNTIME, options.cache)
    commands = [Command([*CHECK, folder]), Command([*peers.bandit_command(), folder])]
    ours, bandit = in_turns(commands, options.rounds, scratch)
    speed = f"{bandit.wall / ours.wall:.1f} times as fast"
    yield f"{folder.name}, against Bandit", ours, bandit, speed


def start_up(options, scratch):
    (scratch / "plain.py").write_text("def add(a, b):\n    return a + b\n")
    check = ["-m", "tempsafe_lint", "plain.py"]
    commands = [Command([sys.executable, *check]), Command([sys.executable, "-c", "pass"])]
    ours, python = in_turns(commands, options.rounds * 10, scratch)
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *check], cwd=scratch, capture_output=True, check=True
    )
    libcst = "imported" if b"libcst" in imports.stderr else "not imported"
    result = f"{(ours.wall - python.wall) * 1000:.0f} ms more; LibCST is {libcst}"
    yield "a file with nothing relevant, against `python -c pass`", ours, python, result


def hide_plugin(folder):
    """Make variables under which flake8 does not load the plugin, as if it were not installed.

    Ignoring its codes would still run it. Of two distributions with one name, flake8 takes the
    first that has any flake8 entry point, so this one has a formatter that nothing selects.
    """
    record = folder / "tempsafe_lint-0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: tempsafe-lint\nVersion: 0\n")
    formatter = "unused = flake8.formatting.default:Nothing"
    (record / "entry_points.txt").write_text(f"[flake8.report]\n{formatter}\n")
    return {"PYTHONPATH": str(folder)}


def under_flake8(options, scratch):
    folder = packages.folder_of(ONNXRUNTIME, options.cache)
    flake8 = [require_program("flake8"), "--isolated"]
    commands = [Command([*flake8, folder]), Command([*flake8, folder], hide_plugin(scratch))]
    helps = [output_of([*flake8, "--help"], scratch, env=each.variables) for each in commands]
    if ["--tempsafe-strict" in text for text in helps] != [True, False]:
        raise MeasurementError("cannot run flake8 both with the plugin and without it")
    ours, plain = in_turns(commands, options.rounds, scratch)
    result = f"{ours.wall / plain.wall - 1:+.1%}"
    yield f"flake8 on {folder.name}, against no plugin", ours, plain, result


def functions_source(count):
    """Functions with one leaked descriptor each."""
    function = """
def save_{0}(data):
    descriptor, path = tempfile.mkstemp()
    with open(path, "wb") as file:
        file.write(data)
    return path
"""
    return "import os, tempfile\n" + "".join(map(function.format, range(count)))


def branches_source(count):
    """One function with a leaked descriptor, and 2 ** count ways through it."""
    head = "import tempfile\ndef save(options):\n    descriptor, path = tempfile.mkstemp()\n"
    branch = """\
    if options.step_{0}:
        with open(path, "a") as file:
            file.write("{0}")
"""
    return head + "".join(map(branch.format, range(count))) + "    return path\n"


def imports_source(count):
    """A script that imports what it needs again before each use, as exported notebooks do."""
    step = "import os\nimport tempfile\ndef save_{0}():\n    return tempfile.mkstemp()[1]\n"
    return "".join(map(step.format, range(count)))


STEP = "fd_{0}, path_{0} = tempfile.mkstemp()\nos.remove(path_{0})\n"


def script_source(count):
    return "import os, tempfile\n" + "".join(map(STEP.format, range(count)))


def notebook_source(count):
    sources = ["import os, tempfile", *map(STEP.format, range(count))]
    return json.dumps({"cells": [{"cell_type": "code", "source": text} for text in sources]})


def growth_row(what, count, small, large):
    work = f"{count * 10} {what}, against {count}"
    return work, f"{large:.3f} s CPU", f"{small:.3f} s CPU", f"{large / small:.1f} times the time"


def more_files(options, scratch, count=200):
    """The cost of one file is taken off both sides: start-up would flatter the ratio."""
    commands = []
    for size in (0, count, count * 10):
        folder = scratch / str(size)
        folder.mkdir()
        for number in range(size + 1):
            (folder / f"module_{number}.py").write_text(f"# {number}\n{functions_source(3)}")
        commands.append(Command([*CHECK, "--jobs", "1", folder]))
    base, small, large = in_turns(commands, options.rounds, scratch)
    yield growth_row("files", count, small.cpu - base.cpu, large.cpu - base.cpu)


def larger_project(options, scratch, count=500):
    """One file, and the helper that it imports, among modules that it does not."""
    commands = []
    for size in (count, count * 10):
        package = scratch / str(size) / "app"
        package.mkdir(parents=True)
        (package.parent / "pyproject.toml").touch()
        for number in range(size):
            (package / f"module_{number}.py").write_text(functions_source(3))
        (package / "use.py").write_text("from .module_0 import save_0\ndef f():\n    save_0(b'')\n")
        commands.append(Command([*CHECK, package / "use.py"]))
    small, large = in_turns(commands, options.rounds, scratch)
    yield growth_row("modules round one file", count, small.cpu, large.cpu)


def analysis_time(text):
    gc.collect()
    gc.disable()  # as in a worker
    start = time.process_time()
    document = Notebook(text.encode()) if text.startswith("{") else Document(text)
    checked = offer_fixes(check_document(document, Settings()), Settings())
    codes = {finding.code for finding in checked.reported}
    spent = time.process_time() - start
    gc.enable()
    if codes != {"TMP401"}:
        raise MeasurementError(f"the generated file should give TMP401, but gave {sorted(codes)}")
    return spent


def larger_file(options, _scratch, count=100):
    """Timed in this process, to leave start-up out."""
    own_process.speed_up()
    sources = {
        "functions in a file": functions_source,
        "branches in a function": branches_source,
        "repeated imports": imports_source,
        "findings at module level": script_source,
        "notebook cells": notebook_source,
    }
    for what, source in sources.items():
        texts = source(count), source(count * 10)
        turns = [list(map(analysis_time, texts)) for _ in range(options.rounds + 1)][1:]
        yield growth_row(what, count, *map(statistics.median, zip(*turns, strict=True)))


MEASUREMENTS = {
    "ruff": all_packages,
    "bandit": one_package,
    "start-up": start_up,
    "flake8": under_flake8,
    "more-files": more_files,
    "larger-project": larger_project,
    "larger-file": larger_file,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    packages.add_options(parser)
    parser.add_argument("--rounds", type=int, default=5, help="timed runs of each command")
    parser.add_argument("--only", choices=MEASUREMENTS, action="append", help="measure just this")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not hasattr(os, "wait4"):
        parser.error("this needs Linux or macOS")

    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores\n")
    rows = []
    for name in options.only or MEASUREMENTS:
        print(f"measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            rows += MEASUREMENTS[name](options, Path(scratch))
    print_table(("Work", "tempsafe-lint", "Against", "Result"), rows)


if __name__ == "__main__":
    run_script(main)
