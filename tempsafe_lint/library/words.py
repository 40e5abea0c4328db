"""What the words in a name say, where nothing but the name is known."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """Split snake case, camel case and file names into lower-case words."""
    return tuple(word.lower() for word in _WORD.findall(name))


class Vocabulary:
    """A set of words. One that ends in `*` also matches longer words."""

    def __init__(self, listed: str) -> None:
        self._whole = frozenset(listed.split())
        self._stems = tuple(word[:-1] for word in self._whole if word.endswith("*"))
        self._answers: dict[str, bool] = {}

    def __call__(self, name: str) -> bool:
        if name not in self._answers:
            said = words(name)
            self._answers[name] = any(w in self._whole or w.startswith(self._stems) for w in said)
        return self._answers[name]


# Directories
TEMPORARY = Vocabulary("tmp* temp temps tempdir* tempfolder temppath tempfile* temporary scratch*")
SCRATCH = Vocabulary("tmp* temp tempdir* tempfiles temporary scratch* work workdir working")
TOOL_OWNED = Vocabulary("build* cache* upload* private dist install* venv target staging")
INPUT = Vocabulary("input* in indir src* source*")
OUTPUT = Vocabulary("output* out outdir outpath dest destination dst save* export result results")
DIRECTORY = Vocabulary("dir dirs dirname directory folder root indir srcdir outdir inputdir")
PATH = Vocabulary("path* file filename filepath fname dir directory folder input src source")
OPTIONS = frozenset(
    {"args", "opts", "options", "opt", "flags", "arguments", "parsed_args", "cli_args", "cmd_args"}
)
FILE_LIKE = Vocabulary(
    "file* stream fp fh fd f fobj fout fin tmp* temp tempdir tempfile dir folder"
)

# Conditions
OPT_IN = Vocabulary(
    "force* overwrit* overrid* clobber clean* clear* delet* remov* rm wipe purge reset yes confirm* "
    "replace fresh rebuild recreate restart regenerate refresh prune discard noconfirm ask* prompt* "
    "sure answer consent agree* approv* proceed own* created made generated temp temporary tmp "
    "downloaded extracted managed"
)
NEGATION = Vocabulary("no not dont skip keep* preserve")
WINDOWS = frozenset({"windows", "win", "win32", "mswindows", "iswindows", "iswin", "nt", "mswin"})
NOT_WINDOWS = frozenset(
    {"linux", "posix", "unix", "darwin", "mac", "macos", "osx", "islinux", "freebsd", "bsd"}
)
PLATFORM_FILLER = frozenset({"is", "on", "os", "platform", "running", "system", "host", "like"})
UNIQUE = Vocabulary(
    "uuid* pid getpid random* rand* unique uid guid nonce token timestamp now time id mktemp"
)

# Calls
REMOVES = Vocabulary(
    "clean* remov* rm rmtree rmdir rmfile rmrf delet* del unlink* purge* uninstall* wipe* clear* "
    "destroy* discard* erase* nuke prune* teardown tear trash dispose drop"
)
REMOVAL_JOB = Vocabulary(
    "clean cleanup cleaner remove remover rm rmtree rmdir rmrf delete del unlink purge uninstall "
    "uninstaller wipe clear destroy discard erase nuke prune teardown tear move reset recreate rollback"
)
CLOSES = Vocabulary("close* aclose shutdown release* dispose stop finish* exit terminate")
REGISTERS = Vocabulary("regist* track* schedul* defer* finaliz* atexit own* manage* callback")
DETACHES = Vocabulary(
    "daemon* detach* spawn* launch* background startfile webbrowser browser submit thread "
    "execv execvp execve execvpe execl execlp enqueue delay task"
)
MOVES = Vocabulary("move* rename* replace mv commit publish install")
CONVERTS_PATH = Vocabulary(
    "path realpath abspath normpath syspath bytes native text str unicode fsencode encode quote posix"
)
READS = Vocabulary("load* read* parse* upload* from import check* verify validate")
WRITES = Vocabulary(
    "save* write* dump* export* create* make* mkdir* makedirs ensure* download* clone to extract* "
    "copy* init* generate* build* render* convert*"
)
MAKES_DIRECTORY = Vocabulary("mkdir* makedirs makedir mkpath")
CHANGES_DIRECTORY = Vocabulary("chdir cd pushd cwd")
LOGS = Vocabulary("log logger logging* console display ui warnings output")
SHOWS = frozenset(
    {"print", "pprint", "echo", "secho", "info", "warn", "warning", "error", "exception"}
    | {"critical", "fatal", "log", "notice", "success", "exit_json", "fail_json", "print_"}
)
DESCRIBES = Vocabulary(
    "debug trace assert* mock* patch setenv setattr exists isfile isdir basename dirname "
    "startswith endswith chmod chown stat error exception warning vv*"
)
FAILS = frozenset({"fail", "fail_json", "exit_json", "skipTest", "abort", "die", "exit", "fatal"})
ARCHIVE = Vocabulary("tar* archive zip* repo index tf")
TAKES_FILES = Vocabulary(
    "load* read* open parse* upload* from save* write* dump* export* create* make* add* copy* "
    "artifact* file files handler config* set* import run get"
)
RUNS_COMMANDS = Vocabulary("system shell cmd command subprocess sh bash")
PATCHES = Vocabulary("patch setenv setattr setitem mock*")
ISOLATES = Vocabulary("isolated")
RESTORES_DIRECTORY = Vocabulary("chdir popd undo fchdir")
ONLY_A_LABEL = Vocabulary("msg message desc description title label help reason match arcname")
FINDS_ANOTHER_PATH = Vocabulary(
    "tmp* temp* cache* build* create* make* download* extract* clone* unpack* unzip* copy* work* "
    "list* glob len load* read* open int float"
)
TEST = Vocabulary("test*")
DELETES_FILES = Vocabulary("rm rmtree rmdir unlink remove delete")
OPENS_FILES = Vocabulary("open fdopen file fileobj temporary mkstemp mkdtemp mmap stream")
NOT_A_FILE = Vocabulary(
    "socket sock pipe popen process proc conn* session client loop pool queue bytes string cuda "
    "zmq audio channel response urlopen"
)
_TEMP_OPTION = re.compile(r"(?:^|_)te?mp_?(?:dir|directory|folder|path)$")
_DIRECTORY_OPTION = re.compile(r"(?:dir|directory|folder|path|root)$")


def names_a_temp_directory(name: str) -> bool:
    return bool(_TEMP_OPTION.search(name))


def names_a_directory(name: str) -> bool:
    return bool(_DIRECTORY_OPTION.search(name))


KEEPS_TRACK = Vocabulary("tracker registry janitor cleaner")
SAVES = Vocabulary("save write dump")
PATH_OR_PLACE = Vocabulary(
    "path* dir* folder* root home out* dest* dst src source* input* site target* location prefix "
    "tmp* temp* work* scratch base"
)
PRINTS = Vocabulary("print echo termlog termwarn termerror notify")
GIVES_A_PATH = Vocabulary("download* fetch* extract* unpack* unzip* clone* handle")
COPIES = Vocabulary("copy* link* symlink* sync* replace* rename* install*")
