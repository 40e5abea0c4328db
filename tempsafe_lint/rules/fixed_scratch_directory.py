"""A scratch directory or file has a fixed name in a place that others use too.

Two runs at once destroy each other's files, and a user's own folder of that name is lost.

It is reported for a directory that is created, or given to a call, and recursively deleted, if it
lies in the shared temp directory, or if its name says scratch (tmp, temp, scratch, work) and it
lies beside an input, under a user's directory or in the working directory. A directory there that
is wiped, created and removed again is scratch whatever its name. For a literal path in the shared
temp directory the delete alone is enough. So is the delete of what an archive has just unpacked in
the working directory.

A file with a fixed name in the working directory counts too, if one function writes it, also by a
shell's `>`, and then removes it. Elsewhere such a file is reported only with `--strict`.

It is silent when the name differs for each run, when a test has shown that no file has it, and
inside a private temp directory or a build or cache tree.

## Bad

```python
import shutil
from pathlib import Path


def convert(model, write_parts):
    scratch = Path(model).parent / "temp"
    scratch.mkdir(exist_ok=True)
    write_parts(scratch)
    shutil.rmtree(scratch)
```

## Good

```python
import tempfile
from pathlib import Path


def convert(model, write_parts):
    with tempfile.TemporaryDirectory(dir=Path(model).parent) as scratch:
        write_parts(Path(scratch))
```

## Fix

Unsafe: the directory comes from `mkdtemp` in the same place, and its removal moves into a `finally`
block. There is no fix when it may hold the only copy of a file of the user's.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.directories import make_unique
from tempsafe_lint.flow.core import conditions
from tempsafe_lint.flow.core.disk import MEMBERS
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal, Trace, Use
from tempsafe_lint.flow.domain.paths import Pieces
from tempsafe_lint.flow.domain.values import (
    TEMP_ROOT,
    WORKING_DIRECTORY,
    Const,
    Origin,
    Parent,
    Symbol,
    Value,
    name_of,
)
from tempsafe_lint.flow.index import roles, surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.deletions import creations, deletions, uses_within
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.syntax import dotted_name, literal_text, names_in

_LIST_MEMBERS = ("getnames", "getmembers", "namelist", "infolist")
_USERS = (Origin.PARAMETER, Origin.COMMAND_LINE, Origin.WORKING_DIRECTORY, Origin.HOME)


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for deletion in deletions(trace):
        path, removal = deletion.path, deletion.removal
        made = [use for use in creations(trace, path) if path in paths.alternatives(use.path)]
        if made and removal.at.passage and all(use.at.passage for use in made):
            continue  # the other file both makes and removes it
        if made and _is_its_own(made[0], removal, trace, index):
            continue
        is_shared = len(path) == 2 and path[0] is TEMP_ROOT and isinstance(path[1], str)
        if is_shared:
            is_scratch = bool(made) or not words.TOOL_OWNED(str(path[1]))
        elif made:
            is_scratch = _is_scratch(path, removal, index, _is_transient(trace, made))
        else:
            is_scratch = _is_scratch(path, removal, index) and (
                _is_filled_first(trace, removal, path) or _is_made_elsewhere(removal, index)
            )
        if not is_scratch and (unpacking := _unpacked_here(trace, removal, path)):
            yield Report(
                deletion.site,
                "this removes what an archive has unpacked in the working directory",
                "A folder of the user's with the same name is overwritten, and then lost.",
                "unpack it in a `TemporaryDirectory`",
                [(unpacking.at.site, "unpacked here")],
                about=[deletion.site.range],
            )
        elif is_scratch and "*" not in str(path[-1]):
            same = _removals_of(trace, removal.path)
            by_rm = removal.arguments and "rmtree" not in removal.arguments.callee
            kind = (
                "file" if by_rm and not made and paths.has_extension(removal.path) else "directory"
            )
            yield Report(
                deletion.site,
                f"the scratch {kind} `{paths.render(path)}` has a fixed name",
                f"Two runs at once delete each other's files, and a {kind} of that name is lost.",
                "make a unique directory with `tempfile.mkdtemp` or `TemporaryDirectory`",
                [(made[0].at.site, "created here")] if made else [],
                partial(make_unique, made=made[0], removals=same) if made else None,
                cause=made[0].at.site.range if made and not is_shared else paths.render(path),
                about=[deletion.site.range, paths.render(path)],
            )
    yield from _scratch_files(trace, index)


def _is_its_own(made: Use, removal: Removal, trace: Trace, index: ModuleIndex) -> bool:
    """Whether a test would stop at a directory that is there, before it could remove that."""
    same = [other.at for other in _removals_of(trace, removal.path)]
    return (
        (index.is_a_test_file or roles.is_test_code(made.at.functions[0]))
        and made.at.site in trace.exclusive
        and paths.normal(made.path) not in removal.at.state.found
        and all(at.step > made.at.step and not at.state.suspended for at in same)
    )


def _unpacked_here(trace: Trace, removal: Removal, path: Pieces) -> Use | None:
    """Find the unpacking of an archive, if a delete is of a relative name or of one in its list."""
    root = path[0] if path else None
    while (
        isinstance(root, Symbol | Parent)
        and name_of(root) not in _LIST_MEMBERS
        and root is not WORKING_DIRECTORY
    ):
        root = (
            root.child
            if isinstance(root, Parent)
            else root.base or next(iter(root.arguments or ()), None)
        )
    if not isinstance(root, Symbol) or (root is WORKING_DIRECTORY and len(path) != 2):
        return None
    unpackings = (use for use in trace.uses if use.path == Const(MEMBERS))
    is_a_test = roles.is_test_code(removal.at.functions[0])
    return next(
        (use for use in unpackings if use.at.step < removal.at.step and not is_a_test), None
    )


def _removals_of(trace: Trace, path: Value) -> list[Removal]:
    spelled = paths.normal(path)
    return [r for r in trace.removals if r.recursive and paths.normal(r.path) == spelled]


def _is_filled_first(trace: Trace, removal: Removal, path: Pieces) -> bool:
    """Whether a library is given the path before the removal, and so may well create it."""
    uses = uses_within(trace, path)
    return any(use.at.step < removal.at.step and use.access != "read" for use in uses)


def _is_made_elsewhere(removal: Removal, index: ModuleIndex) -> bool:
    """Whether another function creates the directory, by the same constant."""
    given = removal.arguments.first if removal.arguments else None
    if not given or not (dotted_name(given.site.node).isupper() or literal_text(given.site.node)):
        return False
    return surroundings.makes_directory(index, given.site.node)


def _is_transient(trace: Trace, made: list[Use]) -> bool:
    """Whether a directory is wiped, created, and removed again when all has gone well."""
    creation = made[0]
    if any(map(roles.is_test_code, creation.at.functions)):
        return False  # a test's runner may well give it a working directory of its own
    same = [removal.at for removal in _removals_of(trace, creation.path)]
    before = {at.site for at in same if at.step < creation.at.step}
    later = (at for at in same if at.step > creation.at.step and not at.context.handling)
    after = {at.site for at in later if at.functions[0] is creation.at.functions[0]}
    return bool(before) and bool(after - before) and len({use.at.site for use in made}) == 1


def _is_scratch(
    path: Pieces, removal: Removal, index: ModuleIndex, transient: bool = False
) -> bool:
    head, tail = paths.split(path)
    if not head and len(path) == 2 and words.INPUT(paths.root_name(paths.text(path))):
        head, tail = path[:1], path[1:]  # the input's name with a suffix
    if not head or not all(isinstance(piece, str) for piece in (*head[1:], *tail)):
        return False
    root = head[0]
    while isinstance(root, Parent):
        root = root.child
    leaf = str(tail[0]) if tail else ""
    if not isinstance(root, Symbol) or not (
        words.SCRATCH(leaf) or (transient and not words.TOOL_OWNED(leaf))
    ):
        return False
    above = " ".join(
        [name_of(root) if root.origin is not Origin.WORKING_DIRECTORY else "", *map(str, head[1:])]
    )
    if words.TOOL_OWNED(above) or (root.origin is Origin.PARAMETER and words.SCRATCH(above)):
        return False
    entry = removal.at.functions[0]
    if root.origin is Origin.PARAMETER and entry and index.is_private_helper(entry):
        return words.INPUT(root.name) or words.OUTPUT(root.name)
    if root.origin is Origin.WORKING_DIRECTORY:
        return not surroundings.changes_directory(index, removal.at.functions[0])
    is_users_setting = root.origin is Origin.SETTING and (words.INPUT(above) or words.OUTPUT(above))
    return root.origin in _USERS or is_users_setting


def _scratch_files(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    removals = (r for r in trace.removals if not (r.recursive or r.path.tracked))
    for removal, path in ((r, path) for r in removals for path in paths.alternatives(r.path)):
        write = _first_write(trace, removal, path) if removal.at.answers_for(path) else None
        if (
            write
            and _is_a_scratch_file(path, removal, index)
            and _is_free(trace, write, removal, path)
            and not _is_known_to_be_new(write, path, trace)
        ):
            yield Report(
                removal.at.site,
                f"the scratch file `{paths.render(path)}` has a fixed name",
                "Two runs at once overwrite each other's data, and a file of that name is lost.",
                "make a unique file with `tempfile.mkstemp` or `NamedTemporaryFile`",
                [(write.at.site, "written here")],
                cause=write.at.site.range,
            )


def _is_known_to_be_new(write: Use, path: Pieces, trace: Trace) -> bool:
    """Whether every write comes after a test has shown that nothing has the name."""
    return all(
        conditions.exists(use.at.state, path) is False
        for use in trace.uses
        if use.at.site == write.at.site
    )


def _is_free(trace: Trace, write: Use, removal: Removal, path: Pieces) -> bool:
    """Whether the name could be another. A reader that is not given it must know it by heart."""
    between = (use for use in trace.uses if write.at.step < use.at.step < removal.at.step)
    is_given = any(paths.mentions(use.path, removal.path) for use in between)
    return is_given or _is_called_scratch(removal, path)


def _is_called_scratch(removal: Removal, path: Pieces) -> bool:
    """Whether a file's name says so, or that of the variable which has it."""
    given = removal.arguments.first if removal.arguments else None
    variable = " ".join(sorted(names_in(given.site if given else removal.at.site)))
    return words.SCRATCH(f"{paths.render(paths.split(path)[1])} {variable}")


