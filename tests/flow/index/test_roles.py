"""What a function is, by its decorators and its name."""

import pytest

from tempsafe_lint.flow.index import roles
from tempsafe_lint.source.syntax import callee_name
from tests.flow.harness import definition, index_of
from tests.flow.index.probes import parsed


def function_f(above, parameters="", below=""):
    index = index_of(f"{above}\ndef f({parameters}): pass\n{below}")
    return index, definition(index, "f")


@pytest.mark.parametrize(
    ("name", "is_test", "is_test_code"),
    [("test_a", True, True), ("TestA.helper", False, True), ("latest", False, False)],
)
def test_tests(name, is_test, is_test_code):
    index = index_of(
        "def test_a(): pass\ndef latest(): pass\nclass TestA:\n    def helper(s): pass"
    )
    function = definition(index, name)
    assert (roles.is_test(function), roles.is_test_code(function)) == (is_test, is_test_code)


def test_the_modules_body_has_no_role():
    assert not roles.is_test_code(None)
    assert not roles.is_wrapped(index_of(""), None)


def test_decorators_are_known_by_their_imported_names():
    index, f = function_f("from m import cached as c\n@c\n@a.b(1)\n@(lambda g: g)")
    assert roles.decorators(index, f) == {"cached", "b"}
    assert list(map(callee_name, roles.decorator_calls(index, f))) == ["b"]


@pytest.mark.parametrize(
    ("decorator", "role", "is_wrapped"),
    [
        ("", "function", False),
        ("@staticmethod", "function", False),
        ("@retry(3)", "function", True),
        ("@contextlib.contextmanager", "manager", False),
        ("@pytest.fixture(scope='module')", "fixture", True),
    ],
)
def test_role(decorator, role, is_wrapped):
    index, f = function_f(decorator)
    assert (roles.role(index, f), roles.is_wrapped(index, f)) == (role, is_wrapped)


@pytest.mark.parametrize(
    ("above", "parameters", "below", "is_command"),
    [
        ("@click.command()", "", "", True),
        ("from typer import Option", "out=Option('a')", "", True),
        ("import typer", "", "typer.run(f)", True),
        ("import fire", "", "def main(): fire.Fire(f)", True),
        ("import typer", "out=default()", "run(f)", False),
        ("import typer", "", "def main():\n    f()\n    typer.run(g)", False),
    ],
)
def test_is_command(above, parameters, below, is_command):
    assert roles.is_command(*function_f(above, parameters, below)) is is_command


def test_without_typer_or_fire_nothing_is_parsed_to_find_commands():
    index, f = function_f("", below="run(f)")
    assert (roles.is_command(index, f), parsed(index)) == (False, [])
