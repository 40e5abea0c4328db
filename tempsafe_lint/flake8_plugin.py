"""The flake8 plugin `TMP`. flake8 reads the files, applies `# noqa`, and prints."""

import atexit
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from tempsafe_lint.checking import baseline, own_process
from tempsafe_lint.checking.relevance import needs_checking
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.config.lookup import Lookup
from tempsafe_lint.config.options import Options
from tempsafe_lint.errors import UsageError, unknown
from tempsafe_lint.findings import Finding
from tempsafe_lint.report.file_report import with_other_files
from tempsafe_lint.report.text import printable
from tempsafe_lint.settings import Settings
from tempsafe_lint.severity import LEVELS, is_at_least

if TYPE_CHECKING:
    from tempsafe_lint.workers.worker import Worker


class Plugin:
    _strict = False
    _obeys_noqa = True
    _min_severity: str | None = None

    def __init__(self, tree: object, lines: list[str], filename: str) -> None:
        # Asking for `tree` is how flake8 knows to call us once for each file that parses.
        self._lines = lines
        self._filename = filename

    @staticmethod
    def add_options(manager: Any) -> None:
        manager.add_option(
            "--tempsafe-strict",
            action="store_true",
            parse_from_config=True,
            help="Also report the wider forms of tempsafe-lint's rules.",
        )
        manager.add_option(
            "--tempsafe-min-severity",
            choices=LEVELS,
            parse_from_config=True,
            help="Hide tempsafe-lint's findings below this level.",
        )

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        cls._obeys_noqa = not options.disable_noqa
        cls._strict = options.tempsafe_strict
        cls._min_severity = options.tempsafe_min_severity

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        try:
            findings = self._findings()
        except Exception as error:  # it would end the user's whole run
            yield 1, 0, f"{CANNOT_ANALYSE} {printable(str(error) or repr(error))}", Plugin
            return
        for finding in findings:
            line, column = finding.span.start
            yield line, column - 1, f"{finding.code} {printable(with_other_files(finding))}", Plugin

    def _findings(self) -> list[Finding]:
        path = os.path.abspath(self._filename)
        configuration = _lookup(os.getcwd(), self._strict, self._min_severity).for_file(path)
        settings = configuration.settings_for(path)
        text = "".join(self._lines)
        if not needs_checking(text.encode(errors="replace"), settings):
            return []
        old = _baseline(configuration.baseline).get(path, []) if configuration.baseline else []
        return _worker(os.getpid()).call(_analyse, text, settings, old, self._obeys_noqa)


def _analyse(
    text: str, settings: Settings, old: Sequence[baseline.Entry], obeys_noqa: bool
) -> list[Finding]:
    """The findings that are not in the baseline, with those under a line's `# noqa` among them."""
    from tempsafe_lint.checking.documents import check_document
    from tempsafe_lint.checking.noqa import not_silenced
    from tempsafe_lint.source.decoding import Document

    own_process.speed_up()  # this runs in our worker, not in flake8
    checked = check_document(Document(text), settings, old, parses=True, fixes=False)
    in_baseline = set(not_silenced(checked.found, text)) - set(checked.reported)
    shown = (found for found in checked.found if is_at_least(found.severity, settings.min_severity))
    new = [finding for finding in shown if finding not in in_baseline]
    return not_silenced(new, text, lines=False) if obeys_noqa else new


@cache
def _lookup(working_directory: str, strict: bool, min_severity: str | None) -> Lookup:
    if min_severity not in (None, *LEVELS):  # flake8 does not check what its configuration says
        raise UsageError(f"tempsafe-min-severity: {unknown('level', str(min_severity), LEVELS)}")
    return Lookup(Options(working_directory, strict=strict or None, min_severity=min_severity))


_baseline = cache(baseline.load)


@cache
def _worker(process_id: int) -> "Worker":
    """A child for each of flake8's processes, so that a crash in the parser spares flake8."""
    from tempsafe_lint.workers.worker import Worker

    worker = Worker()
    atexit.register(worker.close)
    return worker
