"""What calls do with an open object that they are lent. What is not listed may keep it."""


def _names(listed: str, prefix: str = "") -> frozenset[str]:
    return frozenset(prefix + name for name in listed.split())


WRITE_TO_IT = _names(
    "print json.dump pickle.dump marshal.dump toml.dump tomli_w.dump yaml.dump yaml.safe_dump "
    "plistlib.dump numpy.save numpy.savez numpy.savez_compressed numpy.savetxt torch.save "
    "joblib.dump onnx.save onnx.save_model"
)
KEEP_NOTHING = (
    WRITE_TO_IT
    | _names("len repr str bytes int float bool isinstance type id any all")
    | _names("json.load pickle.load marshal.load tomllib.load yaml.load yaml.safe_load")
    | _names("shutil.copyfileobj hashlib.file_digest numpy.array_equal numpy.allclose")
    | _names("run call check_call check_output Popen", "subprocess.")
    | _names("write read pwrite pread lseek ftruncate fsync fdatasync fstat fchmod fchown", "os.")
    | _names("assert_array_equal assert_allclose assert_equal", "numpy.testing.")
)
"""Calls that are done with the object when they return. A child process has its own copy."""
READ_IT_WHOLE = _names("list tuple set sorted sum min max next")
PASS_IT_ON = READ_IT_WHOLE | _names(
    "dict iter enumerate zip reversed typing.cast "
    "csv.writer csv.DictWriter csv.reader csv.DictReader numpy.array numpy.asarray pandas.read_csv "
    "pandas.read_sql pandas.read_sql_query"
)
"""Calls that keep it nowhere but in their result."""
ASSERTIONS = _names(
    "Equal NotEqual True False Is IsNot IsNone IsNotNone In NotIn IsInstance ListEqual "
    "DictEqual TupleEqual SetEqual CountEqual SequenceEqual AlmostEqual Greater GreaterEqual "
    "Less LessEqual",
    "assert",
)
"""Methods of `unittest.TestCase` that keep nothing."""

# The members of file objects, and of the holder table's objects
LABELS = _names("name filename baseFilename closed mode encoding")
"""Attributes that can be read after `close()`."""
WRITING_METHODS = _names("write writelines writerow writerows writeheader")
READING_METHODS = _names("read readline readlines readinto read1 __next__")
GIVE_PLAIN_DATA = (
    WRITING_METHODS
    | READING_METHODS
    | _names("flush seek tell truncate fetchall fetchone fetchmany commit rollback run")
    | _names("namelist getnames writestr extract extractall testzip tolist tobytes item copy")
    | _names("sum mean min max any all")
    | _names("convert resize getpixel save scalar")
)
"""Methods whose result no longer needs the object that it came from."""
PLAIN_ATTRIBUTES = _names("size shape dtype type width height format rowcount lastrowid")
PLAIN_SETTINGS = _names("None True False str bytes sqlite3.Row")
"""Values that can be put in an attribute without running the code's own functions."""
KEEP_THE_FILE = _names(
    "cursor execute executemany executescript open connect begin get_inputs get_outputs"
)
"""Methods whose result holds the file even after its parent has been released."""

HOOKS = _names("opener factory creator")
"""Keywords through which the caller's own code makes, or sees, the object."""
DISARMING_METHODS = _names("detach")
"""Methods after which `close()` raises."""

REFLECTION = _names(
    "locals globals vars dir eval exec _getframe currentframe f_locals closerange dup2"
)


# Words that show that a module may notice a file by other ways than its name or its object
LISTINGS = _names("glob iglob rglob listdir scandir iterdir walk")
LOCKS = _names("lockf flock fcntl F_SETLK F_SETLKW")
LINKS = _names("link symlink hardlink_to symlink_to")
OUTLAST_THE_MODULE = _names("atexit threading multiprocessing concurrent")
SET_ATTRIBUTES = _names("setattr __dict__ vars __getattr__ __setattr__ namespace")
REMOVALS = _names("remove unlink rmtree rmdir rename replace move system")
