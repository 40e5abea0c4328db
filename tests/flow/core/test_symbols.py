"""Where unknown values are taken to come from."""

import pytest

from tempsafe_lint.flow.core import symbols
from tempsafe_lint.flow.domain.values import FALSE, HOME, Const, Instance, Origin, Ref, Symbol
from tests.flow.core.machines import machine
from tests.flow.domain.samples import DIRECTORY, HERE, OTHER, X, argument, call, text

D = DIRECTORY.path


@pytest.mark.parametrize(
    ("owner", "name", "key", "origin"),
    [
        ("UNKNOWN", "out", None, "UNKNOWN"),
        ("UNKNOWN", "args", None, "UNKNOWN"),
        ("PARAMETER", "out", None, "SETTING"),
        ("PARAMETER", "", 0, "SETTING"),
        ("PARAMETER", "_args", None, "OPTIONS"),
        ("PARAMETER", "__dict__", None, "SETTING"),
        ("PARAMETER", "tmp_path", None, "PRIVATE"),
        ("PRIVATE", "name", None, "PRIVATE"),
        ("OPTIONS", "out", None, "COMMAND_LINE"),
        ("OPTIONS", "out", "out", "COMMAND_LINE"),
        ("OPTIONS", "tmpdir", None, "COMMAND_LINE"),
        ("OPTIONS", "", 0, "UNKNOWN"),
        ("OPTIONS", "__dict__", None, "OPTIONS"),
        ("COMMAND_LINE", "", 1, "COMMAND_LINE"),
        ("COMMAND_LINE", "stem", None, "UNKNOWN"),
    ],
)
def test_the_origin_of_an_attribute_or_item(m, owner, name, key, origin):
    assert symbols.derived(m, Symbol("o", Origin[owner]), name, key).origin.name == origin


def test_an_instances_attribute_is_a_setting_and_a_modules_is_not(m):
    assert symbols.derived(m, Instance(), "out").origin is Origin.SETTING
    assert symbols.derived(m, Ref("a"), "out").origin is Origin.UNKNOWN


def test_the_same_item_is_the_same_symbol_and_has_its_owners_name(m):
    first = symbols.derived(m, X, "", 0)
    assert first is symbols.derived(m, X, "", 0) is not symbols.derived(m, X, "", 1)
    assert (first.name, first.base) == ("x", X)


def test_only_an_option_has_the_declared_default():
    m = machine("p.add_argument('--force', action='store_true')\nshutil.rmtree(p.parse_args().out)")
    assert symbols.derived(m, Symbol("args", Origin.OPTIONS), "force").default == FALSE
    assert symbols.derived(m, X, "force").default is None


def test_environment_variables(m):
    out = symbols.environment(m, Const("OUT"), X, HERE)
    assert (out.name, out.origin, out.default) == ("OUT", Origin.ENVIRONMENT, X)
    assert symbols.environment(m, Const("OUT"), X, HERE) is out
    assert symbols.environment(m, Const("HOME"), None, HERE) == text(HOME)


@pytest.mark.parametrize(
    ("name", "receiver", "given", "origin"),
    [
        ("get_temp_dir", None, X, "PRIVATE"),
        ("mkdtemp", X, X, "PRIVATE"),
        ("join", Symbol("tmpdir", Origin.PRIVATE), X, "PRIVATE"),
        ("new_uuid", None, X, "UNIQUE"),
        ("digest", None, D, "UNIQUE"),
        ("digest", Symbol("now", Origin.UNIQUE), X, "UNIQUE"),
        ("digest", X, X, "UNKNOWN"),
    ],
)
def test_the_origin_of_a_result(m, name, receiver, given, origin):
    assert symbols.result(m, name, receiver, call(name, given)).origin.name == origin


def test_a_call_has_one_result_for_each_temp_path_that_it_is_given(m):
    one = call("g")

    def given(value):
        return symbols.result(m, "g", None, one._replace(given=(argument(value),)))

    assert given(X) is given(Const(1))
    assert given(D) is not given(OTHER.path)


@pytest.mark.parametrize(
    ("name", "given", "keeps"),
    [
        ("_Job", argument(D), True),
        ("download", argument(D), True),
        ("train", argument(D, "output_dir"), True),
        ("train", argument(D)._replace(site=DIRECTORY.arguments.site), True),
        ("train", argument(D), False),
        ("train", argument(text(D, "/a")), False),
        ("train", argument(X, "output_dir"), False),
    ],
)
def test_which_results_keep_a_path(m, name, given, keeps):
    assert symbols.result(m, name, None, call()._replace(given=(given,))).keeps_paths is keeps
