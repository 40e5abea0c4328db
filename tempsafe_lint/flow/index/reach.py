"""Escape analysis: every way in which a function's code can reach an open object.

It follows the object through variables, views and containers. Whatever it does not know to be
harmless is an escape, after which nothing can be said.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

import libcst as cst

from tempsafe_lint.flow.index.scopes import Scope, statement_around
from tempsafe_lint.library import lending
from tempsafe_lint.library.calls import EAGER_CALLS, FILE_READERS
from tempsafe_lint.source.bindings import targets_of, value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.outline import Range
from tempsafe_lint.source.syntax import callee_name, dotted_name, variables

Action = Literal["label", "release", "write", "read", "use", "enter", "escape"]
"""What a mention does. A `label` reads only the name or the truth, and `enter` is `with x:`."""

_CONTAINERS = (
    cst.BaseElement,
    cst.BaseDictElement,
    cst.Tuple,
    cst.List,
    cst.Set,
    cst.Dict,
    cst.IfExp,
    cst.BooleanOperation,
    cst.BinaryOperation,
    cst.Await,
    cst.ListComp,
    cst.SetComp,
    cst.DictComp,
)
_CONSUMERS = (cst.Expr, cst.FormattedStringExpression, cst.Slice, cst.CompIf, cst.Del)
_KEEP_PATHS = lending.READ_IT_WHOLE | {"str", "bytes", "dict", "format", "copy"}
_CALLBACKS = ("key", "default", "cls")
"""Keywords for code that is given the other arguments, or what is in them."""
_OPTIONS = ("row_factory", "text_factory", "isolation_level", "arraysize")
"""Attributes that code may set. Any other may be state that the release depends on."""
_TESTS = (cst.If, cst.IfExp, cst.While, cst.Assert)


class Touch(NamedTuple):
    """A mention of the object, or of something that can reach it."""

    site: Site
    kind: Action
    is_direct: bool
    """Whether it is a mention of the object's own variable."""
    member: str = ""


class View(NamedTuple):
    """A variable that can reach the object."""

    binding: Site
    holds_the_file: bool
    """Whether it is known to keep the file after the object is released, as a cursor does."""


