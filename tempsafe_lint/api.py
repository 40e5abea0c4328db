"""Check and fix source text. No settings file is read, and no file is written."""

import os
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from tempsafe_lint.checking.documents import check_document
from tempsafe_lint.checking.fix_loop import apply_fixes, offer_fixes
from tempsafe_lint.codes import UNUSED_NOQA
from tempsafe_lint.config.options import read_target_version
from tempsafe_lint.config.selection import ALL_CODES, choose, matching, read_prefix
from tempsafe_lint.findings import Finding
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import Document

_BOM = "\ufeff"
_RUNS = count(1)  # files may change between calls


class FixResult(NamedTuple):
    source: str
    """The text after the fixes."""
    fixed: int
    """How many findings are gone."""
    remaining: list[Finding]
    """The findings in the new text."""


def check(
    source: str,
    *,
    select: Iterable[str] = ("ALL",),
    ignore: Iterable[str] = (),
    strict: bool | Iterable[str] = False,
    target_version: str | None = None,
    path: str | os.PathLike[str] | None = None,
) -> list[Finding]:
    """The findings in `source`, in order, without those that a `# noqa` silences.

    With the `path` of its file, the modules that it imports are read too.
    Source that cannot be parsed gives a TMP001. An unknown code or version raises ValueError.
    """
    settings = _settings(select, ignore, strict, target_version, path)
    checked = check_document(Document(source.removeprefix(_BOM)), settings)
    return offer_fixes(checked, settings).reported


def fix(
    source: str,
    *,
    unsafe: bool = False,
    select: Iterable[str] = ("ALL",),
    ignore: Iterable[str] = (),
    strict: bool | Iterable[str] = False,
    target_version: str | None = None,
    path: str | os.PathLike[str] | None = None,
) -> FixResult:
    """Apply the safe fixes to `source`, and with `unsafe` the others too."""
    settings = _settings(select, ignore, strict, target_version, path)
    bom = _BOM if source.startswith(_BOM) else ""
    before = check_document(Document(source.removeprefix(bom)), settings)
    after = apply_fixes(before, settings, unsafe)
    fixed = len(before.reported) - len(after.reported)
    return FixResult(bom + after.document.text, fixed, after.reported)


def _settings(
    select: Iterable[str],
    ignore: Iterable[str],
    strict: bool | Iterable[str],
    target: str | None,
    path: str | os.PathLike[str] | None,
) -> Settings:
    selected = _prefixes(select)
    return Settings(
        report_unused_noqa=UNUSED_NOQA in selected,
        codes=choose(ALL_CODES, selected, (), _prefixes(ignore)),
        strict=not isinstance(strict, Iterable) and bool(strict),
        strict_codes=matching(_prefixes(strict) if isinstance(strict, Iterable) else ()),
        target_version=Settings().target_version if target is None else read_target_version(target),
        target_is_set=target is not None,
        path="" if path is None else os.path.abspath(path),
        run=next(_RUNS),
    )


def _prefixes(selectors: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(read_prefix, [selectors] if isinstance(selectors, str) else selectors))
