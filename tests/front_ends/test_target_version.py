"""The oldest Python that a project or a script allows, and that fixes keep to it."""

import pytest
from packaging.specifiers import SpecifierSet
from poetry.core.constraints.version import Version, parse_constraint

from tempsafe_lint import fix
from tempsafe_lint.config.lookup import Lookup
from tempsafe_lint.config.options import Options
from tests.annotations import FIXTURES
from tests.front_ends.samples import REOPENED

RELEASES = [(3, minor, micro) for minor in range(7, 16) for micro in range(20)]
STANDARD = ">=3.8|>3.8|~=3.9|==3.8.*|==3.11.2|>= 3.9, <3.12|<3.9|!=3.9.*,>=3.8|>=3|>=3.12.0rc1"
POETRY = (
    "3.8.*;3.8.10;3.9;3.*;*;=3.8.1;^3.9;~3.11;>=3.8 <3.12;^3.11 || 3.8.*;<3.9 | >=3.11;~2.7 || ^3.6"
)


def detected(project, content):
    top = str(project.write({"pyproject.toml": content}).folder)
    return Lookup(Options(top)).for_folder(top).settings.target_version


def oldest(allows):
    return next(release[:2] for release in RELEASES if allows("{}.{}.{}".format(*release)))


@pytest.mark.parametrize("required", STANDARD.split("|"))
def test_requires_python_is_read_as_packaging_reads_it(project, required):
    expected = oldest(SpecifierSet(required).contains)
    assert detected(project, f'[project]\nrequires-python = "{required}"') == expected


@pytest.mark.parametrize("head", ["", '[project]\ndynamic = ["requires-python"]\n'])
@pytest.mark.parametrize("required", POETRY.split(";"))
def test_a_constraint_is_read_as_poetry_reads_it(project, head, required):
    expected = oldest(lambda release: parse_constraint(required).allows(Version.parse(release)))
    assert detected(project, f'{head}[tool.poetry.dependencies]\npython = "{required}"') == expected


def block(required, kind="script"):
    return f'# /// {kind}\n# dependencies = [\n# ]\n#\n# requires-python = "{required}"\n# ///\n'


@pytest.mark.parametrize(
    ("head", "options", "version"),
    [
        (block(">=3.8"), [], "py38"),
        ("\ufeff" + block(">=3.12").replace("\n", "\r\n"), [], "py312"),
        (block(">=3.12"), ["--target-version=py39"], "py39"),
        (block(">=3.8"), ["--target-version=py312"], "py38"),
        (block(">=3.8", kind="other"), [], "py311"),
        (block(">=3.8").removesuffix("# ///\n"), [], "py311"),
    ],
)
def test_a_script_s_block_counts_before_the_project(project, head, options, version):
    project.write(
        {"a.py": head + REOPENED, "pyproject.toml": '[project]\nrequires-python = ">=3.11"'}
    )
    assert f'target-version = "{version}"' in project.run("--show-settings", "a.py", *options).out
    assert project.run("--fix", *options).status == 0
    assert ("delete_on_close" in project.text("a.py")) == (version == "py312")


def test_the_api_reads_the_block():
    assert "delete_on_close" in fix(block(">=3.12") + REOPENED).source
    assert "delete_on_close" not in fix(block(">=3.12") + REOPENED, target_version="py310").source


def test_fixes_write_no_syntax_that_the_oldest_target_lacks(project):
    """Ruff knows which version has which syntax. Short lines make the fixes wrap theirs."""
    files = {path.name: path.read_bytes() for path in (FIXTURES / "rules").glob("*.py")}
    settings = '[tool.poetry.dependencies]\npython = "3.7.*"\n[tool.black]\nline-length = 50'
    too_new = "with (open('a') as a, open('b') as b):\n    pass\n"
    project.write(files | {"pyproject.toml": settings, "too_new.py": too_new})

    def errors():
        words = "--isolated", "--target-version=py37", "--select=E9", "--output-format=json"
        return sorted((row["filename"], row["message"]) for row in project.ruff(*words).json())

    before = errors()
    assert any(name.endswith("too_new.py") for name, _ in before)
    project.run("--fix", "--unsafe-fixes")
    assert sum(project.bytes(name) != old for name, old in files.items()) > len(files) / 2
    assert errors() == before
