"""The forms of the table rows that a project may add to in its settings."""

from typing import NamedTuple


class Holder(NamedTuple):
    """A call whose result keeps a file open or mapped."""

    call: str
    """The dotted name, in which `*` stands for any part. In the built-in table, `Class().method`
    is a method of an instance."""
    release: str = "close"
    """The method that lets go of the file, or `del` when only dropping the last reference does.
    It is empty when nothing does, or when that is not known."""
    argument: int = 0
    """The position of the path among the arguments, or -1 when only `keyword` can give it."""
    keyword: str = ""
    """The name of that argument. When it is empty, any keyword argument may give the path."""
    context_manager: bool = True
    """Whether leaving a `with` block on the result releases it."""
    needs: str = ""
    """A keyword argument without which nothing is held, such as `mmap_mode`. Alternatives are
    separated by `|`."""

    # The columns from here on are only for the built-in table.
    unless: tuple[str, ...] = ("keep_in_memory", "streaming")
    """Arguments with which nothing is opened: `streaming`, or `poolclass=NullPool`."""
    views: tuple[str, ...] = ()
    """The methods whose result keeps the file too. `SLICE` stands for `holder[a:b]`."""
    stays_open_for: tuple[str, ...] | None = None
    """For an object that may close its file when it is used, the methods that do not."""
    in_a_cycle: bool = False
    """Whether it outlives its last name, because it is in a reference cycle or a registry."""
    writes: bool = False
    """Whether it opens the file for writing, whatever its other arguments."""
    archive_suffix: str = ""
    """A file with this suffix is held without `needs`, and is released by `close()`."""
    refuses_writers: bool = False
    """Whether Windows lets it open a file only when nothing has that open for writing."""
    kept_by_errors: bool = False
    """Whether the traceback of an error from one of its methods keeps it, and so the file."""
    exports_buffers: bool = False
    """Whether it refuses to close while a view of its memory is alive."""
    close_may_fail: bool = False
    """Whether `close()` does work that can raise, which the collector would only warn of."""
    opened_by: tuple[str, ...] = ()
    """When there are any, nothing is held until one of these methods is called. `__enter__` stands
    for `with`, `__iter__` for iteration, and `*` for any method."""
    stays_idle_for: tuple[str, ...] = ()
    """The methods and attributes that a `*` in `opened_by` does not stand for."""
    awaited: bool = False
    """Whether the call and its release must be awaited, and its `with` is `async with`."""
    maps: bool = False
    """Whether it maps the file, which Windows then refuses to truncate."""
    reads_later: bool = False
    """Whether it is another program, which opens the file when it gets to it."""
    needs_external_data: bool = False
    """Whether it holds nothing of an ONNX model that is in one file."""
    survives_close: bool = False
    """Whether it has a `close()` that leaves the file open."""
    closes_once: bool = False
    """Whether a second `close()` raises."""


SLICE = "[:]"
HOLDER_SETTINGS = Holder._fields[: Holder._fields.index("unless")]
"""The columns that a project's own rows may fill."""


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
    temp_directories: tuple[str, ...] = ()
    """Dotted names of calls that give a new temp directory."""

    @property
    def calls(self) -> tuple[str, ...]:
        """The names in all the rows."""
        named = (*self.cleanup_registrars, *self.leaves_path_alone, *self.temp_directories)
        return (*named, *(row.call for row in self.deleters), *(row.call for row in self.holders))


def names(listed: str, prefix: str = "") -> frozenset[str]:
    """Return the names that spaces separate in `listed`, each with the prefix."""
    return frozenset(prefix + name for name in listed.split())
