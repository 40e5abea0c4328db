"""Programs that fail on Windows CPython work there after their fixes, and still work here."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from check_fix_safety import read_programs
from tempsafe_lint.library.holders import HOLDERS
from tests import windows
from tests.annotations import FIXTURES
from tests.linting import SAFE, UNSAFE, Linted, lint
from tests.stage.batch import write_files

ZEROS = "Path(path).write_bytes(bytes(4096))"
ARRAY = "numpy.save(path, numpy.zeros(4096))"
ZIP = "zipfile.ZipFile(path, 'w').close()"
SOUND = "casekit.save_wave(path)"
TREE = "Path(path).write_text('<a><b/><b/></a>')"

# For each package that has a Windows build here: what makes the file, and what holds it.
HOLDING = {
    "open": ("pass", "open(path, 'w')"),
    "bz2": ("pass", "bz2.open(path, 'w')"),
    "gzip": ("pass", "gzip.open(path, 'w')"),
    "lzma": ("pass", "lzma.open(path, 'w')"),
    "h5py": ("pass", "h5py.File(path, 'w')"),
    "fileinput": (ZEROS, "fileinput.FileInput(path); for line in holder: break"),
    "mailbox": ("pass", "mailbox.mbox(path)"),
    "wave": (SOUND, "wave.open(path)"),
    "xml": (TREE, "xml.etree.ElementTree.iterparse(path); next(holder)"),
    "logging": ("pass", "logging.FileHandler(path)"),
    "mmap": (f"{ZEROS}; fd = os.open(path, os.O_RDWR)", "mmap.mmap(fd, 0); os.close(fd)"),
    "numpy": (ARRAY, "numpy.load(path, mmap_mode='r'); part = holder[:2]"),
    "numpy.memmap": (ZEROS, "numpy.memmap(path)"),
    "onnxruntime": ("casekit.save_onnx(path)", "onnxruntime.InferenceSession(path, providers=CPU)"),
    "PIL": ("PIL.Image.new('L', (4, 4)).save(path, 'PNG')", "PIL.Image.open(path)"),
    "sqlite3": ("pass", "sqlite3.connect(path); holder.execute('create table t (c)')"),
    "tarfile": ("pass", "tarfile.open(path, 'w')"),
    "zipfile": (ZIP, "zipfile.ZipFile(path)"),
}
MAY_RAISE = ("mailbox", "wave")  # their `close()` may, so their fixes are unsafe
REMOVALS = {
    "block": "with tempfile.TemporaryDirectory() as folder:\n{inner}",
    "rmtree": "folder = tempfile.mkdtemp()\n{plain}\nshutil.rmtree(folder)",
}
IMPORTS = (
    "import bz2, gzip, logging, lzma, mmap, os, shutil, sqlite3, tarfile, tempfile, zipfile\n"
    "import fileinput, mailbox, wave, xml.etree.ElementTree\n"
    "from pathlib import Path\n"
    "import casekit, h5py, numpy, onnxruntime, PIL.Image\n"
    "CPU = ['CPUExecutionProvider']\n"
)
RUN_EACH = """
import gc, json, os, runpy, sys, tempfile
gc.disable()
home, errors = os.getcwd(), {}
for name in sys.argv[1:]:
    os.makedirs(work := os.path.join(home, name[:-3], "temp"))
    tempfile.tempdir = work
    os.chdir(os.path.dirname(work))
    try:
        runpy.run_path(os.path.join(home, name))
    except Exception as error:
        errors[name] = repr(error)
    os.chdir(home)
print(json.dumps(errors), flush=True)
os._exit(0)
"""


def indented(text):
    return "".join(f"    {line}\n" for line in text.split("\n") if line)


def holding_program(prepare, hold, removal):
    body = f"path = os.path.join(folder, 'file.npy')\n{prepare}\nholder = {hold}\nprint('held')"
    body = body.replace("; ", "\n")
    function = indented(removal.format(inner=indented(body), plain=body))
    return f"{IMPORTS}def main():\n{function}main()\n"


PROGRAMS = read_programs(FIXTURES / "cures") | {
    f"{kind}_{way}.py": holding_program(*HOLDING[kind], removal)
    for kind in HOLDING
    for way, removal in REMOVALS.items()
}


@functools.cache
def fixed():
    safe = lint({n: text for n, text in PROGRAMS.items() if not n.startswith(MAY_RAISE)}, *SAFE)
    unsafe = lint({n: text for n, text in PROGRAMS.items() if n.startswith(MAY_RAISE)}, *UNSAFE)
    return Linted(safe.texts | unsafe.texts, safe.findings + unsafe.findings)


@functools.cache
def errors(is_fixed, on_windows):
    texts = fixed().texts if is_fixed else PROGRAMS
    with tempfile.TemporaryDirectory() as name:
        write_files(Path(name), {**texts, "casekit.py": (FIXTURES / "casekit.py").read_text()})
        arguments = ["-c", RUN_EACH, *texts]
        if on_windows:
            done = windows.run(*arguments, cwd=name, import_from=[Path(name)])
        else:
            variables = {"HOME": name, "TMPDIR": name, "PYTHONPATH": name}
            done = subprocess.run(
                [sys.executable, *arguments], cwd=name, env=variables, capture_output=True
            )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("name", PROGRAMS)
def test_fix_cures_it_on_windows(name):
    assert name in errors(is_fixed=False, on_windows=True)
    assert [found for found in fixed().findings if found.file == name] == []
    assert errors(is_fixed=True, on_windows=True).get(name) is None, fixed().texts[name]


@pytest.mark.skipif(windows.NATIVE, reason="needs Linux or macOS")
@pytest.mark.parametrize("is_fixed", [False, True])
def test_programs_work_elsewhere(is_fixed):
    assert errors(is_fixed, on_windows=False) == {}


def test_every_holder_that_can_run_there_has_a_program():
    left_out = {
        "dbm",  # that of Windows CPython 3.11 keeps no file open
        "shelve",  # it uses `dbm`
        "ctypes",  # a loaded library has no release, and so no fix
        "compression",  # it needs Python 3.14
    }
    available = {*sys.stdlib_module_names, "h5py", "numpy", "onnxruntime", "PIL"} - left_out
    assert {row.call.partition(".")[0] for row in HOLDERS} & available <= set(HOLDING)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("is_fixed", [False, True])
def test_unsafe_fix_removes_a_real_repository_on_windows(tmp_path, is_fixed):
    """The repository is made by this machine's git, since Wine has none."""
    write_files(tmp_path, {"checkout/a.txt": "x"})
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for command in (["git", "init", "--quiet"], ["git", "add", "a.txt"]):
        subprocess.run(command, cwd=tmp_path / "checkout", env=variables, check=True)
    texts = {"drop.py": "import shutil\n\nshutil.rmtree('checkout/.git')\n"}
    write_files(tmp_path, lint(texts, *UNSAFE).texts if is_fixed else texts)
    done = windows.run("drop.py", cwd=tmp_path)
    assert (b"PermissionError: [WinError 5]" in done.stderr) != is_fixed, done.stderr
    assert (tmp_path / "checkout/.git").exists() != is_fixed
