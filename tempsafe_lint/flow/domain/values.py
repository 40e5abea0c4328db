"""The values that the interpreter computes. All are immutable, so paths can share them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal

from tempsafe_lint.flow.domain.bounds import MOST_OPTIONS
from tempsafe_lint.library.calls import Kind
from tempsafe_lint.library.rows import Holder
from tempsafe_lint.source.outline import Definition

if TYPE_CHECKING:
    from tempsafe_lint.flow.domain.arguments import Arguments
    from tempsafe_lint.flow.domain.events import Moment
    from tempsafe_lint.flow.domain.frames import Frame
    from tempsafe_lint.source.fragment import Site


class Origin(Enum):
    """Where a value that is not known exactly comes from."""

    UNKNOWN = auto()
    PARAMETER = auto()
    OPTIONS = auto()  # the parsed command line as a whole
    COMMAND_LINE = auto()
    ANSWER = auto()  # to a prompt
    SETTING = auto()  # an attribute of a parameter or of `self`
    ENVIRONMENT = auto()
    WORKING_DIRECTORY = auto()
    HOME = auto()
    TEMP_ROOT = auto()
    PRIVATE = auto()  # a temp directory that something else removes
    UNIQUE = auto()


class Value:
    tracked = False
    """Whether paths on which a name has different such values must be kept apart."""

    @property
    def parts(self) -> tuple[Value, ...]:
        """The values that this one refers to."""
        return ()

    def walk(self) -> Iterator[Value]:
        """Yield this value, and the tracked values in it."""
        yield self
        for part in self.parts:
            if part.tracked:
                yield from part.walk()


class Composite(Value):
    def __post_init__(self) -> None:
        for part in self.parts:
            if part.tracked:
                object.__setattr__(self, "tracked", True)
                return


@dataclass(frozen=True)
class Const(Value):
    value: object


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


@dataclass(frozen=True)
class Ref(Value):
    """Something imported or built in, by its dotted name."""

    name: str
    importer: str = field(default="", compare=False)
    """The file that has imported it, if it may be the project's own."""


@dataclass(eq=False)
class Symbol(Value):
    """A value that is not known. The same symbol stands for the same value."""

    name: str = ""
    origin: Origin = Origin.UNKNOWN
    base: Value | None = None
    """What it is an attribute, an item or a method's result of."""
    default: Value | None = None
    """Of a parameter, an option or an environment variable."""
    arguments: tuple[Value, ...] | None = None
    """Of the call that gave it."""
    keeps_paths: bool = False
    """Whether that call's result probably is, or has, a path that it was given."""
    keywords: Mapping[str, Value] = field(default_factory=dict)
    """The keyword arguments of that call, which an attribute of the same name probably has."""
    helper: Definition | Ref | None = None
    """The function of the project that gave it, if that was not run."""


TEMP_ROOT = Symbol("the temp directory", Origin.TEMP_ROOT)
TEMP_SETTING = Symbol("tempfile.tempdir", Origin.PRIVATE)
WORKING_DIRECTORY = Symbol("the working directory", Origin.WORKING_DIRECTORY)
HOME = Symbol("the home directory", Origin.HOME)


@dataclass(frozen=True)
class Parent(Value):
    """The directory of a path that is not known."""

    child: Value


@dataclass(eq=False)
class Choice(Value):
    """One of several values, left by paths that were merged."""

    options: tuple[Value, ...]


@dataclass(frozen=True)
class Test(Value):
    """A truth value that is decided when it is first branched on."""

    operator: str
    operands: tuple[Value, ...]


@dataclass(eq=False)
class Resource(Value):
    """A temp file or directory, or something that holds a file open.

    In a `Text` it stands for the random name that it was given.
    """

    tracked = True

    kind: Kind
    created: Moment
    arguments: Arguments
    path: Value = NONE
    directory: Value | None = None
    """Its `dir=` argument."""
    self_deleting: bool = False
    """Whether it is removed when its `with` block ends or its object is collected."""
    deletes_on_close: bool = False
    """Whether closing removes it too. Windows then refuses to open it by name."""
    tolerant: bool = False
    """Whether errors of its removal are ignored."""
    foreign: bool = False
    """Whether another library made it."""
    binary: bool = False
    buffered: bool = True
    holder: Holder | None = None
    wraps: Resource | None = None
    """The resource whose descriptor it took over."""

    @property
    def site(self) -> Site:
        return self.created.site

    @property
    def is_directory(self) -> bool:
        return self.kind in ("TemporaryDirectory", "mkdtemp")

    @property
    def is_temporary(self) -> bool:
        return self.kind not in ("file", "holder")

    @property
    def is_a_descriptor(self) -> bool:
        """Whether it is only a number, which no collector closes."""
        return self.kind == "mkstemp" or self.arguments.callee == "os.open"

    @property
    def is_a_reader(self) -> bool:
        """Whether it is a browser or a child process, which opens its path in its own time."""
        return self.holder is not None and self.holder.reads_later

    @property
    def is_awaited(self) -> bool:
        """Whether its methods are coroutines."""
        is_a_twin = self.arguments.callee.startswith(("aiofiles.", "anyio.", "trio."))
        return is_a_twin or (self.holder is not None and self.holder.awaited)

    @property
    def outlives_its_names(self) -> bool:
        return self.holder is not None and self.holder.in_a_cycle

    @property
    def label(self) -> str:
        return self.kind if self.is_temporary else self.arguments.callee.rpartition(".")[2]


