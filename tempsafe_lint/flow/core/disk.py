"""What happens to paths: they are used, removed and moved."""

from __future__ import annotations

import re
from dataclasses import replace

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.bounds import MOST_OPTIONS, Bound
from tempsafe_lint.flow.domain.events import REMOVAL, Misuse, Move, PathEvent, Release, Removal, Use
from tempsafe_lint.flow.domain.state import WorkingDirectory
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TEMP_ROOT,
    TEMP_SETTING,
    TRUE,
    WORKING_DIRECTORY,
    Choice,
    Const,
    Handle,
    Items,
    Origin,
    Parent,
    Ref,
    Resource,
    Symbol,
    Test,
    Text,
    Value,
    either,
    flag_names,
    literal,
)
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.library.calls import EXISTENCE_TESTS, TEMP_VARIABLES, Access
from tempsafe_lint.source.fragment import Site

MEMBERS = "<members>"
"""Stands for the files of an archive that is unpacked into the working directory."""
_USERS = (Origin.COMMAND_LINE, Origin.OPTIONS, Origin.PARAMETER)


def as_path(m: Machine, argument: Argument) -> Value:
    """Take an argument that must be a path. After a misuse, go on with the path that was meant."""
    value = argument.value
    if isinstance(value, Text) and value.pieces and isinstance(value.pieces[0], (Handle, Items)):
        first = value.pieces[0]
        spelled = m.trace.stringified.get(first.resource) if isinstance(first, Handle) else None
        meant = as_path(m, Argument(first, spelled or argument.site))
        return paths.text((meant, *value.pieces[1:]), value.form)
    if isinstance(value, Items) and value.kind == "pair":
        m.record(m.trace.misuses, Misuse(m.now(argument.site), value))
        return value.values[1]
    if isinstance(value, Handle) and value.form in ("object", "name"):
        resource = value.resource
        if resource.is_temporary and not resource.foreign:
            m.record(m.trace.misuses, Misuse(m.now(argument.site), value))
        return resource.path
    return value if value.tracked else _with_its_root(m, value, argument.site)


def _with_its_root(m: Machine, path: Value, site: Site) -> Value:
    """Bring out the temp directory behind a setting that names it, or whose default lies in it."""
    root, *rest = paths.pieces(path) or ("",)
    if not isinstance(root, Symbol):
        return path
    is_a_variable = root.origin is Origin.ENVIRONMENT and root.name in TEMP_VARIABLES
    if root is TEMP_SETTING or (is_a_variable and root.default in (None, NONE)):
        m.record(m.trace.unset_roots, PathEvent(m.now(m.trace.looked_up.get(root, site)), root))
    if root is TEMP_SETTING:
        return paths.text((TEMP_ROOT, *rest), "str" if root is path else paths.form_of(path))
    if root.origin is not Origin.PARAMETER and root.default and paths.in_temp_root(root.default):
        both = m.once((root, "default"), lambda: either((root, root.default or root)))
        return replace(path, pieces=(both, *rest)) if isinstance(path, Text) else both
    return path


def need(m: Machine, path: Value, *, guards: bool = False) -> None:
    """Ask for the helpers that were skipped and gave or checked a path, now that it matters."""
    sources, relevance = _sources(path), m.index.relevance
    if m.frame.passage:  # the other file answers for the paths that it makes
        given = _sources(Items("tuple", m.frame.passage.given))
        sources = [value for value in sources if any(value is other for other in given)]
    for value in sources:
        if isinstance(value, Symbol):
            if guards and value.origin in _USERS:
                relevance.needed.update(m.skipped_guards.get(value, ()))
            helper = value.helper
            if isinstance(helper, Ref) or (helper and relevance.may(helper, Effect.GIVES_A_PATH)):
                relevance.needed.add(helper)
        elif isinstance(value, Ref) and value.importer:
            relevance.needed.add(value)


def _sources(path: Value) -> list[Value]:
    """List a value, its parts, and the objects whose attributes or results they are."""
    found = [path]
    for value in found:  # it grows
        if isinstance(value, Symbol):
            found += [value.base] if value.base else []
        elif isinstance(value, Parent):
            found.append(value.child)
        else:
            found += value.options if isinstance(value, Choice) else value.parts
    return found


