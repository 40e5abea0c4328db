"""What the analysis knows of the place of a fix, and the facts that several verdicts need."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import libcst as cst

from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.objects import with_item
from tempsafe_lint.fixes.safety.related import Related, related_code
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Removal, Trace
from tempsafe_lint.flow.domain.values import Resource, Value, literal
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, binding_of, runs_code, scope_of
from tempsafe_lint.library import lending, words
from tempsafe_lint.library.calls import CREATORS, OPENERS
from tempsafe_lint.source.bindings import targets_of, value_of
from tempsafe_lint.source.fragment import Lifted, Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    dotted_name,
    literal_text,
)

Doubts = Iterator[str]

_MODE = re.compile(r"[rwax][bt+]{0,2}")
"""It comes first for `Path.open`."""
_FINALISERS = ("__del__", "finalize", "Finalize")
_RUN_AT_THE_END = ("close", "flush", "sync", "cleanup")
_TAKE_LOCKS = ("sqlite3", "dbm", "shelve", "mailbox")
_CHILDREN = ("subprocess", "system", "popen", "create_subprocess_exec", "create_subprocess_shell")


@dataclass(frozen=True)
class Evidence:
    """What the analysis knows of the place of a fix."""

    index: ModuleIndex
    trace: Trace
    scope: Scope

    @property
    def related(self) -> Related:
        return related_code(self.index, self.scope.definition)

    @property
    def may_lock_unseen(self) -> bool:
        """Whether this code, or a helper, may lock a file that it has found in a listing."""
        may_lock = self.module_says(lending.LOCKS) or self.related.says(_TAKE_LOCKS)
        if not may_lock or not self.module_says(lending.LISTINGS):
            return False
        own = (found.name for found in self.index.module.outline.definitions)
        return not self.scope.facts.callees.isdisjoint((*lending.LISTINGS, *own))

    def module_says(self, wanted: Iterable[str]) -> bool:
        return not _module_words(self.index, None).isdisjoint(wanted)


def is_surely_made_by(resource: Resource, call: Site, evidence: Evidence) -> bool:
    """Whether a call gives that kind of resource on every route, and gives it to nobody else."""
    is_borrowed = isinstance(resource.site, Lifted) or evidence.index.is_foreign(resource.site)
    made = resource.site.actual if isinstance(resource.site, Lifted) else resource.site
    scope = scope_of(evidence.index.at(made.fragment.path), made)
    callee = resource.arguments.callee
    is_a_method = resource.kind == "file" and callee not in (*OPENERS, "os.fdopen", "os.open")
    if resource.foreign or not (is_a_method or scope.callee(made) == callee):
        return False
    if any(a.star or dotted_name(a.keyword) in lending.HOOKS for a in arguments_of(made.node)):
        return False
    if is_a_method and not _is_a_paths_open(resource.arguments.receiver_site, scope):
        return False
    if call == made:
        return not is_borrowed
    returns = scope.facts.find(cst.Return)  # a helper that is only `return make(...)`
    if not scope.definition or _may_be_replaced(scope.definition, scope.index):
        return False
    is_direct = resource.created.calls[-1:] == (call,)
    if is_borrowed:
        named = evidence.index.imported(evidence.scope.callee(call) or "_")
        is_direct = (
            call == resource.site and evidence.index.project.definition(named) is scope.definition
        )
    is_direct &= not roles.is_wrapped(evidence.index, scope.definition)
    is_direct &= all(scope.root.at(found).block == _body_of(scope) for found in returns)
    results = evidence.trace.results.get(call, ())
    return (
        is_direct and [r.value for r in returns] == [made.node] and all(r.tracked for r in results)
    )


def _is_a_paths_open(receiver: Site, scope: Scope) -> bool:
    """Whether an `open` method is called on one object, and none of the module's classes has it."""
    is_own = any(found.name == "open" for found in scope.index.module.outline.definitions)
    return not is_own and len(scope.bindings(receiver.text)) < 2


def _body_of(scope: Scope) -> Site:
    return scope.root.at(cst.ensure_type(scope.root.node, cst.FunctionDef).body)


def _may_be_replaced(function: Definition, index: ModuleIndex) -> bool:
    """Whether a subclass may override a function, or other code bind its name."""
    name, module = function.name, index.module
    namesakes = sum(other.name == name for other in module.outline.definitions)
    is_assigned = any(module.may_be_bound(at, name) for at in module.mentions(name))
    return namesakes > 1 or is_assigned or (function.owner is not None and not function.is_private)


