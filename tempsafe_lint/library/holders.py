"""Calls whose result keeps a file open or mapped. docs/libraries.md gives each row's evidence."""

from tempsafe_lint.library.rows import SLICE, Holder


def _spelled(row: Holder, *other_names: str) -> tuple[Holder, ...]:
    """Repeat `row` for other calls that take their path and let go of it in the same way."""
    return (row, *(row._replace(call=name) for name in other_names))


def _in_chunks(call: str, keyword: str) -> Holder:
    """Make the row of a pandas reader, which closes its file at the end of the last chunk."""
    return Holder(call, keyword=keyword, needs="chunksize|iterator", stays_open_for=())


_LINES = Holder(
    "fileinput.FileInput",
    keyword="files",
    stays_open_for=(),
    opened_by=("__iter__", "__next__", "readline"),
)

_REPOSITORY = Holder(
    "git.Repo",
    keyword="path",
    in_a_cycle=True,
    opened_by=("blame", "commit", "head", "index", "iter_commits", "odb", "rev_parse", "tree"),
)

_ROWS: tuple[Holder, ...] = (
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
    # A loaded library is never unloaded.
    *_spelled(
        Holder("ctypes.CDLL", "", keyword="name", context_manager=False, in_a_cycle=True),
        "ctypes.PyDLL",
        "ctypes.cdll.LoadLibrary",
    ),
    # Models and data sets
    Holder(
        "onnxruntime.InferenceSession",
        "del",
        keyword="path_or_bytes",
        context_manager=False,
        refuses_writers=True,
        kept_by_errors=True,
        needs_external_data=True,
    ),
    Holder(
        "optimum.onnxruntime.ORTModel*.from_pretrained",
        "del",
        keyword="model_id",
        context_manager=False,
        needs_external_data=True,
    ),
    Holder("onnxruntime_genai.Model", "del", context_manager=False),
    Holder(
        "onnx_ir.load",
        "del",
        keyword="path",
        context_manager=False,
        in_a_cycle=True,
        opened_by=("graph", "functions"),
    ),
    Holder("openvino.Core().read_model", "del", keyword="model"),
    *_spelled(
        Holder("openvino.Core().compile_model", "del", keyword="model", context_manager=False),
        "openvino.compile_model",
    ),
    Holder("torch.load", "del", keyword="f", context_manager=False, needs="mmap", views=(SLICE,)),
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
    Holder("aiosqlite.connect", keyword="database", awaited=True),
    Holder(
        "apsw.Connection", keyword="filename", context_manager=False, views=("cursor", "execute")
    ),
    Holder(
        "peewee.SqliteDatabase",
        keyword="database",
        in_a_cycle=True,
        opened_by=(
            "__enter__",
            "connect",
            "connection",
            "create_tables",
            "cursor",
            "execute_sql",
            "get_tables",
        ),
    ),
    *_spelled(
        Holder(
            "sqlalchemy.create_engine",
            "dispose",
            keyword="url",
            context_manager=False,
            unless=("poolclass=NullPool",),
            opened_by=("*",),
            stays_idle_for=("dialect", "driver", "name", "url"),
            in_a_cycle=True,
        ),
        "sqlalchemy.engine.create_engine",
    ),
    *_spelled(
        Holder("shelve.open", keyword="filename", close_may_fail=True), "shelve.DbfilenameShelf"
    ),
    Holder("dbm.open", keyword="file", close_may_fail=True),
    *_spelled(Holder("dbm.gnu.open"), "dbm.ndbm.open"),
    Holder("dbm.sqlite3.open", in_a_cycle=True),
    Holder("duckdb.connect", keyword="database", views=("cursor", "execute")),
    *_spelled(Holder("lmdb.open", keyword="path"), "lmdb.Environment"),
    Holder("chromadb.PersistentClient", keyword="path", in_a_cycle=True),
    Holder("qdrant_client.QdrantClient", argument=-1, keyword="path", context_manager=False),
    *_spelled(
        Holder("diskcache.Cache", keyword="directory", in_a_cycle=True), "diskcache.FanoutCache"
    ),
    Holder("tinydb.TinyDB", keyword="path", views=("table",)),
    *_spelled(
        Holder("mailbox.mbox", keyword="path", context_manager=False, close_may_fail=True),
        "mailbox.MMDF",
        "mailbox.Babyl",
    ),
    # Locks
    *_spelled(
        Holder(
            "filelock.FileLock",
            "release",
            keyword="lock_file",
            writes=True,
            opened_by=("__enter__", "acquire"),
        ),
        "filelock.SoftFileLock",
    ),
    # Logs. The folder of a SummaryWriter has two keywords, `logdir` and `log_dir`.
    Holder("tensorboardX.SummaryWriter", in_a_cycle=True, writes=True),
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
    *_spelled(Holder("compression.zstd.open"), "compression.zstd.ZstdFile"),
    Holder(
        "zipfile.Path", "del", keyword="root", context_manager=False, views=("iterdir", "joinpath")
    ),
    Holder("py7zr.SevenZipFile", keyword="file", closes_once=True),
    Holder("zarr.storage.ZipStore", keyword="path", opened_by=("*",)),
    # Text that is read piece by piece. The result of iterparse has close() only from Python 3.13.
    _LINES._replace(call="fileinput.input", in_a_cycle=True),
    _LINES,
    Holder(
        "xml.etree.ElementTree.iterparse",
        "del",
        keyword="source",
        context_manager=False,
        stays_open_for=(),
    ),
    # Documents, sound and video
    *_spelled(
        Holder("pymupdf.open", keyword="filename", views=("load_page",), closes_once=True),
        "pymupdf.Document",
        "fitz.open",
        "fitz.Document",
    ),
    Holder("pdfplumber.open", keyword="path_or_fp", in_a_cycle=True),
    *_spelled(
        Holder("pikepdf.open", keyword="filename_or_stream", unless=("allow_overwriting_input",)),
        "pikepdf.Pdf.open",
    ),
    Holder("pypdfium2.PdfDocument", keyword="input", views=("get_page",)),
    *_spelled(
        Holder(
            "pdf2image.convert_from_path",
            "del",
            argument=-1,
            keyword="output_folder",
            context_manager=False,
            unless=("paths_only",),
            stays_open_for=(),
        ),
        "pdf2image.convert_from_bytes",
    ),
    Holder("wave.open", keyword="f", close_may_fail=True),
    Holder("soundfile.SoundFile", keyword="file"),
    Holder("cv2.VideoCapture", "release", keyword="filename"),
    Holder("cv2.VideoWriter", "release", keyword="filename", writes=True),
    # A response opens its file at once, and the server closes it after the view has returned.
    *_spelled(
        Holder("flask.send_file", keyword="path_or_file"),
        "flask.helpers.send_file",
        "werkzeug.utils.send_file",
    ),
    *_spelled(
        Holder("flask.send_from_directory", keyword="directory"),
        "flask.helpers.send_from_directory",
        "werkzeug.utils.send_from_directory",
    ),
    # Images, tables and scientific formats
    Holder("PIL.Image.open", keyword="fp", stays_open_for=("getbands", "getexif", "seek", "tell")),
    Holder("h5py.File", keyword="name"),
    Holder("netCDF4.Dataset", keyword="filename", closes_once=True),
    Holder("scipy.io.netcdf_file", keyword="filename"),
    Holder("tables.open_file", keyword="filename", in_a_cycle=True),
    *_spelled(
        Holder("xarray.open_dataset", keyword="filename_or_obj"),
        "xarray.open_dataarray",
        "xarray.open_datatree",
    ),
    Holder("xarray.open_mfdataset", keyword="paths"),
    Holder("xarray.open_groups", "del", keyword="filename_or_obj", context_manager=False),
    Holder("astropy.io.fits.open", keyword="name", close_may_fail=True),
    Holder(
        "astropy.io.fits.getdata",
        "del",
        keyword="filename",
        context_manager=False,
        unless=("memmap=False",),
        views=(SLICE,),
    ),
    Holder("tifffile.TiffFile", in_a_cycle=True),
    Holder("tifffile.TiffWriter", writes=True),
    Holder("tifffile.memmap", "del", context_manager=False, views=(SLICE,)),
    Holder(
        "openpyxl.load_workbook",
        keyword="filename",
        context_manager=False,
        needs="read_only",
        in_a_cycle=True,
    ),
    Holder("pandas.HDFStore", keyword="path", in_a_cycle=True),
    Holder("pandas.ExcelFile", keyword="path_or_buffer", in_a_cycle=True),
    Holder(
        "pandas.ExcelWriter", keyword="path", writes=True, close_may_fail=True, closes_once=True
    ),
    *_spelled(_in_chunks("pandas.read_csv", "filepath_or_buffer"), "pandas.read_table"),
    _in_chunks("pandas.read_fwf", "filepath_or_buffer")._replace(in_a_cycle=True),
    _in_chunks("pandas.read_json", "path_or_buf")._replace(needs="chunksize"),
    _in_chunks("pandas.read_hdf", "path_or_buf")._replace(context_manager=False, in_a_cycle=True),
    Holder(
        "pandas.read_stata",
        "del",
        keyword="filepath_or_buffer",
        needs="chunksize|iterator",
        opened_by=("__iter__", "__next__", "get_chunk", "read"),
    ),
    Holder("pyarrow.parquet.ParquetFile", keyword="source"),
    Holder("pyarrow.parquet.ParquetWriter", keyword="where", writes=True),
    Holder("pyarrow.input_stream", keyword="source"),
    Holder("pyarrow.output_stream", keyword="source", writes=True),
    *_spelled(
        Holder(
            "pyarrow.ipc.new_file",
            "del",
            keyword="sink",
            context_manager=False,
            writes=True,
            survives_close=True,
        ),
        "pyarrow.ipc.new_stream",
        "pyarrow.ipc.RecordBatchFileWriter",
        "pyarrow.ipc.RecordBatchStreamWriter",
        "pyarrow.RecordBatchFileWriter",
        "pyarrow.RecordBatchStreamWriter",
        "pyarrow.csv.CSVWriter",
    ),
    *_spelled(
        Holder("pyarrow.ipc.open_file", "del", keyword="source", context_manager=False),
        "pyarrow.ipc.RecordBatchFileReader",
    ),
    *_spelled(
        Holder(
            "pyarrow.ipc.open_stream",
            "del",
            keyword="source",
            context_manager=False,
            survives_close=True,
        ),
        "pyarrow.ipc.RecordBatchStreamReader",
    ),
    Holder("fiona.open", keyword="fp", in_a_cycle=True),
    Holder("shapefile.Reader", in_a_cycle=True),
    Holder("rasterio.open", keyword="fp"),
    # A repository is held by the `git cat-file` processes that it starts there.
    *_spelled(
        _REPOSITORY,
        "git.Repo.init",
        "git.repo.Repo",
        "git.repo.Repo.init",
        "git.repo.base.Repo",
        "git.repo.base.Repo.init",
    ),
    *_spelled(
        _REPOSITORY._replace(call="git.Repo.clone_from", argument=1, keyword="to_path"),
        "git.repo.Repo.clone_from",
        "git.repo.base.Repo.clone_from",
    ),
)

_MAPS = (
    "mmap.",
    "numpy.",
    "joblib.",
    "pyarrow.memory_map",
    "safetensors.",
    "torch.",
    "tifffile.memmap",
)
HOLDERS = tuple(row._replace(maps=row.call.startswith(_MAPS)) for row in _ROWS)
