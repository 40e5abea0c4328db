"""What other code of the module may have done before a function runs."""

import libcst as cst
import pytest

from tempsafe_lint.flow.index import surroundings
from tests.flow.harness import definition, index_of


@pytest.mark.parametrize(
    ("statement", "changes"),
    [
        ("os.chdir(p)", True),
        ("later(chdir_to_sandbox)", True),
        ("with pushd_into(p): pass", True),
        ("with runner.isolated_filesystem(): pass", True),
        ("with local.cwd(p): pass", True),
        ("pytester.run()", True),
        ("p = Path.cwd()", False),
        ("p = self.cwd.name", False),
    ],
)
def test_what_changes_directory(statement, changes):
    index = index_of(f"def f(p):\n    {statement}")
    assert surroundings.changes_directory(index, definition(index, "f")) is changes


@pytest.mark.parametrize(
    ("source", "name", "is_before"),
    [
        ("os.chdir(p)\ndef f(): pass", "f", True),
        ("def g(): os.chdir(p)", None, True),
        ("def g(): os.chdir(p)\ndef f(): g()", "f", True),
        ("def g(): os.chdir(p); f()\ndef f(): pass", "f", True),
        ("class C:\n    def g(s): os.chdir(p)\n    def f(s): pass", "C.f", True),
        ("@pytest.fixture\ndef g(): os.chdir(p)\ndef f(): pass", "f", True),
        ("def setUpModule(): os.chdir(p)\ndef f(): pass", "f", True),
        ("@chdir(p)\ndef f(): pass", "f", True),
        ("def g(): os.chdir(p)\ndef f(): pass", "f", False),
        ("class C:\n    def setUp(s): os.chdir(p)\ndef f(): pass", "f", False),
    ],
)
def test_which_code_may_run_before_a_function(source, name, is_before):
    index = index_of(source)
    assert surroundings.changes_directory(index, name and definition(index, name)) is is_before


@pytest.mark.parametrize(
    ("statement", "moves"),
    [
        ("tempfile.tempdir = p", True),
        ("os.environ['TMPDIR'] = p", True),
        ("monkeypatch.setenv('TMPDIR', p)", True),
        ("mock.patch('tempfile.gettempdir')", True),
        ("self.tempdir = p", False),
        ("q = os.environ['TMPDIR']", False),
        ("os.environ.get('TMPDIR', p)", False),
        ("print('TMPDIR')", False),
    ],
)
def test_what_moves_the_temp_root(statement, moves):
    index = index_of(f"def f(p):\n    {statement}")
    assert surroundings.moves_temp_root(index, definition(index, "f")) is moves


@pytest.mark.parametrize(
    ("source", "path", "makes"),
    [
        ("os.makedirs(WORK)", "WORK", True),
        ("def g(): WORK.mkdir()", "WORK", True),
        ("Path('work').mkdir()", "'work'", True),
        ("mkdir('work')", "Path('work')", True),
        ("os.mkdir(OTHER); g(WORK)", "WORK", False),
        ("Path(WORK, 'a').mkdir()", "WORK", False),
        ("os.mkdir(sibling(WORK))", "WORK", False),
    ],
)
def test_makes_directory(source, path, makes):
    assert surroundings.makes_directory(index_of(source), cst.parse_expression(path)) is makes
