"""Where a path lies that unknown code has made from a temp path."""

from __future__ import annotations

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Symbol, Text, Value
from tempsafe_lint.library import words


def traced(path: Value) -> Value:
    """Place a call's result, which is used as a path, in the temp directory that it was given.

    `snapshot_download(repo, cache_dir=folder)` gives a path in `folder`.
    """
    first, *rest = paths.pieces(path) or [""]
    source = first if not path.tracked else None
    while isinstance(source, Symbol | Text):
        if isinstance(source, Text):
            source = next(iter(source.parts), None)
            continue
        if words.FINDS_IT_ELSEWHERE(source.name):
            break
        for given in source.arguments or ():
            inside = [r for r, _ in paths.temp_names(given) if r.is_directory]
            if inside and isinstance(given, Text):
                return paths.text([inside[-1].path, "/", first, *rest], paths.form_of(path))
        source = source.base or next(iter(source.arguments or ()), None)
    return path
