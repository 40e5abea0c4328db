"""Where a function uses a variable, and so how long what it holds must live."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import libcst as cst

from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.flow.domain.events import Moment
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.values import Handle, Instance, Resource, Value
from tempsafe_lint.library.calls import EAGER_ATTRIBUTES, EAGER_CALLS
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name, names_in, variables

_NPZ = re.compile(r"savez|\.npz")
_LOOPS = (cst.For, cst.While)
_SUITES = (cst.IndentedBlock, cst.SimpleStatementSuite)


def assigned_name(call: Site) -> str:
    """Give the variable of a statement `name = call`."""
    statement = statement_of(call).node
    if isinstance(statement, cst.Assign) and statement.value is call.node:
        target = statement.targets[0].target
        if len(statement.targets) == 1 and isinstance(target, cst.Name):
            return target.value
    if (
        isinstance(statement, cst.AnnAssign)
        and statement.value is call.node
        and isinstance(statement.target, cst.Name)
    ):
        return statement.target.value
    raise NoFix


def with_item(call: Site) -> Site | None:
    parent = call.parent
    return parent if parent and isinstance(parent.node, cst.WithItem) else None


def spellings(moment: Moment, resource: Resource, depth: int, *, direct: bool = True) -> list[str]:
    """List the variables, and attributes of variables, that hold a resource in one frame."""

    def holds(value: Value) -> bool:
        parts = [value] if direct else value.walk()
        return any(
            isinstance(part, Handle) and part.resource is resource and part.form != "fileno"
            for part in parts
        )

    tracked = moment.state.tracked
    found = []
    for (frame, name), value in tracked.items():
        if (
            isinstance(frame, Frame)
            and frame.calls == moment.calls[:depth]
            and isinstance(name, str)
        ):
            if holds(value):
                found.append(name)
            elif isinstance(value, Instance):
                held = [key[1] for key, v in tracked.items() if key[0] is value and holds(v)]
                found += [f"{name}.{attribute}" for attribute in held if "<" not in str(attribute)]
    return found


def nearest_spelling(moment: Moment, resource: Resource) -> tuple[Site, str]:
    """Find the outermost running function that has a name for a resource, and where it is."""
    for depth in range(len(resource.created.calls) if _made_here(moment, resource) else 0, 9):
        if depth <= len(moment.calls) and (found := spellings(moment, resource, depth)):
            return moment.seen_from(depth), found[0]
    raise NoFix


def _made_here(moment: Moment, resource: Resource) -> bool:
    made_in = resource.created.calls
    return moment.calls[: len(made_in)] == made_in


def scope_of(site: Site) -> list[Site]:
    function = site.enclosing(cst.FunctionDef)
    return [function] if function else [site.at(node) for node in site.fragment.body]


def mentions(site: Site, spelling: str) -> Iterator[Site]:
    """Yield the places in the function around `site` that spell a name or a dotted name."""
    root, *attributes = spelling.split(".")
    for scope in scope_of(site):
        for name in variables(scope):
            found: Site | None = site.at(name) if name.value == root else None
            for attribute in attributes:
                parent = found.parent if found else None
                is_it = parent and dotted_name(parent.node).endswith(f".{attribute}")
                found = parent if is_it else None
            if found:
                yield found


def is_store(mention: Site) -> bool:
    for ancestor in mention.ancestors():
        node = ancestor.node
        if isinstance(node, cst.AssignTarget | cst.AsName):
            return True
        if isinstance(node, cst.For | cst.CompFor | cst.AnnAssign):
            return ancestor.at(node.target).contains(mention)
        if not isinstance(node, cst.Element | cst.Tuple | cst.List):
            return False
    return False


def stores_of(site: Site, spelling: str) -> list[Site]:
    """List the places in the function around `site` that bind a name or a dotted name."""
    return [mention for mention in mentions(site, spelling) if is_store(mention)]


def method_of(mention: Site) -> str:
    parent = mention.parent
    return parent.node.attr.value if parent and isinstance(parent.node, cst.Attribute) else ""


def reads_after(editor: Editor, site: Site, spelling: str, start: int, end: int) -> list[Site]:
    """Find what may read the value that a variable has from `start` to `end`, after that."""
    found = list(mentions(site, spelling))
    loops = [loop for loop in site.ancestors() if isinstance(loop.node, _LOOPS)]
    repeats_from = loops[-1].range[0] if loops else start
    stores = [mention for mention in found if is_store(mention)]
    function = site.enclosing(cst.FunctionDef)
    late = []
    for mention in found:
        offset = mention.range[0]
        if mention in stores or start <= offset < end:
            continue
        is_captured = mention.enclosing(cst.FunctionDef, cst.Lambda) != function
        earliest = end if offset >= end else repeats_from
        if (offset >= repeats_from or is_captured) and (
            is_captured or not any(_precedes(store, mention, earliest) for store in stores)
        ):
            late.append(mention)
    if not function:  # the rest of the module is in other pieces
        root, fragment = spelling.partition(".")[0], site.fragment
        require(
            all(fragment.start <= offset < fragment.end for offset in editor.module.mentions(root))
        )
    elif any(spelling in names_in(site.at(d)) for d in function.find(cst.Global, cst.Nonlocal)):
        raise NoFix
    return late


def _precedes(store: Site, read: Site, earliest: int) -> bool:
    """Whether an assignment after `earliest` is always made before a read."""
    statement = statement_of(store)
    suite = statement.enclosing(*_SUITES)
    if isinstance(statement.node, cst.For):
        suite = statement
    is_after = read.range[0] > (store if statement.contains(read) else statement).range[1]
    is_own_value = isinstance(statement.node, cst.Assign) and statement.contains(read)
    in_reach = not suite or suite.contains(read)
    return store.range[0] >= earliest and is_after and in_reach and not is_own_value


def dependents(statements: Collection[Site], name: str, *, lazy_only: bool) -> set[str]:
    """Name the variables that these statements may derive from one, itself included."""
    found = {name}
    kinds = (
        cst.Assign,
        cst.AnnAssign,
        cst.AugAssign,
        cst.NamedExpr,
        cst.For,
        cst.WithItem,
        cst.Expr,
        cst.FunctionDef,
    )
    for statement in statements:
        for node in statement.find(*kinds):
            if isinstance(node, cst.FunctionDef):
                captures = statement.at(node).enclosing(cst.FunctionDef) and found & names_in(
                    statement.at(node)
                )
                found.update([node.name.value] if captures else [])
                continue
            targets, value = _binding(node)
            if value is not None and depends(statement.at(value), found, lazy_only=lazy_only):
                found.update(n for target in targets for n in names_in(statement.at(target)))
    return found - _modules(statements)


def _modules(statements: Collection[Site]) -> set[str]:
    """Name what these statements use but their function does not bind, such as modules."""
    bound: set[str] = set()
    used: set[str] = set()
    for scope in scope_of(next(iter(statements))) if statements else ():
        bound.update(parameter.name.value for parameter in scope.find(cst.Param))
        bound.update(function.name.value for function in scope.find(cst.FunctionDef))
        for name in variables(scope):
            (bound if is_store(scope.at(name)) else used).add(name.value)
    return used - bound


def _binding(node: cst.CSTNode) -> tuple[list[cst.CSTNode], cst.CSTNode | None]:
    if isinstance(node, cst.Assign):
        return [target.target for target in node.targets], node.value
    if isinstance(node, cst.For):
        return [node.target], node.iter
    if isinstance(node, cst.WithItem):
        return [node.asname.name] if node.asname else [], node.item
    if isinstance(node, cst.Expr):
        call = node.value
        if isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute) and call.args:
            is_own_method = dotted_name(call.func.value) == "self"
            if not is_own_method and call.func.attr.value not in EAGER_CALLS:
                return [call.func.value], call  # the object may keep its arguments
        return [], None
    assert isinstance(node, cst.AnnAssign | cst.AugAssign | cst.NamedExpr)
    return [node.target], node.value


def depends(value: Site, names: Collection[str], *, lazy_only: bool) -> bool:
    """Whether an expression uses these names. With `lazy_only`, in a way that may keep them."""
    for name in variables(value):
        if name.value in names and not (lazy_only and _is_consumed(value.at(name), value)):
            return True
    return False


def _is_consumed(mention: Site, value: Site) -> bool:
    is_consumed = False
    for ancestor in mention.ancestors():
        if not value.contains(ancestor):
            break
        node = ancestor.node
        if isinstance(node, cst.GeneratorExp | cst.Lambda):
            is_consumed = False
        elif isinstance(node, cst.Comparison | cst.FormattedString | cst.UnaryOperation):
            is_consumed = True
        elif isinstance(node, cst.IfExp):
            is_consumed |= ancestor.at(node.test).contains(mention)
        elif isinstance(node, cst.Attribute):
            is_consumed |= node.attr.value in EAGER_ATTRIBUTES
        elif isinstance(node, cst.Call):
            last = node.func.attr if isinstance(node.func, cst.Attribute) else node.func
            is_an_archive = dotted_name(last) == "load" and _NPZ.search(value.fragment.text)
            is_consumed |= dotted_name(last) in EAGER_CALLS and not is_an_archive
    return is_consumed


def is_passed(statements: Collection[Site], name: str) -> bool:
    """Whether a variable itself is given to a call, which may keep it."""
    return any(dotted_name(given.value) == name for s in statements for given in s.find(cst.Arg))


def last_use(block: Block, names: Collection[str], limit: int) -> int:
    """Give the last statement, from the block's own up to `limit`, that mentions a name."""
    later = range(block.index, limit + 1)
    return max((i for i in later if names_in(block.statements[i]) & {*names}), default=block.index)


