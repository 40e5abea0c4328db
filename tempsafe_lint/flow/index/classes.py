"""The classes of one module: their bases, methods and attributes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

import libcst as cst

from tempsafe_lint.flow.domain.values import Class, Const, Function, Value
from tempsafe_lint.flow.index.facts import Facts
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import SET_UP, TEST_CASES
from tempsafe_lint.library.rows import Holder
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import descendants, dotted_name

if TYPE_CHECKING:
    from tempsafe_lint.flow.index.module_index import ModuleIndex

_MAY_CLOSE = re.compile(r"close\b|dispose\b|= None\b|del ")
_BASE = re.compile(r"(?<![\w.=])[^\W\d][\w.]*\b(?!\s*=)")


_KEEP_FIELDS = ("object", "ABC", "NamedTuple", "BaseModel")


class Classes:
    """Answers about a class together with those of its bases that the project defines."""

    def __init__(self, index: ModuleIndex) -> None:
        self._index = index
        self._module = index.module
        self._lineages: dict[Definition, list[Definition]] = {}
        self._stores: dict[tuple[Definition, str], list[Definition]] = {}
        self._members: dict[tuple[Definition, str], Value | None] = {}

    def bases(self, owner: Definition) -> list[str]:
        module = self._home(owner).module
        header = module.code[owner.start : module.outline.line_end(owner.start)]
        listed = header.partition("(")[2].rpartition(")")[0]
        return [name for name in _BASE.findall(listed) if name != "object"]

    def _home(self, definition: Definition) -> ModuleIndex:
        return self._index.at(definition.path)

    def _base(self, owner: Definition, name: str) -> Definition | None:
        home = self._home(owner)
        base = home.module.outline.top_level.get(name)
        if not base or base.start >= owner.start:
            is_imported = name.partition(".")[0] in home.module.imports
            base = (
                home.project.definition(home.imported(home.meaning(name))) if is_imported else None
            )
        return base if base and base.is_class else None

    def lineage(self, owner: Definition) -> list[Definition]:
        """List a class and those of its bases that the project defines."""
        if owner not in self._lineages:
            found = self._lineages[owner] = [owner]
            for base in filter(None, (self._base(owner, name) for name in self.bases(owner))):
                found += [other for other in self.lineage(base) if other not in found]
        return self._lineages[owner]

    def outside_bases(self, owner: Definition) -> list[str]:
        """Give the dotted names of the bases that the project does not define."""
        return [
            self._home(kind).meaning(name)
            for kind in self.lineage(owner)
            for name in self.bases(kind)
            if not self._base(kind, name)
        ]

    def is_borrowed(self, owner: Definition) -> bool:
        """Whether a class, or a base of it, lies in another file."""
        return any(map(self._index.is_foreign, self.lineage(owner)))

    def holder(self, owner: Definition) -> Holder | None:
        """Give the row of the holder from which a class derives."""
        return next(filter(None, map(self._index.library.holder, self.outside_bases(owner))), None)

    def is_plain(self, owner: Definition) -> bool:
        """Whether all that its objects do is written in the project."""
        return all(name.endswith(("ABC", "ContextManager")) for name in self.outside_bases(owner))

    def is_a_record(self, owner: Definition) -> bool:
        """Whether its bases outside the project do no more than keep its fields."""
        return all(name.endswith(_KEEP_FIELDS) for name in self.outside_bases(owner))

    def is_a_test_case(self, owner: Definition) -> bool:
        """Whether a class is known to derive from `unittest.TestCase`."""
        return not TEST_CASES.isdisjoint(self.outside_bases(owner))

    def methods(self, owner: Definition) -> dict[str, Definition]:
        return {
            name: child
            for kind in reversed(self.lineage(owner))
            for name, child in kind.children.items()
            if not child.is_class
        }

    def method(self, owner: Definition, name: str, *, inherited: bool = False) -> Definition | None:
        for kind in self.lineage(owner)[inherited:]:
            if name in kind.children:
                return None if kind.children[name].is_class else kind.children[name]
        return None

    def has_a_finaliser(self, owner: Definition) -> bool:
        return any(
            "__del__" in kind.children or "__del__" in self._home(kind).module.assignments(kind)
            for kind in self.lineage(owner)
        )

    def initialisers(self, owner: Definition) -> list[Definition]:
        found = (self.method(owner, name) for name in ("__init__", "__post_init__", *SET_UP))
        return [method for method in found if method]

    def member(self, owner: Definition, name: str) -> Value | None:
        if (owner, name) not in self._members:
            self._members[owner, name] = None  # in case it is defined by itself
            self._members[owner, name] = self._find_member(owner, name)
        return self._members[owner, name]

    def _find_member(self, owner: Definition, name: str) -> Value | None:
        for kind in self.lineage(owner):
            if child := kind.children.get(name):
                return Class(child) if child.is_class else Function(child)
            if name in self._home(kind).module.assignments(kind):
                value = (
                    None
                    if any(self.storers(owner, name))
                    else self._home(kind).names.assigned(name, kind)
                )
                # A flag or a blank is there for a subclass, or a caller, to fill in.
                is_blank = isinstance(value, Const) and isinstance(value.value, bool | None)
                return None if is_blank else value
        return None

    def storers(
        self, owner: Definition, attribute: str, but: Collection[Definition] = ()
    ) -> Iterator[Definition]:
        """Yield the methods that assign an attribute of this name, parsing them one at a time."""
        for method in self._may_store(owner, attribute):
            if method not in but and any(
                s.value for s in self._index.facts(method).stores.get(attribute, ())
            ):
                yield method

    def _may_store(self, owner: Definition, attribute: str) -> list[Definition]:
        """Find the methods in which the attribute stands before an `=`, or after an `as`."""
        if (owner, attribute) not in self._stores:
            methods = []
            for kind in self.lineage(owner):
                module = self._home(kind).module
                for offset in module.mentions(attribute, kind.start, kind.end):
                    if module.may_be_bound(offset, attribute):
                        method = module.outline.definition_at(offset)
                        while method and method.parent is not kind:
                            method = method.parent
                        methods += [method] if method and module.code[offset - 1] == "." else []
            self._stores[owner, attribute] = list(dict.fromkeys(methods))
        return self._stores[owner, attribute]

    def stored_values(self, owner: Definition, attribute: str) -> list[cst.BaseExpression]:
        """List the expressions that the methods assign to an attribute."""
        stores = (self._index.facts(m).stores[attribute] for m in self.storers(owner, attribute))
        return [store.value for store in chain(*stores) if store.value]

    def may_close(self, owner: Definition, but: Collection[Definition]) -> bool:
        """Whether a method, other than these and `__del__`, closes or drops anything."""
        own = {f"self.{name}" for name in self.methods(owner)}  # each is looked at in its turn
        for name, method in self.methods(owner).items():
            if (
                name != "__del__"
                and method not in but
                and _MAY_CLOSE.search(self._home(method).module.code, method.start, method.end)
            ):
                facts = self._index.facts(method)
                values = (store.value for store in chain(*facts.stores.values()))
                called = (c.func.value for c in facts.calls if isinstance(c.func, cst.Name))
                members = (
                    n.attr.value for n in facts.find(cst.Attribute) if dotted_name(n) not in own
                )
                if any(value is None or dotted_name(value) == "None" for value in values) or any(
                    name.endswith(("close", "dispose")) for name in chain(called, members)
                ):
                    return True
        return False

    def may_flush(self, owner: Definition, attribute: str, but: Collection[Definition]) -> bool:
        """Whether another method does more with an attribute's file than write to or replace it."""
        return any(
            not self._index.facts(method).members_used(attribute) <= {"write", "writelines", "name"}
            for method in self.methods(owner).values()
            if method not in but and attribute in self._index.words_in(method)
            if attribute not in self._index.facts(method).stores
        )

    def is_released_outside(self, owner: Definition, attribute: str) -> bool:
        """Whether a subclass, a mixin or other code may release what an attribute holds."""
        outline, lineage = self._module.outline, self.lineage(owner)

        def is_foreign(offset: int) -> bool:
            around = outline.definition_at(offset)
            kind = around.owner if around else None
            if self._module.text[offset - 1] != "." or kind in lineage:
                return False
            is_own = self._module.text.endswith(("self.", "cls."), 0, offset)
            return (
                not (kind and is_own)
                or owner in self.lineage(kind)
                or not any(self.storers(kind, attribute))
            )

        offsets = filter(is_foreign, self._module.mentions(attribute))
        return any(_releases(facts, attribute) for _, facts in self._index.facts_around(offsets))

    def may_touch(self, method: Definition, attributes: Iterable[object]) -> bool:
        """Whether a method, or another that it calls, mentions one of these attributes."""
        wanted, pending, seen = set(attributes), [method], {method}
        siblings = self.methods(method.owner) if method.owner else {}
        while pending:
            said = self._index.words_in(pending.pop())
            if not said.isdisjoint(wanted):
                return True
            called = {siblings[name] for name in said if name in siblings} - seen
            seen |= called
            pending.extend(called)
        return False


def _releases(facts: Facts, attribute: str) -> bool:
    """Whether a statement returns an attribute, or names it beside a word such as `close`."""
    for statement in (
        node for node in facts.nodes if isinstance(node, cst.BaseSmallStatement | cst.WithItem)
    ):
        said = {node.value for node in descendants(statement) if type(node) is cst.Name}
        lets_go = isinstance(statement, cst.Return | cst.Del)
        if attribute in said and (
            lets_go or any(words.REMOVES(w) or words.CLOSES(w) for w in said)
        ):
            return True
    return False