def _first_write(trace: Trace, removal: Removal, path: Pieces) -> Use | None:
    """Find what makes a file before its removal. A callee that is not known may do so too."""
    earlier = [
        use
        for use in trace.uses
        if use.at.step < removal.at.step and use.at.functions[0] is removal.at.functions[0]
        if use.at.site.fragment is not removal.at.site.fragment
        or use.at.site.range <= removal.at.site.range
    ]
    writes = (
        use for use in earlier if use.access == "write" and path in paths.alternatives(use.path)
    )
    is_named = words.TEMPORARY(paths.render(paths.split(path)[1]))
    given = (
        u
        for u in earlier
        if is_named and u.access in ("pass", "run") and paths.mentions(u.path, removal.path)
    )
    return next(writes, None) or next(given, None)


def _is_a_scratch_file(path: Pieces, removal: Removal, index: ModuleIndex) -> bool:
    entry, leaf = removal.at.functions[0], paths.render(paths.split(path)[1])
    if index.settings.strict and _is_scratch(path, removal, index):
        return True
    is_fixed = len(path) > 1 and all(isinstance(piece, str) for piece in path[1:])
    if (
        path[:1] != (WORKING_DIRECTORY,)
        or not is_fixed
        or words.LOCK(leaf)
        or words.TOOL_OWNED(paths.render(path))
    ):
        return False
    is_a_test = roles.is_test_code(entry) or index.is_a_test_file
    is_scratch = _is_called_scratch(removal, path) or not (is_a_test or removal.at.context.handling)
    return (
        is_scratch and not removal.at.state.cwd and not surroundings.changes_directory(index, entry)
    )
