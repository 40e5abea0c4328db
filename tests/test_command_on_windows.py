"""The command itself works on Windows CPython."""

import json

import pytest

from tests import windows
from tests.linting import UNSAFE, fixture_texts, lint_fixtures, parse_concise
from tests.stage.batch import write_files

NOT_ASCII = """\
import tempfile


def größe():
    with tempfile.NamedTemporaryFile() as 文件:  # café
        return open(文件.name).read()
"""


def run(folder, *options, **keywords):
    done = windows.run("-m", "tempsafe_lint", "--isolated", *options, cwd=folder, **keywords)
    assert b"Traceback" not in done.stderr, done.stderr.decode(errors="replace")
    return done


def test_parallel_check_finds_the_same(tmp_path):
    write_files(tmp_path, fixture_texts())
    done = run(tmp_path, "--jobs", "2", "--output-format", "concise")
    assert done.returncode == 1
    assert parse_concise(done.stdout.decode()) == lint_fixtures().findings


def test_parallel_fix_writes_the_same_and_keeps_line_ends(tmp_path):
    files = [file for file in fixture_texts() if file.startswith(("awkward/", "cases/"))]
    line_ends = {file: "\r\n" if number % 2 else "\n" for number, file in enumerate(files)}

    def in_own_form(texts):
        return {file: texts[file].replace("\n", end) for file, end in line_ends.items()}

    write_files(tmp_path, in_own_form(fixture_texts()))
    run(tmp_path, "--jobs", "2", *UNSAFE)
    written = {
        path.relative_to(tmp_path).as_posix(): path.read_bytes().decode()
        for path in tmp_path.rglob("*")
        if path.is_file()
    }
    assert written != in_own_form(fixture_texts())
    assert written == in_own_form(lint_fixtures(*UNSAFE).texts)


@pytest.mark.parametrize("code_page", ["cp1252", "cp437"])
def test_text_reaches_a_legacy_code_page(tmp_path, code_page):
    write_files(tmp_path, {"données/日本.py": NOT_ASCII})
    done = run(tmp_path, env={"PYTHONIOENCODING": code_page})
    shown = done.stdout.decode(code_page)
    assert done.returncode == 1
    assert "TMP201" in shown
    assert "données" in shown
    assert "# café" in shown
    assert r"\u65e5\u672c.py" in shown


def test_json_is_utf8_whatever_the_code_page(tmp_path):
    write_files(tmp_path, {"日本.py": NOT_ASCII})
    done = run(tmp_path, "--output-format", "json", env={"PYTHONIOENCODING": "cp1252"})
    findings = json.loads(done.stdout.decode("utf-8"))
    assert [(item["code"], item["filename"][-5:]) for item in findings] == [("TMP201", "日本.py")]


def test_fix_through_the_standard_streams_keeps_the_bytes(tmp_path):
    done = run(tmp_path, "--fix", "-", stdin=NOT_ASCII.encode())
    assert done.returncode == 0
    assert "(delete=False)  # café\n    文件.close()\n" in done.stdout.decode("utf-8")
    assert b"\r" not in done.stdout
