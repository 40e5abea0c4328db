import os
import tempfile

import onnxruntime


def input_names(export):
    with tempfile.TemporaryDirectory() as folder:
        model = os.path.join(folder, "model.onnx")
        export(model)
        session = onnxruntime.InferenceSession(model)
        return [node.name for node in session.get_inputs()]
