"""Calls that make git write objects, whose files are read-only."""

from __future__ import annotations

from collections.abc import Sequence

from tempsafe_lint.flow.core import disk
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.events import PathEvent
from tempsafe_lint.flow.domain.values import NONE, Const, Handle, Items, Symbol, Value, literal
from tempsafe_lint.library import calls, words


def note_command(m: Machine, command: Sequence[Value], call: Arguments) -> None:
    """Model a command line, if it is git's."""
    spelled = [literal(word) for word in command]
    if spelled[:1] != ["git"]:
        return
    verb = next((word for word in spelled if word in calls.WRITE_GIT_OBJECTS), None)
    if "-C" in spelled[:-1]:
        directory = command[spelled.index("-C") + 1]
    else:
        directory = call.get("cwd") or (m.state.cwd.path if m.state.cwd else NONE)
    if verb == "clone" and not {"--shared", "-s"}.isdisjoint(spelled):
        return  # it borrows the objects
    if verb == "clone":
        operands = [word for word in command[spelled.index(verb) + 1 :] if not _is_an_option(word)]
        if len(operands) > 1 and (directory == NONE or operands[-1].tracked):
            directory = operands[-1]
    if verb and directory != NONE:
        _note_objects(m, directory, call)


def note_call(m: Machine, name: str, receiver: Value | None, call: Arguments) -> None:
    """Model a git library's call, or a project's own way to run git, as `run("git", "add")`."""
    repository = receiver
    while isinstance(repository, Symbol):
        repository = repository.base
    if call.callee in calls.CLONES and (
        target := call.get("to_path") or call.get("path") or call.get(1)
    ):
        _note_objects(m, target, call)
    elif isinstance(repository, Handle) and repository.resource.arguments.callee.startswith("git."):
        if name in calls.WRITE_GIT_OBJECTS:
            _note_objects(m, repository.resource.path, call)
    elif call.positional and (
        "git" in words.words(name) or _starts_with_git(call.positional[0].value)
    ):
        command = [word for given in call.positional for word in paths.shell_words(given.value)]
        verbs = [Const(word) for word in words.words(name) if word in calls.WRITE_GIT_OBJECTS]
        is_spelled_out = _starts_with_git(call.positional[0].value)
        note_command(m, command if is_spelled_out else [Const("git"), *verbs, *command], call)


def _starts_with_git(command: Value) -> bool:
    first = command.values[0] if isinstance(command, Items) and command.values else command
    start = next(iter(paths.pieces(first)), "")
    return isinstance(start, str) and start.partition(" ")[0] == "git"


def _is_an_option(word: Value) -> bool:
    start = next(iter(paths.pieces(word)), "")
    return isinstance(start, str) and (start.startswith("-") or start.isdecimal())


def _note_objects(m: Machine, directory: Value, call: Arguments) -> None:
    objects = paths.join([disk.located(m, directory), Const(".git/objects")], "str")
    m.record(m.trace.read_only, PathEvent(m.now(call.site), objects))
