"""What a call does is guessed from the words in its name."""

import pytest

from tests.flow.harness import assert_findings, trace_of
from tests.flow.models.probe import assert_effects, effects_of, value_of


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.die()", "no returns"),
        ("lib.fail(d)", "shown d; no returns"),
        ("parser.error('x')", "no returns"),
        ("o.error('x')", "returns"),
        ("parser.add_argument(Path(a))", "returns"),
    ],
)
def test_some_calls_end_the_run(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("parser.parse_args().out", "out"),
        ("parser.parse_known_args()[0].out", "out"),
        ("o.assertRaises(OSError)", "raises(None)"),
        ("lib.raises(OSError)", "raises(None)"),
        ("o.enter_context(td)", "'<td>'"),
        ("o.enter_context(a)", "a"),
        ("o.enter_context()", "?"),
        ("args.get('out')", "out"),
        ("args.get(a)", "?"),
        ("args.get('out', d)", "?"),
        ("lib.get('out')", "?"),
    ],
)
def test_some_results_are_known_by_the_name(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("lib.to_native(d)", "Text('<d>')"),
        ("lib.to_native(d, a)", "?"),
        ("lib.to_native(a + 'x')", "?"),
        ("lib.to_native(t)", "?"),
        ("lib._(d)", "?"),
        ("lib.g(d)", "?"),
        ("lib.g(args.out)", "out"),
        ("lib.g(args.out, a)", "?"),
        ("lib.g(args.out + '/x')", "?"),
        ("lib.g(output)", "?"),
        ("lib.download(args.out)", "?"),
    ],
)
def test_a_conversion_gives_back_its_path(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.force_rmtree(a)", "rmtree a quietly"),
        ("lib.rmtree()", "no rmtree"),
        ("o.rmtree(a)", "no rmtree"),
        ("smbclient.rmtree(a)", "no rmtree"),
        ("lib.remove_file(a)", "remove a"),
        ("lib.unlink()", "no remove"),
        ("o.remove_file(a)", "no remove"),
    ],
)
def test_a_call_removes_what_its_name_says(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("monkeypatch.chdir(d)", "cwd <d>"),
        ("monkeypatch.chdir()", "no cwd"),
        ("monkeypatch.syspath_prepend(d)", "no cwd"),
        ("o.chdir(d)", "no cwd"),
        ("os.chdir(d)\nmonkeypatch.undo()", "no cwd"),
        ("os.chdir(d)\nlib.g(d)", "cwd <d>"),
    ],
)
def test_a_call_changes_the_working_directory(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.g(d)", "pass <d>; no path_escaped"),
        ("lib.g(title=d)", "no pass"),
        ("lib.to_native(d)", "no pass"),
        ("lib.g(t, t.name)", "no pass <t>"),
        ("lib.g(t, d)", "pass <d>"),
        ("lib.g(d + '/x')", "pass <d>/x"),
        ("o.bind(d + '/x')", "create <d>/x"),
        ("lib.mkdir_p(a)", "mkdir a"),
        ("o.to_csv(d + '/x', ',')", "write <d>/x; no write ,"),
        ("o.to_csv(t)", "no misuse"),
        ("o.save('/tmp/x.png')", "write /tmp/x.png"),
        ("o.load('/tmp/x.png')", "no write"),
        ("o.save('/tmp/x')", "no write"),
        ("o.save(a + '/x.png')", "no write"),
        ("o.save('/tmp/x.png', host=a)", "no write"),
        ("o.extractall('/tmp')", "write /tmp/*"),
        ("o.g(path='/tmp')", "no write"),
        ("lib.run_command(f'rm -r {d}')", "rmtree <d> quietly"),
        ("lib.run_command('rm -r x')", "rmtree x quietly"),
        ("lib.run_command()", "no rmtree"),
        ("lib.g(f'rm -r {d}')", "no rmtree"),
    ],
)
def test_a_call_uses_a_path_as_its_name_says(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.g(output)\nshutil.rmtree(b)", "pass output"),
        ("lib.g('scratch')\nshutil.rmtree(b)", "pass scratch"),
        ("lib.g(f'no scratch in {a}')\nshutil.rmtree(b)", "no pass"),
        ("lib.g(Path(a))\nshutil.rmtree(b)", "no pass"),
        ("lib.g(output)", "no pass"),
    ],
)
def test_a_use_of_an_output_matters_where_trees_are_removed(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.g(f'{td}/x')", "misuse td"),
        ("lib.g(f'{td} is open')", "no misuse"),
        ("lib.g(f'{td}')", "no misuse"),
    ],
)
def test_an_object_with_a_name_after_it_is_a_misuse(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("o.assertEqual(d, a)", "no pass; no path_escaped"),
        ("o.assertFileEqual(d, a)", "pass <d>"),
        ("o.assertFileExists(d)", "no pass"),
        ("o.file_stat(d)", "no pass"),
        ("monkeypatch.setenv('K', d)", "path_escaped d"),
    ],
)
def test_a_check_only_looks_unless_it_compares_files(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.cleanup(d)", "path_escaped d; release <d> cleanup; no pass"),
        ("lib.close_all(t)", "maybe_closed t; no pass"),
        ("lib.remove_column(d)", "pass <d>"),
        ("lib.register(d)", "path_escaped d; release <d> register"),
        ("o.addfinalizer(d)", "path_escaped d"),
        ("o.tracker.note(d)", "path_escaped d; no pass"),
        ("o.temp_manager.note(d)", "path_escaped d"),
        ("o.temp.note(d)", "no path_escaped"),
        ("o.manager.note(d)", "no path_escaped"),
        ("lib.move(d)", "path_escaped d; no pass"),
        ("lib.move(t)", "path_escaped t; no maybe_closed"),
        ("lib.move_and_close(t)", "maybe_closed t"),
        ("lib.spawn(d)", "path_escaped d"),
        ("lib.g(d, delete=True)", "path_escaped d"),
        ("lib.g(cleanup=t)", "maybe_closed t"),
        ("lib.g(d, remove_after=True)", "path_escaped d"),
        ("lib.g(os.remove, d)", "path_escaped d"),
        ("lib.g(d, o.remove)", "no path_escaped"),
        ("lib.g(f'file://{d}')", "path_escaped d"),
        ("lib.g(fd)", "maybe_closed s"),
        ("lib.g(tempfile.TemporaryFile())", "object_escaped TemporaryFile"),
        ("lib.Reader(t)", "object_escaped t"),
        ("lib.g(t)", "given_away t; no object_escaped; no maybe_closed"),
        ("c = lib.g(t)\nlib.spawn(c)", "maybe_closed t"),
    ],
)
def test_a_call_may_release_what_it_is_given(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("o.close()", "release o close"),
        ("o.g(d)", "no release"),
        ("lib.close()", "no release"),
        ("c = lib.Store(f'sqlite:///{d}/x')\nc.engine.dispose()", "maybe_closed holder"),
        ("c = sqlite3.connect(d + '/x')\nc.row().close()", "no maybe_closed"),
        ("t.k.close()", "no maybe_closed"),
        ("logging.basicConfig(filename=d + '/x')\nPath(d).close()", "attached holder"),
    ],
)
def test_a_call_may_release_its_object(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.g(t.close)", "maybe_closed t"),
        ("lib.g([t.close])", "maybe_closed t"),
        ("lib.g(Path(d).rmdir)", "path_escaped d"),
        ("lib.g(lambda: os.rmdir(d))", "path_escaped d"),
        ("lib.g([d].index)", "no path_escaped"),
    ],
)
def test_a_callback_may_release_what_it_refers_to(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("o.append(d)", "path_escaped d; no pass"),
        ("o.put(d)", "path_escaped d; pass <d>"),
        ("lib.append(d)", "path_escaped d"),
        ("o.set_folder(d)", "path_escaped d; pass <d>"),
        ("o.archive.add(d)", "no path_escaped; pass <d>"),
        ("o.add(d, arcname='x')", "no path_escaped"),
        ("c = tarfile.open(d + '/x', 'w')\nc.add(t.name)", "no path_escaped"),
    ],
)
def test_a_call_may_store_a_path(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("t.write(b'x')\nlib.g(t)", "no unflushed"),
        ("c = lib.g(t)\nt.write(b'x')\nlib.save(c)", "no unflushed"),
        ("c = lib.g(t)\nt.write(b'x')\nlib.look(c)", "unflushed t"),
        ("c = PIL.Image.open(d + '/x')\nlib.g(c)", "maybe_closed holder"),
        ("c = sqlite3.connect(d + '/x')\nlib.g(c)", "no maybe_closed"),
    ],
)
def test_a_file_object_may_be_flushed_or_closed_by_its_user(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("owner", "method", "may_change"),
    [("o", "reload", True), ("o", "get_size", False), ("args", "reload", False)],
)
def test_a_method_may_change_what_was_known_of_its_object(owner, method, may_change):
    code = f"if {owner}.k: return\n{owner}.{method}()\nif {owner}.k: os.listdir(a)"
    assert ("read a" in effects_of(code)) is may_change


def test_a_name_that_self_keeps_beside_its_file_is_still_used():
    snippet = """
    class C:
        def f(self, g):
            self.t = tempfile.NamedTemporaryFile()
            g(self, self.t.name)
    """
    trace = trace_of(snippet, "C.f")
    assert trace.resources[0].path in [use.path for use in trace.uses if use.callee == "g"]


def test_get_with_the_same_key_gives_the_same_value():
    assert value_of("o.get('k') == o.get('k')") == "True"
    assert value_of("lib.get('k') == lib.get('k')") == "==?"


def test_a_parameter_that_is_called_may_remove_its_argument():
    assert_findings("""
    def f(cleanup):
        cleanup(tempfile.mkdtemp())
    def g(inspect):
        d = tempfile.mkdtemp()  # TMP402
        inspect(d)
    """)
