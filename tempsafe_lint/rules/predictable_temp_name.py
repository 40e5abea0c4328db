"""A file with a predictable name is written in the shared temp directory.

Another user can put a link there first, and two runs overwrite each other. An archive that is
extracted there counts too. It is silent when the name is only mentioned, read, or passed as `dir=`.

## Bad

```python
import tempfile
from pathlib import Path


def export(text):
    path = Path(tempfile.gettempdir(), "export.csv")
    path.write_text(text)
    return path
```

## Good

```python
import tempfile
from pathlib import Path


def export(text):
    path = Path(tempfile.mkdtemp(), "export.csv")
    path.write_text(text)
    return path
```

## Fix

None: other code may look for the file by its name.
"""

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.paths import Pieces
from tempsafe_lint.flow.domain.values import TEMP_ROOT, Origin, Ref, Symbol, Value
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report

_CHOSEN = (Origin.PARAMETER, Origin.COMMAND_LINE, Origin.SETTING, Origin.ENVIRONMENT)
_PURE = {
    *("split", "rsplit", "replace", "lower", "strip", "encode"),
    *("md5", "sha1", "sha256", "hexdigest"),
}


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for use in trace.uses:
        if (
            use.access != "write"
            or use.path.tracked
            or surroundings.moves_temp_root(index, trace.entry)
            or use.at.context.expects_error
            or use.at.state.facts.get(platforms.WINDOWS)  # where each user has a temp directory
        ):
            continue
        for path in paths.alternatives(use.path):
            if (
                path[:1] == (TEMP_ROOT,)
                and use.at.answers_for(path)
                and len(path) > 1
                and all(map(_is_predictable, path[1:]))
            ):
                yield Report(
                    use.at.site,
                    f"this writes to the predictable name `{paths.render(path)}`",
                    "Another user can put a link there first, and two runs overwrite each other.",
                    "use `NamedTemporaryFile`, or a directory from `mkdtemp`",
                    cause=paths.render(path),
                    about=list(map(paths.render, _directories(path))),
                )


def _is_predictable(piece: str | Value) -> bool:
    if not isinstance(piece, Symbol):
        return isinstance(piece, str)
    if piece.name in _PURE and piece.origin is Origin.UNKNOWN:
        inputs = (piece.base, *(piece.arguments or ()))
        spelled = (paths.pieces(value) for value in inputs if value and not isinstance(value, Ref))
        return all(_is_predictable(part) for parts in spelled for part in parts)
    is_known = piece.origin in _CHOSEN or piece.name in ("basename", "getuser", "getuid")
    return piece.origin is not Origin.UNIQUE and is_known and not words.UNIQUE(piece.name)


def _directories(path: Pieces) -> Iterator[Pieces]:
    while len(path := paths.split(path)[0]) > 1:
        yield path
