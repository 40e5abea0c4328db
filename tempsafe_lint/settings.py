"""The choices that decide which findings one file gets, and which fixes."""

from typing import NamedTuple

from tempsafe_lint.codes import RULE_NAMES, UNUSED_NOQA
from tempsafe_lint.library.rows import ProjectLibrary
from tempsafe_lint.severity import NOTE

OLDEST_TARGET = (3, 7)


class Settings(NamedTuple):
    """Settings for one file, with prefixes, per-file ignores and defaults already resolved."""

    codes: frozenset[str] = frozenset(RULE_NAMES)
    """The codes that are switched on."""
    strict: bool = False
    target_version: tuple[int, int] = (3, 10)
    """The oldest Python that the code which a fix writes must run on."""
    library: ProjectLibrary = ProjectLibrary()
    unfixable: frozenset[str] = frozenset()
    safe_fixes: frozenset[str] = frozenset()
    """The codes whose fixes count as safe whatever the verdict."""
    unsafe_fixes: frozenset[str] = frozenset()
    line_length: int | None = None
    """The formatter's, if the project sets one."""
    strict_codes: frozenset[str] = frozenset()
    """The codes whose wider forms are reported even without `strict`."""
    min_severity: str = NOTE
    path: str = ""
    """The file's absolute path, from which other modules are found. Without it none is read."""
    src: tuple[str, ...] = ()
    """More folders in which imports start."""
    unsaved: tuple[tuple[str, str], ...] = ()
    """The paths and the text of the modules that an editor has changed."""
    run: int = 0
    """What has been read of other modules is kept for as long as this stays the same."""
    target_is_set: bool = False
    """Whether the user chose `target_version`. If not, a script's own requirement replaces it."""
    report_unused_noqa: bool = False

    @property
    def reports_unused_noqa(self) -> bool:
        """Whether TMP002 is both asked for and not ignored."""
        return self.report_unused_noqa and UNUSED_NOQA in self.codes
