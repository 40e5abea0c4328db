"""Read and write variables, attributes and items."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.flow.core import conditions, files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.imported import imported
from tempsafe_lint.flow.domain.values import (
    NONE,
    TEMP_SETTING,
    Choice,
    Class,
    Const,
    Function,
    Handle,
    Instance,
    Items,
    Method,
    Origin,
    Ref,
    Symbol,
    Text,
    Value,
    Wrapper,
    literal,
)
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.language import expressions, following, functions
from tempsafe_lint.flow.models import containers, logs, string_methods
from tempsafe_lint.library.calls import TEMP_VARIABLES
from tempsafe_lint.library.rows import SLICE
from tempsafe_lint.source.fragment import Site


def load(m: Machine, name: str) -> Value:
    frame: Frame | None = m.frame
    while frame:
        if value := m.state.get((frame.outer_names.get(name, frame), name)):
            break
        frame = frame.closure
    else:
        value = m.module.names.resolve(name, m.frame.definition)
    return _constant(m, value) if isinstance(value, Ref) and value.importer else value


def _constant(m: Machine, reference: Ref) -> Value:
    """Give the value of another module's constant, if that matters."""
    if following.is_wanted(m, reference):
        value = imported_value(m, reference)
        if value and not isinstance(value, Function | Class):
            return value
    return reference


def imported_value(m: Machine, reference: Ref) -> Value | None:
    """Read the module that defines an imported name."""
    meaning = m.index.project.meaning(reference)
    if meaning is None:
        return None
    value = imported(meaning.value.name) if isinstance(meaning.value, Ref) else meaning.value
    for name in meaning.attributes:
        value = attribute(m, value, name, m.site(m.frame.fragment.root))
    return value


def bind(m: Machine, name: str, value: Value) -> None:
    owner = m.frame.outer_names.get(name, m.frame)
    if not isinstance(owner, Frame):
        lifetimes.escape(m, value, paths_too=True)
    m.state.set((owner, name), value)


def declare(m: Machine, name: str, *, is_global: bool) -> None:
    frame = None if is_global else m.frame.closure
    while frame and not m.state.get((frame, name)):
        frame = frame.closure
    m.frame.outer_names[name] = frame or m.module


def attribute(m: Machine, owner: Value, name: str, site: Site) -> Value:
    if isinstance(owner, Ref):
        if owner.name.endswith("FLAGS"):
            return symbols.derived(m, m.once(owner, lambda: Symbol("FLAGS", Origin.OPTIONS)), name)
        value = imported(f"{owner.name}.{name}", owner.importer)
        if value is TEMP_SETTING:
            m.trace.looked_up[value] = site
        if (owner.importer or value is TEMP_SETTING) and (stored := m.state.get((owner, name))):
            return stored
        return _constant(m, value) if isinstance(value, Ref) and value.importer else value
    if stored := m.state.get((_same_object(m, owner), name)):
        return stored
    if name == "__class__" and owner is m.instance:
        return owner
    if isinstance(owner, (Instance, Class)):
        return _member(m, owner, name, site)
    if isinstance(owner, Handle):
        files.touch(m, owner, name, site)
        method = Method(owner, name) if name in files.METHODS else None
        return files.attribute(m, owner, name) or method or symbols.derived(m, owner, name)
    if isinstance(owner, (Wrapper, Items)):
        return Method(owner, name)
    return string_methods.attribute(m, owner, name, site) or symbols.derived(m, owner, name)


def _same_object(m: Machine, owner: Value) -> Value:
    """The entry's object stands for its class too, as far as attributes go."""
    kind = m.instance.definition if m.instance else None
    is_its_class = (
        isinstance(owner, Class) and kind and owner.definition in m.index.classes.lineage(kind)
    )
    return m.instance if m.instance and is_its_class else owner


def _member(m: Machine, owner: Instance | Class, name: str, site: Site) -> Value:
    if owner.definition is None:
        return Method(owner, name)
    found = m.index.classes.member(owner.definition, name)
    if isinstance(found, Function) and found.definition:
        decorators = roles.decorators(m.index, found.definition)
        if isinstance(owner, Instance) or "classmethod" in decorators:
            found = Function(found.definition, receiver=owner)
        if not decorators & roles.PROPERTIES:
            return found
        if result := functions.inline(m, found, Arguments(site)):
            return result
        unknown = symbols.derived(m, owner, name)
        unknown.helper = found.definition
        return unknown
    return found or symbols.derived(m, owner, name)