def located(m: Machine, path: Value) -> Value:
    """Resolve a relative path against the directory that the code has changed to."""
    spelled = paths.normal(path) if m.state.cwd else ()
    if m.state.cwd and spelled[:1] == (WORKING_DIRECTORY,) and paths.pieces(path) != spelled:
        return paths.text((m.state.cwd.path, *spelled[1:]), paths.form_of(path))
    return path


def anchored(m: Machine, path: Value) -> Value:
    """Make a relative literal absolute, so that a later `chdir` does not change its meaning."""
    spelled = paths.pieces(path)
    if len(spelled) != 1 or not isinstance(spelled[0], str) or spelled[0].startswith("~"):
        return path
    return paths.text(paths.normal(located(m, path)), paths.form_of(path))


def use(
    m: Machine, argument: Argument, access: Access, call: Arguments, *, is_a_guess: bool = False
) -> None:
    path = argument.value
    if access not in ("pass", "run"):
        path = located(m, as_path(m, argument))
    m.record(
        m.trace.uses,
        Use(m.now(call.site), path, access, call.callee, m.lift(argument.site), is_a_guess),
    )
    if m.state.statuses and access in ("write", "pass", "run"):
        _note_other_writer(m, path, access, call)
    for resource, exact in paths.temp_names(path):
        status = m.status(resource)
        if resource.kind == "mktemp" and access in ("create", "mkdir"):
            m.change(resource, exists=True)
        is_named = exact or (status.removed and paths.mentions(path, resource.path))
        may_create = access in ("write", "create", "pass", "run") and is_named
        if status.removed and (may_create or access == "mkdir"):
            if access == "mkdir":
                m.trace.remade[resource, status.removed] = m.steps
            is_handed_on = status.path_escaped or call.callee != "yield"  # which comes back
            m.change(resource, removed=None, removed_by="", path_escaped=is_handed_on)


def _note_other_writer(m: Machine, path: Value, access: Access, call: Arguments) -> None:
    for resource, status in m.state.statuses.items():
        if (
            status.at_end
            and status.sought
            and (access == "run" or paths.mentions(path, resource.path))
        ):
            m.change(resource, at_end=None)  # there may be more to read now
    is_truncated = access == "write" and not (literal(call.get("mode")) or "w").startswith("a")
    for holder in _holders_of_the_file(m, path) if is_truncated else ():
        if holder.holder and holder.holder.maps:
            m.record(m.trace.overwrites, (m.now(call.site), holder))


def _holders_of_the_file(m: Machine, path: Value) -> list[Resource]:
    """Find what has this very path open, and not just a file below it."""
    holders = lifetimes.holders_of(m.state, path)
    return [holder for holder in holders if paths.normal(holder.path) == paths.normal(path)]


def unpack(m: Machine, directory: Argument | None, call: Arguments) -> None:
    """Note that an archive's members, which have fixed names, go to a shared directory."""
    if not directory or paths.normal(directory.value) == (WORKING_DIRECTORY,):
        use(m, Argument(Const(MEMBERS), call.site), "write", call)
    if directory and paths.in_temp_root(directory.value):
        member = literal(call.get(0)) if call.callee.endswith(".extract") else None
        target = paths.join((directory.value, Const(member or "*")), "str")
        use(m, directory._replace(value=target), "write", call)


def exists(m: Machine, argument: Argument, site: Site, test: str) -> Value:
    """Model a test of existence, such as `isdir`."""
    kind = EXISTENCE_TESTS.get(test)
    path = as_path(m, argument)
    m.record(m.trace.probes, PathEvent(m.now(site), located(m, path)))
    if m.context.denying and (gone := paths.named(path)):  # its author knows better than the model
        lifetimes.escape(m, path, hands_over=True)
        m.change(gone, removed_by="choice")
    if any(m.status(resource).removed for resource, _ in paths.temp_names(path)):
        return FALSE
    resource = paths.named(path)
    if resource and resource.kind != "mktemp":
        wrong_kind = kind == ("file" if resource.is_directory else "directory")
        return FALSE if wrong_kind else TRUE
    return Test("is file" if kind == "file" else "exists", (path, m.here(site.node, Value)))


def made_afresh(m: Machine, path: Value, site: Site) -> None:
    """Note a `mkdir` that would have failed, had the directory been there."""
    if not m.context.forgiving and not m.context.expects_error:
        m.state.guard(paths.normal(path))
        m.trace.exclusive.add(m.lift(site))


