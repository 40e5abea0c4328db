"""Fixes repeat until nothing changes, and a bad one is dropped. The bad ones are planted."""

import pytest

from tempsafe_lint import fix
from tempsafe_lint.checking import documents
from tempsafe_lint.findings import Analysis, Edit, Finding, Fix, Position, Span
from tests.front_ends.project import FAULTS
from tests.front_ends.samples import LEAK, commented, joined

BAD = ["breaks-syntax", "breaks-scopes", "keeps-finding", "adds-finding", "not-in-encoding"]


def module(**fixes):
    functions = [commented(LEAK, f"# fix: {fixes[name]}").replace("create", name) for name in fixes]
    return "# coding: latin-1\n" + joined(*functions)


@pytest.fixture(scope="module")
def fixed(shared_project):
    files = {f"alone/{bad}.py": module(only=bad) for bad in BAD}
    files |= {f"mixed/{bad}.py": module(a="good", b=bad, c="good", d=bad) for bad in BAD}
    project = shared_project(files)
    return project, project.run("--fix", env=FAULTS)


@pytest.mark.parametrize("bad", BAD)
def test_a_bad_fix_is_dropped_and_its_finding_reported(fixed, bad):
    project, done = fixed
    assert project.text(f"alone/{bad}.py") == module(only=bad)
    assert done.codes_in(f"alone/{bad}.py") == ["TMP401"]


@pytest.mark.parametrize("bad", BAD)
def test_the_good_fixes_beside_a_bad_one_are_kept(fixed, bad):
    project, done = fixed
    source = module(a="good", b=bad, c="good", d=bad)
    expected = source.replace("fd, path = tempfile.mkstemp()  # fix: good", "path = None")
    assert project.text(f"mixed/{bad}.py") == expected
    assert done.codes_in(f"mixed/{bad}.py") == ["TMP401", "TMP401"]


def test_a_dropped_fix_is_no_longer_offered(fixed):
    _, done = fixed
    assert done.status == 1
    assert done.out.endswith("25 findings in 10 files: 10 fixed, 15 left.\n")
    assert "fixable" not in done.out


def test_fixes_in_one_function_take_turns_and_those_in_many_share_an_import():
    line = "    fd{0}, path{0} = tempfile.mkstemp()\n"
    body = "".join(map(line.format, range(3))) + "    return path0, path1, path2\n"
    result = fix("import tempfile\n" + "".join(f"def create{n}():\n{body}" for n in range(4)))
    assert result[1:] == (12, [])
    assert (result.source.count("import os\n"), result.source.count("os.close(")) == (1, 12)
    assert fix(result.source) == (result.source, 0, [])


def test_the_rounds_have_a_bound(monkeypatch):
    def one_finding_a_line(text, settings, parses):
        lines = [n for n, line in enumerate(text.splitlines(), 1) if line == "old"]
        spans = [Span(Position(line, 1), Position(line, 4)) for line in lines]
        return Analysis(
            [Finding("TMP501", "", s, fix=Fix("", (Edit(s, "new"),), True)) for s in spans]
        )

    monkeypatch.setattr(documents, "analyse", one_finding_a_line)
    result = fix("old\n" * 103)
    assert (result.source, len(result.remaining)) == ("new\n" * 100 + "old\n" * 3, 3)
