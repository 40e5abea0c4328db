"""The values of a module's and a class's constants."""

import pytest

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.bounds import LONGEST_CONSTANT
from tempsafe_lint.flow.domain.values import Const, Origin, Symbol
from tempsafe_lint.flow.driver import constants
from tests.flow.harness import definition, index_of
from tests.flow.index.probes import parsed


def value_of_x(source):
    index = index_of(source)
    return constants.evaluate(index, index.module.assignments(None)["x"][0], None)


def test_a_long_constant_is_not_evaluated():
    assert value_of_x("x = (" + "1," * LONGEST_CONSTANT + ")") is None


def test_comments_and_layout_do_not_make_a_constant_long():
    assert value_of_x("x = (  # " + "c" * LONGEST_CONSTANT + "\n    'a'\n)") == Const("a")


@pytest.mark.parametrize("source", ["x = 1 +", "x = sys.exit()"])
def test_a_constant_without_a_value(source):
    assert value_of_x(source) is None


@pytest.mark.parametrize(
    ("expression", "rest"),
    [
        ("tempfile.mkdtemp()", ()),
        ("tempfile.TemporaryDirectory()", ()),
        ("os.path.join(tempfile.mkdtemp(), 'a')", ("/a",)),
        ("f'{tempfile.mkdtemp()}/a{tempfile.TemporaryFile()}'", ("/a",)),
        ("os.path.join(tempfile.mkdtemp(dir='/b'), 'a')", ("/a",)),
    ],
)
def test_a_resource_becomes_a_private_temp_location(expression, rest):
    value = value_of_x(f"x = {expression}")
    first, *others = paths.pieces(value)
    assert (value.tracked, first.origin, tuple(others)) == (False, Origin.PRIVATE, rest)


def test_a_deferred_call_on_a_resource_is_unknown():
    value = value_of_x("import functools\nx = functools.partial(g, tempfile.mkdtemp())")
    assert isinstance(value, Symbol) and value.origin is Origin.UNKNOWN


def test_a_class_constant_reads_only_the_members_that_it_names():
    index = index_of("y = 'module'\nclass C:\n    y = 'class'\n    z = g()\n    x = y")
    assert index.names.assigned("x", definition(index, "C")) == Const("class")
    assert "z = g()" not in parsed(index)
