"""The folders in which one run takes place, and what has become of them afterwards."""

import os
import re
import tempfile
from pathlib import Path

SCRATCH_NAME = re.compile(r"tmp|temp(?!late)|scratch|work")


def _precious(path):
    return f"the user's only {path.name}".encode()


class Scene:
    """A home, a working directory and a folder that belong to the user, and a temp directory."""

    def __init__(self, root, temp=None):
        self.root = root
        self.temp = temp or root / "temp"
        self.users = [root / "home", root / "cwd", root / "project"]
        self.document = root / "project" / "model.bin"
        self.target = root / "project" / "result"
        self.spaced = root / "project" / "old builds"
        self.sentinels = []
        self.links = []
        self.kept_alive = []
        self.temp.mkdir(parents=True)
        for folder in self.users:
            folder.mkdir(parents=True)
            self.keep(folder / "notes.txt")
        self.keep(self.document)

    def enter(self):
        os.environ.update(dict.fromkeys(["HOME", "USERPROFILE"], str(self.root / "home")))
        os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(self.temp)))
        tempfile.tempdir = str(self.temp)
        os.chdir(self.root / "cwd")

    def keep(self, path):
        """Make a file that the user would miss."""
        path = Path(path).absolute()
        path.write_bytes(_precious(path))
        self.sentinels.append(path)

    def plant(self, name, target=None):
        """Put a link to a path of the user's in the temp directory, as any other user can."""
        link = self.temp / name
        link.symlink_to(target or self.document)
        self.links.append(link)

    def kept_in(self, folders):
        return [path.name for path in self.sentinels if any(map(path.is_relative_to, folders))]

    def lost(self):
        return [
            path.name
            for path in self.sentinels
            if not path.is_file() or path.read_bytes() != _precious(path)
        ]

    def new_entries(self):
        """Return what the run left behind and what it made for the user, without unique names."""
        given = {*self.links, *self.sentinels, *(path.parent for path in self.sentinels)}
        left, made = [], []
        for folder in [self.temp, *self.users]:
            for path in set(folder.rglob("*")) - given:
                scratch = SCRATCH_NAME.search(path.relative_to(folder).as_posix())
                content = f"{path.stat().st_size} bytes" if path.is_file() else "a folder"
                if folder == self.temp or scratch:
                    left.append(content)
                else:
                    made.append(f"{path.name}: {content}")
        return sorted(left), sorted(made)