def outlives(block: Block, names: Collection[str], last: int) -> bool:
    """Whether any of these variables is read after a stretch of the block."""
    start, end = block.extent(block.index, last)
    site = block.statements[block.index]
    return any(
        reads_after(block.editor, site, name, start, end)
        or _is_carried_over(site, name, start, end)
        for name in names
    )


def _is_carried_over(site: Site, name: str, start: int, end: int) -> bool:
    """Whether the next turn of a loop reads a variable, such as `previous`, before it sets it."""
    inside = [found for found in mentions(site, name) if start <= found.range[0] < end]
    is_read_first = inside and not is_store(inside[0]) and any(map(is_store, inside))
    return bool(is_read_first and site.enclosing(*_LOOPS))


def escapes(statements: Collection[Site], names: set[str]) -> bool:
    """Whether something that may need the open file is returned. If it surely does, no fix."""
    returned = [s.at(node.value) for s in statements for node in s.find(cst.Return) if node.value]
    needy = [value for value in returned if depends(value, names, lazy_only=True)]
    require(not any(isinstance(value.node, cst.GeneratorExp | cst.Lambda) for value in needy))
    return "self" in names or bool(needy)


def is_deferred(mention: Site, home: Site) -> bool:
    """Whether a name is read only when a function or a generator, made after `home`, is run."""
    kinds = (cst.FunctionDef, cst.Lambda, cst.GeneratorExp)
    return mention.enclosing(*kinds) != home.enclosing(*kinds)


def is_always_bound(editor: Editor, statement: Site, name: str) -> bool:
    """Whether a variable has its one value, and never None, wherever a statement is reached."""
    stores = stores_of(statement, name)
    if len(stores) != 1:
        return not stores
    binding = statement_of(stores[0])
    if isinstance(binding.node, cst.With):
        return binding.contains(statement)
    is_plain = isinstance(getattr(binding.node, "value", None), cst.Call)
    return is_plain and Block(editor, binding).find(statement) is not None


def ends_its_function(block: Block) -> bool:
    """Whether no call can be made between the end of a block and that of its variables."""
    owner = block.owner
    while owner and not isinstance(owner.node, cst.FunctionDef):
        statement = statement_of(owner)
        outer = Block(block.editor, statement)
        if isinstance(statement.node, _LOOPS) and statement == owner:
            rest = outer.statements[outer.index + 1 :]
        else:
            final = getattr(statement.node, "finalbody", None)
            rest = outer.statements[outer.index + 1 :] + ([statement.at(final)] if final else [])
        if any(later.find(cst.Call, cst.Yield) for later in rest):
            return False
        owner = outer.owner
    return owner is not None or block.statements[0].fragment.end >= len(block.editor.text.rstrip())
