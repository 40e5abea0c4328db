"""Calls of the module's own functions and classes."""

import pytest

from tests.flow.language.probes import (
    FAIL,
    cases,
    check,
    check_module,
    ends,
    followed,
    function,
    run,
)


@pytest.mark.parametrize(
    ("parameters", "arguments", "result", "expected"),
    [
        ("a=1", "", "a", "1"),
        ("a=1", "2", "a", "2"),
        ("a", "", "a", "?"),
        ("a=1", "**o", "a", "?"),
        ("a, *rest, b=5", "1, 2, 3", "a, rest, b", "(1, (2, 3), 5)"),
        ("*rest", "*o", "rest", "(...)"),
        ("a, **rest", "a=1, b=2", "rest", "{'b': 2}"),
    ],
)
def test_parameters(parameters, arguments, result, expected):
    assert ends(f"def h({parameters}):\n    return {result}\nreturn h({arguments})") == expected


@cases(
    ("body", "expected"),
    {
        "no return": ("def h(): pass\nreturn h()", "None"),
        "an exception": (f"{FAIL}fail()\nreturn 1", "raise ValueError"),
        "a lambda": ("return (lambda a: a)(1)", "1"),
        "a lambda in a lambda": ("return (lambda: (lambda: 1)())()", "1"),
        "a generator": ("def h():\n    yield 1\nreturn h()", "?"),
        "recursion": ("def h():\n    return [h()]\nreturn h()", "[?]"),
    },
)
def test_result(body, expected):
    assert ends(body) == expected


KINDS = """
    class C:
        def __init__(self): pass
        def plain(self, a=0): return a
        @staticmethod
        def static(a=0): return a
        @classmethod
        def shared(cls, a=0): return a
    """


@pytest.mark.parametrize(
    "call", ["C().plain(1)", "C.plain(o, 1)", "C().static(1)", "C.static(1)", "C.shared(1)"]
)
def test_the_receiver_is_the_first_argument(call):
    assert ends(f"return {call}", KINDS) == "1"


def test_helpers_are_followed_only_so_deep():
    chain = "".join(f"def h{n}(): return h{n + 1}()\n" for n in range(9))
    assert ends("return h0()", f"{chain}def h9(): return 1") == "?"


@pytest.mark.parametrize("action", ["yield p", "h(p)"])
def test_a_generator_or_a_recursive_call_is_passed_its_arguments(action):
    trace = run(function("h(tempfile.mkdtemp())", f"def h(p):\n    {action}"))
    assert [use.callee for use in trace.uses] == ["h"]
    assert trace.is_complete is (action == "yield p")


@pytest.mark.parametrize(("decorator", "mark"), [("@cache", ""), ("", "  # TMP402")])
def test_a_decorator_may_keep_the_result(decorator, mark):
    helper = f"{decorator}\ndef h():\n    x = open('a')\n    return tempfile.mkdtemp()"
    check(f"os.listdir(h()){mark}", helper)


@pytest.mark.parametrize(("call", "mark"), [("self.use()", ""), ("(lambda: 1)()", "  # TMP301")])
def test_a_stored_path_may_have_been_for_a_method_that_was_called(call, mark):
    check_module(f"""
        class C:
            def __init__(self):
                with tempfile.TemporaryDirectory() as d:
                    self.folder = d{mark}
                    {call}
            def use(self):
                print(self.folder)
        """)


INIT = "def __init__(self, p=None): self.p = p"
ENTER = "def __enter__(self): return self"
HOLDING = "def __init__(self, p=None): self.p = open(p)"
MAKING = "def __init__(self): self.p = tempfile.mkdtemp()"
TEMP = "tempfile.mkdtemp()"


@cases(
    ("base", "method", "before", "argument", "is_made"),
    {
        "given a temp path": ("", INIT, "", TEMP, True),
        "given nothing of note": ("", INIT, "", "o", False),
        "in a temp directory": ("", INIT, f"os.chdir({TEMP})", "o", True),
        "in another directory": ("", INIT, "os.chdir(g)", "o", False),
        "that makes a temp path": ("", MAKING, "", "", True),
        "without an initialiser": ("", "pass", "", TEMP, False),
        "a manager without one": ("", ENTER, f"os.chdir({TEMP})", "", True),
        "with an unknown base": ("Base", INIT, "", TEMP, False),
        "a manager with an unknown base": ("Base", ENTER, f"os.chdir({TEMP})", "", False),
        "with an unknown base, that holds a file": ("Base", HOLDING, "", TEMP, True),
    },
)
def test_an_object_is_made_if_it_can_matter(base, method, before, argument, is_made):
    trace = run(function(f"{before}\nreturn C({argument})", f"class C({base}):\n    {method}"))
    assert {type(end.exit.value).__name__ for end in trace.ends} == {
        "Instance" if is_made else "Symbol"
    }


