"""The guard under the proofs stops what it must, and a missing Windows CPython is never hidden."""

import os

import pytest

from tests import windows
from tests.stage.batch import Job, perform

SOURCE = {"empty.py": "import subprocess"}
DELETIONS = [
    "shutil.rmtree({folder!r}, ignore_errors=True)",
    "os.remove({file!r})",
    "Path({file!r}).unlink()",
    "os.rename({file!r}, 'taken')",
]
COMMANDS = [
    "subprocess.run(['rm', '-rf', {folder!r}])",
    "subprocess.run(['rm', 'precious.txt'], cwd={folder!r})",
    "subprocess.run('rm \"%s\"' % {file!r}, shell=True)",
    "os.system('rm \"%s\"' % {file!r})",
]


def test_deletion_outside_the_scratch_folder_is_recorded_and_not_made(tmp_path):
    file = tmp_path / "precious.txt"
    file.write_text("x")
    templates = DELETIONS + (COMMANDS if os.name == "posix" else [])
    jobs = [
        Job("empty.py", code.format(folder=str(tmp_path), file=str(file))) for code in templates
    ]
    for job, outcome in perform(SOURCE, jobs).items():
        assert [harm.split()[0] for harm in outcome.harms] == ["would"], job
    assert file.read_text() == "x"


def test_recorded_run_deletes_no_tree_at_all():
    made, recorded = (
        Job("empty.py", "shutil.rmtree(folder)", recorded=flag) for flag in (False, True)
    )
    outcomes = perform(SOURCE, [made, recorded])
    assert outcomes[made].harms == ["lost notes.txt", "lost model.bin"]
    assert outcomes[recorded].harms == ["would lose notes.txt", "would lose model.bin"]


@pytest.mark.skipif(windows.NATIVE, reason="needs a POSIX shell")
@pytest.mark.parametrize("call", ["os.system({})", "subprocess.run({}, shell=True)"])
def test_command_is_split_and_not_run(call):
    commands = ["f'rm -r {spaced}'", "f'rm -r \"{spaced}\"; touch made'", "f'rm -r {folder}'"]
    jobs = [Job("empty.py", call.format(command), "splitting") for command in commands]
    loose, quoted, other = perform(SOURCE, jobs).values()
    assert [harm[-17:] for harm in loose.harms] == ["t/old', 'builds']"]
    assert (quoted.harms, quoted.made) == ([], [])
    assert [harm.split()[0] for harm in other.harms] == ["would"]


@pytest.mark.parametrize(
    ("required", "ending"), [("", pytest.skip.Exception), ("1", pytest.fail.Exception)]
)
def test_missing_windows_skips_unless_it_is_required(monkeypatch, required, ending):
    monkeypatch.setenv("TEMPSAFE_REQUIRE_WINDOWS", required)
    monkeypatch.setattr(windows, "why_unavailable", lambda: "wine is not installed")
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="setup_wine") as ended:
        windows.require()
    assert ended.type is ending
