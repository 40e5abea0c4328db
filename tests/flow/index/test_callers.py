"""Whether code of the module may go on after a function has returned, or has raised."""

import pytest

from tempsafe_lint.flow.index.callers import is_called, may_be_caught
from tests.flow.index.probes import scope_of_f


@pytest.mark.parametrize(
    ("above", "called"), [("", False), ("def g(): f()", True), ("table = [f]", True)]
)
def test_a_mention_counts_as_a_call(above, called):
    scope = scope_of_f("pass", above)
    assert is_called(scope.index, scope.definition) == called


@pytest.mark.parametrize(
    ("above", "body", "caught"),
    [
        ("", "here", False),
        ("", "try: here\nexcept E: pass", True),
        ("", "try: pass\nexcept E: here", False),
        ("", "try: here\nfinally: a.close()", True),
        ("", "a = open(b)\ntry: here\nfinally: a.close()", False),
        ("", "a = (here for b in c)", True),
        ("", "try: here\nfinally: report()", True),
        ("", "with open(a): here", False),
        ("", "with other(): here", True),
        ("", "with other(here): pass", False),
        ("def g():\n    f()", "here", False),
        ("def g(): run(f)", "here", True),
        ("def g():\n    try: f()\n    except E: pass", "here", True),
        ("def g(): f()\ndef h():\n    with a: g()", "here", True),
        ("def g():\n    f(); g()", "here", False),
        ("class C: x = f()", "here", True),
        ("def wrap(function): pass\n@wrap", "here", True),
        ("@imported", "here", True),
        ("def g(): yield f()\ndef h(): g()", "here", True),
    ],
)
def test_exceptions_that_the_module_may_handle(above, body, caught):
    scope = scope_of_f(body, above)
    assert may_be_caught(scope.index, scope.mentions("here")[0]) == caught
