"""A fixed file is replaced in one step, and no mishap damages it."""

import os
import signal
import stat

import pytest

from tests.front_ends.project import FAULTS, posix_only, unprivileged
from tests.front_ends.samples import LEAK, MKTEMP


def is_fixed(project, name):
    return "os.close(" in project.text(name)


@posix_only
def test_the_mode_the_owner_and_a_symlink_are_kept(project):
    project.write({"script.py": LEAK, "elsewhere/target": LEAK})
    script, link = project.folder / "script.py", project.folder / "link.py"
    if os.geteuid() == 0:
        os.chown(script, 1234, 5678)
    script.chmod(0o751)
    os.utime(script, (1, 1))
    link.symlink_to("elsewhere/target")
    before = script.stat()

    assert project.run("--fix").status == 0
    after = script.stat()
    assert is_fixed(project, "script.py")
    assert stat.S_IMODE(after.st_mode) == 0o751
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)
    assert after.st_mtime > before.st_mtime
    assert os.readlink(link) == "elsewhere/target"
    assert is_fixed(project, "elsewhere/target")
    assert project.names() == ["elsewhere", "link.py", "script.py"]


def test_a_file_with_nothing_to_fix_is_not_written(project):
    path = project.write({"a.py": MKTEMP}).folder / "a.py"
    os.utime(path, (1000, 1000))
    assert project.run("--fix").codes == ["TMP501"]
    assert path.stat().st_mtime == 1000


def test_a_read_only_file_is_reported_and_the_others_are_fixed(project):
    project.write({"a.py": LEAK, "b.py": LEAK})
    (project.folder / "a.py").chmod(0o444)
    done = project.run("--fix")
    assert (done.status, done.paths) == (2, ["a.py"])
    assert "a.py: not fixed: the file is read-only" in done.err
    assert project.text("a.py") == LEAK
    assert is_fixed(project, "b.py")


@posix_only
def test_a_read_only_folder(project):
    project.write({"sub/a.py": LEAK})
    (project.folder / "sub").chmod(0o555)
    done = project.run("--fix", program=unprivileged())
    assert (done.status, project.text("sub/a.py")) == (2, LEAK)
    assert "sub/a.py: not fixed: Permission denied" in done.err


@posix_only
def test_a_full_disk(project):
    """A limit on the size of files makes the write fail half-way, as a full disk does."""
    large = LEAK + "# padding\n" * 1000
    project.write({"large.py": large, "small.py": LEAK})
    done = project.run("--fix", file_size=4096, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (done.status, done.paths) == (2, ["large.py"])
    assert "large.py: not fixed: File too large" in done.err
    assert project.text("large.py") == large
    assert is_fixed(project, "small.py")
    assert project.names() == ["large.py", "small.py"]


def test_ctrl_c_while_writing(project):
    done = project.write({"a.py": LEAK}).run("--fix", env=FAULTS | {"WHILE_WRITING": "SIGINT"})
    assert (done.status, done.err) == (130, "")
    assert (project.names(), project.text("a.py")) == (["a.py"], LEAK)


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_kill_while_writing(project, name):
    done = project.write({"a.py": LEAK}).run("--fix", env=FAULTS | {"WHILE_WRITING": name})
    assert (done.status, project.text("a.py")) == (-getattr(signal, name), LEAK)
    assert project.run("--fix").out == "1 finding in 1 file: 1 fixed, 0 left.\n"


def test_an_edit_during_the_run_is_not_overwritten(project):
    done = project.write({"a.py": LEAK}).run("--fix", env=FAULTS | {"WHILE_WRITING": "a.py"})
    assert done.status == 2
    assert "a.py: not fixed: the file was changed during the run" in done.err
    assert (project.names(), project.text("a.py").strip()) == (["a.py"], "edited = True")
