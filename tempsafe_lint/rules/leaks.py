"""What the TMP4xx rules share: which resources the traced function must answer for."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Moment, Trace
from tempsafe_lint.flow.domain.values import (
    NONE,
    TEMP_ROOT,
    Choice,
    Items,
    Origin,
    Resource,
    Symbol,
    Text,
    Value,
    default_of,
    literal,
    name_of,
    origin_of,
)
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import statement_around
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import TEMP_ROOTS
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import callee_name, dotted_name, names_in


def must_be_removed(trace: Trace) -> Iterator[tuple[Resource, Site]]:
    """Yield what stays on disk unless the function removes it, and the call that makes it."""
    for resource in trace.resources:
        call, depth = trace.home(resource, "path")
        stays = resource.kind in ("mkdtemp", "mkstemp", "NamedTemporaryFile", "TemporaryDirectory")
        stays &= resource not in trace.from_fixtures and resource not in trace.optional
        if stays and not resource.self_deleting and not resource.foreign and depth == 0:
            is_meant_to_fail = resource.created.context.expects_failure
            if not (
                lies_in_a_temp_directory(resource) or is_a_fallback(call, trace) or is_meant_to_fail
            ):
                yield resource, call


def may_be_released_unseen(call: Site, trace: Trace) -> bool:
    """Whether a call that no route has reached, as on a loop's later turn, is given a result."""
    statement, function = statement_around(call), call.enclosing(cst.FunctionDef)
    if not statement or not function:
        return False
    targets = [item.asname.name for item in statement.find(cst.WithItem)[:1] if item.asname]
    names = set(map(dotted_name, (*targets_of(statement.node), *targets)))
    unread = (function.at(node) for node in function.simple_statements if node not in trace.reached)
    return any(site.find(cst.Call) and not names.isdisjoint(names_in(site)) for site in unread)


def is_a_fallback(call: Site, trace: Trace) -> bool:
    """Whether a helper gives a temp path only on some routes, which its caller may never take."""
    others = (other for other in trace.results.get(call, ()) if not other.tracked)
    return any(isinstance(other, Text | Symbol | Choice | Items) for other in others)


def lies_in_a_temp_directory(resource: Resource) -> bool:
    if resource.directory is None or not resource.arguments.find("dir"):
        return False
    if resource.directory.tracked:
        return True
    is_test = roles.is_test_code(resource.created.functions[0])
    if is_test and (folder := literal(resource.arguments.get("dir"))) and folder not in TEMP_ROOTS:
        return words.SCRATCH(folder)  # it is no fixture's
    return any(
        path[0] is not TEMP_ROOT and (is_test or any(map(_says_temporary, path)))
        for path in paths.alternatives(resource.directory)
        if path
    )


def lies_where_callers_say(resource: Resource, trace: Trace, index: ModuleIndex) -> bool:
    """Whether `dir=` lies in an argument for which callers may well give a temp directory."""
    given = next(iter(paths.pieces(resource.directory or NONE)), None)
    if origin_of(given) is not Origin.PARAMETER or not trace.entry:
        return False
    return index.is_a_test_file or bool(index.callers(trace.entry))


def _says_temporary(piece: str | Value) -> bool:
    if isinstance(piece, str) or paths.in_temp_root(default_of(piece) or NONE):
        return False
    is_private = isinstance(piece, Symbol) and piece.origin is Origin.PRIVATE
    return is_private or words.SCRATCH(name_of(piece))


def is_shown(resource: Resource, trace: Trace) -> bool:
    """Whether the user is told the path. A message about a failure does not count for a success."""
    return any(
        not (at.passage and not resource.created.passage) and not _is_about_a_failure(at, resource)
        for at in trace.shown.get(resource, ())
    )


def _is_about_a_failure(shown: Moment, resource: Resource) -> bool:
    made, node = resource.created, shown.site.node
    is_an_error = isinstance(node, cst.Call) and words.REPORTS_A_FAILURE(callee_name(node))
    is_in_a_handler = shown.context.handling and not made.context.handling
    if not (is_an_error or isinstance(node, cst.Raise) or is_in_a_handler):
        return False
    depth = shown.shared_depth(made)
    branches = (s.enclosing(cst.If, cst.ExceptHandler) for s in (*shown.calls[depth:], shown.site))
    start = made.seen_from(depth)
    return any(b and not (b.fragment is start.fragment and b.contains(start)) for b in branches)
