"""Calls whose result keeps a file open or mapped."""

import pytest

from tempsafe_lint.library.rows import Holder, ProjectLibrary
from tests.flow.models.probe import assert_effects

OWN_ROW = ProjectLibrary(holders=(Holder("lib.attach"),))


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("c = sqlite3.connect(d + '/x')", "holder <d>/x; open holder"),
        ("c = sqlite3.connect(database=d + '/x')", "holder <d>/x"),
        ("c = sqlite3.connect(*a, factory=d)", "no holder"),
        ("c = mmap.mmap(t.fileno(), 0)", "holder <t>"),
        ("c = mmap.mmap(fd, 0)", "holder <s>"),
        ("c = zipfile.ZipFile(t)", "no holder"),
        ("c = zipfile.ZipFile(io.BufferedReader(t))", "no holder"),
        ("c = sqlite3.connect(a)", "no holder"),
        ("c = sqlite3.connect(a)\nshutil.rmtree(b)", "holder a"),
        ("os.chdir(d)\nc = sqlite3.connect('x')", "holder <d>/x"),
    ],
)
def test_a_row_holds_the_path_that_it_is_given(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("c = lib.attach(size=1, where=d)", "holder <d>"),
        ("c = lib.attach(a, d)", "no holder"),
    ],
)
def test_a_row_without_a_keyword_takes_any_temp_path(code, effects):
    assert_effects(code, effects, library=OWN_ROW)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("zipfile.ZipFile(d + '/x', 'w')", "write <d>/x"),
        ("zipfile.ZipFile(d + '/x', mode='r')", "read <d>/x"),
        ("sqlite3.connect(d + '/x')", "pass <d>/x"),
        ("logging.handlers.TimedRotatingFileHandler(d + '/x', 'h')", "write <d>/x"),
        ("logging.FileHandler(d + '/x')", "write <d>/x"),
    ],
)
def test_the_mode_says_how_the_path_is_used(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("numpy.load(d + '/x.npy')", "no holder"),
        ("numpy.load(d + '/x.npy', mmap_mode=None)", "no holder"),
        ("numpy.load(d + '/x.npy', mmap_mode='r')", "holder <d>/x.npy"),
        ("numpy.load(d + '/x.npz')", "holder <d>/x.npz"),
        ("numpy.load(tempfile.mkstemp(suffix='.npz')[1])", "holder <s>"),
        ("numpy.load(*a)", "no holder"),
        ("logging.FileHandler(d + '/x', delay=False)", "holder <d>/x"),
        (
            "sqlalchemy.create_engine(f'sqlite:///{d}/x', poolclass=sqlalchemy.NullPool)",
            "no holder",
        ),
        ("sqlalchemy.create_engine(f'sqlite:///{d}/x', poolclass=lib.QueuePool)", "holder <d>/x"),
    ],
)
def test_some_arguments_decide_whether_anything_is_held(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("sqlite3.connect(f'file:{d}/x')", "holder <d>/x"),
        ("sqlite3.connect(f'x/{a}')", "pass x/<a>"),
        ("sqlite3.connect(Path('C:/'))", "pass C:/"),
    ],
)
def test_a_url_is_read_as_its_path(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.Store(url=f'sqlite:///{d}/x')", "holder <d>/x"),
        ("lib.store(f'sqlite:///{d}/x')", "no holder"),
        ("lib.Widget(f'sqlite:///{d}/x')", "no holder"),
        ("lib.Store(f'sqlite:///{a}/x')\nshutil.rmtree(a)", "no holder"),
        ("lib.Store('sqlite://', f'sqlite:///{d}/x')", "holder <d>/x"),
        ("lib.Store(d + '/x.db')", "no holder"),
    ],
)
def test_a_store_on_a_sqlite_url_holds_its_file(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("lib.Store(d + '/x.db')", "holder <d>/x.db"),
        ("lib.Store(d + '/x.txt')", "no holder"),
    ],
)
def test_a_store_on_a_plain_path_holds_it_only_when_strict(code, effects):
    assert_effects(code, effects, strict=True)
