"""Recipes for models, their weights, data sets and training logs."""

import json
import os
from pathlib import Path

import pytest

from fixtures import casekit
from tests.holder_recipes.registry import Call, new_file, recipe, zeros

recipe("torch.utils.tensorboard.", "tensorboardX.")(new_file)


@recipe("onnxruntime.")
def model_with_external_data(path):
    pytest.importorskip("onnx")
    casekit.save_onnx(path + ".onnx")
    return Call(path + ".onnx")


@recipe("safetensors.torch.load_file")
def saved_tensors(path):
    pytest.importorskip("safetensors.numpy").save_file({"weights": zeros()}, path)
    return Call(path)


@recipe("safetensors.")
def tensors_to_open(path):
    return Call(saved_tensors(path).path, {"framework": "numpy"})


def data_set():
    return pytest.importorskip("datasets").Dataset.from_dict({"number": [1, 2]})


@recipe("datasets.")
def saved_data_set(path):
    data_set().save_to_disk(path)
    return Call(path)


@recipe("datasets.Dataset.from_file", "datasets.arrow_dataset.Dataset.from_file")
def arrow_file(path):
    return Call(os.path.join(saved_data_set(path).path, "data-00000-of-00001.arrow"))


@recipe("datasets.DatasetDict", "datasets.dataset_dict.")
def saved_splits(path):
    pytest.importorskip("datasets").DatasetDict(train=data_set()).save_to_disk(path)
    return Call(path)


@recipe("datasets.load_dataset", "datasets.load.load_dataset")
def cached_data_set(path):
    os.mkdir("source")
    data_set().to_csv("source/train.csv")
    return Call(path, before=("./source",))


@recipe("onnx_ir.")
def model_with_lazy_weights(path):
    def read_weights(model):
        model.graph.initializers["w"].const_value.numpy()

    return model_with_external_data(path)._replace(use=read_weights)


def model_folder(path, name, settings):
    os.mkdir(path)
    model_with_external_data(os.path.join(path, "model"))
    Path(path, name).write_text(json.dumps(settings))
    return Call(path)


@recipe("optimum.")
def exported_model(path):
    folder = model_folder(path, "config.json", {"model_type": "bert"})
    return folder._replace(star="ForFeatureExtraction")


@recipe("onnxruntime_genai.")
def generative_model(path):
    model = {"type": "llama", "context_length": 8, "decoder": {"filename": "model.onnx"}}
    return model_folder(path, "genai_config.json", {"model": model, "search": {"max_length": 8}})


@recipe("openvino.")
def openvino_model(path):
    openvino = pytest.importorskip("openvino")
    source = model_with_external_data(os.path.abspath("source")).path
    openvino.save_model(openvino.Core().read_model(source), path + ".xml", compress_to_fp16=False)
    return Call(path + ".xml")


@recipe("openvino.Core().compile_model", "openvino.compile_model")
def openvino_model_to_compile(path):
    return openvino_model(path)._replace(keywords={"device_name": "CPU"})


@recipe("torch.load")
def checkpoint(path):
    torch = pytest.importorskip("torch")
    torch.save(torch.zeros(4096), path)
    return Call(path, switches={"mmap": True})