class Reach:
    """All that touches the object in one variable. `release` names the method that closes it."""

    def __init__(
        self,
        scope: Scope,
        binding: Site,
        release: str = "close",
        *,
        is_a_file: bool = False,
        is_a_number: bool = False,
    ) -> None:
        self.scope, self.binding, self._release, self._is_a_file = (
            scope,
            binding,
            release,
            is_a_file,
        )
        self._is_a_number = is_a_number
        self.touches: list[Touch] = []
        self.views: list[View] = []
        self.gives_out_a_view = False
        """Whether something that holds the file is returned, yielded or stored."""
        self._seen = {binding}
        self._follow_variable(binding, holds=True)

    def of_kind(self, *kinds: Action) -> list[Touch]:
        return [touch for touch in self.touches if touch.kind in kinds]

    @property
    def is_tampered_with(self) -> bool:
        """Whether the code sets an attribute of the object, or reaches into its private parts."""
        own = [touch for touch in self.touches if touch.is_direct and touch.member]
        is_set = any(touch.site.parent and self.scope.binder(touch.site.parent) for touch in own)
        return is_set or any(touch.member.startswith("_") for touch in own)

    def needed_after(self, stretch: Range) -> list[Touch]:
        """List what may use the object, while it is open, after a stretch of code has run."""
        found = [
            t
            for t in self.of_kind("write", "read", "use")
            if self.scope.may_follow(t.site, stretch, self.binding)
        ]
        for touch in self.of_kind("enter"):  # it is used again when the block ends
            block = statement_around(touch.site)
            if (
                not block
                or block.range[1] >= stretch[1] > block.range[0] < stretch[0]
                or self.scope.may_follow(touch.site, stretch, self.binding)
            ):
                found.append(touch)
        return found

    def _follow_variable(self, binding: Site, holds: bool) -> None:
        is_direct = binding == self.binding
        if not isinstance(binding.node, cst.Name) or self.scope.is_shared(binding.node.value):
            self.touches.append(Touch(binding, "escape", is_direct))
        for mention in self.scope.reads_of(binding):
            parent = mention.parent.node if mention.parent else None
            member = parent.attr.value if isinstance(parent, cst.Attribute) else ""
            kind = (
                self._number(mention)
                if self._is_a_number
                else self._follow(mention, holds, is_direct)
            )
            self.touches.append(Touch(mention, kind, is_direct, member))

    def _follow(self, site: Site, holds: bool, is_direct: bool = False) -> Action:
        """Say what becomes of an expression whose value can reach the object."""
        parent = site.parent
        if parent is None:
            return "escape"
        node = parent.node
        if isinstance(node, cst.Attribute):
            return self._member(parent, node.attr.value, holds, is_direct)
        if isinstance(node, cst.Arg):
            return self._argument(parent, is_direct)
        if isinstance(node, cst.Subscript):
            is_stored = self.scope.binder(parent) is not None
            is_a_slice = isinstance(node.slice[0].slice, cst.Slice)
            return (
                "use"
                if is_stored
                else self._made_from(parent, holds and (is_a_slice or not is_direct))
            )
        if _is_compared_by_identity(parent):
            return "label" if is_direct else "use"
        if isinstance(node, cst.UnaryOperation) or (
            isinstance(node, _TESTS) and node.test is site.node
        ):
            return "label" if is_direct and self._is_a_file else "use"  # others may have a length
        if isinstance(node, cst.Index) or (is_direct and isinstance(node, cst.BinaryOperation)):
            return "escape"  # it may be kept as a key, or by the other operand
        if isinstance(node, cst.Del) and is_direct:
            return "release"
        if isinstance(node, (*_CONSUMERS, cst.Comparison, cst.ComparisonTarget)):
            return "use"
        if isinstance(node, _CONTAINERS):
            return self._made_from(parent, holds and not isinstance(node, cst.BinaryOperation))
        if isinstance(node, cst.For | cst.CompFor) and self._is_a_file and is_direct:
            return "read"  # its lines are plain data
        if value_of(node) is site.node:
            kinds = [self._bound(site.at(target), holds) for target in targets_of(node)]
            if isinstance(node, cst.NamedExpr):
                kinds.append(self._made_from(parent, holds))
            return (
                "escape"
                if "escape" in kinds
                else "enter"
                if isinstance(node, cst.WithItem)
                else "use"
            )
        self.gives_out_a_view |= holds
        return "escape"

    def _made_from(self, site: Site, holds: bool) -> Action:
        kind = self._follow(site, holds)
        return kind if kind in ("escape", "enter", "write") else "use"

    def _bound(self, target: Site, holds: bool) -> Action:
        if not isinstance(target.node, cst.Name):
            self.gives_out_a_view |= holds
            return "escape"
        if target not in self._seen:
            self._seen.add(target)
            binder = self.scope.binder(target)
            is_scoped = binder is not None and isinstance(binder.node, cst.CompFor | cst.WithItem)
            is_a_row = (
                binder is not None and isinstance(binder.node, cst.For) and self._release != "del"
            )
            self.views.append(View(target, holds and not is_scoped and not is_a_row))
            self._follow_variable(target, holds and not is_a_row)
        return "use"

    def _member(self, attribute: Site, name: str, holds: bool, is_direct: bool) -> Action:
        call = attribute.parent
        if binder := self.scope.binder(
            attribute
        ):  # a function that is put there is given the object
            value = value_of(binder.node)
            is_data = (
                isinstance(value, cst.BaseNumber | cst.SimpleString)
                or dotted_name(value) in lending.PLAIN_SETTINGS
            )
            return "use" if is_data and name in _OPTIONS and not self._is_a_file else "escape"
        if not (call and isinstance(call.node, cst.Call) and call.node.func is attribute.node):
            if name in lending.LABELS:
                return "label" if is_direct else "use"
            if self._is_a_file and is_direct:
                return "escape"  # a bound method, or the raw file
            return "use" if name in lending.PLAIN_ATTRIBUTES else self._made_from(attribute, False)
        if _has_a_callback(call.node):
            return "escape"
        if name == self._release and is_direct:
            return "release"
        if name in lending.WRITING_METHODS or (name == "flush" and is_direct):
            return "write"
        if name == "copy" and not is_direct:
            return self._made_from(call, False)  # that of a container has the same members
        if name in lending.GIVE_PLAIN_DATA:
            return "read" if name in lending.READING_METHODS else "use"
        if name == "fileno":
            return self._number(call)
        if self._is_a_file or name in lending.DISARMING_METHODS:
            return "escape"
        return self._made_from(call, name in lending.KEEP_THE_FILE)

    def _number(self, site: Site) -> Action:
        """A descriptor can hide in any number or string, so it may only be passed as it is."""
        argument = site.parent
        call = argument.parent if argument else None
        if not argument or not call or not isinstance(argument.node, cst.Arg):
            return "escape"
        callee, keyword = self.scope.callee(call), dotted_name(argument.node.keyword)
        if callee == "os.close" and self._is_a_number:
            return "release"
        is_a_stream = callee.startswith("subprocess.") and keyword in ("stdin", "stdout", "stderr")
        return (
            "use"
            if callee in lending.KEEP_NOTHING and (callee.startswith("os.") or is_a_stream)
            else "escape"
        )

    def _argument(self, argument: Site, is_direct: bool) -> Action:
        call = argument.parent
        if not call or not isinstance(call.node, cst.Call):
            return "escape"
        callee = self.scope.callee(call)
        is_the_stream = is_direct and call.node.args[0] is not argument.node
        if _has_a_callback(call.node) and not is_the_stream and callee not in FILE_READERS:
            return "escape"
        if callee in lending.KEEP_NOTHING or _is_an_assertion(self.scope, call.node):
            keyword = dotted_name(cst.ensure_type(argument.node, cst.Arg).keyword)
            is_the_source = keyword == "fsrc" if keyword else call.node.args[0] is argument.node
            is_the_target = callee == "shutil.copyfileobj" and not is_the_source
            if callee in lending.WRITE_TO_IT or is_the_target:
                return "write"
            return "read" if callee in FILE_READERS else "use"
        if callee in lending.READ_IT_WHOLE and len(call.node.args) > 1:
            return "escape"  # it may be the default, or be given to the key function
        if callee in lending.PASS_IT_ON:
            is_read_whole = self._is_a_file and is_direct and callee in lending.READ_IT_WHOLE
            return "read" if is_read_whole else self._made_from(call, False)
        return "escape"


