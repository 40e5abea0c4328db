"""The `tempsafe-lint` command."""

import gc
import os
import sys
from collections.abc import Sequence

from tempsafe_lint.errors import UsageError
from tempsafe_lint.workers import collect_rarely

CLEAN, FINDINGS, ERROR = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    collect_rarely()
    try:
        return _run(argv)
    except SystemExit as stop:  # argparse has printed the help, the version or a mistake
        _discard_output()
        return ERROR if stop.code else CLEAN
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    finally:
        gc.freeze()  # the process is about to end, and needs no last collection


def _run(argv: Sequence[str] | None) -> int:
    # Imported here, so that Ctrl-C is quiet from the start.
    from tempsafe_lint.cli import arguments, command, console

    try:
        return command.run(arguments.parse(argv))
    except BrokenPipeError:
        raise
    except (UsageError, OSError) as error:
        console.error(str(error))
    except Exception as error:
        import traceback

        console.error(f"internal error: {error!r}", traceback.format_exc())
    _discard_output()
    return ERROR


def _discard_output() -> None:
    """Keep Python from failing once more, when it flushes the output at exit."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
