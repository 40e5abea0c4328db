"""The editor server. It speaks the Language Server Protocol, and analyses in child processes."""

from importlib.util import find_spec

from tempsafe_lint.config.options import Options
from tempsafe_lint.errors import UsageError


def serve(command: Options, file: str | None, isolated: bool, no_baseline: bool) -> bool:
    """Serve one editor on standard input and output. Tell whether it shut the server down."""
    if not (find_spec("pygls") and find_spec("pygls.lsp.server")):  # pygls 1 has no such module
        raise UsageError(
            "--server needs the `server` extra: "
            'run `pip install "PATH[server]"`, where PATH is a clone of tempsafe-lint'
        )
    from tempsafe_lint.server.planning import Planner
    from tempsafe_lint.server.protocol import run

    return run(Planner(command, file, isolated, no_baseline))
