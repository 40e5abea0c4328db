"""A file or directory with a predictable name is made in the shared temp directory.

Another user can put a link there first, and two runs overwrite each other. An archive that is
extracted there counts too, and so do the default of an option or a variable, a name made of the
process id or the time, and a home-made random name that is tested and then created. A directory
counts if the code goes on when it exists, and a file if the code gives its name to a call or a
command and also removes it.

It is silent when the name is only mentioned, read, or passed as `dir=`, when the file was created
exclusively, and for a directory whose owner is checked.

## Bad

```python
import tempfile
from pathlib import Path


def export(text):
    path = Path(tempfile.gettempdir(), "export.csv")
    path.write_text(text)
    return path
```

## Good

```python
import tempfile
from pathlib import Path


def export(text):
    with tempfile.NamedTemporaryFile("w", suffix=".csv", delete=False) as export:
        export.write(text)
    return Path(export.name)
```

## Fix

None: other code may look for the file by its name.
"""

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.paths import Pieces
from tempsafe_lint.flow.domain.values import (
    TEMP_ROOT,
    Origin,
    Ref,
    Symbol,
    Text,
    Value,
    name_of,
    origin_of,
)
from tempsafe_lint.flow.index import roles, surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import CREATE_IF_MISSING
from tempsafe_lint.rules.reports import Report

_CHOSEN = (Origin.PARAMETER, Origin.COMMAND_LINE, Origin.SETTING, Origin.ENVIRONMENT)
_PURE = {
    *("split", "rsplit", "replace", "lower", "strip", "encode"),
    *("md5", "sha1", "sha256", "hexdigest"),
}


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    uses = [use for use in _makings(trace) if _is_real(use, trace, index)]
    if not uses or surroundings.takes_temp_root_from_elsewhere(index, trace.entry):
        return
    if surroundings.moves_temp_root(index, trace.entry):
        return
    for use in uses:
        for path in paths.alternatives(use.path):
            if path[:1] != (TEMP_ROOT,) or len(path) == 1 or not use.at.answers_for(path):
                continue
            is_fixed = all(map(_is_predictable, path[1:]))
            if use.access == "write" and is_fixed:
                yield Report(
                    use.at.site,
                    f"this writes to the predictable name `{paths.render(path)}`",
                    "Another user can put a link there first, and two runs overwrite each other.",
                    "use `NamedTemporaryFile`, or a directory from `mkdtemp`",
                    cause=paths.render(path),
                    about=list(map(paths.render, _directories(path))),
                )
            elif use.access == "write" and _is_guessable(path) and not use.is_a_guess:
                yield Report(
                    use.at.site,
                    "this writes to a name that only the process id or the clock makes unique",
                    "Another user can guess it, and put a link there first.",
                    "use `NamedTemporaryFile`, or a directory from `mkdtemp`",
                    cause=paths.render(path),
                )
            elif use.access == "write" and _is_home_made(path, use, trace):
                yield Report(
                    use.at.site,
                    "this creates a file under a home-made name, which was only tested to be free",
                    "Another user can put a link there between the test and the write.",
                    "use `NamedTemporaryFile` or `mkstemp`",
                )
            elif use.access == "mkdir" and _takes_what_is_there(path, use, trace, index):
                top = [path, *_directories(path)][-1]
                yield Report(
                    use.at.site,
                    f"this uses the predictable directory `{paths.render(top)}`, whoever has "
                    "made it",
                    "Another user can make it first, and then read or replace what is put there.",
                    "use `mkdtemp` or the user's cache directory, or check its owner",
                    cause=paths.render(top),
                    about=list(map(paths.render, (path, *_directories(path)))),
                    is_a_fallback=True,
                )


def _makings(trace: Trace) -> Iterator[Use]:
    """Yield the uses that make a file or a directory, with a write for each other way to do so."""
    for use in trace.uses:
        if use.access in ("write", "mkdir"):
            yield use
        elif use.callee in CREATE_IF_MISSING or (
            use.access == "pass" and _is_removed_as_a_file(use.path, trace)
        ):
            yield use._replace(access="write")
        elif use.access == "run":
            outputs = (
                word for word in paths.shell_words(use.path) if _is_an_output(word, use, trace)
            )
            yield from (use._replace(access="write", path=output) for output in outputs)
    for move in trace.moves:
        if not move.renames and paths.has_extension(move.target):  # it may have to copy
            yield Use(move.at, move.target, "write", "", move.at.site)


def _is_an_output(word: Value, command: Use, trace: Trace) -> bool:
    """Whether the code first reads a path after a command, which must then have written it."""
    if _is_removed_as_a_file(word, trace):
        return True
    if not paths.in_temp_root(word) or not paths.has_extension(word):
        return False
    same = (use for use in trace.uses if paths.normal(use.path) == paths.normal(word))
    first = next(same, None)
    return first is not None and first.access == "read" and first.at.step > command.at.step


