"""What a name means when no running function binds it."""

import pytest

from tempsafe_lint.flow.domain.values import (
    Class,
    Const,
    Function,
    Items,
    Origin,
    Ref,
    Symbol,
    options_of,
)
from tests.flow.harness import definition, index_of
from tests.flow.index.probes import index_of_everything, parsed


def resolve(source, name="x", scope=None):
    index = index_of(source)
    return index.names.resolve(name, scope and definition(index, scope))


def is_unknown(value):
    return isinstance(value, Symbol) and (value.name, value.origin) == ("x", Origin.UNKNOWN)


@pytest.mark.parametrize(
    ("source", "name", "value"),
    [
        ("x = 'a'", "x", Const("a")),
        ("y = 'a'\nx: str = y", "x", Const("a")),
        ("x = ('a',)", "x", Items("tuple", (Const("a"),))),
        ("x = ['a']", "x", Items("list", (Const("a"),), complete=False)),
        ("import shutil as x", "x", Ref("shutil")),
        ("from shutil import *", "rmtree", Ref("shutil.rmtree")),
        ("from shutil import *", "open", Ref("open")),
        ("", "raw_input", Ref("raw_input")),
        ("x = 'a'\ndef f():\n    global xs", "x", Const("a")),
        ("if a:\n    def x(a, b): pass\nelse:\n    x = os.rename", "x", Ref("os.replace")),
    ],
)
def test_known_names(source, name, value):
    assert resolve(source, name) == value


@pytest.mark.parametrize(
    "source",
    [
        "",
        "x = x",
        "x = g()",
        "x = []",
        "x = 'a'\ndef f():\n    global x\n    x = 'b'",
        "x = 'a'\nx = [" + "1, " * 1000 + "]",
        "def f():\n    import x",
        "try:\n    from m import x\nexcept ImportError:\n    def x(): pass",
        "try:\n    from m import x\nexcept E:\n    def x(): pass\nif a:\n    x = os.rename",
        "if a:\n    def x(): pass\nelse:\n    def x(): pass",
        "def x(): pass\nx = wrap(x)",
        "def x(): pass\nx = os.remove",
    ],
    ids=lambda source: source[:60],
)
def test_unknown_names(source):
    assert is_unknown(resolve(source))


def test_definitions():
    index = index_of("def f(): pass\nclass C: pass")
    assert index.names.resolve("f", None) == Function(definition(index, "f"))
    assert index.names.resolve("C", None) == Class(definition(index, "C"))


def test_a_name_assigned_on_two_branches_has_both_values():
    value = resolve("if a:\n    x = 'a'\nelse:\n    x = 'b'")
    assert options_of(value) == (Const("a"), Const("b"))


@pytest.mark.parametrize(
    ("source", "name", "origin"),
    [("", "ARGS", Origin.OPTIONS), ("x = os.environ['A']", "x", Origin.ENVIRONMENT)],
)
def test_origins(source, name, origin):
    assert resolve(source, name).origin is origin


def test_an_unknown_name_is_the_same_value_in_every_function():
    index = index_of("def f(): pass\ndef g(): pass")
    f, g = index.module.outline.definitions
    assert index.names.resolve("x", f) is index.names.resolve("x", g)


@pytest.mark.parametrize(
    ("source", "scope", "value"),
    [
        ("def f():\n    def g(): x", "f.g", Const("outer")),
        ("def f():\n    import x\n    def g(): x", "f.g", Ref("x")),
        ("def f():\n    import x\ndef g(): x", "g", Const("outer")),
        ("class C:\n    def x(self): pass\n    def g(self): x", "C.g", Const("outer")),
    ],
)
def test_scopes(source, scope, value):
    assert resolve(f"x = 'outer'\n{source}", scope=scope) == value


def test_a_variable_of_an_enclosing_function_hides_a_constant():
    assert is_unknown(resolve("x = 'outer'\ndef f(x):\n    def g(): x", scope="f.g"))


def test_a_nested_function_hides_a_constant():
    value = resolve("x = 'outer'\ndef f():\n    def x(): pass", scope="f")
    assert value.definition.dotted_name == "f.x"


def test_a_nested_function_that_is_replaced_is_not_the_modules_alias():
    source = "x = os.rename\ndef f():\n    def x(): pass\n    x = wrap(x)"
    assert is_unknown(resolve(source, scope="f"))


@pytest.mark.parametrize(
    "source",
    ["x = logging.getLogger()", "def f():\n    x = 1", "def f():\n    global y\n    y = 1"],
)
def test_what_cannot_tell_is_not_parsed(source):
    index = index_of(source + "\ndef g(): pass")
    scope = index.module.outline.definitions[0]
    assert (is_unknown(index.names.resolve("x", scope)), parsed(index)) == (True, [])


def test_with_everything_a_logger_is_parsed_too():
    index = index_of_everything("x = logging.getLogger()")
    index.names.resolve("x", None)
    assert parsed(index) == ["x = logging.getLogger()"]
