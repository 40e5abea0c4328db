"""Calls that read or change the file system, and the working directory."""

import pytest

from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("os.getcwd()", "'<cwd>'"),
        ("Path.cwd()", "Path('<cwd>')"),
        ("os.chdir(d)\nos.getcwd()", "'<d>'"),
    ],
)
def test_the_working_directory_is_the_last_one_changed_to(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("shutil.copy(a, dst=d)", "read a; write <d>"),
        ("shutil.copy(a)", "read a; no write"),
        ("os.rename(a, b)", "rename a b"),
        ("shutil.move(a, b)", "move a b"),
        ("os.rename(a, *b)", "no rename"),
        ("os.rename(*a, dst=b)", "no rename"),
        ("os.symlink(d, a)", "create a; path_escaped d"),
        ("os.link(t.name, a)", "create a; no path_escaped"),
        ("shutil.unpack_archive(a, '/tmp')", "read a; write /tmp/*"),
        ("shutil.copy(a, b, extract_dir='/tmp')", "no write /tmp/*"),
        ("onnx.load_external_data_for_model(a, d)", "read <d>"),
        ("onnx.load_external_data_for_model(*a)", "no read"),
    ],
)
def test_each_path_is_used_as_its_parameter_says(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("torch.save(a, t)", "given_away t; no misuse"),
        ("torch.save(a, t.name)", "write <t>"),
        ("os.stat(t)", "misuse t"),
        ("shutil.copy(t, a)", "misuse t"),
    ],
)
def test_only_some_calls_take_a_file_object_for_a_path(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("os.mkdir(a)", "guard <a>"),
        ("os.makedirs(a, exist_ok=False)", "guard <a>"),
        ("os.makedirs(a, exist_ok=True)", "no guard"),
        ("shutil.copytree(b, a, dirs_exist_ok=True)", "no guard"),
        ("os.listdir(a)", "no guard"),
    ],
)
def test_a_mkdir_that_would_fail_shows_that_the_directory_is_new(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("shutil.copy(a, d)", "Text('<d>/<?>')"),
        ("shutil.copy(a, t.name)", "'<t>'"),
        ("shutil.copy(a, b)", "b"),
        ("shutil.copy(*a)", "?"),
        ("shutil.copytree(a, d, dirs_exist_ok=True)", "'<d>'"),
        ("os.symlink(a, d)", "?"),
        ("shutil.make_archive(d + '/x', 'zip')", "'<d>/x.<?>'"),
    ],
)
def test_the_result_is_the_path_that_was_made(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("os.path.isdir(d)", "True"),
        ("os.path.isfile(d)", "False"),
        ("os.rmdir(d)\nos.path.exists(d)", "False"),
        ("os.path.exists(*a)", "?"),
    ],
)
def test_a_temp_path_exists_until_it_is_removed(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("glob.glob(d + '/*')", "['<d>/*', ...]"),
        ("glob.glob(a)", "?"),
    ],
)
def test_a_glob_finds_paths_below_its_directory(code, value):
    assert value_of(code) == value


def test_a_response_keeps_its_path_for_later():
    assert value_of("aiohttp.web.FileResponse(t.name)") == "('<t>', ...)"


@pytest.mark.parametrize("base", ["d", "a", "a + '/x'", "t"])
def test_an_archive_that_is_not_below_a_temp_directory_is_an_unknown_path(base):
    assert value_of(f"shutil.make_archive({base}, 'zip')") == "?"