def _has_a_callback(call: cst.Call) -> bool:
    return any(dotted_name(a.keyword) in _CALLBACKS or a.star == "**" for a in call.args)


def _is_compared_by_identity(site: Site) -> bool:
    node = site.node
    return isinstance(node, cst.Comparison) and all(
        isinstance(part.operator, cst.Is | cst.IsNot) for part in node.comparisons
    )


def _is_an_assertion(scope: Scope, call: cst.Call) -> bool:
    owner = scope.definition.owner if scope.definition else None
    name = dotted_name(call.func).removeprefix("self.")
    return (
        owner is not None
        and name in lending.ASSERTIONS
        and "." in dotted_name(call.func)
        and not scope.index.classes.method(owner, name)
    )


def derived_names(scope: Scope, name: str, *, lazy_only: bool = False) -> set[str]:
    """Name the variables that may be computed from one, or be given it to keep, and itself.

    With `lazy_only`, leave out what a call such as `read_text` or `len` has computed.
    """
    found = [name]
    for current in found:  # it grows
        for mention in scope.mentions(current):
            for around in () if scope.is_binding(mention) else mention.ancestors():
                if isinstance(around.node, cst.IndentedBlock | cst.SimpleStatementLine) or (
                    lazy_only and gives_plain_data(around)
                ):
                    break
                receivers = (
                    [around.node.func.value]
                    if isinstance(around.node, cst.Call)
                    and isinstance(around.node.func, cst.Attribute)
                    else []
                )
                for target in (*targets_of(around.node), *receivers):
                    roots = (n.value for n in variables(around.at(target))[:1])
                    found += [
                        n
                        for n in roots
                        if n not in found
                        and n in scope.facts.bindings
                        and not scope.index.module.imports.get(n)
                    ]
    return set(found)


def gives_plain_data(expression: Site) -> bool:
    """Whether an expression's value is taken to have nothing of the paths and files in it."""
    node = expression.node
    is_eager = isinstance(node, cst.Call) and callee_name(node) in EAGER_CALLS - _KEEP_PATHS
    return is_eager or isinstance(node, cst.Comparison | cst.UnaryOperation)
