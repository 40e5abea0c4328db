"""What one definition binds, stores and calls."""

from textwrap import indent

import pytest

from tempsafe_lint.source.syntax import callee_name, dotted_name
from tests.flow.harness import definition, index_of


def facts_of(body, parameters=""):
    index = index_of(f"def f({parameters}):\n{indent(body, '    ')}\n")
    return index.facts(definition(index, "f"))


@pytest.mark.parametrize(
    ("body", "bound"),
    [
        ("a, (b, *c) = g()", "a b c"),
        ("for a in b: pass", "a"),
        ("with g() as a: pass", "a"),
        ("try: pass\nexcept E as a: pass", "a"),
        ("import a.b, c as d", "a d"),
        ("del a", "a"),
        ("a.b = c[d] = 1", ""),
        ("def g():\n    a = 1", "g"),
    ],
)
def test_bindings_are_the_names_of_its_own_scope(body, bound):
    assert set(facts_of(body, "p").bindings) == {"p", *bound.split()}


def test_outer_names_are_those_declared_global_or_nonlocal():
    assert facts_of("global a\nnonlocal b\ndef g():\n    global c").outer_names == {"a", "b"}


def test_names_leave_out_attributes_and_keywords():
    assert facts_of("a.b(c=d)").names - {"f"} == {"a", "d"}


def test_stores_give_each_attribute_with_its_values():
    stores = facts_of("a = b\nself.x = c\ndel self.x\ndef g():\n    other.y = d").stores
    values = {name: [s.value and dotted_name(s.value) for s in at] for name, at in stores.items()}
    assert values == {"x": ["c", None], "y": ["d"]}


def test_callees_are_the_last_names_called():
    assert facts_of("a.b(c(), d)").callees == {"b", "c"}


@pytest.mark.parametrize(
    ("body", "yields"),
    [("yield", True), ("a = yield from b", True), ("def g():\n    yield", False)],
)
def test_only_its_own_yield_counts(body, yields):
    assert facts_of(body).yields is yields


@pytest.mark.parametrize(
    ("body", "is_abstract"),
    [
        ("raise NotImplementedError", True),
        ("raise NotImplementedError('f')", True),
        ("'Documented.'\nraise NotImplementedError", True),
        ("raise ValueError", False),
        ("g()\nraise NotImplementedError", False),
        ("if a:\n    raise NotImplementedError", False),
        ("a = 'text'\nraise NotImplementedError", False),
    ],
)
def test_an_abstract_function_starts_by_raising_not_implemented(body, is_abstract):
    assert facts_of(body, "self").is_abstract is is_abstract


@pytest.mark.parametrize(
    ("body", "members"),
    [
        ("self.out.write(self.other.read())", {"write"}),
        ("g(self.out)", {""}),
        ("self.out = g()", set()),
    ],
)
def test_members_used(body, members):
    assert facts_of(body).members_used("out") == members


@pytest.mark.parametrize(
    ("body", "dead"),
    [
        ("here(a, b)\ng(b)", "a"),
        ("g(a, b)\nhere()", "a b"),
        ("for x in y:\n    g(b)\n    here(a, b)", ""),
        ("g(a)\nfor x in y:\n    g(b)\n    here()", "a"),
        ("g(a)\nwhile y:\n    g(b)\n    here()", "a"),
        ("for x in y:\n    g(a, b)\nhere()", "a b"),
        ("g(a)\nk = lambda: b\nhere()", "a"),
        ("g(a)\nk = (b for x in y)\nhere()", "a"),
        ("global b\nhere(a, b)", "a"),
    ],
)
def test_a_variable_is_dead_when_no_later_code_mentions_it(body, dead):
    facts = facts_of(body)
    here = next(call for call in facts.calls if callee_name(call) == "here")
    assert facts.dead_after(here, "ab") == set(dead.split())
