"""The paths through statements."""

import pytest

from tempsafe_lint.flow.domain.bounds import MOST_PATHS
from tests.flow.language.probes import (
    FAIL,
    cases,
    check,
    check_module,
    ends,
    followed,
    function,
    run,
)


@cases(
    ("body", "expected"),
    {
        "several on a line": ("x = 1; x = 2; return x", "2"),
        "nothing after a return": ("return 1\nreturn 2", "1"),
        "an annotation with a value": ("x: int = 1\nreturn x", "1"),
        "one without": ("x = 1\nx: int\nreturn x", "1"),
        "adding to text": ("x = 'a'\nx += 'b'\nreturn x", "'ab'"),
        "adding to a list": ("x = [1]\nx += [2]\nreturn x", "[1, 2]"),
        "a bare return": ("return", "None"),
        "a raise": ("raise KeyError", "raise KeyError"),
        "a raise of a call": ("raise errors.Custom(1)", "raise Custom"),
        "a raise of a variable": ("raise o", "raise"),
        "a raise that is not meant to happen": ("raise AssertionError", "end"),
        "an assertion holds afterwards": ("assert o\nreturn 1 if o else 2", "1"),
        "one that looks false": ("assert False\nreturn 1", "1"),
        "import": ("import a.b\nreturn a", "a"),
        "import as": ("c = 1\nimport a.b as c\nreturn c", "a.b"),
        "from": ("b = 1\nfrom a import b\nreturn b", "a.b"),
        "from as": ("from a import b as c\nreturn c", "a.b"),
        "a star": ("from a import *\nreturn 1", "1"),
        "a function": ("def h(): return 1\nreturn h()", "1"),
        "a decorated function": ("@g\ndef h(): return 1\nreturn h", "?h"),
        "a class": ("class K: pass\nreturn K", "?K"),
        "elif": ("if o: return 1\nelif g: return 2\nelse: return 3", "1 | 2 | 3"),
        "an elif that is not reached": ("if 1: return 1\nelif g: return 2\nelse: return 3", "1"),
    },
)
def test_simple_statements_and_if(body, expected):
    assert ends(body) == expected


@cases(
    ("body", "expected"),
    {
        "every turn": ("x = ''\nfor c in 'a', 'b': x += c\nreturn x", "'ab'"),
        "perhaps none": ("x = 0\nfor c in o: x = 1\nreturn x", "0 | 1"),
        "break": ("for c in 1, 2: break\nreturn c", "1"),
        "continue": ("for c in 1, 2:\n    continue\n    return 0\nreturn c", "2"),
        "return": ("for c in 1, 2: return c\nreturn 0", "1"),
        "else": ("for c in 1, 2: pass\nelse: return 3", "3"),
        "return skips else": ("for c in 1, 2: return c\nelse: return 3", "1"),
        "break skips else": ("for c in 1, 2: break\nelse: return 3", "None"),
        "the iterable raises": (f"{FAIL}for c in fail(): return 1", "raise ValueError"),
        "while": ("x = 0\nwhile o: x = 1\nreturn x", "0 | 1"),
        "while has one turn": ("x = ''\nwhile o: x += 'a'\nreturn x", "'' | 'a'"),
        "an endless loop is left only by break": (
            "x = 0\nwhile True:\n    if g(): break\n    x = 1\nreturn x",
            "0 | 1",
        ),
        "or by return": ("while True:\n    if g(): return 1\nreturn 2", "1"),
        "and so is while 1": ("while 1:\n    if g(): return 1\nreturn 2", "1"),
    },
)
def test_loops(body, expected):
    assert ends(body) == expected


@cases(
    ("clauses", "expected"),
    {
        "no case may match": ("case 1: return 1", "1 | None"),
        "a wildcard always does": ("case 1: return 1\n case _: return 2", "1 | 2"),
        "unless it has a guard": ("case _ if g: return 1", "1 | None"),
        "a pattern with a name may not": ("case 1 as x: return x", "? | None"),
    },
)
def test_match(clauses, expected):
    assert ends(f"match o:\n {clauses}") == expected


@pytest.mark.parametrize(
    ("subject", "first", "second", "windows"),
    [
        ("sys.platform", "'win32'", "_", [True, False]),
        ("sys.platform", "'linux'", "_", [False, True]),
        ("sys.platform", "'linux'", "'win32'", [False, True]),
        ("o", "'win32'", "'linux'", [True, True]),
    ],
)
def test_which_cases_windows_reaches(subject, first, second, windows):
    body = f"match {subject}:\n case {first}: os.remove(o)\n case {second}: os.remove(g)"
    assert [removal.at.state.windows for removal in run(function(body)).removals] == windows


def test_an_object_is_collected_with_its_last_name():
    check("""
        t = tempfile.TemporaryDirectory()
        d = t.name
        t = None
        os.listdir(d)  # TMP301
        """)


@pytest.mark.parametrize(
    ("error", "mark"),
    [
        ("ValueError(d)", ""),
        ("ValueError(f'see {d}')", ""),
        ("ValueError('failed')", "  # TMP403"),
        ("subprocess.CalledProcessError(1, d)", "  # TMP403"),
        ("", "  # TMP403"),
    ],
)
def test_an_error_that_shows_a_path_keeps_it_on_purpose(error, mark):
    check(f"d = tempfile.mkdtemp(){mark}\nif o:\n    raise {error}\nshutil.rmtree(d)")


def test_an_error_is_not_built_when_there_is_no_temp_path():
    assert followed(function("h = lambda: 1\nraise ValueError([h()])")) == set()


def test_adding_to_a_given_list_hands_a_path_on():
    check("o += [tempfile.mkdtemp()]")


def test_a_function_of_the_module_stays_one_in_its_body():
    check_module("""
        d = tempfile.mkdtemp()  # TMP402
        if d:
            @cache
            def h(d): pass
        """)


def branches(step, count):
    return "".join(f"if o.a{n}:\n    {step.format(n=n)}\n" for n in range(count))


def test_variables_that_are_not_read_again_do_not_keep_paths_apart():
    made = "".join(f"p{n} = None\nif o.a{n}:\n    p{n} = d + '/{n}'\ng(p{n})\n" for n in range(12))
    trace = run(function(f"d = tempfile.mkdtemp()\n{made}"))
    assert trace.is_complete


def test_an_open_object_outlives_the_last_mention_of_its_variable():
    made = "".join(f"p{n} = None\nif o.a{n}:\n    p{n} = d + '/{n}'\ng(p{n})\n" for n in range(12))
    start = "t = tempfile.TemporaryDirectory()\nd = t.name\n"
    trace = run(function(f"{start}{made}os.listdir(d)"))
    assert not any(s.removed for use in trace.uses for s in use.at.state.statuses.values())


def test_a_module_with_many_paths_keeps_its_variables():
    made = "".join(f"p{n} = None\nif o.a{n}:\n    p{n} = d + '/{n}'\n" for n in range(4))
    check_module(f"d = tempfile.mkdtemp()  # TMP402\n{made}")


@pytest.mark.parametrize("before", ["x = 1 if g() else 2", "if o: x = 1\nelse: x = 2"])
def test_paths_that_no_rule_can_tell_apart_go_on_as_one(before):
    assert len(run(function(f"{before}\nos.listdir(o)")).uses) == 1


def test_many_returns_make_one_end():
    trace = run(function(branches("return", 3 * MOST_PATHS) + "return"))
    assert (len(trace.ends), trace.is_complete) == (1, True)
