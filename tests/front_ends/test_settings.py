"""`[tool.tempsafe-lint]`, and the defaults that follow from a project's metadata."""

import json

import pytest

from tempsafe_lint import check
from tests.front_ends.samples import (
    LEAK,
    MKTEMP,
    REOPENED,
    STRICT_ONLY,
    TEXT_IN_BINARY,
    WIDE_DELETE,
    joined,
)

TABLE = "[tool.tempsafe-lint]\n"
THREE = joined(REOPENED, LEAK, MKTEMP)
ALL = ["TMP201", "TMP401", "TMP501"]


def systems(*names):
    listed = ", ".join(f'"Operating System :: {name}"' for name in names)
    return f"[project]\nclassifiers = [{listed}]\n"


def uv(*markers):
    return f"[tool.uv]\nenvironments = {json.dumps(markers)}\n"


DYNAMIC = '[project]\ndynamic = ["classifiers"]\n'

# A folder's pyproject.toml, and the findings that THREE has there.
CHOICES = {
    "select": (TABLE + 'select = ["TMP4"]', ["TMP401"]),
    "select/no_table": ("[tool.other]", ["TMP401"]),
    "select/own_table": (TABLE + 'ignore = ["TMP4"]', ["TMP201", "TMP501"]),
    "select/empty_table": (TABLE, ALL),
    "extend": (TABLE + 'select = ["TMP4"]\nextend-select = ["TMP5"]', ALL[1:]),
    "per_file": (TABLE + 'per-file-ignores = {"a.py" = ["TMP2"], "b*" = ["TMP4"]}', ALL[1:]),
    "per_folder": (TABLE + 'per-file-ignores = {"tests/**" = ["ALL"]}', ALL),
    "per_folder/tests/deep": ("", []),
    "negated": (TABLE + 'per-file-ignores = {"!src/*" = ["TMP5"]}', ALL[:2]),
    "negated/src": ("", ALL),
    "no_windows": (TABLE + 'platforms = ["linux", "macos"]', ALL[1:]),
    "posix": (systems("POSIX :: Linux", "MacOS :: MacOS X"), ALL[1:]),
    "windows": (systems("POSIX", "Microsoft :: Windows"), ALL),
    "independent": (systems("Unix", "OS Independent"), ALL),
    "no_classifiers": (systems(), ALL),
    "poetry": (systems("Unix").replace("[project]", "[tool.poetry]"), ALL[1:]),
    "poetry_dynamic": (DYNAMIC + systems("Unix").replace("[project]", "[tool.poetry]"), ALL[1:]),
    "uv": (uv("sys_platform == 'linux'", "platform_system == 'Darwin'"), ALL[1:]),
    "uv_string": ("[tool.uv]\nenvironments = \"os_name != 'nt'\"", ALL[1:]),
    "uv_windows": (uv("sys_platform == 'win32' and python_version < '3'", "os_name != 'nt'"), ALL),
    "uv_other_machine": (uv("sys_platform == 'linux' and platform_machine == 'z80'"), ALL[1:]),
    "uv_over_classifiers": (systems("OS Independent") + uv("os_name == 'posix'"), ALL[1:]),
    "uv_no_system": (systems("Unix") + uv("python_version >= '3.9'"), ALL[1:]),
    "uv_no_marker": (uv("sys_platform is linux"), ALL),
    "uv_no_comparison": (uv("os_name ~= 'posix'"), ALL),
    "overruled": (systems("POSIX") + TABLE + 'platforms = ["windows"]', ALL),
    "bom_and_crlf": ("\ufeff" + (TABLE + 'select = ["TMP5"]\n').replace("\n", "\r\n"), ALL[2:]),
    "template": ("[project]\nname = {{ name }}", ALL),
}


@pytest.fixture(scope="module")
def checked_together(shared_project):
    files = {f"{folder}/pyproject.toml": table for folder, (table, _) in CHOICES.items()}
    return shared_project(files | {f"{folder}/a.py": THREE for folder in CHOICES}).run()


@pytest.mark.parametrize("folder", CHOICES)
def test_each_file_has_the_nearest_settings(checked_together, folder):
    assert checked_together.codes_in(f"{folder}/a.py") == CHOICES[folder][1]


@pytest.mark.parametrize(
    ("files", "is_named"),
    [
        ({"a.py": REOPENED}, True),
        ({"a.py": LEAK}, False),
        ({"a.py": REOPENED, "pyproject.toml": systems("OS Independent")}, False),
        ({"a.py": REOPENED, "pyproject.toml": TABLE + 'platforms = ["windows"]'}, False),
        ({"a.py": LEAK, "b/a.py": REOPENED, "b/pyproject.toml": uv("os_name == 'nt'")}, False),
    ],
)
def test_the_summary_names_platforms_where_none_is_declared(project, files, is_named):
    assert ("`platforms`" in project.write(files).run().out) == is_named


