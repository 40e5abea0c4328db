"""What a function's words tell before it is parsed."""

from textwrap import indent

import pytest

from tempsafe_lint.flow.domain.bounds import DEEPEST_CALLS
from tempsafe_lint.flow.index.relevance import Effect
from tempsafe_lint.library.rows import Holder, ProjectLibrary
from tests.flow.harness import definition, index_of
from tests.flow.index.probes import index_of_everything, names, parsed

TRIGGER = "def elsewhere(): tempfile.mkdtemp()\n"


def function_f(body, above=""):
    index = index_of(f"{above}\ndef f(p):\n{indent(body, '    ')}")
    return index, definition(index, "f")


@pytest.mark.parametrize(
    ("effect", "with_it", "without_it"),
    [
        (Effect.HOLDS, "s = open(p)", "with open(p) as s: pass"),
        (Effect.HOLDS, "sqlite3.connect(p)", "g(p.connect)"),
        (Effect.MOVES, "os.rename(p, q)", "g(p)"),
        (Effect.MOVES, "os.replace(p, q)", "p.replace('a', 'b')"),
        (Effect.CHANGES_DIRECTORY, "os.chdir(p)", "print('chdir')"),
        (Effect.REMOVES_TREES, "shutil.rmtree(p)", "tempfile.mkdtemp()"),
        (Effect.LOOKS, "os.listdir(p)", "g(p)"),
        (Effect.STOPS, "raise p", "return p"),
        (Effect.TRIGGERED, "tempfile.mkdtemp()", "g()  # tempfile.mkdtemp()"),
        (Effect.GIVES_A_RESOURCE, "return tempfile.mkdtemp()", "tempfile.mkdtemp()"),
        (Effect.GIVES_THE_PLATFORM, "return os.name == 'nt'", "return p.name"),
        (Effect.GIVES_A_PATH, "return p / 'a'", "print(p / 'a')"),
        (Effect.GIVES_ANYTHING, "self.a = p", "return"),
    ],
)
def test_own_effects(effect, with_it, without_it):
    for body, expected in ((with_it, True), (without_it, False)):
        index, f = function_f(body)
        assert (index.relevance.may(f, effect), parsed(index)) == (expected, [])


@pytest.mark.parametrize(
    ("above", "body", "holds"),
    [
        ("from sqlite3 import connect as attach", "attach(p)", True),
        ("from sqlite3 import complete_statement as check", "check(p)", False),
        ("import onnxruntime", "onnxruntime.InferenceSession(p)", True),
        ("", "mine.InferenceSession(p)", False),
    ],
)
def test_openers_are_those_that_the_module_imports(above, body, holds):
    index, f = function_f(body, above)
    assert index.relevance.may(f, Effect.HOLDS) is holds


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("from os import chdir as go\ndef f(p): go(p)", "f", True),
        ("def g(p): os.chdir(p)\ndef f(p): g(p)", "f", True),
        ("class C:\n    def __enter__(s): os.chdir(s.p)\ndef f(): C()", "f", True),
        ("class C:\n    def go(s): os.chdir(s.p)\ndef f(): C()", "f", False),
        ("def g():\n    def __init__(): os.chdir(p)\ndef f(): h()", "f", False),
        ("class B:\n    def g(s): os.chdir(s.p)\nclass C(B):\n    def f(s): s.g()", "C.f", True),
    ],
)
def test_effects_pass_to_callers(source, name, expected):
    index = index_of(source)
    assert index.relevance.may(definition(index, name), Effect.CHANGES_DIRECTORY) is expected


@pytest.mark.parametrize(("body", "gives"), [("return make()", True), ("make()", False)])
def test_a_resource_passes_only_to_a_caller_that_gives_something(body, gives):
    index, f = function_f(body, "def make(): return tempfile.mkdtemp()")
    assert index.relevance.may(f, Effect.GIVES_A_RESOURCE) is gives


def test_a_projects_own_holder_needs_no_import():
    index = index_of("def f(p): Store(p)", library=ProjectLibrary(holders=(Holder("Store"),)))
    assert index.relevance.may(definition(index, "f"), Effect.HOLDS)


def test_effects_reach_as_far_as_calls_are_followed():
    chain = "".join(f"def h{n + 1}(): h{n}()\n" for n in range(DEEPEST_CALLS))
    index = index_of(f"def h0(): os.chdir(p)\n{chain}")
    may = [
        index.relevance.may(h, Effect.CHANGES_DIRECTORY) for h in index.module.outline.definitions
    ]
    assert may == [True] * DEEPEST_CALLS + [False]


@pytest.mark.parametrize("gives", [True, False])
@pytest.mark.parametrize("removes", [True, False])
def test_what_a_run_has_shown_narrows_the_effects_of_callers(gives, removes):
    index, f = function_f("return g(p)", "def g(p): return shutil.rmtree(p)")
    relevance = index.relevance
    assert relevance.may(f, Effect.GIVES_A_RESOURCE) and relevance.may(f, Effect.REMOVES_TREES)
    relevance.observe(definition(index, "g"), gives_a_resource=gives, removes_trees=removes)
    assert relevance.may(f, Effect.GIVES_A_RESOURCE) is gives
    assert relevance.may(f, Effect.REMOVES_TREES) is removes


@pytest.mark.parametrize(
    ("source", "order"),
    [
        ("def a(): b()\ndef b(): c()\ndef c(): pass", "c b a"),
        ("def a(): b()\ndef b(): a()", "b a"),
        ("def a(): pass\ndef b(): pass", "a b"),
        ("class A:\n    x = b\ndef b(): pass", "A b"),
    ],
)
def test_callees_first(source, order):
    index = index_of(source)
    assert names(index.relevance.callees_first(index.module.outline.definitions)) == order.split()


@pytest.mark.parametrize(
    ("body", "may"),
    [
        ("s = open(p)\nos.remove(p)", True),
        ("with open(p):\n    os.remove(p)", True),
        ("with logging.FileHandler(p):\n    pass\nos.remove(p)", True),
        ("with open(p):\n    pass\nos.remove(p)", False),
        ("os.remove(p)\ns = open(p)", False),
        ("g(p)\nos.remove(p)", False),
        ("s = open(p)", False),
    ],
)
def test_may_remove_what_it_holds(body, may):
    index, f = function_f(body, TRIGGER)
    assert index.relevance.may_remove_what_it_holds(f) is may
    assert index.relevance.removes_files([f]) is may


def test_the_removal_of_a_file_that_is_held_needs_no_other_trigger():
    index, f = function_f("s = open(p)\nos.remove(p)")
    assert index.relevance.may_remove_what_it_holds(f)


def test_files_are_followed_in_the_modules_body_and_beside_a_tree_removal():
    index, f = function_f("shutil.rmtree(p)")
    assert index.relevance.removes_files([f])
    assert index.relevance.removes_files([None])


def test_with_everything_files_are_followed_in_every_function():
    index = index_of_everything("def f(): pass")
    assert index.relevance.removes_files([definition(index, "f")])