def _is_removed_as_a_file(path: Value, trace: Trace) -> bool:
    """Whether the code removes a path that it first gives to another, who must then make it."""
    spelled = paths.normal(path)
    if not paths.in_temp_root(path) or words.LOCK(paths.render(spelled)):
        return False
    is_made_here = any(
        use.access in ("write", "create", "mkdir") and paths.normal(use.path) == spelled
        for use in trace.uses
    )
    return not is_made_here and any(
        not removal.recursive and not removal.at.passage and paths.normal(removal.path) == spelled
        for removal in trace.removals
    )


def _is_real(use: Use, trace: Trace, index: ModuleIndex) -> bool:
    """In a test, a callee whose name says that it writes may well be given a name to refuse."""
    is_a_test = roles.is_test_code(use.at.functions[0]) or index.is_a_test_file
    is_on_windows = use.at.state.facts.get(platforms.WINDOWS)  # each user has a temp directory
    return not (
        use.path.tracked
        or use.callee.startswith("filelock.")  # its name must be known, and it takes no data
        or use.at.context.expects_error
        or is_on_windows
        or _is_made_exclusively(use, trace)
        or (use.is_a_guess and is_a_test and not _is_looked_for(use, trace))
    )


def _is_made_exclusively(use: Use, trace: Trace) -> bool:
    """Whether an earlier call has created the path, and would have failed at another's file."""
    return any(
        other.access == "create"
        and other.at.step < use.at.step
        and not other.at.context.forgiving
        and paths.normal(other.path) == paths.normal(use.path)
        for other in trace.uses
    )


def _is_looked_for(use: Use, trace: Trace) -> bool:
    """Whether later code probes or removes the path, and so expects a file there."""
    later = [(probe.at, probe.path) for probe in trace.probes]
    later += [(removal.at, removal.path) for removal in trace.removals]
    written = paths.normal(use.path)
    return any(at.step > use.at.step and paths.normal(path) == written for at, path in later)


def _is_guessable(path: Pieces) -> bool:
    is_at_the_top = len(paths.split(path)[0]) == 1
    return is_at_the_top and all(_is_predictable(p) or _is_a_counter(p) for p in path[1:])


def _is_a_counter(piece: str | Value) -> bool:
    while isinstance(piece, Symbol) and piece.name in ("int", "strftime"):
        piece = piece.base or next(iter(piece.arguments or ()), "")
    return isinstance(piece, Symbol) and piece.name.startswith(("os.getpid", "time.", "datetime."))


def _is_home_made(path: Pieces, use: Use, trace: Trace) -> bool:
    is_tested = any(p.at.step < use.at.step and paths.normal(p.path) == path for p in trace.probes)
    is_random = any(origin_of(piece) is Origin.UNIQUE for piece in path)
    is_strong = words.UNGUESSABLE(" ".join(map(_sources, path[1:])))
    return is_tested and is_random and not is_strong and len(paths.split(path)[0]) == 1


def _sources(piece: str | Value) -> str:
    if isinstance(piece, Text):
        return " ".join(map(_sources, piece.parts))
    inputs = (piece.base, *(piece.arguments or ())) if isinstance(piece, Symbol) else ()
    return (
        " ".join([name_of(piece), *map(_sources, filter(None, inputs))])
        if isinstance(piece, Value)
        else ""
    )


def _takes_what_is_there(path: Pieces, use: Use, trace: Trace, index: ModuleIndex) -> bool:
    """Whether a `mkdir` of a fixed name goes on when the directory exists, whoever owns it."""
    top = [path, *_directories(path)][-1]
    nearby = (
        probe
        for probe in trace.probes
        if probe.at.functions == use.at.functions and probe.at.step < use.at.step
    )
    is_optional = any(paths.normal(probe.path) == path for probe in nearby)
    is_tolerant = use.is_a_guess or is_optional or top != path or use.at.site not in trace.exclusive
    checks_owner = any(
        surroundings.says_nearby(index, trace.entry, word) for word in ("st_uid", "owner")
    )
    return is_tolerant and all(map(_is_predictable, top[1:])) and not checks_owner


def _is_predictable(piece: str | Value) -> bool:
    if not isinstance(piece, Symbol):
        return isinstance(piece, str)
    if piece.name in _PURE and piece.origin is Origin.UNKNOWN:
        inputs = (piece.base, *(piece.arguments or ()))
        spelled = (paths.pieces(value) for value in inputs if value and not isinstance(value, Ref))
        return all(_is_predictable(part) for parts in spelled for part in parts)
    is_known = piece.origin in _CHOSEN or piece.name in ("basename", "getuser", "getuid")
    return piece.origin is not Origin.UNIQUE and is_known and not words.UNIQUE(piece.name)


def _directories(path: Pieces) -> Iterator[Pieces]:
    while len(path := paths.split(path)[0]) > 1:
        yield path
