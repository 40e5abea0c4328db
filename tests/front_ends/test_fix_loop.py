"""Fixes repeat until nothing changes, and a bad one is dropped. The bad ones are planted."""

import pytest

from tempsafe_lint import check, fix
from tempsafe_lint.checking import documents
from tempsafe_lint.findings import Analysis, Edit, Finding, Fix, Position, Span
from tests.front_ends.project import FAULTS
from tests.front_ends.samples import LEAK, TEXT_IN_BINARY, commented, joined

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


def test_fixes_share_a_round_and_an_import():
    line = "    fd{0}, path{0} = tempfile.mkstemp()\n"
    body = "".join(map(line.format, range(3))) + "    return path0, path1, path2\n"
    result = fix("import tempfile\n" + "".join(f"def create{n}():\n{body}" for n in range(4)))
    assert result[1:] == (12, [])
    assert (result.source.count("import os\n"), result.source.count("os.close(")) == (1, 12)
    assert fix(result.source) == (result.source, 0, [])


def count_analyses(monkeypatch):
    texts, analyse = [], documents.analyse

    def counted(text, *arguments, **keywords):
        texts.append(text)
        return analyse(text, *arguments, **keywords)

    monkeypatch.setattr(documents, "analyse", counted)
    return texts


def test_all_fixes_that_do_not_overlap_go_in_one_round(monkeypatch):
    texts = count_analyses(monkeypatch)
    body = "".join(f"    _, path{n} = tempfile.mkstemp()\n    print(path{n})\n" for n in range(150))
    result = fix(f"import tempfile\ndef create():\n{body}", select=["TMP"])
    assert (result.fixed, result.remaining, len(texts)) == (150, [], 2)


def plant(monkeypatch, new):
    """Give each line `old` a finding, with a fix that writes `new(line number)` over it."""

    def one_finding_a_line(text, settings, parses, fixes):
        lines = [n for n, line in enumerate(text.splitlines(), 1) if line.startswith("old")]
        spans = [Span(Position(line, 1), Position(line, 4)) for line in lines]
        edits = [(Edit(span, new(span.start.line)),) for span in spans]
        return Analysis([Finding("TMP501", "", e[0].span, fix=Fix("", e, True)) for e in edits])

    monkeypatch.setattr(documents, "analyse", one_finding_a_line)


def test_many_fixes_that_fail_are_dropped_together(monkeypatch):
    plant(monkeypatch, lambda line: "old_" if line % 2 else "new")
    texts = count_analyses(monkeypatch)
    result = fix("old\n" * 200)
    assert (result.source, result.fixed) == ("old\nnew\n" * 100, 100)
    assert not any(finding.fix for finding in result.remaining)
    assert len(texts) < 8


def test_a_fix_that_would_be_dropped_is_not_shown(monkeypatch):
    plant(monkeypatch, {1: "new", 2: "old_", 3: "("}.get)
    assert [bool(finding.fix) for finding in check("old\n" * 3)] == [True, False, False]


def test_a_fix_is_tried_with_the_rules_that_are_not_selected(project):
    source = module(only="adds-finding")
    done = project.write({"a.py": source}).run("--fix", "--select", "TMP401", env=FAULTS)
    assert (project.text("a.py"), done.codes_in("a.py")) == (source, ["TMP401"])


def test_a_fix_that_deletes_something_new_is_dropped(project):
    source = module(only="deletes")
    done = project.write({"a.py": source}).run("--fix", env=FAULTS)
    assert (project.text("a.py"), done.codes_in("a.py")) == (source, ["TMP401"])


@pytest.mark.parametrize(
    ("table", "fixed_codes"),
    [
        ("", ["TMP401"]),
        ('unfixable = ["TMP4"]\nunsafe-fixes = true', ["TMP306"]),
        ('extend-safe-fixes = ["TMP306"]', ["TMP306", "TMP401"]),
        ('extend-unsafe-fixes = ["TMP401"]', []),
        ('extend-safe-fixes = ["TMP306"]\nextend-unsafe-fixes = ["ALL"]', ["TMP306"]),
        ('extend-safe-fixes = ["TMP3"]\nextend-unsafe-fixes = ["TMP3"]', ["TMP401"]),
    ],
)
def test_the_settings_overrule_the_verdict(project, table, fixed_codes):
    files = {
        "a.py": joined(LEAK, TEXT_IN_BINARY),
        "pyproject.toml": f"[tool.tempsafe-lint]\n{table}",
    }
    left = project.write(files).run("--fix").codes_in("a.py")
    assert sorted({"TMP306", "TMP401"} - set(left)) == fixed_codes


def test_an_unsafe_fix_says_what_it_may_change(project):
    done = project.write({"a.py": TEXT_IN_BINARY}).run("--output-format", "full")
    assert "= unsafe: reads now give text too\n" in done.out
    (finding,) = check(TEXT_IN_BINARY)
    assert finding.fix.message == "open it in text mode; unsafe: reads now give text too"


def test_a_long_function_has_all_its_fixes_applied(project):
    step = (
        "    with tempfile.NamedTemporaryFile() as t{0}:\n        print(open(t{0}.name).read())\n"
    )
    project.write({"a.py": "import tempfile\ndef f():\n" + "".join(map(step.format, range(40)))})
    assert project.run("--fix").status == 0
