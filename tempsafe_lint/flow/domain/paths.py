"""Build strings and paths from values, and tell how two paths relate."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

from tempsafe_lint.flow.domain.bounds import LONGEST_TEXT, MOST_OPTIONS
from tempsafe_lint.flow.domain.values import (
    TEMP_ROOT,
    WORKING_DIRECTORY,
    Choice,
    Const,
    Form,
    Items,
    Origin,
    Parent,
    Resource,
    Symbol,
    Text,
    Value,
    either,
    literal,
    name_of,
    options_of,
    origin_of,
)
from tempsafe_lint.library.calls import TEMP_ROOTS
from tempsafe_lint.source.syntax import LONGEST_LITERAL

Pieces = tuple[str | Value, ...]

_ENDS_A_PATH = re.compile(r"""[\s'";:|&<>),?]|\.\s""")
_STARTS_AT_TEMP_ROOT = re.compile(rf"(?:{'|'.join(TEMP_ROOTS)})(?=/|$)")
_MAY_BE_ABSOLUTE = (Origin.COMMAND_LINE, Origin.PARAMETER)
_OPTION = re.compile(r"(?:^|\s)--?[a-zA-Z]| > ")
_SENTENCE = re.compile(r"(?:^|\s)[A-Z][a-z]+ ")
_ABSOLUTE = re.compile(r"[/~]|\w:[/\\]")


def pieces(value: Value) -> Pieces:
    if type(value) is Symbol:
        return (value,)
    if isinstance(value, Text):
        return value.pieces
    if isinstance(value, Const) and isinstance(value.value, (str, int)):
        return (str(value.value),) if value.value != "" else ()
    return (value,)


def text(parts: Iterable[str | Value], form: Form = "str") -> Value:
    """Concatenate. A string that is wholly known becomes a constant."""
    joined: list[str | Value] = []
    for part in parts:
        for piece in (part,) if isinstance(part, str) else pieces(part):
            if isinstance(piece, str) and joined and isinstance(joined[-1], str):
                joined[-1] = (joined[-1] + piece)[:LONGEST_LITERAL]
            elif piece and (
                len(joined) < LONGEST_TEXT or (isinstance(piece, Value) and piece.tracked)
            ):
                joined.append(piece)
    if form == "str" and all(isinstance(piece, str) for piece in joined):
        return Const(joined[0] if joined else "")
    return Text(tuple(joined[: 2 * LONGEST_TEXT]), form)


def form_of(value: Value) -> Form:
    if isinstance(value, Choice):
        forms = {form_of(option) for option in value.options}
        return forms.pop() if len(forms) == 1 else "unknown"
    if isinstance(value, Text):
        return value.form
    return "str" if literal(value) is not None else "unknown"


def join(values: Iterable[Value], form: Form) -> Value:
    """Join as `os.path.join` does: an absolute part drops those before it."""
    parts: list[str | Value] = []
    first = None
    for value in values:
        first = first or value
        head = next(iter(pieces(value)), None)
        is_temporary = "/" in pieces(value) and any(isinstance(p, Resource) for p in pieces(value))
        if head is TEMP_ROOT or is_temporary or (isinstance(head, str) and head.startswith("/")):
            parts.clear()
        if parts and not (isinstance(parts[-1], str) and parts[-1].endswith("/")):
            parts.append("/")
        parts.extend(pieces(value))
    path = text(parts, form)
    was_glued = isinstance(first, Text) and len(first.pieces) > 1 and not first.joined
    return replace(path, joined=not was_glued) if isinstance(path, Text) else path


def normal(value: Value) -> Pieces:
    """Spell a path so that equal paths compare equal."""
    found = list(pieces(value))
    if found and isinstance(found[0], str):
        first = found[0]
        if root := _STARTS_AT_TEMP_ROOT.match(first):
            found[:1] = [TEMP_ROOT, first[root.end() :]]
        elif not _ABSOLUTE.match(first):
            found[:1] = [WORKING_DIRECTORY, "" if first == "." else "/" + first.removeprefix("./")]
    is_users = len(found) > 2 and origin_of(found[2]) in _MAY_BE_ABSOLUTE
    if is_users and found[:2] == [WORKING_DIRECTORY, "/"]:
        del found[:2]  # it is the user's path, made absolute
    if found and isinstance(found[-1], str) and found != ["/"]:
        found[-1] = found[-1].removesuffix("/.").rstrip("/")
    return tuple(piece for piece in found if piece != "")


def within(child: Pieces, directory: Pieces) -> bool:
    """Whether `child` is `directory` or lies below it. Both are in normal form."""
    if not directory or len(child) < len(directory):
        return False
    if (
        any(isinstance(piece, str) and "/.." in piece for piece in child[len(directory) - 1 :])
        and child != directory
    ):
        return False
    last = len(directory) - 1
    if child[:last] != directory[:last]:
        return False
    ours, theirs = child[last], directory[last]
    if ours == theirs:
        rest = child[last + 1 :]
        return not rest or (isinstance(rest[0], str) and rest[0].startswith(("/", "\\")))
    return isinstance(ours, str) and isinstance(theirs, str) and ours.startswith(theirs + "/")


def split(path: Pieces) -> tuple[Pieces, Pieces]:
    """Split at the last slash. Without one, the first part is empty."""
    for index in reversed(range(len(path))):
        piece = path[index]
        if isinstance(piece, str) and "/" in piece:
            before, _, after = piece.rpartition("/")
            head = (*path[:index], before) if before else path[:index] or ("/",)
            return head, (after, *path[index + 1 :]) if after else path[index + 1 :]
    return (), path


def parent(value: Value, form: Form) -> Value:
    head, tail = split(normal(value))
    if not head and tail and isinstance(tail[0], Choice):
        return either(parent(option, form) for option in tail[0].options)
    if not head and tail and not isinstance(tail[0], str):
        head = (Parent(tail[0]),)
    if head[:1] == (WORKING_DIRECTORY,) and head[1:] and pieces(value)[0] is not WORKING_DIRECTORY:
        head = (str(head[1]).removeprefix("/"), *head[2:])  # it stays relative
    return text(head, form)


def alternatives(value: Value) -> list[Pieces]:
    """List the normal forms that a path can have."""
    return list(islice(_expand(pieces(value)), 2 * MOST_OPTIONS))


def _expand(path: Pieces) -> Iterator[Pieces]:
    for index, piece in enumerate(path):
        if isinstance(piece, Choice):
            for option in piece.options:
                yield from _expand(pieces(text((*path[:index], option, *path[index + 1 :]))))
            return
    yield normal(Text(path))


def temp_names(value: Value) -> Iterator[tuple[Resource, bool]]:
    """Yield the temp paths that a string or container mentions.

    The flag says that it is the path itself, and not one below it.
    """
    if not value.tracked:
        return
    if isinstance(value, Items):
        for part in value.parts:
            yield from temp_names(part)
    elif isinstance(value, Text):
        for index, (piece, following) in enumerate(pairwise((*value.pieces, " ")), 2):
            is_last = index == len(value.pieces)
            if isinstance(piece, Items):
                yield from temp_names(piece)
            elif isinstance(piece, Resource) and isinstance(following, str):
                if _ENDS_A_PATH.match(following + " " * is_last):
                    yield piece, True
                elif following[0] in "/\\":
                    yield piece, following == "/" and is_last


def paths_in(value: Value) -> Iterator[Value]:
    """Yield the members of a container, or the value itself, but for sentences."""
    if isinstance(value, Items):
        for part in value.parts:
            yield from paths_in(part)
    elif not any(" " in piece for piece in pieces(value) if isinstance(piece, str)):
        yield value


def sibling_of(path: Value) -> Resource | None:
    """Give the temp file or directory to whose name a literal suffix has been added."""
    tail = split(normal(path))[1] if path.tracked else ()
    is_suffixed = len(tail) == 2 and isinstance(tail[1], str) and not _ENDS_A_PATH.search(tail[1])
    return tail[0] if is_suffixed and isinstance(tail[0], Resource) else None


def mentions(value: Value, path: Value) -> bool:
    """Whether a string or container has this very path in it."""
    if isinstance(value, Items):
        return any(mentions(part, path) for part in value.parts)
    if (resource := named(path)) and (resource, True) in temp_names(value):
        return True
    return any(normal(word) == normal(path) for word in (value, *shell_words(value)))


def named(path: Value) -> Resource | None:
    """Give the temp file or directory whose own path this is."""
    last = normal(path)[-1:] if path.tracked else ()
    return last[0] if last and isinstance(last[0], Resource) else None


def in_temp_root(value: Value) -> bool:
    """Whether a value may be the shared temp directory, or a path in it that is not random."""
    if value.tracked or not isinstance(value, (Text, Const, Choice)):
        return False
    if isinstance(value, Const):
        return isinstance(value.value, str) and bool(_STARTS_AT_TEMP_ROOT.match(value.value))
    return any(path[:1] == (TEMP_ROOT,) for path in alternatives(value))


def ends_in(path: Value, *suffixes: str) -> bool:
    return any(isinstance(end, str) and end.endswith(suffixes) for end in pieces(path)[-1:])


def has_extension(value: Value) -> bool:
    last = pieces(value)[-1:]
    return bool(last and isinstance(last[0], str) and re.search(r"\.\w+$", last[0]))


def is_command_line(value: Value) -> bool:
    """Whether a text quotes a whole command, in which a path is not there to be noticed."""
    found = pieces(value)
    has_options = _OPTION.search("".join(p if isinstance(p, str) else "_" for p in found))
    return bool(has_options) or any(isinstance(piece, Items) for piece in found)


def is_prose(value: Value) -> bool:
    """Whether a text is meant for people: it has a word that starts a sentence."""
    return any(isinstance(piece, str) and _SENTENCE.search(piece) for piece in pieces(value))


def root_name(value: Value) -> str:
    """Name the unknown value with which a path starts."""
    first = next(iter(pieces(value)), "")
    options = () if isinstance(first, str) else options_of(first)
    return " ".join(root_name(o) if isinstance(o, Text) else name_of(o) for o in options)


def is_unique(value: Value) -> bool:
    """Whether a value, or a piece of it, differs from run to run."""
    return any(
        isinstance(piece, Resource) or origin_of(piece) is Origin.UNIQUE for piece in pieces(value)
    )


def shell_words(command: Value) -> list[Value]:
    """Split a command line, or a list of arguments, into its words."""
    if isinstance(command, Items):
        return list(command.values)
    found: list[list[str | Value]] = [[]]
    for piece in pieces(command):
        if not isinstance(piece, str):
            found[-1].append(piece)
            continue
        spaced = re.sub(r"(>+|;|&&|\|+)", r" \1 ", re.sub("[\"']", "", piece))
        first, *rest = re.split(r"\s+", spaced)
        found[-1].append(first)
        found.extend([word] for word in rest)
    return [text(word) for word in found if any(word)]


def render(path: Pieces) -> str:
    """Spell a path for a message."""
    if path[:1] == (WORKING_DIRECTORY,) and len(path) > 1:
        return render(path[1:]).removeprefix("/")
    return "".join(
        piece
        if isinstance(piece, str)
        else f"<{'temp' if piece is TEMP_ROOT else name_of(piece) or '...'}>"
        for piece in path
    )
