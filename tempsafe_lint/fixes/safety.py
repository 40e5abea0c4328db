"""The one verdict on a fix. It is unsafe until the conditions of each of its edits are shown.

Each function here takes one kind of edit, and yields a phrase for each condition that it cannot
show. It raises `NoFix` where the edit must not be made at all. docs/fixes.md has the promise.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import singledispatch
from itertools import chain, takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix
from tempsafe_lint.fixes.objects import (
    call_on,
    gives_only_the_path,
    is_the_statement,
    member_of,
    reach_of,
    release_method,
    variable_for,
    with_item,
)
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Handle, Resource, Value, literal
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.callers import is_called, may_be_caught
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, binding_of, runs_code, scope_of, statement_around
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import (
    CREATORS,
    ENTER_A_CONTEXT,
    FILE_WRITERS,
    OPENERS,
    TEST_CLEANUPS,
)
from tempsafe_lint.source.bindings import targets_of, value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    descendants,
    dotted_name,
    literal_text,
)

Doubts = Iterator[str]

_STRAIGHT = (cst.Arg, cst.Call, cst.Attribute, cst.Element, cst.Tuple, cst.List, cst.WithItem)
_PLAIN_PATH_CALLS = frozenset(
    {
        "open",
        "os.listdir",
        "os.makedirs",
        "os.mkdir",
        "shutil.rmtree",
        "os.path.getsize",
        "os.path.exists",
        "os.path.isdir",
    }
)
_PLAIN_PATH_METHODS = frozenset(
    {"mkdir", "open", "read_text", "read_bytes", "write_text", "write_bytes", "exists"}
)


@dataclass(frozen=True)
class Evidence:
    """What the analysis knows of the place of a fix."""

    index: ModuleIndex
    trace: Trace
    scope: Scope


def risk_of(editor: Editor, trace: Trace) -> str:
    """Say what a fix may change, or give "" if it is safe."""
    evidence = Evidence(editor.index, trace, editor.scope)
    assert editor.changes, "a builder must describe its edits"
    doubts = [doubt for change in editor.changes for doubt in _doubts(change, evidence)]
    if not trace.is_complete:
        doubts.append("the function was analysed only in part")
    if editor.scope.reflects:
        doubts.append("the function may look at its own variables")
    return doubts[0] if doubts else ""


@singledispatch
def _doubts(change: changes.Change, evidence: Evidence) -> Doubts:
    raise NotImplementedError(type(change))


@_doubts.register
def _unprovable(change: changes.Unprovable, evidence: Evidence) -> Doubts:
    yield change.risk


@_doubts.register
def _added_call(change: changes.AddedCall, evidence: Evidence) -> Doubts:
    """On every route the name must be that file, still open and, for a seek, only written to."""
    name, resource, scope = change.name, change.resource, evidence.scope
    binding = scope.binding_at(name, change.statement)
    if (
        change.method == "flush"
        and any(
            scope.root.at(handler).range[0] > change.statement.range[0]
            for handler in scope.facts.find(cst.ExceptHandler)
        )
        and not change.statement.enclosing(cst.Try)
    ):
        yield "a flush that fails now does so outside the `try` that was meant for it"
    if (
        change.method == "flush"
        and not change.before
        and _only_writes(change.statement, name, scope)
    ):
        if not (
            _surely_holds(binding, resource, evidence)
            or _is_always_that_attribute(name, resource, evidence)
        ):
            yield f"`{name}` may be another object, which has no `flush`"
        return
    if not binding or not _surely_holds(binding, resource, evidence):
        yield f"`{name}` may be another object on some route"
        return
    reach, start = (
        reach_of(evidence.index, resource, binding),
        change.statement.range[0 if change.before else 1],
    )
    loops = [
        a
        for a in change.statement.ancestors()
        if isinstance(a.node, cst.For | cst.While) and not a.contains(binding)
    ]
    earlier = [
        t
        for t in reach.touches
        if t.site.range[0] < start or any(loop.contains(t.site) for loop in loops)
    ]
    block = statement_around(binding)
    has_ended = block and isinstance(block.node, cst.With) and not block.contains(change.statement)
    if has_ended or any(touch.kind in ("release", "enter", "escape") for touch in earlier):
        yield f"`{name}` may be closed by then"
    if change.method == "seek":
        if loops or not resource.is_temporary or any(t.kind != "write" for t in earlier):
            yield f"other code may have moved the position of `{name}`, or written to its file"
        later = (touch for touch in reach.touches if touch not in earlier)
        if any(touch.kind not in ("read", "label", "release") for touch in later):
            yield f"later code may write to `{name}`, or ask for its position"


def _only_writes(statement: Site, name: str, scope: Scope) -> bool:
    """Whether a statement cannot end normally unless `name` is open: it is one write to it."""
    call = statement.node.value if isinstance(statement.node, cst.Expr) else None
    if not isinstance(call, cst.Call):
        return False
    if scope.callee(statement.at(call)) in FILE_WRITERS.keys() - {"shutil.copyfileobj"}:
        return any(dotted_name(given.value) == name for given in call.args[1:])
    return dotted_name(call.func) in (f"{name}.write", f"{name}.writelines")


@_doubts.register
def _conversion(change: changes.Conversion, evidence: Evidence) -> Doubts:
    """On every route the variable must be that resource, and nothing may wait for the error."""
    name, resource = dotted_name(change.mention.node), change.resource
    binding = evidence.scope.binding_at(name, change.mention)
    if not (
        _surely_holds(binding, resource, evidence)
        or _is_always_that_attribute(name, resource, evidence)
    ):
        yield f"`{name or 'it'}` may be another object on some route"
    if change.moment.context.catching or may_be_caught(evidence.index, change.mention):
        yield "a handler may count on the error"
    around = (
        site.node
        for site in takewhile(
            lambda site: site != statement_around(change.mention), change.mention.ancestors()
        )
    )
    is_formatted = any(
        isinstance(node, cst.FormattedString | cst.BinaryOperation)
        and node is not change.moment.site.node
        for node in around
    )
    if isinstance(change.value, Handle) and (
        is_formatted
        or resource in evidence.trace.stringified
        or change.moment.site.node is not change.mention.node
    ):
        yield "the object's description has served as a path, and files are now put elsewhere"
    if evidence.scope.facts.yields or evidence.scope.facts.site.find(cst.Asynchronous):
        yield "whatever runs the function may count on the error"


@_doubts.register
def _release(change: changes.Release, evidence: Evidence) -> Doubts:
    """Nothing that can reach the object may be used later, and no lock may go too early."""
    resource, scope, stretch = change.resource, evidence.scope, change.stretch
    binding = variable_for(resource, change.call)
    if resource.kind == "mkstemp" and not binding and gives_only_the_path(change.call, scope):
        if not _is_surely_made_by(resource, change.call, evidence):
            yield "the call may give something else"
        return
    if (
        binding is None
        or not isinstance(binding.node, cst.Name)
        or binding.fragment is not scope.root.fragment
    ):
        yield "other code may still need the handle"
        return
    name, method = binding.node.value, release_method(resource)
    reach = reach_of(evidence.index, resource, binding)
    if scope_of(evidence.index, binding) is not scope or not _is_surely_made_by(
        resource, change.call, evidence
    ):
        yield f"`{name}` may be another object, or one that other code keeps"
    inside = [b for b in scope.bindings(name) if stretch[0] <= b.range[0] < stretch[1]]
    if any(b != binding and not _binds_none(b) for b in inside) or (
        change.point and scope.binding_at(name, change.point) != binding
    ):
        yield f"`{name}` may be another object by then"
    others = [t for t in reach.touches if not (change.moved and change.moved.contains(t.site))]
    later = [t for t in others if scope.may_follow(t.site, stretch, binding)]
    if method == "del":  # other references are not affected, so only the name itself counts
        if scope.is_shared(name) or any(touch.is_direct for touch in later):
            yield f"`{name}` may be read later"
        return
    if reach.needed_after(stretch) or any(touch.member == "closed" for touch in later):
        yield f"`{name}`, or something made from it, may be used later"
    if any(touch.kind == "escape" for touch in others):
        yield f"other code may have kept `{name}`, and still need it"
    if resource.is_a_descriptor:
        yield from _closed_descriptor(change, evidence, bool(later))
    elif resource.holder and any(map(runs_code, change.skipped)):
        yield f"`{name}` may hold a lock that later code relies on"
    if resource.holder and (
        resource.holder.close_may_fail or resource.holder.call not in evidence.index.library.holders
    ):
        yield f"`{name}.{method}()` may raise"


def _binds_none(binding: Site) -> bool:
    binder = Scope.binder(binding)
    return (
        binder is not None
        and isinstance(binder.node, cst.Assign)
        and dotted_name(binder.node.value) == "None"
    )


def _closed_descriptor(change: changes.Release, evidence: Evidence, is_read_later: bool) -> Doubts:
    """A number can be closed only once, and closing it drops the process's locks on its file."""
    if is_read_later:
        yield "the descriptor's number may be used later"
    start, end = change.stretch
    made = statement_around(change.call)
    uses = (use for use in evidence.trace.uses if paths.named(use.path) is change.resource)
    places = (use.at.seen_from(len(change.resource.created.calls)) for use in uses)
    if (
        not change.moved
        and made
        and any(p.fragment is made.fragment and start <= p.range[0] < end for p in places)
    ):
        yield "closing it drops any lock that the process has taken on the file"