@cases(
    ("helpers", "mark"),
    {
        "a plain class": (f"class C:\n    {INIT}", "  # TMP402"),
        "an unknown base": (f"class C(Base):\n    {HOLDING}; self.q = p", ""),
        "a decorated initialiser": (f"class C:\n    @traced\n    {INIT}", ""),
    },
)
def test_an_object_may_look_after_a_path(helpers, mark):
    check(f"d = tempfile.mkdtemp(){mark}\nC(d)", helpers)


@pytest.mark.parametrize(("name", "mark"), [("load_on_linux", ""), ("load", "  # TMP201")])
def test_a_helper_for_another_platform_rules_out_windows(name, mark):
    check(
        f"with tempfile.NamedTemporaryFile() as t:{mark}\n    {name}(t.name)",
        f"def {name}(p):\n    open(p).close()",
    )


@pytest.mark.parametrize(
    ("arguments", "origin"),
    [("*sys.argv[1:]", "COMMAND_LINE"), ("*o", "UNKNOWN"), ("sys.argv[1], *o", "UNKNOWN")],
)
def test_unpacked_arguments_may_come_from_the_command_line(arguments, origin):
    trace = run(function(f"return (lambda source, output: output)({arguments})"))
    assert trace.ends[0].exit.value.origin.name == origin


@pytest.mark.parametrize(
    ("before", "argument", "mark"), [("", "[]", "  # TMP402"), ("made = []", "made", "")]
)
def test_a_list_written_in_the_call_is_not_the_callers(before, argument, mark):
    body = f"def h(paths):\n    paths.append(d)\nd = tempfile.mkdtemp(){mark}\n"
    check(f"{body}{before}\nh({argument})")


def test_what_a_helper_has_finished_with_is_forgotten():
    body = "def h():\n    os.rmdir(tempfile.mkdtemp())\n"
    assert [len(end.statuses) for end in run(function(f"{body}h()")).ends] == [0]
    assert [len(end.statuses) for end in run(function(f"os.rmdir({TEMP})")).ends] == [1]


def test_a_helper_that_raises_gives_no_result():
    assert followed(function(f"{FAIL}fail()")) == set()


@cases(
    "body",
    {
        "a path": "def h():\n    return tempfile.mkdtemp()\nh()  # TMP402",
        "a descriptor": "def h():\n    return tempfile.mkstemp()\nos.remove(h()[1])  # TMP401",
        "not what it was given": "d = tempfile.mkdtemp()  # TMP402\n(lambda p: p)(d)",
        "not a closure's path": """
            def h():
                d = tempfile.mkdtemp()
                return lambda: shutil.rmtree(d)
            g(h())
            """,
    },
)
def test_the_caller_answers_for_what_a_helper_gives(body):
    check(body)


def test_a_method_that_returns_self_gives_nothing_away():
    check_module("""
        class C:
            def __init__(self):
                self.folder = tempfile.mkdtemp()  # TMP402
                self.show()
            def show(self):
                os.listdir(self.folder)
                return self
        """)


MANAGER = "@contextlib.contextmanager"


@cases(
    ("decorator", "value", "mark"),
    {
        "a manager yields the name": (MANAGER, "t.name", "  # TMP201"),
        "a fixture yields the name": ("@pytest.fixture", "t.name", "  # TMP201"),
        "with the object": (MANAGER, "t, t.name", ""),
        "a plain generator": ("", "t.name", ""),
    },
)
def test_a_name_that_is_yielded_alone_will_be_opened(decorator, value, mark):
    check(f"with tempfile.NamedTemporaryFile() as t:{mark}\n    yield {value}", decorator)


def test_yielding_an_ordinary_value_uses_no_path():
    assert run(function("yield o", MANAGER)).uses == []


@pytest.mark.parametrize(("decorator", "mark"), [(MANAGER, "  # TMP403"), ("@pytest.fixture", "")])
def test_only_a_managers_yield_can_raise(decorator, mark):
    check(f"d = tempfile.mkdtemp(){mark}\nyield d\nshutil.rmtree(d)", decorator)


def test_a_handler_around_a_yield_can_be_reached():
    body = f"d = {TEMP}\ntry: yield\nexcept GeneratorExit: return 1"
    assert ends(body) == "1 | None"
    assert ends(f"d = {TEMP}\nyield", strict=True) == "None"
