"""A document that is open in the editor, and the last result for it."""

import asyncio
from dataclasses import dataclass

from lsprotocol import types

from tempsafe_lint.findings import Finding
from tempsafe_lint.project.files import Stamp, stamp_of
from tempsafe_lint.server.jobs import Outcome
from tempsafe_lint.server.planning import Plan
from tempsafe_lint.server.texts import Text, path_of
from tempsafe_lint.source.decoding import UnreadableError, decode, split_lines
from tempsafe_lint.source.loading import read


@dataclass
class Result:
    text: Text
    plan: Plan
    outcome: Outcome
    diagnostics: list[types.Diagnostic]
    is_half_typed: bool
    """Then the diagnostics are what is left of earlier ones."""
    with_fixes: list[Finding] | None = None
    """Made when they are first asked for."""


class Buffer:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.path = path_of(text.uri)
        self.is_edited = False
        """Since it was opened or saved."""
        self.last_whole = text
        """The last version that was not half typed."""
        self.result: Result | None = None
        self.task: asyncio.Task[None] | None = None
        self._compared: tuple[Text, Stamp, bool] | None = None

    @property
    def is_being_checked(self) -> bool:
        return self.task is not None and not self.task.done()

    @property
    def is_being_typed(self) -> bool:
        return self.is_edited and self._differs_from_disk(self.text)

    def unsaved(self) -> str | None:
        """Give the text that the files which import this one see, unless the disk has it."""
        result = self.result
        is_half_typed = result and result.is_half_typed and self.is_edited
        text = self.last_whole if is_half_typed else self.text
        return text.source if self.path and self._differs_from_disk(text) else None

    def _differs_from_disk(self, text: Text) -> bool:
        stamp = stamp_of(self.path)
        if not self._compared or self._compared[:2] != (text, stamp):
            try:
                differs = _bare(split_lines(decode(read(self.path)).text)) != _bare(text.lines)
            except UnreadableError:
                differs = True
            self._compared = text, stamp, differs
        return self._compared[2]


def _bare(lines: list[str]) -> list[str]:
    """Leave out the line ends, which editors make uniform and add to the last line."""
    return [line.rstrip("\r\n") for line in lines if line]
