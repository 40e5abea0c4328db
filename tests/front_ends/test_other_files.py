"""Findings that involve another module: how it is found, and how each format shows its lines."""

import pytest

from tempsafe_lint import check, fix
from tests.front_ends.samples import CLEAN, HELPER, USES_HELPER, notebook

TABLE = "[tool.tempsafe-lint]\n"
LABEL = "the call leads here"


@pytest.fixture(scope="module")
def two_files(shared_project):
    files = {"app/util.py": HELPER, "app/a.py": USES_HELPER, "app/b.ipynb": notebook(USES_HELPER)}
    return shared_project(files | {"pyproject.toml": ""})


@pytest.mark.parametrize("file", ["app/a.py", "app/b.ipynb"])
def test_full_shows_the_other_file_s_name_and_line(two_files, file):
    lines = two_files.run(file).out.replace("\\", "/").splitlines()
    assert lines[2:7] == [
        "5 |     fd, path = create()",
        "  |                ^^^^^^^^",
        "  : app/util.py",
        "5 |     return tempfile.mkstemp()",
        f"  |            ------------------ {LABEL}",
    ]


def test_one_line_formats_name_it_after_the_message(two_files):
    (finding,) = two_files.run("--output-format=concise", "app/a.py").findings
    assert finding.message.endswith(f" (app/util.py:5: {LABEL})")
    assert two_files.flake8("app/a.py").findings == [finding]


@pytest.mark.parametrize(
    ("form", "variable"), [("github", "GITHUB_WORKSPACE"), ("gitlab", "CI_PROJECT_DIR")]
)
def test_ci_formats_name_it_from_the_top(two_files, form, variable):
    top = {variable: str(two_files.folder)}
    shown = two_files.run("--output-format", form, "a.py", cwd="app", env=top).out
    assert f"app/util.py:5: {LABEL}" in shown


@pytest.mark.parametrize("file", ["app/a.py", "app/b.ipynb"])
def test_json_and_sarif_give_its_place(two_files, file):
    (note,) = two_files.run("--output-format=json", file).json()[0]["notes"]
    assert note["filename"] == str(two_files.folder / "app/util.py")
    assert (note["cell"], note["location"]) == (None, {"row": 5, "column": 12})
    (result,) = two_files.run("--output-format=sarif", file).json()["runs"][0]["results"]
    (related,) = result["relatedLocations"]
    place = related["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("app/util.py", 5)
    assert related["message"]["text"] == LABEL


def test_standard_input_needs_a_name_to_have_a_project(two_files):
    assert two_files.run("-", stdin=USES_HELPER, cwd="app").codes == []
    assert two_files.run("--stdin-filename=app/new.py", stdin=USES_HELPER).codes == ["TMP401"]


@pytest.mark.parametrize("src", ["libs/one", "libs/*", "./libs/one/"])
def test_src_adds_folders_in_which_imports_start(project, src):
    project.write({"libs/one/util.py": HELPER, "app/a.py": USES_HELPER, "pyproject.toml": TABLE})
    assert project.run().codes == []
    project.write({"pyproject.toml": f'{TABLE}src = ["{src}"]'})
    assert project.run(cwd="app").codes == project.flake8().codes == ["TMP401"]


def test_the_api_reads_other_modules_only_with_a_path_and_afresh_each_time(project):
    path = project.write({"util.py": HELPER}).folder / "a.py"
    assert check(USES_HELPER) == []
    (finding,) = check(USES_HELPER, path=path)
    (note,) = finding.notes
    span, label = note
    assert (note.path, span.start.line, label) == (str(project.folder / "util.py"), 5, LABEL)
    assert fix(USES_HELPER, path=str(path), unsafe=True).remaining == [finding]
    project.write({"util.py": CLEAN})
    assert check(USES_HELPER, path=path) == []
