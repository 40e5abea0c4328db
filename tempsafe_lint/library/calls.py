"""What the standard library's calls, and a few others, do with paths and file objects."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tempsafe_lint.library.rows import Deleter

Kind = Literal[
    "NamedTemporaryFile",
    "TemporaryFile",
    "TemporaryDirectory",
    "mkdtemp",
    "mkstemp",
    "mktemp",
    "file",
    "holder",
]
"""What made a resource. A `file` is an ordinary file object, a `holder` any row of `holders`."""

Access = Literal[
    "read", "write", "create", "size", "mkdir", "chmod", "move", "run", "pass", "return", "store"
]
"""How a path is used. `create` is exclusive, and `pass` gives it to a call that is not known."""


def _under(prefix: str, names: str) -> frozenset[str]:
    return frozenset(prefix + name for name in names.split())


class Creator(NamedTuple):
    kind: Kind
    parameters: tuple[str, ...]


_NAMING = ("suffix", "prefix", "dir")
_OPENING = ("mode", "buffering", "encoding", "newline", *_NAMING)

CREATORS = {
    "tempfile.NamedTemporaryFile": Creator("NamedTemporaryFile", (*_OPENING, "delete")),
    "tempfile.TemporaryFile": Creator("TemporaryFile", _OPENING),
    "tempfile.SpooledTemporaryFile": Creator("TemporaryFile", ("max_size", *_OPENING)),
    "tempfile.TemporaryDirectory": Creator(
        "TemporaryDirectory", (*_NAMING, "ignore_cleanup_errors")
    ),
    "tempfile.mkdtemp": Creator("mkdtemp", _NAMING),
    "tempfile.mkstemp": Creator("mkstemp", (*_NAMING, "text")),
    "tempfile.mktemp": Creator("mktemp", _NAMING),
}
TEMP_ROOT_CALLS = _under("tempfile.", "gettempdir gettempdirb")
TEMPFILE_NAMES = tuple(name.partition(".")[2] for name in (*CREATORS, *sorted(TEMP_ROOT_CALLS)))
TEMP_ROOTS = ("/tmp", "/var/tmp", "/usr/tmp", "/private/tmp")
TEMP_FIXTURES = _under("", "tmp_path tmpdir tmp_path_factory tmpdir_factory")

STAR_EXPORTS = {
    "tempfile": frozenset(TEMPFILE_NAMES),
    "shutil": _under("", "rmtree move copy copy2 copyfile copytree copyfileobj"),
    "os": _under("", "remove unlink rmdir rename replace chdir getcwd close fdopen makedirs path"),
    "os.path": _under("", "join dirname basename exists isdir isfile abspath getsize"),
    "pathlib": _under("", "Path"),
}
"""What `from module import *` binds, as far as it matters here."""
OTHER_FILE_SYSTEMS = ("tensorflow.", "pyarrow.fs", "fsspec.", "smbclient.")
HOLD_NOTHING = ("keep_in_memory", "delay", "streaming")
"""Keyword arguments with which a holder opens nothing, or not yet."""

OPENERS = _under("", "open io.open io.FileIO codecs.open aiofiles.open")
"""Calls that take a path or a descriptor, then a mode, and give a file object."""

OPEN_NO_FILE = ("webbrowser.", "os.", "click.", "zarr.", "fsspec.")
"""With `--strict`, any other module's `open` is taken to hold its temp file until it is closed."""

DELETERS = (
    Deleter("shutil.rmtree", recursive=True, keyword="path"),
    Deleter("distutils.dir_util.remove_tree", recursive=True, keyword="directory"),
    *(Deleter(f"os.{name}", keyword="path") for name in ("remove", "unlink", "rmdir")),
    Deleter("os.removedirs", keyword="name"),
)
RENAMERS = _under("os.", "rename renames replace")
MOVERS = RENAMERS | {"shutil.move"}