@pytest.mark.parametrize(
    ("strict", "codes"),
    [([], []), (["TMP101"], ["TMP101"]), (["TMP4"], ["TMP403"]), (["ALL"], ["TMP101", "TMP403"])],
)
def test_strict_can_be_a_list_of_codes(project, strict, codes):
    files = {"a.py": WIDE_DELETE, "b.py": STRICT_ONLY}
    project.write(files | {"pyproject.toml": f"{TABLE}strict = {strict}"})
    assert project.run().codes == project.flake8().codes == codes
    assert [f.code for source in files.values() for f in check(source, strict=strict)] == codes


def test_the_command_line_overrides_the_table(project):
    table = TABLE + 'select = ["TMP4"]\nstrict = true'
    project.write({"pyproject.toml": table, "sub/a.py": THREE, "sub/b.py": STRICT_ONLY})
    assert project.run(cwd="sub").codes == ["TMP401", "TMP403"]
    assert project.run("--select", "TMP5").codes == ["TMP501"]
    assert project.run("--no-strict", "--extend-select", "TMP5").codes == ALL[1:]
    assert project.run("--isolated").codes == ALL


@pytest.mark.parametrize(("name", "header"), [("ci/pyproject.toml", TABLE), ("lint.toml", "")])
def test_config_names_the_one_table_that_counts(project, name, header):
    project.write({"pyproject.toml": TABLE + 'select = ["TMP4"]', "a.py": THREE})
    project.write({name: header + 'select = ["TMP5"]'})
    assert project.run("--config", name).codes == ["TMP501"]


def test_unsafe_fixes_can_be_a_setting(project):
    project.write({"pyproject.toml": TABLE + "unsafe-fixes = true", "a.py": TEXT_IN_BINARY})
    assert project.run("--fix", "--no-unsafe-fixes").codes == ["TMP306"]
    assert project.run("--fix").status == 0
    assert project.text("a.py") != TEXT_IN_BINARY


@pytest.mark.parametrize(
    ("content", "options", "version"),
    [
        ("", [], "py310"),
        ('[project]\nrequires-python = ">=3.12,<4"', [], "py312"),
        ('[project]\nrequires-python = "~=3.9.1, !=3.11.*"', [], "py39"),
        ('[project]\nrequires-python = ">=2.7"', [], "py37"),
        ('[project]\nclassifiers = ["Programming Language :: Python :: 3.8"]', [], "py38"),
        ('[tool.poetry.dependencies]\npython = "^3.11"', [], "py311"),
        (f'[project]\nrequires-python = ">=3.8"\n{TABLE}target-version = "py313"', [], "py313"),
        (TABLE + 'target-version = "py313"', ["--target-version", "3.9"], "py39"),
    ],
)
def test_the_target_version(project, content, options, version):
    shown = project.write({"pyproject.toml": content}).run("--show-settings", *options).out
    assert f'target-version = "{version}"\n' in shown


SETUP_PY = """\
setup(
    python_requires=">=3.8, <4",
    classifiers=[
        "Operating System :: POSIX",
        # "Operating System :: Microsoft :: Windows",
    ],
)
"""
SETUP_CFG = """\
[metadata]
classifiers =
    Operating System :: POSIX :: Linux
[options]
python_requires = >= 3.8  # until 2027
"""


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": SETUP_PY},
        {"setup.cfg": SETUP_CFG, "setup.py": "setup()", "pyproject.toml": "[build-system]"},
        {"setup.py": SETUP_PY, "pyproject.toml": '[project]\ndynamic = ["requires-python"]'},
    ],
)
def test_setup_files_give_the_defaults(project, files):
    project.write({f"old/{name}": text for name, text in {**files, "a.py": THREE}.items()})
    assert 'target-version = "py38"\n' in project.run("--show-settings", cwd="old").out
    assert project.run().codes == ALL[1:]
    assert project.run("--isolated").codes == ALL


@pytest.mark.parametrize(
    ("name", "text", "codes"),
    [
        ("setup.cfg", "[metadata]\nplatforms = Linux, Mac OS X\nname = windows", ALL[1:]),
        ("setup.cfg", "[metadata]\nplatforms =\n    Linux\n    FreeBSD\n", ALL[1:]),
        ("setup.cfg", "[metadata]\nplatforms =\n    Linux\n    Windows\n", ALL),
        ("setup.py", "setup(\n    platforms=[\n        'POSIX',\n    ],\n)", ALL[1:]),
        ("setup.py", "setup(\n    platforms='any',\n)", ALL),
        ("setup.py", "setup(\n    platforms=PLATFORMS,\n)", ALL),
        ("setup.py", "platforms = ['linux']\nsetup(platforms=[*platforms, 'win32'])", ALL),
    ],
)
def test_the_platforms_field_of_a_setup_file(project, name, text, codes):
    assert project.write({name: text, "a.py": THREE}).run().codes == codes


