"""What is known of a module as a whole, and how little of it is parsed for that."""

import pytest

from tests.flow.harness import definition, index_of
from tests.flow.index.probes import names, parsed


def test_facts_are_made_once():
    index = index_of("def f(): pass")
    assert index.facts(definition(index, "f")) is index.facts(definition(index, "f"))


def test_facts_around_gives_each_definition_or_statement_once():
    index = index_of("def f(): a(x, x)\ndef g(): b()\nc(x)\n@d(x)\ndef h(): pass")
    found = index.facts_around(index.module.mentions("x"))
    assert [(where, facts.callees) for where, facts in found] == [
        (definition(index, "f"), {"a"}),
        (None, {"c"}),
    ]


@pytest.mark.parametrize(
    ("source", "binds"),
    [
        ("def f(x): pass", True),
        ("def f():\n    x = 1", True),
        ("def f():\n    for x in y: pass", True),
        ("def f():\n    g(x=1)", False),
        ("def f():\n    global x\n    x = 1", False),
    ],
)
def test_binds(source, binds):
    index = index_of(source)
    assert index.binds(definition(index, "f"), "x") is binds


@pytest.mark.parametrize("body", ["g(y)", "g(x)", "y.x = 1"])
def test_a_function_that_cannot_bind_a_name_is_not_parsed(body):
    index = index_of(f"def f():\n    {body}")
    assert (index.binds(definition(index, "f"), "x"), parsed(index)) == (False, [])


@pytest.mark.parametrize(
    ("spelled", "meant"), [("sh.rmtree", "shutil.rmtree"), ("Path", "pathlib.Path"), ("a.b", "a.b")]
)
def test_meaning(spelled, meant):
    assert index_of("import shutil as sh").meaning(spelled) == meant


@pytest.mark.parametrize(
    ("body", "is_generator", "is_parsed"),
    [("yield", True, True), ("def g(): yield", False, True), ("return", False, False)],
)
def test_is_generator(body, is_generator, is_parsed):
    index = index_of(f"def f():\n    {body}")
    assert index.is_generator(definition(index, "f")) is is_generator
    assert bool(parsed(index)) is is_parsed


@pytest.mark.parametrize(
    ("source", "name", "is_redefined"),
    [
        ("def f(): pass\nf = wrap(f)", "f", True),
        ("if a:\n    def f(): pass\nelse:\n    def f(): pass", "f", True),
        ("if a:\n    def f(): pass", "f", False),
        ("def f(): pass\ndef f(): pass", "f", False),
        ("def f(): pass\ndef f(): pass\nclass C:\n    def f(self): pass", "C.f", False),
    ],
)
def test_is_redefined(source, name, is_redefined):
    index = index_of(source)
    assert index.is_redefined(definition(index, name)) is is_redefined


@pytest.mark.parametrize(
    ("other", "callers"),
    [
        ("def g(): f(); f()", ["g"]),
        ("def g(): later(f)", ["g"]),
        ("f()", ["<module>"]),
        ("def g(o): o.f()", []),
        ("def g(): print('f()')  # f()", []),
        ("class C:\n    x = f", []),
    ],
)
def test_callers_of_a_function(other, callers):
    index = index_of(f"def f(): f()\n{other}")
    assert names(index.callers(definition(index, "f"))) == callers


@pytest.mark.parametrize(
    ("name", "other", "callers"),
    [
        ("m", "    def n(self): self.m()", ["C.n"]),
        ("m", "    def n(self):\n        def inner(): self.m()", ["C.n.inner"]),
        ("m", "class D(C):\n    def n(self): super().m()", ["D.n"]),
        ("m", "class D:\n    def n(self): self.m()", []),
        ("m", "def g(self): self.m()", []),
        ("m", "def g(): C().m()", ["g"]),
        ("m", "def g(o): o.m()", []),
        ("m", "def g(): m(C)", []),
        ("m", "o.m()", ["<module>"]),
        ("__init__", "def g(): C()", ["g"]),
        ("__init__", "def g(o): isinstance(o, C)", []),
        ("__init__", "def g(o): o.C()", []),
        ("__m", "def g(): C()", []),
        ("m__", "def g(): C()", []),
    ],
)
def test_callers_of_a_method(name, other, callers):
    index = index_of(f"class C:\n    def {name}(self): pass\n{other}")
    assert names(index.callers(definition(index, f"C.{name}"))) == callers


def test_a_modules_own_special_function_is_called_by_its_name():
    index = index_of("def __getattr__(name): pass\ndef g(): __getattr__('a')")
    assert names(index.callers(definition(index, "__getattr__"))) == ["g"]


@pytest.mark.parametrize(
    ("source", "name", "is_helper"),
    [
        ("def _f(): pass\n_f()", "_f", True),
        ("def g():\n    def f(): pass\n    f()", "g.f", True),
        ("def _f(): pass", "_f", False),
        ("def f(): pass\nf()", "f", False),
        ("class C:\n    def f(self): pass\nC().f()", "C.f", False),
    ],
)
def test_a_private_helper_has_all_its_callers_in_the_module(source, name, is_helper):
    index = index_of(source)
    assert index.is_private_helper(definition(index, name)) is is_helper
