"""The values of expressions."""

import pytest

from tempsafe_lint.flow.domain.bounds import MOST_ITEMS
from tests.flow.language.probes import cases, check, ends, function, run

VALUES = {
    "12": "12",
    "0x10": "?",
    "9" * 5000: "?",
    "-3": "-3",
    "-True": "-1",
    "~3": "?",
    "-o": "?",
    "not 0": "True",
    "not o": "not(?o)",
    "'a' 'b'": "'ab'",
    "f'a{o}b'": "a<?o>b",
    "b'/dev/null'": "b'/dev/null'",
    "[1, 2, 3][1]": "2",
    "[1, 2, 3][1:]": "[2, 3]",
    "[1, 2, 3][:-1]": "[1, 2]",
    "[1, 2, 3][o:]": "?",
    "[1, 2, 3]['a':]": "?",
    "(1, *[2, 3])": "(1, 2, 3)",
    "[1, *o]": "[1, ...]",
    "{'a': 1, **{'b': 2}}": "{'a': 1, 'b': 2}",
    "[x for x in (1, 2)]": "[1, 2, ...]",
    "[y for x in ([1], [2]) for y in x]": "[1, 2, ...]",
    "{k: v for k, v in [('a', 1)]}": "{'a': 1, ...}",
    "[*(x for x in (1, 2))]": "[1, 2, ...]",
    "[1 for o.a in [2]]": "[1, ...]",
    "[1 for a, (b, c) in o]": "[1, ...]",
    "g().name": "?name",
    "o / 'a'": "<?o>/a",
    "o / 2": "?",
    "2 / o": "?",
    "'a%sb' % o": "a<?o>b",
    "o % g": "?",
    "'a' + o": "a<?o>",
    "o - 'a'": "?",
    "[1] + [2]": "[1, 2]",
    "[1] * o": "?",
    "{'a': 1} | {'b': 2}": "{'a': 1, 'b': 2}",
    "o | g": "|(?o, ?g)",
    "o + g": "?",
    "'a' * o": "a<?>",
    "o * g": "?",
    "1 == 1": "True",
    "1 != 1": "False",
    "None is not None": "False",
    "1 in (1, 2)": "True",
    "1 not in (1, 2)": "False",
    "1 == 1 == o": "?",
    "o < 3": "LessThan(?o, 3)",
    "0 or 2": "2",
    "1 or 2": "1",
    "0 and 2": "0",
    "1 and 2": "2",
    "o or 'a'": "'a' | ?o",
    "o and 'a'": "'a' | ?o",
    "(x := 4, x)": "(4, 4)",
}


@pytest.mark.parametrize("expression", VALUES, ids=lambda expression: expression[:40])
def test_value(expression):
    assert ends(f"return {expression}") == VALUES[expression]


@cases(
    ("body", "expected"),
    {
        "the variable of a comprehension is its own": ("x = 1\n[x for x in o]\nreturn x", "1"),
        "so are unpacked ones": ("x = 1\n[x for w, x in o]\nreturn x", "1"),
        "and those of inner loops": ("x = 1\n[x for w in o for x in w]\nreturn x", "1"),
        "a walrus binds outside it": ("x = 1\n[x := w for w in [2]]\nreturn x", "2"),
        "a descriptor is not negative": ("fd, p = tempfile.mkstemp()\nreturn fd >= 0", "True"),
        "nor is it below zero": ("fd, p = tempfile.mkstemp()\nreturn fd < 0", "False"),
        "it may be below anything else": (
            "fd, p = tempfile.mkstemp()\nreturn 1 if fd < o else 2",
            "1 | 2",
        ),
        "any template keeps a temp path": (
            "return o % tempfile.mkdtemp() if g else None",
            "<?o> <?the temp directory>/<Resource>  | None",
        ),
    },
)
def test_value_after_statements(body, expected):
    assert ends(body) == expected


def test_a_long_set_is_not_taken_to_be_known_whole():
    numbers = ", ".join(map(str, range(MOST_ITEMS)))
    assert ends(f"return 1 in [{numbers}], 1 in {{1, 2}}") == "(True, True)"
    assert ends(f"return {{{numbers}}}").endswith("...]")


