"""Log handlers, which a logger keeps alive, and calls that only show a message."""

from __future__ import annotations

import re

from tempsafe_lint.flow.core import files, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.values import NONE, TRUE, Handle, Ref, Symbol, Text, Value, name_of
from tempsafe_lint.flow.models import holders
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site

_SETS_UP_LOGGING = re.compile(
    r"\b(?:(?:set|setup|set up|init|initialize|config|configure|enable|start|add|attach) "
    r"(?:\w+ )?(?:log|logging|logger|logfile)(?: file| to file| handler)?"
    r"|(?:get|create|make|build) (?:\w+ )?logger"
    r"|logger (?:add|get instance)"
    r"|add file handler|log to file)$"
)
_MAY_CONCERN_LOGGING = re.compile(r"[lL]og(?!\w*\.(?:info|error|debug|warn))|andler")


@models("logging.basicConfig")
def _configure_logging(m: Machine, call: Arguments) -> Value | None:
    lifetimes.escape(m, call.get("stream") or NONE)
    if call.get("force") == TRUE:
        close_handlers(m, call.site)
    for given in (call.get("handlers") or NONE).walk():
        if isinstance(given, Handle):
            m.change(given.resource, attached=True)
    row = m.index.library.holders["logging.FileHandler"]._replace(argument=-1)
    handler = holders.hold(m, row, call)
    if handler:
        m.change(handler.resource, attached=True)
    return handler and NONE


@models("logging.shutdown")
def _shut_down_logging(m: Machine, call: Arguments) -> Value:
    close_handlers(m, call.site)
    return NONE


def close_handlers(m: Machine, site: Site) -> None:
    for resource, status in m.state.statuses.items():
        if status.attached:
            files.close(m, resource, site)


def may_close_handlers(m: Machine, receiver: Value, call: Arguments) -> None:
    """Model `close` on an unknown object: a handler, or the owner of one that other code made."""
    source = receiver.base if isinstance(receiver, Symbol) else None
    names = f"{call.callee} {name_of(receiver)} {name_of(source)}"
    may_be_one = words.ABOUT_LOGGING(names) or not name_of(receiver)
    for resource, status in m.state.statuses.items():
        is_anothers = resource.created.passage or (resource.holder and not resource.holder.release)
        if status.attached and (may_be_one or is_anothers):
            files.close(m, resource, call.site)


def replace_handlers(m: Machine, handlers: Value) -> None:
    """Model `logger.handlers = [...]`."""
    for resource, status in m.state.statuses.items():
        is_listed = resource.holder is not None and Handle(resource) in handlers.walk()
        if status.attached != is_listed:
            m.change(resource, attached=is_listed)


def note_record(m: Machine, method: str) -> None:
    """A handler that was made with `delay=True` opens its file for the first record."""
    for resource, status in m.state.statuses.items() if method in words.LOG_LEVELS else ():
        if status.attached and status.dormant:
            m.change(resource, dormant=False)


def note_set_up(m: Machine, call: Arguments) -> None:
    """Follow the handlers that a project's own logging functions attach and take off."""
    if not _MAY_CONCERN_LOGGING.search(call.callee):
        return
    spelled = " ".join(words.words(call.callee))
    sets_up = _SETS_UP_LOGGING.search(spelled)
    if sets_up or (words.ABOUT_LOGGING(call.callee) and words.UNDOES(call.callee)):
        for resource, status in m.state.statuses.items():
            if status.attached and resource.holder and not resource.holder.release:
                files.close(m, resource, call.site)
    for argument in call.given if sets_up else ():
        if _is_log_file(argument, spelled) and (handler := holders.guess(m, argument, call)):
            m.change(handler.resource, attached=True)


def _is_log_file(argument: Argument, callee: str) -> bool:
    resource = paths.named(argument.value)
    if not isinstance(argument.value, Text) and not paths.ends_in(argument.value, ".log"):
        return False
    says_file = "file" in callee or "file" in argument.keyword
    is_directory = resource is not None and resource.is_directory
    return not is_directory and (says_file or paths.ends_in(argument.value, ".log", ".txt"))


def shows(name: str, receiver: Value | None) -> bool:
    """Whether an unknown call only prints or logs what it is given, or makes an error of it."""
    if isinstance(receiver, Ref) and receiver.name in ("sys.stdout", "sys.stderr"):
        return True
    if (
        name.endswith(("Error", "Exception", "Warning"))
        or name in words.SHOWS
        or words.PRINTS(name)
    ):
        return True
    is_logger = words.LOGS(name_of(receiver)) and not isinstance(receiver, Handle)
    return name in ("debug", "trace") or (is_logger and not words.TAKES_FILES(name))
