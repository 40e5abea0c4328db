"""Branches that no rule can tell apart cost nothing, and a bound that is met is reported."""

import re

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.flow.domain import bounds
from tempsafe_lint.flow.domain.bounds import Bound
from tempsafe_lint.project.portability import MOST_IMPORTED
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.syntax import LONGEST_LITERAL
from tests.annotations import FIXTURES
from tests.flow.harness import module_text, trace_of


def function(step, count, helpers=""):
    """A function that repeats `step`, and then removes a directory that is still held."""
    steps = "".join(f"    {line}\n" for n in range(count) for line in step.format(n=n).split("\n"))
    start = "def f(o, g):\n    d = tempfile.mkdtemp()\n    words = [d]\n"
    end = "    g(words)\n    db = sqlite3.connect(d + '/a')\n    wipe(d)\n"
    return f"def wipe(p):\n    shutil.rmtree(p)\n{helpers}{start}{steps}{end}"


@pytest.mark.parametrize(
    "step",
    [
        "if o.a{n}:\n    p{n} = os.path.join(d, '{n}')\n    g(p{n})",
        "p{n} = None\nif o.a{n}:\n    p{n} = os.path.join(d, '{n}')\ng(p{n})",
        "if o.a{n}:\n    words.append(os.path.join(d, '{n}'))",
        "if o.a{n}:\n    with open(d + '/{n}', 'w') as f{n}:\n        f{n}.write('x')",
        "if o.a{n}:\n    with tempfile.TemporaryDirectory() as e{n}:\n        g(e{n})",
    ],
)
def test_forty_independent_branches_are_analysed_whole(step):
    analysis = analyse(module_text(function(step, 40)), Settings())
    assert ([f.code for f in analysis.findings], analysis.cut_short) == (["TMP202"], ())


def test_writes_on_different_branches_make_one_state():
    writes = "".join(f"        if o.a{n}:\n            t.write(b'x')\n" for n in range(40))
    assert trace_of(f"def f(o):\n    with tempfile.TemporaryFile() as t:\n{writes}").is_complete


CHAIN = "".join(f"def h{n}(p):\n    h{n + 1}(p)\n" for n in range(9))
STORES = "".join(
    f"    def m{n}(self):\n        self.a{n} = tempfile.mkdtemp(dir=self.a{n - 1})\n"
    for n in range(1, 4)
)
CUT_SHORT = {
    Bound.PATHS: function("if o.a{n}:\n    f{n} = open(d + '/{n}')", 8),
    Bound.OUTCOMES: function("g(" + "d if o.next() else 0, " * 6 + ")", 1),
    Bound.CALLS: function("h(d)", bounds.MOST_CALLS + 1, "def h(p):\n    print(p)\n"),
    Bound.DEPTH: function("h0(d)", 1, CHAIN),
    Bound.RECURSION: function("h(d)", 1, "def h(p):\n    h(p)\n"),
    Bound.RESOURCES: function("p{n} = tempfile.mkdtemp()\nos.rmdir(p{n})\nprint(p0)", 30),
    Bound.ITEMS: function("for p in [" + "d + '/a', " * 30 + "]:\n    g(p)", 1),
    Bound.OPTIONS: function("if o.a{n}:\n    p = '{n}'\nshutil.rmtree(p)", 9),
    Bound.STARTS: "class C:\n    def f(self, o):\n"
    + "".join(f"        self.d{n} = tempfile.mkdtemp() if o.a{n} else None\n" for n in range(3))
    + "    def g(self):\n        print(self.d0)\n",
    Bound.METHODS: f"class C:\n    def f(self):\n        self.a0 = tempfile.mkdtemp()\n{STORES}",
}


@pytest.mark.parametrize("bound", Bound, ids=lambda bound: bound.name)
def test_a_bound_that_is_met_is_recorded(bound):
    source = CUT_SHORT[bound]
    assert not trace_of(source, "C.f" if source.startswith("class") else "f").is_complete
    assert bound.value in [cut.reason for cut in analyse(module_text(source), Settings()).cut_short]


def test_the_manual_lists_every_bound():
    page = (FIXTURES.parent / "docs" / "limits.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"(?m)^\| `([A-Z_]+)` \| ([\d,]+) \|", page))
    numbers = {**vars(bounds), "LONGEST_LITERAL": LONGEST_LITERAL, "MOST_IMPORTED": MOST_IMPORTED}
    assert listed == {name: f"{n:,}" for name, n in numbers.items() if type(n) is int}
