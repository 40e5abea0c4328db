"""On Linux, the plugin fails onnxruntime 1.16.0, and passes 1.16.3 and the result of --fix."""

import os
import shutil
import subprocess
import sys

import pytest

from scripts.setup_wine import PROJECT, python_for_pip
from tests import windows
from tests.annotations import FIXTURES
from tests.linting import SAFE, lint

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists its memory maps")

WHEELS = {
    "1.16.0": ["onnxruntime==1.16.0", "onnx==1.14.1", "numpy<2", "protobuf<5", "pytest"],
    "1.16.3": ["--no-deps", "onnxruntime==1.16.3"],
}
REGRESSION_TEST = """
import casekit, onnxruntime, pytest
from onnxruntime.quantization.shape_inference import quant_pre_process

@pytest.mark.tempsafe
def test_pre_process():
    print("version", onnxruntime.__version__)
    casekit.save_onnx("model.onnx")
    quant_pre_process("model.onnx", "prepared.onnx", save_as_external_data=True)
"""


@pytest.fixture(scope="module")
def python():
    """These wheels need Python 3.11, so they join the set-up for Windows, which provides one."""
    windows.require()
    return python_for_pip(windows.INSTALLATION)


def site(python, version):
    """Install the Linux wheels once, beside those for Windows."""
    folder = windows.INSTALLATION.folder / f"linux-onnxruntime-{version}"
    if not (complete := folder / "complete").exists():
        pip = [python, "-m", "pip", "install", "--quiet", "--upgrade", "--only-binary", ":all:"]
        subprocess.run([*pip, "--target", folder, *WHEELS[version]], check=True, timeout=600)
        complete.touch()
    return folder


def run_regression_test(python, scratch, *first):
    (scratch / "test_it.py").write_text(REGRESSION_TEST)
    folders = [*first, site(python, "1.16.0"), FIXTURES, PROJECT]
    variables = {
        **dict.fromkeys(["HOME", "TMPDIR"], str(scratch)),
        "PYTHONPATH": os.pathsep.join(map(str, folders)),
        "PYTEST_ADDOPTS": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    options = ["-p", "tempsafe_lint.pytest_plugin", "--strict-markers", "-s", "test_it.py"]
    return subprocess.run(
        [python, "-m", "pytest", *options],
        cwd=scratch,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=300,
    ).stdout


def test_the_release_with_the_bug_fails(python, tmp_path):
    output = run_regression_test(python, tmp_path)
    assert "version 1.16.0" in output
    assert "TMP202 a temp directory is removed while a file in it is mapped into memory" in output
    assert "shape_inference.py:65: with tempfile.TemporaryDirectory(" in output
    assert "= 1 failed" in output


def test_the_maintainers_repair_passes(python, tmp_path):
    output = run_regression_test(python, tmp_path, site(python, "1.16.3"))
    assert "version 1.16.3" in output
    assert "= 1 passed" in output


def test_our_repair_passes(python, tmp_path):
    package = tmp_path / "fixed" / "onnxruntime"
    shutil.copytree(site(python, "1.16.0") / "onnxruntime", package)
    module = package / "quantization" / "shape_inference.py"
    fixed = lint({module.name: module.read_bytes().decode()}, *SAFE).texts[module.name]
    module.write_bytes(fixed.encode())
    output = run_regression_test(python, tmp_path, package.parent)
    assert "version 1.16.0" in output
    assert "= 1 passed" in output
