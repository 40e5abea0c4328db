"""Subprocesses, and the few shell commands that create or remove paths."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile

from tempsafe_lint.flow.core import disk, files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TRUE,
    Choice,
    Handle,
    Items,
    Text,
    Value,
    literal,
)
from tempsafe_lint.flow.models import containers, git, holders
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library.calls import CHECKED_PROCESSES, SHELLS, UNCHECKED_PROCESSES

_SEPARATORS = (";", "&&", "|", "||")
_RECURSIVE = re.compile(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive")


@models(*UNCHECKED_PROCESSES, *CHECKED_PROCESSES)
def _run(m: Machine, call: Arguments) -> Value:
    command = call.find(0)
    if command and call.callee.endswith("_exec"):
        command = command._replace(value=containers.listing([a.value for a in call.positional]))
    for word in paths.shell_words(command.value) if command and command.value.tracked else ():
        first = next(iter(paths.pieces(word)), None)
        if command and isinstance(first, Handle):
            disk.as_path(m, command._replace(value=word))
    lifetimes.may_wait(m)
    m.state.windows &= call.get("preexec_fn") in (None, NONE)  # Windows refuses it
    has_a_shell = call.callee in SHELLS or call.get("shell") not in (None, FALSE)
    if command and not run_shell_commands(m, command, call, splits=has_a_shell):
        disk.use(m, command, "run", call)
    if (directory := call.find("cwd")) and directory.value.tracked:
        disk.use(m, directory._replace(value=disk.as_path(m, directory)), "pass", call)
    if (variables := call.find("env")) and variables.value.tracked:
        disk.use(m, variables, "pass", call)
    files.transfer(m, call.get("stdin"), "read", call.site)
    files.may_flush(m, Items("tuple", call.values))
    lifetimes.escape(m, call.get("pass_fds") or TRUE)
    is_checked = call.callee in CHECKED_PROCESSES or call.get("check") == TRUE
    m.may_raise(call.site)
    if is_checked:
        m.may_raise(call.site, "process")
    if (
        command
        and call.callee == "subprocess.Popen"
        and (child := holders.start_reader(m, [command.value], call))
    ):
        return child
    return symbols.result(m, call.callee.rpartition(".")[2], None, call)


def run_shell_commands(
    m: Machine, command: Argument, call: Arguments, *, splits: bool = True
) -> bool:
    """Apply the `rm`, `mkdir` and `mv` of a command line. Say whether it has nothing else.

    `splits` says that a string is split into words at its spaces.
    """
    value = command.value
    is_list = isinstance(value, Choice) and isinstance(value.options[0], Items)
    commands: list[list[Value]] = [[]]
    for word in paths.shell_words(containers.as_items(value) if is_list else value):
        if literal(word) in _SEPARATORS:
            commands.append([])
        elif commands[-1] or literal(word) != "sudo":
            commands[-1].append(word)
    understood = True
    is_a_guess = call.callee not in (*UNCHECKED_PROCESSES, *CHECKED_PROCESSES)
    bare = _unquoted(value) if splits else []
    for program, *whole in filter(None, commands):
        rest = _before_redirection(whole)
        flags = [text for word in rest if (text := literal(word) or "").startswith("-")]
        operands = [command._replace(value=word) for word in rest if literal(word) not in flags]
        name = (literal(program) or "").rpartition("/")[2]
        git.note_command(m, [program, *rest], call)
        for sign, target in pairwise(whole):
            is_elsewhere = is_a_guess and paths.in_temp_root(target)  # on a remote host, say
            if literal(sign) in (">", ">>") and not (target.tracked or is_elsewhere):
                disk.use(m, command._replace(value=target), "write", call)
        if name == "cd":
            return False  # what follows is relative to another directory
        for operand in operands:
            if name in ("rm", "rmdir"):
                recursive = any(map(_RECURSIVE.fullmatch, flags))
                loose = tuple(value for value in bare if value in paths.pieces(operand.value))
                disk.remove(m, operand, call, recursive=recursive, tolerant=True, unquoted=loose)
            elif name == "mkdir":
                disk.use(m, operand, "mkdir", call)
            elif name in ("mv", "rd", "del"):
                lifetimes.escape(m, operand.value)
        understood &= name in ("rm", "rmdir", "mkdir")
    return understood


def _before_redirection(command: list[Value]) -> list[Value]:
    kept = list(takewhile(lambda word: literal(word) not in (">", ">>", "&"), command))
    has_a_descriptor = kept and len(kept) < len(command) and literal(kept[-1]) in ("1", "2")
    return kept[:-1] if has_a_descriptor else kept


def _unquoted(command: Value) -> list[Value]:
    """List the values in a command line that stand outside quotes."""
    found, quote = [], ""
    for piece in paths.pieces(command) if isinstance(command, Text) else ():
        if isinstance(piece, str):
            quote = open_quote(piece, quote)
        elif not quote:
            found.append(piece)
    return found


def open_quote(text: str, quote: str = "") -> str:
    """Give the quote that is still open after a piece of a command line."""
    for character in re.findall("[\"']", text):
        quote = "" if character == quote else quote or character
    return quote


@models("shlex.split", "shlex.join", "subprocess.list2cmdline")
def _command(m: Machine, call: Arguments) -> Value:
    found = paths.shell_words(call.get(0) or NONE)
    if call.callee == "shlex.split":
        return containers.listing(found, complete=False)
    return paths.text([part for word in found for part in ("'", word, "' ")])
