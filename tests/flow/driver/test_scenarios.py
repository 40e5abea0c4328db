"""An object is followed from one method into those that may be called after it."""

from textwrap import indent

import pytest

from tempsafe_lint.flow.domain.bounds import Bound
from tempsafe_lint.flow.driver import entries, entry_arguments
from tempsafe_lint.flow.index.relevance import Effect
from tests.flow.harness import assert_findings, definition, index_of, trace_of
from tests.flow.index.probes import index_of_everything, names, parsed

MAKE = "self.d = tempfile.mkdtemp()"
USE = "g(self.d)"
REMOVE = "shutil.rmtree(self.d)"


def class_c(**bodies):
    methods = (f"    def {m}(self, p):\n{indent(body, ' ' * 8)}\n" for m, body in bodies.items())
    return "class C:\n" + "".join(methods)


def scenario_of(source, make=index_of):
    """Run the first function of a snippet."""
    index = make(source)
    first = next(found for found in index.module.outline.definitions if not found.is_class)
    return entries.run_entry(index, first)


@pytest.fixture
def started(monkeypatch):
    """The names of the functions that are started, in order."""
    found, start = [], entry_arguments.start

    def record(m, states, function):
        found.append(function.name)
        return start(m, states, function)

    monkeypatch.setattr(entry_arguments, "start", record)
    return found


@pytest.mark.parametrize(
    ("source", "order"),
    [
        (class_c(a=MAKE, b=USE, c="pass"), "a b"),
        (class_c(a="self.d = '/tmp/a'", b=USE), "a b"),
        (class_c(a="self.d = 'a'", b=USE), "a"),
        (class_c(a="os.chdir(tempfile.mkdtemp())", b="os.chdir(p)"), "a b"),
        (class_c(a="os.chdir(p)", b="os.chdir(p)"), "a"),
        (class_c(a=MAKE, b="self.e = self.d + '/e'", c="g(self.e)"), "a b c"),
        (class_c(a=MAKE, b="self.e = self.d", c="self.f = self.e", last="g(self.f)"), "a b c"),
        (class_c(a="global d\nd = tempfile.mkdtemp()", b=USE), "a"),
        (class_c(a=MAKE, __init__="self.d = None"), "a"),
        (class_c(a=MAKE, b="shutil.rmtree(p)"), "a"),
        (class_c(__init__=MAKE, b="shutil.rmtree(p)"), "__init__ b"),
        (class_c(__init__="pass", b="shutil.rmtree(p)"), "__init__"),
        (class_c(__init__=MAKE, setUp=USE), "__init__ setUp"),
        (class_c(setUpClass=MAKE, setUp=USE), "setUpClass setUp"),
        (class_c(setUp=MAKE, setUpClass=USE), "setUp"),
        (class_c(setUp=MAKE, test=USE, tearDown=REMOVE), "setUp tearDown test tearDown"),
        (
            class_c(setUpClass=MAKE, tearDownClass="pass", tearDown="pass"),
            "setUpClass tearDownClass",
        ),
        (class_c(test=MAKE, other=USE, tearDown=REMOVE), "test tearDown"),
        (class_c(test="pass", tearDown="pass"), "test"),
        (class_c(test="os.chdir(p)", tearDown="pass"), "test tearDown"),
        (class_c(a=MAKE, tearDown="pass"), "a"),
        (class_c(a=MAKE, tearDown=USE), "a tearDown"),
        (class_c(a=MAKE, b="self.addCleanup(g, self.d)", tearDown="pass"), "a b tearDown"),
        (class_c(a=f"{MAKE}\nself.addCleanup(g, self.d)", tearDown="pass"), "a"),
        (class_c(a=MAKE, b=USE, tearDown="pass"), "a b"),
    ],
)
def test_the_methods_that_follow(started, source, order):
    scenario_of(source)
    assert started == order.split()


