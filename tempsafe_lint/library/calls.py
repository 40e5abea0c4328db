"""What the standard library's calls, and a few others, do with paths and file objects."""

from collections.abc import Sequence
from typing import Literal

from tempsafe_lint.library.rows import Deleter, names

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


CREATORS: dict[str, Kind] = {
    "tempfile.NamedTemporaryFile": "NamedTemporaryFile",
    "tempfile.TemporaryFile": "TemporaryFile",
    "tempfile.SpooledTemporaryFile": "TemporaryFile",
    "tempfile.TemporaryDirectory": "TemporaryDirectory",
    "tempfile.mkdtemp": "mkdtemp",
    "tempfile.mkstemp": "mkstemp",
    "tempfile.mktemp": "mktemp",
}
ASYNC_TWINS = {
    **{f"aiofiles.{name}": name for name in CREATORS if "Temporary" in name},
    **{name.replace("tempfile", "anyio"): name for name in CREATORS if name != "tempfile.mktemp"},
    "anyio.gettempdir": "tempfile.gettempdir",
}
"""The functions that run one of `tempfile` in a thread, and take the same arguments."""
TEMP_ROOT_CALLS = names("gettempdir gettempdirb", "tempfile.")
TEMPFILE_NAMES = tuple(name.partition(".")[2] for name in (*CREATORS, *sorted(TEMP_ROOT_CALLS)))
TEMP_ROOTS = ("/tmp", "/var/tmp", "/usr/tmp", "/private/tmp")
TEMP_VARIABLES = ("TMPDIR", "TEMP", "TMP")
TEMP_FIXTURES = names("tmp_path tmpdir tmp_path_factory tmpdir_factory")

STAR_EXPORTS = {
    "tempfile": frozenset(TEMPFILE_NAMES),
    "shutil": names("rmtree move copy copy2 copyfile copytree copyfileobj"),
    "os": names("remove unlink rmdir rename replace chdir getcwd close fdopen makedirs path"),
    "os.path": names("join dirname basename exists isdir isfile abspath getsize"),
    "pathlib": names("Path"),
}
"""What `from module import *` binds, as far as it matters here."""
OTHER_FILE_SYSTEMS = ("tensorflow.", "pyarrow.fs", "fsspec.", "smbclient.")

OPENERS = names("open io.open io.FileIO codecs.open aiofiles.open anyio.open_file trio.open_file")
"""Calls that take a path or a descriptor, then a mode, and give a file object."""

OPEN_NO_FILE = ("webbrowser.", "os.", "click.", "zarr.", "fsspec.")
"""With `--strict`, any other module's `open` is taken to hold its temp file until it is closed."""

DELETERS = (
    Deleter("shutil.rmtree", recursive=True, keyword="path"),
    Deleter("distutils.dir_util.remove_tree", recursive=True, keyword="directory"),
    *(Deleter(f"os.{name}", keyword="path") for name in ("remove", "unlink", "rmdir")),
    Deleter("os.removedirs", keyword="name"),
)
RENAMERS = names("rename renames replace", "os.")
MOVERS = RENAMERS | {"shutil.move"}
COPY_THE_MODE = names("copy copy2 copytree", "shutil.")

PATH_USERS: dict[str, dict[str, Access]] = {
    **{name: {"src": "read", "dst": "write"} for name in names("copy copy2 copyfile", "shutil.")},
    **{name: {"dst": "chmod"} for name in names("copymode copystat", "shutil.")},
    **{name: {"dst": "create"} for name in names("symlink link", "os.")},
    **{name: {"path": "create"} for name in names("mkfifo mknod", "os.")},
    **{name: {"path": "read"} for name in names("listdir scandir", "os.")},
    **{name: {"path": "chmod"} for name in names("chmod chown", "os.")},
    **{name: {"f": "write"} for name in names("torch.save onnx.save onnx.save_model")},
    "os.walk": {"top": "read"},
    "os.path.getsize": {"filename": "size"},
    "os.stat": {"path": "size"},
    "os.mkdir": {"path": "mkdir"},
    "os.makedirs": {"name": "mkdir"},
    "shutil.copytree": {"src": "read", "dst": "mkdir"},
    "shutil.unpack_archive": {"filename": "read", "extract_dir": "mkdir"},
    "urllib.request.urlretrieve": {"filename": "write"},
    "soundfile.info": {"file": "read"},
    "torchaudio.info": {"uri": "read"},
    "numpy.save": {"file": "write"},
    "joblib.dump": {"filename": "write"},
}
"""For each call, what it does with the path in each parameter."""

