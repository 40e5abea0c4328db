"""What is called, and with which arguments."""

import pytest

from tests.flow.language.probes import (
    cases,
    check,
    check_module,
    ends,
    followed,
    function,
    outcomes,
    run,
)

PAIR = "def pair(a=0, b=0):\n    return a, b\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("1, 2", "(1, 2)"),
        ("b=2", "(0, 2)"),
        ("[1, 2]", "([1, 2], 0)"),
        ("*[1, 2]", "(1, 2)"),
        ("**{'b': 2}", "(0, 2)"),
        ("*o", "(?, ?)"),
        ("*[*o, 2]", "(?, ?)"),
    ],
)
def test_arguments(arguments, expected):
    assert ends(f"{PAIR}return pair({arguments})") == expected


@cases(
    ("body", "expected"),
    {
        "either function": ("h = g\nh = (lambda: 1) if o else (lambda: 2)\nreturn h()", "1 | 2"),
        "None is never called": ("h = (lambda: 1) if o else None\nreturn h()", "1"),
        "a partial": (f"import functools\n{PAIR}return functools.partial(pair, 1)(2)", "(1, 2)"),
        "a method that was looked up before": ("get = {'a': 1}.get\nreturn get('a')", "1"),
        "a function in an attribute": ("o.h = lambda: 1\nreturn o.h()", "1"),
        "a method of merged lists": ("x = [1] if o else [1, 2]\nreturn x.copy()", "[1, 2, ...]"),
        "a method of merged strings": ("x = 'a' if o else 'b'\nreturn x.copy()", "?copy"),
        "a constant": ("h = None\nreturn h()", "?"),
        "a method of a call's result": ("return g().h()", "?h"),
    },
)
def test_callee(body, expected):
    assert ends(body) == expected


@pytest.mark.parametrize("mode", ["'w'", "mode='w'"])
def test_a_methods_argument_is_found_by_position_or_by_name(mode):
    trace = run(function(f"Path(o).open({mode})"))
    assert [use.access for use in trace.uses] == ["write"]


def test_a_method_of_an_unknown_path_may_be_looked_up_first():
    trace = run(function("remove = o.unlink\nremove()"))
    assert len(trace.removals) == 1


@pytest.mark.parametrize("callee", ["o.unlink(1)", "unlink"])
def test_what_only_shares_a_name_with_a_method_is_not_that_method(callee):
    assert run(function(f"h = {callee}\nh()")).removals == []


def test_an_object_that_is_called_keeps_its_owner():
    trace = run("class C:\n    def f(self):\n        return self.make()", "C.f")
    assert trace.ends[0].exit.value.base.definition.name == "C"


def test_cleanup_is_no_method_of_a_string():
    check("d = tempfile.mkdtemp()\nd.cleanup()  # TMP305\nshutil.rmtree(d)")


def test_other_methods_of_a_string_are_not_misuses():
    check("d = tempfile.mkdtemp()\ng(d.strip())\nshutil.rmtree(d)")


@cases(
    ("body", "everything", "expected"),
    {
        "with nothing to show": ("log.info([h()])", False, set()),
        "for a call that may make something": ("log.info(h())", False, {"h"}),
        "when nothing is skipped": ("log.info([h()])", True, {"h"}),
        "with a temp path about": ("d = tempfile.mkdtemp()\nlog.info([h()])", False, {"h"}),
        "in any other call": ("log.send([h()])", False, {"h"}),
    },
)
def test_a_log_message_is_evaluated_only_if_it_can_matter(body, everything, expected):
    assert followed(function(f"h = lambda: 1\n{body}"), everything=everything) == expected


@pytest.mark.parametrize(("method", "mark"), [("assertFalse", ""), ("assertTrue", "  # TMP402")])
def test_asserting_that_a_path_is_gone_is_believed(method, mark):
    check(f"d = tempfile.mkdtemp(){mark}\no.{method}(os.path.exists(d))")


@cases(
    "source",
    {
        "a base in the module is run": """
            class Base:
                def load(self, path):
                    open(path).close()
            class C(Base):
                def load(self):
                    d = tempfile.mkdtemp()  # TMP402
                    super().load(d + '/a')
            """,
        "an unknown base may keep a path": """
            class C(Base):
                def load(self):
                    super().load(tempfile.mkdtemp())
            """,
        "any other result does not": """
            def f(g):
                d = tempfile.mkdtemp()  # TMP402
                g().load(d)
            """,
        "outside a class there is no base": """
            def f():
                super().load(tempfile.mkdtemp())
            super().load(tempfile.mkdtemp())
            """,
        "a function has no object for the base to close": """
            def f():
                super().close(tempfile.mkdtemp())
            """,
    },
)
def test_super(source):
    check_module(source)


@pytest.mark.parametrize(("method", "mark"), [("close", ""), ("reset", "  # TMP402")])
def test_an_unknown_base_may_release_what_the_object_has(method, mark):
    check_module(f"""
        class C(Base):
            def __init__(self):
                self.folder = tempfile.mkdtemp(){mark}
            def stop(self):
                os.listdir(self.folder)
                super().{method}()
        """)


def test_a_method_of_a_local_object_named_like_a_test_cleanup_is_its_own():
    helpers = "class C:\n    def __init__(self): pass\n    def addCleanup(self): return 1"
    assert ends("return C().addCleanup()", helpers) == "1"


def test_a_method_whose_body_is_hidden_is_still_called_on_its_object():
    source = """
        class C:
            def f(self):
                self.folder = tempfile.mkdtemp()
                self.close()
            def close(self):
                raise NotImplementedError
        """
    assert [release.method for release in run(source, "C.f").releases] == ["close"]


def test_a_skipped_method_that_does_not_touch_an_attribute_does_not_release_it():
    check_module("""
        class C:
            def f(self):
                self.folder = tempfile.mkdtemp()  # TMP402
                self.close()
            def close(self):
                pass
        """)


def test_a_skipped_helper_is_run_once_its_result_is_deleted():
    check(
        "shutil.rmtree(where())  # TMP101",
        "def where():\n    return argparse.ArgumentParser().parse_args().output",
    )


def test_a_skipped_helper_is_understood_by_its_name():
    source = function(
        "with assert_raises(OSError): raise OSError\nreturn 1",
        "def assert_raises(kind):\n    return Checker(kind)",
    )
    assert outcomes(run(source)) == "1"
