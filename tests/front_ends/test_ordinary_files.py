"""However a file is saved, it gives the same findings and is fixed in its own form."""

import re
from itertools import cycle

import pytest

import tempsafe_lint
from tempsafe_lint import fix

SOURCE = """\
# first line
import tempfile


def create():
    label = "WORD"; print(label, tempfile.mktemp())
    fd, path = tempfile.mkstemp()  # WORD
    return path


def run(tool):
    with tempfile.NamedTemporaryFile() as file:
        tool(file.name)
"""
PLACES = [(6, 34, "TMP501"), (7, 16, "TMP401"), (12, 10, "TMP201")]


def coded(encoding, word):
    def form(text):
        text = text.replace("first line", f"-*- coding: {encoding} -*-")
        return text.replace("WORD", word).encode(encoding)

    return form


# Each turns the text into bytes, and leaves the findings at the same lines and columns.
FORMS = {
    "crlf.py": lambda text: text.replace("\n", "\r\n").encode(),
    "cr.py": lambda text: text.replace("\n", "\r").encode(),
    "bom.py": lambda text: text.encode("utf-8-sig"),
    "bom_crlf.py": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf_8.py": lambda text: text.replace("WORD", "é日😀\u2028").encode(),
    "latin_1.py": coded("latin-1", "été\x85"),
    "cp1252.py": coded("cp1252", "€uro"),
    "shift_jis.py": coded("shift_jis", "表示ソ能"),  # some second bytes are backslashes
    "cp932.py": coded("cp932", "≒≒≒≒"),
    "form_feeds.py": lambda text: text.replace("\n\ndef", "\n\f\ndef").encode(),
    "no_last_newline.py": lambda text: text.removesuffix("\n").encode(),
    "newer_syntax.py": lambda text: (text + "type Pair[T = int] = t'{x[\"a\"]}'\n").encode(),
    "données 日本/größe.py": str.encode,
    "script": lambda text: text.replace("# first line", "#!/usr/bin/env python3").encode(),
}


def with_mixed_line_ends(text):
    ends = cycle(["\r\n", "\n", "\r\n", "\r", "\r"])
    return re.sub("\n", lambda _: next(ends), text)


OTHERS = {
    "mixed.py": with_mixed_line_ends(SOURCE),
    "tabs.py": SOURCE.replace("    ", "\t"),
    "names.py": SOURCE.replace("fd", "記述").replace(" file", " fiché").replace("(file", "(fiché"),
}


@pytest.fixture(scope="module")
def runs(shared_project):
    project = shared_project({name: form(SOURCE) for name, form in FORMS.items()} | OTHERS)
    return project, project.run(".", "script"), project.run("--fix", ".", "script")


@pytest.fixture(scope="module")
def fixed():
    result = fix(SOURCE)
    assert result.fixed == 2
    return result.source


def places(done, name):
    return [(f.line, f.column, f.code) for f in done.findings if f.path == name]


@pytest.mark.parametrize("name", [*FORMS, "mixed.py", "names.py"])
def test_the_findings_are_the_same(runs, name):
    _, checked, after_fix = runs
    assert places(checked, name) == PLACES
    assert after_fix.codes_in(name) == ["TMP501"]


@pytest.mark.parametrize("name", FORMS)
def test_the_fix_keeps_the_form(runs, fixed, name):
    assert runs[0].bytes(name) == FORMS[name](fixed)


def test_a_tab_is_one_column_and_new_lines_are_indented_with_tabs(runs, fixed):
    project, checked, _ = runs
    assert places(checked, "tabs.py") == [(line, column - 3, code) for line, column, code in PLACES]
    assert project.text("tabs.py").expandtabs(4).split() == fixed.split()
    assert not re.search(r"(?m)^\t* ", project.text("tabs.py"))


def test_mixed_line_ends_stay_on_their_lines(runs, fixed):
    written = runs[0].text("mixed.py")
    assert written.splitlines() == fixed.splitlines()
    untouched = [
        line
        for line in OTHERS["mixed.py"].splitlines(keepends=True)
        if line.rstrip() in fixed.splitlines()
    ]
    remaining = iter(written.splitlines(keepends=True))
    assert all(line in remaining for line in untouched)


def test_flake8_agrees_on_the_files_that_it_can_read(project):
    names = ["crlf.py", "cr.py", "bom.py", "utf_8.py", "shift_jis.py", "form_feeds.py"]
    done = project.write({name: FORMS[name](SOURCE) for name in names}).flake8(
        "--select=TMP", *names
    )
    assert {name: places(done, name) for name in names} == dict.fromkeys(names, PLACES)


def test_a_file_that_does_not_encode_back_to_its_bytes_is_checked_and_not_fixed(project):
    """cp932 has two spellings for this character, and Python writes the other one."""
    data = FORMS["cp932.py"](SOURCE).replace(b"\x81\xe0", b"\x87\x90")
    done = project.write({"a.py": data}).run("--fix")
    assert (places(done, "a.py"), project.bytes("a.py")) == (PLACES, data)
    assert "fixable" not in done.out


@pytest.mark.parametrize("removal", ["os.remove({})", "Path({}).unlink()"])
@pytest.mark.parametrize(("variable", "expected"), [("temp_name", ["TMP102"]), ("sample", [])])
def test_a_variable_can_say_that_a_tests_file_is_scratch(removal, variable, expected):
    source = (
        "import os, tempfile\nfrom pathlib import Path\n\ndef test_it():\n"
        f"    tempfile.gettempdir()\n    {variable} = 'broken.zip'\n"
        f"    Path({variable}).write_bytes(b'PK')\n    {removal.format(variable)}\n"
    )
    assert [finding.code for finding in tempsafe_lint.check(source)] == expected
