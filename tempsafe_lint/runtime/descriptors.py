"""An index of the process's open descriptors, by the file that each one holds."""

import os
from collections.abc import Iterable
from contextlib import suppress
from os import fstat, listdir, lstat
from os.path import samestat
from stat import S_ISDIR, S_ISREG

from tempsafe_lint.runtime.process import (
    DESCRIPTORS,
    LINUX,
    Holder,
    next_descriptor,
    path_of,
    within,
)

REDIRECTABLE = {1, 2}
RESERVE = 20_000
"""How many descriptors a test may have looked at, before it is held to the allowance."""
ALLOWANCE = 16
"""How many more each refresh earns."""


class Descriptors:
    """No event tells of a close, or of an open in C, so the index is refreshed before it is used.

    A refresh looks at every descriptor while there is credit for that, and otherwise only at the
    new ones. So its average cost does not grow with the number of open files. An entry may be
    stale, and is confirmed before it is given out.
    """

    def __init__(self) -> None:
        self._inodes: dict[int, int] = {}
        self._by_inode: dict[int, set[int]] = {}
        self._lasting: set[int] = set()
        """These hold no named file and stay as they are, so they are not asked about again."""
        self.expected: set[int] = set()
        """The numbers under which Python has opened a file since the last refresh."""
        self._credit = RESERVE
        self.named: set[int] = set()
        """Those of the descriptors that hold a directory, or a regular file with a name."""
        self.folders: set[int] = set()

    def restore_credit(self) -> None:
        self._credit = RESERVE

    def settle(self) -> None:
        """Take the pipes, terminals and nameless files that are open now as lasting."""
        self.refresh()
        self._lasting = self._inodes.keys() - self.named - REDIRECTABLE

    def refresh_for(self, status: os.stat_result, opens_are_seen: bool) -> None:
        """Refresh, unless the file had no descriptor last time and nothing was opened since."""
        if not opens_are_seen or self.expected or status.st_ino in self._by_inode:
            self.refresh()

    def refresh(self) -> None:
        expected, self.expected = self.expected, set()
        self._lasting -= expected
        self._credit += ALLOWANCE
        if self._credit < len(self._inodes):
            self._look([*expected, (next_descriptor() or 1) - 1])  # C's last open, most likely
            return
        self._credit = min(self._credit - len(self._inodes), RESERVE)
        # Since Linux 6.2 this size counts them, which mostly saves the slow listing.
        count = lstat(DESCRIPTORS).st_size if LINUX else 0
        self._look(self._inodes.keys() - self._lasting)
        if count > len(self._inodes):
            self._look(expected - self._inodes.keys())
        if count != len(self._inodes) or not count:
            listed = set(map(int, listdir(DESCRIPTORS)))
            self._lasting &= listed
            self._look(listed ^ self._inodes.keys())

    def _look(self, numbers: Iterable[int]) -> None:
        inodes, by_inode = self._inodes, self._by_inode
        for number in numbers:
            try:
                status = fstat(number)
                inode = status.st_ino
            except OSError:
                inode = None
            if inode == (before := inodes.get(number)):
                continue
            if before is not None:
                inodes.pop(number, None)
                self.named.discard(number)
                self.folders.discard(number)
                sharers = by_inode.get(before, set())
                sharers.discard(number)
                if not sharers:
                    by_inode.pop(before, None)
            if inode is not None:
                inodes[number] = inode
                by_inode.setdefault(inode, set()).add(number)
                if status.st_nlink and (S_ISREG(status.st_mode) or S_ISDIR(status.st_mode)):
                    self.named.add(number)
                if S_ISDIR(status.st_mode):
                    self.folders.add(number)

    def holding(self, status: os.stat_result) -> list[Holder]:
        """List the descriptors of this file or directory, under whichever of its names."""
        holders: list[Holder] = []
        if status.st_ino in self._by_inode:
            for number in sorted(self._by_inode.get(status.st_ino, ())):
                with suppress(OSError):
                    if samestat(fstat(number), status):
                        holders.append(Holder(path_of(number), number))
        return holders

    def below(self, folder: str) -> list[Holder]:
        """List the descriptors of all that lies below the real path `folder`. This is slow."""
        holders = []
        for number in sorted(self._inodes.keys() - self._lasting):
            with suppress(OSError):
                if within(path := path_of(number), folder):
                    holders.append(Holder(path, number))
        return holders