@_doubts.register
def _removal_after_close(change: changes.RemovalAfterClose, evidence: Evidence) -> Doubts:
    """Between the close that used to remove the file and the new removal, nothing may run."""
    resource, scope = change.resource, evidence.scope
    binding = binding_of(resource.site)
    if not binding or not isinstance(binding.node, cst.Name):
        yield "other code may close the file, and count on its being gone"
        return
    name, end = binding.node.value, change.last.range[1]
    if not _is_surely_made_by(resource, resource.site, evidence):
        yield f"`{name}` may be another library's object"
    reach = reach_of(evidence.index, resource, binding)
    is_rebound = any(
        b != binding and binding.range[0] < b.range[0] < end for b in scope.bindings(name)
    )
    if is_rebound or scope.is_rebound_elsewhere(name) or reach.is_tampered_with:
        raise NoFix  # the removal could get another file's name, or one that is meant to stay
    if reach.of_kind("escape"):
        yield f"other code may close `{name}`, and count on its being gone"
    if any(touch.member == "closed" for touch in reach.touches):
        yield f"`{name}.closed` may become true earlier"
    for touch in reach.of_kind("release", "enter"):
        close = statement_around(touch.site)
        if close and close.range[0] < end:
            inside = takewhile(
                lambda site: site.range[0] < end and not site.contains(binding),
                scope.followers(close),
            )
            is_plain = is_the_statement(call_on(touch.site)) or _is_the_only_item(touch.site)
            if (
                not is_plain
                or not all(_is_inert(site, scope) for site in inside)
                or close.enclosing(cst.For, cst.While) != binding.enclosing(cst.For, cst.While)
            ):
                yield f"the file now outlasts `{name}.close()`"