def remove(
    m: Machine,
    argument: Argument,
    call: Arguments,
    *,
    recursive: bool,
    tolerant: bool = False,
    unquoted: tuple[Value, ...] = (),
) -> Value:
    path = located(m, as_path(m, argument))
    if recursive or m.state.statuses:
        need(m, path, guards=recursive and m.state.guards is not None)
    if recursive and len(paths.alternatives(path)) >= MOST_OPTIONS:
        m.cut_short(Bound.OPTIONS)
    holders = lifetimes.holders_of(m.state, path)
    removal = Removal(m.now(call.site), path, recursive, holders, tolerant, None, call, unquoted)
    m.record(m.trace.removals, removal)
    if m.state.found:
        m.state.found -= {paths.normal(path)}
    if path.tracked or recursive:
        lifetimes.mark_removed(m, path, call.site, "call")
        if not paths.named(path):
            _remove_derived(m, path)
    if not path.tracked:
        lifetimes.escape(m, path, paths_too=True, hands_over=True)
    m.record(m.trace.releases, Release(removal.at, path, REMOVAL))
    _may_fail_to_remove(m, path, call.site)
    return NONE


def _may_fail_to_remove(m: Machine, path: Value, site: Site) -> None:
    """After a failure the path is no leak, and it is not known to be gone."""
    done, resource = m.state, paths.named(path)
    if resource and m.status(resource).removed_by == "call":
        m.state = done.copy()
        m.change(resource, removed_by="choice")
    m.may_raise(site)
    m.state = done


def _remove_derived(m: Machine, path: Value) -> None:
    """A name such as `name + suffix` may be the temp file's own, if the suffix is not known."""
    tail = paths.split(paths.normal(path))[1]
    if tail and isinstance(tail[0], Resource) and not any(isinstance(piece, str) for piece in tail):
        lifetimes.escape(m, tail[0].path, hands_over=True)


def remove_by_owner(m: Machine, resource: Resource, site: Site) -> None:
    if m.status(resource).removed:
        return
    if resource.is_directory:
        holders = lifetimes.holders_of(m.state, resource.path)
        removal = Removal(m.now(site), resource.path, True, holders, resource.tolerant, resource)
        m.record(m.trace.removals, removal)
    lifetimes.mark_removed(m, resource.path, site, "owner")


def move(
    m: Machine,
    source: Argument,
    target: Argument,
    call: Arguments,
    *,
    renames: bool,
    replaces: bool = True,
) -> Value:
    old, new = (located(m, as_path(m, argument)) for argument in (source, target))
    if m.state.statuses:
        need(m, Items("tuple", (old, new)))
    m.may_raise(call.site)
    holders = (*lifetimes.holders_of(m.state, old), *_holders_of_the_file(m, new))
    moment = m.now(call.site)
    m.record(m.trace.releases, Release(moment, old, "move"))
    m.record(m.trace.moves, Move(moment, old, new, renames, holders, replaces))
    m.record(m.trace.uses, Use(moment, old, "move", call.callee, m.lift(source.site)))
    if moved := paths.named(old):
        m.trace.path_escaped.add(moved)
        m.trace.handed_over.add(moved)
        lifetimes.mark_removed(m, old, call.site, "call")
    elif not old.tracked:
        lifetimes.escape(m, old, paths_too=True, hands_over=True)
    if replaced := paths.named(new):
        m.change(replaced, removed=None, removed_by="")
    return new


def change_mode(m: Machine, path: Argument, mode: Value | None, site: Site) -> None:
    """Note a `chmod` that takes the permission to write away."""
    flags = " ".join(flag_names(mode)) if mode else ""
    is_a_number = isinstance(mode, Const) and isinstance(mode.value, int) and not mode.value & 0o200
    is_spelled = all(flag.startswith("S_I") for flag in flags.split(" "))
    if is_a_number or (is_spelled and not re.search("WRITE|WUSR|RWXU", flags)):
        m.record(m.trace.read_only, PathEvent(m.now(site), located(m, path.value)))


def change_directory(m: Machine, argument: Argument, site: Site) -> Value:
    path = located(m, as_path(m, argument))
    climbs = 0
    while paths.split(paths.normal(path))[1] == ("..",) and path.tracked:
        path, climbs = paths.parent(path, "str"), climbs + 1
    for _ in range(climbs):
        path = paths.parent(path, "str")
    m.state.cwd = (
        None
        if paths.normal(path) == (WORKING_DIRECTORY,)
        else WorkingDirectory(path, m.lift(site), m.frame.calls)
    )
    return NONE
