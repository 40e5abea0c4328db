"""Whether a call of one of the project's functions is run, or treated as a call of unknown code."""

from __future__ import annotations

from itertools import chain

from tempsafe_lint.flow.core import disk, origins
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import (
    Function,
    Handle,
    Instance,
    Items,
    Origin,
    Ref,
    Resource,
    Text,
    Value,
    name_of,
    origin_of,
)
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.library.calls import LEAVE_PATH_ALONE
from tempsafe_lint.source.outline import Definition

_ALWAYS = Effect.GIVES_A_RESOURCE | Effect.GIVES_THE_PLATFORM | Effect.CHANGES_DIRECTORY
_ACTS_ELSEWHERE = (
    Effect.HOLDS
    | Effect.MOVES
    | Effect.REMOVES_FILES
    | Effect.REMOVES_TREES
    | Effect.CHANGES_DIRECTORY
)
_ACTS_ON_FILES = Effect.HOLDS | Effect.MOVES | Effect.TRIGGERED


def is_opaque(index: ModuleIndex, function: Definition | None) -> bool:
    """Whether a function's body does not tell what a call of it does."""
    if function is None:
        return False
    if roles.is_wrapped(index, function):  # most decorators call it with what they are given
        return (
            not index.relevance.may(function, Effect.HOLDS)
            or index.is_generator(function)
            or roles.is_command(index, function)
            or roles.role(index, function) == "fixture"
        )
    may_be_abstract = function.owner and "NotImplementedError" in index.words_in(function)
    return bool(may_be_abstract) and index.facts(function).is_abstract


def matters(m: Machine, function: Function, call: Arguments) -> bool:
    """Whether running a call can change a finding. That depends on what the callee may do."""
    definition, relevance = function.definition, m.index.relevance
    if definition is None or function.closure:
        return True
    if m.index.is_foreign(definition):
        return _matters_elsewhere(m, definition, function.receiver, call)
    if m.index.everything:
        return True
    wanted = _ALWAYS
    if not relevance.needed.isdisjoint((definition, *m.frame.functions[1:])):
        wanted |= Effect.GIVES_A_PATH
    if given := [value for value in call.values if _is_of_interest(m, value)]:
        if not all(_lies_in_a_live_directory(m, value) for value in given):
            return True
        wanted |= _ACTS_ON_FILES | Effect.GIVES_ANYTHING
    if m.state.cwd and m.state.cwd.path.tracked:  # any relative path lies in a temp directory
        wanted |= _ACTS_ON_FILES
    if not call.given or any(origin_of(value) is not Origin.UNKNOWN for value in call.values):
        wanted |= Effect.REMOVES_TREES
    elif relevance.may(definition, Effect.REMOVES_TREES):  # a skipped helper may hide an origin
        disk.need(m, Items("tuple", call.values))
    if relevance.may(definition, wanted) or _bears_on_a_tree_removal(m, definition, call):
        return True
    receiver = function.receiver
    held = [key[1] for key in m.state.tracked if key[0] is receiver] if receiver else []
    return bool(held) and m.index.classes.may_touch(definition, held)


def is_wanted(m: Machine, reference: Ref) -> bool:
    """Whether an imported name gives out a resource, deletes, or is part of a deleted path."""
    return (
        name_of(reference) in m.module.relevance.borrowed or reference in m.index.relevance.needed
    )


def is_worth_reading(m: Machine, reference: Ref, call: Arguments) -> bool:
    """Whether the module that defines a callee is read."""
    is_a_base = name_of(reference) == "__init__" and isinstance(call.get(0), Instance)
    return is_wanted(m, reference) or m.context.needed or is_a_base or _is_given_something(m, call)


def _is_given_something(m: Machine, call: Arguments) -> bool:
    is_in_a_temp_directory = m.state.cwd is not None and m.state.cwd.path.tracked
    return is_in_a_temp_directory or any(_is_of_interest(m, value) for value in call.values)


