"""Find the statements that the interpreter has not run, and of which the trace so says nothing.

It takes one turn of most loops, and enters a handler only where a call may fail. A branch that
only a later turn takes may yet close, move or rebind anything.
"""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence
from tempsafe_lint.fixes.safety.unknown_code import is_indifferent
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import names_in


def of_unread_code(evidence: Evidence) -> Doubts:
    if site := _first_unread(evidence.index, evidence):
        line = evidence.index.module.position(site.range[0]).line
        yield f"no route of the analysis leads to line {line}"


@memoized
def _first_unread(_: ModuleIndex, evidence: Evidence) -> Site | None:
    scope, reached = evidence.scope, evidence.trace.reached
    unread = (scope.root.at(node) for node in scope.root.simple_statements if node not in reached)
    return next((site for site in unread if not _changes_nothing(site, scope)), None)


def _changes_nothing(statement: Site, scope: Scope) -> bool:
    """Whether it only fails or prints, or lies in a definition, which has its own conditions."""
    node = statement.node
    if isinstance(node, cst.Pass | cst.Raise) or scope.is_deferred(statement):
        return True
    if not isinstance(node, cst.Expr) or not is_indifferent(statement, scope):
        return False
    calls = {scope.callee(statement.at(call)) for call in statement.find(cst.Call)}
    return calls == {"print"} or names_in(statement).isdisjoint(scope.facts.bindings)
