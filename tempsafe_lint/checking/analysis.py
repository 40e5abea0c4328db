"""From a module's text to its findings. Every front end comes through here."""

import gc
import sys
import threading

from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import Finding
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.scan import may_matter

# Real code has sums and `elif` chains that are hundreds long, and every layer recurses on them.
_STACK_BYTES = 255 * 1024 * 1024  # Windows allows no more
_RECURSION_LIMIT = 50_000
_ONE_AT_A_TIME = threading.Lock()


def analyse(
    text: str, settings: Settings, parses: bool = False, *, everything: bool = False
) -> list[Finding]:
    """Find the faults in decoded source text, in the order of their places.

    `parses` says that the caller has checked the syntax. `everything` turns off the skipping of
    files and definitions, which must make no difference.
    """
    if not everything and not may_matter(text.encode(errors="replace"), settings):
        return []
    outcome: list[list[Finding] | BaseException] = []

    def work() -> None:
        try:
            outcome.append(_analyse(text, settings, parses, everything))
        except BaseException as error:
            outcome.append(error)

    with _ONE_AT_A_TIME:
        limit, size = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        collects = gc.isenabled()
        gc.disable()  # the trees are large, and live until the end
        try:
            thread = threading.Thread(target=work, daemon=True)
            thread.start()
            thread.join()
        finally:
            threading.stack_size(size)
            if collects:
                gc.enable()
            if outcome:
                sys.setrecursionlimit(limit)
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


def _analyse(text: str, settings: Settings, parses: bool, everything: bool) -> list[Finding]:
    from tempsafe_lint.source.limits import CannotAnalyse, check_size
    from tempsafe_lint.source.module import Module
    from tempsafe_lint.source.triggers import Triggers

    module = Module(text)
    try:
        check_size(text)
        triggers = Triggers(module, settings)
        if not triggers.offsets and not everything:
            return []
        if not parses and module.is_small_or_suspect:
            module.check_syntax()
        from tempsafe_lint.checking.run_rules import findings  # imports LibCST

        try:
            return findings(module, settings, triggers, everything=everything)
        except CannotAnalyse:
            module.check_syntax()  # Python may tell the cause better
            raise
    except CannotAnalyse as error:
        cause, offset = error.cause, error.offset
    except RecursionError:
        cause, offset = "nested too deeply", 1
    if CANNOT_ANALYSE not in settings.codes:
        return []
    return [Finding(CANNOT_ANALYSE, f"cannot analyse: {cause}", module.span(offset, offset))]
