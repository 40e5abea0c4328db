"""The Windows wheel of onnxruntime 1.16.0 fails in `quant_pre_process`, and works after --fix."""

import shutil

from tests import windows
from tests.annotations import FIXTURES
from tests.linting import SAFE, lint

PREPROCESS = """
import os, tempfile
import casekit, numpy, onnxruntime
from onnxruntime.quantization.shape_inference import quant_pre_process

tempfile.tempdir = os.path.abspath("temp")
casekit.save_onnx("model.onnx")
quant_pre_process("model.onnx", "prepared.onnx", save_as_external_data=True)
session = onnxruntime.InferenceSession("prepared.onnx", providers=["CPUExecutionProvider"])
(total,) = session.run(None, {"x": numpy.ones((512, 512), "f")})
print(onnxruntime.__version__, total.mean(), os.listdir("temp"))
"""


def preprocess(folder, site):
    (folder / "temp").mkdir(parents=True)
    return windows.run("-c", PREPROCESS, cwd=folder, import_from=[site, FIXTURES])


def test_quant_pre_process_fails_until_it_is_fixed(tmp_path):
    windows.require()
    if not windows.INSTALLATION.record.exists():
        windows.unavailable("the wheel of onnxruntime 1.16.0 is not set up")
    site = tmp_path / "site"
    shutil.copytree(windows.INSTALLATION.site / "onnxruntime", site / "onnxruntime")

    before = preprocess(tmp_path / "before", site)
    assert b"in quant_pre_process" in before.stderr
    assert b"WinError" in before.stderr.splitlines()[-1]

    module = site / "onnxruntime" / "quantization" / "shape_inference.py"
    original = module.read_bytes().decode()
    fixed = lint({module.name: original}, *SAFE).texts[module.name]
    assert fixed.count("\r\n") == fixed.count("\n") >= original.count("\n")
    module.write_bytes(fixed.encode())

    after = preprocess(tmp_path / "after", site)
    assert after.stdout.strip() == b"1.16.0 2.0 []", after.stderr.decode(errors="replace")


REMOVE_THE_MODEL = """
import os
import casekit, onnxruntime

casekit.save_onnx("model.onnx")
session = onnxruntime.InferenceSession("model.onnx", providers=["CPUExecutionProvider"])
os.remove("model.onnx")
print(os.path.exists("model.onnx"))
"""


def test_a_session_does_not_hold_the_model_itself(tmp_path):
    windows.require()
    if not windows.INSTALLATION.record.exists():
        windows.unavailable("the wheel of onnxruntime 1.16.0 is not set up")
    done = windows.run("-c", REMOVE_THE_MODEL, cwd=tmp_path, import_from=[FIXTURES])
    assert done.stdout.split() == [b"False"], done.stderr.decode(errors="replace")
