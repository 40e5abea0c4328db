"""A temp file or directory that does not delete itself is never removed.

`mkdtemp`, `mkstemp` and `delete=False` leave the removal to you. It is not enough to remove a file
inside the directory, to remove the directory and make it again, or to return only a path inside it.
Nor does the removal of a temp file take along what is written beside it, such as an ONNX model's
external data. In a test, storing the path is no excuse if nothing there removes anything, and nor
is a context manager's `yield` in such a module. A path that is only logged as part of a command, or
in a failure's message, has not been shown to the user.

It is silent when the path is returned, stored, registered or moved into place; when it is shown to
the user; when a callee's name says that it cleans up or launches something detached; under an
option such as `keep_temp` or `debug`, or without one such as `remove_temp`; under a `dir=` that is
itself temporary; and when another file's function makes it on some routes only.

## Bad

```python
import tempfile


def check(build):
    folder = tempfile.mkdtemp()
    build(folder)
```

## Good

```python
import tempfile


def check(build):
    with tempfile.TemporaryDirectory() as folder:
        build(folder)
```

## Fix

Unsafe, as every new deletion is: it is removed after its last use, in a `finally` block. In a
test's `setUp` it is registered with `addCleanup`. There is no fix when something made from the path
is returned, when its name is never used, or when anything is moved into it.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.removing import add_removal
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index import roles, surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.leaks import (
    is_shown,
    lies_in_a_temp_directory,
    lies_where_callers_say,
    may_be_released_unseen,
    must_be_removed,
)
from tempsafe_lint.rules.reports import Report, identity, temp_thing
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for resource, call in must_be_removed(trace):
        is_a_parent = _is_out_of_reach(resource, trace, index)
        has_escaped = resource in trace.path_escaped and not (
            is_a_parent
            or _has_no_remover(resource, trace, index)
            or _is_only_lent(resource, trace, index)
        )
        if has_escaped or is_shown(resource, trace) or _is_removed(resource, trace):
            continue
        if lies_where_callers_say(resource, trace, index) or _is_asked_to_stay(call):
            continue
        if may_be_released_unseen(call, trace):
            continue
        if resource.directory is None and surroundings.moves_temp_root(index, trace.entry):
            continue
        if not any(resource in end.statuses and not end.exceptional for end in trace.ends):
            continue  # no ordinary path has been followed to its end
        yield Report(
            call,
            f"{temp_thing(resource, call)} is never removed"
            + (", and only a path inside it is kept" if is_a_parent else ""),
            f"Each run leaves a {'directory' if resource.is_directory else 'file'} behind.",
            "remove it, or use a form that deletes itself",
            fix=None
            if resource in trace.path_escaped
            else partial(add_removal, trace=trace, resource=resource, call=call),
            about=[identity(resource)],
        )
    yield from _files_beside(trace)


def _is_out_of_reach(resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether the caller gets only a child of a directory, and no code here finds its way up."""
    if resource not in trace.only_a_child or not trace.entry or index.callers(trace.entry):
        return False
    module = index.module
    around = map(
        module.outline.definition_at, (*index.relevance.tree_removals, *module.mentions("rmdir"))
    )
    return not any(not found or {"dirname", "parent"} & index.words_in(found) for found in around)


def _is_only_lent(resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether a context manager yields a path, in a module that removes and moves nothing."""
    if not trace.entry or roles.role(index, trace.entry) != "manager" or resource.directory:
        return False
    statuses = (end.statuses.get(resource) for end in trace.ends)
    if any(status and (status.path_escaped or status.kept) for status in statuses):
        return False
    said = index.module.words(0, len(index.module.code))
    return not any(words.REMOVES(word) or words.MOVES(word) for word in said - {"delete", "del"})


def _has_no_remover(resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether a test has put a path where only its own module could remove it, which does not."""
    entry = resource.created.functions[0]
    if resource in trace.handed_over or not index.is_a_test_file:
        return False
    owner = entry.owner if entry else None
    if owner and any(not base.endswith("TestCase") for base in index.classes.outside_bases(owner)):
        return False
    kinds = index.classes.lineage(owner) if owner else []
    said = (
        set().union(*map(index.words_in, kinds))
        if kinds
        else index.module.words(0, len(index.module.code))
    )
    return not any(map(words.REMOVES, said - {"tearDown", "teardown"}))


def _files_beside(trace: Trace) -> Iterator[Report]:
    """Report the files that are made beside a temp file, and do not go with it."""
    gone = {paths.normal(release.value) for release in trace.releases} | trace.escaped_paths
    is_swept = any(
        not (paths.named(r.path) or paths.sibling_of(r.path) or r.owner) for r in trace.removals
    )
    for at, model in () if is_swept else trace.sidecars:
        is_removed = any(paths.sibling_of(removal.path) is model for removal in trace.removals)
        if not (is_removed or model in trace.path_escaped or lies_in_a_temp_directory(model)):
            yield Report(
                at.site,
                f"the external data beside {temp_thing(model)} is never removed",
                "Each run leaves the model's weights behind.",
                "save the model in a `TemporaryDirectory`",
                [(model.site, "only this file is temporary")],
            )
    for use in () if is_swept else trace.uses:
        made = paths.sibling_of(use.path)
        is_written = use.access in ("write", "create") or (
            use.access == "pass" and words.WRITES(use.callee.rpartition(".")[2])
        )
        if (
            not made
            or made.kind == "mktemp"
            or not is_written
            or use.at.passage
            or paths.normal(use.path) in gone
        ):
            continue
        if not (
            made in trace.path_escaped
            or lies_in_a_temp_directory(made)
            or _is_collected_at_once(made, trace)
        ):
            yield Report(
                use.at.site,
                f"this makes a second file beside {temp_thing(made)}, which is never removed",
                "Each run leaves a file behind.",
                "give the temp file that `suffix=`, or use a `TemporaryDirectory`",
                [(made.site, "only this name is temporary")],
                cause=(identity(made), "beside"),
            )


def _is_collected_at_once(resource: Resource, trace: Trace) -> bool:
    return any(found is resource and at_once for _, found, at_once in trace.collections)


def _is_asked_to_stay(call: Site) -> bool:
    """Whether it is made only with an option such as `keep_temp`, or without `remove_temp`."""
    branch = call.enclosing(cst.If)
    if not branch or not isinstance(branch.node, cst.If):
        return False
    test, is_on = branch.node.test, branch.at(branch.node.body).contains(call)
    if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
        test, is_on = test.expression, not is_on
    name = dotted_name(test).rpartition(".")[2]
    return words.DECIDES_CLEANUP(name) and is_on != words.REMOVES(name)


def _is_removed(resource: Resource, trace: Trace) -> bool:
    statuses = (end.statuses.get(resource) for end in trace.ends)
    removals = trace.removed.get(resource, ())
    is_gone = any(status and status.removed for status in statuses)
    return is_gone or any(at.step > trace.remade.get((resource, at.site), 0) for at in removals)
