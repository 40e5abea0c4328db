"""Operations on strings and paths."""

import pytest

from tempsafe_lint.flow.domain.values import Origin
from tests.flow.models.probe import assert_effects, origin_of, value_of


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("'%s/%s' % (d, 'x')", "'<d>/x'"),
        ("'%s/x' % d", "'<d>/x'"),
        ("'100%% %s' % d", "'100% <d>'"),
        ("'%(j)s/%(k)s' % {'k': 'x', 'j': d}", "'<d>/x'"),
        ("'%(j)s' % {'k': d}", "'<?>'"),
        ("'%(j)s' % a", "'<?>'"),
        ("'%s %s' % a", "'<a> <?>'"),
        ("'%s' % ['x']", "'<['x']>'"),
        ("a % d", "Text('<a> <d> ')"),
    ],
)
def test_percent_fills_its_fields(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("'{}/{}.x'.format(d, 'y')", "'<d>/y.x'"),
        ("'{1}/{0}'.format('x', d)", "'<d>/x'"),
        ("'{k}/x'.format(k=d)", "'<d>/x'"),
        ("'{}/x'.format(a)", "'<a>/x'"),
        ("'{k}'.format()", "'<?>'"),
        ("a.format(d)", "Text('<a> <d> ')"),
        ("a.format(b)", "?"),
    ],
)
def test_format_fills_its_fields(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("'/'.join([d, 'x'])", "'<d>/x'"),
        ("Path(d).join('x')", "Text('<d>/x')"),
        ("a.join(b)", "?"),
        ("d + a", "'<d><a>'"),
        ("a + 'x'", "'<a>x'"),
        ("a + d.encode()", "Text('<a><d>')"),
        ("a + b", "?"),
        ("'x' + t", "?"),
        ("Path(d) / 'x'", "Path('<d>/x')"),
    ],
)
def test_strings_are_put_together(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("Path(d).as_uri()", "'file://<d>'"),
        ("a.as_uri()", "?"),
        ("Path(d).as_posix()", "'<d>'"),
        ("d.encode().strip()", "Text('<d>')"),
        ("d.encode().decode()", "'<d>'"),
        ("a.strip()", "?"),
        ("a.encode()", "?"),
        ("'Ab'.upper()", "'AB'"),
        ("'Ab'.lower()", "'ab'"),
        ("a.lower()", "?"),
        ("'Ab'.title()", "?"),
        ("f'cat {d}'.split()", "['cat', '<d>']"),
        ("d.split('/')", "?"),
        ("d.replace('\\\\', '/')", "'<d>'"),
        ("a.replace('\\\\', '/')", "?"),
        ("a.split()", "?"),
        ("Path(a).glob('*')", "?"),
        ("a.replace(d, 'x')", "?"),
        ("d.replace('x', 'y')", "?"),
        ("d.count('/')", "?"),
    ],
)
def test_a_method_gives_the_same_text_in_another_form(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("Path(d, 'x').parent", "Path('<d>')"),
        ("Path(d, 'x').name", "'x'"),
        ("Path(d, 'x' + a).name", "?"),
        ("Path('/').name", "?"),
        ("Path(a).parts", "?"),
        ("a.parent", "Path('<parent(a)>')"),
        ("lib.tmp_folder().parent", "?"),
        ("(1).parent", "?"),
        ("Path(d).strpath", "Path('<d>')"),
        ("Path(d).unlink", "Path('<d>').unlink"),
        ("with lib.TemporaryDirectory() as e: x = e.name\nx", "Text('<td>')"),
        ("with lib.TemporaryDirectory() as e: x = Path(e).name\nx", "?"),
        ("with lib.TemporaryDirectory() as e: x = e.parent\nx", "Path('<temp>')"),
        ("Path(d).name", "?"),
        ("d.encode().name", "?"),
    ],
)
def test_a_path_has_parts(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "origin"),
    [
        ("Path(t.name).name", Origin.UNIQUE),
        ("Path(a).name", Origin.UNKNOWN),
        ("Path(d).walk()", Origin.PRIVATE),
    ],
)
def test_the_name_of_a_temp_file_is_unique(code, origin):
    assert origin_of(code) is origin


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("Path(d).joinpath('x')", "Path('<d>/x')"),
        ("Path(d, 'x').with_name('y')", "Path('<d>/y')"),
        ("Path('x').resolve()", "Path('<cwd>/x')"),
        ("Path('x').expanduser()", "Path('x')"),
        ("a.resolve(b)", "?"),
        ("Path(d).glob('*')", "[Path('<d>/<?>'), ...]"),
        ("Path(d).iterdir()", "[Path('<d>/<?>'), ...]"),
        ("Path(a).iterdir()", "?"),
        ("Path(d).is_dir()", "True"),
        ("Path(d).stat()", "?"),
    ],
)
def test_a_path_gives_other_paths(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("Path(t.name).parent", "derived t"),
        ("Path(t.name).with_suffix('.x')", "derived t"),
        ("t.name.replace('x', 'y')", "derived t"),
        ("t.name[:-4]", "derived t"),
        ("t.name.replace(d, 'x')", "derived t"),
        ("[t.name][0]", "no derived"),
        ("Path(t.name).name", "abbreviated t"),
        ("Path(d, a).name", "no abbreviated"),
        ("t.name.endswith('x')", "no derived; no pass"),
    ],
)
def test_a_path_that_is_made_from_a_temp_name_is_noted(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("d / 'x'", "misuse <d> /"),
        ("d / a", "no misuse"),
        ("Path(d) / 'x'", "no misuse"),
        ("d.name", "misuse <d> name"),
        ("d.cleanup()", "misuse <d> cleanup"),
        ("d.upper", "no misuse"),
        ("Path(d).name", "no misuse"),
    ],
)
def test_the_string_of_a_directory_is_no_path_object(code, effects):
    assert_effects(code, effects)