_COPY: tuple[tuple[str, Access], ...] = (("src", "read"), ("dst", "write"))
_LINK: tuple[tuple[str, Access | None], ...] = (("src", None), ("dst", "create"))
PATH_USERS: dict[str, tuple[tuple[str, Access | None], ...]] = {
    **dict.fromkeys(_under("shutil.", "copy copy2 copyfile"), _COPY),
    **dict.fromkeys(_under("os.", "symlink link"), _LINK),
    **dict.fromkeys(_under("os.", "mkfifo mknod"), (("path", "create"),)),
    **dict.fromkeys(_under("os.", "listdir scandir walk"), (("path", "read"),)),
    **dict.fromkeys(_under("os.", "chmod chown"), (("path", "chmod"),)),
    "os.path.getsize": (("filename", "size"),),
    "os.stat": (("path", "size"),),
    "os.mkdir": (("path", "mkdir"),),
    "os.makedirs": (("name", "mkdir"),),
    "shutil.copytree": (("src", "read"), ("dst", "mkdir")),
    "shutil.copymode": (("src", None), ("dst", "chmod")),
    "shutil.copystat": (("src", None), ("dst", "chmod")),
    "shutil.unpack_archive": (("filename", "read"), ("extract_dir", "mkdir")),
    "urllib.request.urlretrieve": (("url", None), ("filename", "write")),
    "soundfile.info": (("file", "read"),),
    "torchaudio.info": (("uri", "read"),),
    "numpy.save": (("file", "write"),),
    "torch.save": (("obj", None), ("f", "write")),
    "onnx.save": (("proto", None), ("f", "write")),
    "onnx.save_model": (("proto", None), ("f", "write")),
    "joblib.dump": (("value", None), ("filename", "write")),
}
"""For each call, its leading parameters and what it does with the path in each."""

PATH_METHODS: dict[str, Access] = {
    **dict.fromkeys(_under("", "read_text read_bytes iterdir"), "read"),
    **dict.fromkeys(_under("", "write_text write_bytes touch"), "write"),
    "symlink_to": "create",
    "mkdir": "mkdir",
    "stat": "size",
    "chmod": "chmod",
}
READ_THE_PATH_LATER = _under("", "starlette.responses fastapi.responses aiohttp.web")
"""Modules whose `FileResponse` opens its file only after the handler has returned."""
WRITING_METHODS = _under("", "to_csv to_json to_parquet to_pickle to_excel savefig")
"""Methods of data frames and figures that write to the path that they are given."""

DESCRIPTOR_USERS = _under("os.", "write read pwrite pread lseek ftruncate dup lockf sendfile")
BINDS_A_SOCKET = _under("", "bind listenUNIX start_unix_server create_unix_server")

EXISTENCE_TESTS = _under("os.path.", "exists lexists isdir isfile") | {"os.access"}
EXISTENCE_METHODS = _under("", "exists is_dir is_file")

PATH_CLASSES = _under("pathlib.", "Path PurePath PosixPath WindowsPath PurePosixPath")
SAME_PATH = _under("os.path.", "abspath realpath normpath normcase expanduser expandvars") | _under(
    "", "os.fspath os.fsdecode shlex.quote pipes.quote"
)
SAME_PATH_METHODS = _under("", "resolve absolute expanduser")
SAME_TEXT_METHODS = _under("", "as_posix strip rstrip decode __fspath__ __str__")

UNCHECKED_PROCESSES = _under("subprocess.", "run call Popen getoutput getstatusoutput") | _under(
    "", "os.system os.popen asyncio.create_subprocess_exec asyncio.create_subprocess_shell"
)
CHECKED_PROCESSES = _under("subprocess.", "check_call check_output")
PROCESS_RESULTS = _under("", "run call Popen system getoutput getstatusoutput CalledProcessError")

