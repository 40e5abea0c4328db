"""The forms of the table rows that a project may add to in its settings."""

from typing import NamedTuple


class Holder(NamedTuple):
    """A call whose result keeps a file open or mapped."""

    call: str
    """The dotted name, as it is imported."""
    release: str = "close"
    """The method that lets go of the file, or `del` when only dropping the last reference does.
    It is empty when that is not known."""
    argument: int = 0
    """The position of the path among the arguments, or -1 when only `keyword` can give it."""
    keyword: str = ""
    """The name of that argument. When it is empty, any keyword argument may give the path."""
    context_manager: bool = True
    """Whether leaving a `with` block on the result releases it."""
    needs: str = ""
    """A keyword argument without which nothing is held, such as `mmap_mode`."""


class Deleter(NamedTuple):
    """A call that removes the path that it is given."""

    call: str
    recursive: bool = False
    argument: int = 0
    keyword: str = ""


class ProjectLibrary(NamedTuple):
    """A project's own rows, which add to the built-in tables."""

    holders: tuple[Holder, ...] = ()
    deleters: tuple[Deleter, ...] = ()
    cleanup_registrars: tuple[str, ...] = ()
    """Dotted names of calls that take over the cleanup of what they are given."""
    leaves_path_alone: tuple[str, ...] = ()
    """Dotted names of calls that never open a path that they are given."""
