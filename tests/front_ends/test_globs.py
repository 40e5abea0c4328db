"""The patterns of the settings, beside the real Ruff's."""

import json
import os

import pytest

from tests.front_ends.project import posix_only

pytestmark = posix_only

REPORTED = b"\0"
NAMES = "a b 1 ab \xe9 {a} a,b [a tests/t src/s src/tests/t src/a/b/c a/x"
FILES = {f"{name}.py" for name in NAMES.split()}
SAME = r"""
tests ./tests tests/** **/tests/ */tests src/**/c.py **/b/** s*c.py a**x.py src//s.py
{a,b}.py {a,{b,1}}.py {src/{s,tests/*},a/x}.py {**/t.py,b.py} {a\,b}.py *.{py} a{**/x,b}.py
[ab].py []a].py [a-].py [0-9].py [{]a[}].py [[]a.py \a.py a?.py !a.py
"""
# What only we leave out, and what only Ruff does. docs/settings.md lists these.
DIFFERENT = {
    "tests/": ({"src/tests/t.py"}, set()),
    "a{,b}.py": ({"a.py"}, set()),
    "{a}.py": ({"{a}.py"}, set()),
    "a[!q]x.py": (set(), {"a/x.py"}),
    "./??.py": (set(), {"\xe9.py"}),
}
PATTERNS = [*SAME.split(), *DIFFERENT]


@pytest.fixture(scope="module")
def left_out(shared_project):
    """By us and by Ruff, for each pattern."""
    files = {}
    for number, pattern in enumerate(PATTERNS):
        line = f"extend-exclude = {json.dumps([pattern])}\n"
        files[f"p{number}/pyproject.toml"] = f"[tool.ruff]\n{line}[tool.tempsafe-lint]\n{line}"
        files |= {f"p{number}/{name}": REPORTED for name in FILES}
    project = shared_project(files)
    ours = project.run()
    assert ours.err == ""
    listed = project.ruff("--show-files").out.splitlines()
    both = ours.paths, [os.path.relpath(path, project.folder) for path in listed]
    return {
        pattern: [{name for name in FILES if f"p{number}/{name}" not in kept} for kept in both]
        for number, pattern in enumerate(PATTERNS)
    }


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_leaves_out_what_it_does_in_ruff(left_out, pattern):
    ours, ruffs = left_out[pattern]
    assert (ours - ruffs, ruffs - ours) == DIFFERENT.get(pattern, (set(), set()))
    assert ours or ruffs or pattern == "!a.py"


def test_nested_braces_on_the_command_line(project):
    project.write(dict.fromkeys(["a.py", "b.py", "c.py", "d.py", "e.py"], REPORTED))
    assert project.run("--exclude", "{a,{b,c}}.py,d.py").paths == ["e.py"]


@pytest.mark.parametrize("pattern", ["[a.py", "{a,b.py", "a}.py", "[z-a].py", "a\\", "[]"])
def test_what_ruff_refuses_gets_a_warning(project, pattern):
    line = f"exclude = {json.dumps([pattern])}\n"
    project.write(
        {"pyproject.toml": f"[tool.ruff]\n{line}[tool.tempsafe-lint]\n{line}", "a.py": ""}
    )
    assert "error parsing glob" in project.ruff().err
    done = project.run()
    assert done.status == 0
    place = project.folder / "pyproject.toml"
    assert done.err.startswith(f"warning: {place}: exclude: malformed pattern `{pattern}`: ")


def test_each_source_of_patterns_is_warned_of_once_and_still_matches_as_text(project):
    table = '[tool.tempsafe-lint]\nper-file-ignores = {"{x" = ["TMP4"]}'
    project.write({"sub/pyproject.toml": table, "sub/a.py": "", "[a.py": REPORTED})
    done = project.run("--extend-exclude=[a.py", ".", "sub")
    assert (done.status, done.err.count("warning: ")) == (0, 2)
    assert "--extend-exclude: malformed" in done.err
    assert "per-file-ignores: malformed" in done.err
    assert project.run("--quiet", "sub").err == ""


def test_many_stars_and_many_braces_finish(project):
    name = "a" * 80 + ".py"
    assert project.write({name: REPORTED}).run("--exclude", "*a" * 25 + "*b").paths == [name]
    done = project.run("--exclude", "{a,b}" * 40)
    assert (done.status, "over 10,000 alternatives" in done.err) == (2, True)
