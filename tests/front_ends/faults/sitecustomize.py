"""Faults for the real programs to meet. Python runs this file when it is on PYTHONPATH.

`# fault: NAME` in a source strikes its analysis, and `# fix: NAME` spoils the fix of that line's
finding. WHILE_WRITING strikes when a new file has been written, but is not yet in its place.
NO_FORK takes `os.fork` away, as on Windows. ANALYSIS_LOG names a file to list the analyses in.
"""

import os
import re
import signal
import sys
import time
from pathlib import Path

from tempsafe_lint.checking import analysis
from tempsafe_lint.findings import Edit, Fix, Position, Span

real_analyse, real_fsync = analysis.analyse, os.fsync


class Panic(BaseException):
    """Like the exception that a panic in Rust becomes."""


def hang():
    Path(f"{os.getpid()}.hanging").touch()
    time.sleep(60)


def throw(error):
    raise error


IN_ANALYSIS = {
    "segfault": lambda: signal.raise_signal(signal.SIGSEGV),
    "killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "exit": lambda: os._exit(3),
    "exception": lambda: throw(KeyError("injected")),
    "panic": lambda: throw(Panic("injected")),
    "print": lambda: print("noise", flush=True),
    "slow": lambda: time.sleep(1.5),
    "hang": hang,
}

# Each takes the place of the line `fd, path = tempfile.mkstemp()`.
FIXES = {
    "good": "path = None",
    "breaks-syntax": "path = (",
    "breaks-scopes": "nonlocal path",
    "keeps-finding": "fd2, path = tempfile.mkstemp()  # fix: keeps-finding",
    "adds-finding": "path = tempfile.mktemp()",
    "deletes": "path = tempfile.gettempdir(); import os; os.remove('notes.txt')",
    "not-in-encoding": "path = '\u20ac'",
}


def with_planted_fix(finding, lines):
    number = finding.span.start.line
    line = lines[number - 1]
    if not (asked := re.search(r"# fix: (\S+)", line)):
        return finding
    span = Span(Position(number, 5), Position(number, len(line) + 1))
    return finding._replace(fix=Fix("planted", (Edit(span, FIXES[asked[1]]),), safe=True))


def analyse(text, *arguments, **keywords):
    if log := os.environ.get("ANALYSIS_LOG"):
        with open(log, "a") as stream:
            print(os.getpid(), len(text), "libcst" in sys.modules, file=stream)
    for name in re.findall(r"# fault: (\w+)", text):
        IN_ANALYSIS[name]()
    lines = text.splitlines()
    real = real_analyse(text, *arguments, **keywords)
    return real._replace(findings=[with_planted_fix(one, lines) for one in real.findings])


def fsync(descriptor):
    real_fsync(descriptor)
    fault = os.environ["WHILE_WRITING"]
    if fault.startswith("SIG"):
        signal.raise_signal(getattr(signal, fault))
    else:
        Path(fault).write_text("edited = True\n")


analysis.analyse = analyse
if "WHILE_WRITING" in os.environ:
    os.fsync = fsync
if "NO_FORK" in os.environ and hasattr(os, "fork"):
    del os.fork
if "SECONDS_PER_CALL" in os.environ:
    from tempsafe_lint.workers import child

    child.SECONDS_PER_CALL = int(os.environ["SECONDS_PER_CALL"])