def test_after_such_a_misuse_the_path_that_was_meant_is_followed():
    assert value_of("d.name") == "'<d>'"


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("Path(a).read_text()", "read <a>"),
        ("Path(a).read_text('utf-8')", "read <a>"),
        ("a.read_text()", "read a"),
        ("a.write_text('x')", "write a"),
        ("Path(a).open()", "read <a>"),
        ("a.open('w')", "write a"),
        ("Path(a).unlink()", "remove <a>"),
        ("Path(a).rename(b)", "rename <a> b"),
        ("Path(a).replace(b)", "rename <a> b"),
        ("a.replace(Path(d))", "rename a <d>"),
        ("Path(a).mkdir()", "mkdir <a>; guard <a>"),
        ("Path(a).mkdir(exist_ok=True)", "mkdir <a>; no guard"),
        ("Path(a).touch()", "write <a>; no guard"),
        ("Path(d).upload(t.name)", "pass <t>"),
    ],
)
def test_the_methods_of_a_path_act_on_it(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("a.open()", "no read"),
        ("a.open(b)", "no pass a"),
        ("a.stat(b)", "no size"),
        ("a.rename(b)", "no rename"),
        ("a.rename(d, b)", "no rename"),
        ("Path(a).rename(*b)", "no rename"),
        ("a.replace(b)", "no rename"),
        ("(a + 'x').replace(b)", "no rename"),
        ("a.replace(d, 'x')", "no rename"),
        ("d.replace(t.name, 'x')", "no pass"),
        ("'x'.unlink()", "no remove"),
        ("'x'.count(d)", "no pass"),
    ],
)
def test_the_same_methods_of_other_objects_do_not(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("if not sys.platform.startswith('linux'): return", "returns; no windows"),
        ("if not sys.platform.startswith(('linux', 'darwin')): return", "returns; no windows"),
        ("if not sys.platform.startswith(a): return", "windows"),
        ("if not sys.platform.endswith('32'): return", "windows"),
        ("if platform.system().lower() == 'windows': return", "returns; no windows"),
        ("if sys.platform[:3] == 'win': return", "returns; no windows"),
        ("if sys.platform[a] == 'w': return", "windows"),
        ("if sys.platform[0] != 'w': return", "windows"),
        ("if not path.startswith('/mnt/'): return", "returns; no windows"),
        ("if not path.startswith('x'): return", "windows"),
        ("if not path.endswith('/mnt/'): return", "windows"),
        ("if not a.startswith('/api/'): return", "windows"),
    ],
)
def test_a_test_of_a_string_may_rule_windows_out(code, effects):
    assert_effects(code, effects)


def test_a_slice_of_other_text_is_not_known():
    assert value_of("a[:3] == 'win'") == "==?"
