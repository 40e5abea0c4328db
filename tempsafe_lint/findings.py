"""What the analysis hands to the front ends: findings, their places and their fixes."""

from typing import Any, NamedTuple

from tempsafe_lint.severity import usual_severity


class Position(NamedTuple):
    """A place in source text. Both numbers start at 1, and columns count characters.

    Lines end at LF, CRLF or CR, as they do for Python; a form feed ends no line.
    """

    line: int
    column: int


class Span(NamedTuple):
    """A stretch of source text. `end` is exclusive."""

    start: Position
    end: Position


class _Note(NamedTuple):
    span: Span
    label: str


class Note(_Note):
    """Another place that takes part in a finding, such as "removed here". It unpacks as a pair."""

    path: str | None = None
    """The absolute path of its file, unless that is the checked one."""
    line: str = ""
    """The text of its first line in that file."""

    def in_file(self, path: str, line: str) -> "Note":
        note = Note(*self)
        note.path, note.line = path, line
        return note


class Edit(NamedTuple):
    """Replace `span` with `content`, which already has the line ends of the text around it."""

    span: Span
    content: str


UNSAFE = "; unsafe: "
"""In the message of an unsafe fix, this stands before what it may change."""


class Fix(NamedTuple):
    """Edits that repair one finding. They are sorted, do not overlap, and apply together."""

    message: str
    edits: tuple[Edit, ...]
    safe: bool


class _Finding(NamedTuple):
    code: str
    message: str
    span: Span
    consequence: str = ""
    """What goes wrong, in the words of the error that the user would search for."""
    help: str = ""
    notes: tuple[Note, ...] = ()
    fix: Fix | None = None
    scope: str = ""
    """The dotted name of the enclosing definition; empty at module level."""


class Finding(_Finding):
    """One cause of harm, placed where the user must edit. It unpacks into its eight fields."""

    @property
    def severity(self) -> str:
        """`error`, `warning` or `note`."""
        return str(vars(self).get("level") or usual_severity(self.code))

    def with_severity(self, severity: str) -> "Finding":
        finding = Finding(*self)
        vars(finding)["level"] = severity
        return finding

    def but(self, **fields: Any) -> "Finding":
        """As `_replace`, which would lose the severity."""
        return self._replace(**fields).with_severity(self.severity)


class CutShort(NamedTuple):
    """A function whose analysis met a bound, so that findings in it may be missing."""

    position: Position
    scope: str
    reason: str


class Harm(NamedTuple):
    """A deletion of what the code has not made, or a use of a closed object."""

    scope: str
    """The top-level function or class."""
    what: str


class Analysis(NamedTuple):
    """All that the analysis has to say about one text."""

    findings: list[Finding]
    cut_short: tuple[CutShort, ...] = ()
    harms: frozenset[Harm] = frozenset()
    waiting: tuple[Finding, ...] = ()
    """Those that are reported only once another finding at their place is mended."""
    rows_matched: frozenset[str] = frozenset()
