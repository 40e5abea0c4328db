"""Context managers, exit stacks and a test's cleanups."""

import pytest

from tests.flow.language.probes import FAIL, cases, check, check_module, ends, function, run


@cases(
    ("body", "expected"),
    {
        "as": ("with contextlib.nullcontext(1) as x: return x", "1"),
        "several items": ("with o, contextlib.nullcontext(1) as x: return x", "1"),
        "the manager raises": (f"{FAIL}with fail(): return 1", "raise ValueError"),
        "an exception passes": ("with o: raise OSError\nreturn 1", "raise OSError"),
        "suppress": ("with contextlib.suppress(OSError): raise OSError\nreturn 1", "1"),
        "raises": ("with o.assertRaises(OSError): raise OSError\nreturn 1", "1"),
        "a return is not suppressed": ("with contextlib.suppress(OSError): return 2", "2"),
        "nor is the block's end": ("with contextlib.suppress(OSError): pass\nreturn 1", "1"),
    },
)
def test_paths_through_with(body, expected):
    assert ends(body) == expected


@cases(
    ("manager", "block", "expected"),
    {
        "the yielded value": ("yield 1", "return x", "1"),
        "the code after the block": ("yield", "pass", "'after'"),
        "an exception in the block": ("yield", "raise OSError", "raise OSError"),
        "one that is handled": ("try: yield\n    except OSError: pass", "raise OSError", "'after'"),
        "an exception skips the rest": ("yield; raise KeyError", "raise OSError", "raise OSError"),
        "a return does not": ("yield; raise KeyError", "return 1", "raise KeyError"),
        "an exception before the yield": ("raise KeyError; yield", "pass", "raise KeyError"),
        "a path without a yield": ("if flag: yield", "return 1", "1"),
    },
)
def test_a_generator_runs_around_the_block(manager, block, expected):
    helper = f"@contextlib.contextmanager\ndef h():\n    {manager}"
    assert ends(f"with h() as x: {block}\nreturn 'after'", helper) == expected


def test_generators_are_followed_only_so_deep():
    last = "@contextlib.contextmanager\ndef h2():\n    yield 1\n"
    deep = "".join(f"def c{n}(m): return c{n + 1}(m)\n" for n in range(4))
    inner = "def c4(m):\n    with m as x: return x"
    assert ends("return c1(h2())", f"{last}{deep}{inner}") == "1"
    assert ends("return c0(h2())", f"{last}{deep}{inner}") == "?"


def test_a_partial_is_not_run_as_a_generator():
    assert ends("import functools\nwith functools.partial(g) as x: return x") == "?"


@pytest.mark.parametrize(
    ("enter", "expected"), [("return 1", "1"), ("raise KeyError", "raise KeyError")]
)
def test_a_class_is_entered(enter, expected):
    helper = f"class C:\n    def __enter__(self): {enter}\n    def __exit__(self, *e): os.remove(e)"
    assert ends("with C() as x: return x", helper) == expected
    trace = run(function("with C(): pass", helper), everything=True)
    assert len(trace.removals) == (expected == "1")


@cases(
    "body",
    {
        "a directory": "with tempfile.TemporaryDirectory() as d: pass\nos.listdir(d)  # TMP301",
        "another library's": "with o.TemporaryDirectory() as d: pass\nos.listdir(d)  # TMP301",
        "not one that was made elsewhere": "with o.TemporaryDirectory as d: pass\nos.listdir(d)",
        "closing": """
            with tempfile.TemporaryDirectory() as d:
                with contextlib.closing(sqlite3.connect(d + '/a')) as db: pass
            """,
        "nullcontext closes nothing": """
            with tempfile.TemporaryDirectory() as d:
                db = sqlite3.connect(d + '/a')  # TMP202
                with contextlib.nullcontext(db): pass
            """,
        "a connection stays open": """
            with tempfile.TemporaryDirectory() as d:
                with sqlite3.connect(d + '/a') as db: pass  # TMP202
            """,
        "an archive is closed": """
            import zipfile
            with tempfile.TemporaryDirectory() as d:
                with zipfile.ZipFile(d + '/a') as z: pass
            """,
        "an unknown wrapper may close a file": """
            with tempfile.TemporaryDirectory() as d:
                db = sqlite3.connect(d + '/a')
                with g(db): pass
            """,
    },
)
def test_what_the_end_of_a_block_releases(body):
    check(body)


