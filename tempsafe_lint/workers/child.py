"""The child's side: answer calls until the parent closes the pipe, or is gone."""

import faulthandler
import gc
import pickle
import signal
import sys
from typing import BinaryIO

from tempsafe_lint.workers import collect_rarely

SECONDS_PER_CALL = 300
_STDERR = 2


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    collect_rarely()
    gc.freeze()  # or it would copy every page that a fork shares with its parent
    sys.stdout = sys.stderr  # a stray print must not end up among the answers
    while True:
        try:
            function, arguments = pickle.load(requests)
        except EOFError:
            return
        # Unlike a signal handler, this also ends a loop in native code.
        faulthandler.dump_traceback_later(SECONDS_PER_CALL, exit=True, file=_STDERR)
        gc.disable()  # the trees are large, and live until the call ends
        try:
            answer = pickle.dumps((function(*arguments), None))
        except BaseException as error:  # a panic in LibCST's parser is no Exception
            import traceback

            cause = f"{type(error).__name__}: {error}".removesuffix(": ")
            answer = pickle.dumps((None, (cause, traceback.format_exc(limit=-30))))
        gc.enable()
        faulthandler.cancel_dump_traceback_later()
        answers.write(answer)
        answers.flush()
