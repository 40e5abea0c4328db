"""`pytest --tempsafe`, through real pytest runs."""

import re
import sys
from pathlib import Path

import pytest

from tests.runtime.running import PRELUDE, outcomes

pytest_plugins = ["pytester"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses by itself")

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "pytest.md"


def test_installed_plugin_is_off_and_loads_nothing_until_asked(pytester):
    pytester.makeconftest("""
        import sys
        hooks = []
        sys.addaudithook(lambda event, _: event == "sys.addaudithook" and hooks.append(event))
    """)
    pytester.makepyfile(
        PRELUDE
        + """
def test_off():
    from conftest import hooks
    reopen()
    loaded = {name for name in sys.modules if name.startswith(("libcst", "tempsafe_lint."))}
    assert (hooks, loaded) == ([], {"tempsafe_lint.pytest_plugin"})
"""
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    switched_on = pytester.runpytest_subprocess("--tempsafe", "-vv")
    switched_on.stdout.fnmatch_lines(["*assert (*sys.addaudithook*"])
    switched_on.stdout.no_fnmatch_line("E *libcst*")


@pytest.mark.parametrize("switch", [["--tempsafe"], ["-o", "tempsafe=true"]])
def test_switch_watches_every_test_but_those_that_opt_out(run, switch):
    source = """
        def test_bad(): reopen()
        def test_good(): pass

        @pytest.mark.no_tempsafe
        class TestPosix:
            def test_opted_out(self): reopen()
            def test_after_opt_out(self): pass
            @pytest.mark.tempsafe
            def test_opted_in_again(self): reopen()

        def test_last(): pass
    """
    assert outcomes(run(source, *switch)) == [
        "FAILED test_bad",
        "FAILED test_opted_in_again",
        "PASSED test_after_opt_out",
        "PASSED test_good",
        "PASSED test_last",
        "PASSED test_opted_out",
    ]


def test_marker_watches_one_test_and_knows_older_files(run):
    source = """
        @pytest.fixture(scope="module")
        def shared():
            with tempfile.NamedTemporaryFile() as note:
                yield note.name

        def test_before(shared): open(shared).close()
        @pytest.mark.tempsafe
        def test_marked(shared): open(shared).close()
        def test_after(shared): open(shared).close()
    """
    assert outcomes(run(source)) == [
        "FAILED test_marked",
        "PASSED test_after",
        "PASSED test_before",
    ]


def test_failure_names_the_code_the_file_and_the_lines(run, pytester):
    library = pytester.mkdir("site-packages")
    (library / "store.py").write_text("def start(path):\n    return open(path, 'w')\n")
    source = """
        sys.path.append("site-packages")
        import store

        def test_held():
            folder = tempfile.mkdtemp(prefix="job-")
            log = store.start(folder + "/run.log")
            open(folder + "/run.log").close()
            try:
                shutil.rmtree(folder)
            except OSError:
                pass
            log.close()
            print("gone:", not os.path.exists(folder))
    """
    run(source, "--tempsafe").stdout.fnmatch_lines(
        [
            "TMP202 a temp directory is removed while a file in it is open",
            "  file    /*/job-*/run.log",
            '  created test_it.py:13: folder = tempfile.mkdtemp(prefix="job-")',
            "  opened  site-packages/store.py:2: return open(path, 'w')",
            '    from  test_it.py:14: log = store.start(folder + "/run.log")',
            "  refused test_it.py:17: shutil.rmtree(folder)",
            "  = On Windows *PermissionError*",
            "  = help: *",
            "  = `store.start` opened it, and the linter does not know that call. *",
            "    Add this under [[]tool.tempsafe-lint] in pyproject.toml:",
            '    holders = [[]"store.start"]',
            "*Captured stdout call*",
            "gone: True",
        ],
        consecutive=True,
    )


def test_fixtures_and_threads(run):
    source = """
        @pytest.fixture
        def bad_setup(): reopen()

        @pytest.fixture
        def folder():
            with tempfile.TemporaryDirectory() as name:
                yield name

        @pytest.fixture(scope="session")
        def database():
            with tempfile.TemporaryDirectory() as name:
                yield sqlite3.connect(name + "/db")

        def test_setup(bad_setup): print("the body ran")
        def test_closed_by_teardown(folder, request):
            request.addfinalizer(open(folder + "/log", "w").close)
        def test_teardown(monkeypatch, folder): monkeypatch.chdir(folder)
        def test_thread():
            worker = threading.Thread(target=reopen)
            worker.start()
            worker.join()
        def test_session(database): pass
    """
    result = run(source, "--tempsafe")
    assert [row for row in outcomes(result) if "PASSED" not in row] == [
        "ERROR test_session",
        "ERROR test_teardown",
        "FAILED test_setup",
        "FAILED test_thread",
    ]
    result.stdout.fnmatch_lines(
        ["TMP204 *", "*monkeypatch.chdir(folder)", "TMP202 *", "TMP201 *", "the body ran"]
    )


def test_unittest_cases_and_their_cleanups(run):
    source = """
        class Cases(unittest.TestCase):
            def test_cleanups_in_the_wrong_order(self):
                folder = tempfile.mkdtemp()
                self.addCleanup(open(folder + "/log", "w").close)
                self.addCleanup(shutil.rmtree, folder)

            def test_cleanups_in_the_right_order(self):
                folder = tempfile.mkdtemp()
                self.addCleanup(shutil.rmtree, folder)
                self.addCleanup(open(folder + "/log", "w").close)
    """
    result = run(source, "--tempsafe")
    assert outcomes(result) == [
        "FAILED test_cleanups_in_the_wrong_order",
        "PASSED test_cleanups_in_the_right_order",
    ]
    result.stdout.fnmatch_lines(["  opened  test_it.py:12: *"])


def test_a_test_keeps_its_own_failure_and_shows_the_refusal_too(run):
    source = """
        def test_plain():
            reopen()
            raise KeyError("own")

        class Cases(unittest.TestCase):
            def test_case(self):
                reopen()
                raise KeyError("own")

        @pytest.mark.xfail(strict=True)
        def test_known_bug(): reopen()
    """
    result = run(source, "--tempsafe")
    result.assert_outcomes(failed=2, xfailed=1)
    result.stdout.fnmatch_lines(["E*KeyError: 'own'", "*Captured tempsafe call*", "TMP201 *"] * 2)


@pytest.mark.parametrize("policy", ["all", "failed"])
def test_pytest_s_own_files_pass(run, policy):
    source = """
        left_open = []

        def test_tmp_path(tmp_path, monkeypatch):
            left_open.append(open(tmp_path / "log", "w"))
            os.chdir(tmp_path)

        def test_capture(request, monkeypatch):
            with tempfile.TemporaryDirectory() as folder, monkeypatch.context() as patch:
                patch.setattr(tempfile, "tempdir", folder)
                request.getfixturevalue("capfd")
    """
    result = run(source, "--tempsafe", "-o", f"tmp_path_retention_policy={policy}")
    result.assert_outcomes(passed=2)


def test_files_in_tmp_path_are_temp_files_wherever_basetemp_is(run, pytester):
    pytester.makeconftest("""
        from tempsafe_lint.runtime import ledger
        ledger.SHARED_ROOTS = ()  # this test itself lies below one
    """)
    source = """
        def remove_while_open(path):
            with open(path, "w"):
                os.remove(path)

        def test_tmp_path(tmp_path): remove_while_open(tmp_path / "log")
        def test_elsewhere(): remove_while_open("log")
        def test_made_by_tempfile(): remove_while_open(tempfile.mkdtemp(dir=".") + "/log")
    """
    assert outcomes(run(source, "--tempsafe", "--basetemp=base")) == [
        "FAILED test_made_by_tempfile",
        "FAILED test_tmp_path",
        "PASSED test_elsewhere",
    ]


def test_noqa_on_any_line_that_the_failure_shows(run):
    source = """
        def test_on_the_refused_line():
            with tempfile.NamedTemporaryFile() as note:
                open(note.name).close()  # noqa: E501, TMP201

        def test_where_the_linter_wants_it():
            with tempfile.NamedTemporaryFile() as note:  # noqa
                open(note.name).close()

        def test_another_code():
            with tempfile.NamedTemporaryFile() as note:
                open(note.name).close()  # noqa: TMP202
    """
    assert outcomes(run(source, "--tempsafe")) == [
        "FAILED test_another_code",
        "PASSED test_on_the_refused_line",
        "PASSED test_where_the_linter_wants_it",
    ]


def test_import_of_a_test_module_is_watched(run):
    result = run("reopen()\ndef test_it(): pass", "--tempsafe")
    result.stdout.fnmatch_lines(["*ERROR collecting test_it.py*", "TMP201 *"])
    opted_out = "pytestmark = pytest.mark.no_tempsafe\nreopen()\ndef test_it(): pass"
    run(opted_out, "--tempsafe").assert_outcomes(passed=1)


def test_import_that_no_marker_can_excuse_is_a_warning(run, pytester):
    (pytester.mkdir("inner") / "conftest.py").write_text(f"{PRELUDE}\nreopen()")
    result = run("def test_it(): pass", "--tempsafe")
    result.assert_outcomes(passed=1, warnings=1)
    result.stdout.fnmatch_lines(["*PytestWarning: TMP201 *", "*refused inner/conftest.py:6: *"])


def test_descriptors_from_before_the_run_can_come_to_hold_a_file(run, pytester):
    pytester.makeconftest("import os\nold = os.dup(2)")
    source = """
        from conftest import old

        def test_number_is_reused(tmp_path):
            (tmp_path / "data").touch()
            os.close(old)
            while (number := os.open(tmp_path / "data", os.O_RDONLY)) < old:
                os.dup2(2, number)
            os.remove(tmp_path / "data")

        def test_output_is_redirected(tmp_path):
            with open(tmp_path / "log", "w") as log:
                os.dup2(log.fileno(), 1)
            os.remove(tmp_path / "log")
    """
    result = run(source, "--tempsafe")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["TMP203 *", "*/data", "TMP203 *", "*/log"])


def test_an_inner_watch_keeps_its_refusals_from_the_plugin(run):
    source = """
        from tempsafe_lint.runtime import RefusedOnWindows, watch

        def test_expected():
            with pytest.raises(RefusedOnWindows), watch():
                reopen()

        def test_still_watched(): reopen()
    """
    assert outcomes(run(source, "--tempsafe")) == [
        "FAILED test_still_watched",
        "PASSED test_expected",
    ]


@pytest.mark.parametrize(("switch", "failed"), [(["--tempsafe"], 2), ([], 1)])
def test_xdist(run, switch, failed):
    pytest.importorskip("xdist")
    source = """
        def test_good(): pass
        def test_bad(): reopen()

        @pytest.mark.tempsafe
        def test_odd_name():
            with tempfile.NamedTemporaryFile(prefix="\\x1b[2J\\n") as note:
                open(note.name).close()
    """
    result = run(source, "-p", "xdist.plugin", "-n2", *switch)
    result.assert_outcomes(failed=failed, passed=3 - failed)
    assert r"/\x1b[2J\n" in result.stdout.str()


def test_the_manual_s_regression_test_fails_as_shown_until_it_is_repaired(pytester, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(pytester.mkdir("temp")))
    manual = MANUAL.read_text(encoding="utf-8")
    example, shown = re.findall(r"```(?:python|text)\n(.*?)```", manual, re.DOTALL)[:2]
    pytester.makepyfile(test_rows=example)
    lines = re.sub(r"/tmp/\w+", "*", shown).splitlines()
    pytester.runpytest_subprocess().stdout.fnmatch_lines(lines, consecutive=True)
    pytester.makepyfile(test_rows=example.replace("    return", "        db.close()\n    return"))
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("switches", "line"),
    [
        (["--tempsafe"], "tempsafe: watching temp files for what Windows would refuse"),
        (["-o", "tempsafe_leaks=true"], "tempsafe: watching temp files for leaks"),
        ([], "tempsafe: watching 1 marked test"),
    ],
)
def test_header_says_what_is_watched(run, switches, line):
    assert line in run("@pytest.mark.tempsafe\ndef test_it(): pass", *switches).outlines


