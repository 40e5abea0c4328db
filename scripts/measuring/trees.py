"""The Python files of a repository at one commit, written to a cache outside this project."""

import os
import subprocess
import tempfile
from pathlib import Path

from measuring.programs import MeasurementError

_WANTED = (b".py", b".ipynb", b"pyproject.toml", b"setup.cfg")
_PLAIN_FILES = (b"100644", b"100755")


def add_options(parser):
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    add = parser.add_argument
    add("--clones", type=Path, required=True, metavar="DIR", help="the folder of clones")
    add(
        "--trees",
        type=Path,
        default=Path(caches, "tempsafe-lint", "trees"),
        metavar="DIR",
        help="where the files of each commit are kept (default: %(default)s)",
    )


def find_clone(clones, repo):
    for clone in (clones / repo.replace("/", "+"), clones / repo):
        if clone.is_dir():
            return clone
    raise MeasurementError(f"{clones} has no clone of {repo}")


def tree_of(options, repo, revision):
    """Give the folder with a commit's files. The code in it is only read."""
    folder = (
        options.trees.resolve() / f"{repo.replace('/', '+')}@{revision.replace('^', '-parent')}"
    )
    if not folder.is_dir():
        clone = find_clone(options.clones, repo)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "tree")
            (draft / ".git").mkdir(parents=True)  # it marks the top of the project
            for name, content in _files(clone, revision):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            draft.rename(folder)  # so that an interrupted run leaves no half of a tree
    return folder


def file_in(options, repo, revision, path):
    """Give a file where it lies in its commit's tree. It may be a script with no extension."""
    file = tree_of(options, repo, revision) / path
    if not file.is_file():
        content = _git(find_clone(options.clones, repo), "cat-file", "blob", f"{revision}:{path}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return file


def _files(clone, revision):
    """Yield names and contents. A partial clone may lack some, which are left out."""
    rows = (row.split(None, 3) for row in _git(clone, "ls-tree", "-rz", revision).split(b"\0")[:-1])
    blobs = [
        (blob, name)
        for mode, _, blob, name in rows
        if mode in _PLAIN_FILES and name.endswith(_WANTED) and b".." not in name.split(b"/")
    ]
    output = _git(clone, "cat-file", "--batch", stdin=b"".join(blob + b"\n" for blob, _ in blobs))
    position = 0
    for _, name in blobs:
        start = output.index(b"\n", position) + 1
        size, position = output[position:start].split()[-1], start
        if size != b"missing":
            position += int(size) + 1
            yield os.fsdecode(name), output[start : position - 1]


def _git(clone, *words, stdin=b""):
    done = subprocess.run(["git", *words], cwd=clone, input=stdin, capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise MeasurementError(f"`git {' '.join(words)}` failed in {clone}: {cause}")
    return done.stdout
