"""What a function is given when no known caller has called it."""

import pytest

from tempsafe_lint.flow.domain.values import FALSE, TRUE, Const, Instance, Origin, options_of
from tempsafe_lint.flow.driver import entries
from tests.flow.harness import assert_findings, definition, index_of, trace_of
from tests.flow.index.probes import index_of_everything, parsed


def argument(header, name):
    """Give the value of a parameter, as a removal of it sees it."""
    index = index_of(f"{header}: shutil.rmtree({name})")
    trace = entries.run_entry(index, index.module.outline.definitions[-1]).m.trace
    return next(v for key, v in trace.removals[0].at.state.names.items() if key[1] == name)


@pytest.mark.parametrize(
    ("header", "name", "origin"),
    [
        ("def f(p)", "p", Origin.PARAMETER),
        ("def f(*, p)", "p", Origin.PARAMETER),
        ("def f(*args)", "args", Origin.PARAMETER),
        ("def f(args)", "args", Origin.OPTIONS),
        ("def f(p: argparse.Namespace)", "p", Origin.OPTIONS),
        ("def f(argv)", "argv", Origin.COMMAND_LINE),
        ("def f(tmp_path)", "tmp_path", Origin.PRIVATE),
        ("def f(tmp_path=None)", "tmp_path", Origin.PARAMETER),
        ("def test_f(p)", "p", Origin.PRIVATE),
        ("@pytest.fixture\ndef f(p)", "p", Origin.PRIVATE),
        ("@click.command()\ndef f(tmpdir)", "tmpdir", Origin.COMMAND_LINE),
        ("@click.command()\ndef f(**given)", "given", Origin.OPTIONS),
        ("@click.command()\ndef f(ctx)", "ctx", Origin.PARAMETER),
        ("class C:\n    def f(self, p)", "p", Origin.PARAMETER),
        ("class C:\n    @staticmethod\n    def f(p)", "p", Origin.PARAMETER),
    ],
)
def test_origin(header, name, origin):
    assert argument(header, name).origin is origin


def test_a_method_is_given_its_object():
    state = trace_of("class C:\n    def f(this): shutil.rmtree(p)", "C.f").removals[0].at.state
    assert [(key[1], type(value)) for key, value in state.tracked.items()] == [("this", Instance)]


@pytest.mark.parametrize(
    ("header", "default"),
    [
        ("def f(p)", None),
        ("def f(p=True)", TRUE),
        ("def f(p='a')", Const("a")),
        ("A = 'a'\ndef f(p=A)", Const("a")),
        ("def f(p=UNKNOWN)", None),
        ("def f(p=g(True))", None),
        ("def f(p=typer.Option(True))", TRUE),
        ("def f(p=typer.Option())", FALSE),
        ("def f(p=typer.Option(help='Help.'))", FALSE),
        ("@click.option('--p', default=True)\ndef f(p)", TRUE),
    ],
)
def test_default(header, default):
    assert argument(header, "p").default == default


@pytest.mark.parametrize(
    ("name", "default", "is_followed"),
    [
        ("p", "/tmp/a", True),
        ("folder", "scratch", True),
        ("folder", "results", False),
        ("folder", "no scratch space", False),
        ("mode", "scratch", False),
    ],
)
def test_a_default_that_is_a_scratch_place_is_followed_too(name, default, is_followed):
    options = options_of(argument(f"def f({name}={default!r})", name))
    assert options[1:] == (Const(default),) * is_followed


@pytest.mark.parametrize(("name", "finding"), [("build", "  # TMP101"), ("clean", "")])
def test_a_command_named_for_a_removal_may_remove(name, finding):
    assert_findings(f"@cli.command('{name}')\ndef f(out):\n    shutil.rmtree(out){finding}")


def test_a_returned_path_is_used():
    assert_findings("""
        def f():
            with tempfile.TemporaryDirectory() as d:
                return d  # TMP301
    """)


def test_a_returned_path_is_the_callers_to_remove():
    assert_findings("def f(): return tempfile.mkdtemp()")


def test_returning_what_is_not_temporary_is_no_use():
    assert not trace_of("def f(p): return p").uses


REMOVED_AND_USED = "shutil.rmtree(d); os.listdir(d)"


@pytest.mark.parametrize(
    "snippet",
    [
        f"""
        @pytest.fixture
        def d(): return tempfile.mkdtemp()
        def test(d): {REMOVED_AND_USED}  # TMP301
        """,
        f"""
        @pytest.fixture
        def d():
            with tempfile.TemporaryDirectory() as made:
                yield made
        def test(d): {REMOVED_AND_USED}  # TMP301
        """,
        f"""
        class TestC:
            @pytest.fixture
            def d(self): return tempfile.mkdtemp()
            def test(self, d): {REMOVED_AND_USED}  # TMP301
        """,
        """
        class TestC:
            @pytest.fixture
            def made(self):
                self.d = tempfile.mkdtemp()
                yield
                shutil.rmtree(self.d, ignore_errors=True)
            def test(self, made): shutil.rmtree(self.d); os.listdir(self.d)  # TMP301
        """,
        """
        @pytest.fixture
        def d():
            tempfile.TemporaryFile().close()
            return os.getcwd()
        def test(d): shutil.rmtree(d)
        """,
    ],
)
def test_a_test_is_given_what_its_fixture_makes(snippet):
    assert_findings(snippet)


@pytest.mark.parametrize(
    "source",
    [
        "def d(): return tempfile.mkdtemp()\ndef test(d): pass",
        "@pytest.fixture\ndef d(): return tempfile.mkdtemp()\ndef f(d): pass",
    ],
)
def test_only_tests_are_given_fixtures(source):
    index = index_of(source)
    assert not entries.run_entry(index, index.module.outline.definitions[-1]).m.trace.resources


def test_a_test_does_not_run_after_its_fixture_has_failed():
    trace = trace_of(
        """
        @pytest.fixture
        def d():
            made = tempfile.mkdtemp()
            if g():
                raise E
            return made
        def test(d): shutil.rmtree(d)
    """,
        "test",
    )
    assert [removal.path.tracked for removal in trace.removals] == [True]


def test_a_modules_fixture_is_not_given_the_tests_object():
    trace = trace_of(
        """
        @pytest.fixture
        def d(request): request.made = tempfile.mkdtemp()
        class TestC:
            def test(self, d): pass
    """,
        "TestC.test",
    )
    assert trace.resources and not trace.on_self


@pytest.mark.parametrize(("make", "is_run"), [(index_of, False), (index_of_everything, True)])
def test_a_fixture_without_a_trigger_is_run_only_with_everything(make, is_run):
    index = make("@pytest.fixture\ndef d(): return 1\ndef test(d): pass")
    entries.run_entry(index, definition(index, "test"))
    assert ("def d(): return 1" in parsed(index)) is is_run
