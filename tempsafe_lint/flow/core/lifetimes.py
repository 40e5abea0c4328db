"""Who can still reach a resource: handing it on, and collecting it with its last reference."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Collection, Release, Removal
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import (
    Choice,
    Const,
    Function,
    Handle,
    Instance,
    Items,
    Ref,
    Resource,
    Symbol,
    Text,
    Value,
    options_of,
    resources_in,
)
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import EAGER_CALLS, PROCESS_RESULTS
from tempsafe_lint.source.fragment import Site


def reach(state: State, roots: Iterable[Value]) -> Iterator[Value]:
    """Yield the tracked values that can be reached from `roots`, also through attributes."""
    pending, seen = [root for root in roots if root.tracked], set()
    while pending:
        for value in pending.pop().walk():
            yield value
            if isinstance(value, Instance) and value not in seen:
                seen.add(value)
                pending.extend(held for key, held in state.tracked.items() if key[0] is value)


def referenced(state: State) -> set[Resource]:
    """Find the resources whose object a variable or a pending result still refers to."""
    roots = [
        value
        for key, value in state.tracked.items()
        if not isinstance(key[0], Instance) or key[0].is_entry
        if not _is_dropped(key[0], state)
    ]
    roots.extend(leaving.value for leaving in (state.exit, *state.suspended) if leaving)
    return {
        value.resource
        for value in reach(state, roots)
        if isinstance(value, Handle) and value.form == "object"
    }


def _is_dropped(owner: object, state: State) -> bool:
    """Whether an object is a call's result that no variable has any longer."""
    is_a_result = isinstance(owner, Symbol) and owner.arguments is not None
    return is_a_result and not any(owner in options_of(value) for value in state.names.values())


def keeps_open(state: State, value: Value) -> bool:
    """Whether a variable with this value keeps something alive that its end would release."""
    return any(
        isinstance(part, Instance)
        or (
            isinstance(part, Handle)
            and part.resource in state.statuses
            and state.statuses[part.resource].open
        )
        for part in value.walk()
    )


def holders_of(state: State, path: Value) -> tuple[Resource, ...]:
    """Find what certainly has `path`, or a file below it, open."""
    candidates = [
        (resource, status)
        for resource, status in state.statuses.items()
        if status.open and not (status.maybe_closed or resource.is_directory)
        if (status.stopping if resource.is_a_reader else not status.dormant)
    ]
    if not candidates:
        return ()
    alive, directory = referenced(state), paths.normal(path)
    return tuple(
        resource
        for resource, status in candidates
        if paths.within(paths.normal(resource.path), directory)
        and (
            resource in alive
            or status.attached
            or resource.outlives_its_names
            or (resource.is_a_descriptor and not status.object_escaped)
        )
    )


def possibly_in(m: Machine, value: Value, *, paths_too: bool = False) -> Iterator[Value]:
    """Yield the tracked values in `value`, and those that unknown code may have put in it.

    Any call may keep a file object in its result. Only some are taken to keep a path.
    """
    pending, seen = [(value, True)], set()
    while pending:
        value, keeps_paths = pending.pop()
        if type(value) in (Const, Ref):
            continue
        if (id(value), keeps_paths) in seen:
            continue
        seen.add((id(value), keeps_paths))
        if isinstance(value, Handle) or (isinstance(value, Text) and keeps_paths):
            yield value
        inner: Iterable[Value] = value.parts
        if isinstance(value, Choice):
            inner = value.options
        elif isinstance(value, Instance):
            inner = [held for key, held in m.state.tracked.items() if key[0] is value]
        elif (
            isinstance(value, Function)
            and value.definition
            and value.receiver is m.instance is not None
        ):
            stored = [
                (key[1], held) for key, held in m.state.tracked.items() if key[0] is m.instance
            ]
            touches = partial(m.index.classes.may_touch, value.definition)
            inner = [held for name, held in stored if touches([name])]
        elif isinstance(value, Function) and value.site and value.closure:
            said = sorted(m.index.facts(value.site).names)
            captured = (m.state.get((value.closure, name)) for name in said)
            inner = [held for held in captured if held]
        elif isinstance(value, Symbol) and value.name not in EAGER_CALLS:
            keeps_paths = keeps_paths and (paths_too or value.keeps_paths)
            inner = [given for given in value.arguments or () if given is not m.instance]
            if isinstance(value.base, Symbol) and paths_too:
                inner = (*inner, value.base)
            elif value.name == "basename" and isinstance(value.base, Text):
                resource = paths.named(value.base)  # it can be joined to its `dir=` again
                inner, keeps_paths = (value.base,), bool(resource and resource.directory)
        for part in inner:
            pending.append((part, keeps_paths))


