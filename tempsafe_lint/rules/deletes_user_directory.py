"""A recursive delete removes a directory that the user chose.

Someone who passes `--out .`, or a folder that they also use for other things, loses all of it.

It is reported for `shutil.rmtree` and `rm -r` of a command-line value, of a parameter named as an
input or source directory, of the parent of a public function's path parameter, of the working or
home directory, and of an output directory that is wiped before writing or after a failure. What a
`load` function reads is an input, and what a `save` function is given is an output. So is an
attribute or a key that is named as one. Deleting each of its entries or subfolders counts too, and
so does a handler that deletes a directory which the code has found to exist. With `--strict`, it is
reported for any parameter, setting or environment variable. A value is followed through
`vars(args)` and a settings object.

It is silent when every route to the delete needs an opt-in flag, a prompt or a marker file, or
shows that the directory is empty or new; when the function's name says that it removes things;
and for a named child of the directory. `exists()`, `ignore_errors`, a flag that is on by default
and one arm of an `or` protect nothing.

## Bad

```python
import os
import shutil


def render(output_dir):
    shutil.rmtree(output_dir, ignore_errors=True)
    os.makedirs(output_dir)
```

## Good

```python
import os
import shutil


def render(output_dir, overwrite=False):
    if overwrite:
        shutil.rmtree(output_dir, ignore_errors=True)
    os.makedirs(output_dir, exist_ok=True)
```

## Fix

Unsafe: "wipe and recreate" becomes `makedirs(exist_ok=True)`, so files of earlier runs stay.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.directories import keep_contents
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import (
    HOME,
    WORKING_DIRECTORY,
    Instance,
    Origin,
    Parent,
    Symbol,
    name_of,
)
from tempsafe_lint.flow.index import roles, surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import EXISTENCE_TESTS
from tempsafe_lint.rules.deletions import Deletion, creations, deletions, uses_within
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    callee_name,
    dotted_name,
    identifiers,
    literal_text,
    parameters,
    variables,
)

_GIVEN = (Origin.PARAMETER, Origin.SETTING, Origin.ENVIRONMENT)


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for found in deletions(trace):
        deletion = found._replace(path=found.emptied)
        at = deletion.removal.at
        if _undoes_more_than_its_own(deletion):
            yield Report(
                deletion.site,
                f"after a failure this deletes `{paths.render(deletion.path)}`, even if it was "
                "there before",
                "Everything else that the user keeps there is lost.",
                "remove it only when this run has made it",
                cause=(at.functions[deletion.depth], deletion.path),
                about=[deletion.site.range],
            )
        if len(deletion.path) != 1 or deletion.is_guarded or _may_be_a_file(deletion, trace):
            continue
        moved = (paths.normal(move.source) for move in trace.moves if move.at.step < at.step)
        if at.context.handling and deletion.path in moved:
            continue  # the user's directory has been put aside, and this undoes its replacement
        made = next((u for u in creations(trace, deletion.path) if u.at.step > at.step), None)
        if (whose := _owner(deletion, trace, index)) and not deletion.is_the_job:
            yield Report(
                deletion.site,
                f"this recursively deletes {whose}",
                "Everything else that the user keeps there is lost.",
                "ask for an opt-in flag first, or remove only what this code has created",
                [(made.at.site, "created again here")] if made else [],
                partial(keep_contents, wipe=deletion.site, made=made)
                if made and deletion == found
                else None,
                cause=(at.functions[deletion.depth], whose),
                about=[deletion.site.range],
            )


def _may_be_a_file(deletion: Deletion, trace: Trace) -> bool:
    """Whether a helper that removes files and trees alike is given what no name calls a place."""
    at, name = deletion.removal.at, paths.root_name(deletion.removal.path)
    is_in_a_helper = at.passage or deletion.depth < len(at.calls)
    if not is_in_a_helper or words.PATH_OR_PLACE(name) or words.OUTPUT(name) or words.INPUT(name):
        return False
    single = (r for r in trace.removals if not r.recursive and r.path == deletion.removal.path)
    return any(removal.at.calls == at.calls for removal in single)


def _undoes_more_than_its_own(deletion: Deletion) -> bool:
    """Whether a handler deletes a user's directory that a test has found to exist."""
    at, root = deletion.removal.at, deletion.path[0] if deletion.path else None
    if deletion.path not in at.state.found or not isinstance(root, Symbol):
        return False
    if not (handler := deletion.site.enclosing(cst.ExceptHandler)):
        return False
    check = deletion.site.enclosing(cst.If)
    is_users = root.origin is Origin.COMMAND_LINE or (
        root.origin is Origin.PARAMETER and words.OUTPUT(root.name)
    )
    is_plain = len(deletion.path) == 1 and not deletion.is_guarded  # the general form has it
    return is_users and not is_plain and not (check and handler.contains(check))


def _is_a_chosen_output(symbol: Symbol, index: ModuleIndex) -> bool:
    """Whether a setting is named as an output directory, and its class does not compute it."""
    said = words.words(symbol.name)
    is_named = words.CHOSEN_OUTPUT(symbol.name) and (
        len(said) == 1 or words.PATH_OR_PLACE(said[-1])
    )
    owner = symbol.base.definition if isinstance(symbol.base, Instance) else None
    stored = index.classes.stored_values(owner, symbol.name) if owner else []
    is_a_member = owner is not None and index.classes.member(owner, symbol.name) is not None
    return is_named and not is_a_member and all(map(_only_passes_on, stored))


