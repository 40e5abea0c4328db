"""Pick the paths out of command lines and SQLite URIs."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

PATH_START = re.compile(r"""(?:^|(?<=[\s'"=:,;@<>(|]))(?:-\w(?=/))?""")
LONGEST_PATH = 1024


def paths_ending_in(name: str, word: str) -> Iterator[str]:
    """Yield each stretch of `word` that may be a path with the base name `name`.

    The word may be a path, an option with a path, a URL, a shell command or a script.
    """
    if name not in word:
        return
    for found in re.finditer(rf"{re.escape(name)}(?![\w.~+/-])", word):
        for start in PATH_START.finditer(word, max(0, found.start() - LONGEST_PATH), found.end()):
            if start.end() <= found.start():
                yield word[start.end() : found.end()]


def database_path(database: str) -> str:
    return unquote(urlsplit(database).path) if database.startswith("file:") else database


def database_of_journal(path: str) -> str | None:
    """Return the database beside which SQLite would keep a file of this name."""
    database, _, ending = path.rpartition("-")
    return database if ending in ("journal", "wal", "shm") else None
