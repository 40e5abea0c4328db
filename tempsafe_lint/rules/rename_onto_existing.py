"""A finished draft is renamed onto a file that may exist, which Windows refuses.

`os.rename` and `Path.rename` replace their target on Linux and macOS, and raise `FileExistsError`
on Windows. So the first save works there, and the second fails. A draft is a temp file, a name such
as `path + ".tmp"`, or any file that the function writes and then puts in the place of one it read.

It is silent when the target is new, has been tested or has just been removed; for a directory;
where the rename has a handler of its own, or one that tries again; on paths that Windows cannot
reach; and on those that only Windows reaches, where the refusal is taken to be wanted.

## Bad

```python
import os


def save(text, path):
    with open(path + ".tmp", "w") as draft:
        draft.write(text)
    os.rename(path + ".tmp", path)
```

## Good

```python
import os


def save(text, path):
    with open(path + ".tmp", "w") as draft:
        draft.write(text)
    os.replace(path + ".tmp", path)
```

## Fix

Safe when the call is surely `os.rename` or pathlib's, and nothing in the module can catch the
error: `replace`, which does on every system what `rename` does on Linux. For a method, the object
must come from `Path(...)` or from a parameter that is declared as a `Path`. It is unsafe in a
module that is written for Windows, or that names `FileExistsError`.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.renaming import use_replace
from tempsafe_lint.flow.core import conditions
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.events import Move, Trace
from tempsafe_lint.flow.domain.state import Status
from tempsafe_lint.flow.domain.values import Origin, name_of, origin_of
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import EXISTENCE_TESTS
from tempsafe_lint.rules.reports import Report, expects_the_refusal, is_forgiven, is_ordinary


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    is_retried = any(move.at.context.handling for move in trace.moves)
    for move in trace.moves:
        at = move.at
        draft = None if is_retried else paths.named(move.source)
        is_handled = is_forgiven(at, draft, index) or at.context.handling
        if move.replaces or at.passage or not at.state.windows or is_handled:
            continue
        if at.state.facts.get(platforms.WINDOWS) or expects_the_refusal(at):
            continue  # `rename` is how Windows is asked not to overwrite
        if _callers_look_first(move, trace, index):
            continue
        if is_ordinary(at, strict=False) and _is_a_draft(move, trace) and _may_exist(move, trace):
            yield Report(
                at.site,
                "this renames a draft onto a file that may exist",
                "On Windows this raises FileExistsError (WinError 183).",
                "use `replace`",
                fix=partial(use_replace, move=move),
                about=[at.site.range],
            )


def _callers_look_first(move: Move, trace: Trace, index: ModuleIndex) -> bool:
    """Whether the target is a private helper's parameter, and a caller tests what exists."""
    helper = trace.entry
    is_private = helper and (helper.is_private or index.is_private_helper(helper))
    if not (helper and is_private) or origin_of(move.target) is not Origin.PARAMETER:
        return False
    users = index.facts_around(index.module.mentions(helper.name))
    return any(
        facts.callees & EXISTENCE_TESTS.keys()
        for user, facts in users
        if not user or user.name != helper.name
    )


def _accesses(trace: Trace, path: paths.Pieces, move: Move) -> set[str]:
    earlier = (use for use in trace.uses if use.at.step < move.at.step)
    return {use.access for use in earlier if paths.normal(use.path) == path}


def _is_a_draft(move: Move, trace: Trace) -> bool:
    if made := paths.named(move.source):
        return not made.is_directory and (
            made.kind != "mktemp" or not move.at.state.statuses.get(made, Status(False)).exists
        )
    source = paths.normal(move.source)
    accesses = _accesses(trace, source, move)
    below = (use for use in trace.uses if paths.normal(use.path) != source)
    is_removed_whole = any(r.recursive and paths.normal(r.path) == source for r in trace.removals)
    if (
        "mkdir" in accesses
        or is_removed_whole
        or any(paths.within(paths.normal(u.path), source) for u in below)
    ):
        return False
    last = paths.split(source)[1]
    name = " ".join(piece if isinstance(piece, str) else name_of(piece) for piece in last)
    if accesses & {"write", "create"}:
        was_read = "read" in _accesses(trace, paths.normal(move.target), move)
        return move.source.tracked or words.DRAFT(name) or was_read
    says_file = paths.has_extension(move.source) or "file" in name.lower()
    is_temporary = move.source.tracked or words.TEMPORARY(name)
    return (
        is_temporary
        and says_file
        and not words.DIRECTORY(
            f"{name} {paths.root_name(move.target)}" if len(source) == 1 else name
        )
    )


def _has_no_name(path: paths.Pieces) -> bool:
    """Whether the last part is computed in a way that is not followed, and so may be any."""
    return any(not isinstance(piece, str) and not name_of(piece) for piece in paths.split(path)[1])


def _may_exist(move: Move, trace: Trace) -> bool:
    target, before = paths.normal(move.target), move.at.step
    cleared = [paths.normal(path) for at, path in trace.vacated if at.step < before]
    guessed = (r for r in trace.releases if r.at.step < before and words.DELETES_FILES(r.method))
    cleared += [paths.normal(release.value) for release in guessed]
    if any(paths.within(one, path) for one in paths.alternatives(move.target) for path in cleared):
        return False
    moved = (
        other for other in trace.moves if other.at.step < before and other.at.site != move.at.site
    )
    if _has_no_name(target) and any(_has_no_name(paths.normal(other.source)) for other in moved):
        return False  # as when numbered files are rotated
    if any(probe.at.step < before and paths.normal(probe.path) == target for probe in trace.probes):
        return bool(conditions.exists(move.at.state, target))  # it may have found the file
    is_new = (
        paths.is_unique(move.target) or origin_of(target[0] if target else None) is Origin.PRIVATE
    )
    if made := paths.named(move.target):
        return made.kind != "mktemp" and not made.is_directory
    return not is_new or bool(_accesses(trace, target, move) & {"write", "read"})
