"""Evaluate a call: gather its arguments, and find out what is called."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.flow.core import files, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import STARRED, Argument, Arguments
from tempsafe_lint.flow.domain.values import (
    NONE,
    Choice,
    Class,
    Deferred,
    Function,
    Handle,
    Instance,
    Items,
    Method,
    Ref,
    Symbol,
    Value,
    Wrapper,
    literal,
    name_of,
)
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.language import (
    expressions,
    following,
    functions,
    instances,
    names,
    with_statements,
)
from tempsafe_lint.flow.models import (
    containers,
    known_calls,
    own_rows,
    string_methods,
    unknown_calls,
)
from tempsafe_lint.library.calls import TEST_CLEANUPS
from tempsafe_lint.library.signatures import METHOD_SIGNATURES, SIGNATURES
from tempsafe_lint.source.syntax import dotted_name, has_a_call_argument

_ONLY_TALK = frozenset({"debug", "info", "warning", "warn", "exception"})


def evaluate(m: Machine, node: cst.Call) -> Value:
    callee = node.func
    if type(callee) is not cst.Attribute:  # `isinstance` is slow on LibCST's abstract classes
        function = expressions.evaluate(m, callee)
        return invoke(m, function, _arguments(m, node))
    if callee.attr.value in _ONLY_TALK and not (
        m.state.statuses or m.index.everything or has_a_call_argument(node)
    ):
        return m.here(node, Symbol)  # there is no temp path to be shown
    if type(callee.value) is cst.Call and dotted_name(callee.value.func) == "super":
        return _call_base(m, callee.attr.value, _arguments(m, node))
    receiver = expressions.evaluate(m, callee.value)
    if callee.attr.value == "assertFalse":
        with m.inside(denying=True):
            return call_method(m, receiver, callee.attr.value, _arguments(m, node))
    return call_method(m, receiver, callee.attr.value, _arguments(m, node))


def _arguments(m: Machine, node: cst.Call) -> Arguments:
    given: list[Argument] = []
    for argument in node.args:
        value, site = expressions.evaluate(m, argument.value), m.site(argument.value)
        if not argument.star:
            given.append(Argument(value, site, argument.keyword.value if argument.keyword else ""))
        elif not isinstance(value, Items) or not value.complete:
            given.append(Argument(value, site, STARRED))
        elif argument.star == "*":
            given.extend(Argument(part, site) for part in value.values)
        else:
            pairs = zip(value.values, value.keys, strict=False)
            given.extend(Argument(part, site, literal(key) or STARRED) for part, key in pairs)
    return Arguments(m.site(node), tuple(given), dotted_name(node.func))


def invoke(m: Machine, function: Value, call: Arguments) -> Value:
    if isinstance(function, Choice):
        options = function.options
        function = m.choose(lambda: [option for option in options if option != NONE])
    if isinstance(function, Ref):
        call = Arguments(call.site, call.given, function.name, SIGNATURES.get(function.name, ()))
    if listed := own_rows.call(m, function, call):
        return listed
    if isinstance(function, Ref):
        return known_calls.call(m, call) or _call_imported(m, function, call)
    if isinstance(function, Method):
        return call_method(m, function.receiver, function.name, call)
    if isinstance(function, Deferred):
        given = (*function.arguments.given, *call.given)
        return invoke(m, function.function, Arguments(call.site, given))
    if (
        isinstance(function, Symbol)
        and function.base
        and function.arguments is None
        and not isinstance(function.base, (Instance, Class))
    ):
        return call_method(m, function.base, function.name, call)
    receiver = function.base if isinstance(function, Symbol) else None
    if (
        isinstance(function, Function)
        and function.definition
        and (
            m.index.is_foreign(function.definition)
            or following.is_opaque(m.index, function.definition)
        )
    ):
        receiver = function.receiver
    result = _follow(m, function, call)
    if result is None:
        result = unknown_calls.call(m, name_of(function), receiver, call)
        if isinstance(function, Function) and isinstance(result, Symbol):
            result.helper = function.definition
    return result


def _follow(m: Machine, callee: Value | None, call: Arguments) -> Value | None:
    first = call.get(0)
    if isinstance(callee, Function) and callee.definition and callee.definition.owner:
        is_unbound = not callee.receiver and isinstance(first, Instance)  # `Base.method(self)`
        if is_unbound and "staticmethod" not in roles.decorators(m.index, callee.definition):
            callee, call = Function(callee.definition, receiver=first), call.after(1)
    if isinstance(callee, Class):
        return instances.instantiate(m, callee, call)
    return functions.inline(m, callee, call) if isinstance(callee, Function) else None


def _call_imported(m: Machine, reference: Ref, call: Arguments) -> Value:
    """Call what no table knows: by its source if the project has that, and else by its name."""
    owner, _, name = reference.name.rpartition(".")
    if name == "__init__" and call.given and instances.hold_as_base(m, owner, call.after(1)):
        return NONE
    is_in_the_table = m.index.library.holder(reference.name) is not None  # which says "not held"
    if (
        reference.importer
        and not is_in_the_table
        and following.is_worth_reading(m, reference, call)
    ):
        callee = names.imported_value(m, reference)
        if isinstance(callee, Ref):
            return invoke(m, callee, call)
        with m.inside(needed=m.context.needed or reference in m.index.relevance.needed):
            if result := _follow(m, callee, call):
                return result
    result = unknown_calls.call(m, name, Ref(owner), call)
    if reference.importer and isinstance(result, Symbol):
        result.helper = reference
    return result


def call_method(m: Machine, receiver: Value, name: str, call: Arguments) -> Value:
    if name in METHOD_SIGNATURES:
        call = call._replace(parameters=METHOD_SIGNATURES[name])
    if isinstance(receiver, Symbol) and receiver.name in ("os", "shutil") and receiver.base:
        receiver = Ref(receiver.name)  # `self.tools.os`, a module that tests can replace
    if listed := own_rows.call_method(m, name, call):
        return listed
    if isinstance(receiver, Instance):
        is_cleanup = name in TEST_CLEANUPS or name in ("enterContext", "doCleanups")
        if receiver.definition is None or (is_cleanup and receiver is m.instance):
            return with_statements.stack_method(m, receiver, name, call)
    if isinstance(receiver, (Ref, Instance, Class)) or m.state.get((receiver, name)):
        return invoke(m, names.attribute(m, receiver, name, call.site), call)
    if isinstance(receiver, (Handle, Wrapper)):
        result = files.call_method(m, receiver, name, call)
    elif isinstance(receiver, Items) or _is_merged_container(receiver):
        result = containers.call_method(m, containers.as_items(receiver), name, call)
    else:
        if name == "cleanup":
            string_methods.attribute(m, receiver, name, call.site)
        result = string_methods.call_method(m, receiver, name, call)
    return result or unknown_calls.call(m, name, receiver, call)


def _is_merged_container(value: Value) -> bool:
    return isinstance(value, Choice) and all(isinstance(option, Items) for option in value.options)


def _call_base(m: Machine, name: str, call: Arguments) -> Value:
    definition, receiver = m.frame.definition, m.frame.receiver
    owner = definition.owner if definition else None
    method = m.index.classes.method(owner, name, inherited=True) if owner else None
    result = functions.inline(m, Function(method, receiver=receiver), call) if method else None
    row = m.index.classes.holder(owner) if owner and name == "__init__" and not method else None
    if row and instances.hold_as_base(m, row.call, call):
        return NONE
    if result is None:  # the base class may keep what it is given
        lifetimes.may_release(m, Items("tuple", call.values), call.site)
        if name in ("close", "__exit__", "__del__", "cleanup") and receiver:
            lifetimes.may_release(m, receiver, call.site, name)
        m.may_raise(call.site)
    return result or m.here(call.site.node, lambda: Symbol(name))