def surely_holds(binding: Site | None, resource: Resource, evidence: Evidence) -> bool:
    binder = Scope.binder(binding) if binding else None
    value = value_of(binder.node) if binder else None
    if not binding or not value or binding_of(binding.at(value)) != binding:
        return False
    return is_surely_made_by(resource, binding.at(value), evidence)


def values_of_attribute(name: str, evidence: Evidence) -> list[cst.BaseExpression]:
    """List what is ever assigned to `self.x`, if only the class's own methods assign it."""
    function, index = evidence.scope.definition, evidence.index
    root, _, attribute = name.partition(".")
    if root != "self" or not attribute.isidentifier() or not function or not function.owner:
        return []
    lineage, module = index.classes.lineage(function.owner), index.module
    classes = (found for found in module.outline.definitions if found.is_class)
    is_a_class_attribute = any(
        attribute in (*module.assignments(kind), *kind.children) for kind in classes
    )
    if is_a_class_attribute or evidence.module_says(lending.SET_ATTRIBUTES):
        return []
    stored = (
        at
        for at in module.mentions(attribute)
        if module.may_be_bound(at, attribute) and module.code[at - 1] == "."
    )
    if any(
        not (around := module.outline.definition_at(at)) or around.owner not in lineage
        for at in stored
    ):
        return []
    return index.classes.stored_values(function.owner, attribute)


def is_always_that_attribute(name: str, resource: Resource, evidence: Evidence) -> bool:
    values = [v for v in values_of_attribute(name, evidence) if dotted_name(v) != "None"]
    return values == [resource.site.node] and is_surely_made_by(resource, resource.site, evidence)


def is_inert(site: Site, scope: Scope) -> bool:
    """Whether a statement, a clause or the end of a `with` item can notice no path or directory."""
    node = site.node
    if isinstance(node, cst.WithItem):
        return scope.is_a_plain_file(site.at(node.item))
    if isinstance(node, cst.Finally):
        return all(
            is_inert(inner, scope)
            for inner in scope.suite(statement_of(site.at(node.body.body[0])))[0]
        )
    call = node.value if isinstance(node, cst.Expr) else None
    if (
        isinstance(call, cst.Call)
        and isinstance(call.func, cst.Attribute)
        and not call.args
        and call.func.attr.value == "close"
    ):
        return scope.is_a_plain_file(site.at(call.func.value))
    return _is_an_own_removal(site, scope) or not (runs_code(site) or _may_drop(site, scope))


def _may_drop(site: Site, scope: Scope) -> bool:
    """Whether an assignment may take the place of an object, whose finaliser then runs."""
    names = [dotted_name(target) for node in site.find(cst.Assign) for target in targets_of(node)]
    if not names or not (has_finalisers(scope) or _may_hold_an_object(names, scope)):
        return False
    is_repeated = site.enclosing(cst.For, cst.While) is not None
    return is_repeated or any(len(scope.bindings(n)) > 1 or scope.is_shared(n) for n in names)


def _may_hold_an_object(names: Iterable[str], scope: Scope) -> bool:
    binders = (scope.binder(binding) for name in names for binding in scope.bindings(name))
    return any(not binder or runs_code(binder) for binder in binders)


def _is_an_own_removal(site: Site, scope: Scope) -> bool:
    """Whether a statement is `os.unlink(f.name)`, or its form with `Path`, for a temp file `f`."""
    call = site.node.value if isinstance(site.node, cst.Expr) else None
    if (
        isinstance(call, cst.Call)
        and isinstance(call.func, cst.Attribute)
        and isinstance(call.func.value, cst.Call)
        and call.func.attr.value == "unlink"
    ):
        call = call.func.value
    if (
        not isinstance(call, cst.Call)
        or scope.callee(site.at(call)) not in ("os.unlink", "pathlib.Path")
        or len(call.args) != 1
    ):
        return False
    path = call.args[0].value
    made = (
        scope.sole_value(site.at(path.value))
        if isinstance(path, cst.Attribute) and path.attr.value == "name"
        else None
    )
    return made is not None and scope.callee(made) in CREATORS


def has_finalisers(scope: Scope) -> bool:
    """Whether a function may have an object or a generator that runs code when it is collected."""
    index = scope.index
    related = related_code(index, scope.definition)
    if not scope.is_function and _module_words(index, None) & lending.OUTLAST_THE_MODULE:
        return True
    if related.says(_FINALISERS) or related.says(_classes_with_a_borrowed_finaliser(index, None)):
        return True
    return any(
        found is not scope.definition
        and index.is_generator(found)
        and (
            found.parent is scope.definition is not None
            or may_be_left_suspended(found, related, index)
        )
        and not index.words_in(found).isdisjoint(("try", "with"))
        for found in related.functions_that_say("yield")
    )