@pytest.mark.parametrize(("text", "windows"), [("/dev/null", False), ("data.txt", True)])
def test_a_posix_path_rules_out_windows(text, windows):
    assert [end.windows for end in run(function(f"g({text!r})")).ends] == [windows]


@cases(
    "body",
    {
        "only the name is kept": "g(tempfile.TemporaryDirectory().name)  # TMP302",
        "a variable has the object": "t = tempfile.TemporaryDirectory()\ng(t.name)\nt.cleanup()",
        "a helper gives an object that a variable has": """
            t = tempfile.TemporaryDirectory()
            os.listdir((lambda: t)().name)
            t.cleanup()
            """,
        "a helper has given it to others": """
            def make():
                t = tempfile.TemporaryDirectory()
                o.append(t)
                return t
            os.listdir(make().name)
            """,
    },
)
def test_the_name_of_a_new_object(body):
    check(body)


@pytest.mark.parametrize(
    ("expression", "at_once"),
    [("make().name", [True]), ("make().mode", [False]), ("[make()][0].name", [False])],
)
def test_only_the_name_of_a_call_is_taken_to_drop_its_object(expression, at_once):
    trace = run(function(f"make = tempfile.NamedTemporaryFile\nx = {expression}"))
    assert [collection.at_once for collection in trace.collections] == at_once


@pytest.mark.parametrize(
    ("result", "mark"), [("(line for line in t)", ""), ("[line for line in t]", "  # TMP405")]
)
def test_a_generator_keeps_the_file_that_it_reads(result, mark):
    check(f"t = tempfile.TemporaryFile(){mark}\nreturn {result}", strict=True)


@cases(
    ("body", "expected"),
    {
        "a temp path is not merged with a given one": (
            "d = tempfile.mkdtemp()\nx = o or d\nreturn isinstance(x, str)",
            "True | isinstance(?o, str)",
        ),
        "the right side is run only if needed": (
            "x = 1\no or (x := 2)\nreturn x",
            "1 | 2",
        ),
    },
)
def test_or(body, expected):
    assert ends(body) == expected


def test_plain_defaults_do_not_multiply_the_paths():
    defaults = ", ".join(f"o.a{n} or {n}" for n in range(10))
    assert run(function(f"g({defaults})")).is_complete


@pytest.mark.parametrize(
    ("flag", "mark"),
    [
        ("IS_WINDOWS or False", ""),
        ("o or False", "  # TMP201"),
    ],
)
def test_a_flag_made_with_or_remembers_the_platform(flag, mark):
    check(f"""
        keep = {flag}
        with tempfile.NamedTemporaryFile() as t:{mark}
            if not keep:
                g(t.name)
        """)


@pytest.mark.parametrize(
    ("root", "mark"),
    [
        ("os.environ.get('ROOT', '') or 'x'", ""),
        ("os.environ.get('ROOT', '') or g()", ""),
        ("os.environ.get('ROOT', '') and 'x'", "  # TMP103"),
        ("os.environ.get('ROOT', '') and g()", "  # TMP103"),
    ],
)
def test_or_replaces_an_empty_default(root, mark):
    check(f"root = {root}\nshutil.rmtree(root + '/data'){mark}")


def test_or_keeps_any_other_value_as_it_is():
    assert ends("return (o or g()) is o if o else 0") == "0 | True"


@pytest.mark.parametrize("handing", ["yield t", "yield from t", "yield from [t]"])
def test_what_is_yielded_may_be_flushed(handing):
    check(f"""
        with tempfile.NamedTemporaryFile(delete_on_close=False) as t:
            t.write(b'x')
            {handing}
            g(t.name)
        """)


def test_a_bare_yield_flushes_nothing():
    trace = run(function("with tempfile.TemporaryFile() as t:\n t.write(b'x')\n yield\n t.read()"))
    assert all(status.unflushed for status in trace.transfers[-1].at.state.statuses.values())


def test_or_decides_a_platform_test_on_its_right():
    check("""
        on_windows = os.name == 'nt'
        with tempfile.NamedTemporaryFile() as t:
            if not (keep := o or on_windows):
                g(t.name)
        """)
