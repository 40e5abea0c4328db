"""What the TMP4xx rules share: which resources the traced function must answer for."""

from __future__ import annotations

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import (
    NONE,
    TEMP_ROOT,
    Choice,
    Origin,
    Resource,
    Symbol,
    Text,
    Value,
    default_of,
    name_of,
)
from tempsafe_lint.flow.index import roles
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site


def must_be_removed(trace: Trace) -> Iterator[tuple[Resource, Site]]:
    """Yield what stays on disk unless the function removes it, and the call that makes it."""
    for resource in trace.resources:
        call, depth = trace.home(resource, "path")
        stays = resource.kind in ("mkdtemp", "mkstemp", "NamedTemporaryFile", "TemporaryDirectory")
        stays &= resource not in trace.from_fixtures
        if stays and not resource.self_deleting and not resource.foreign and depth == 0:
            is_a_fallback = any(
                not other.tracked and isinstance(other, Text | Symbol | Choice)
                for other in trace.results.get(call, ())
            )
            is_meant_to_fail = resource.created.context.expects_failure
            if not (lies_in_a_temp_directory(resource) or is_a_fallback or is_meant_to_fail):
                yield resource, call


def lies_in_a_temp_directory(resource: Resource) -> bool:
    if resource.directory is None or not resource.arguments.find("dir"):
        return False
    if resource.directory.tracked:
        return True
    is_test = roles.is_test_code(resource.created.functions[0])
    return any(
        path[0] is not TEMP_ROOT and (is_test or any(map(_says_temporary, path)))
        for path in paths.alternatives(resource.directory)
        if path
    )


def _says_temporary(piece: str | Value) -> bool:
    if isinstance(piece, str) or paths.in_temp_root(default_of(piece) or NONE):
        return False
    is_private = isinstance(piece, Symbol) and piece.origin is Origin.PRIVATE
    return is_private or words.SCRATCH(name_of(piece))
