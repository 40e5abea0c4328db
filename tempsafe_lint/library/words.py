"""What the words in a name say, where nothing but the name is known."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import repeat, takewhile

from tempsafe_lint.library.triggers import TEMP_OPTION_SPELLING

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """Split snake case, camel case and file names into lower-case words."""
    return tuple(word.lower() for word in _WORD.findall(name))


def vocabulary(listed: str) -> Callable[[str], bool]:
    """Make a test for whether a name has one of these words. With a `*`, a word may go on."""
    whole = frozenset(listed.split())
    stems = tuple(word[:-1] for word in whole if word.endswith("*"))

    @lru_cache(maxsize=4096)
    def says(name: str) -> bool:
        said = words(name)
        return not whole.isdisjoint(said) or any(map(str.startswith, said, repeat(stems)))

    return says


def only(listed: str) -> Callable[[str], bool]:
    """Make a test for whether a name has no other words than these."""
    allowed = frozenset(listed.split())
    return lambda name: allowed.issuperset(words(name))


def _exactly(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _ending_in(pattern: str) -> Callable[[str], object]:
    return re.compile(f"(?:{pattern})$").search


# What a path is
TEMPORARY = vocabulary("tmp* temp temps tempdir* tempfolder temppath tempfile* temporary scratch*")
SCRATCH = vocabulary("tmp* temp tempdir* tempfiles temporary scratch* work workdir working")
TOOL_OWNED = vocabulary("build* cache* private dist install* venv staging")
INPUT = vocabulary("input* in indir src* source*")
OUTPUT = vocabulary("output* out outdir outpath dest destination dst save* export result results")
CHOSEN_OUTPUT = vocabulary("output out outdir outputdir outpath dest destination dst")
DIRECTORY = vocabulary("dir dirs dirname directory folder root indir srcdir outdir inputdir")
PATH = vocabulary("path* file filename filepath fname dir directory folder input src source")
PATH_OR_NAME = vocabulary("path* dir* folder* file* name title project")
LOCK = vocabulary("lock* pid flag marker running sock socket")
UNGUESSABLE = vocabulary("uuid* secrets token urandom mktemp")
DRAFT = vocabulary("tmp* temp* draft new part partial incomplete staging staged swp download*")
PATH_OR_PLACE = vocabulary(
    "path* dir* folder* root home out* dest* dst src source* input* site target* location prefix "
    "tmp* temp* work* scratch base"
)
TEMP_OPTION = _ending_in(f"(?:^|_){TEMP_OPTION_SPELLING}")
DIRECTORY_OPTION = _ending_in("dir|directory|folder|path|root")
UNIQUE = vocabulary(
    "uuid* pid getpid random* rand* unique uid guid nonce token timestamp now time id mktemp"
)

# What an object is
OPTIONS = _exactly("args opts options opt flags arguments parsed_args cli_args cmd_args")
FILE_LIKE = vocabulary("file* stream fp fh fd f fobj fout fin tmp* temp tempdir* dir folder")
NOT_A_FILE = vocabulary(
    "socket sock pipe popen process proc conn* session client loop pool queue bytes string cuda "
    "zmq audio channel response urlopen"
)
LOGS = vocabulary("log logger logging* console display ui warnings output")
ABOUT_LOGGING = vocabulary("log logs logger* logging logfile handler handlers")
STORES_DATA = vocabulary("sqlite sq sql* db rdb database store storage ledger history")
ARCHIVE = vocabulary("tar tarfile tarball archive zip* repo index tf")
REMOTE = vocabulary("remote host ssh sftp container device node hdfs")
KEEPS_TRACK = vocabulary("tracker registry janitor cleaner")
ONLY_A_LABEL = vocabulary("msg message desc description title label help reason match arcname")

# What a condition says
OPT_IN = vocabulary(
    "force* overwrit* overrid* clobber clean* clear* delet* remov* rm wipe purge reset yes "
    "confirm* replace fresh rebuild recreate restart regenerate refresh prune discard noconfirm "
    "ask* prompt* sure answer consent agree* approv* proceed own* created made generated temp "
    "temporary tmp downloaded extracted managed"
)
KEEPS = vocabulary("keep* preserve retain")
DECIDES_CLEANUP = vocabulary("keep* preserve retain leave debug* clean cleanup remove delete")
ASKS_TO_WIPE = re.compile(r"(?:remove|delete|clear|wipe|purge|overwrite|force)_").match
NEGATION = vocabulary("no not dont skip keep* preserve")
WINDOWS = _exactly("windows win win32 mswindows iswindows iswin nt mswin")
NOT_WINDOWS = _exactly("linux posix unix darwin mac macos osx islinux freebsd bsd")
PLATFORM_FILLER = _exactly("is on os platform running system host like")

# What a function of the module is for
TEST = vocabulary("test*")
LOADS = vocabulary("load read")
SAVES_FOR_ITS_CALLER = vocabulary("save saver dump")
COPIES = vocabulary("copy* link* symlink* sync* replace* rename* install*")
REMOVAL_JOB = vocabulary(
    "clean cleanup cleaner remove remover rm rmtree rmdir rmrf delete del unlink purge uninstall "
    "uninstaller wipe clear destroy discard erase nuke prune teardown tear move reset recreate "
    "rollback empty"
)

# What a call takes over
ONLY_ASKS = vocabulary(
    "get is has keys items values copy count index find format startswith endswith"
)
REMOVES = vocabulary(
    "clean* remov* rm rmtree rmdir rmfile rmrf delet* del unlink* purge* uninstall* wipe* clear* "
    "destroy* discard* erase* nuke prune* teardown tear trash dispose drop"
)
DELETES_FILES = vocabulary("rm rmtree rmdir unlink remove delete")
ASKS_FOR_REMOVAL = vocabulary("rm rmtree unlink* remov* delet* clean* purge*")
CLOSES = vocabulary(
    "close* aclose shutdown release* dispose stop finish* exit terminate quit disconnect"
)
UNDOES = vocabulary("close* shutdown remov* clear* clean* reset restore stop disable detach tear*")
REGISTERS = vocabulary("regist* track* schedul* defer* finaliz* atexit own* manage* callback")
DETACHES = vocabulary(
    "daemon* detach* spawn* launch* background startfile webbrowser browser submit thread "
    "enqueue delay task"
)
JUST_RELEASES = only(
    "clean cleanup up remove rm rmtree rmdir rmfile delete del unlink purge discard close move mv "
    "rename replace register add track schedule defer finalize finalizer callback atexit at exit "
    "file files dir directory folder path paths tree temp tmp temporary tempfile safe safely try "
    "force if exists quiet quietly silent silently maybe later on for atomic os mark class"
)
MOVES = vocabulary("move* rename* replace mv commit publish install")
TAKES_AWAY = vocabulary("mv move* remov* delet* rename")
PATCHES = vocabulary("patch setenv setattr setitem mock*")
QUOTES = vocabulary("quote quoted escape escaped")
UNPROTECTS = vocabulary("chmod writable writeable permissions perms")

# What a call does with a path
READS = vocabulary("load* read* parse* upload* from import check* verify validate")
WRITES = vocabulary(
    "save* write* dump* export* create* make* mkdir* makedirs ensure* download* clone to extract* "
    "copy* init* generate* build* render* convert*"
)
COMPARES_FILES = vocabulary("file files image images content contents identical roundtrip")
SAVES = vocabulary("save write dump")
TAKES_FILES = vocabulary(
    "load* read* open parse* upload* from save* write* dump* export* create* make* add* copy* "
    "artifact* file files handler config* set* import run get"
)
OPENS_BY_NAME = vocabulary(
    "open load* read* parse* save* write* dump* copy* connect run call popen upload* from file"
)
OPENS_FILES = vocabulary("open fdopen file fileobj temporary mkstemp mkdtemp mmap stream")
MAKES_A_TEMP_DIRECTORY = _ending_in(
    "TemporaryDirectory|^(?:make_)?(?:te?mp|temporary)_?dir(?:ectory)?"
)
MAKES_DIRECTORY = vocabulary("mkdir* makedirs makedir mkpath")
CHANGES_DIRECTORY = vocabulary("chdir cd pushd cwd isolated")
RESTORES_DIRECTORY = vocabulary("chdir popd undo fchdir")
RUNS_COMMANDS = vocabulary("system shell cmd command subprocess sh bash")
RUNS_CODE = vocabulary("run runpy exec* import* compile")
SHOWS = _exactly("info error exception critical fatal notice success notify")
LOG_LEVELS = _exactly("debug info warning warn error exception critical log")
REPORTS_A_FAILURE = vocabulary("error exception critical fatal fail die abort")
PRINTS = _ending_in("(?<!finger)(?<!blue)(?<!foot)print_?|echo|^_?log|warn|warning")
_DESCRIBING = vocabulary(
    "debug trace assert* mock* patch setenv setattr exists isfile isdir basename dirname "
    "startswith endswith chmod chown stat error exception warning"
)
_ENDING_VERBS = _exactly("fail exit abort die fatal")


@lru_cache(maxsize=4096)
def describes(name: str) -> bool:
    """Whether a call only looks at what it is given. In `remove_if_exists` the verb counts."""
    said = words(name)
    action = " ".join(takewhile(lambda word: word not in ("if", "unless", "when"), said))
    verb = "".join(said[:1])
    return _DESCRIBING(action) and not (REMOVES(verb) or MAKES_DIRECTORY(verb))


def empties(name: str) -> bool:
    """Whether a call removes something from what it is given, as `drop_tables` does."""
    verb, *things = words(name) or ("",)
    return verb in ("drop", "clear") and not (JUST_RELEASES("_".join(things)) or CLOSES(name))


def ends_the_run(name: str) -> bool:
    """Whether a call's verb says that it does not return, as in `fail` or `exit_with_error`."""
    said = words(name)
    is_a_noun = not {"code", "status", "stack", "count", "if", "unless", "on"}.isdisjoint(said)
    return name == "skipTest" or (name.partition("_")[0] in _ENDING_VERBS and not is_a_noun)


# What a call gives back
CONVERTS_PATH = only(
    "path realpath abspath normpath bytes native text str string unicode "
    "fsencode encode quote posix to as os fs norm normalize normalise abs real ensure force smart "
    "safe shell py resolve absolute expand"
)
GIVES_A_PATH = vocabulary("download* fetch* extract* unpack* unzip* clone*")
FINDS_IT_ELSEWHERE = vocabulary("copy* move* upload* publish* read* load* bytes buffer serialize*")
FINDS_ANOTHER_PATH = vocabulary(
    "tmp* temp* cache* build* create* make* download* extract* clone* unpack* unzip* copy* work* "
    "list* glob len load* read* open int float"
)
