"""Working programs, each written to be broken by a fix, do the same after it."""

import functools
import json

import pytest

from check_fix_safety import change_in, fixed_forms, read_programs
from tests import windows
from tests.annotations import FIXTURES
from tests.stage.batch import write_files

PROGRAMS = read_programs(FIXTURES / "fix_safety")
RUN_EACH = """
import contextlib, io, json, os, runpy, sys
home, outputs = os.getcwd(), []
for name in sys.argv[1:]:
    os.mkdir(work := os.path.join(home, name[:-3]))
    os.chdir(work)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        runpy.run_path(os.path.join(home, name))
    outputs.append(output.getvalue())
print(json.dumps(outputs))
"""

pytestmark = pytest.mark.skipif(windows.NATIVE, reason="the programs have Windows-only bugs")


@functools.cache
def fixed(own_rule):
    return fixed_forms(PROGRAMS, own_rule)


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_does_the_same_after_its_fix(name):
    for form in {fixed(own_rule)[name] for own_rule in (False, True)}:
        assert change_in(PROGRAMS[name], form) == ""


def test_renames_do_the_same_on_windows(tmp_path):
    """Only there does `rename` differ from `replace`."""
    names, outputs = [name for name in PROGRAMS if name.startswith("tmp205")], []
    for folder, texts in ((tmp_path / "before", PROGRAMS), (tmp_path / "after", fixed(False))):
        write_files(folder, {name: texts[name] for name in names})
        done = windows.run("-c", RUN_EACH, *names, cwd=folder)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        outputs.append(dict(zip(names, json.loads(done.stdout), strict=True)))
    before, after = outputs
    assert before["tmp205_caller_catches_exception.py"].split() == ["taken", "first"]
    assert after == before


def test_a_good_part_of_the_programs_is_edited():
    """It is a count and no share, since most new programs get no safe fix once they are mended."""
    assert sum(fixed(False)[name] != text for name, text in PROGRAMS.items()) > 100


@pytest.mark.parametrize("other", ["print(2)", "print(1); 1 / 0", "print(1); open('a', 'w')"])
def test_the_comparison_sees_output_errors_and_files(other):
    assert change_in("print(1)", other)