def _only_passes_on(value: cst.BaseExpression) -> bool:
    """Whether an expression gives a setting as it is: `out`, `Path(out)` or `config.get("out")`."""
    if isinstance(value, cst.Call):
        name = callee_name(value)
        if name.startswith("get") or name == "pop":
            return bool(value.args and literal_text(value.args[0].value))
        is_a_conversion = len(value.args) == 1 and words.CONVERTS_PATH(name)
        return is_a_conversion and _only_passes_on(value.args[0].value)
    return isinstance(value, cst.Name | cst.Attribute | cst.Subscript)


def _replaces(parameter: str, function: str) -> bool:
    """What copies or links something to a `dest` is there to replace that."""
    return parameter in ("dst", "dest", "destination") and words.COPIES(function)


def _follows_a_failure(deletion: Deletion) -> bool:
    at = deletion.removal.at
    for depth, function in enumerate(at.functions):
        if function and function.name == "__exit__":
            check = at.seen_from(depth).enclosing(cst.If)
            if check and _tests_for_an_error(check):
                return True
    return at.context.handling


def _tests_for_an_error(check: Site) -> bool:
    """Whether an `if` in `__exit__` is `if error:` or `if error is not None:`."""
    test, method = cst.ensure_type(check.node, cst.If).test, check.enclosing(cst.FunctionDef)
    if isinstance(test, cst.Comparison) and isinstance(test.comparisons[0].operator, cst.IsNot):
        test = test.left
    listed = parameters(cst.ensure_type(method.node, cst.FunctionDef))[1:] if method else []
    return any(dotted_name(test) == parameter.name.value for parameter in listed)


def _ends_a_load(deletion: Deletion, name: str, index: ModuleIndex) -> bool:
    """Whether a function that loads from a parameter always deletes it, as its last use of it."""
    at = deletion.removal.at
    if not any(function and words.LOADS(function.name) for function in at.functions):
        return False
    is_used_before = False
    for depth, function in enumerate(at.functions):
        site = at.seen_from(depth)
        if not function or site.enclosing(cst.If, cst.ExceptHandler):
            return False
        start, end = site.range
        body = index.site_of(function).at(
            cst.ensure_type(index.site_of(function).node, cst.FunctionDef).body
        )
        uses = [body.at(found).range[0] for found in variables(body) if found.value == name]
        if any(offset >= end for offset in uses):
            return False
        is_used_before |= any(offset < start for offset in uses)
    return is_used_before


def _comes_first(deletion: Deletion, trace: Trace) -> bool:
    """Whether a directory is wiped before it is written to, rather than after its use."""
    if steps := [use.at.step for use in uses_within(trace, deletion.path)]:
        return max(steps) > deletion.removal.at.step
    check = deletion.site.enclosing(cst.If)
    function = deletion.site.enclosing(cst.FunctionDef)
    said = identifiers(cst.ensure_type(check.node, cst.If).test) if check else set()
    tests_existence = not said.isdisjoint(EXISTENCE_TESTS)
    return bool(check and function and tests_existence and check.range[1] < function.range[1])


def _owner(deletion: Deletion, trace: Trace, index: ModuleIndex) -> str:
    """Say whose directory it is, if it is the user's."""
    (root,), at = deletion.path, deletion.removal.at
    if root is WORKING_DIRECTORY or root is HOME:
        is_known = at.state.cwd is None and not surroundings.changes_directory(index, trace.entry)
        return name_of(root) if root is HOME or is_known else ""
    symbol = root.child if isinstance(root, Parent) else root
    if not isinstance(symbol, Symbol):
        return ""
    name, entry = symbol.name, at.functions[0]
    if symbol.origin is Origin.COMMAND_LINE:
        folder = "the folder of " if symbol is not root else ""
        if not name.isidentifier() or name == "argv":
            return f"{folder or 'the directory of '}a command-line argument"
        return f"{folder}`{name}`, which comes from the command line"
    if words.SCRATCH(name) or words.TOOL_OWNED(name):
        return ""
    if symbol.origin is Origin.PARAMETER and entry and not index.is_private_helper(entry):
        if symbol is not root:
            is_checked = entry.is_private or (symbol,) in (at.state.guards or ())
            return "" if is_checked else f"the folder in which the caller's `{name}` lies"
        if words.INPUT(name) and words.MOVES(entry.name):
            return ""
        if (words.INPUT(name) and words.PATH(name)) or _ends_a_load(deletion, name, index):
            return f"the caller's input directory `{name}`"
        if (
            (words.OUTPUT(name) or words.SAVES_FOR_ITS_CALLER(entry.dotted_name))
            and not _replaces(name, entry.name)
            and (_follows_a_failure(deletion) or _comes_first(deletion, trace))
        ):
            return f"the caller's output directory `{name}`"
    if (
        symbol is root
        and symbol.origin is Origin.SETTING
        and not roles.is_test_code(entry)
        and _is_a_chosen_output(symbol, index)
        and (_follows_a_failure(deletion) or _comes_first(deletion, trace))
    ):
        return f"the output directory `{name}`, which comes from the settings"
    if index.settings.strict and symbol.origin in _GIVEN:
        return f"`{paths.render(deletion.path).strip('<>')}`, which the user may have chosen"
    return ""
