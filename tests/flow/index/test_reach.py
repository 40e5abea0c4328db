"""The ways in which a function's code can reach an open object."""

import pytest

from tempsafe_lint.flow.index.reach import Reach, derived_names
from tests.flow.index.probes import scope_of_f


def reach(body, **options):
    scope = scope_of_f(f"x = make()\n{body}")
    return Reach(scope, scope.bindings("x")[0], **options)


def kinds(found):
    return " ".join(sorted({touch.kind for touch in found.touches}))


@pytest.mark.parametrize(
    ("body", "of_a_file", "of_a_holder"),
    [
        ("x.name", "label", "label"),
        ("x is None", "label", "label"),
        ("x == 1", "use", "use"),
        ("if x: pass", "label", "use"),
        ("not x", "label", "use"),
        ("1 if x else 2", "label", "use"),
        ("assert c, x", "escape", "escape"),
        ("x.close()", "release", "release"),
        ("del x", "release", "release"),
        ("x.write(1)", "write", "write"),
        ("x.flush()", "write", "write"),
        ("x.read()", "read", "read"),
        ("x.seek(0)", "use", "use"),
        ("x.other()", "escape", "use"),
        ("x.detach()", "escape", "escape"),
        ("x.raw", "escape", "use"),
        ("keep(x.shape)", "escape", "use"),
        ("keep(x.raw)", "escape", "escape"),
        ("x.option = 1", "escape", "escape"),
        ("x.row_factory = sqlite3.Row", "escape", "use"),
        ("x.hook = function", "escape", "escape"),
        ("x[0] = 1", "use", "use"),
        ("keep(x[0])", "escape", "escape"),
        ("with x: pass", "enter", "enter"),
        ("for line in x: keep(line)", "read", "escape use"),
        ("keep(list(x))", "read", "escape"),
        ("keep(iter(x))", "escape", "escape"),
        ("keep(x)", "escape", "escape"),
        ("keep(x.copy())", "use", "use"),
        ("keep([x].copy())", "escape", "escape"),
        ("a[x]", "escape", "escape"),
        ("a >> x", "escape", "escape"),
        ("next(a, x)", "escape", "escape"),
        ("len(x)", "use", "use"),
        ("json.load(x)", "read", "read"),
        ("json.dump(1, x)", "write", "write"),
        ("shutil.copyfileobj(x, y)", "read", "read"),
        ("shutil.copyfileobj(y, x)", "write", "write"),
        ("shutil.copyfileobj(y, fdst=x)", "write", "write"),
        ("shutil.copyfileobj(fsrc=y, fdst=x)", "write", "write"),
        ("shutil.copyfileobj(fdst=y, fsrc=x)", "read", "read"),
        ("os.fsync(x.fileno())", "use", "use"),
        ("os.close(x.fileno())", "escape", "escape"),
        ("subprocess.run(c, stdout=x.fileno())", "use", "use"),
        ("subprocess.run(x.fileno())", "escape", "escape"),
        ("len(x.fileno())", "escape", "escape"),
        ("n = x.fileno()", "escape", "escape"),
        ("y = x; y.name", "use", "use"),
        ("y = x; y.close()", "escape use", "use"),
        ("y = [x]; keep(y)", "escape use", "escape use"),
        ("keep(y := x)", "escape", "escape"),
        ("a.y = x", "escape", "escape"),
        ("return x", "escape", "escape"),
        ("lambda: x.name", "escape label", "escape label"),
    ],
)
def test_what_a_mention_does(body, of_a_file, of_a_holder):
    assert (kinds(reach(body, is_a_file=True)), kinds(reach(body))) == (of_a_file, of_a_holder)


@pytest.mark.parametrize(
    ("body", "kind"), [("os.close(x)", "release"), ("os.write(x, b)", "use"), ("x + 0", "escape")]
)
def test_a_descriptor_may_only_be_passed_as_it_is(body, kind):
    assert kinds(reach(body, is_a_number=True)) == kind


@pytest.mark.parametrize(
    ("body", "holds"),
    [
        ("y = x.cursor()", True),
        ("y = x.other()", False),
        ("y = x[1:]", True),
        ("y = x[1]", False),
        ("y = [x]", True),
        ("y = x[1:] + 1", False),
        ("with x.open() as y: pass", False),
        ("for y in x.cursor(): pass", False),
        ("[1 for y in x.cursor()]", False),
    ],
)
def test_views_that_keep_the_file(body, holds):
    assert [view.holds_the_file for view in reach(body).views] == [holds]


@pytest.mark.parametrize(
    ("body", "gives"), [("return x.cursor()", True), ("a.b = x", True), ("return x.other()", False)]
)
def test_a_view_that_is_given_out(body, gives):
    assert reach(body).gives_out_a_view == gives


@pytest.mark.parametrize(
    ("body", "tampers"),
    [("x.name = 1", True), ("x._closer", True), ("x.name", False), ("y = x.a(); y._b", False)],
)
def test_tampering(body, tampers):
    assert reach(body).is_tampered_with == tampers


@pytest.mark.parametrize(
    ("body", "is_needed"),
    [
        ("here\nx.read()", True),
        ("x.read()\nhere\nx.name", False),
        ("with x:\n    here", True),
        ("with x: pass\nhere", False),
        ("here\nwith x: pass", True),
    ],
)
def test_need_after_a_statement(body, is_needed):
    found = reach(body)
    assert bool(found.needed_after(found.scope.mentions("here")[0].range)) == is_needed


def test_names_that_are_computed_from_a_path():
    scope = scope_of_f("x = 1; a = join(x); b = []; b.append(a); n = len(x); os.stat(x); c = 2")
    assert derived_names(scope, "x") == {"x", "a", "b", "n"}
    assert derived_names(scope, "x", lazy_only=True) == {"x", "a", "b"}
