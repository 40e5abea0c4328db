"""Working programs, each written to be broken by a fix, do the same after it."""

import functools

import pytest

from check_fix_safety import change_in, fixed_forms, read_programs
from tests import windows
from tests.annotations import FIXTURES

PROGRAMS = read_programs(FIXTURES / "fix_safety")

pytestmark = pytest.mark.skipif(windows.NATIVE, reason="the programs have Windows-only bugs")


@functools.cache
def fixed(own_rule):
    return fixed_forms(PROGRAMS, own_rule)


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_does_the_same_after_its_fix(name):
    for form in {fixed(own_rule)[name] for own_rule in (False, True)}:
        assert change_in(PROGRAMS[name], form) == ""


def test_a_good_part_of_the_programs_is_edited():
    assert sum(fixed(False)[name] != text for name, text in PROGRAMS.items()) > len(PROGRAMS) / 8


@pytest.mark.parametrize("other", ["print(2)", "print(1); 1 / 0", "print(1); open('a', 'w')"])
def test_the_comparison_sees_output_errors_and_files(other):
    assert change_in("print(1)", other)