PATH_METHODS: dict[str, Access] = {
    **dict.fromkeys(names("read_text read_bytes iterdir"), "read"),
    **dict.fromkeys(names("write_text write_bytes touch"), "write"),
    "symlink_to": "create",
    "mkdir": "mkdir",
    "stat": "size",
    "chmod": "chmod",
}
READ_THE_PATH_LATER = names("starlette.responses fastapi.responses aiohttp.web")
"""Modules whose `FileResponse` opens its file only after the handler has returned."""
WRITING_METHODS = names("to_csv to_json to_parquet to_pickle to_excel savefig")
"""Methods of data frames and figures that write to the path that they are given."""

DESCRIPTOR_USERS = names("write read pwrite pread lseek ftruncate dup lockf sendfile", "os.")
UPLOADS_A_STREAM = names("upload_fileobj putfo storbinary")
"""Methods of boto3, paramiko and ftplib that read a file object from where it stands."""
ONLY_STAT_THE_PATH = names("gettarinfo")
CREATE_IF_MISSING = names("sqlite3.connect shelve.open")
CLONES = names(
    "git.Repo.clone_from git.repo.Repo.clone_from pygit2.clone_repository dulwich.porcelain.clone"
)
WRITE_GIT_OBJECTS = names("clone add commit fetch pull")
"""The commands of git that make read-only files."""
BINDS_A_SOCKET = names("bind listenUNIX start_unix_server create_unix_server")

EXISTENCE_TESTS: dict[str, Literal["", "file", "directory"]] = {
    "exists": "",
    "lexists": "",
    "isfile": "file",
    "is_file": "file",
    "isdir": "directory",
    "is_dir": "directory",
}
"""The functions of `os.path` and the methods of `Path` that test for a path, and for what kind."""
LISTINGS = names("listdir scandir iterdir")

PATH_CLASSES = names("Path PurePath PosixPath WindowsPath PurePosixPath", "pathlib.") | names(
    "anyio.Path trio.Path"
)
SAME_PATH = names("abspath realpath normpath normcase expanduser expandvars", "os.path.") | names(
    "os.fspath os.fsdecode shlex.quote pipes.quote"
)
SAME_PATH_METHODS = names("resolve absolute expanduser")
SAME_TEXT_METHODS = names("as_posix strip rstrip decode __fspath__ __str__")

UNCHECKED_PROCESSES = names("run call Popen getoutput getstatusoutput", "subprocess.") | names(
    "os.system os.popen asyncio.create_subprocess_exec asyncio.create_subprocess_shell"
)
SHELLS = names(
    "os.system os.popen subprocess.getoutput subprocess.getstatusoutput "
    "asyncio.create_subprocess_shell"
)
CHECKED_PROCESSES = names("check_call check_output", "subprocess.")
PROCESS_RESULTS = names("run call Popen system getoutput getstatusoutput CalledProcessError")
CHECKS = names("raise_for_status check_returncode")
"""Methods of responses and finished processes that do nothing but raise on a failure."""

FILE_WRITERS = {
    "json.dump": ("fp", True),
    "pickle.dump": ("file", False),
    "marshal.dump": ("file", False),
    "toml.dump": ("f", True),
    "shutil.copyfileobj": ("fdst", False),
}
"""Calls that write to a file object without a flush: its parameter, and whether it is text."""
FILE_READERS = names(
    "json.load pickle.load marshal.load yaml.load yaml.safe_load tomllib.load csv.reader "
    "csv.DictReader shutil.copyfileobj numpy.load pandas.read_csv torch.load"
)
READ_TO_THE_END = names("json.load yaml.load yaml.safe_load tomllib.load shutil.copyfileobj")
ROW_WRITERS = names("writer DictWriter", "csv.")
FILE_WRAPPERS = names("TextIOWrapper BufferedReader BufferedWriter BufferedRandom", "io.")

REGISTRARS = names("atexit.register weakref.finalize multiprocessing.util.Finalize")
"""Calls that run a cleanup later."""
TEST_CLEANUPS = names("addCleanup addClassCleanup addAsyncCleanup addfinalizer")