FILE_WRITERS = {
    "json.dump": (1, "fp", True),
    "pickle.dump": (1, "file", False),
    "marshal.dump": (1, "file", False),
    "toml.dump": (1, "f", True),
    "shutil.copyfileobj": (1, "fdst", False),
}
"""Calls that write to a file object and do not flush: its position, its keyword, and whether the
data is text."""
FILE_READERS = _under(
    "",
    "json.load pickle.load marshal.load yaml.load yaml.safe_load tomllib.load csv.reader "
    "csv.DictReader shutil.copyfileobj numpy.load pandas.read_csv torch.load",
)
ROW_WRITERS = _under("csv.", "writer DictWriter")
FILE_WRAPPERS = _under("io.", "TextIOWrapper BufferedReader BufferedWriter BufferedRandom")

REGISTRARS = _under("", "atexit.register weakref.finalize multiprocessing.util.Finalize")
"""Calls that run a cleanup later."""
TEST_CLEANUPS = _under("", "addCleanup addClassCleanup addAsyncCleanup addfinalizer")

UNIQUE_SOURCES = ("uuid.", "random.", "secrets.", "time.", "datetime.", "os.getpid", "os.urandom")
PROMPTS = _under("", "input raw_input click.confirm click.prompt typer.confirm typer.prompt")
NEVER_RETURN = _under("", "sys.exit exit quit")
ENDS_THE_RUN = _under("", "os._exit os.abort pytest.skip pytest.fail pytest.xfail pytest.exit")
POSIX_ONLY_CALLS = _under(
    "os.", "fork forkpty setsid getuid geteuid getgid getegid mkfifo chown fchown killpg"
)
POSIX_ONLY_PATHS = ("/dev/", "/proc/", "/sys/", "/bin/", "/usr/bin/", "/sbin/", "/dbfs/")
POSIX_ONLY_PROGRAMS = _under(
    "",
    "strace ltrace valgrind ldconfig patchelf systemctl journalctl crontab iptables visudo "
    "apt-get dpkg dpkg-deb rpmbuild osascript xcrun xcodebuild codesign devicectl launchctl "
    "hdiutil otool install_name_tool screencapture",
)
POSIX_ONLY_MODULES = _under("", "fcntl pwd grp termios pty tty resource syslog posix")

LEAVE_PATH_ALONE = _under(
    "",
    "repr len isinstance issubclass type id hash bool int hasattr format zip enumerate map filter "
    "any all min max sum range next os.lstat os.utime os.readlink os.putenv os.fsync os.fstat "
    "os.fchmod os.fchown os.statvfs shutil.disk_usage shutil.chown shutil.which glob.glob "
    "glob.iglob glob.escape pytest.raises pytest.warns pytest.param pytest.approx",
)
"""Calls that never open a path that they are given."""
LEAVE_PATH_ALONE_PREFIXES = (
    *("os.path.", "posixpath.", "ntpath.", "re.", "fnmatch.", "stat.", "fcntl.", "hashlib."),
    *("unittest.mock.", "mock.", "urllib.parse.", "mimetypes.guess", "importlib.util.cache_"),
)

SET_UP = ("setUpClass", "setup_class", "setUp", "asyncSetUp", "setup", "setup_method")
TEAR_DOWN = ("asyncTearDown", "tearDown", "teardown_method", "teardown")
CLASS_TEAR_DOWN = ("tearDownClass", "teardown_class")

EAGER_ATTRIBUTES = _under("", "size shape width height mode format name")
EAGER_CALLS = EAGER_ATTRIBUTES | _under(
    "",
    "read readline readlines write writelines writestr fetchall fetchone fetchmany namelist "
    "getnames run tell tolist item copy loads load decode "
    "len int float str bool bytes sum min max sorted list tuple set dict all any getsize "
    "read_text read_bytes write_text write_bytes exists listdir stat",
)
"""Calls and attributes whose result no longer needs the file that it came from."""


CATCH_ALL = frozenset({"Exception", "BaseException"})
_FILE_ERRORS = frozenset(
    {"OSError", "IOError", "EnvironmentError", "WindowsError", "PermissionError", "error"}
)


def catches_file_errors(caught: Sequence[str]) -> bool:
    return not (CATCH_ALL | _FILE_ERRORS).isdisjoint(caught)
