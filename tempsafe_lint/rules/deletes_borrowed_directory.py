"""A directory is either given or made by `mkdtemp`, and is deleted either way.

The cleanup that is meant for the temporary directory also destroys the caller's.

It is silent when an ownership flag, or the test that chose the directory, guards the delete.

## Bad

```python
import shutil
import tempfile


def build(compile_into, work_dir=None):
    folder = work_dir or tempfile.mkdtemp()
    try:
        compile_into(folder)
    finally:
        shutil.rmtree(folder)
```

## Good

```python
import shutil
import tempfile


def build(compile_into, work_dir=None):
    folder = work_dir or tempfile.mkdtemp()
    try:
        compile_into(folder)
    finally:
        if not work_dir:
            shutil.rmtree(folder)
```

## Fix

Unsafe: a flag records whether the directory was made here, and guards the delete. A caller who
counted on the removal must now do it.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.directories import add_ownership_flag
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import Instance, Origin, Resource, Symbol
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import TEMP_FIXTURES
from tempsafe_lint.rules.deletions import Deletion, deletions
from tempsafe_lint.rules.reports import Report, identity
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.syntax import dotted_name

_GIVEN = (Origin.PARAMETER, Origin.COMMAND_LINE, Origin.SETTING, Origin.ENVIRONMENT)


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    found = list(deletions(trace))
    made = {
        (d.site, d.removal.at.context.turn): resource
        for d in found
        if (resource := paths.named(d.removal.path)) and resource.kind == "mkdtemp"
    }
    for deletion in found:
        at, path = deletion.removal.at, deletion.path
        resource = made.get((deletion.site, at.context.turn))
        given = path[0] if len(path) == 1 else None
        if not resource and isinstance(given, Symbol):
            resource = _made_instead_of(given, deletion, trace)
        if not resource or resource in at.state.statuses:
            continue
        if deletion.is_guarded and not _was_only_sorted(deletion, resource):
            continue
        if at.functions[0] is not resource.created.functions[0] and _has_flag(at.state):
            continue  # whoever calls this method may test it
        if isinstance(given, Symbol) and _is_given(given, trace, index):
            creation = resource.created.site
            yield Report(
                deletion.site,
                f"this deletes the directory also when it was given as `{given.name}`",
                "The caller's directory is lost, with everything in it.",
                "remove it only when this code has made it",
                [(creation, "made here only on some paths")],
                partial(add_ownership_flag, creation=creation, removal=deletion.site),
                cause=identity(resource),
                about=[deletion.site.range],
            )


def _made_instead_of(given: Symbol, deletion: Deletion, trace: Trace) -> Resource | None:
    """Find a `mkdtemp` that fills a parameter when it is unset, wherever its result goes then."""
    for resource in trace.resources if given.origin is Origin.PARAMETER else ():
        call = trace.home(resource, "path")[0]
        is_here = (
            resource.kind == "mkdtemp"
            and call.fragment is deletion.removal.at.seen_from(0).fragment
        )
        assignment = call.enclosing(cst.Assign) if is_here else None
        if assignment and given.name in map(dotted_name, targets_of(assignment.node)):
            return resource
    return None


def _was_only_sorted(deletion: Deletion, resource: Resource) -> bool:
    """Whether the path was examined to choose, as by `is_zipfile`, and never again after that."""
    creation, site = resource.created, deletion.site
    if deletion.removal.at.state.guards is None or deletion.path not in (
        creation.state.guards or ()
    ):
        return False
    if creation.site.fragment is not site.fragment or site.enclosing(cst.If):
        return False
    jumps = site.at(site.fragment.body[0]).find(cst.Return, cst.Continue, cst.Break)
    between = range(creation.site.range[1], site.range[0])
    may_be_skipped = any(site.at(jump).range[0] in between for jump in jumps)
    return not may_be_skipped or bool(site.enclosing(cst.Finally))


def _is_given(symbol: Symbol, trace: Trace, index: ModuleIndex) -> bool:
    """An attribute that a method fills with `mkdtemp` when it is unset is that object's own."""
    is_a_fixture = symbol.name in TEMP_FIXTURES and roles.is_test_code(trace.entry)
    if symbol.origin not in _GIVEN and not is_a_fixture:
        return False
    is_attribute = symbol.origin in (Origin.SETTING, Origin.PRIVATE) and symbol.base is not None
    owner = symbol.base.definition if isinstance(symbol.base, Instance) else None
    stored = index.classes.stored_values(owner, symbol.name) if owner else []
    is_always_made = bool(stored) and all(
        dotted_name(value) == "None"
        or (
            isinstance(value, cst.Call)
            and index.meaning(dotted_name(value.func)) == "tempfile.mkdtemp"
        )
        for value in stored
    )
    return not is_attribute or not (is_always_made or symbol.name in trace.on_self.values())


def _has_flag(state: State) -> bool:
    attributes = (str(name) for owner, name in state.names if isinstance(owner, Instance))
    return any(words.OPT_IN(name) and not words.PATH_OR_PLACE(name) for name in attributes)