@pytest.mark.parametrize(
    ("source", "order"),
    [
        (class_c(a=REMOVE, __init__="self.d = p"), "__init__ a"),
        (class_c(a="p = self.root\nshutil.rmtree(p)", __init__="self.root = p"), "__init__ a"),
        (class_c(a=USE, __init__="self.d = p"), "a"),
        (class_c(a="g(self.root)", __init__="self.root = p"), "a"),
        (class_c(a=f"g(self.n)\n{REMOVE}", __init__="self.n = p"), "a"),
        (class_c(a=REMOVE, __init__=USE), "a"),
        (class_c(__init__=f"self.d = p\n{REMOVE}"), "__init__"),
        (class_c(clean=REMOVE, __init__="self.d = p"), "clean"),
        (class_c(clean=REMOVE, __init__=MAKE), "__init__ clean"),
        (class_c(clean=REMOVE, __init__="self.d = os.getenv('D')"), "__init__ clean"),
    ],
)
def test_a_removal_starts_from_the_initialiser_that_chose_the_path(started, source, order):
    scenario_of(source)
    assert started == order.split()


def test_with_everything_a_cleaning_method_starts_from_its_initialiser_too(started):
    scenario_of(class_c(clean=REMOVE, __init__="self.d = p"), index_of_everything)
    assert started == ["__init__", "clean"]


def test_an_initialiser_that_names_no_removed_path_is_not_parsed():
    index = scenario_of(class_c(a=REMOVE, __init__="self.n = p")).index
    assert not any("__init__" in text for text in parsed(index))


@pytest.mark.parametrize(
    ("source", "covered"),
    [
        (class_c(__init__=MAKE, b=USE), "__init__ b"),
        (class_c(a=MAKE, b=USE), "a"),
        (class_c(__init__="self.b(p)", b=MAKE), "__init__"),
        (class_c(setUp=MAKE, tearDown=REMOVE), "setUp tearDown"),
        (class_c(test=MAKE, tearDown=REMOVE), "test"),
        (class_c(__init__=MAKE, setUp="self.e = self.d + '/e'", b="g(self.e)"), "__init__ setUp"),
    ],
)
def test_what_follows_an_initialiser_needs_no_run_of_its_own(source, covered):
    assert {m.name for m in scenario_of(source).covered} == set(covered.split())


@pytest.mark.parametrize(
    ("body", "exports"),
    [
        ("return tempfile.mkdtemp()", True),
        ("return '/tmp/a'", True),
        ("shutil.rmtree(p)", True),
        ("shutil.rmtree(os.path.dirname(p))", True),
        ("shutil.rmtree(os.path.join(p, 'tmp'))", True),
        ("shutil.rmtree('tmp')", True),
        ("tempfile.mkdtemp()", False),
        ("os.remove(p)", False),
        ("if force: shutil.rmtree(p)", False),
        ("shutil.rmtree(os.path.join(p, 'logs'))", False),
        ("shutil.rmtree(os.path.join(p, g()))", False),
        ("shutil.rmtree(os.getcwd())", False),
        ("shutil.rmtree(g() + '/tmp')", False),
        ("shutil.rmtree('')", False),
    ],
)
def test_callers_are_run_when_their_values_matter(body, exports):
    assert names(scenario_of(f"def f(p, force):\n    {body}").exporters) == ["f"] * exports


@pytest.mark.parametrize(
    ("source", "exporters"),
    [
        (class_c(__init__=MAKE), ["C.__init__"]),
        (class_c(__init__="pass"), []),
        (class_c(a=MAKE), []),
    ],
)
def test_those_who_make_an_object_with_a_resource_are_run(source, exporters):
    assert names(scenario_of(source).exporters) == exporters


