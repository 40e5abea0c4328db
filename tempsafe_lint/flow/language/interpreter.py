"""The machine, together with the language."""

from __future__ import annotations

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import Items, Value
from tempsafe_lint.flow.language import calls, names, with_statements
from tempsafe_lint.source.fragment import Site


class Interpreter(Machine):
    """Gives the models, which lie below this package, the little that they need of it."""

    def invoke(self, function: Value, call: Arguments) -> Value:
        return calls.invoke(self, function, call)

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        return names.attribute(self, owner, name, site)

    def enter(self, manager: Value, site: Site) -> tuple[Value, Value]:
        return with_statements.enter(self, manager, site)

    def write_back(self, receiver: Site, changed: Items, added: Value) -> None:
        names.write_back(self, receiver.node, changed, added)
