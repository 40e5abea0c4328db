"""What holds on every route through a function."""

import pytest

from tempsafe_lint.flow.index.scopes import binding_of, runs_code, statement_around
from tests.flow.index.probes import scope_of_f


def place(scope, name="here"):
    return scope.mentions(name)[0]


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("x = a(); here", "a()"),
        ("x: int = a(); here", "a()"),
        ("x = a(); x: int; here", None),
        ("x = a(); x = b(); here", "b()"),
        ("x = a(); here; x = b()", "a()"),
        ("x = a(); x = b(here)", "a()"),
        ("x = y = a(); here", None),
        ("x, y = a(); here", None),
        ("x = a(); x += 1; here", None),
        ("with a() as x: here", "a()"),
        ("with a() as x, here: pass", "a()"),
        ("if c: x = a()\nhere", None),
        ("x = a()\nif c: x = b()\nhere", None),
        ("x = a()\nfor i in c:\n    here\n    x = b()", None),
        ("x = a()\nfor i in c: here\nx = b()", "a()"),
        ("for i in c:\n    x = a()\n    here\n    x = b()", "a()"),
        ("x = a()\nif c:\n    here\n    x = b()", "a()"),
        ("x = a()\n[x for x in c]\nhere", "a()"),
        ("x = a()\n[here for x in c]", None),
        ("x = a()\n[x for x in here]", "a()"),
        ("x = a()\n[1 for y in here for x in y]", "a()"),
        ("with c, a() as x: pass\nhere", None),
        ("with open(c), a() as x: pass\nhere", "a()"),
        ("with c, a() as x: here", "a()"),
        ("global x\nx = a()\nhere", None),
        ("x = a()\ndef g():\n    nonlocal x\nhere", None),
        ("x = a()\n(x := b())\nhere", None),
        ("here", None),
    ],
)
def test_the_one_value_of_a_variable(body, value):
    scope = scope_of_f(body)
    binding = scope.binding_at("x", place(scope))
    calls = [scope.root.at(call) for call in scope.facts.calls]
    assert [call.text for call in calls if binding and binding_of(call) == binding] == [
        value
    ] * bool(value)


@pytest.mark.parametrize(
    ("body", "is_bound"),
    [("for x in c: here", True), ("for x in c: pass\nhere", False), ("import x\nhere", True)],
)
def test_other_bindings_that_always_come_first(body, is_bound):
    scope = scope_of_f(body)
    assert bool(scope.binding_at("x", place(scope))) == is_bound


@pytest.mark.parametrize(
    ("body", "followers"),
    [
        ("a\nhere\nb\nc", ["b", "c"]),
        ("if t:\n    here\nelif u:\n    a\nb", ["b"]),
        ("if t:\n    a\nelif u:\n    here\nb", ["b"]),
        ("with a, b: here\nc", ["b", "a", "c"]),
        ("while t: here\nb", ["while", "b"]),
        ("try: here\nexcept E: a\nelse: b\nfinally: c", ["except", "else:", "finally:"]),
        ("try: a\nexcept E: here\nexcept F: a\nelse: b\nfinally: c", ["finally:"]),
        ("try: a\nfinally: here\nb", ["b"]),
    ],
)
def test_what_may_run_after_a_statement(body, followers):
    scope = scope_of_f(body)
    found = scope.followers(statement_around(place(scope)))
    assert [site.text.split()[0].rstrip(",") for site in found] == followers


@pytest.mark.parametrize(
    ("body", "is_shared"),
    [("x = 1", False), ("x", True), ("global x; x = 1", True), ("x = 1; lambda: x", True)],
)
def test_variables_that_other_code_can_reach(body, is_shared):
    assert scope_of_f(body).is_shared("x") == is_shared


@pytest.mark.parametrize(
    ("body", "reflects"),
    [
        ("locals()", True),
        ("vars()", True),
        ("vars(a)", False),
        ("vars(a), vars()", True),
        ("dir = 1", False),
        ("model.eval()", False),
        ("sys._getframe()", True),
    ],
)
def test_reflection(body, reflects):
    assert scope_of_f(body).reflects == reflects


@pytest.mark.parametrize(
    ("above", "body", "callee"),
    [
        ("", "os.close(1)", "os.close"),
        ("", "open(1)", "open"),
        ("", "import io as i\ni.open(1)", "io.open"),
        ("", "open = 1\nopen(1)", ""),
        ("", "a[0](1)", ""),
        ("from os import *", "open(1)", ""),
        ("from x import *", "os.close(1)", "os.close"),
        ("os = other", "os.close(1)", ""),
        ("import nt as os", "os.close(1)", ""),
        ("def open(): pass", "open(1)", ""),
    ],
)
def test_what_a_call_surely_calls(above, body, callee):
    scope = scope_of_f(body, above)
    assert scope.callee(scope.root.at(scope.facts.calls[0])) == callee


@pytest.mark.parametrize(
    ("body", "runs"), [("here = [a, 1]", False), ("here = a.b", True), ("here + 1", True)]
)
def test_statements_that_may_run_code(body, runs):
    assert runs_code(statement_around(place(scope_of_f(body)))) == runs


@pytest.mark.parametrize(
    ("body", "follows"),
    [
        ("x = a()\nhere\nx", True),
        ("x = a()\nx\nhere", False),
        ("x = a()\ng = lambda: x\nhere", True),
        ("x = a()\nfor i in c:\n    x\n    here", True),
        ("x = a()\nfor i in c: x\nhere", False),
        ("for i in c:\n    x = a()\n    x\n    here", False),
        ("for i in c:\n    if i: x = a()\n    x\n    here", True),
    ],
)
def test_mentions_that_may_come_later(body, follows):
    scope = scope_of_f(body)
    binding, mention = scope.mentions("x")
    assert scope.may_follow(mention, place(scope).range, binding) == follows


def test_reads_belong_to_their_binding():
    scope = scope_of_f("x = 1\na(x)\nx = 2\nb(x)\nlambda: c(x)")
    reads = [scope.reads_of(binding) for binding in scope.bindings("x")]
    calls = [[read.parent.parent.text for read in found] for found in reads]
    assert calls == [["a(x)", "c(x)"], ["b(x)", "c(x)"]]