@pytest.mark.parametrize(
    ("body", "effect", "remains"),
    [
        ("return tempfile.mkdtemp()", Effect.GIVES_A_RESOURCE, True),
        (MAKE, Effect.GIVES_A_RESOURCE, True),
        (
            "logging.getLogger().addHandler(logging.FileHandler(p))\nreturn shutil.rmtree(q)",
            Effect.GIVES_A_RESOURCE,
            True,
        ),
        ("os.rmdir(tempfile.mkdtemp())\nreturn 1", Effect.GIVES_A_RESOURCE, False),
        ("shutil.rmtree(p)", Effect.REMOVES_TREES, True),
        ("shutil.rmtree(tempfile.mkdtemp())", Effect.REMOVES_TREES, False),
        ("shutil.rmtree(tempfile.mkdtemp())\nos.remove(p)", Effect.REMOVES_TREES, False),
    ],
)
def test_a_run_narrows_the_effects_of_its_entry(body, effect, remains):
    scenario = scenario_of(class_c(a=body))
    assert scenario.index.relevance.may(scenario.entry, effect) is remains


def test_the_next_method_starts_from_a_bounded_number_of_states():
    stores = "\n".join(f"if p.a{n}: self.d{n} = tempfile.mkdtemp()" for n in range(3))
    trace = trace_of(class_c(a=stores, b="g(self.d0)"), "C.a")
    assert list(trace.cut_short.values()) == [{Bound.STARTS}]


def test_a_registered_cleanup_is_no_stored_resource():
    scenario = scenario_of(class_c(__init__="self.addCleanup(os.rmdir, tempfile.mkdtemp())"))
    assert not scenario.m.trace.on_self


def test_a_run_that_is_cut_short_narrows_nothing():
    scenario = scenario_of("def f(p):\n    d = tempfile.mkdtemp()\n    f(d)\n    shutil.rmtree(d)")
    assert not scenario.m.trace.is_complete
    assert scenario.index.relevance.may(scenario.entry, Effect.REMOVES_TREES)


def test_a_run_after_another_method_narrows_nothing():
    index = scenario_of(class_c(a=MAKE, b=REMOVE)).index
    assert index.relevance.may(definition(index, "C.b"), Effect.REMOVES_TREES)


@pytest.mark.parametrize(
    ("body", "is_owned"),
    [
        (MAKE, False),
        ("self.d = tempfile.TemporaryDirectory()", True),
        ("self.d = [tempfile.TemporaryFile()]", True),
        ("self.d, _ = tempfile.mkstemp()", False),
        (f"if p: {MAKE}", False),
    ],
)
def test_the_trace_says_what_the_object_keeps(body, is_owned):
    trace = trace_of(class_c(a=body), "C.a")
    assert trace.on_self == {trace.resources[0]: "d"}
    assert bool(trace.owned_by_self) is is_owned


WRITE = "self.t = tempfile.NamedTemporaryFile(delete=False)\nself.t.write(b'a')"
READ = "open(self.t.name).close()"
UNLINK = "os.unlink(self.t.name)"
CONNECT = f"{MAKE}\nself.db = sqlite3.connect(self.d + '/a')"
ENTER = "self.d = tempfile.mkdtemp()\nos.chdir(self.d)"
GONE = "with tempfile.TemporaryDirectory() as d:\n    self.d = d"

