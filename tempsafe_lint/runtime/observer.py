"""What the handlers of audit events share: the questions that they ask, and their refusals.

An event comes just before its call takes effect. Each handler gets the calling frame, then the
event's arguments.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from os import getcwd
from stat import S_IMODE, S_ISREG, S_IWUSR
from types import FrameType

from tempsafe_lint.runtime.ledger import Ledger
from tempsafe_lint.runtime.maps import MemoryMaps
from tempsafe_lint.runtime.native import NativeCode
from tempsafe_lint.runtime.precautions import PlatformModes
from tempsafe_lint.runtime.process import Holder, base_name, within
from tempsafe_lint.runtime.refusals import Advice, Refusal, Step
from tempsafe_lint.runtime.stack import TEST_MACHINERY, Trail, callers, line_of, module_of, trail_of

ALLOWED_REMOVERS = {
    "_pytest.pathlib",  # clears tmp_path, and tolerates what is left
    "multiprocessing.heap",  # uses no file on Windows
}
FORESEEABLE = ("TMP205", "TMP206")
WRAPPERS = ("os", "pathlib", "shutil")


def state_of(holders: list[Holder]) -> str:
    return "mapped into memory" if holders[0].descriptor is None else "open"


class Observer:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.descriptors = self.ledger.descriptors
        self.native = NativeCode()
        self.maps = MemoryMaps(self.ledger, self.native)
        self.refusals: list[Refusal] = []
        self.entered: Trail = ()
        """Where the working directory was last changed."""
        self._platform_modes = PlatformModes()

    def is_read_only(self, status: os.stat_result) -> bool:
        """Windows' `chmod` sets its one flag from the owner's permission to write."""
        mode = status.st_mode
        return not mode & S_IWUSR and S_ISREG(mode) and S_IMODE(mode) not in self._platform_modes

    def locking(self, status: os.stat_result) -> list[Holder]:
        """List the descriptors that would keep Windows from removing or renaming a file."""
        holders = self.descriptors.holding(status)
        return holders and [held for held in holders if not self.ledger.shares_deletion(held)]

    def keeping(self, spelling: str, status: os.stat_result) -> list[Holder]:
        """List the descriptors, or else the maps, that would keep Windows from removing a file."""
        if self.descriptors.holding(status):
            return self.locking(status)
        return self.maps.holding(base_name(spelling), status)

    def mapping(self, spelling: str, status: os.stat_result) -> list[Holder]:
        """List the maps of a file. Python's own are known by the descriptor that they keep."""
        holders = self.descriptors.holding(status)
        own = [holder for holder in holders if self.ledger.verb(holder) == "mapped"]
        return own or self.maps.holding(base_name(spelling), status)

    def refuse(
        self,
        frame: FrameType,
        code: str,
        problem: str,
        path: str,
        steps: Iterable[Step] = (),
        advice: Advice | None = None,
    ) -> None:
        creation = Step("created", self.ledger.creation(path) or ())
        # A cleanup such as addCleanup(shutil.rmtree, path) runs with none of the user's lines.
        refused = Step("refused", trail_of(frame) or (line_of(frame),))
        known = {step.trail: step for step in (*steps, creation) if step.trail}
        earlier = sorted(known.values(), key=lambda step: step is not creation)
        outer = _handling_lines(frame) if code in FORESEEABLE else ()
        self.refusals.append(Refusal(code, problem, path, (*earlier, refused), advice, outer))

    def refuse_held(self, frame: FrameType, action: str, file: str, holders: list[Holder]) -> None:
        if self.ledger.is_temporary(file):
            problem = f"a temp file is {action} while it is {state_of(holders)}"
            self.refuse(frame, "TMP203", problem, file, self.ledger.steps(holders))

    def refuse_read_only(
        self, frame: FrameType, action: str, file: str, status: os.stat_result
    ) -> None:
        trail = self.ledger.protected.get(status.st_ino, ())
        self.refuse(frame, "TMP206", f"a read-only file is {action}", file, [Step("chmod", trail)])

    def may_be_entered(self, spelling: str) -> bool:
        """Tell by its name alone whether the working directory may be in this entry."""
        with suppress(FileNotFoundError):
            return base_name(spelling) in getcwd()
        return False

    def check_working_directory(self, frame: FrameType, action: str, folder: str) -> None:
        with suppress(FileNotFoundError):  # the working directory is already gone
            if within(getcwd(), folder):
                problem = f"a temp directory is {action} while it is the working directory"
                self.refuse(frame, "TMP204", problem, folder, [Step("entered", self.entered)])


def _handling_lines(frame: FrameType) -> Trail:
    outer = (
        caller for caller in callers(frame) if module_of(caller).partition(".")[0] not in WRAPPERS
    )
    return tuple(
        line_of(caller) for caller in outer if not module_of(caller).startswith(TEST_MACHINERY)
    )
