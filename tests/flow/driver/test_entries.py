"""Where the interpreter starts."""

import pytest

from tempsafe_lint.flow.driver import entries
from tests.flow.harness import assert_findings, index_of
from tests.flow.index.probes import index_of_everything, names, parsed

MAKE = "def make(): return tempfile.mkdtemp()\n"
TRIGGERED = "def t(): tempfile.mkdtemp()\n"


def started(index):
    return " ".join(names(trace.entry for trace in entries.traces(index)))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{TRIGGERED}def f(): t()\nt()", "t"),
        (f"def f(): make()\n{MAKE}def g(): pass", "make f"),
        (f"{MAKE}def f(): return make()\ndef g(): f()", "make f g"),
        (f"{MAKE}def f(): make(); tempfile.mkdtemp()", "make f"),
        (f"{MAKE}make()", "make <module>"),
        (f"{MAKE}def t(): tempfile.mkdtemp()\ndef f(): make(); tempfile.mkdtemp()", "make t f"),
        ("def a(): return tempfile.mkdtemp() or b()\ndef b(): return a()", "a b"),
        (f"{TRIGGERED}def f(p):\n    s = open(p)\n    os.remove(p)", "t f"),
        (f"{TRIGGERED}def f(p): os.remove(p)\nos.remove(p)", "t"),
        ("class C:\n    x = tempfile.mkdtemp()\n    y = 1", "C"),
        ("class C:\n    def __del__(self): pass", "C.__del__ C.__del__"),
        ("def __del__(): pass", "__del__"),
    ],
)
def test_only_what_can_lead_to_a_finding_is_run(source, expected):
    assert started(index_of(source)) == expected


def test_with_everything_all_is_run():
    index = index_of_everything("def f(): pass\nclass C:\n    y = 1\ng()")
    assert started(index) == "f C <module>"
    assert parsed(index)[-1] == "g()"


def test_an_initialiser_goes_first_and_covers_the_methods_that_follow_it():
    index = index_of("""
        class C:
            def close(self): shutil.rmtree(self.d)
            def __init__(self): self.d = tempfile.mkdtemp()
    """)
    assert started(index) == "C.__init__"


RMTREE = "shutil.rmtree(out)"


@pytest.mark.parametrize(
    ("statements", "run"),
    [
        (["a()", "d = tempfile.mkdtemp()", "b()", "e = d", "c(e)"], [1, 3, 4]),
        (["with tempfile.TemporaryFile() as t: u = g()", "h(u)"], [0, 1]),
        (["os.chdir(a)", "tempfile.mkdtemp()", "os.chdir(b)"], [1, 2]),
        (["if os.listdir(out): sys.exit()", "assert out", "g(out)", RMTREE], [0, 1, 3]),
        (["out = sys.argv[1]", "other = sys.argv[2]", RMTREE], [0, 2]),
        ([RMTREE, "if out: g()"], [0]),
        ([f"def f(): {RMTREE}", "if out: g()", "tempfile.mkdtemp()"], [2]),
        (["tempfile.mkdtemp()", "if out: g()", f"def f(): {RMTREE}"], [0]),
        (["if a:\n    def f(): tempfile.mkdtemp()", "tempfile.mkdtemp()"], [1]),
        (["@g(tempfile.tempdir)\ndef f(): pass", "g()", "tempfile.mkdtemp()"], [2]),
    ],
)
def test_the_statements_of_a_modules_body_that_are_run(statements, run):
    index = index_of("\ndef between(): pass\n".join(statements))
    list(entries.traces(index))
    body = [text for text in parsed(index) if not text.startswith("def ")]
    assert body == [statements[n] for n in run]


@pytest.mark.parametrize(
    "snippet",
    [
        "d = tempfile.mkdtemp()  # TMP402",
        "D = tempfile.mkdtemp()",
        "d = tempfile.mkdtemp()\ndef f(): print(d)",
        "d = tempfile.mkdtemp()  # TMP402\ndef f(d): print(d)",
        "class C:\n    def __init__(self): self.D = tempfile.mkdtemp()  # TMP402\nc = C()",
        "class C:\n    d = tempfile.mkdtemp()",
        "class C:\n    d = tempfile.mktemp()  # TMP501",
        f"{MAKE}make()  # TMP402",
        "d = tempfile.mkdtemp()\ndef f(): pass\nos.rmdir(d)\nos.listdir(d)  # TMP301",
    ],
)
def test_bodies_of_modules_and_classes(snippet):
    assert_findings(snippet)


def test_a_skipped_helper_is_run_once_its_result_turns_out_to_be_removed():
    assert_findings("""
        def chosen():
            return sys.argv[1]
        def f():
            shutil.rmtree(chosen())  # TMP101
    """)
