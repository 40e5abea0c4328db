"""Read and write variables, attributes and items."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.flow import (
    containers,
    expressions,
    files,
    functions,
    lifetimes,
    platforms,
    texts,
)
from tempsafe_lint.flow.arguments import Arguments
from tempsafe_lint.flow.machine import Frame, Machine
from tempsafe_lint.flow.values import (
    TEMP_ROOT,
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
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import TEMP_FIXTURES
from tempsafe_lint.source.piece import Site

_ARGV = Symbol("sys.argv", Origin.COMMAND_LINE)
_IMPORTED: dict[str, Value] = {
    **platforms.NAMES,
    **dict.fromkeys(("os.sep", "os.path.sep"), Const("/")),
    **dict.fromkeys(("os.curdir", "os.path.curdir"), Const(".")),
    **dict.fromkeys(("os.pathsep", "os.path.pathsep"), Const(":")),
    "sys.argv": _ARGV,
    "tempfile.tempdir": TEMP_ROOT,
}
_INHERITED_ORIGINS = {
    Origin.OPTIONS: Origin.COMMAND_LINE,
    Origin.PARAMETER: Origin.SETTING,
    **{origin: origin for origin in (Origin.SETTING, Origin.PRIVATE, Origin.UNIQUE, Origin.ANSWER)},
}


def imported(dotted: str) -> Value:
    return _IMPORTED.get(dotted) or Ref(dotted)


def load(m: Machine, name: str) -> Value:
    frame: Frame | None = m.frame
    while frame:
        if value := m.state.get((frame.outer_names.get(name, frame), name)):
            return value
        frame = frame.closure
    return m.program.names.resolve(name, m.frame.definition)


def bind(m: Machine, name: str, value: Value) -> None:
    owner = m.frame.outer_names.get(name, m.frame)
    if not isinstance(owner, Frame):
        lifetimes.hand_on(m, value, paths_too=True)
    m.state.set((owner, name), value)


def declare(m: Machine, name: str, *, is_global: bool) -> None:
    frame = None if is_global else m.frame.closure
    while frame and not m.state.get((frame, name)):
        frame = frame.closure
    m.frame.outer_names[name] = frame or m.program


def attribute(m: Machine, owner: Value, name: str, site: Site) -> Value:
    if isinstance(owner, Ref):
        if owner.name.endswith("FLAGS"):
            return derived(m, m.once(owner, lambda: Symbol("FLAGS", Origin.OPTIONS)), name)
        return imported(f"{owner.name}.{name}")
    if stored := m.state.get((_same_object(m, owner), name)):
        return stored
    if name == "__class__" and owner is m.instance:
        return owner
    if isinstance(owner, (Instance, Class)):
        return _member(m, owner, name, site)
    if isinstance(owner, Handle):
        method = Method(owner, name) if name in files.METHODS else None
        return files.attribute(m, owner, name) or method or derived(m, owner, name)
    if isinstance(owner, (Wrapper, Items)):
        return Method(owner, name)
    return texts.attribute(m, owner, name, site) or derived(m, owner, name)


def _same_object(m: Machine, owner: Value) -> Value:
    """The entry's object stands for its class too, as far as attributes go."""
    kind = m.instance.definition if m.instance else None
    is_its_class = (
        isinstance(owner, Class) and kind and owner.definition in m.program.classes.lineage(kind)
    )
    return m.instance if m.instance and is_its_class else owner


def _member(m: Machine, owner: Instance | Class, name: str, site: Site) -> Value:
    if owner.definition is None:
        return Method(owner, name)
    found = m.program.classes.member(owner.definition, name)
    if isinstance(found, Function) and found.definition:
        decorators = m.program.decorators(found.definition)
        if isinstance(owner, Instance) or "classmethod" in decorators:
            found = Function(found.definition, receiver=owner)
        if not decorators & {"property", "cached_property"}:
            return found
        return functions.inline(m, found, Arguments(site)) or derived(m, owner, name)
    return found or derived(m, owner, name)


def derived(m: Machine, owner: Value, name: str, key: object = None) -> Symbol:
    """Give the symbol for an attribute of `owner`, or with `key` for an item."""

    def make() -> Symbol:
        origin = Origin.SETTING if isinstance(owner, Instance) else Origin.UNKNOWN
        if isinstance(owner, Symbol):
            is_listed = key is not None and owner.origin is Origin.COMMAND_LINE
            origin = owner.origin if is_listed else _INHERITED_ORIGINS.get(owner.origin, origin)
            if owner.origin is Origin.OPTIONS and key is not None and not name:
                origin = Origin.UNKNOWN
            elif owner.origin is Origin.OPTIONS and name == "__dict__":
                origin = Origin.OPTIONS
        if origin is Origin.SETTING and name.lstrip("_").lower() in words.OPTIONS:
            origin = Origin.OPTIONS
        elif name in TEMP_FIXTURES and origin is not Origin.COMMAND_LINE:
            origin = Origin.PRIVATE
        default = m.program.option_default(name) if origin is Origin.COMMAND_LINE else None
        return Symbol(name or getattr(owner, "name", ""), origin, owner, default)

    return m.once((owner, name, key), make)


def item(m: Machine, owner: Value, index: Value, site: Site) -> Value:
    if owner == Ref("os.environ"):
        return environment(m, index, None)
    if isinstance(owner, Items):
        return containers.item(m, owner, index, site)
    row = owner.resource.holder if isinstance(owner, Handle) else None
    if row and row.call.startswith("numpy.") and isinstance(getattr(index, "value", None), slice):
        return Wrapper("cursor", owner)  # a view of the same map
    if isinstance(owner, (Handle, Wrapper, Text, Method)):
        return m.here(site.node, Symbol)
    return m.state.get((owner, index)) or derived(m, owner, literal(index) or "", index)


def environment(m: Machine, variable: Value, default: Value | None) -> Value:
    def make() -> Symbol:
        return Symbol(literal(variable) or "", Origin.ENVIRONMENT, default=default)

    if literal(variable) in ("HOME", "USERPROFILE"):
        return texts.HOME_PATH
    return m.once((Origin.ENVIRONMENT, variable, default), make)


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
            containers.update(m, target.value, containers.with_item(owner, index, value), value)
        elif not isinstance(owner, Handle):
            lifetimes.hand_on(m, Items("tuple", (index, value)), paths_too=True)
            m.state.set((owner, index), value)


def _store_attribute(m: Machine, owner: Value, name: str, value: Value, site: Site) -> None:
    if isinstance(owner, Handle) and name == "delete":
        lifetimes.entrust(m, owner, site)
        m.change(owner.resource, open=False)
    elif not isinstance(owner, Instance):
        lifetimes.hand_on(m, value, paths_too=True)
    elif not value.tracked:
        lifetimes.hand_on(m, value)
    elif owner is m.instance:
        m.stored_at[name] = site
    m.state.set((owner, name), value)


def delete(m: Machine, target: cst.CSTNode) -> None:
    if isinstance(target, (cst.Tuple, cst.List)):
        for element in target.elements:
            delete(m, element.value)
    elif isinstance(target, cst.Subscript):
        owner = expressions.evaluate(m, target.value)
        if isinstance(owner, Items):
            lifetimes.entrust(m, owner, m.site(target))
    else:
        assign(m, target, m.here(target, Symbol))