def _matters_elsewhere(
    m: Machine, function: Definition, receiver: Value | None, call: Arguments
) -> bool:
    """Follow another file's function only if it makes, holds, moves or deletes something.

    For any other, the model of an unknown call finds as much, and with fewer false alarms.
    """
    relevance = m.index.relevance
    if isinstance(receiver, Instance):
        held = [key[1] for key in m.state.tracked if key[0] is receiver]
        if function.name in ("__init__", "__enter__", "__exit__") and not receiver.is_entry:
            return True
        if held and m.index.classes.may_touch(function, held):
            return True
        if not receiver.is_entry and any(isinstance(v, Handle | Instance) for v in call.values):
            return True  # it may keep that object
    if m.index.project.offers(function):
        return True
    if (m.context.needed or function in relevance.needed) and relevance.may(
        function, Effect.GIVES_A_PATH
    ):
        return True
    if locked_files(m, call) and (
        relevance.may(function, Effect.LOOKS)
        or (m.frame.passage and m.index.facts(function).callees <= LEAVE_PATH_ALONE)
    ):
        return True  # it may do no more than that
    wanted = _ACTS_ELSEWHERE
    if any(isinstance(value, Handle) for value in call.values):
        wanted |= Effect.RELEASES
    return _is_given_something(m, call) and relevance.may_through_imports(function, wanted)


def locked_files(m: Machine, call: Arguments) -> list[Resource]:
    """List the temp files whose names a call is given while Windows would refuse to open them."""
    named = filter(None, map(paths.named, call.values))
    return [file for file in named if file.deletes_on_close and m.status(file).open]


def is_worth_an_object(m: Machine, kind: Definition, call: Arguments) -> bool:
    """Whether the attributes of a new object of one of the project's classes are followed."""
    classes, relevance = m.index.classes, m.index.relevance
    initialiser = classes.method(kind, "__init__")
    if not (initialiser or (not call.given and classes.method(kind, "__enter__"))):
        return False
    is_given_a_path = (m.state.cwd and m.state.cwd.path.tracked) or any(
        v.tracked for v in call.values
    )
    if classes.is_borrowed(kind):
        if any(map(m.index.project.offers, classes.lineage(kind))):
            return True
        if not is_given_a_path or not initialiser:
            return False
        later = classes.methods(kind).values() if classes.is_plain(kind) else ()
        return relevance.may_through_imports(initialiser, Effect.HOLDS) or any(
            relevance.may_through_imports(method, Effect.HOLDS, 1) for method in later
        )
    if not classes.is_plain(kind) and not (
        initialiser and relevance.may(initialiser, Effect.HOLDS)
    ):
        return False  # what it does with its arguments is up to a base that is not known
    return m.index.everything or bool(is_given_a_path) or relevance.is_triggered(kind)


def _bears_on_a_tree_removal(m: Machine, function: Definition, call: Arguments) -> bool:
    """Whether a helper may check the user's path, or store it for a method that removes it."""
    relevance = m.index.relevance
    if function.name == "__init__" and function.owner:
        is_users = Origin.COMMAND_LINE in map(origin_of, call.values)
        return is_users and relevance.removes_trees(function.owner)
    may_stop = relevance.may(function, Effect.LOOKS) and relevance.may(function, Effect.STOPS)
    if may_stop or relevance.may(function, Effect.GIVES_A_PATH):  # a marker file's, say
        for given in chain(*map(paths.pieces, call.values)):
            m.skipped_guards.setdefault(given, set()).add(function)
        return function in relevance.needed
    return False


def _lies_in_a_live_directory(m: Machine, value: Value) -> bool:
    """Whether a value is a path in a temp directory that is there, and will remove itself."""
    inside = [part for part in value.walk() if isinstance(part, Resource)]
    are_safe = (r.is_directory and r.self_deleting and not m.status(r).removed for r in inside)
    is_being_written = any(status.unflushed for status in m.state.statuses.values())
    return isinstance(value, Text) and bool(inside) and all(are_safe) and not is_being_written


def _is_of_interest(m: Machine, value: Value) -> bool:
    if isinstance(value, Instance):
        return any(key[0] is value for key in m.state.tracked)
    return origins.traced(value).tracked or paths.in_temp_root(value)
