"""Which values tell paths apart, and what is read from a value."""

import pytest

from tempsafe_lint.flow.domain import values
from tempsafe_lint.flow.domain.bounds import MOST_OPTIONS
from tempsafe_lint.flow.domain.imported import imported
from tempsafe_lint.flow.domain.values import (
    TEMP_SETTING,
    Class,
    Const,
    Deferred,
    Function,
    Handle,
    Method,
    Origin,
    Parent,
    Ref,
    Symbol,
    Wrapper,
)
from tempsafe_lint.library.rows import Holder
from tempsafe_lint.source.outline import Definition
from tests.flow.domain.samples import DIRECTORY, FILE, PLAIN, X, Y, call, items, opened, text

HELPER = Definition("helper", False, 0, 0, None)


@pytest.mark.parametrize(
    "around",
    [
        items,
        lambda part: items(1, kind="dict", keys=(part,)),
        lambda part: text("a", part),
        lambda part: Wrapper("file", part),
        lambda part: Method(part, "close"),
        lambda part: Deferred(Y, call("", part)),
        lambda part: Function(HELPER, receiver=part),
    ],
)
def test_a_composite_is_tracked_if_a_part_is(around):
    assert around(Handle(FILE)).tracked
    assert not around(X).tracked


def test_resources_are_found_at_any_depth():
    assert values.resources_in(items(X, items(Handle(FILE)), DIRECTORY.path)) == {FILE, DIRECTORY}


def test_either_flattens_and_drops_repeats():
    assert values.either([X, X]) is X
    assert values.either([values.either([X, Y]), Y, Const(1)]).options == (X, Y, Const(1))


def test_a_choice_has_a_bounded_number_of_options():
    assert len(values.either(map(Const, range(100))).options) == MOST_OPTIONS


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (X, "x"),
        (Method(X, "close"), "close"),
        (Parent(X), "folder of x"),
        (Parent(Const(1)), "folder of ..."),
        (Ref("os.path.join"), "join"),
        (Function(HELPER), "helper"),
        (Class(HELPER), "helper"),
        (Function(None), ""),
        (Const("a"), ""),
        (None, ""),
    ],
)
def test_name_of(value, name):
    assert values.name_of(value) == name


def test_only_a_string_constant_is_a_literal():
    assert list(map(values.literal, [Const("a"), Const(1), X, None])) == ["a", None, None, None]


def test_only_a_symbol_has_an_origin_and_a_default():
    option = Symbol("force", Origin.COMMAND_LINE, default=Y)
    assert (values.origin_of(option), values.default_of(option)) == (Origin.COMMAND_LINE, Y)
    assert (values.origin_of("a"), values.default_of(Const(1))) == (None, None)


def test_a_resource_is_labelled_by_its_kind_or_by_the_call_that_opened_it():
    assert DIRECTORY.label == "mkdtemp"
    assert opened(X, "holder", "sqlite3.connect").label == "connect"


def test_only_a_holder_in_a_cycle_outlives_its_names():
    assert opened(X, "holder", holder=Holder("a", in_a_cycle=True)).outlives_its_names
    assert not opened(X, "holder", holder=Holder("a")).outlives_its_names
    assert not PLAIN.outlives_its_names


@pytest.mark.parametrize(
    ("dotted", "value"),
    [("os.sep", Const("/")), ("tempfile.tempdir", TEMP_SETTING), ("a.b", Ref("a.b"))],
)
def test_imported_names(dotted, value):
    assert imported(dotted) == value