FINDINGS = {
    "never removed": class_c(__init__=f"{MAKE}  # TMP402"),
    "removed by another method": class_c(__init__=MAKE, close=REMOVE),
    "removed by other code": class_c(__init__=MAKE) + "def f(c): shutil.rmtree(c.d)",
    "removed by a registered cleanup": class_c(setUp=f"{MAKE}\nself.addCleanup(os.rmdir, self.d)"),
    "replaced by a later method": class_c(__init__=MAKE, renew=f"{REMOVE}\n{MAKE}"),
    "replaced by a test": class_c(setUp=MAKE, test=f"{REMOVE}\n{MAKE}  # TMP402"),
    "made beside the attribute": class_c(
        __init__=MAKE, close=f"{REMOVE}\ntempfile.mkdtemp()  # TMP402"
    ),
    "kept while another is made": class_c(
        __init__=f"{MAKE}  # TMP402", a=f"{USE}\nos.rmdir(tempfile.mkdtemp())"
    ),
    "an object replaced by a later method": class_c(
        __init__="self.t = tempfile.NamedTemporaryFile(delete=False)",
        renew=f"self.t.close()\n{UNLINK}\nself.t = tempfile.NamedTemporaryFile(delete=False)",
    ),
    "stored and gone": class_c(__init__=f"{GONE}  # TMP301"),
    "stored, and gone as the initialiser fails": class_c(__init__=f"{GONE}\n    raise E"),
    "not used after the initialiser has failed": class_c(
        __init__=f"{MAKE}\nif p:\n    {REMOVE}\n    raise E", test="os.listdir(self.d)"
    ),
    "stored and gone in an ordinary method": class_c(a=GONE),
    "stored and gone after a failure": class_c(
        __init__=f"{MAKE}\nif p:\n    {REMOVE}\n    raise E", close=REMOVE
    ),
    "gone before the next method": class_c(a=GONE, b="os.listdir(self.d)  # TMP301"),
    "gone, but made again in between": class_c(a=GONE, b="os.listdir(self.d)", c="self.d = p"),
    "gone after it was used": class_c(a=f"{GONE}\n    self.b(p)", b="os.listdir(self.d)"),
    "a closed file beside a directory": class_c(
        __init__=f"{MAKE}\nself.log = open(self.d + '/a')\nself.log.close()", close=REMOVE
    ),
    "stored inside a container": class_c(
        __init__="self.all = []\nself.all.append(tempfile.mkdtemp())",
        close="for d in self.all: shutil.rmtree(d)",
    ),
    "held": class_c(__init__=f"{CONNECT}  # TMP202", close=REMOVE),
    "held, but closed in between": class_c(__init__=CONNECT, close=REMOVE, a="self.db.close()"),
    "held through a test": class_c(setUp=f"{CONNECT}  # TMP202", test=REMOVE, a="self.db.close()"),
    "held until the tear-down": class_c(
        setUp=f"{CONNECT}  # TMP202", tearDown=REMOVE, a="self.db.close()"
    ),
    "inside on leaving": class_c(__enter__=f"{ENTER}  # TMP204", __exit__=REMOVE),
    "perhaps outside by then": class_c(a=ENTER, b=REMOVE),
    "the user's path": class_c(__init__="self.d = sys.argv[1]", a=f"{REMOVE}  # TMP101"),
    "the user's path, or another": class_c(
        __init__="self.d = sys.argv[1]", a=REMOVE, b="self.d = g()"
    ),
    "a temp path, or another": class_c(
        __init__=MAKE, a=f"{REMOVE}\nos.listdir(self.d)  # TMP301", b="self.d = g()"
    ),
    "released only in __del__": class_c(
        __init__="self.file = open(p)", __del__="self.file.close()"
    ).replace("__del__(self, p):", "__del__(self):  # TMP404"),
    "released elsewhere too": class_c(
        __init__="self.file = open(p)", __del__="self.file.close()", a="self.file.close()"
    ),
}


@pytest.mark.parametrize("snippet", FINDINGS.values(), ids=FINDINGS)
def test_findings_across_methods(snippet):
    assert_findings(snippet)


@pytest.mark.parametrize(
    ("other", "finding"), [("g(self.t.name)", "  # TMP303"), ("g(self.t)", "")]
)
def test_a_write_stays_unflushed_unless_another_method_may_flush_it(other, finding):
    assert_findings(class_c(a=WRITE, b=READ + finding, c=other), codes=frozenset({"TMP303"}))


def test_only_the_methods_that_name_what_del_releases_are_its_rivals(started):
    source = class_c(__del__="self.file.close()\np.close()", a="g(self.file)", b="g(self.n)")
    list(entries.traces(index_of(source)))
    assert started == ["__del__", "__del__", "a"]
