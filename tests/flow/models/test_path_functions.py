"""Calls that compute a path and leave the file system alone."""

import pytest

from tests.flow.harness import assert_findings
from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("os.path.join(d, 'x')", "'<d>/x'"),
        ("os.path.join(d, *a)", "'<d>/<?>'"),
        ("Path(d, 'x')", "Path('<d>/x')"),
        ("Path()", "Path('<cwd>')"),
        ("Path('~/x')", "Path('<home>/x')"),
        ("Path.home()", "Path('<home>')"),
    ],
)
def test_parts_are_joined(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("str(Path(d))", "'<d>'"),
        ("str(Path('x'))", "'x'"),
        ("str(a)", "'<a>'"),
        ("str()", "?"),
        ("os.fspath(Path(d))", "'<d>'"),
        ("os.fspath(Path('x'))", "'x'"),
        ("os.fsencode(os.path.join(a, 'x'))", "Text('<a>/x')"),
        ("os.fsencode(d)", "Text('<d>')"),
        ("os.path.abspath('x')", "'<cwd>/x'"),
        ("os.path.normpath('x')", "'x'"),
        ("os.path.normpath(a)", "a"),
        ("os.path.expanduser('~')", "'<home>'"),
        ("os.path.expanduser('~/x')", "'<home>/x'"),
    ],
)
def test_a_path_keeps_its_meaning_in_another_form(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("os.path.dirname(d + '/x')", "'<d>'"),
        ("os.path.basename(d + '/x')", "'x'"),
        ("os.path.split(d + '/x')", "('<d>', 'x')"),
        ("os.path.dirname(*a)", "?"),
        ("os.path.splitext(a)", "(?, ?)"),
    ],
)
def test_a_path_is_split(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("str(td)", "stringified td; no misuse"),
        ("os.path.join(td, 'x')", "misuse td"),
        ("os.path.abspath(t)", "misuse t"),
    ],
)
def test_an_object_is_no_path(code, effects):
    assert_effects(code, effects)


def test_the_stem_of_a_temp_path_goes_with_its_directory():
    assert_findings("""
    def f():
        with tempfile.TemporaryDirectory() as d:
            stem = os.path.splitext(d + '/x.txt')[0]
        os.listdir(stem)  # TMP301
    """)