OWN_APIS = """\
[tool.tempsafe-lint]
holders = [{ call = "store.Index", release = "shut", context-manager = false }]
deleters = [{ call = "store.wipe", recursive = true }]
cleanup-registrars = ["store.later"]
leaves-path-alone = ["store.label"]
"""
HELD = """\
    with tempfile.TemporaryDirectory() as folder:
        index = store.Index(folder + "/index")
        index.add(1)
"""
# A function's body, and its findings without those tables and with them.
USES = {
    "held": (HELD, [], ["TMP202"]),
    "released": (HELD + "        index.shut()\n", [], []),
    "deleted": ("    store.wipe(tempfile.gettempdir())\n", [], ["TMP104"]),
    "registered": ("    folder = tempfile.mkdtemp()\n    store.later(folder)\n", ["TMP402"], []),
    "left_alone": (
        "    with tempfile.NamedTemporaryFile() as file:\n        store.label(file.name)\n",
        ["TMP201"],
        [],
    ),
}


@pytest.fixture(scope="module")
def without_and_with_tables(shared_project):
    head = "import tempfile\nimport store\n\n\ndef work():\n"
    files = {f"{name}.py": head + body for name, (body, _, _) in USES.items()}
    project = shared_project(files | {"pyproject.toml": OWN_APIS})
    return project.run("--isolated"), project.run()


@pytest.mark.parametrize("name", USES)
def test_a_project_s_own_apis(without_and_with_tables, name):
    assert tuple(done.codes_in(f"{name}.py") for done in without_and_with_tables) == USES[name][1:]


def test_shown_settings_can_be_read_back(project):
    table = OWN_APIS + 'ignore = ["TMP1"]\nstrict = true\nper-file-ignores = {"t/*" = ["TMP4"]}'
    shown = project.write({"pyproject.toml": table}).run("--show-settings")
    assert shown.status == 0
    assert str(project.folder / "pyproject.toml") in shown.out
    assert "strict = true" in shown.out
    assert "TMP101" not in shown.out
    again = project.write({"shown.toml": shown.out}).run("--show-settings", "--config=shown.toml")
    assert again.out.splitlines()[2:] == shown.out.splitlines()[2:]
    assert "TMP401" in shown.out
    assert "TMP401" not in project.run("--show-settings", "t/a.py").out


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TABLE + "selcet = []", ["`selcet`", "`select`"]),
        (TABLE + "unsafe_fixes = true", ["`unsafe_fixes`", "`unsafe-fixes`"]),
        (TABLE + 'ignore = ["TMP5011"]', ["ignore", "`TMP5011`", "`TMP501`"]),
        (TABLE + 'per-file-ignores = {"a" = ["tmp401"]}', ["`tmp401`", "`TMP401`"]),
        (TABLE + 'platforms = ["win"]', ["`win`", "`windows`"]),
        (TABLE + "platforms = []", ["platforms", "at least one"]),
        (TABLE + "target-version = 3.10", ["target-version", "a string"]),
        (TABLE + 'select = "TMP"', ["select", "a list"]),
        (TABLE + 'strict = "yes"', ["strict", "true or false"]),
        (TABLE + 'holders = [{call = "a.B", relase = "x"}]', ["`relase`", "`release`"]),
        (TABLE + "deleters = [{recursive = true}]", ["deleters", "`call`"]),
        (TABLE + 'leaves-path-alone = ["a.b()"]', ["`a.b()`", "dotted name"]),
        ("[tool.tempsafe_lint]", ["`tool.tempsafe_lint`", "`tool.tempsafe-lint`"]),
        (TABLE + "select = [", ["not valid TOML"]),
        (TABLE.encode("utf-16"), ["not valid TOML"]),
    ],
)
def test_a_wrong_setting_exits_2_before_anything_is_fixed(project, content, words):
    done = project.write({"a.py": LEAK, "z/pyproject.toml": content}).run("--fix")
    assert (done.status, done.out) == (2, "")
    assert [word for word in ["pyproject.toml", *words] if word not in done.err] == []
    assert project.text("a.py") == LEAK


@pytest.mark.parametrize(
    ("line", "hint"), [("fix = true", "pass `--fix`"), ('platforms = ["darwin"]', "mean `macos`")]
)
def test_habits_from_other_tools_get_a_fitting_hint(project, line, hint):
    done = project.write({"pyproject.toml": TABLE + line}).run()
    assert done.status == 2
    assert hint in done.err
