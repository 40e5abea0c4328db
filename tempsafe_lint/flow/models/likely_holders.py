"""Calls that are in no table, but whose name and path show that they keep a file open."""

from __future__ import annotations

import re

from tempsafe_lint.flow.core import files
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.values import Handle, Text, Value
from tempsafe_lint.library import words
from tempsafe_lint.library.rows import Holder

_SETS_UP_LOGGING = re.compile(
    r"\b(?:(?:set|setup|set up|init|initialize|config|configure|enable|start|add|attach) "
    r"(?:\w+ )?(?:log|logging|logger|logfile)(?: file| to file| handler)?"
    r"|(?:get|create|make|build) (?:\w+ )?logger"
    r"|logger (?:add|get instance)"
    r"|add file handler|log to file)$"
)
_DATABASE_FILES = (".sqlite", ".sqlite3", ".db")


def note_logging(m: Machine, call: Arguments) -> None:
    """Follow the handlers that a project's own logging functions attach and take off."""
    spelled = " ".join(words.words(call.callee))
    sets_up = _SETS_UP_LOGGING.search(spelled)
    if sets_up or (words.ABOUT_LOGGING(call.callee) and words.UNDOES(call.callee)):
        for resource, status in m.state.statuses.items():
            if status.attached and resource.holder and not resource.holder.release:
                files.close(m, resource, call.site)
    for argument in call.given if sets_up else ():
        if _is_log_file(argument, spelled) and (handler := _hold(m, argument, call)):
            m.change(handler.resource, attached=True)


def _is_log_file(argument: Argument, callee: str) -> bool:
    resource = paths.named(argument.value)
    if not isinstance(argument.value, Text) and not paths.ends_in(argument.value, ".log"):
        return False
    says_file = "file" in callee or "file" in argument.keyword
    is_directory = resource is not None and resource.is_directory
    return not is_directory and (says_file or paths.ends_in(argument.value, ".log", ".txt"))


def database(m: Machine, name: str, call: Arguments) -> Value | None:
    """Model a store that is made on a SQLite file.

    A URL is for SQLAlchemy, whose pool keeps the connection. Given a plain path, many classes
    connect anew for each query, so that form is strict.
    """
    suffixes = _DATABASE_FILES if m.index.settings.strict else ()
    for argument in call.given if name[:1].isupper() and words.STORES_DATA(name) else ():
        value = argument.value
        is_url = str(next(iter(paths.pieces(value)), "")).startswith("sqlite:")
        if isinstance(value, Text) and (is_url or paths.ends_in(value, *suffixes)):
            return _hold(m, argument, call) if value.tracked else None
    return None


def _hold(m: Machine, path: Argument, call: Arguments) -> Handle | None:
    row = Holder(call.callee, release="")
    held = files.hold(m, row, call._replace(given=(path._replace(keyword=""),)))
    return held if isinstance(held, Handle) else None
