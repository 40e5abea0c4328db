"""A dotted name chooses the row or the model of a call."""

import pytest

from tempsafe_lint.flow.domain.values import Origin
from tempsafe_lint.library.rows import Deleter, ProjectLibrary
from tests.flow.models.probe import assert_effects, origin_of

OWN_ROWS = ProjectLibrary(
    deleters=(Deleter("lib.zap", argument=1),),
    cleanup_registrars=("lib.keep",),
    leaves_path_alone=("lib.look",),
)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.keep(d)", "path_escaped d"),
        ("lib.look(d)", "no pass"),
        ("lib.other(d)", "pass <d>; no path_escaped"),
        ("lib.zap(a, d, ignore_errors=True)", "remove <d>"),
    ],
)
def test_the_rows_of_a_project_are_followed(code, effects):
    assert_effects(code, effects, library=OWN_ROWS)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("shutil.rmtree(d)", "rmtree <d>"),
        ("shutil.rmtree(d, ignore_errors=False)", "rmtree <d>"),
        ("shutil.rmtree(d, True)", "rmtree <d> quietly"),
        ("shutil.rmtree(d, onexc=a)", "rmtree <d> quietly"),
        ("os.remove(*[t.name, *a])", "no remove; path_escaped t"),
    ],
)
def test_a_deleter_removes_its_path(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("os.fork()", "returns; no windows"),
        ("os.getuid()", "returns; no windows"),
        ("os.getpid()", "windows"),
    ],
)
def test_a_posix_call_rules_windows_out(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.open(d + '/x')", "holder <d>/x"),
        ("lib.load(d + '/x')", "no holder"),
        ("lib.open(a)\nshutil.rmtree(a)", "no holder"),
        ("click.open(d + '/x')", "no holder"),
    ],
)
def test_any_open_holds_a_temp_path_when_strict(code, effects):
    assert_effects(code, effects, strict=True)


def test_an_unknown_open_holds_nothing_by_default():
    assert_effects("lib.open(d + '/x')", "no holder")


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("len(d)", "no pass; no path_escaped"),
        ("os.path.getmtime(d)", "no pass"),
        ("map(a, [d])", "path_escaped d"),
        ("unittest.mock.Mock(k=d)", "path_escaped d"),
    ],
)
def test_some_calls_never_open_a_path(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "origin"),
    [
        ("import secrets\nsecrets.choice(a)", Origin.UNIQUE),
        ("glob.glob(d)", Origin.PRIVATE),
        ("glob.glob(a)", Origin.UNKNOWN),
        ("len([d])", Origin.UNKNOWN),
    ],
)
def test_some_results_are_unique_or_private(code, origin):
    assert origin_of(code) is origin
