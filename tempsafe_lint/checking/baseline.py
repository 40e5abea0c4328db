"""The baseline: a file of old findings, which are neither reported nor fixed."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tempsafe_lint.codes import UNUSED_NOQA
from tempsafe_lint.errors import UsageError, reason
from tempsafe_lint.findings import Finding
from tempsafe_lint.paths import relative_posix
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import Document

VERSION = 1

_STRING_OR_COMMENT = r"""(?:\b[uU])?((["'])(?:\\.|(?!\2)[^\\\r\n])*\2)|#[^\r\n]*"""
_LAYOUT = r"""[\s,()'"\\]"""


class Entry(NamedTuple):
    """One old finding of a file, described without line numbers."""

    code: str
    scope: str
    source: str
    message: str

    @property
    def identity(self) -> tuple[str, str, str]:
        """What stays the same when a formatter rewrites the code, or the message is reworded."""
        return self.code, self.scope, re.sub(_LAYOUT, "", self.source).lower()


def entry_for(finding: Finding, document: Document) -> Entry:
    source = re.sub(_STRING_OR_COMMENT, r"\1", document.excerpt(finding.span))
    return Entry(finding.code, finding.scope, " ".join(source.split()), finding.message)


def new_findings(
    findings: list[Finding], document: Document, old: Sequence[Entry]
) -> list[Finding]:
    """The findings that `old` does not account for. An entry accounts for one finding only."""
    allowance = Counter(entry.identity for entry in old)
    messages = {(entry.identity, entry.message) for entry in old}
    entries = [entry_for(finding, document) for finding in findings]
    # Where twins compete for an entry, it goes to the one whose message it has.
    order = sorted(
        range(len(findings)),
        key=lambda index: (entries[index].identity, entries[index].message) not in messages,
    )
    new = []
    for index in order:
        allowance[entries[index].identity] -= 1
        if allowance[entries[index].identity] < 0:
            new.append(index)
    return [findings[index] for index in sorted(new)]


def count_expected(old: Sequence[Entry], settings: Settings) -> int:
    """How many of a file's entries could be matched: those whose rules are on."""
    off = set() if settings.reports_unused_noqa else {UNUSED_NOQA}
    return sum(entry.code in settings.codes and entry.code not in off for entry in old)


def load(file: str) -> dict[str, list[Entry]]:
    """Read a baseline, and return its entries by the absolute path of their file."""
    import json

    try:
        with open(file, "rb") as stream:
            content = json.load(stream)
        if content["version"] != VERSION:
            raise UsageError(
                f"{file}: the baseline has version {content['version']!r}, "
                f"and this tempsafe-lint reads version {VERSION}"
            )
        entries: dict[str, list[Entry]] = {}
        for row in content["findings"]:
            path = os.path.normpath(os.path.join(os.path.dirname(file), row["path"]))
            entries.setdefault(path, []).append(Entry(*(str(row[key]) for key in Entry._fields)))
    except UsageError:
        raise
    except OSError as error:
        raise UsageError(
            f"{file}: cannot read the baseline: {reason(error)}; --write-baseline creates one"
        ) from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise UsageError(f"{file}: not a baseline: {cause}") from None
    return entries


def dump(file: str, entries: Iterable[tuple[str, Entry]]) -> bytes:
    """The content of the baseline `file`: sorted, with paths relative to its folder."""
    import json

    rows = sorted((relative_posix(path, os.path.dirname(file)), entry) for path, entry in entries)
    findings = [{"path": path, **entry._asdict()} for path, entry in rows]
    text = json.dumps({"version": VERSION, "findings": findings}, indent=2, ensure_ascii=False)
    return f"{text}\n".encode("utf-8", "backslashreplace")
