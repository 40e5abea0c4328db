"""What calls do with an open object that they are lent. What is not listed may keep it."""

from tempsafe_lint.library.rows import names

WRITE_TO_IT = names(
    "print json.dump pickle.dump marshal.dump toml.dump tomli_w.dump yaml.dump yaml.safe_dump "
    "plistlib.dump numpy.save numpy.savez numpy.savez_compressed numpy.savetxt torch.save "
    "joblib.dump onnx.save onnx.save_model"
)
KEEP_NOTHING = (
    WRITE_TO_IT
    | names("len repr str bytes int float bool isinstance type id any all")
    | names("json.load pickle.load marshal.load tomllib.load yaml.load yaml.safe_load")
    | names("shutil.copyfileobj hashlib.file_digest numpy.array_equal numpy.allclose")
    | names("run call check_call check_output Popen", "subprocess.")
    | names("write read pwrite pread lseek ftruncate fsync fdatasync fstat fchmod fchown", "os.")
    | names("assert_array_equal assert_allclose assert_equal", "numpy.testing.")
)
"""Calls that are done with the object when they return. A child process has its own copy."""
READ_IT_WHOLE = names("list tuple set sorted sum min max next")
PASS_IT_ON = READ_IT_WHOLE | names(
    "dict iter enumerate zip reversed typing.cast "
    "csv.writer csv.DictWriter csv.reader csv.DictReader numpy.array numpy.asarray pandas.read_csv "
    "pandas.read_sql pandas.read_sql_query"
)
"""Calls that keep it nowhere but in their result."""
ASSERTIONS = names(
    "Equal NotEqual True False Is IsNot IsNone IsNotNone In NotIn IsInstance ListEqual "
    "DictEqual TupleEqual SetEqual CountEqual SequenceEqual AlmostEqual Greater GreaterEqual "
    "Less LessEqual",
    "assert",
)
"""Methods of `unittest.TestCase` that keep nothing."""

# The members of file objects, and of the holder table's objects
LABELS = names("name filename baseFilename closed mode encoding")
"""Attributes that can be read after `close()`."""
WRITING_METHODS = names("write writelines writerow writerows writeheader")
READING_METHODS = names("read readline readlines readinto read1 __next__")
GIVE_PLAIN_DATA = (
    WRITING_METHODS
    | READING_METHODS
    | names("flush seek tell truncate fetchall fetchone fetchmany commit rollback run")
    | names("namelist getnames writestr extract extractall testzip tolist tobytes item copy")
    | names("sum mean min max any all")
    | names("convert resize getpixel save scalar")
)
"""Methods whose result no longer needs the object that it came from."""
PLAIN_ATTRIBUTES = names("size shape dtype type width height format rowcount lastrowid")
PLAIN_SETTINGS = names("None True False str bytes sqlite3.Row")
"""Values that can be put in an attribute without running the code's own functions."""
KEEP_THE_FILE = names(
    "cursor execute executemany executescript open connect begin get_inputs get_outputs"
)
"""Methods whose result holds the file even after its parent has been released."""

HOOKS = names("opener factory creator")
"""Keywords through which the caller's own code makes, or sees, the object."""
DISARMING_METHODS = names("detach")
"""Methods after which `close()` raises."""

REFLECTION = names(
    "locals globals vars dir eval exec _getframe currentframe f_locals closerange dup2"
)


# Words that show that a module may notice a file by other ways than its name or its object
LISTINGS = names("glob iglob rglob listdir scandir iterdir walk")
LOCKS = names("lockf flock fcntl F_SETLK F_SETLKW")
LINKS = names("link symlink hardlink_to symlink_to symlinks follow_symlinks")
OUTLAST_THE_MODULE = names("atexit threading multiprocessing concurrent")
SET_ATTRIBUTES = names("setattr __dict__ vars __getattr__ __setattr__ namespace")
REMOVALS = names("remove unlink rmtree rmdir rename replace move system")
CONSUMERS = names(
    "rm unlink shred gzip gunzip pigz bzip2 bunzip2 xz unxz lzma unlzma lzip compress uncompress "
    "bgzip"
)
"""Programs that remove the file that they are given, unless an option says otherwise."""
