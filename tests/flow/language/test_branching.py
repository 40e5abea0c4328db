"""A test sends each path one way, and the same test sends it the same way again."""

import pytest

from tests.flow.language.probes import FAIL, check, ends


@pytest.mark.parametrize(
    ("test", "taken"),
    [
        ("-1", "'yes'"),
        ("not 0", "'yes'"),
        ("1 and 0", "'no'"),
        ("0 or 1", "'yes'"),
        ("0 and fail()", "'no'"),
        ("1 or fail()", "'yes'"),
        ("o and not o", "'no'"),
        ("o", "'no' | 'yes'"),
        ("fail()", "raise ValueError"),
        ("not fail()", "raise ValueError"),
        ("o and fail()", "'no' | raise ValueError"),
    ],
)
def test_the_ways_that_a_test_can_go(test, taken):
    assert ends(f"{FAIL}return 'yes' if {test} else 'no'") == taken
    assert ends(f"{FAIL}if {test}:\n    return 'yes'\nreturn 'no'") == taken


def twice(first, second, between="pass"):
    return ends(f"if {first}:\n    return 1\n{between}\nif {second}:\n    return 2\nreturn 3")


@pytest.mark.parametrize(
    "test", ["o and g", "o.a and o.b", "o.a and not g", "o.a == 1 and g", "(o.a or o.b) and g"]
)
def test_a_compound_test_that_has_failed_fails_again(test):
    assert twice(test, test) == "1 | 3"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("g(1) and g(2)", "g(3) and g(4)"),
        ("o and g(1)", "o and g(2)"),
        ("o.a and o.b", "o.a and o.c"),
        ("o.a and g", "o.a and not g"),
        ("g and o == 1", "g and o == 2"),
        ("g and 0 < o < 5", "g and 0 < o < 9"),
    ],
)
def test_another_compound_test_can_still_hold(first, second):
    assert twice(first, second) == "1 | 2 | 3"


@pytest.mark.parametrize("change", ["g = o.next()", "o.a = o.next()"])
def test_a_compound_test_is_open_again_once_a_part_has_changed(change):
    assert twice("o.a and g", "o.a and g", change) == "1 | 2 | 3"


def test_a_compound_test_that_has_raised_can_be_tried_again():
    helpers = """
        class Job:
            def __init__(self): pass
            @property
            def ready(self):
                return probe()
        """
    body = """
        d = tempfile.mkdtemp()
        job = Job()
        try:
            if job.ready and o:
                pass
            return 1
        except OSError:
            return 2 if job.ready and o else 3
        """
    assert ends(body, helpers) == "1 | 2 | 3"


@pytest.mark.parametrize(
    ("flag", "mark"),
    [
        ("force = args.level > 2", ""),
        ("large = args.level > 2", "  # TMP101"),
        ("force = args.verbose", "  # TMP101"),
    ],
)
def test_a_computed_flag_is_judged_by_its_variable(flag, mark):
    check(f"""
        args = argparse.ArgumentParser().parse_args()
        {flag}
        if {flag.split()[0]}:
            shutil.rmtree(args.output){mark}
        """)
