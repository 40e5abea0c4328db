"""What a process is given, and how it ends."""

import pytest

from tests.flow.harness import trace_of
from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("os.getenv('HOME')", "'<home>'"),
        ("os.environ.get('WORK')", "WORK"),
    ],
)
def test_the_environment_is_read_by_name(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("input(d)", "shown d; no consent"),
        ("click.confirm('Sure?')", "consent"),
    ],
)
def test_a_prompt_shows_its_text_and_may_ask_for_consent(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("sys.exit(d)", "shown d; no returns"),
        ("os._exit(1)", "no returns"),
    ],
)
def test_an_exit_does_not_return(code, effects):
    assert_effects(code, effects)


def test_a_browser_may_read_any_temp_file_later():
    assert_effects("t.close()\nwebbrowser.open(a)", "path_escaped t")


@pytest.mark.parametrize(("call", "cause"), [("sys.exit(1)", "raise"), ("os._exit(1)", "end")])
def test_only_sys_exit_is_an_exception(call, cause):
    assert [end.exit.cause for end in trace_of(f"def f():\n    {call}").ends] == [cause]
