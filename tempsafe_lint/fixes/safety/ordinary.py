"""The parts of Python that are known to see no more of a file than its name and its content.

They cannot tell which descriptors are open, when an object is collected or which inode a file has,
and they run nothing in the background. Whatever is not listed may.
"""

from __future__ import annotations

import builtins

from tempsafe_lint.library.rows import names

COMPUTING_MODULES = names(
    "__future__ abc array ast base64 binascii bisect calendar cmath collections colorsys copy csv "
    "dataclasses datetime decimal difflib enum errno fnmatch fractions hashlib heapq "
    "hmac html ipaddress json keyword math numbers pprint random re secrets "
    "shlex stat statistics string struct textwrap time tomllib typing unicodedata uuid zlib "
    "zoneinfo"
)
"""Modules that open no file."""
CALLING_MODULES = names("functools itertools operator")
"""Modules that call what they are given, now or later."""
MODULES = COMPUTING_MODULES | CALLING_MODULES
MODULES |= names(
    "argparse bz2 codecs configparser contextlib dbm email filecmp fileinput getopt getpass "
    "gettext glob gzip http io locale logging lzma mailbox mimetypes mmap optparse pathlib pickle "
    "platform plistlib shelve sqlite3 ssl subprocess sysconfig tarfile unittest urllib wave "
    "webbrowser xml zipfile imghdr pstats"
)
"""Modules of which every public member is ordinary."""
EXCEPTED_MODULES = names("logging.handlers")
"""Those below them that are not. These handlers keep tracebacks, and rename or reopen files."""
PATH_FUNCTIONS = names(
    "abspath basename commonpath commonprefix dirname exists expanduser expandvars getmtime "
    "getsize isabs isdir isfile islink join lexists normcase normpath pathsep realpath relpath sep "
    "split splitdrive splitext",
    "os.path.",
) | names("fspath fsdecode fsencode getenv getpid urandom", "os.")
TAKE_A_DESCRIPTOR = names(
    "close fdopen read write pread pwrite lseek ftruncate fsync fdatasync fchmod fchown fstat",
    "os.",
)
CHANGE_FILES = (
    names("remove unlink rmdir rename replace symlink mkdir makedirs chdir system popen", "os.")
    | names("move rmtree copy copy2 copyfile copytree", "shutil.")
    | names("run call check_call check_output Popen", "subprocess.")
    | names("unlink rmdir rename replace write_text write_bytes", "pathlib.Path.")
)
"""Functions that are ordinary only where they are called, or registered as a cleanup."""
SETTINGS = names("os.environ sys.argv sys.path sys.stdin sys.stdout sys.stderr")
"""What code may also assign."""
MEMBERS = (
    PATH_FUNCTIONS
    | TAKE_A_DESCRIPTOR
    | SETTINGS
    | names(
        "PathLike F_OK R_OK W_OK X_OK SEEK_SET SEEK_CUR SEEK_END access chdir chmod chown "
        "cpu_count curdir devnull error extsep getcwd getegid geteuid getgid getlogin getuid "
        "linesep listdir lstat makedirs mkdir name pardir pathsep popen putenv readlink remove "
        "rename replace rmdir scandir sep stat strerror symlink system umask "
        "uname unlink utime walk",
        "os.",
    )
    | names(
        "base_prefix byteorder exec_prefix executable exit float_info getdefaultencoding "
        "getfilesystemencoding implementation maxsize platform prefix version version_info",
        "sys.",
    )
    | names(
        "Error SameFileError chown copy copy2 copyfile copyfileobj copymode copystat copytree "
        "get_terminal_size ignore_patterns make_archive move rmtree unpack_archive which",
        "shutil.",
    )
    | names(
        "NamedTemporaryFile SpooledTemporaryFile TemporaryDirectory TemporaryFile gettempdir "
        "gettempprefix mkdtemp mkstemp mktemp",
        "tempfile.",
    )
    | names("open O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_TRUNC O_APPEND", "os.")
    | names("Event Lock Semaphore TimeoutError run sleep", "asyncio.")
    | names("socket.gethostname socket.getfqdn types.SimpleNamespace")
    | names("traceback.format_exc traceback.print_exc warnings.warn warnings.simplefilter")
    | names("socket.gaierror socket.timeout socket.error types.GeneratorType types.FunctionType")
    | names("importlib.metadata importlib.resources importlib.util.find_spec")
    | names("inspect.signature inspect.cleandoc sys.getrecursionlimit")
)
"""The ordinary members of the other modules, with all that is below them."""
EXCEPTIONS = (
    names("inode samefile hardlink_to link_to st_ino st_nlink")  # they tell an inode
    | names("gi_frame cr_frame ag_frame tb_frame f_back")  # a frame
    | names("pass_fds preexec_fn open_files num_fds num_handles")  # or a descriptor
    | names("methodcaller attrgetter")  # they reach any member
    | names("get_type_hints make_dataclass")  # they make code of strings
    | names("inplace")  # `fileinput` then swaps the standard output until it is closed
    | names("dircmp Maildir MH")  # they find files that they were not given
    | names("captureWarnings")  # a `ResourceWarning` then goes to a log
)
"""The members of ordinary modules and objects, and of psutil's, that are not ordinary."""
TELL_MORE = names("stat lstat fstat fileno")
"""Functions and methods that are ordinary only where it is seen what becomes of their result."""

COMPUTING_BUILTINS = names(
    "abs all any ascii bin bool bytearray bytes callable chr dict divmod enumerate float format "
    "frozenset hasattr hash hex int isinstance issubclass len list max min oct ord pow print range "
    "repr reversed round set slice sorted str sum tuple type zip"
)
OTHER_BUILTINS = (
    frozenset(name for name in dir(builtins) if name.islower() and not name.startswith("_"))
    - COMPUTING_BUILTINS
    - names(
        "aiter anext classmethod compile complex copyright credits delattr dir exit filter getattr "
        "help id input iter license map memoryview next object open property quit setattr "
        "staticmethod super"
    )
)
"""The builtins that are not ordinary, such as `eval`."""
SPECIAL_NAMES = frozenset(
    f"__{name}__"
    for name in names(
        "add aenter aexit aiter all anext author bool call class contains copy copyright deepcopy "
        "delitem dict doc email enter eq exit file float fspath future ge getattr getitem "
        "getstate gt hash init int iter le len license lt maintainer metaclass module mul "
        "name ne new next nonzero package post_init qualname repr setitem setstate slots status "
        "str sub unicode url version wrapped"
    )
)
CALLED_IN_SIGHT = names("__init__ __post_init__ __call__ __enter__ __exit__ __aenter__ __aexit__")
"""The special methods that a module may define. Only a call or a `with` statement runs them."""
STATUS_FIELDS = names("st_size st_mode st_uid st_gid st_mtime st_mtime_ns")
"""What `stat` tells of a file, whoever has it open."""
DATA_METHODS = frozenset(
    name for kind in (str, bytes, list, dict, set) for name in dir(kind) if name[0] != "_"
) | names("debug info warning error exception write flush exists is_file is_dir")
"""Methods of strings, containers, loggers, open files and paths that open nothing."""