def directories(body):
    """Say for each removal whether the working directory is a temp one, another, or unchanged."""
    states = [removal.at.state for removal in run(function(body)).removals]
    return [state.cwd and ("temp" if state.cwd.path.tracked else "other") for state in states]


@pytest.mark.parametrize(
    ("before", "manager", "expected"),
    [
        ("", "contextlib.chdir(d)", ["temp", None]),
        ("", "o.chdir(d)", ["temp", None]),
        ("", "o.chdir()", ["other", None]),
        ("", "o.lock(d)", [None, None]),
        ("", "contextlib.nullcontext(d)", [None, None]),
        ("os.chdir(d)", "contextlib.chdir(g)", ["other", "temp"]),
    ],
)
def test_a_change_of_directory_lasts_for_the_block(before, manager, expected):
    body = f"d = tempfile.mkdtemp()\n{before}\nwith {manager}: os.remove(o)\nos.remove(o)"
    assert directories(body) == expected


@pytest.mark.parametrize(
    ("steps", "is_removed"),
    [
        ("", False),
        ("s.close()", True),
        ("s.__exit__()", True),
        ("with s: pass", True),
        ("s.__enter__()", False),
        ("s.pop_all(); s.close()", False),
        ("s.callback(g); s.close()", True),
    ],
)
@pytest.mark.parametrize(
    "made",
    [
        "d = s.enter_context(tempfile.TemporaryDirectory())",
        "t = tempfile.TemporaryDirectory(); d = t.name; s.push(t)",
        "d = tempfile.mkdtemp(); s.callback(shutil.rmtree, d)",
    ],
)
def test_a_stack_cleans_up_when_it_is_closed(made, steps, is_removed):
    trace = run(function(f"s = contextlib.ExitStack()\n{made}\n{steps}\nos.listdir(d)"))
    (status,) = trace.uses[-1].at.state.statuses.values()
    assert bool(status.removed) is is_removed


def test_push_does_not_enter():
    helper = "class C:\n    def __enter__(self): raise KeyError"
    assert ends("contextlib.ExitStack().push(C())\nreturn 1", helper) == "1"


def test_cleanups_run_last_first():
    body = """
        with contextlib.ExitStack() as s:
            s.callback(os.remove, 'a')
            s.callback(os.remove, 'b')
        """
    assert [removal.path.value for removal in run(function(body)).removals] == ["b", "a"]


def test_what_pop_all_takes_is_left_to_its_new_owner():
    check("""
        with contextlib.ExitStack() as s:
            d = s.enter_context(tempfile.TemporaryDirectory())
            o.stack = s.pop_all()
        os.listdir(d)
        """)


@pytest.mark.parametrize(
    "made",
    [
        "d = self.enterContext(tempfile.TemporaryDirectory())",
        "d = tempfile.mkdtemp(); self.addCleanup(shutil.rmtree, d)",
    ],
)
def test_a_test_case_is_a_stack(made):
    check_module(f"""
        class T(TestCase):
            def test(self):
                {made}
                os.listdir(d + '/a')
                self.doCleanups()
                os.listdir(d + '/b')  # TMP301
        """)


def test_an_exception_in_the_block_abandons_the_statement_that_yields():
    helper = "@contextlib.contextmanager\ndef h():\n    os.remove((yield))"
    assert run(function("with h(): raise KeyError", helper), everything=True).removals == []