UNIQUE_SOURCES = ("uuid.", "random.", "secrets.", "time.", "datetime.", "os.getpid", "os.urandom")
PROMPTS = names("input raw_input click.confirm click.prompt typer.confirm typer.prompt")
NEVER_RETURN = names("sys.exit exit quit")
REPLACE_THE_PROCESS = names("l le lp lpe v ve vp vpe", "os.exec")
ENDS_THE_RUN = names("os._exit os.abort pytest.skip pytest.fail pytest.xfail pytest.exit")
POSIX_ONLY_CALLS = names(
    "fork forkpty setsid getuid geteuid getgid getegid mkfifo chown fchown killpg", "os."
) | {"locale.nl_langinfo"}
POSIX_ONLY_PATHS = ("/dev/", "/proc/", "/sys/", "/bin/", "/usr/bin/", "/sbin/")
POSIX_ONLY_PROGRAMS = names(
    "strace ltrace valgrind ldconfig patchelf systemctl journalctl crontab iptables visudo "
    "apt-get dpkg dpkg-deb rpmbuild osascript xcrun xcodebuild codesign devicectl launchctl "
    "hdiutil otool install_name_tool screencapture"
)
POSIX_ONLY_MODULES = names("fcntl pwd grp termios pty tty resource syslog posix")
POSIX_ONLY_PACKAGES = names(
    "atheris uvloop pysam pyBigWig sh ptyprocess blessings curtsies memray "
    "apt dnf yum systemd selinux"
)
"""Those of other makers that do not install, or cannot be imported, on Windows."""
WINDOWS_ONLY_MODULES = names("winreg _winreg msvcrt _winapi win32api win32con win32com win32file")

LEAVE_PATH_ALONE = names(
    "repr len isinstance issubclass type id hash bool int hasattr format zip enumerate map filter "
    "any all min max sum range next os.lstat os.utime os.readlink os.putenv os.fsync os.fstat "
    "os.fchmod os.fchown os.statvfs shutil.disk_usage shutil.chown shutil.which glob.glob "
    "glob.iglob glob.escape pytest.raises pytest.warns pytest.param pytest.approx"
)
"""Calls that never open a path that they are given."""
LEAVE_PATH_ALONE_PREFIXES = (
    *("os.path.", "posixpath.", "ntpath.", "re.", "fnmatch.", "stat.", "fcntl.", "hashlib."),
    *("unittest.mock.", "mock.", "urllib.parse.", "mimetypes.guess", "importlib.util.cache_"),
)

CLASS_SET_UP = ("setUpClass", "setup_class")
SET_UP = (*CLASS_SET_UP, "setUp", "asyncSetUp", "setup", "setup_method")
TEAR_DOWN = ("asyncTearDown", "tearDown", "teardown_method", "teardown")
CLASS_TEAR_DOWN = ("tearDownClass", "teardown_class")
MODULE_HOOKS = names(
    "setUpModule tearDownModule setup_module teardown_module setup_function teardown_function"
)


CATCH_ALL = frozenset({"Exception", "BaseException"})
_FILE_ERRORS = frozenset(
    {"OSError", "IOError", "EnvironmentError", "WindowsError", "PermissionError", "error"}
)


def catches_file_errors(caught: Sequence[str]) -> bool:
    return not (CATCH_ALL | _FILE_ERRORS).isdisjoint(caught)


COMMAND_LINE_PARSERS = names("parse_args parse_known_args parse_intermixed_args docopt")
ENTER_A_CONTEXT = names("enter_context enter_async_context enterContext enterClassContext")


FILE_REMOVAL_METHODS = names("remove unlink")


EAGER_CALLS = names(
    "size shape width height mode format name "
    "read readline readlines write writelines writestr fetchall fetchone fetchmany namelist "
    "getnames run tell tolist item copy loads load "
    "len int float str bool bytes sum min max sorted list tuple set dict all any getsize "
    "read_text read_bytes write_text write_bytes exists listdir stat"
)
"""Unknown calls and attributes whose result is taken not to keep a file that it came from."""
TEST_CASES = names("TestCase IsolatedAsyncioTestCase", "unittest.") | names(
    "TestCase SimpleTestCase TransactionTestCase", "django.test."
)