def escape(
    m: Machine,
    value: Value,
    *,
    paths_too: bool = False,
    for_now: bool = False,
    hands_over: bool = False,
) -> None:
    """Note that others can reach `value`. With `for_now`, this path stays responsible for it.

    `hands_over` says that they may well be meant to remove it.
    """
    if not m.state.statuses:
        return
    for found in possibly_in(m, value, paths_too=paths_too):
        owned = [resource for resource, _ in paths.temp_names(found)]
        if found.tracked and isinstance(found, Text):
            m.trace.escaped_paths.add(paths.normal(found))
        if isinstance(found, Handle) and found.form in ("object", "descriptor"):
            m.trace.object_escaped.add(found.resource)
            if not for_now:
                m.change(found.resource, object_escaped=True)
            has_a_name = found.resource.kind == "file" and not paths_too
            if found.form == "object" and (found.resource.is_temporary or has_a_name):
                owned = [resource for resource, _ in paths.temp_names(found.resource.path)]
        m.trace.path_escaped.update(owned)
        m.trace.only_a_child.difference_update(owned)
        m.trace.handed_over.update(owned if hands_over else ())
        for resource in () if for_now else owned:
            m.change(resource, path_escaped=True)
            if paths_too and not resource.is_directory and m.status(resource).removed:
                m.change(resource, removed_by="choice")  # its new owner may make the file again


def gives_a_resource(m: Machine, value: Value) -> bool:
    """Whether whoever gets `value` gets a resource that nothing else has taken over."""
    for part in reach(m.state, [value]):
        if isinstance(part, Handle) and part.form in ("object", "descriptor"):
            return True
        if isinstance(part, Resource) and not m.status(part).path_escaped:
            return True
    return False


def register(m: Machine, cleanup: Value) -> None:
    """Note that a cleanup, which the interpreter may or may not get to run, has `cleanup`."""
    escape(m, cleanup, paths_too=True, for_now=True, hands_over=True)
    for found in possibly_in(m, cleanup, paths_too=True):
        path = found.resource.path if isinstance(found, Handle) else found
        for resource, _ in paths.temp_names(path):
            m.change(resource, kept=True)


def may_wait(m: Machine) -> None:
    """Note a call that may take long enough for a browser or a child process to read its path."""
    for resource, status in m.state.statuses.items():
        if resource.is_a_reader and not status.dormant:
            m.change(resource, dormant=True)


def show(m: Machine, value: Value, site: Site) -> None:
    """Note that the paths in `value` are printed, logged, or put in an error's message."""
    pending = [value] if m.state.statuses else []
    for found in pending:  # it grows
        if isinstance(found, Text) and not paths.is_command_line(found):
            for resource, _ in paths.temp_names(found):
                m.record(m.trace.shown[resource], m.now(site))
        elif isinstance(found, Items):
            pending.extend(found.values)
        elif isinstance(found, Symbol) and len(pending) < 50 and _may_quote(found.name):
            pending.extend(found.arguments or ())


def _may_quote(callee: str) -> bool:
    """Whether a call's result may have its arguments in it, as contents and exit codes do not."""
    return not words.READS(callee) and callee not in PROCESS_RESULTS


def may_release(
    m: Machine, value: Value, site: Site, method: str = "", *, paths_too: bool = True
) -> None:
    """Note that unknown code may close or remove `value`, now or later."""
    if paths_too:
        escape(m, value, paths_too=True, hands_over=True)
    for found in possibly_in(m, value) if m.state.statuses else ():
        if isinstance(found, Handle):
            m.trace.object_escaped.add(found.resource)
            m.change(found.resource, object_escaped=True)
            if found.resource.is_temporary:
                escape(m, found, hands_over=True)
            m.change(found.resource, maybe_closed=True, unflushed=None)
    for resource in m.state.statuses if method and not value.tracked else ():
        if resource.directory and paths.within(paths.normal(resource.path), paths.normal(value)):
            escape(
                m, resource.path, hands_over=True
            )  # it goes with the directory that it was made in
    if method:
        m.record(m.trace.releases, Release(m.now(site), value, method))