def may_be_left_suspended(generator: Definition, related: Related, index: ModuleIndex) -> bool:
    """A fixture is run to its end, and so is a context manager that only `with` enters."""
    role = roles.role(index, generator)
    return role == "function" or (
        role == "manager" and not all(map(with_item, related.calls_of(generator.name)))
    )


@memoized
def _classes_with_a_borrowed_finaliser(index: ModuleIndex, _: None) -> frozenset[str]:
    """The `__del__` of a base such as `io.IOBase` calls the methods of its subclass."""
    return frozenset(
        kind.name
        for kind in index.module.outline.definitions
        if kind.is_class
        and index.classes.outside_bases(kind)
        and any(index.classes.method(kind, name) for name in _RUN_AT_THE_END)
    )


@memoized
def _module_words(index: ModuleIndex, _: None) -> frozenset[str]:
    return index.module.words(0, len(index.module.code))


def starts_a_child(scope: Scope) -> bool:
    """Whether a function, a helper or a caller may start a process."""
    return related_code(scope.index, scope.definition).says(_CHILDREN)


def may_be_gone(resource: Resource, evidence: Evidence, but: Sequence[Removal] = ()) -> bool:
    """Whether closing a file may fail, because other code has removed it or closed its number.

    `but` are removals that are known to come after the close.
    """
    trace = evidence.trace
    if resource.is_directory:  # it may be missing, but nothing else may be in its place
        vacated = [r.path for r in trace.removals if r.owner is not resource]
        vacated += [move.source for move in trace.moves]
        is_another = all(
            paths.named(path) is not resource and is_a_known_place(path, trace) for path in vacated
        )
        return not is_another or starts_a_child(evidence.scope)
    if resource.kind == "TemporaryFile":  # its name is its descriptor
        return "name" in {node.attr.value for node in evidence.scope.facts.find(cst.Attribute)}
    given = (use.path for use in trace.uses if use.access in ("pass", "run", "move"))
    places = [resource.path, *([resource.directory] if resource.directory else [])]
    is_named = any(paths.mentions(path, place) for path in given for place in places)
    is_swept = evidence.module_says(lending.REMOVALS) and evidence.module_says(lending.LISTINGS)
    others = [
        removal
        for removal in trace.removals
        if removal.owner is not resource and removal not in but
    ]
    is_moved = bool(
        (resource.directory and not but) or others or trace.moves
    )  # perhaps with its directory
    is_moved |= any(map(may_rename_a_path, evidence.scope.facts.calls))
    may_go = (
        is_named
        or starts_a_child(evidence.scope)
        or is_swept
        or is_moved
        or evidence.module_says(["fork"])
    )
    return resource.kind == "NamedTemporaryFile" and resource.self_deleting and may_go


def may_rename_a_path(call: cst.Call) -> bool:
    """Whether it may be pathlib's, on an object that is not followed. A string's takes two."""
    return callee_name(call) in ("rename", "replace") and len(call.args) == 1


def is_a_known_place(path: Value, trace: Trace) -> bool:
    """Whether a path is written out, is a temp name or is below one. Others may name any file."""
    temps = [paths.normal(other.path) for other in trace.resources if other.is_temporary]
    return literal(path) is not None or all(
        any(paths.within(form, temp) for temp in temps) for form in paths.alternatives(path)
    )


def may_open_to_write(call: Site) -> bool:
    """Whether a call like `open` has a mode that is not known to be one for reading."""
    given = arguments_of(call.node)
    modes = [mode.value for mode in given[1:2] if not mode.keyword]
    modes += [mode.value for mode in given[:1] if _MODE.fullmatch(literal_text(mode.value))]
    modes += [mode.value for mode in given if dotted_name(mode.keyword) == "mode"]
    return any(literal_text(mode) not in ("r", "rb", "rt") for mode in modes)


def may_move_by_command(scope: Scope) -> bool:
    """Whether a child is started, and a string that may be its command tells of a move."""
    if not starts_a_child(scope):
        return False
    related = related_code(scope.index, scope.definition)
    return any(map(related.contains, _strings_that_take_away(scope.index, None)))


@memoized
def _strings_that_take_away(index: ModuleIndex, _: None) -> list[int]:
    module = index.module
    hits = (hit for hit in re.finditer(r"\w+", module.text) if module.code[hit.start()] == '"')
    return [hit.start() for hit in hits if words.TAKES_AWAY(hit[0]) or hit[0] in lending.CONSUMERS]
