"""Whether Windows ever runs a definition."""

import pytest

from tests.flow.harness import assert_findings, definition, index_of
from tests.flow.index.probes import index_of_everything, parsed

F = "def f(): pass"
SKIP = "pytest.mark.skipif(sys.platform == 'win32', reason='r')"
SKIP_ELSEWHERE = "pytest.mark.skipif(sys.platform == 'darwin', reason='r')"


def runs(source, name="f"):
    answers = {
        index.runs_on_windows(definition(index, name))
        for index in (make(f"import pytest\n{source}") for make in (index_of, index_of_everything))
    }
    (answer,) = answers
    return answer


@pytest.mark.parametrize(
    "above",
    [
        "import fcntl",
        "pytest.importorskip('fcntl')",
        f"pytestmark = {SKIP}",
        f"pytestmark = [pytest.mark.slow, {SKIP}]",
        "assert os.name == 'posix'",
        "if sys.platform == 'win32':\n    raise ImportError",
        "if os.name != 'posix':\n    pytest.skip('r', allow_module_level=True)",
        f"@{SKIP}",
        f"needs_fifos = 1\nskip_here = {SKIP}\n@skip_here",
        "@skip_on_windows",
        "@posix_only('reason')",
        "def skip_on_windows(reason): return g(reason)\n@skip_on_windows('r')",
        "skip_on_windows = g() or h()\n@skip_on_windows",
        "from m import posix_only\nrequires_fifos = posix_only\n@requires_fifos",
    ],
)
def test_what_keeps_windows_out(above):
    assert not runs(f"{above}\n{F}")


@pytest.mark.parametrize(
    "above",
    [
        "",
        "try:\n    import fcntl\nexcept ImportError:\n    pass",
        "pytest.importorskip('numpy')",
        "if a:\n    pytest.importorskip('fcntl')",
        "def g(): pytest.importorskip('fcntl')",
        "g('fcntl', pytest.importorskip, h())",
        f"pytestmark = {SKIP_ELSEWHERE}",
        "print(pytestmark)",
        "pytestmark = os.name == 'nt'",
        "import_module()",
        "if sys.platform == 'darwin':\n    raise ImportError",
        "if sys.platform == 'win32' and a:\n    raise ImportError",
        "if sys.platform == 'win32':\n    sys.exit(a())\nelse:\n    sys.exit(b())",
        f"@{SKIP_ELSEWHERE}",
        "@pytest.mark.skipif(sys.platform == 'win32' and a, reason='r')",
        "@pytest.mark.skipif(sys.platform +)",
        "@skip_slow",
    ],
)
def test_what_lets_windows_in(above):
    assert runs(f"{above}\n{F}")


@pytest.mark.parametrize(
    ("test", "in_if", "in_else"),
    [
        ("os.name == 'nt'", True, False),
        ("os.name == 'posix'", False, True),
        ("os.name == 'nt' and a", True, True),
        ("a", True, True),
    ],
)
def test_a_definition_under_a_test(test, in_if, in_else):
    source = f"if {test}:\n    def f(): pass\nelse:\n    def g(): pass"
    assert (runs(source, "f"), runs(source, "g")) == (in_if, in_else)


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("def f(): os.fork()", "f", False),
        ("def f(repo): repo.fork()", "f", True),
        ("class C:\n    def f(s): pass\n    def g(s): os.fork()", "C.f", True),
        ("def f():\n    def setUp():\n        if os.name == 'nt': raise E", "f", True),
        ("def open_on_linux(): pass", "open_on_linux", False),
        (f"@{SKIP}\nclass C:\n    def f(s): pass", "C.f", False),
    ],
)
def test_a_definition_itself(source, name, expected):
    assert runs(source, name) is expected


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("if os.name == 'nt':\n            self.skipTest('r')", False),
        ("super().setUp()\n        if os.name == 'nt':\n            self.skipTest('r')", False),
        ("if os.name == 'posix':\n            self.skipTest('r')", True),
        ("pass", True),
    ],
)
def test_a_set_up_that_skips_speaks_for_its_class(start, expected):
    source = f"class C:\n    def setUp(self):\n        {start}\n    def test(self): pass"
    assert runs(source, "C.test") is expected


@pytest.mark.parametrize(
    ("name", "caller", "expected"),
    [
        ("_f", "if os.name == 'posix':\n        _f()", False),
        ("_f", "if sys.platform != 'win32':\n        _f()", False),
        ("_f", "if os.name == 'posix':\n        _f()\n    _f()", True),
        ("_f", "print(os.name)", True),
        ("f", "if os.name == 'posix':\n        f()", True),
    ],
)
def test_a_private_helper_runs_where_its_callers_do(name, caller, expected):
    assert runs(f"def {name}(): pass\ndef g():\n    {caller}", name) is expected


NOT_ABOUT_PLATFORMS = [
    f"if a:\n    raise E\n{F}",
    f"if a:\n    {F}",
    f"@pytest.mark.skipif(a)\n{F}",
    f"@cached\n{F}",
]


@pytest.mark.parametrize(
    "source",
    [
        *NOT_ABOUT_PLATFORMS,
        f"if os.name == 'nt':\n    g()\n{F}",
        f"assert a\nwhile os.name:\n    raise E\n{F}",
        f"def g(): importorskip('a')\n{F}",
    ],
)
def test_what_cannot_keep_windows_out_is_not_parsed(source):
    index = index_of(source)
    assert (index.runs_on_windows(definition(index, "f")), parsed(index)) == (True, [])


@pytest.mark.parametrize("source", NOT_ABOUT_PLATFORMS)
def test_with_everything_every_guard_is_read(source):
    index = index_of_everything(source)
    assert index.runs_on_windows(definition(index, "f")) and parsed(index)


def test_only_the_rules_about_windows_are_silenced():
    assert_findings("""
        import fcntl
        def f():
            with tempfile.NamedTemporaryFile() as t:
                open(t.name).close()
            tempfile.mkdtemp()  # TMP402
        with tempfile.NamedTemporaryFile() as t:
            open(t.name).close()
    """)