def join_branches(m: Machine, states: list[State], before: list[State]) -> list[State]:
    """Where one branch releases a resource and another goes on without, take that as a choice.

    The condition may say in ways that are not understood that there is nothing to release.
    """
    running = [state for state in states if not state.exit]
    if len(running) < 2 or not any(state.statuses for state in running):
        return states
    for state in running:
        if len(state.statuses) > 3:
            forget_finished(state)
    statuses = [item for state in running for item in state.statuses.items()]
    removed = {resource for resource, status in statuses if status.removed or status.path_escaped}
    closed = {resource for resource, status in statuses if not status.open or status.maybe_closed}
    closed.update(  # an ordinary file is forgotten on the paths that have closed it
        resource
        for resource, _ in statuses
        if m.trace.closed.get(resource) and any(resource not in s.statuses for s in running)
        if not before or any(resource in state.statuses for state in before)
    )
    spared = {resource for resource, status in statuses if not status.removed}
    entered_in = (
        {state.cwd.site for state in before if state.cwd} if all(s.cwd for s in before) else ()
    )
    restored = any(not state.cwd for state in running)
    for state in running:
        if restored and state.cwd and state.cwd.site in entered_in:
            state.cwd = None
        for resource, status in state.statuses.items():
            if resource in removed and not status.removed and not status.path_escaped:
                status = status._replace(kept=True)
            if resource in spared and status.removed_by in ("call", "finally"):
                status = status._replace(removed_by="choice")
            if resource in closed and status.open and resource.kind != "mkstemp":
                status = status._replace(maybe_closed=True)
            if status is not state.statuses[resource]:
                state.update(resource, status)
    return states


def collect(m: Machine, site: Site) -> None:
    """Finalise the open objects that nothing refers to, as CPython does at once."""
    if m.frame.definition and m.frame.definition.name in ("__enter__", "__aenter__"):
        return  # the `with` statement has the object
    alive = None
    for resource, status in m.state.statuses.items():
        is_kept = status.object_escaped or status.attached or resource.outlives_its_names
        if not status.open or is_kept or resource.is_a_descriptor:
            continue
        alive = referenced(m.state) if alive is None else alive
        if resource not in alive and resource not in m.frame.pinned:
            finalise(m, resource, site, at_once=False)


def finalise(m: Machine, resource: Resource, site: Site, *, at_once: bool) -> None:
    m.record(m.trace.collections, Collection(m.now(site), resource, at_once))
    m.change(resource, open=False, unflushed=None, at_end=None)
    if resource.self_deleting and not m.status(resource).removed:
        lasting = tuple(h for h in holders_of(m.state, resource.path) if h.outlives_its_names)
        if resource.is_directory and lasting and not at_once:
            removal = Removal(
                m.now(site), resource.path, True, lasting, resource.tolerant, resource
            )
            m.record(m.trace.removals, removal)
        mark_removed(m, resource.path, site, "collector")
    if not resource.is_temporary:
        m.state.retire(resource, Handle(resource))


def forget_finished(state: State) -> None:
    """Drop what is closed, removed and out of reach, so that more paths can be merged."""
    done = {
        resource
        for resource, status in state.statuses.items()
        if not status.open and (status.removed or not resource.is_temporary)
    }
    if done:
        roots = [*state.tracked.values(), *(e.value for e in (state.exit, *state.suspended) if e)]
        done.difference_update(*map(resources_in, roots))
        state.statuses = {key: status for key, status in state.statuses.items() if key not in done}


def mark_removed(
    m: Machine, path: Value, site: Site, by: Literal["call", "owner", "collector"]
) -> None:
    directory = paths.normal(path)
    is_returning = any(e and e.kind == "return" and e.value.tracked for e in m.state.suspended)
    for resource, status in m.state.statuses.items():
        is_waited_for = status.maybe_closed or status.stopping or status.dormant or not status.open
        if (
            resource.is_a_reader
            and not is_waited_for
            and paths.within(paths.normal(resource.path), directory)
        ):
            m.record(m.trace.late_readers, (resource, m.now(site)))
        if resource.is_temporary and paths.within(paths.normal(resource.path), directory):
            if by != "collector":
                m.record(m.trace.removed[resource], m.now(site))
            if not status.removed:
                m.change(
                    resource,
                    removed=m.lift(site),
                    removed_by="finally" if by == "call" and is_returning else by,
                )
