"""Calls whose result keeps a file open or mapped. docs/libraries.md gives each row's evidence."""

from tempsafe_lint.library.rows import SLICE, Holder


def _spelled(row: Holder, *other_names: str) -> tuple[Holder, ...]:
    """Repeat `row` for other calls that take their path and let go of it in the same way."""
    return (row, *(row._replace(call=name) for name in other_names))


HOLDERS: tuple[Holder, ...] = (
    # Memory maps. The argument of mmap.mmap is a descriptor, which it duplicates.
    Holder("mmap.mmap", keyword="fileno", exports_buffers=True),
    *_spelled(
        Holder("numpy.memmap", "del", keyword="filename", context_manager=False, views=(SLICE,)),
        "numpy.lib.format.open_memmap",
    ),
    Holder(
        "numpy.load",
        "del",
        keyword="file",
        context_manager=False,
        needs="mmap_mode",
        views=(SLICE,),
        archive_suffix=".npz",
    ),
    Holder("joblib.load", "del", keyword="filename", context_manager=False, needs="mmap_mode"),
    *_spelled(
        Holder("pyarrow.memory_map", keyword="path"),
        "pyarrow.create_memory_map",
        "pyarrow.OSFile",
    ),
    # Models and data sets
    Holder(
        "onnxruntime.InferenceSession",
        "del",
        keyword="path_or_bytes",
        context_manager=False,
        refuses_writers=True,
        kept_by_errors=True,
    ),
    *_spelled(
        Holder("safetensors.safe_open", "del", keyword="filename"),
        "safetensors.numpy.safe_open",
        "safetensors.torch.safe_open",
    ),
    Holder("safetensors.torch.load_file", "del", keyword="filename", context_manager=False),
    *_spelled(
        Holder("datasets.Dataset.from_file", "del", keyword="filename"),
        "datasets.arrow_dataset.Dataset.from_file",
    ),
    *_spelled(
        Holder("datasets.load_from_disk", "del", keyword="dataset_path"),
        "datasets.load.load_from_disk",
        "datasets.Dataset.load_from_disk",
        "datasets.arrow_dataset.Dataset.load_from_disk",
    ),
    *_spelled(
        Holder("datasets.DatasetDict.load_from_disk", "del", keyword="dataset_dict_path"),
        "datasets.dataset_dict.DatasetDict.load_from_disk",
    ),
    *_spelled(
        Holder("datasets.load_dataset", "del", argument=-1, keyword="cache_dir"),
        "datasets.load.load_dataset",
    ),
    # Databases. Leaving a `with` block on a sqlite3 connection only ends its transaction.
    *_spelled(
        Holder(
            "sqlite3.connect",
            keyword="database",
            context_manager=False,
            views=("cursor", "execute"),
            in_a_cycle=True,
        ),
        "sqlite3.Connection",
        "sqlite3.dbapi2.connect",
        "sqlite3.dbapi2.Connection",
    ),
    *_spelled(
        Holder(
            "sqlalchemy.create_engine",
            "dispose",
            keyword="url",
            context_manager=False,
            unless=("poolclass=NullPool",),
        ),
        "sqlalchemy.engine.create_engine",
    ),
    *_spelled(
        Holder("shelve.open", keyword="filename", close_may_fail=True), "shelve.DbfilenameShelf"
    ),
    Holder("dbm.open", keyword="file"),
    *_spelled(Holder("dbm.gnu.open"), "dbm.ndbm.open", "dbm.sqlite3.open"),
    Holder("duckdb.connect", keyword="database", views=("cursor", "execute")),
    *_spelled(Holder("lmdb.open", keyword="path"), "lmdb.Environment"),
    # Logs
    *_spelled(
        Holder("logging.FileHandler", keyword="filename", context_manager=False, writes=True),
        "logging.handlers.RotatingFileHandler",
        "logging.handlers.TimedRotatingFileHandler",
        "logging.handlers.WatchedFileHandler",
    ),
    # Archives and compressed files
    *_spelled(Holder("zipfile.ZipFile", keyword="file"), "zipfile.PyZipFile"),
    *_spelled(Holder("tarfile.open", keyword="name"), "tarfile.TarFile", "tarfile.TarFile.open"),
    *_spelled(
        Holder("gzip.open", keyword="filename"),
        "gzip.GzipFile",
        "bz2.open",
        "bz2.BZ2File",
        "lzma.open",
        "lzma.LZMAFile",
    ),
    # Images, tables and scientific formats
    Holder("PIL.Image.open", keyword="fp", stays_open_for=("getbands", "getexif", "seek", "tell")),
    Holder("h5py.File", keyword="name"),
    Holder("netCDF4.Dataset", keyword="filename"),
    Holder("tables.open_file", keyword="filename"),
    Holder("xarray.open_dataset", keyword="filename_or_obj"),
    Holder("pandas.HDFStore", keyword="path"),
    Holder("pandas.ExcelFile", keyword="path_or_buffer"),
    Holder("pyarrow.parquet.ParquetFile", keyword="source"),
    *_spelled(Holder("fiona.open", keyword="fp"), "rasterio.open"),
    # A repository is held by the `git cat-file` processes that it starts there.
    *_spelled(
        Holder("git.Repo", keyword="path"),
        "git.Repo.init",
        "git.repo.Repo",
        "git.repo.Repo.init",
        "git.repo.base.Repo",
        "git.repo.base.Repo.init",
    ),
    *_spelled(
        Holder("git.Repo.clone_from", argument=1, keyword="to_path"),
        "git.repo.Repo.clone_from",
        "git.repo.base.Repo.clone_from",
    ),
)
