"""A way out of the function skips the removal of a temp file or directory.

The ways are an explicit `raise`, an early `return`, a handler that goes on without it, an exception
at a context manager's bare `yield`, and a checked subprocess that fails. A removal that only a
handler makes is skipped when all goes well. With `--strict`, any call may raise.

It is silent when the path is kept on purpose, as a message or an option on that way out says, and
when a finalizer or a registered cleanup removes it anyway.

## Bad

```python
import shutil
import subprocess
import tempfile


def build(command):
    folder = tempfile.mkdtemp()
    subprocess.run(command, cwd=folder, check=True)
    shutil.rmtree(folder)
```

## Good

```python
import subprocess
import tempfile


def build(command):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, check=True)
```

## Fix

Unsafe, as every new deletion is: the removal moves into a `finally` block.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.removing import always_remove
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.state import Exit, State
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.leaks import is_shown, must_be_removed
from tempsafe_lint.rules.reports import Report, identity, temp_thing
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import identifiers

_WAYS = {
    "": "this `return`",
    "raise": "this exception",
    "yield": "an exception in the `with` block",
    "process": "a failure of this command",
    "check": "a failure of this check",
    "call": "an exception from this call",
}


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for resource, call in must_be_removed(trace):
        if not trace.removed.get(resource) or resource in trace.on_self:
            continue
        if all(
            at.functions[0] is not resource.created.functions[0] for at in trace.removed[resource]
        ):
            continue  # another method removes it, such as `tearDown`
        if _comes_from_a_manager(call, resource, index):
            continue  # the `yield` there is to blame, and is reported there
        ends = (end for end in trace.ends if _is_left_behind(end, resource))
        ways = (_way_out(trace, resource, end, index.settings.strict) for end in ends)
        way = next(filter(None, ways), None)
        if way:
            kind = "directory" if resource.is_directory else "file"
            yield Report(
                call,
                f"{temp_thing(resource, call)} is not removed on every way out",
                f"A {kind} is left behind each time.",
                "remove it in a `finally` block, or use a `with` statement",
                [way, (trace.removed[resource][-1].site, "removed here")],
                partial(always_remove, trace=trace, resource=resource, call=call),
                about=[identity(resource)],
            )


def _way_out(trace: Trace, resource: Resource, end: State, strict: bool) -> tuple[Site, str] | None:
    leaving = end.exit
    if not leaving or leaving.cause not in _WAYS or (leaving.cause == "call" and not strict):
        return None
    if leaving.cause == "raise" and leaving.calls and not strict:
        return None  # to this function, it is just a call that may raise
    if _is_on_purpose(trace, resource, end):
        return None
    removals = trace.removed[resource]
    if leaving.kind == "return" and not end.recovered and all(m.context.handling for m in removals):
        has_a_reader = any(r.is_a_reader and r.path == resource.path for r in end.statuses)
        is_passed_on = has_a_reader or is_shown(resource, trace)
        return None if is_passed_on else (leaving.site, "it stays when all goes well")
    if _skips_removal(trace, resource, leaving) and not _fails_while_leaving(end):
        return leaving.site, f"{_WAYS[leaving.cause]} skips the removal"
    attempt = end.recovered.parent if end.recovered else None
    if end.recovered and attempt and attempt.fragment is resource.created.seen_from(0).fragment:
        places = (moment.seen_from(0) for moment in trace.removed[resource])
        is_all_in_it = all(
            site.fragment is attempt.fragment and attempt.contains(site) for site in places
        )
        is_moved = any(move.at.site == moment.site for moment in removals for move in trace.moves)
        in_handler = any(
            m.context.handling or any(site.enclosing(cst.Finally) for site in (*m.calls, m.site))
            for m in removals
        )
        if (
            is_all_in_it
            and not in_handler
            and (is_moved or attempt.contains(resource.created.seen_from(0)))
        ):
            return end.recovered, "this handler goes on without removing it"
    return None


def _comes_from_a_manager(call: Site, resource: Resource, index: ModuleIndex) -> bool:
    parent, maker = call.parent, resource.created.functions[-1]
    is_direct = len(resource.created.functions) == 2 and not resource.created.passage
    if is_direct and maker and not maker.owner and roles.role(index, maker) == "function":
        return False  # it only returns the file, which is its own manager
    return (
        parent is not None
        and isinstance(parent.node, cst.WithItem)
        and call != resource.arguments.site
    )


def _is_left_behind(end: State, resource: Resource) -> bool:
    status = end.statuses.get(resource)
    return bool(status and not (status.removed or status.path_escaped or status.kept))


def _fails_while_leaving(end: State) -> bool:
    """Whether a `finally` block went on to clean up, and was cut short by its own handler."""
    handler, leaving = end.recovered, end.exit
    if not handler or not leaving or handler.fragment is not leaving.site.fragment:
        return False
    return handler.range[0] >= leaving.site.range[1] and bool(handler.enclosing(cst.Finally))


def _skips_removal(trace: Trace, resource: Resource, leaving: Exit) -> bool:
    """Whether a removal is written after the way out, and not just on another branch before it."""
    way_out = (*leaving.calls, leaving.site)[0]
    for moment in trace.removed[resource]:
        place = moment.seen_from(0)
        block = place.enclosing(cst.Finally)
        if (
            block
            and block.parent
            and place.fragment is way_out.fragment
            and block.parent.contains(way_out)
            and not block.contains(way_out)
        ):
            continue  # it is run, but with a path that has not been followed
        if place.fragment is not way_out.fragment or place.range[0] >= way_out.range[1]:
            return True
    return False


def _is_on_purpose(trace: Trace, resource: Resource, end: State) -> bool:
    """Whether the way out is taken on an option that decides the removal, or shows the path."""
    assert end.exit is not None
    way_out = end.exit.site
    branch = way_out.enclosing(cst.If)
    if branch and any(map(words.KEEPS, identifiers(cst.ensure_type(branch.node, cst.If).test))):
        return True
    removals = (moment.seen_from(0).enclosing(cst.If) for moment in trace.removed[resource])
    others = (_tested_variables(other) for other in removals if other != branch)
    if (tested := _tested_variables(branch)) and tested in others:
        return True  # `if failed: return`, and later `if not failed: rmtree(...)`
    for moment in trace.shown.get(resource, ()):
        if (
            moment.site.fragment is way_out.fragment
            and end.exit.cause in ("", "raise")
            and (
                moment.site == way_out
                or moment.site.block == way_out.block != resource.created.site.block
            )
        ):
            return True
    return False


def _tested_variables(branch: Site | None) -> set[str]:
    """Name the variables of an `if` test that has no call in it."""
    test = branch.at(cst.ensure_type(branch.node, cst.If).test) if branch else None
    return identifiers(test.node) - {""} if test and not test.find(cst.Call) else set()
