"""Built-in functions, and those that only give a value another form."""

from __future__ import annotations

from tempsafe_lint.flow.core import conditions, files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.arguments import STARRED, Arguments
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TRUE,
    Const,
    Handle,
    Items,
    Ref,
    Symbol,
    Test,
    Text,
    Value,
    literal,
    name_of,
)
from tempsafe_lint.flow.models import containers
from tempsafe_lint.flow.models.registry import models


@models("list", "tuple", "set", "sorted", "reversed", "iter", "frozenset", "enumerate")
def _collection(m: Machine, call: Arguments) -> Value | None:
    source = call.get(0) or Items("list")
    if files.file_in(source):
        files.transfer(m, source, "read", call.site)
    if not isinstance(source, Items):
        return symbols.result(m, call.callee, None, call)
    values = source.keys if source.kind == "dict" else source.values
    if call.callee == "enumerate":
        count = m.here(call.site.node, Symbol)
        values = tuple(Items("tuple", (count, value)) for value in values)
    in_order = call.callee in ("list", "tuple", "enumerate")
    return containers.listing(values, complete=source.complete and in_order)


@models("next", "min", "max")
def _one_of(m: Machine, call: Arguments) -> Value | None:
    source = call.get(0)
    are_paths = isinstance(source, Items) and all(isinstance(v, Text) for v in source.values)
    return (
        containers.any_of(m, source.parts, call.site)
        if source and source.tracked and are_paths
        else None
    )


@models("any", "all")
def _some_test(m: Machine, call: Arguments) -> Value | None:
    """Of several tests for a file, one stands for all."""
    tests = source.values if isinstance(source := call.get(0), Items) else ()
    are_probes = all(isinstance(t, Test) and t.operator in ("exists", "is file") for t in tests)
    return tests[0] if tests and are_probes else None


@models("dict")
def _dictionary(m: Machine, call: Arguments) -> Value:
    found = Items("dict")
    for argument in call.given:
        if argument.keyword in ("", STARRED):
            if not (isinstance(argument.value, Items) and argument.value.kind == "dict"):
                lifetimes.escape(m, argument.value, paths_too=True)  # its pairs are not followed
                found = containers.as_unordered(found)
            found = containers.merged(found, argument.value)
    return containers.merged(found, containers.keywords(call))


@models("bool", "vars", "typing.cast")
def _same_value(m: Machine, call: Arguments) -> Value | None:
    return call.values[-1] if call.values else None


@models("getattr", "hasattr", "setattr")
def _reflect(m: Machine, call: Arguments) -> Value | None:
    owner, name = call.get(0) or NONE, literal(call.get(1))
    if call.callee == "setattr":
        lifetimes.escape(m, call.get(2) or NONE, paths_too=True)
        return NONE
    if name is None:
        lifetimes.may_release(m, owner, call.site)
        return m.here(call.site.node, Symbol)
    if call.callee == "getattr":
        return m.attribute(owner, name, call.site)
    if isinstance(owner, Ref) and platforms.is_posix_only(f"{owner.name}.{name}"):
        return conditions.negation(platforms.WINDOWS)
    if isinstance(owner, Handle):
        m.trace.examined.add(owner.resource)
    if literal(owner) is not None:
        return Const(hasattr(str, name))
    return TRUE if m.state.get((owner, name)) else Test("has", call.values)


@models("locals")
def _variables(m: Machine, call: Arguments) -> Value:
    """Give the parameters, which `Options(**locals())` passes on."""
    values = {name: m.state.get((m.frame, name)) for name in sorted(m.frame.parameters)}
    known = {name: value for name, value in values.items() if isinstance(value, Symbol)}
    lifetimes.escape(
        m,
        Items("tuple", tuple(v for k, v in m.state.tracked.items() if k[0] is m.frame)),
        hands_over=True,
    )
    return Items("dict", tuple(known.values()), tuple(map(Const, known)))


@models("bytes")
def _no_bytes(m: Machine, call: Arguments) -> Value | None:
    return None if call.given else Const(b"")


@models("type")
def _type_of(m: Machine, call: Arguments) -> Value | None:
    return m.instance if m.instance and call.values == (m.instance,) else None


@models("isinstance")
def _is_instance(m: Machine, call: Arguments) -> Value | None:
    value, listed = call.get(0) or NONE, call.get(1) or NONE
    kinds = set(map(name_of, listed.values if isinstance(listed, Items) else [listed]))
    if isinstance(value, Text) and value.form != "unknown" and kinds <= {"str", "Path"}:
        return TRUE if value.form in kinds else FALSE
    if isinstance(value, Handle):
        m.trace.examined.add(value.resource)
        if value.form == "object" and kinds <= {"str", "Path", "PathLike", "bytes"}:
            return FALSE
    return Test("isinstance", call.values)


@models("json.dumps", "repr", "textwrap.dedent")
def _to_text(m: Machine, call: Arguments) -> Value:
    return paths.text([m.here(call.site.node, Symbol), " ", *call.values[:1]])
