"""When a descriptor, which is only a number, may be closed earlier than it was."""

from __future__ import annotations

from bisect import bisect_right
from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence
from tempsafe_lint.fixes.safety.unknown_code import is_indifferent
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Handle, Resource
from tempsafe_lint.flow.index.scopes import Scope, scope_of, statement_around
from tempsafe_lint.library import lending
from tempsafe_lint.source.bindings import targets_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, dotted_name


def may_run_a_setter(call: Site, evidence: Evidence) -> bool:
    targets = targets_of(statement_of(call).node)
    return not all(isinstance(target, cst.Name) for target in targets) and evidence.related.says(
        ("setter", *lending.LOCKS, "sqlite3")
    )


def shares_its_descriptor(resource: Resource, evidence: Evidence) -> bool:
    """Whether a file object is made from a number that is mentioned anywhere else."""
    made = resource.site
    scope, given = scope_of(evidence.index, made), arguments_of(made.node)
    if resource.kind != "file" or not given:
        return False
    number = made.at(given[0].value)
    if resource.arguments.callee != "os.fdopen" and not isinstance(
        resource.arguments.get(0), Handle
    ):
        return False
    name = dotted_name(number.node)
    binding = scope.binding_at(name, number)
    return (
        not binding
        or scope.is_shared(name)
        or isinstance(getattr(Scope.binder(binding), "node", None), cst.Param)
        or scope.reads_of(binding) != [number]
    )


def _is_only_shown(path: Site, scope: Scope) -> bool:
    calls = [around for around in path.ancestors() if isinstance(around.node, cst.Call)]
    return bool(calls) and scope.callee(calls[-1]) == scope.callee(calls[0]) == "print"


def of_closed_descriptor(
    change: changes.Release, evidence: Evidence, is_read_later: bool
) -> Doubts:
    """A number can be closed only once, and closing it drops the process's locks on its file."""
    if is_read_later:
        yield "the descriptor's number may be used later"
    start, end = change.stretch
    made = statement_around(change.call)
    if change.moved:
        start = change.call.range[1]
    uses = (use for use in evidence.trace.uses if paths.mentions(use.path, change.resource.path))
    places = (use.at.seen_from(len(change.resource.created.calls)) for use in uses)
    is_here = made and made.fragment is evidence.scope.root.fragment
    suite = evidence.scope.suite(made)[0] if made and is_here else []
    later = suite[bisect_right(suite, start, key=lambda site: site.range[0]) :]
    between = list(takewhile(lambda site: site.range[0] < end, later))
    given = {target.text for target in map(made.at, targets_of(made.node)[1:])} if made else set()
    named = (mention for name in given for mention in evidence.scope.mentions(name))
    is_handed_on = any(
        site.contains(mention) and not _is_only_shown(mention, evidence.scope)
        for mention in named
        for site in between
    )
    if (
        is_handed_on
        or not all(is_indifferent(site, evidence.scope) for site in between)
        or (made and any(p.fragment is made.fragment and start <= p.range[0] < end for p in places))
    ):
        yield "closing it drops any lock that the process has taken on the file"
