"""From a module's text to its findings. Every front end comes through here."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import Analysis, Finding
from tempsafe_lint.project.gate import Borrowed, borrowed_by
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.limits import CannotAnalyse, check_size
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.scan import may_matter
from tempsafe_lint.source.triggers import Triggers

# Real code has sums and `elif` chains that are hundreds long, and every layer recurses on them.
_STACK_BYTES = 255 * 1024 * 1024  # Windows allows no more
_RECURSION_LIMIT = 50_000
_ONE_AT_A_TIME = threading.Lock()


def analyse(
    text: str,
    settings: Settings,
    parses: bool = False,
    *,
    everything: bool = False,
    fixes: bool = True,
) -> Analysis:
    """Find the faults in decoded source text, in the order of their places.

    `parses` says that the caller has checked the syntax. `everything` turns off all skipping of
    files, definitions and helpers, which must make no difference. The fixes have not been tried.
    """
    wide = settings.strict_codes & settings.codes
    if wide and not settings.strict:  # `strict` changes the traces too, so each kind has its run
        plain = settings._replace(strict_codes=frozenset())
        run = partial(analyse, text, parses=parses, everything=everything, fixes=fixes)
        usual, wider = run(plain), run(plain._replace(strict=True))
        findings = [f for f in usual.findings if f.code not in wide]
        findings += [f for f in wider.findings if f.code in wide]
        return usual._replace(findings=sorted(findings, key=lambda f: (f.span, f.code)))
    data = text.encode(errors="replace")
    with _ONE_AT_A_TIME:
        borrowed = borrowed_by(data, settings)
        if not (everything or borrowed or may_matter(data, settings)):
            return Analysis([])
        work = partial(_analyse, text, settings, borrowed, parses, everything, fixes)
        with suppress(RecursionError):
            return _on_a_large_stack(work)
        limit = sys.getrecursionlimit()  # it is the whole process's, so it is raised only at need
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            result = _on_a_large_stack(work)
        except RecursionError:
            result = _failure(Module(text), settings, CannotAnalyse("nested too deeply", 1))
        sys.setrecursionlimit(limit)  # not after Ctrl-C, when the thread may still be running
        return result


def _on_a_large_stack(work: Callable[[], Analysis]) -> Analysis:
    outcome: list[Analysis | BaseException] = []

    def run() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            outcome.append(error)

    thread = threading.Thread(target=run, daemon=True)
    size = threading.stack_size(_STACK_BYTES)
    try:
        thread.start()
    finally:
        threading.stack_size(size)
    thread.join()
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


def _analyse(
    text: str, settings: Settings, borrowed: Borrowed, parses: bool, everything: bool, fixes: bool
) -> Analysis:
    module = Module(text, settings.path)
    try:
        check_size(text)
        triggers = Triggers(module, settings, borrowed)
        if not (triggers.offsets or triggers.lone_removals or everything):
            return Analysis([])
        if not triggers.offsets and not everything and module.is_broken:
            return Analysis([])  # a file with no temp-file code is not ours to complain of
        if not parses and module.is_small_or_suspect:
            module.check_syntax()
        from tempsafe_lint.checking.run_rules import run_rules  # imports LibCST

        try:
            return run_rules(module, settings, triggers, everything=everything, fixes=fixes)
        except CannotAnalyse:
            module.check_syntax()  # Python may tell the cause better
            raise
    except CannotAnalyse as error:
        return _failure(module, settings, error)


def _failure(module: Module, settings: Settings, error: CannotAnalyse) -> Analysis:
    span = module.span(error.offset, error.offset)
    finding = Finding(CANNOT_ANALYSE, f"cannot analyse: {error.cause}", span)
    return Analysis([finding] if CANNOT_ANALYSE in settings.codes else [])
