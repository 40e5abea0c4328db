"""Build values and states without interpreting any code."""

import libcst as cst

from tempsafe_lint.flow.domain import paths, values
from tempsafe_lint.flow.domain.arguments import Argument, Arguments
from tempsafe_lint.flow.domain.events import Context, Moment
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.state import Exit, State, Status
from tempsafe_lint.flow.domain.values import TEMP_ROOT, Choice, Const, Items, Resource, Symbol, Text
from tempsafe_lint.library.signatures import SIGNATURES
from tempsafe_lint.source.fragment import Site


def site():
    """A place that is equal to no other."""
    return Site(None, cst.Name("somewhere"))


HERE, THERE = site(), site()
FRAME = Frame(None, None)
OPEN, CLOSED = Status(open=True), Status(open=False)
GONE = Status(open=False, removed=THERE, removed_by="call")


def as_value(given):
    return given if isinstance(given, values.Value) else Const(given)


def argument(value, keyword=""):
    return Argument(as_value(value), site(), keyword)


def call(callee="", /, *positional, **keywords):
    given = (*map(argument, positional), *(argument(v, k) for k, v in keywords.items()))
    return Arguments(site(), given, callee, SIGNATURES.get(callee, ()))


def moment(where=HERE, calls=()):
    return Moment(where, State(), Context(), calls, (), 0)


def temp(kind="mkdtemp", parent=TEMP_ROOT, **fields):
    made = Resource(kind, moment(site()), call(), **fields)
    made.path = paths.text((parent, "/", made))
    return made


def opened(path, kind="file", callee="open", **fields):
    return Resource(kind, moment(site()), call(callee), as_value(path), **fields)


def text(*pieces, form="str"):
    """Concatenate, but never to a constant."""
    return Text(paths.pieces(paths.text(pieces)), form)


def items(*members, kind="list", **fields):
    return Items(kind, tuple(map(as_value, members)), **fields)


def choice(*options):
    return Choice(tuple(map(as_value, options)))


def condition(operator, *operands):
    return values.Test(operator, tuple(map(as_value, operands)))


def result(name, *arguments, **fields):
    """What an unknown call gives."""
    return Symbol(name, arguments=arguments, **fields)


def leaving(kind="return", value=None, cause=""):
    return Exit(kind, HERE, cause, value=as_value(value))


def state(statuses=(), variables=(), owner=FRAME, **fields):
    made = State()
    made.statuses = dict(statuses)
    for name, value in dict(variables).items():
        made.set((owner, name), as_value(value))
    for name, value in fields.items():
        setattr(made, name, value)
    return made


X, Y = Symbol("x"), Symbol("y")
DIRECTORY, OTHER = temp(), temp()
FILE = temp("NamedTemporaryFile", self_deleting=True, deletes_on_close=True, binary=True)
PLAIN = opened(text(DIRECTORY.path, "/a"))