WIDE_FIXTURES = """
    @pytest.fixture(scope="session")
    def bad_teardown():
        yield
        reopen()

    @pytest.fixture(scope="module")
    def bad_setup():
        reopen()
"""


def test_a_marker_follows_wide_fixtures(run):
    source = """
    def test_sets_up(bad_setup): pass
    @pytest.mark.tempsafe
    def test_marked(bad_setup, bad_teardown): pass
    @pytest.mark.tempsafe
    def test_marked_too(bad_setup): pass
    def test_last(): reopen()
    """
    assert outcomes(run(WIDE_FIXTURES + source)) == [
        "ERROR test_last",
        "FAILED test_marked",
        "PASSED test_last",
        "PASSED test_marked_too",
        "PASSED test_sets_up",
    ]


def test_opting_out_follows_wide_fixtures(run):
    source = """
    @pytest.mark.no_tempsafe
    def test_posix(bad_setup, bad_teardown): pass
    def test_last(): pass
    """
    run(WIDE_FIXTURES + source, "--tempsafe").assert_outcomes(passed=2)


def test_a_mode_that_depends_on_the_platform_protects_nothing(run):
    source = """
        PACK_MODE = 0o444 if sys.platform != "win32" else 0o644
        KEY_MODE = 0o400

        def create_and_remove(path, mode):
            os.close(os.open(path, os.O_CREAT, mode))
            os.remove(path)

        def test_pack(tmp_path): create_and_remove(tmp_path / "pack", PACK_MODE)
        def test_key(tmp_path): create_and_remove(tmp_path / "key", KEY_MODE)
    """
    assert outcomes(run(source, "--tempsafe")) == ["FAILED test_key", "PASSED test_pack"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists its memory maps")
def test_the_short_cuts_for_pure_python_lose_nothing(run):
    source = """
        def test_duplicate(tmp_path):
            (tmp_path / "other").touch()
            with open(tmp_path / "log", "w") as log:
                os.remove(tmp_path / "other")
                duplicate = os.dup(log.fileno())
            os.remove(tmp_path / "log")
            os.close(duplicate)

        def test_overwritten(tmp_path):
            (tmp_path / "log").write_text("x")
            with open(tmp_path / "log", "w"):
                os.remove(tmp_path / "log")

        def test_mapped(tmp_path):
            assert "_ctypes" not in sys.modules
            import ctypes, mmap

            (tmp_path / "data").write_text("x")
            with open(tmp_path / "data") as data:
                size, offset = ctypes.c_size_t(1), ctypes.c_long(0)
                flags = mmap.PROT_READ, mmap.MAP_SHARED
                ctypes.CDLL(None).mmap(None, size, *flags, data.fileno(), offset)
            os.remove(tmp_path / "data")
    """
    run(source, "--tempsafe").stdout.fnmatch_lines(["TMP203 * open"] * 2 + ["TMP203 * mapped *"])
