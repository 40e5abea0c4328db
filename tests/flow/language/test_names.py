"""Variables, attributes and items."""

import pytest

from tests.flow.language.probes import cases, check, check_module, ends, function, outcomes, run


@cases(
    ("body", "expected"),
    {
        "a closure reads": ("x = 1\nreturn (lambda: x)()", "1"),
        "a local hides": ("x = 1\ndef h():\n    x = 2\nh()\nreturn x", "1"),
        "nonlocal": ("x = 1\ndef h():\n    nonlocal x\n    x = 2\nh()\nreturn x", "2"),
        "global": ("x = 1\ndef h():\n    global x\n    x = 2\nh()\nreturn x", "1"),
        "unpacking": ("a, [b, c] = 1, (2, 3)\nreturn c, b, a", "(3, 2, 1)"),
        "an attribute": ("o.a = 1\nreturn o.a, g.a", "(1, ?a)"),
        "an item": ("o['a'] = 1\nreturn o['a'], o['b']", "(1, ?b)"),
        "an item of a dictionary": ("x = {}\nx['a'] = 1\nreturn x", "{'a': 1}"),
        "an item of an attribute": ("o.x = {}\no.x['a'] = 1\nreturn o.x", "{'a': 1}"),
        "a list without a name": ("return [].append(1)", "None"),
        "a module's attribute": ("return os.path.join", "os.path.join"),
        "a part of a string": ("return f'a{o}'[0]", "?"),
        "a deleted name": ("x = 1\ndel x\nreturn x", "?"),
        "deleted names": ("x = y = 1\ndel (x, y)\nreturn x, y", "(?, ?)"),
        "a deleted item leaves the container": ("x = 1\ndel o[x]\nreturn x, o", "(1, ?o)"),
        "a method of a file": ("return tempfile.TemporaryFile().close", "Method"),
        "an attribute of a file": ("return tempfile.TemporaryFile().other", "?other"),
        "a method of a list": ("return [].append", "Method"),
        "a method of a stack": ("return contextlib.ExitStack().close", "Method"),
        "the class of anything": ("return o.__class__", "?__class__"),
    },
)
def test_value(body, expected):
    assert ends(body) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("self.a = 1; return self.__class__.a", "1"),
        ("self.a = 1; return C.a", "1"),
        ("C.a = 1; return self.a", "1"),
        ("Base.a = 1; return self.a", "1"),
        ("Other.a = 1; return self.a", "?a"),
        ("self.a = 1; return o.a", "?a"),
        ("return o.__class__", "?__class__"),
        ("return self.size", "3"),
        ("return C.size", "3"),
        ("return self.name", "'n'"),
        ("return self.method", "Function"),
        ("return self.Inner", "Class"),
        ("return self.short", "Function"),
    ],
)
def test_member(body, expected):
    source = f"""
        class Other: pass
        class Base: pass
        class C(Base):
            size = 3
            short = lambda self: 1
            class Inner: pass
            @property
            def name(self): return 'n'
            def method(self): pass
            def f(self, o): {body}
        """
    assert outcomes(run(source, "C.f", everything=True)) == expected


@pytest.mark.parametrize(
    "path", ["os.environ['TARGET']", "FLAGS.output"], ids=["environment", "flags"]
)
def test_where_a_value_comes_from(path):
    trace = run(function(f"return {path}", "from absl.flags import FLAGS"))
    origin = "ENVIRONMENT" if "environ" in path else "COMMAND_LINE"
    assert trace.ends[0].exit.value.origin.name == origin


@cases(
    "keeping",
    {
        "a global": "global kept; kept = d",
        "another object's attribute": "o.folder = d",
        "another object's item": "o['folder'] = d",
        "a key": "o[d] = 1",
        "a list in an attribute": "o.made = []; o.made.append(d)",
        "a list in a list": "x = [[]]; x[0].append(d)",
        "an outer function's list": "x = []; (lambda: x.append(d))()",
        "a list that was given": "o = []; o.append(d)",
        "a list that loses an item": "x = [d]; del x[0]",
        "one of several deletions": "x = [d]; del x[0], g",
    },
)
def test_others_may_remove_a_path_that_is_stored(keeping):
    check(f"d = tempfile.mkdtemp()\n{keeping}")


@pytest.mark.parametrize(
    "keeping", ["x = d", "x = []; x.append(d)", "x = {}; x['a'] = d", "del d[0]"]
)
def test_nobody_else_sees_a_local_variable(keeping):
    check(f"d = tempfile.mkdtemp()  # TMP402\n{keeping}")


@pytest.mark.parametrize(("loop", "mark"), [("while o", ""), ("for n in [1]", "  # TMP402")])
def test_a_later_turn_of_while_may_take_a_path_from_a_list(loop, mark):
    check(f"x = []\n{loop}:\n    x.append(tempfile.mkdtemp()){mark}")


@pytest.mark.parametrize(("name", "mark"), [("delete", ""), ("label", "  # TMP201")])
def test_a_file_can_be_told_not_to_delete_itself(name, mark):
    check(f"with tempfile.NamedTemporaryFile() as t:{mark}\n    t.{name} = False\n    g(t.name)")


def test_delete_is_an_ordinary_attribute_of_other_objects():
    assert ends("o.delete = False\nreturn o.delete") == "False"


@pytest.mark.parametrize(("value", "mark"), [("Store(d)", ""), ("d", "  # TMP402")])
def test_an_unknown_object_in_an_attribute_may_look_after_a_path(value, mark):
    check_module(f"""
        class C:
            def __init__(self):
                d = tempfile.mkdtemp(){mark}
                self.kept = {value}
        """)


def test_only_the_entrys_own_attribute_is_stored_for_later():
    check_module("""
        class Other:
            def __init__(self, p): self.folder = p
        class C:
            def __init__(self):
                with tempfile.TemporaryDirectory() as d:
                    self.folder = d  # TMP301
                    Other(d)
        """)


@pytest.mark.parametrize(
    ("owner", "index", "expected"),
    [
        ("numpy.memmap(d + '/a')", "1:", "Wrapper"),
        ("numpy.memmap(d + '/a')", "1", "?"),
        ("numpy.memmap(d + '/a')", "o", "?"),
        ("sqlite3.connect(d + '/a')", "1:", "?"),
        ("open(d + '/a')", "1:", "?"),
    ],
)
def test_a_slice_of_a_memory_map_is_a_view_of_it(owner, index, expected):
    assert ends(f"d = tempfile.mkdtemp()\nreturn {owner}[{index}]", "import numpy") == expected


def test_writing_into_a_memory_map_keeps_no_path():
    check(
        """
        d = tempfile.mkdtemp()  # TMP402
        with shelve.open(d + '/a') as db:
            db['folder'] = d
        """,
        "import shelve",
    )


def test_an_item_of_a_file_is_read_afresh():
    body = "db = shelve.open(tempfile.mkdtemp())\nold = db['a']\ndb['a'] = 1\n"
    assert ends(f"{body}return 1 if db['a'] == old else 2", "import shelve") == "1 | 2"
