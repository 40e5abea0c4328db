"""How to make each holder hold a file: what to put in its folder, and what to call it with."""

import dbm
import io
import os
import subprocess
import tarfile
import zipfile
from collections.abc import Callable
from typing import NamedTuple

import pytest

from fixtures import casekit


class Call(NamedTuple):
    path: object
    """What goes where the row says that the path is."""
    keywords: dict = {}  # noqa: RUF012 (never changed)
    before: tuple = ()
    """The positional arguments ahead of the path."""
    use: Callable = lambda holder: None
    """The first use of a holder that opens its file late."""


RECIPES = {}


def recipe(*prefixes):
    """Register a recipe for the rows whose calls start with one of `prefixes`."""

    def register(prepare):
        RECIPES.update(dict.fromkeys(prefixes, prepare))
        return prepare

    return register


def recipe_for(call):
    return RECIPES[max((prefix for prefix in RECIPES if call.startswith(prefix)), key=len)]


def zeros():
    return pytest.importorskip("numpy").zeros(4096, "uint8")


@recipe("logging.", "duckdb.", "lmdb.")
def new_file(path):
    return Call(path)


@recipe("gzip.", "bz2.", "lzma.", "h5py.", "netCDF4.", "tables.", "pandas.HDFStore")
def file_to_write(path):
    return Call(path, {"mode": "w"})


@recipe("numpy.memmap", "pyarrow.memory_map", "pyarrow.OSFile")
def raw_bytes(path):
    with open(path, "wb") as file:
        file.write(bytes(4096))
    return Call(path)


@recipe("mmap.")
def descriptor(path):
    opened = os.open(raw_bytes(path).path, os.O_RDWR)
    return Call(opened, {"length": 0}, use=lambda _: os.close(opened))


@recipe("pyarrow.create_memory_map")
def new_map(path):
    return Call(path, {"size": 4096})


@recipe("numpy.lib.format.open_memmap")
def saved_array(path):
    pytest.importorskip("numpy").save(path + ".npy", zeros())
    return Call(path + ".npy")


@recipe("numpy.load")
def mapped_array(path):
    return Call(saved_array(path).path, {"mmap_mode": "r"})


@recipe("joblib.")
def dumped_array(path):
    pytest.importorskip("joblib").dump(zeros(), path)
    return Call(path, {"mmap_mode": "r"})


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


@recipe("sqlite3.")
def database(path):
    return Call(path, use=lambda connection: connection.execute("create table t (c)"))


@recipe("sqlalchemy.")
def database_url(path):
    return Call(f"sqlite:///{path}", use=lambda engine: engine.connect().close())


@recipe("dbm.open", "shelve.")
def default_dbm(path):
    dbm.open("probe", "c").close()
    if dbm.whichdb("probe") == "dbm.dumb":
        pytest.skip("this Python has only dbm.dumb, which keeps no file open")
    return Call(path, {"flag": "c"})


def existing_dbm(backend):
    def prepare(path):
        pytest.importorskip(backend, exc_type=ImportError).open(path, "c").close()
        return Call(path)

    return prepare


RECIPES.update({name: existing_dbm(name) for name in ("dbm.gnu", "dbm.ndbm", "dbm.sqlite3")})


@recipe("zipfile.")
def zip_archive(path):
    zipfile.ZipFile(path, "w").close()
    return Call(path)


@recipe("tarfile.")
def tar_archive(path):
    with tarfile.open(path, "w") as archive:
        archive.addfile(tarfile.TarInfo("member"), io.BytesIO())
    return Call(path)


@recipe("PIL.")
def image(path):
    pytest.importorskip("PIL.Image").new("RGB", (4, 4)).save(path, "PNG")
    return Call(path)


@recipe("xarray.")
def netcdf_file(path):
    pytest.importorskip("netCDF4")
    pytest.importorskip("xarray").Dataset({"values": ("x", zeros())}).to_netcdf(path + ".nc")
    return Call(path + ".nc")


@recipe("pandas.ExcelFile")
def workbook(path):
    pytest.importorskip("openpyxl").Workbook().save(path + ".xlsx")
    return Call(path + ".xlsx")


@recipe("pyarrow.parquet.")
def parquet_file(path):
    table = pytest.importorskip("pyarrow").table({"number": [1]})
    pytest.importorskip("pyarrow.parquet").write_table(table, path)
    return Call(path)


@recipe("fiona.")
def shapefile(path):
    schema = {"geometry": "Point", "properties": {"name": "str"}}
    return Call(path + ".shp", {"mode": "w", "driver": "ESRI Shapefile", "schema": schema})


@recipe("rasterio.")
def raster(path):
    pytest.importorskip("PIL.Image").new("L", (4, 4)).save(path, "TIFF")
    return Call(path)


@recipe("git.")
def repository(path):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "init", "--quiet", path], check=True)
    subprocess.run(["git", "-C", path, *author, "commit", "--allow-empty", "-qm."], check=True)
    return Call(path, use=lambda repo: repo.head.commit.message)


@recipe("git.Repo.clone_from", "git.repo.Repo.clone_from", "git.repo.base.Repo.clone_from")
def clone(path):
    origin = repository(os.path.abspath("origin"))
    return origin._replace(path=path, before=(origin.path,))