@dataclass(frozen=True)
class Handle(Value):
    """A resource's object, its own descriptor, a borrowed one, or an unnamed file's `name`."""

    tracked = True

    resource: Resource
    form: Literal["object", "descriptor", "fileno", "name"] = "object"


Form = Literal["str", "Path", "unknown"]


@dataclass(frozen=True)
class Text(Composite):
    """A string or a path, as literal pieces and the values between them."""

    pieces: tuple[str | Value, ...]
    form: Form = "str"
    joined: bool = field(default=False, compare=False)
    """Whether a path function put the first slash in, which it does not after an empty string."""

    @property
    def parts(self) -> tuple[Value, ...]:
        return tuple([piece for piece in self.pieces if isinstance(piece, Value)])


@dataclass(frozen=True)
class Items(Composite):
    """A container. A `pair` is what `mkstemp` returns, and only a `dict` has keys."""

    kind: Literal["list", "tuple", "dict", "pair"]
    values: tuple[Value, ...] = ()
    keys: tuple[Value, ...] = ()
    complete: bool = True
    """Whether it holds these values and no others, each at its index."""

    @property
    def parts(self) -> tuple[Value, ...]:
        return self.values + self.keys


@dataclass(frozen=True)
class Wrapper(Composite):
    """An object of the standard library that acts on `inner`."""

    role: Literal["closing", "file", "inner", "rows", "view", "chdir", "null", "suppress", "raises"]
    inner: Value = NONE

    @property
    def parts(self) -> tuple[Value, ...]:
        return (self.inner,)


@dataclass(frozen=True)
class Method(Composite):
    """A method of a value that is modelled, not yet called."""

    receiver: Value
    name: str

    @property
    def parts(self) -> tuple[Value, ...]:
        return (self.receiver,)


@dataclass(frozen=True)
class Deferred(Composite):
    """A call that is made later: a partial, a registered cleanup, or a context manager's body."""

    function: Value
    arguments: Arguments
    role: Literal["call", "manager", "exit"] = "call"

    @property
    def parts(self) -> tuple[Value, ...]:
        return (self.function, *self.arguments.values)


@dataclass(frozen=True)
class Function(Composite):
    """A function of the project. It has a site if it was defined in the code being run."""

    definition: Definition | None
    site: Site | None = None
    closure: Frame | None = None
    receiver: Value | None = None

    @property
    def parts(self) -> tuple[Value, ...]:
        return (self.receiver,) if self.receiver else ()


@dataclass(frozen=True)
class Class(Value):
    definition: Definition


@dataclass(eq=False)
class Instance(Value):
    """An object whose attributes the state holds. Without a class it is an `ExitStack`."""

    tracked = True

    definition: Definition | None = None
    is_entry: bool = False
    """Whether it is the `self` of the method that was started, which others keep alive."""


def resources_in(value: Value) -> set[Resource]:
    parts = (part.resource if isinstance(part, Handle) else part for part in value.walk())
    return {part for part in parts if isinstance(part, Resource)}


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def either(values: Iterable[Value]) -> Value:
    options = tuple({option: None for value in values for option in options_of(value)})
    return options[0] if len(options) == 1 else Choice(options[:MOST_OPTIONS])


def name_of(value: Value | None) -> str:
    """Give the last part of the name by which a value is known, if it has one."""
    if isinstance(value, (Symbol, Method)):
        return value.name
    if isinstance(value, Parent):
        return f"folder of {name_of(value.child) or '...'}"
    if isinstance(value, Ref):
        return value.name.rpartition(".")[2]
    if isinstance(value, (Function, Class)) and value.definition:
        return value.definition.name
    return ""


def literal(value: Value | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def origin_of(value: Value | str | None) -> Origin | None:
    """Say where a symbol comes from. Any other value has no origin."""
    return value.origin if isinstance(value, Symbol) else None


def default_of(value: Value | str) -> Value | None:
    return value.default if isinstance(value, Symbol) else None


def flag_names(flags: Value) -> set[str]:
    """Name the constants that `|` has joined."""
    if isinstance(flags, Test):
        return {name for operand in flags.operands for name in flag_names(operand)}
    options = options_of(flags)
    return {name_of(flags)} if len(options) == 1 else set().union(*map(flag_names, options))
