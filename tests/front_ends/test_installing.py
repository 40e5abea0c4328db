"""Installed outside the checkout, by pip and by pre-commit. Both need a package index."""

import json
import os
import shutil
import sys
import venv

import pytest

from tempsafe_lint import __version__
from tests.front_ends.project import ROOT
from tests.front_ends.samples import CLEAN, LEAK, MKTEMP, notebook

NO_CHECKOUT = {"PYTHONPATH": ""}


@pytest.fixture(scope="module")
def repository(shared_project):
    """A git repository with the project as it stands, uncommitted changes included."""
    names = ["pyproject.toml", "README.md", ".pre-commit-hooks.yaml", ".gitignore"]
    copy = shared_project({name: (ROOT / name).read_bytes() for name in names})
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "tempsafe_lint", copy.folder / "tempsafe_lint", ignore=unwanted)
    copy.git("init", "--quiet")
    copy.git("add", ".")
    copy.git("commit", "--quiet", "--message", "Copy")
    return copy


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder of the programs in a new virtual environment."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True, symlinks=os.name == "posix")
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_working_command(project, repository, programs, source):
    def run(program, *words):
        done = project.run(*words, program=(programs / program,), env=NO_CHECKOUT)
        assert done.status == 0, done.out + done.err
        return done

    requirement = f"git+{repository.folder.as_uri()}"
    if source == "wheel":
        run("pip", "wheel", "--no-deps", repository.folder)
        (requirement,) = project.folder.glob("*.whl")
    run("pip", "uninstall", "--yes", "tempsafe-lint")
    run("pip", "install", "--no-compile", requirement)

    project.write({"a.py": MKTEMP, "b.py": LEAK})
    assert run("tempsafe-lint", "--version").out == f"tempsafe-lint {__version__}\n"
    log = run("tempsafe-lint", "--fix", "--exit-zero", "--output-format", "sarif").json()
    assert [result["ruleId"] for result in log["runs"][0]["results"]] == ["TMP501"]
    assert "os.close(" in project.text("b.py")
    assert run("python", "-m", "tempsafe_lint", "b.py").out == "No findings in 1 file.\n"
    assert "py.typed" in run("pip", "show", "--files", "tempsafe-lint").out


def test_the_pre_commit_hook_checks_and_with_an_argument_fixes(project, repository, shared_project):
    home = {"PRE_COMMIT_HOME": str(shared_project({}).folder)}
    revision = repository.git("rev-parse", "HEAD").strip()

    def pre_commit(**hook):
        hooks = [{"id": "tempsafe-lint", **hook}]
        config = {"repos": [{"repo": str(repository.folder), "rev": revision, "hooks": hooks}]}
        project.write({".pre-commit-config.yaml": json.dumps(config)}).git("add", ".")
        program = (sys.executable, "-m", "pre_commit")
        return project.run("run", "--all-files", program=program, env=home | NO_CHECKOUT)

    leaking = {"a.py": LEAK, "b.ipynb": notebook(LEAK)}
    left_alone = {"clean.py": CLEAN, "vendor/c.py": LEAK, "gen/d.py": LEAK, "notes.txt": LEAK}
    settings = {"pyproject.toml": '[tool.tempsafe-lint]\nextend-exclude = ["gen"]'}
    project.write(leaking | left_alone | settings).git("init", "--quiet")

    checked = pre_commit()
    assert (checked.status, checked.paths) == (1, list(leaking)), checked.out
    assert project.text("a.py") == LEAK

    fixed = pre_commit(args=["--fix"])
    assert (fixed.status, "files were modified by this hook" in fixed.out) == (1, True)
    assert all("os.close(" in project.text(name) for name in leaking)
    assert {name: project.text(name) for name in left_alone} == left_alone
    assert pre_commit(args=["--fix"]).status == 0
