"""Where a function keeps a resource, for the builders and for the verdict alike."""

from __future__ import annotations

from collections.abc import Iterable

import libcst as cst

from tempsafe_lint.fixes.editor import NoFix
from tempsafe_lint.flow.domain.events import Moment, Trace
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.values import Handle, Instance, Resource, Value
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.reach import Reach
from tempsafe_lint.flow.index.scopes import Scope, binding_of, scope_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Range


def release_method(resource: Resource) -> str:
    """Name the method that releases a resource. It is `del` if there is none, or "" if unknown."""
    return (
        resource.holder.release
        if resource.holder
        else "cleanup"
        if resource.is_directory
        else "close"
    )


def variable_for(resource: Resource, call: Site) -> Site | None:
    """Give the variable or attribute that has the object, or the descriptor, from a call."""
    return variable_of_a_pair(call) if resource.kind == "mkstemp" else binding_of(call)


def variable_of_a_pair(call: Site) -> Site | None:
    """Give the first target of `first, second = call`."""
    parent = call.parent
    if not parent or not isinstance(parent.node, cst.Assign) or len(parent.node.targets) > 1:
        return None
    target = parent.node.targets[0].target
    first = target.elements[0] if isinstance(target, cst.Tuple | cst.List) else None
    return call.at(first.value) if isinstance(first, cst.Element) else None


def reach_of(index: ModuleIndex, resource: Resource, binding: Site) -> Reach:
    is_a_file = resource.kind != "holder"
    return Reach(
        scope_of(index, binding),
        binding,
        release_method(resource),
        is_a_file=is_a_file,
        is_a_number=resource.is_a_descriptor,
    )


def spellings(moment: Moment, resource: Resource, depth: int) -> list[str]:
    """List the variables, and attributes of variables, that hold a resource in one frame."""

    def holds(value: Value) -> bool:
        return isinstance(value, Handle) and value.resource is resource and value.form != "fileno"

    tracked, found = moment.state.tracked, []
    for (frame, name), value in tracked.items():
        if (
            isinstance(frame, Frame)
            and not frame.passage
            and frame.calls == moment.calls[:depth]
            and isinstance(name, str)
        ):
            if holds(value):
                found.append(name)
            elif isinstance(value, Instance):
                held = [str(key[1]) for key, v in tracked.items() if key[0] is value and holds(v)]
                found += [f"{name}.{attribute}" for attribute in held if attribute.isidentifier()]
    return found


def nearest_spelling(moment: Moment, resource: Resource) -> tuple[Site, str]:
    """Find the outermost running function that has a name for a resource, and where it is."""
    made_in = resource.created.calls
    first = len(made_in) if moment.calls[: len(made_in)] == made_in else 0
    for depth in range(first, len(moment.calls) + 1):
        if found := spellings(moment, resource, depth):
            return moment.seen_from(depth), found[0]
    raise NoFix


def with_item(call: Site) -> Site | None:
    parent = call.parent
    return parent if parent and isinstance(parent.node, cst.WithItem) else None


def assigned_name(call: Site) -> str:
    """Give the variable of a statement `name = call`."""
    binding = binding_of(call)
    if not binding or with_item(call) or not isinstance(binding.node, cst.Name):
        raise NoFix
    return binding.node.value


def member_of(mention: Site) -> str:
    """Name the attribute that is asked of a mention."""
    parent = mention.parent
    return parent.node.attr.value if parent and isinstance(parent.node, cst.Attribute) else ""


def is_the_statement(call: Site | None) -> bool:
    """Whether a call is a statement by itself."""
    parent = call.parent if call else None
    return parent is not None and isinstance(parent.node, cst.Expr)


def call_on(mention: Site) -> Site | None:
    """Give the call of a method of a mention, or the call that has it as an argument."""
    outer = mention.parent.parent if mention.parent else None
    return outer if outer and isinstance(outer.node, cst.Call) else None


def outlives(scope: Scope, names: Iterable[str], stretch: Range) -> bool:
    """Whether any of these variables may be read after a stretch of code."""
    for name in names:
        inside = [b for b in scope.bindings(name) if stretch[0] <= b.range[0] < stretch[1]]
        if (
            inside
            and scope.is_shared(name)
            and not any(map(scope.is_deferred, scope.mentions(name)))
        ):
            return True
        reads = ((read, binding) for binding in inside for read in scope.reads_of(binding))
        if any(
            not scope.is_deferred(read) and scope.may_follow(read, stretch, binding)
            for read, binding in reads
        ):
            return True
    return False


def gives_only_the_path(call: Site, scope: Scope) -> bool:
    """Whether nothing but item 1 is ever taken from the pair that a `mkstemp` call gives."""
    binding = binding_of(call)
    if binding and (not isinstance(binding.node, cst.Name) or scope.is_shared(binding.node.value)):
        return False
    items = [use.parent for use in (scope.reads_of(binding) if binding else [call])]
    return all(
        item
        and isinstance(item.node, cst.Subscript)
        and item.at(item.node.slice[0]).text in ("1", "-1")
        for item in items
    )


def always_gives_a_handle(trace: Trace, call: Site) -> bool:
    """Whether a helper's call never gives anything else, such as None."""
    return all(isinstance(result, Handle | Instance) for result in trace.results.get(call, ()))


def is_inherited(reach: Reach) -> bool:
    """Whether a child process is given the object. They then share its position and its locks."""
    calls = filter(None, (call_on(touch.site) for touch in reach.of_kind("use")))
    return any(reach.scope.callee(call).startswith("subprocess.") for call in calls)


def object_around(moment: Moment, holder: Resource) -> tuple[Site, Instance] | None:
    """Find the call that gave a variable an object of the project's, which has the holder in it."""
    depth = holder.created.shared_depth(moment)
    call = holder.created.seen_from(depth)
    binding = binding_of(call)
    if not binding or not isinstance(binding.node, cst.Name) or with_item(call):
        return None
    for state in (moment.state, holder.created.state):
        for (frame, name), value in state.tracked.items():
            is_there = isinstance(frame, Frame) and frame.fragment is call.fragment
            if is_there and name in (binding.node.value, call.node) and isinstance(value, Instance):
                return call, value
    return None
