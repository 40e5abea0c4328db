"""The parameters of modelled calls, so that an argument is found by position and by keyword."""


def _table(rows: dict[str, str], prefix: str = "") -> dict[str, tuple[str, ...]]:
    return {
        prefix + name: tuple(parameters.split())
        for names, parameters in rows.items()
        for name in names.split()
    }


_NAMING = "suffix prefix dir"
_OPENING = f"mode buffering encoding newline {_NAMING}"

_TEMPFILE = {
    "NamedTemporaryFile": f"{_OPENING} delete",
    "TemporaryFile": _OPENING,
    "SpooledTemporaryFile": f"max_size {_OPENING}",
    "TemporaryDirectory": f"{_NAMING} ignore_cleanup_errors",
    "mkdtemp mktemp": _NAMING,
    "mkstemp": f"{_NAMING} text",
}
_OS = {
    "close fsync fstat fchmod": "fd",
    "fdopen": "fd mode buffering",
    "open": "path flags",
    "chdir listdir scandir stat mkfifo mknod chown access fspath mkdir": "path",
    "chmod": "path mode",
    "fsdecode fsencode": "filename",
    "walk": "top",
    "makedirs": "name mode exist_ok",
    "rename replace symlink link": "src dst",
    "renames": "old new",
    "getenv environ.get": "key default",
    "system": "command",
    "popen": "cmd",
}
_OS_PATH = {
    "exists lexists abspath normpath expanduser expandvars isfile": "path",
    "isdir normcase": "s",
    "getsize realpath": "filename",
    "dirname basename split splitext": "p",
}
_SHUTIL = {
    "copy copy2 copyfile copytree copymode copystat move": "src dst",
    "copyfileobj": "fsrc fdst",
    "rmtree": "path ignore_errors onerror",
    "unpack_archive": "filename extract_dir",
    "make_archive": "base_name",
}
_OTHERS = {
    "open io.open aiofiles.open anyio.open_file trio.open_file": (
        "file mode buffering encoding errors newline closefd opener"
    ),
    "io.FileIO": "file mode closefd opener",
    "codecs.open": "filename mode encoding errors buffering",
    "io.TextIOWrapper": "buffer",
    "io.BufferedReader io.BufferedWriter io.BufferedRandom": "raw",
    "str": "object",
    "contextlib.closing": "thing",
    "contextlib.chdir": "path",
    "contextlib.nullcontext": "enter_result",
    "glob.glob glob.iglob": "pathname",
    "shlex.quote shlex.split": "s",
    "shlex.join": "split_command",
    "subprocess.Popen subprocess.run subprocess.call": "args",
    "subprocess.check_call subprocess.check_output": "args",
    "subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell": "cmd",
    "urllib.request.urlretrieve": "url filename",
    "json.dump": "obj fp",
    "json.load tomllib.load": "fp",
    "pickle.dump": "obj file",
    "marshal.dump": "value file",
    "toml.dump": "o f",
    "pickle.load numpy.save soundfile.info": "file",
    "yaml.load yaml.safe_load": "stream",
    "csv.DictReader csv.DictWriter torch.load": "f",
    "pandas.read_csv": "filepath_or_buffer",
    "numpy.load": "file mmap_mode",
    "joblib.load": "filename mmap_mode",
    "joblib.dump": "value filename",
    "torchaudio.info": "uri",
    "torch.save": "obj f",
    "onnx.save onnx.save_model": "proto f",
    "onnx.load_external_data_for_model": "model base_dir",
    "onnx.external_data_helper.load_external_data_for_model": "model base_dir",
    "logging.FileHandler logging.handlers.WatchedFileHandler": "filename mode encoding delay",
    "logging.handlers.RotatingFileHandler": "filename mode maxBytes backupCount encoding delay",
    "logging.handlers.TimedRotatingFileHandler": (
        "filename when interval backupCount encoding delay"
    ),
    "pytest.mark.skipif pytest.mark.xfail unittest.skipIf unittest.skipUnless": "condition",
}

SIGNATURES = {
    **_table(_TEMPFILE, "tempfile."),
    **_table(_TEMPFILE, "aiofiles.tempfile."),
    **_table(_TEMPFILE, "anyio."),
    **_table(_OS, "os."),
    **_table(_OS_PATH, "os.path."),
    **_table(_SHUTIL, "shutil."),
    **_table(_OTHERS),
}
"""For a dotted name, its leading parameters, as far as the last one that is asked for."""

METHOD_SIGNATURES = _table(
    {
        "open": "mode buffering",
        "rename replace symlink_to move copy": "target",
        "move_into copy_into": "target_dir",
        "touch": "mode exist_ok",
        "mkdir": "mode parents exist_ok",
        "with_name": "name",
        "chmod": "mode",
        "extract": "member path",
        "extractall chdir": "path",
        "addHandler removeHandler": "hdlr",
        "enter_context enter_async_context enterContext enterClassContext": "cm",
    }
)
"""The same for the methods of paths, archives, loggers and exit stacks."""
