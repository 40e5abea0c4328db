"""A temp path is used, returned or stored for later after it has been removed.

It is reported on any path through the code, also when ONNX external data is loaded from a directory
that is gone. So is a reader that comes too late: a browser, a web response, or a child process that
is not waited for. So are a closed temp file that is returned, and a removed directory that is made
again and leaks.

It is silent when only contents or base names escape, when the path is only printed or tested for
existence, when its owner escapes with it, when it is yielded inside the block, and when an unused
file is made only to get a free name.

## Bad

```python
import os
import tempfile


def make_report(write):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "report.txt")
        write(path)
    with open(path) as report:
        return report.read()
```

## Good

```python
import os
import tempfile


def make_report(write):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "report.txt")
        write(path)
        with open(path) as report:
            return report.read()
```

## Fix

None: use the path before the removal, or move the file to a lasting place.
"""

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.state import Status
from tempsafe_lint.flow.domain.values import Handle, Resource
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report, identity, is_ordinary, removal_note, temp_thing
from tempsafe_lint.rules.steps import steps_to
from tempsafe_lint.source.syntax import arguments_of

_VERBS = {"return": "returned", "store": "stored for later"}


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    yield from _late_readers(trace, index)
    for use in trace.uses:
        yield from _closed_files(use)
        yield from _gone_on_windows(use, trace)
        may_be_a_sentence = use.access in (*_VERBS, "pass")  # in which a path is only shown
        values = paths.paths_in(use.path) if may_be_a_sentence else [use.path]
        for resource, exact in (found for value in values for found in paths.temp_names(value)):
            status = use.at.state.statuses.get(resource)
            if status and _is_made_again(use, resource, status, trace):
                yield Report(
                    use.at.site,
                    f"{temp_thing(resource)} is made again after its removal, and nothing "
                    "removes it then",
                    "Each run leaves a directory behind, under a name that another process "
                    "could take.",
                    "move this into the block, or use `mkdtemp` and remove it",
                    [removal_note(status.removed or use.at.site)],
                    cause=identity(resource),
                )
            if (
                not status
                or not status.removed
                or not _needs_it(use, resource, status, exact, trace)
            ):
                continue
            if _is_out_of_order(use, resource, trace, index):
                continue
            if use.access in _VERBS and _is_only_a_name(use, resource, trace):
                continue
            if is_ordinary(use.at, strict=index.settings.strict):
                is_collected = status.removed_by == "collector"
                collected = (resource.created.site, "removed as soon as this object is collected")
                yield Report(
                    use.at.site,
                    f"a path {'in' if resource.is_directory and not exact else 'of'} "
                    f"{temp_thing(resource)} is {_VERBS.get(use.access, 'used')} after its removal",
                    "Opening it raises FileNotFoundError.",
                    "use it before the removal, or move it to a lasting place",
                    [
                        collected if is_collected else removal_note(status.removed),
                        *steps_to(use, resource, index),
                    ],
                    cause=identity(resource),
                    about=[identity(resource)],
                )


