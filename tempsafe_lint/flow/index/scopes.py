"""What holds on every route through a function: which binding a name has, and what may run later.

The interpreter may drop routes, since that only loses findings. A fix needs the opposite, so the
answers here err towards "may be bound otherwise" and "may run".
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

import libcst as cst

from tempsafe_lint.flow.domain.values import Ref
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library.calls import CREATORS, OPENERS
from tempsafe_lint.library.lending import REFLECTION
from tempsafe_lint.source.bindings import targets_of, value_of
from tempsafe_lint.source.fragment import Site, with_subclasses
from tempsafe_lint.source.outline import Range
from tempsafe_lint.source.syntax import callee_name, descendants, dotted_name

_SUITES = (cst.IndentedBlock, cst.SimpleStatementSuite)
_LOOPS = (cst.For, cst.While)
_DEFERRED = (cst.FunctionDef, cst.ClassDef, cst.Lambda, cst.GeneratorExp)
_PASSIVE = with_subclasses(
    (
        cst.Name,
        cst.BaseNumber,
        cst.SimpleString,
        cst.Tuple,
        cst.List,
        cst.Element,
        cst.Ellipsis,
        cst.Pass,
        cst.Return,
        cst.Expr,
        cst.Assign,
        cst.AssignTarget,
        cst.SimpleStatementLine,
        cst.IndentedBlock,
        cst.SimpleStatementSuite,
        cst.Finally,
        cst.Else,
    )
)


def statement_around(site: Site) -> Site | None:
    """Give the simple statement around a node, or the compound one in whose header it is."""
    if isinstance(site.node, cst.SimpleStatementLine):
        return site.at(site.node.body[0])
    for found in (site, *site.ancestors()):
        node, parent = found.node, found.parent
        is_elif = isinstance(node, cst.If) and parent and isinstance(parent.node, cst.If)
        if isinstance(node, cst.BaseSmallStatement | cst.BaseCompoundStatement) and not is_elif:
            return found
    return None


def suppresses(index: ModuleIndex, statement: Site) -> bool:
    """Whether a statement is a `with` of `contextlib.suppress`."""
    items = statement.node.items if isinstance(statement.node, cst.With) else ()
    callees = (dotted_name(item.item.func) for item in items if isinstance(item.item, cst.Call))
    return "contextlib.suppress" in map(index.at(statement.fragment.path).meaning, callees)


def runs_code(site: Site) -> bool:
    """Whether a node may do more than move values about, as even `a.b` or `if a:` may."""
    return any(type(node) not in _PASSIVE or _iterates(node) for node in descendants(site.node))


def _iterates(node: cst.CSTNode) -> bool:
    """Whether an assignment unpacks what may be an iterator."""
    return (
        isinstance(node, cst.Assign)
        and not isinstance(node.value, cst.Tuple | cst.List)
        and any(isinstance(given.target, cst.Tuple | cst.List) for given in node.targets)
    )


def binding_of(call: Site) -> Site | None:
    """Give the variable or attribute of `x = call` or `with call as x`."""
    parent = call.parent
    if parent is None or value_of(parent.node) is not call.node:
        return None
    is_plain = isinstance(parent.node, cst.AnnAssign | cst.WithItem) or (
        isinstance(parent.node, cst.Assign)
        and len(parent.node.targets) == 1
        and dotted_name(parent.node.targets[0].target)
    )
    targets = targets_of(parent.node)
    return (
        call.at(targets[0]) if is_plain and len(targets) == 1 and dotted_name(targets[0]) else None
    )


def scope_of(index: ModuleIndex, site: Site) -> Scope:
    return _scope(index, site.enclosing(cst.FunctionDef) or site.at(site.fragment.root))


@memoized
def _scope(index: ModuleIndex, root: Site) -> Scope:
    return Scope(index, root)


@memoized
def _import_targets(index: ModuleIndex, name: str) -> frozenset[str]:
    return frozenset(entry.target for entry in index.module.imports.get(name, ()))


class Scope:
    """A function, or a stretch of the module's own statements."""

    def __init__(self, index: ModuleIndex, root: Site) -> None:
        self.index, self.root, self.facts = index, root, index.facts(root)
        self.is_function = isinstance(root.node, cst.FunctionDef)
        outline = index.module.outline
        self.definition = outline.definition_at(
            root.range[1] - 1 if self.is_function else root.fragment.start
        )
        while self.is_function and self.definition and self.definition.start > root.range[0]:
            self.definition = self.definition.parent
        self._suites: dict[cst.CSTNode | None, tuple[list[Site], dict[Site, int]]] = {}

    @cached_property
    def _mentions(self) -> dict[str, list[Site]]:
        found: dict[str, list[Site]] = {}
        for name in self.facts.variables:
            found.setdefault(name.value, []).append(self.root.at(name))
        return found

    def mentions(self, dotted: str) -> list[Site]:
        """List the places that spell a name, or a dotted name."""
        root, *attributes = dotted.split(".")
        found = self._mentions.get(root, [])
        for attribute in attributes:
            found = [
                p
                for site in found
                if (p := site.parent)
                and isinstance(p.node, cst.Attribute)
                and p.node.attr.value == attribute
            ]
        return found

    def bindings(self, name: str) -> list[Site]:
        return [self.root.at(node) for node in self.facts.bindings.get(name, ())]

    def is_binding(self, mention: Site) -> bool:
        """Whether a mention only binds. `x += 1` and `del x` read too."""
        binder = self.binder(mention)
        return binder is not None and not isinstance(binder.node, cst.AugAssign | cst.Del)

    @staticmethod
    def binder(mention: Site) -> Site | None:
        """Give the statement, item or pattern that binds a mention, if one does."""
        for around in mention.ancestors():
            if mention.node in targets_of(around.node):
                return around
            if not isinstance(
                around.node, cst.BaseElement | cst.Tuple | cst.List | cst.AssignTarget | cst.AsName
            ):
                break
        return None

    def is_deferred(self, mention: Site) -> bool:
        """Whether a mention is in a function, a class or a generator that is nested here."""
        around = mention.enclosing(*_DEFERRED)
        return around is not None and around != self.root

    def is_shared(self, name: str) -> bool:
        """Whether code outside this scope, or nested in it, may read or bind a variable."""
        if name in self.facts.outer_names or any(map(self.is_deferred, self.mentions(name))):
            return True
        if self.is_function:
            return name not in self.facts.bindings
        return self.definition is not None or name in self._words_outside

    @cached_property
    def _words_outside(self) -> frozenset[str]:
        module, fragment = self.index.module, self.root.fragment
        return module.words(0, fragment.start) | module.words(fragment.end, len(module.code))

    @cached_property
    def reflects(self) -> bool:
        """Whether the code may look at its own variables, as `locals()` and `eval` do."""
        names = self.facts.names - self.facts.bindings.keys()
        attributes = {node.attr.value for node in self.facts.find(cst.Attribute)}
        harmless = {callee_name(call) for call in self.facts.calls if call.args} & {"vars", "dir"}
        bare = {callee_name(call) for call in self.facts.calls if not call.args}
        return bool(
            (names - (harmless - bare) | (attributes - {"dir", "eval", "exec", "vars"}))
            & REFLECTION
        )

    def binding_at(self, name: str, place: Site) -> Site | None:
        """Give the one binding that a variable has whenever `place` is reached, if there is one."""
        offset, found = place.range[0], None
        bindings = []
        for binding in self.bindings(name):
            binder = self.binder(binding)
            if binder is None:
                return None
            if isinstance(binder.node, cst.CompFor):
                whole = binder.enclosing(cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
                first = (
                    whole.node.for_in.iter
                    if whole and isinstance(whole.node, cst.BaseComp)
                    else None
                )
                if (
                    whole
                    and first
                    and whole.contains(place)
                    and not binder.at(first).contains(place)
                ):
                    return binding
                continue
            bindings.append(binding)
            is_assignment = isinstance(binder.node, cst.BaseSmallStatement)
            if (binder if is_assignment else binding).range[1] <= offset:
                found = binding, binder
        if not found or not self._dominates(found[1], place) or name in self._rebound_elsewhere:
            return None
        for loop in place.ancestors():
            if (
                isinstance(loop.node, _LOOPS)
                and not loop.contains(found[0])
                and any(map(loop.contains, bindings))
            ):
                return None
        return found[0]

    def is_rebound_elsewhere(self, name: str) -> bool:
        """Whether another function may assign a variable, through `nonlocal` or `global`."""
        if self.is_function and name not in self.facts.outer_names:
            return name in self._rebound_elsewhere
        return self.is_function or self.index.names.is_rebound(name)

    @cached_property
    def _rebound_elsewhere(self) -> frozenset[str]:
        nested = (item.name.value for node in self.facts.find(cst.Nonlocal) for item in node.names)
        declared = self.facts.outer_names.union(nested)
        return declared if self.is_function else declared | self._words_outside

    def _dominates(self, binder: Site, place: Site) -> bool:
        node = binder.node
        if isinstance(node, cst.Param):
            return True
        if isinstance(node, cst.For):
            return binder.at(node.body).contains(place)
        if not isinstance(node, cst.Assign | cst.AnnAssign | cst.WithItem | cst.ImportAlias):
            return False
        if isinstance(node, cst.AnnAssign) and node.value is None:
            return False
        block = binder.parent if isinstance(node, cst.WithItem) else None
        if block and isinstance(block.node, cst.With) and not block.contains(place):
            earlier = takewhile(lambda item: item is not node, block.node.items)
            if not all(
                self.callee(block.at(item.item)) in (*CREATORS, *OPENERS) for item in earlier
            ):
                return False  # an earlier item may have swallowed this one's error
        suite = binder.enclosing(*_SUITES)
        return suite is None or suite.contains(place)

    def reads_of(self, binding: Site) -> list[Site]:
        """List the mentions that may read what a binding has put in its variable."""
        name = dotted_name(binding.node)
        reads = [found for found in self.mentions(name) if not self.is_binding(found)]
        if len(self.facts.bindings.get(name, ())) < 2:
            return reads
        return [
            r for r in reads if self.is_deferred(r) or self.binding_at(name, r) in (binding, None)
        ]

    def may_follow(self, mention: Site, stretch: Range, made: Site) -> bool:
        """Whether a mention may be evaluated after a stretch, with the value from `made`.

        It may be later in the text, deferred, or part of a loop's next turn.
        """
        if mention.range[0] >= stretch[1] or self.is_deferred(mention):
            return True
        loops = [
            a
            for a in mention.ancestors()
            if isinstance(a.node, _LOOPS) and a.range[0] < stretch[0] and a.range[1] >= stretch[1]
        ]
        if not loops:
            return False
        binding = self.binding_at(dotted_name(mention.node), mention)
        is_renewed = binding is not None and loops[0].contains(binding)
        return not (is_renewed and loops[0].contains(made))

    def suite(self, statement: Site) -> tuple[list[Site], int]:
        """List the statements of the block that a statement is in, and give its index."""
        suite = statement.enclosing(*_SUITES)
        key = suite.node if suite else None
        if key not in self._suites:
            lines = key.body if isinstance(key, _SUITES) else statement.fragment.body
            listed = [
                statement.at(node)
                for line in lines
                for node in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
            ]
            self._suites[key] = listed, {found: number for number, found in enumerate(listed)}
        listed, numbers = self._suites[key]
        return listed, numbers[statement]

    def followers(self, statement: Site) -> Iterator[Site]:
        """Yield all that may run after a statement until the scope ends, innermost first.

        That is later statements, other clauses, the items of a `with` that ends, and a whole loop.
        """
        current: Site | None = statement
        while current and current != self.root:
            listed, number = self.suite(current)
            yield from islice(listed, number + 1, None)
            suite = current.enclosing(*_SUITES)
            current = statement_around(suite) if suite else None
            node = current.node if current else None
            if not current or not suite:
                return
            if isinstance(node, _LOOPS):
                yield current
            elif isinstance(node, cst.With):
                yield from (current.at(item) for item in reversed(node.items))
            elif isinstance(node, cst.Try | cst.TryStar):
                is_body = suite.node is node.body
                clauses = [
                    *(node.handlers if is_body else ()),
                    node.orelse if is_body else None,
                    node.finalbody,
                ]
                later = (current.at(clause) for clause in clauses if clause)
                yield from (clause for clause in later if not clause.contains(suite))

    @property
    def is_whole(self) -> bool:
        """Whether nothing of the scope comes after its text, as more of a module may."""
        return self.is_function or not self.index.module.code[self.root.fragment.end :].strip()

    def sole_value(self, mention: Site) -> Site | None:
        """Give the expression whose value a variable surely has."""
        binding = self.binding_at(dotted_name(mention.node), mention)
        binder = self.binder(binding) if binding else None
        value = value_of(binder.node) if binder else None
        return mention.at(value) if value and binding_of(mention.at(value)) == binding else None

    def is_a_plain_file(self, expression: Site) -> bool:
        """Whether an expression surely gives an object of `open` or of `tempfile`."""
        callee = self.callee(self.sole_value(expression) or expression)
        return callee in CREATORS or callee in OPENERS

    def callee(self, call: Site) -> str:
        """Give the dotted name that a call surely calls, if that is an import or a builtin."""
        node = call.node
        return self.meaning(dotted_name(node.func if isinstance(node, cst.Call) else None))

    def meaning(self, dotted: str) -> str:
        """Give the import or the builtin that a dotted name surely is, if it is one."""
        root, dot, rest = dotted.partition(".")
        targets = _import_targets(self.index, root)
        binders = (self.binder(binding) for binding in self.bindings(root))
        if len(targets) > 1 or not all(b and isinstance(b.node, cst.ImportAlias) for b in binders):
            return ""
        if (
            not targets
            and "*" in self.index.module.imports
            and root not in self.index.module.assignments(None)
        ):
            return ""  # `from os import *` brings another `open`
        if targets and root in self.index.module.assignments(None):
            return ""
        meaning = self.index.names.resolve(root, self.definition)
        return f"{meaning.name}{dot}{rest}" if isinstance(meaning, Ref) else ""
