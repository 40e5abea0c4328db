"""Generate short sequences of file operations, and perform them.

Usage: python -m tests.runtime.sequences MODULE

This performs each sequence of a generated MODULE, and prints as JSON where each one raised. Every
path lies in a new temp directory.
"""

import contextlib
import json
import mmap
import os
import random
import runpy
import shutil
import stat
import sys
import tempfile
import traceback
from pathlib import Path

HEADER = """\
import os, shutil
from tests.runtime.sequences import Scene
"""
FILES = ("a", "b", "d/a", "d/sub/a")
FOLDERS = ("d", "d/sub", "e")
NEW = ("n", "d/n", "e/n")

# In a step, F is a file, D a directory, and N a name that may be new.
PREPARATIONS = (
    "s.keep(open({F}, 'rb'))",
    "s.keep(open({F}, 'r+b'))",
    "s.keep(open({N}, 'ab'))",
    "s.keep(os.fdopen(os.open({F}, os.O_RDONLY)))",
    "s.map({F})",
    "s.map({F}, writable=True)",
    "s.keep(os.scandir({D}))",
    "s.self_deleting({D})",
    "s.nameless({D})",
    "s.close_one()",
    "os.chmod({F}, 0o444)",
    "os.chmod({F}, 0o644)",
    "os.link({F}, {N})",
    "os.chdir({D})",
    "os.chdir(s.root)",
)
ACTIONS = (
    "os.remove({F})",
    "os.rmdir({D})",
    "shutil.rmtree({D})",
    "shutil.rmtree({D}, onerror=s.clear_flag)",
    "s.clean_up({D})",
    "os.rename({F}, {N})",
    "os.rename({F}, {F})",
    "os.rename({D}, {N})",
    "os.rename({D}, {D})",
    "os.replace({F}, {N})",
    "os.replace({F}, {F})",
    "os.replace({D}, {D})",
    "s.path({F}).rename({F})",
    "s.path({F}).replace({F})",
    "shutil.move({F}, {F})",
    "shutil.move({F}, {N})",
    "shutil.move({D}, {N})",
    "shutil.copyfile({F}, {F})",
    "s.path({F}).write_bytes(b'new')",
    "s.path({F}).read_bytes()",
    "os.truncate({F}, 1)",
)


class Scene(contextlib.ExitStack):
    """A small tree in a temp directory, and what a sequence holds open."""

    path = Path

    def __enter__(self):
        super().__enter__()
        self.owner = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.root = self.enter_context(self.owner)
        self.callback(os.chdir, os.getcwd())
        self.held, self.made = [], {}
        self.callback(self.close_all)
        for name in FOLDERS:
            os.mkdir(self[name])
        for name in FILES:
            Path(self[name]).write_bytes(b"data")
        return self

    def __getitem__(self, name):
        return self.made.get(name) or os.path.join(self.root, *name.split("/"))

    def keep(self, holder):
        self.held.append(holder)

    def close_one(self):
        with contextlib.suppress(FileNotFoundError):  # a self-deleting file that has been moved
            self.held.pop(0).close()

    def close_all(self):
        while self.held:
            self.close_one()

    def map(self, path, writable=False):
        with open(path, "r+b" if writable else "rb") as file:
            access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
            self.keep(mmap.mmap(file.fileno(), 0, access=access))

    def self_deleting(self, folder):
        file = tempfile.NamedTemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        self.keep(file)
        file.write(b"data")
        self.made[f"temp{len(self.made)}"] = file.name

    def nameless(self, folder):
        self.keep(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115

    def clean_up(self, folder):
        """Remove a directory as `TemporaryDirectory` does."""
        os.listdir(folder)
        tempfile.TemporaryDirectory._rmtree(folder)

    @staticmethod
    def clear_flag(function, path, error):
        os.chmod(path, stat.S_IRWXU)
        function(path)


def _step(random, templates, scene, used):
    """Fill a template. Names that are already in play are likelier, so that steps meet."""
    names = [*FILES, *FOLDERS, *NEW, *scene.made]
    kinds = {
        "F": [name for name in names if os.path.isfile(scene[name])],
        "D": [name for name in names if os.path.isdir(scene[name])],
        "N": [name for name in NEW if not os.path.exists(scene[name])],
    }
    step, chosen = random.choice(templates), []
    while "{" in step:
        kind = step[step.index("{") + 1]
        choices = [name for name in kinds[kind] if name not in chosen]
        weights = [4 if name in used or name in scene.made else 1 for name in choices]
        chosen += random.choices(choices, weights)
        step = step.replace(f"{{{kind}}}", f"s[{chosen[-1]!r}]", 1)
    return step, chosen


def _is_portable(step, paths):
    """Leave out what means something else on Linux, or works there only for root."""
    if len(paths) == 2 and all(map(os.path.exists, paths)) and os.path.samefile(*paths):
        return False  # two links to one file
    if step.startswith("shutil.move") and not os.path.isdir(os.path.dirname(paths[1])):
        return False  # it would make the directories
    writes = any(word in step for word in ("'r+b'", "writ", "copyfile", "truncate"))
    return not writes or bool(os.stat(paths[-1]).st_mode & stat.S_IWUSR)


def _add_step(random, templates, scene, used):
    """Try steps on Linux until one works. Give it, and whether it has moved a file onto another."""
    for _ in range(20):
        with contextlib.suppress(OSError, ValueError, IndexError):
            step, names = _step(random, templates, scene, used)
            paths = [scene[name] for name in names]
            if _is_portable(step, paths):
                copies = step.startswith("shutil.move") and os.path.exists(paths[1])
                exec(step, {"os": os, "shutil": shutil, "s": scene})
                used.update(names, (name.rpartition("/")[0] for name in names))
                return step, copies
    return "pass", False


def _sequence(random):
    plan = [PREPARATIONS] * random.randint(1, 3)
    plan += [*random.choices([PREPARATIONS, ACTIONS], [1, 3], k=random.randint(1, 4)), ACTIONS]
    used = set()
    with Scene() as scene:
        for templates in plan:
            step, copies = _add_step(random, templates, scene, used)
            yield step
            if copies:  # Windows writes into the old file, so the two sides part here
                return


def generate(seed, count):
    """Give the source of a module with `count` different tests."""
    chance, sequences = random.Random(seed), {}
    while len(sequences) < count:
        sequences.setdefault("".join(f"        {step}\n" for step in _sequence(chance)))
    tests = (
        f"\ndef test_{number}():\n    with Scene() as s:\n{steps}"
        for number, steps in enumerate(sequences)
    )
    return HEADER + "".join(tests)


def perform(module):
    """Give the line and the error of each sequence that raises."""
    raised = {}
    for name, test in runpy.run_path(module).items():
        if name.startswith("test_"):
            try:
                test()
            except (OSError, RecursionError) as error:
                frames = traceback.extract_tb(error.__traceback__)
                line = next(frame.lineno for frame in frames if frame.name == name)
                raised[name] = line, f"{type(error).__name__}: {error}"
    return raised


if __name__ == "__main__":
    tempfile.tempdir = os.getcwd()
    sys.setrecursionlimit(80)  # before Python 3.11.8, TemporaryDirectory may retry without end
    print(json.dumps(perform(sys.argv[1])))
