"""The pinned packages: download them once to a cache outside the repository, and check them."""

import os
import re
import sys
import tempfile
import zipfile
from pathlib import Path

from measuring import linter
from measuring.programs import MeasurementError, output_of
from measuring.tables import CORPUS

PYTHON_VERSIONS = ("3.11", "3.13")  # old releases have no wheel for 3.13, new ones none for 3.11
POSIX_ONLY = {"ansible-core"}


def add_options(parser):
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(caches, "tempsafe-lint"),
        metavar="DIR",
        help="packages are kept in DIR/packages/NAME-VERSION (default: %(default)s)",
    )
    parser.add_argument(
        "--packages",
        type=Path,
        default=CORPUS / "packages.txt",
        metavar="FILE",
        help="a list of NAME==VERSION lines (default: corpus/packages.txt)",
    )


def read_pins(path):
    pins = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if pin := line.partition("#")[0].strip():
            if not re.fullmatch(r"\w[\w.-]*==\w[\w.+!]*", pin):
                raise MeasurementError(f"{path}:{number}: expected NAME==VERSION, not `{pin}`")
            pins.append(pin)
    return pins


def folders(options):
    """The folder of each listed package."""
    return [folder_of(pin, options.cache) for pin in read_pins(options.packages)]


def folder_of(pin, cache):
    folder = cache.resolve() / "packages" / pin.replace("==", "-")
    if not folder.is_dir():
        print(f"downloading {pin}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            unpacked = Path(scratch, "unpacked")
            unpacked.mkdir()
            with zipfile.ZipFile(_download(pin, Path(scratch))) as wheel:
                wheel.extractall(unpacked, [n for n in wheel.namelist() if n.endswith(".py")])
            unpacked.rename(folder)  # so that an interrupted run leaves no half of a package
    return folder


def _download(pin, folder):
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    for version in PYTHON_VERSIONS:
        try:
            output_of([*pip, "--python-version", version, "--dest", folder, pin], exit_codes=(0,))
        except MeasurementError:
            if version == PYTHON_VERSIONS[-1]:
                raise
        else:
            break
    return next(folder.glob("*.whl"))


def check(folder, *options):
    """Check a package's folder, or a copy of the same name, as its maintainers would."""
    if folder.name.rpartition("-")[0] in POSIX_ONLY:
        options = ("--ignore", "TMP2", *options)
    return linter.check(folder, *options)