def _is_the_only_item(mention: Site) -> bool:
    statement = statement_around(mention)
    items = statement.node.items if statement and isinstance(statement.node, cst.With) else ()
    return [item.item for item in items] == [mention.node]


def _is_inert(site: Site, scope: Scope) -> bool:
    """Whether a statement, a clause or the end of a `with` item can notice no path or directory."""
    node = site.node
    if isinstance(node, cst.WithItem):
        return scope.is_a_plain_file(site.at(node.item))
    if isinstance(node, cst.Finally):
        return all(
            _is_inert(inner, scope)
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
    return not runs_code(site) or _is_an_own_removal(site, scope)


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


@_doubts.register
def _earlier_end(change: changes.EarlierEnd, evidence: Evidence) -> Doubts:
    """No code may run between the new end and the collector's, which is the function's end."""
    resource, trace, scope = change.resource, evidence.trace, evidence.scope
    binding = binding_of(change.call)
    if not binding or not isinstance(binding.node, cst.Name):
        yield "other code may still need it"
        return
    name, reach = binding.node.value, reach_of(evidence.index, resource, binding)
    if not _is_surely_made_by(resource, change.call, evidence):
        yield f"`{name}` may be another object, or one that other code keeps"
    if reach.is_tampered_with:
        raise NoFix
    if reach.of_kind("escape") or resource in trace.path_escaped:
        yield f"other code may have kept `{name}` or its path, and still need it"
    closes = (call_on(touch.site) for touch in reach.of_kind("release"))
    first = statement_around(binding)
    is_closed = any(
        is_the_statement(c)
        and c
        and first
        and c.block == first.block
        and c.range[1] <= change.last.range[1]
        for c in closes
    )
    later = [found for found in scope.bindings(name) if found.range[0] > binding.range[0]]
    if any(found.range[0] < change.last.range[1] or not is_closed for found in later):
        yield f"`{name}` is bound again, which used to end it"
    if change.closes and _may_be_gone(resource, trace):
        yield f"closing `{name}` fails if other code has removed or renamed its file"
    if not is_closed and not (
        scope.is_whole and all(_is_inert(site, scope) for site in scope.followers(change.last))
    ):
        yield "code that runs after the new block may still need the path"
    if resource.kind != "TemporaryFile" and (
        (trace.shown.get(resource) and scope.facts.find(cst.Raise))
        or may_be_caught(evidence.index, binding)
    ):
        yield "the handler of an exception may still need the path"
    if resource.kind != "TemporaryFile" and _has_finalisers(scope):
        yield "an object that was given the path may need it when it is collected"


def _may_be_gone(resource: Resource, trace: Trace) -> bool:
    """Whether a file that removes itself on close may have been removed by other code."""
    given = (use.path for use in trace.uses if use.access in ("pass", "run", "move"))
    removed = (removal.path for removal in trace.removals)
    is_named = any(paths.mentions(path, resource.path) for path in chain(given, removed))
    may_go = is_named or resource.directory is not None  # with its directory
    return resource.kind == "NamedTemporaryFile" and resource.self_deleting and may_go


def _has_finalisers(scope: Scope) -> bool:
    """Whether a function makes an object or a generator that runs code when it is collected."""
    index = scope.index
    for name in scope.facts.names:
        made = index.module.outline.top_level.get(name)
        if made and made.is_class and index.classes.method(made, "__del__"):
            return True
        if (
            made
            and not made.is_class
            and index.is_generator(made)
            and roles.role(index, made) == "function"
        ):
            return True
    return "finalize" in scope.facts.callees or any(
        index.is_generator(inner)
        for inner in (scope.definition.children.values() if scope.definition else ())
        if not inner.is_class
    )


@_doubts.register
def _restored_directory(change: changes.RestoredDirectory, evidence: Evidence) -> Doubts:
    """Nothing from the new restore to the old one, or to the end, may depend on the directory."""
    scope, index, old = evidence.scope, evidence.index, change.old_restore
    resource = paths.named(change.removal.path)
    if not resource or resource.directory or not _names_it_absolutely(change, resource, evidence):
        yield "the removal may be given a path that depends on the working directory"
    if not all(_is_inert(site, scope) for site in change.skipped):
        yield "later code may use relative paths, which then name other files"
    if sum("chdir" in callee_name(call) for call in scope.facts.calls) > (2 if old else 1):
        yield "the code also changes to another directory, and may mean to stay there"
    if old is None:
        if (
            not scope.is_whole
            or is_called(index, scope.definition)
            or roles.has_tear_down(index, scope.definition)
        ):
            yield "its callers may use relative paths, which then name other files"
        if _may_leave_no_directory(index, scope.definition):
            yield "`os.getcwd()` fails if earlier code has left the process in a removed directory"
        if scope.facts.yields:
            yield "other code runs at the `yield`, and may change the directory"
    elif not _is_a_saved_directory(old.at(arguments_of(old.node)[0].value), evidence):
        yield "the directory that is restored may be a relative path"
    if change.on_errors_too and may_be_caught(index, change.place):
        yield "a handler may use relative paths, which then name other files"
    if change.place != change.removal.at.site:
        yield "the helper that removes it may use relative paths"


def _may_leave_no_directory(index: ModuleIndex, function: Definition | None) -> bool:
    others = {index.module.outline.definition_at(at) for at in index.module.mentions("chdir")}
    return any(other and "getcwd" not in index.words_in(other) for other in others - {function})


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
    if not dotted_name(spelled) or not spelled or any(runs_code(change.place.at(a)) for a in given):
        return False
    name = dotted_name(spelled)
    binding = evidence.scope.binding_at(name, change.place)
    return _surely_holds(binding, resource, evidence) or _is_always_that_attribute(
        name, resource, evidence
    )


def _is_a_saved_directory(mention: Site, evidence: Evidence) -> bool:
    scope, name = evidence.scope, dotted_name(mention.node)
    getters = ("os.getcwd", "pathlib.Path.cwd")
    if value := scope.sole_value(mention):
        return scope.callee(value) in getters
    values = _values_of_attribute(name, evidence)
    callees = (
        evidence.index.meaning(dotted_name(v.func)) if isinstance(v, cst.Call) else ""
        for v in values
    )
    return bool(values) and all(callee in getters for callee in callees)


@_doubts.register
def _hoisting(change: changes.Hoisting, evidence: Evidence) -> Doubts:
    """The expression must always be evaluated, and after nothing but names and constants."""
    expression, scope = change.expression, evidence.scope
    statement = statement_of(expression)
    around = [
        site.node for site in takewhile(lambda site: site != statement, expression.ancestors())
    ]
    is_straight = all(isinstance(node, _STRAIGHT) for node in around)
    own = [expression.at(a.value) for call in expression.find(cst.Call)[:1] for a in call.args]
    parts = (
        statement.at(node)
        for node in descendants(statement.node)
        if isinstance(node, cst.BaseExpression | cst.Arg | cst.WithItem)
    )
    targets = [statement.at(node) for node in targets_of(statement.node)]
    earlier = [
        part
        for part in parts
        if part.range[1] <= expression.range[0] and not any(t.contains(part) for t in targets)
    ]
    has_effects = any(found.find(cst.Call, cst.NamedExpr, cst.Yield, cst.Await) for found in own)
    if (
        not is_straight
        or any(t.contains(expression) for t in targets)
        or (earlier and has_effects)
        or not all(_is_passive(part, scope) for part in earlier)
    ):
        yield "the call now comes before other parts of its statement"


def _is_passive(part: Site, scope: Scope) -> bool:
    node = part.node
    if isinstance(node, cst.Arg):
        return not node.star
    return not runs_code(part) or dotted_name(node).partition(".")[0] in scope.index.module.imports


@_doubts.register
def _renamed_directory(change: changes.RenamedDirectory, evidence: Evidence) -> Doubts:
    """Only known calls may run while it exists, and none may show its name or old contents."""
    scope, name = evidence.scope, dotted_name(change.binding.node)
    if not change.was_wiped:
        yield "what an earlier run, or the user, has put in the directory is no longer seen"
    spelled = (
        hit.start() for hit in re.finditer(re.escape(change.leaf), evidence.index.module.text)
    )
    if sum(evidence.index.module.code[at] == '"' for at in spelled) > 1:
        yield "other code may know the directory by its name"
    if may_be_caught(evidence.index, change.binding) or any(
        s.find(cst.Return, cst.Raise, cst.Break, cst.Continue, cst.Yield) for s in change.statements
    ):
        yield "a run that ends early no longer keeps its files"
    start, end = change.statements[0].range[0], change.statements[-1].range[1]
    inside = [read for read in scope.reads_of(change.binding) if read.range[0] >= start]
    users = {_plain_user(read, scope) for read in inside}
    calls = {s.at(node) for s in change.statements for node in s.find(cst.Call)}
    others = [
        c
        for c in calls - users
        if scope.callee(c) not in ("os.path.join", "len")
        and callee_name(cst.ensure_type(c.node, cst.Call)) not in ("read", "write")
    ]
    if (
        None in users
        or others
        or scope.is_shared(name)
        or any(read.range[0] >= end for read in inside)
    ):
        yield "other code may notice the directory's new name, or that only its owner can enter it"


def _plain_user(mention: Site, scope: Scope) -> Site | None:
    """Give the known call that a path, or a plainly named child of it, is given to."""
    parent, call = mention.parent, call_on(mention)
    if parent and isinstance(parent.node, cst.BinaryOperation):
        is_a_child = isinstance(parent.node.operator, cst.Divide) and _is_a_plain_name(
            parent.node.right
        )
        return _plain_user(parent, scope) if is_a_child else None
    if not call or not parent:
        return None
    if member_of(mention):
        return call if member_of(mention) in _PLAIN_PATH_METHODS else None
    first, *rest = arguments_of(call.node)
    if first is parent.node and scope.callee(call) == "os.path.join":
        return _plain_user(call, scope) if all(_is_a_plain_name(a.value) for a in rest) else None
    return (
        call
        if first is parent.node
        and scope.callee(call) in _PLAIN_PATH_CALLS
        and not (scope.callee(call) == "open" and not with_item(call))
        else None
    )


def _is_a_plain_name(node: cst.CSTNode) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", literal_text(node)))


@_doubts.register
def _inherited_cleanup(change: changes.InheritedCleanup, evidence: Evidence) -> Doubts:
    """The class must be known to have `addCleanup`, and nothing may need the resource later."""
    index, trace, function = evidence.index, evidence.trace, evidence.scope.definition
    owner = function.owner if function else None
    if (
        not owner
        or not index.classes.is_a_test_case(owner)
        or index.classes.method(owner, "addCleanup")
    ):
        yield "the class is not known to have `addCleanup`"
    elif any(
        index.classes.method(owner, name) for name in ("run", "__call__", "doCleanups", "__del__")
    ):
        yield "the class runs its own tests, and may need it after the cleanups"
    if change.closes and _may_be_gone(change.resource, trace):
        yield "closing it fails if other code has removed or renamed its file"
    if change.resource in trace.path_escaped or change.resource in trace.object_escaped:
        yield "other code may have kept it or its path, and still need it"
    if owner and _is_tampered_with_on_self(trace.on_self.get(change.resource, ""), index):
        raise NoFix
    said = index.module.words(0, len(index.module.code))
    if said & (TEST_CLEANUPS | ENTER_A_CONTEXT) or (
        owner and "super" in evidence.scope.facts.names and index.classes.has_other_bases(owner)
    ):
        yield "a cleanup that was registered earlier now runs after it is gone"


def _is_tampered_with_on_self(attribute: str, index: ModuleIndex) -> bool:
    for _, facts in index.facts_around(index.module.mentions(attribute) if attribute else ()):
        stored = (store.target.value for stores in facts.stores.values() for store in stores)
        is_set = any(
            isinstance(node, cst.Attribute) and node.attr.value == attribute for node in stored
        )
        if is_set or any(member.startswith("_") for member in facts.members_used(attribute)):
            return True
    return False


@_doubts.register
def _new_deletion(change: changes.NewDeletion, evidence: Evidence) -> Doubts:
    """No fix may delete what the user has moved into a directory, or onto a name."""
    directory, trace = paths.normal(change.path), evidence.trace

    def is_inside(value: Value) -> bool:
        parts = (value, *value.walk(), *paths.shell_words(value))
        return any(
            paths.within(path, directory) for part in parts for path in paths.alternatives(part)
        )

    if any(not move.source.tracked and is_inside(move.target) for move in trace.moves):
        raise NoFix
    for use in trace.uses:
        said = map(literal, paths.shell_words(use.path)) if use.access == "run" else ()
        may_move = words.MOVES(use.callee.rpartition(".")[2]) or "mv" in said
        if use.access in ("run", "pass") and may_move and is_inside(use.path):
            raise NoFix
    yield from ()


def _is_surely_made_by(resource: Resource, call: Site, evidence: Evidence) -> bool:
    """Whether a call gives that kind of resource on every route, and gives it to nobody else."""
    made = resource.site
    scope = scope_of(evidence.index, made)
    callee = resource.arguments.callee
    is_a_method = resource.kind == "file" and callee not in (*OPENERS, "os.fdopen", "os.open")
    if resource.foreign or not (is_a_method or scope.callee(made) == callee):
        return False
    if call == made:
        return True
    returns = scope.facts.find(cst.Return)  # a helper that is only `return make(...)`
    is_direct = resource.created.calls[-1:] == (call,) and not roles.is_wrapped(
        evidence.index, scope.definition
    )
    results = evidence.trace.results.get(call, ())
    return (
        is_direct and [r.value for r in returns] == [made.node] and all(r.tracked for r in results)
    )


def _surely_holds(binding: Site | None, resource: Resource, evidence: Evidence) -> bool:
    binder = Scope.binder(binding) if binding else None
    value = value_of(binder.node) if binder else None
    if not binding or not value or binding_of(binding.at(value)) != binding:
        return False
    return _is_surely_made_by(resource, binding.at(value), evidence)


def _values_of_attribute(name: str, evidence: Evidence) -> list[cst.BaseExpression]:
    """List what is ever assigned to `self.x`, if only the class's own methods assign it."""
    function, index = evidence.scope.definition, evidence.index
    root, _, attribute = name.partition(".")
    if root != "self" or not attribute.isidentifier() or not function or not function.owner:
        return []
    lineage, module = index.classes.lineage(function.owner), index.module
    is_a_class_attribute = any(
        attribute in (*module.assignments(kind), *kind.children) for kind in lineage
    )
    if is_a_class_attribute or not module.words(0, len(module.code)).isdisjoint(
        ("setattr", "__dict__", "vars", "__getattr__", "__setattr__")
    ):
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


def _is_always_that_attribute(name: str, resource: Resource, evidence: Evidence) -> bool:
    values = [v for v in _values_of_attribute(name, evidence) if dotted_name(v) != "None"]
    return values == [resource.site.node] and _is_surely_made_by(resource, resource.site, evidence)
