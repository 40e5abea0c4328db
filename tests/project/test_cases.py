"""The projects in fixtures/projects get their answers, through every way of checking a file."""

import shutil

import pytest

from tests.annotations import FIXTURES, expected_and_found

PROJECTS = sorted((FIXTURES / "projects").iterdir())


@pytest.mark.parametrize("source", PROJECTS, ids=lambda path: path.name)
def test_answers(project, source):
    shutil.copytree(source, project.folder, dirs_exist_ok=True)
    findings = project.run("--output-format", "concise").findings
    count = 0
    for path in project.folder.rglob("*.py"):
        name = path.relative_to(project.folder).as_posix()
        here = [(finding.line, finding.code) for finding in findings if finding.path == name]
        expected, found = expected_and_found(path.read_text(encoding="utf-8"), here)
        assert found == expected
        count += len(expected)
    assert count


@pytest.mark.parametrize(
    ("case", "name"), [("sessions", "toolkit/checks.py"), ("inherited_tests", "test_logs.py")]
)
def test_the_folder_the_file_standard_input_and_flake8_agree(project, case, name):
    shutil.copytree(FIXTURES / "projects" / case, project.folder, dirs_exist_ok=True)
    concise = ("--output-format", "concise")
    results = [
        project.run(*concise),
        project.run(*concise, name),
        project.run(*concise, "--stdin-filename", name, "-", stdin=project.bytes(name)),
        project.flake8("--select", "TMP", name),
    ]
    places = [[f[:4] for f in result.findings if f.path == name] for result in results]
    assert places[0]
    assert places == [places[0]] * 4
