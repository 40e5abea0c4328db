"""Context managers, calls that are put off, and the decorators of tests."""

import pytest

from tests.flow.harness import assert_findings
from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("with contextlib.closing(t): pass", "no open"),
        ("with contextlib.nullcontext(t): pass", "open t"),
        ("with contextlib.chdir(d): os.listdir('x')", "read <d>/x; no cwd"),
        ("with contextlib.ExitStack() as stack: stack.enter_context(t)", "no open"),
    ],
)
def test_a_manager_acts_on_what_it_wraps(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("contextlib.suppress(OSError)", "suppress(None)"),
        ("contextlib.suppress(KeyError)", "null(None)"),
    ],
)
def test_only_an_error_of_the_file_system_is_forgiven(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("functools.partial(shutil.rmtree, d)()", "rmtree <d>"),
        ("asyncio.to_thread(shutil.rmtree, d)", "rmtree <d>"),
        ("atexit.register(shutil.rmtree, d)", "path_escaped d; no rmtree"),
    ],
)
def test_a_call_that_is_put_off_keeps_its_arguments(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("decorator", "finding"),
    [
        ("unittest.skipIf(os.name == 'nt', '')", ""),
        ("unittest.skipUnless(os.name == 'nt', '')", "# TMP201"),
        ("unittest.skipUnless(os.name == 'posix', '')", ""),
        ("pytest.mark.skipif(sys.platform == 'win32')", ""),
    ],
)
def test_a_test_that_windows_skips_may_reopen_its_file(decorator, finding):
    assert_findings(f"""
    import pytest, unittest
    @{decorator}
    def test_it():
        with tempfile.NamedTemporaryFile() as t:  {finding}
            open(t.name).close()
    """)
