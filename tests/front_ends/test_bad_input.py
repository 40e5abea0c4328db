"""Bad input gets a TMP001 that names the cause, and the other files are still checked."""

import os

import pytest

from tempsafe_lint.source import limits
from tempsafe_lint.source.loading import MAX_MEGABYTES
from tests.front_ends.project import posix_only, unprivileged
from tests.front_ends.samples import LEAK, MKTEMP


def in_function(code):
    return f"import tempfile\ndef work(x):\n    print(tempfile.mktemp())\n    {code}\n"


def branches(count):
    return in_function("if x: pass\n" + "".join(f"    elif x == {n}: pass\n" for n in range(count)))


# The content, a word of the cause, and the line where that is certain.
BAD = {
    "syntax": (LEAK + "def broken(:\n", "syntax error", 7),
    "python_2": (LEAK + "print 'old'\n", "syntax error", 7),
    "open_string": (LEAK + "text = '''\n", "syntax error", 7),
    "indentation": (LEAK + "  stray = 1\n", "syntax error", 7),
    "undecodable": (LEAK.encode() + b"# caf\xe9\n", "0xe9", 7),
    "nul": (LEAK + "x = 1\0\n", "NUL", 7),
    "utf_16": (LEAK.encode("utf-16"), "UTF-16", 1),
    "unknown_coding": ("# coding: klingon\n" + LEAK, "klingon", 1),
    "no_text_coding": ("# coding: hex\n" + LEAK, "hex", 1),
    "bom_and_coding": ("\ufeff# coding: latin-1\n" + LEAK, "encoding", 1),
    "binary": (bytes(range(256)) * 40, "NUL", None),
    "brackets": (in_function("(" * 5000 + ")" * 5000), "nested", None),
    "sum": (in_function("x" + " + x" * 50_000), "nested", None),
    "negations": (in_function("-" * 50_000 + "x"), "nested", None),
    "attributes": (in_function("x" + ".y" * 50_000), "nested", None),
    "elifs": (branches(10_000), "nested", None),
    "definition": (in_function("x = 1\n    " * (limits.LARGEST_DEFINITION // 9)), "large", None),
    "file": (LEAK + "#" * limits.LARGEST_FILE, "large", None),
}
REAL = {
    "plain": MKTEMP,
    "long_sum": in_function("x" + " + x" * 900),
    "long_chain": branches(900),
}
IRRELEVANT = {"old": "print 'old'\n", "deep": "(" * 5000, "empty": ""}


@pytest.fixture(scope="module")
def checked(shared_project):
    contents = {name: content for name, (content, _, _) in BAD.items()} | REAL | IRRELEVANT
    project = shared_project({f"{name}.py": content for name, content in contents.items()})
    before = {name: project.bytes(name) for name in project.names()}
    done = project.run("--fix", "--output-format", "concise")
    return done, [name for name in project.names() if project.bytes(name) != before.get(name)]


@pytest.mark.parametrize("name", BAD)
def test_the_cause_is_named(checked, name):
    _, cause, line = BAD[name]
    (finding,) = [one for one in checked[0].findings if one.path == f"{name}.py"]
    assert finding.code == "TMP001"
    assert cause in finding.message
    assert line in (None, finding.line)


@pytest.mark.parametrize("name", REAL)
def test_real_code_beside_it_is_checked(checked, name):
    assert checked[0].codes_in(f"{name}.py") == ["TMP501"]


@pytest.mark.parametrize("name", IRRELEVANT)
def test_a_file_that_needs_no_analysis_is_not_parsed(checked, name):
    assert checked[0].codes_in(f"{name}.py") == []


def test_it_is_no_error_and_nothing_is_written(checked):
    done, changed = checked
    assert (done.status, done.err, changed) == (1, "", [])


def test_a_huge_file_is_not_read(project):
    os.truncate(project.write({"a.py": MKTEMP}).folder / "a.py", MAX_MEGABYTES * 1_000_000 + 1)
    (finding,) = project.run().findings
    assert (finding.code, "larger than the limit" in finding.message) == ("TMP001", True)


@posix_only
def test_an_unreadable_file_or_folder(project):
    project.write(dict.fromkeys(["a.py", "b/c.py", "d.py"], MKTEMP))
    for name in ("a.py", "b"):
        (project.folder / name).chmod(0)
    done = project.run(program=unprivileged())
    (project.folder / "b").chmod(0o700)
    assert (done.paths, done.codes) == (["a.py", "b", "d.py"], ["TMP001", "TMP001", "TMP501"])
    assert all("Permission denied" in finding.message for finding in done.findings[:2])


def test_only_ignoring_tmp001_hides_it(project):
    project.write({"a.py": BAD["nul"][0], "b.py": BAD["syntax"][0]})
    assert project.run("--select", "TMP5").codes == ["TMP001", "TMP001"]
    assert project.run("--diff").err.count("TMP001") == 2
    assert project.run("--ignore", "TMP001").status == 0