def _late_readers(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for reader, at in trace.late_readers:
        who = "the child process" if reader.label == "Popen" else "the program that opens it"
        if is_ordinary(at, strict=False) and not at.context.handling:
            yield Report(
                reader.site,
                f"the path is removed before {who} has had time to read it",
                "Nothing waits for it, so it finds the file gone.",
                "wait for it before the removal, or keep the file",
                [removal_note(at.site)],
                about=[identity(found) for found, _ in paths.temp_names(reader.path)],
            )


def _gone_on_windows(use: Use, trace: Trace) -> Iterator[Report]:
    resource = paths.named(use.path)
    status = use.at.state.statuses.get(resource) if resource else None
    if not (resource and status and status.inner_closed) or status.removed:
        return
    is_read = use.access == "read" and not use.at.context.expects_error
    is_made_again = any(
        other.access in ("write", "pass", "run")
        and other.at.step < use.at.step
        and other.at.state.statuses.get(resource, Status(open=False)).inner_closed
        and paths.mentions(other.path, resource.path)
        for other in trace.uses
    )
    if resource.deletes_on_close and is_read and use.at.state.windows and not is_made_again:
        yield Report(
            use.at.site,
            f"{temp_thing(resource)} is read by name after its `.file` is closed",
            "On Windows that close deletes it, so opening it raises FileNotFoundError.",
            "create it with `delete=False`, and remove it in a `finally`",
            [(status.inner_closed, "closed here")],
            cause=identity(resource),
            about=[identity(resource)],
        )


def _closed_files(use: Use) -> Iterator[Report]:
    returned = use.path if use.access == "return" else None
    resource = (
        returned.resource if isinstance(returned, Handle) and returned.form == "object" else None
    )
    status = use.at.state.statuses.get(resource) if resource else None
    if (
        resource
        and status
        and status.removed
        and status.removed_by == "owner"
        and is_ordinary(use.at, strict=False)
    ):
        yield Report(
            use.at.site,
            f"{temp_thing(resource)} is returned after it has been closed and removed",
            "Reading it raises ValueError, and opening its name FileNotFoundError.",
            "leave out the `with`, and let the caller close it",
            [removal_note(status.removed)],
            cause=identity(resource),
        )


def _is_made_again(use: Use, resource: Resource, status: Status, trace: Trace) -> bool:
    if use.access != "mkdir" or use.is_a_guess or status.removed_by != "owner":
        return False
    is_removed_again = any(at.step > use.at.step for at in trace.removed.get(resource, ()))
    return resource.is_directory and not (is_removed_again or resource in trace.handed_over)


def _is_out_of_order(use: Use, resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether a method has been run after the one that removes, as no caller may do."""
    method = use.at.functions[0]
    removers = {at.functions[0] for at in trace.removed.get(resource, ())}
    if method is None or method in removers:
        return False
    return bool(removers or method.is_private) and all(
        roles.role(index, remover) == "fixture"  # the tests run at its `yield`
        or (
            remover not in index.classes.initialisers(remover.owner)
            and (method.is_private or words.CLOSES(remover.name) or words.REMOVES(remover.name))
        )
        for remover in removers
        if remover and remover.owner
    )


def _is_only_a_name(use: Use, resource: Resource, trace: Trace) -> bool:
    """Whether a file was made just to reserve a free name, and nothing was put in it."""
    is_cleaned_up = use.at.state.statuses[resource].removed_by == "finally"
    return not (resource.is_directory or is_cleaned_up or _was_used(resource, use.at.step, trace))


def _was_used(resource: Resource, step: int, trace: Trace) -> bool:
    """Whether anything may have been put in a temp file or directory before a step."""
    earlier = (use for use in trace.uses if use.access not in _VERBS and use.at.step < step)
    was_named = any(found is resource for use in earlier for found, _ in paths.temp_names(use.path))
    was_written = any(transfer.resource is resource for transfer in trace.transfers)
    return was_named or was_written or resource in trace.given_away


def _removed_at(resource: Resource, use: Use, trace: Trace) -> int:
    site = use.at.state.statuses[resource].removed
    steps = (at.step for at in trace.removed.get(resource, ()) if at.site == site)
    return min(steps, default=use.at.step)


def _has_lost_data(use: Use, resource: Resource, status: Status, trace: Trace) -> bool:
    """Whether the callee can hardly be meant to make something new under the name."""
    if resource.is_directory:
        return use.access == "run" or status.removed_by == "collector"
    return any(t.resource is resource and t.action != "read" for t in trace.transfers)


def _is_a_later_argument(use: Use) -> bool:
    later = arguments_of(use.at.site.node)[1:]
    return any(given.value is use.argument.node and not given.keyword for given in later)


def _needs_it(use: Use, resource: Resource, status: Status, exact: bool, trace: Trace) -> bool:
    """Tell a use of what was there from a use of the name, to make something new."""
    if resource.kind == "mktemp" or use.access in ("mkdir", "chmod") or not status.removed:
        return False
    if status.removed_by == "collector" and resource.created.passage:
        return False  # the other file may have kept the object in a way that is not followed
    if status.removed_by == "choice":
        return False  # the conditions of the removal and of the use may exclude each other
    if use.access in ("write", "create"):
        return not exact
    is_explicit = status.removed_by == "call"
    if use.access in _VERBS:  # what is removed before it is returned was only made for its name
        return not is_explicit
    if is_explicit and exact and not _was_used(resource, _removed_at(resource, use, trace), trace):
        return use.access == "read" and not _was_used(resource, use.at.step, trace)
    if (
        exact
        and use.at.passage
        and not resource.is_directory
        and not _was_used(resource, _removed_at(resource, use, trace), trace)
    ):
        return False  # it was only made for its name, and the callee may expect it to be missing
    is_known_elsewhere = status.path_escaped or resource in trace.from_fixtures
    if is_known_elsewhere and (is_explicit if resource.is_directory else exact):
        return False  # whoever has the name may have made it again
    if use.access in ("pass", "run"):
        name = use.callee.rpartition(".")[2]
        is_a_link = paths.pieces(use.path)[:1] == ("file://",)
        reads = words.READS(name) and not words.WRITES(name)
        if exact and resource.is_directory and _is_a_later_argument(use):
            return False  # it may be just the base of other paths
        if exact and not is_explicit and not words.WRITES(name):
            reads |= _has_lost_data(use, resource, status, trace)
        return not is_a_link and (reads or not (is_explicit or exact))
    return True
