"""When the working directory may be restored earlier than it was."""

from __future__ import annotations

import re
from collections import Counter

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import NoFix
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
    has_finalisers,
    is_a_known_place,
    is_always_that_attribute,
    is_inert,
    surely_holds,
    values_of_attribute,
)
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.callers import is_called, may_be_caught
from tempsafe_lint.flow.index.scopes import Scope, runs_code
from tempsafe_lint.library.calls import (
    FILE_REMOVAL_METHODS,
    TEMP_VARIABLES,
)
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    dotted_name,
)

_TEMP_VARIABLE = re.compile(rf"\b(?:{'|'.join(TEMP_VARIABLES)})\b")
_SETS_ANY_VARIABLE = re.compile(
    r'environ(?:\((?!"+\)).*\) *=(?!=)|\.(?:update|setdefault)\(| *\|=)'
)
_WAYS_OUT = (cst.Return, cst.Raise, cst.Break, cst.Continue)


def of_restored_directory(change: changes.RestoredDirectory, evidence: Evidence) -> Doubts:
    """Nothing may run from the new restore to the old one or, on a route without one, at all."""
    scope, index, old = evidence.scope, evidence.index, change.old_restore
    resource, function = paths.named(change.removal.path), scope.definition
    is_new = (
        old is None or change.on_errors_too or any(site.find(*_WAYS_OUT) for site in change.skipped)
    )
    if _may_remove_relatively(change, evidence, in_callers=is_new):
        raise NoFix
    if not resource or resource.directory or not _names_it_absolutely(change, resource, evidence):
        yield "the removal may be given a path that depends on the working directory"
    if evidence.related.says(["environ"]) and (
        _TEMP_VARIABLE.search(index.module.text) or _SETS_ANY_VARIABLE.search(index.module.code)
    ):
        yield "the temp directory may be set to one that depends on the working directory"
    if not all(_does_nothing(site, scope) for site in change.skipped):
        yield "later code may use relative paths, which then name other files"
    changers = Counter(map(index.module.outline.definition_at, index.module.mentions("chdir")))
    calls_a_changer = any(other and other.name in scope.facts.callees for other in changers)
    if calls_a_changer or sum("chdir" in callee_name(call) for call in scope.facts.calls) > (
        2 if old else 1
    ):
        yield "the code also changes to another directory, and may mean to stay there"
    if is_new and (
        not function or function.parent or is_called(index, function) or has_finalisers(scope)
    ):
        yield "code that runs afterwards may use relative paths, which then name other files"
    if (
        is_new
        and function
        and scope.facts.yields
        and (old is None or roles.role(index, function) == "function")
    ):
        yield "other code runs at the `yield`, and may change the directory"
    if (is_new or not change.removal.owner) and may_be_caught(index, change.place):
        yield "a handler may use relative paths, which then name other files"
    if old is None and any(
        count < 2 for other, count in changers.items() if other not in (None, function)
    ):
        yield "`os.getcwd()` fails if earlier code has left the process in a removed directory"
    elsewhere = (r for r in evidence.trace.removals if not is_a_known_place(r.path, evidence.trace))
    if any(r.at.step < change.removal.at.step for r in elsewhere) and may_be_caught(
        index, change.place
    ):
        yield "the former directory may be gone, and the error for that then comes sooner"
    if old and not _is_a_saved_directory(old.at(arguments_of(old.node)[0].value), evidence):
        yield "the directory that is restored may be a relative path"
    if change.place != change.removal.at.site:
        yield "the helper that removes it may use relative paths"


def _does_nothing(site: Site, scope: Scope) -> bool:
    """Even an assignment may run a finaliser, and a relative `dir=` names another place now."""
    given = site.find(cst.Arg) if isinstance(site.node, cst.WithItem) else []
    is_relative = any(dotted_name(argument.keyword) in ("", "dir") for argument in given)
    return is_inert(site, scope) and not is_relative and not site.find(cst.Assign)


def _may_remove_relatively(
    change: changes.RestoredDirectory, evidence: Evidence, *, in_callers: bool
) -> bool:
    """Whether code that now runs in the former directory may delete files there."""
    index, function = evidence.index, evidence.scope.definition
    removals = (r.at.seen_from(0) for r in evidence.trace.removals if not paths.named(r.path))
    if any(site.contains(removal) for removal in removals for site in change.skipped):
        return True
    if not in_callers or not function or not (function.parent or is_called(index, function)):
        return False
    own = sum(
        bool(paths.named(removal.path)) and not removal.owner
        for removal in {r.at.site: r for r in evidence.trace.removals}.values()
    )
    return (
        sum(
            len(list(index.module.mentions(word)))
            for word in (*FILE_REMOVAL_METHODS, "rmtree", "rmdir")
        )
        > own
    )


def _names_it_absolutely(
    change: changes.RestoredDirectory, resource: Resource, evidence: Evidence
) -> bool:
    """Whether a removal is by the owner, or is given the very variable that `mkdtemp` filled."""
    node = change.place.node
    if change.removal.owner and change.place == resource.site:
        return True
    given = arguments_of(node)
    func = node.func if isinstance(node, cst.Call) else None
    spelled = given[0].value if given else func.value if isinstance(func, cst.Attribute) else None
    if (
        not dotted_name(spelled)
        or not spelled
        or any(runs_code(change.place.at(a.value)) for a in given)
    ):
        return False
    name = dotted_name(spelled)
    binding = evidence.scope.binding_at(name, change.place)
    return surely_holds(binding, resource, evidence) or is_always_that_attribute(
        name, resource, evidence
    )


def _is_a_saved_directory(mention: Site, evidence: Evidence) -> bool:
    scope, name = evidence.scope, dotted_name(mention.node)
    getters = ("os.getcwd", "pathlib.Path.cwd")
    if value := scope.sole_value(mention):
        return scope.callee(value) in getters
    values = values_of_attribute(name, evidence)
    callees = (
        evidence.index.meaning(dotted_name(v.func)) if isinstance(v, cst.Call) else ""
        for v in values
    )
    return bool(values) and all(callee in getters for callee in callees)