def item(m: Machine, owner: Value, index: Value, site: Site) -> Value:
    if owner == Ref("os.environ"):
        variable = symbols.environment(m, index, None, site)
        if m.context.catching and literal(index) in TEMP_VARIABLES:
            conditions.assume(m, variable, True)  # a handler has the other case
        return variable
    if isinstance(owner, Items):
        return containers.item(m, owner, index, site)
    files.touch(m, owner, "__getitem__", site)
    row = owner.resource.holder if isinstance(owner, Handle) else None
    if row and SLICE in row.views and isinstance(index, Const) and isinstance(index.value, slice):
        return Wrapper("view", owner)
    if isinstance(owner, (Handle, Wrapper, Text, Method)):
        return m.here(site.node, Symbol)
    return m.state.get((owner, index)) or symbols.derived(m, owner, literal(index) or "", index)


def assign(m: Machine, target: cst.CSTNode, value: Value) -> None:
    if isinstance(target, cst.Name):
        bind(m, target.value, value)
    elif isinstance(target, (cst.Tuple, cst.List)):
        for element, part in zip(target.elements, containers.unpack(m, value, target), strict=True):
            assign(m, element.value, part)
    elif isinstance(target, cst.Attribute):
        owner = expressions.evaluate(m, target.value)
        _store_attribute(m, _same_object(m, owner), target.attr.value, value, m.site(target))
    elif isinstance(target, cst.Subscript):
        owner, index = expressions.evaluate(m, target.value), expressions.index(m, target)
        if isinstance(owner, (Items, Choice)):
            write_back(m, target.value, containers.with_item(owner, index, value), value)
        elif not isinstance(owner, Handle):
            lifetimes.escape(m, Items("tuple", (index, value)), paths_too=True)
            m.state.set((owner, index), value)


def _store_attribute(m: Machine, owner: Value, name: str, value: Value, site: Site) -> None:
    if name == "handlers" and not isinstance(owner, Instance):
        logs.replace_handlers(m, value)
    if isinstance(owner, Handle) and name == "delete":
        lifetimes.may_release(m, owner, site)
        m.change(owner.resource, open=False)
    elif not isinstance(owner, Instance):
        lifetimes.escape(m, value, paths_too=True)
    elif not value.tracked:
        lifetimes.escape(m, value)
    elif owner is m.instance:
        m.stored_at[name] = m.lift(site)
    elif owner.definition and m.index.classes.has_a_finaliser(owner.definition):
        _leave_to_a_finaliser(m, value)
    m.state.set((owner, name), value)


def _leave_to_a_finaliser(m: Machine, value: Value) -> None:
    """`__del__` may release what would otherwise outlast the object that has it."""
    if not (isinstance(value, Handle) and value.form == "object"):
        lifetimes.escape(m, value, hands_over=True)
    elif value.resource.outlives_its_names:
        m.change(value.resource, maybe_closed=True)


def delete(m: Machine, target: cst.CSTNode) -> None:
    if isinstance(target, (cst.Tuple, cst.List)):
        for element in target.elements:
            delete(m, element.value)
    elif isinstance(target, cst.Subscript):
        owner = expressions.evaluate(m, target.value)
        if isinstance(owner, Items):
            lifetimes.may_release(m, owner, m.site(target))
            rest = containers.without(owner, expressions.index(m, target))
            write_back(m, target.value, rest, NONE)
    else:
        assign(m, target, m.here(target, Symbol))


def write_back(m: Machine, receiver: cst.CSTNode, changed: Items, added: Value) -> None:
    """Store a changed container. Others may see the change, unless a local variable holds it."""
    is_local = isinstance(receiver, cst.Name) and receiver.value not in m.frame.parameters
    if isinstance(receiver, cst.Name) and m.state.get((m.frame, receiver.value)):
        bind(m, receiver.value, changed)
    else:
        is_local = False
        if isinstance(receiver, cst.Attribute):
            m.state.set((expressions.evaluate(m, receiver.value), receiver.attr.value), changed)
    is_a_queue = any(isinstance(t, tuple) and isinstance(t[0], cst.While) for t in m.context.turn)
    if not is_local or is_a_queue:  # the next turn, which is not run, may take it out
        lifetimes.escape(m, added, paths_too=True)
