"""Make objects of the project's own classes."""

from __future__ import annotations

from tempsafe_lint.flow.core import disk, lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import Class, Function, Instance, Items, Text, Value
from tempsafe_lint.flow.language import following, functions
from tempsafe_lint.flow.models import holders

_BASE = "<base>"
"""The attribute under which an object keeps the holder that it derives from."""


def instantiate(m: Machine, kind: Class, call: Arguments) -> Value | None:
    """Make an object, if what it holds can matter. Return None if it is to be unknown."""
    classes = m.index.classes
    initialiser = classes.method(kind.definition, "__init__")
    if not initialiser and (row := classes.holder(kind.definition)):
        return holders.hold(m, row, call._replace(callee=row.call))
    if not following.is_worth_an_object(m, kind.definition, call):
        return None
    instance = m.here(call.site.node, lambda: Instance(kind.definition))
    if classes.is_borrowed(kind.definition):  # a method that is not followed may open it
        for given in call.given:
            if isinstance(given.value, Text) and given.value.tracked:
                disk.use(m, given, "pass", call)
    unfinished = (m.frame, call.site.node)
    m.state.set(unfinished, instance)
    if initialiser and functions.inline(m, Function(initialiser, receiver=instance), call) is None:
        if m.index.is_foreign(initialiser):
            m.state.unset([unfinished])
            return None
        lifetimes.may_release(m, Items("tuple", call.values), call.site)
    if not classes.is_plain(kind.definition):
        lifetimes.escape(m, instance, paths_too=True)
    m.state.unset([unfinished])
    return instance


def hold_as_base(m: Machine, base: str, call: Arguments) -> bool:
    """Run the `__init__` of a base class, if that is a holder. Say whether it holds a file now."""
    row, receiver = m.index.library.holder(base), m.frame.receiver
    handle = holders.hold(m, row, call._replace(callee=base)) if row and receiver else None
    if handle:
        m.state.set((receiver, _BASE), handle)
    return handle is not None
