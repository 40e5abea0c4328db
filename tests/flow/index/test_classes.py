"""A class's bases, methods and attributes."""

import pytest

from tempsafe_lint.flow.domain.values import Class, Const, Function
from tempsafe_lint.source.syntax import dotted_name
from tests.flow.harness import definition, index_of
from tests.flow.index.probes import names, parsed


def class_c(source):
    index = index_of(source)
    return index, definition(index, "C")


def with_methods(**bodies):
    methods = (f"    def {name}(self):\n        {body}\n" for name, body in bodies.items())
    return "class C:\n" + "".join(methods)


@pytest.mark.parametrize(
    ("header", "bases"),
    [("", []), ("(object)", []), ("(A, m.B)", ["A", "m.B"]), ("(A, metaclass=M)", ["A"])],
)
def test_bases(header, bases):
    index, c = class_c(f"class C{header}:\n    pass")
    assert index.classes.bases(c) == bases


@pytest.mark.parametrize(
    ("source", "lineage"),
    [
        ("class C(Imported): pass", "C"),
        ("class A: pass\nclass B(A): pass\nclass C(B): pass", "C B A"),
        ("class A: pass\nclass B(A): pass\nclass C(B, A): pass", "C B A"),
        ("def A(): pass\nclass C(A): pass", "C"),
        ("from m import A\nclass C(A): pass\nclass A: pass", "C"),
    ],
)
def test_lineage_lists_the_bases_defined_above_once_each(source, lineage):
    index, c = class_c(source)
    assert names(index.classes.lineage(c)) == lineage.split()


@pytest.mark.parametrize(
    ("base", "is_plain"), [("", True), ("abc.ABC", True), ("threading.Thread", False)]
)
def test_a_plain_class_inherits_no_unknown_behaviour(base, is_plain):
    index, c = class_c(f"class B({base}): pass\nclass C(B): pass")
    assert index.classes.is_plain(c) is is_plain


FAMILY = """
    class B:
        def __init__(self): pass
        def run(self): pass
    class C(B):
        class Inner: pass
        def run(self): pass
        def setUp(self): pass
"""


def test_methods_are_inherited_and_overridden():
    index, c = class_c(FAMILY)
    assert names(index.classes.methods(c).values()) == ["B.__init__", "C.run", "C.setUp"]
    assert names(index.classes.initialisers(c)) == ["B.__init__", "C.setUp"]
    assert index.classes.method(c, "run", inherited=True) is definition(index, "B.run")


def test_a_nested_class_is_a_member_but_no_method():
    index, c = class_c(FAMILY)
    assert index.classes.method(c, "Inner") is None
    assert index.classes.member(c, "Inner") == Class(definition(index, "C.Inner"))
    assert index.classes.member(c, "run") == Function(definition(index, "C.run"))


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("x = 'a'", Const("a")),
        ("y = 'a'", Const("base")),
        ("y = 'a'\n    x = y", Const("a")),
        ("x = None", None),
        ("x = False", None),
        ("x = 'a'\n    def m(self): self.x = g()", None),
    ],
)
def test_a_member_is_known_unless_it_is_there_to_be_replaced(body, value):
    index, c = class_c(f"class B:\n    x = 'base'\nclass C(B):\n    {body}")
    assert index.classes.member(c, "x") == value


@pytest.mark.parametrize(
    ("body", "stores"),
    [
        ("self.x = a", True),
        ("self.y, self.x = a", True),
        ("with a as self.x: pass", True),
        ("def inner(): self.x = a", True),
        ("self.x: int", False),
        ("for a in self.x: pass", False),
    ],
)
def test_storers_assign_the_attribute(body, stores):
    index, c = class_c(with_methods(m=body))
    assert names(index.classes.storers(c, "x")) == ["C.m"] * stores
    assert not any(index.classes.storers(c, "x", but=[definition(index, "C.m")]))


@pytest.mark.parametrize("body", ["g(self.x)", "x = 1"])
def test_a_method_that_cannot_store_is_not_parsed(body):
    index, c = class_c(with_methods(m=body))
    assert (list(index.classes.storers(c, "x")), parsed(index)) == ([], [])


def test_a_store_in_the_class_body_is_no_methods():
    index, c = class_c("class C:\n    other.x = 1")
    assert not list(index.classes.storers(c, "x"))


def test_stored_values_leave_out_deletions():
    index, c = class_c(with_methods(m="self.x = a; del self.x", n="self.x = b"))
    assert list(map(dotted_name, index.classes.stored_values(c, "x"))) == ["a", "b"]


@pytest.mark.parametrize(
    ("methods", "closes"),
    [
        ({"m": "self.x.close()"}, True),
        ({"m": "later(self.x.dispose)"}, True),
        ({"m": "self.x = None"}, True),
        ({"m": "del self.x"}, True),
        ({"m": "x = None"}, False),
        ({"__del__": "self.x.close()"}, False),
        ({"known": "self.x.close()"}, False),
    ],
)
def test_may_close(methods, closes):
    index, c = class_c(with_methods(**methods))
    assert index.classes.may_close(c, but=[c.children.get("known")]) is closes


@pytest.mark.parametrize(
    ("methods", "flushes"),
    [
        ({"m": "self.x.flush()"}, True),
        ({"m": "g(self.x)"}, True),
        ({"m": "self.x.write(self.x.name)"}, False),
        ({"known": "self.x.flush()"}, False),
    ],
)
def test_may_flush(methods, flushes):
    index, c = class_c(with_methods(**methods))
    assert index.classes.may_flush(c, "x", but=[c.children.get("known")]) is flushes


def test_a_method_without_the_words_is_not_parsed():
    index, c = class_c(with_methods(m="g(self.y)"))
    assert not index.classes.may_close(c, but=[])
    assert not index.classes.may_flush(c, "x", but=[])
    assert not parsed(index)


OWN_X = "    def __init__(self): self.x = g()\n"


@pytest.mark.parametrize(
    ("other", "is_released"),
    [
        ("def f(c): c.x.close()", True),
        ("def f(c): shutil.rmtree(c.x)", True),
        ("def f(c): return c.x", True),
        ("def f(c): del c.x", True),
        ("def f(c):\n    with contextlib.closing(c.y), cleanup(c.x): pass", True),
        ("C().x.close()", True),
        ("class Mixin:\n    def m(self): self.x.close()", True),
        (f"class Sub(C):\n{OWN_X}    def m(self): self.x.close()", True),
        (f"class Other:\n{OWN_X}    def m(self, c): c.x.close()", True),
        ("def f(self): self.x.close()", True),
        (f"class Other:\n{OWN_X}    def m(self): self.x.close()", False),
        ("def f(c): print(c.x)", False),
        ("def f(c):\n    print(c.x)\n    c.y.close()", False),
        ("def f(x): x.close()", False),
        ("    def m(self): self.x.close()", False),
    ],
)
def test_is_released_outside(other, is_released):
    index, c = class_c(f"class C:\n{OWN_X}{other}")
    assert index.classes.is_released_outside(c, "x") is is_released


@pytest.mark.parametrize(("last", "touches"), [("g(self.x)", True), ("self.a(self.y)", False)])
def test_may_touch_follows_calls_of_other_methods(last, touches):
    index, c = class_c(with_methods(a="self.b()", b=last, unrelated="g(self.x)"))
    assert index.classes.may_touch(c.children["a"], ["x"]) is touches
