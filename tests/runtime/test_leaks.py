"""`pytest --tempsafe-leaks`, through real pytest runs."""

import re
import sys

import pytest

from tests.runtime.running import outcomes

pytest_plugins = ["pytester"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the plugin is off on Windows")


def errors(result):
    assert "tempsafe could not check" not in result.stdout.str()
    return [row for row in outcomes(result) if not row.startswith("PASSED")]


def test_each_kind_of_leak_shows_the_line_that_made_it(run):
    source = """
        import atexit

        def test_directory(): tempfile.mkstemp(dir=tempfile.mkdtemp())
        def test_file(): tempfile.NamedTemporaryFile(delete=False).close()
        def test_descriptor(): os.remove(tempfile.mkstemp()[1])
        def test_fixed_name(): open(tempfile.gettempdir() + "/log", "w").close()
        def test_fixed_directory(): os.makedirs(tempfile.gettempdir() + "/a/b")
        def test_renamed():
            folder = tempfile.mkdtemp()
            os.rename(folder, folder + ".old")
        def test_unregistered():
            atexit.register(shutil.rmtree, tempfile.mkdtemp())
            atexit.unregister(shutil.rmtree)
        def test_only_shown_at_exit(): atexit.register(len, tempfile.mkdtemp())
        @pytest.fixture
        def folder(): return tempfile.mkdtemp()
        def test_fixture(folder): pass
    """
    result = run(source, "--tempsafe-leaks")
    result.assert_outcomes(passed=9, errors=9)
    shown = re.findall(r"^(TMP.*)\n.*\n  created test_it.py:(\d+)", result.stdout.str(), re.M)
    directory, file = (f"TMP402 a temp {kind} is left behind" for kind in ("directory", "file"))
    descriptor = "TMP401 the descriptor from mkstemp is still open"
    assert [(text, int(line)) for text, line in shown] == [
        (directory, 11),
        (descriptor, 11),
        (file, 12),
        (descriptor, 13),
        (file, 14),
        (directory, 15),
        (directory, 17),
        (directory, 20),
        (directory, 22),
        (directory, 24),
    ]


def test_what_is_removed_in_the_end_or_is_pytest_s_own_passes(run, pytester):
    pytester.makeconftest("""
        import atexit, shutil

        folders = []

        @atexit.register
        def tidy():
            for folder in folders:
                shutil.rmtree(folder)
    """)
    source = """
        import atexit, multiprocessing.util, pathlib, weakref
        import conftest

        kept = [tempfile.mkdtemp(prefix="import")]

        class Store:
            def __init__(self): self.folder = pathlib.Path(tempfile.mkdtemp())
            def close(self): shutil.rmtree(self.folder)

        class Owner(Store):
            def __del__(self): self.close()

        def test_removed(request):
            descriptor, path = tempfile.mkstemp()
            request.addfinalizer(lambda: (os.close(descriptor), os.remove(path)))
        def test_put_in_place():
            descriptor, path = tempfile.mkstemp()
            os.fdopen(descriptor).close()
            os.replace(path, "result")
        def test_number_reused():
            descriptor, path = tempfile.mkstemp(dir=kept[0])
            os.close(descriptor)
            kept.append(open(path))
        def test_atexit(): atexit.register(shutil.rmtree, tempfile.mkdtemp())
        def test_atexit_closure():
            folder = tempfile.mkdtemp()
            atexit.register(lambda: os.rmdir(folder))
        def test_atexit_method(): atexit.register(Store().close)
        def test_atexit_list(): conftest.folders.append(tempfile.mkdtemp())
        def test_finalize(): weakref.finalize(Store, shutil.rmtree, tempfile.mkdtemp())
        def test_multiprocessing(): multiprocessing.util.get_temp_dir()
        def test_self_deleting():
            kept.extend([tempfile.TemporaryDirectory(), tempfile.NamedTemporaryFile()])
            tempfile.mkdtemp(dir=kept[-2].name)
        def test_destructor(request):
            request.node.owner = Owner()
            request.config.add_cleanup(lambda: delattr(request.node, "owner"))
        def test_cycle():
            owner = Owner()
            owner.itself = owner
        def test_tmp_path(tmp_path, capfd, monkeypatch):
            monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
            tempfile.mkdtemp()
        def test_factory(tmp_path_factory): tempfile.mkdtemp(dir=tmp_path_factory.mktemp("a"))
        def test_project_file(): open("notes", "w").close()
        def test_refusals_are_another_switch(): reopen()
    """
    result = run(source, "--tempsafe-leaks")
    assert errors(result) == []
    result.assert_outcomes(passed=16)
    assert [entry.name[:6] for entry in (pytester.path / "temp").iterdir()] == ["import"]


def test_what_belongs_to_a_wider_fixture_is_judged_when_that_ends(run):
    source = """
        @pytest.fixture(scope="module")
        def tidy():
            folder = tempfile.mkdtemp()
            yield folder
            shutil.rmtree(folder)

        @pytest.fixture(scope="class")
        def untidy(): return tempfile.mkdtemp(prefix="untidy")

        @pytest.fixture(scope="session")
        def factory():
            made = []
            def make():
                made.append(tempfile.mkdtemp(prefix=f"made{len(made)}"))
            yield make
            shutil.rmtree(made[0])

        class TestUntidy:
            def test_first(self, untidy, tidy): tempfile.mkdtemp(dir=tidy)
            def test_class_ends(self): pass

        class Cases(unittest.TestCase):
            @classmethod
            def setUpClass(cls): cls.folders = [tempfile.mkdtemp()]
            @classmethod
            def tearDownClass(cls): list(map(shutil.rmtree, cls.folders))
            def test_adds(self): self.folders.append(tempfile.mkdtemp())
            def test_more(self): self.addClassCleanup(os.rmdir, tempfile.mkdtemp())
            def test_nothing(self): pass

        def test_factory(factory): factory(), factory()
        def test_session_ends(): pass
    """
    result = run(source, "--tempsafe-leaks")
    assert errors(result) == ["ERROR test_class_ends", "ERROR test_session_ends"]
    assert re.findall(r"  file .*/(untidy|made\d)", result.stdout.str()) == ["untidy", "made1"]


def test_excuses(run):
    source = """
        @pytest.mark.no_tempsafe
        def test_opted_out(): tempfile.mkdtemp()
        def test_silenced():
            tempfile.mkdtemp()  # noqa: TMP402
        def test_fails_by_itself():
            tempfile.mkdtemp()
            raise KeyError
        def test_leaks(): tempfile.mkdtemp()
    """
    assert errors(run(source, "-o", "tempsafe_leaks=true")) == [
        "ERROR test_leaks",
        "FAILED test_fails_by_itself",
    ]
    assert errors(run(source, "--tempsafe")) == ["FAILED test_fails_by_itself"]
