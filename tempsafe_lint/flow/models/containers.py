"""Lists, tuples and dictionaries. They are immutable here: a change rebinds the variable."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import libcst as cst

from tempsafe_lint.flow.core import files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.bounds import DEEPEST_CONTAINER, MOST_ITEMS, MOST_TURNS, Bound
from tempsafe_lint.flow.domain.values import (
    NONE,
    Const,
    Function,
    Handle,
    Items,
    Symbol,
    Text,
    Value,
    either,
    literal,
    options_of,
)
from tempsafe_lint.source.fragment import Site


def listing(values: Sequence[Value], *, complete: bool = True, is_tuple: bool = False) -> Items:
    kept = list(map(_shallow, values))
    if len(kept) > MOST_ITEMS:
        kept = kept[:2] + [value for value in kept[2:] if value.tracked]
    complete &= len(kept) == len(values)
    return Items("tuple" if is_tuple else "list", tuple(kept), complete=complete)


def _shallow(value: Value) -> Value:
    """Bound the nesting of containers, and keep the tracked values in those that are too deep."""
    if _depth(value) < DEEPEST_CONTAINER:
        return value
    leaves = [part for part in value.walk() if isinstance(part, (Text, Handle))]
    return Items("list", tuple(dict.fromkeys(leaves)), complete=False)


def _depth(value: Value) -> int:
    return 1 + max(map(_depth, value.parts), default=0) if isinstance(value, Items) else 0


def as_items(value: Value) -> Items:
    """See any value as a container. What is not known makes it incomplete."""
    if isinstance(value, Items):
        return value
    known = [option for option in options_of(value) if isinstance(option, Items)]
    longest = max(known, key=lambda items: len(items.values), default=Items("list"))
    return replace(longest, complete=False)


def concatenate(left: Value, right: Value) -> Items:
    first, second = as_items(left), as_items(right)
    return listing(first.values + second.values, complete=first.complete and second.complete)


def with_item(owner: Value, key: Value, value: Value) -> Items:
    items = as_items(owner)
    if items.kind != "dict":
        return listing((*items.values, value), complete=False)
    entries = {**dict(zip(items.keys, items.values, strict=True)), key: _shallow(value)}
    if len(entries) > MOST_ITEMS and not value.tracked:
        return replace(items, complete=False)
    complete = items.complete and isinstance(key, Const)
    return Items("dict", tuple(entries.values()), tuple(entries), complete)


def without(items: Items, key: Value) -> Items:
    """Take a key out of a dictionary. Any other container stays as it is."""
    if key not in items.keys:
        return items
    kept = {k: value for k, value in zip(items.keys, items.values, strict=True) if k != key}
    return Items("dict", tuple(kept.values()), tuple(kept), items.complete)


def merged(owner: Value, other: Value) -> Items:
    items, added = as_items(owner), as_items(other)
    for key, value in zip(added.keys, added.values, strict=False):
        items = with_item(items, key, value)
    return replace(items, complete=items.complete and added.complete)


def any_of(m: Machine, values: Sequence[Value], site: Site) -> Value:
    if tracked := [value for value in values if value.tracked]:
        lifetimes.escape(m, Items("list", tuple(tracked[1:])))
        return tracked[0]
    return m.here(site.node, Symbol)


def item(m: Machine, items: Items, index: Value, site: Site) -> Value:
    if items.kind == "dict":
        if index in items.keys:
            return items.values[items.keys.index(index)]
        if isinstance(index, Const) and all(isinstance(key, Const) for key in items.keys):
            return m.here(site.node, lambda: Symbol(str(index.value)))
    elif isinstance(index, Const) and isinstance(index.value, slice):
        return listing(items.values[index.value]) if items.complete else items
    elif (
        isinstance(index, Const)
        and isinstance(index.value, int)
        and items.complete
        and -len(items.values) <= index.value < len(items.values)
    ):
        return items.values[index.value]
    elif index == Const(0) and items.values and literal(items.values[0]) is not None:
        return m.here(site.node, Symbol)  # the program, of a command whose start is not known
    return any_of(m, items.values, site)


def unpack(m: Machine, value: Value, target: cst.Tuple | cst.List) -> list[Value]:
    elements = target.elements
    starred = any(isinstance(element, cst.StarredElement) for element in elements)
    if (
        isinstance(value, Items)
        and value.complete
        and value.kind != "dict"
        and len(value.values) == len(elements)
        and not starred
    ):
        return list(value.values)
    if value.tracked:
        lifetimes.may_release(m, value, m.site(target))
    return [symbols.derived(m, value, "", Const(position)) for position in range(len(elements))]


def turns(m: Machine, iterable: Value, site: Site) -> tuple[Sequence[Value], bool]:
    """List the values that a loop is run with, and say whether it surely has such turns."""
    if files.file_in(iterable):
        files.transfer(m, iterable, "read", site)
    files.touch(m, iterable, "__iter__", site)
    if not isinstance(iterable, Items):
        if iterable.tracked:
            row = iterable.resource.holder if isinstance(iterable, Handle) else None
            whole = iterable if row and row.release == "del" else None  # its items hold the files
            return [m.here(site.node, lambda: Symbol(base=whole))], False
        return [symbols.derived(m, iterable, "", (site.node, m.context.turn))], False
    values = iterable.keys if iterable.kind == "dict" else iterable.values
    if tracked := [value for value in values if value.tracked]:
        if len(tracked) > MOST_ITEMS:
            m.cut_short(Bound.ITEMS)
        callbacks = [value for value in values if isinstance(value, Function) and not value.tracked]
        return [value for value in values if value in (*tracked, *callbacks)][:MOST_ITEMS], True
    if iterable.complete and 0 < len(values) <= MOST_TURNS and len(m.context.turn) < 2:
        return values, True
    if iterable.complete and values:
        return [either(values)], True
    return [m.here(site.node, Symbol)], False


def call_method(m: Machine, items: Items, name: str, call: Arguments) -> Value:
    receiver, first = call.receiver_site, call.get(0) or NONE
    if name in ("append", "add", "insert", "appendleft") and call.values:
        grown = listing((*items.values, call.values[-1]), complete=items.complete)
        m.write_back(receiver, grown if name == "append" else as_unordered(grown), call.values[-1])
    elif name == "extend" or (name == "update" and items.kind != "dict"):
        m.write_back(receiver, concatenate(items, first), first)
    elif name == "update":
        added = merged(keywords(call), first) if call.positional else keywords(call)
        m.write_back(receiver, merged(items, added), added)
    elif name in ("get", "pop", "setdefault", "popleft", "popitem", "remove", "clear"):
        if name != "get":
            lifetimes.may_release(m, Items("tuple", (items, *call.values)), call.site)
        if name == "pop" and first in items.keys:
            m.write_back(receiver, without(items, first), NONE)
        return item(m, items, first, call.site)
    elif name == "copy":
        return items
    elif name in ("keys", "values"):
        return listing(items.keys if name == "keys" else items.values, complete=items.complete)
    elif name == "items":
        pairs = [Items("tuple", pair) for pair in zip(items.keys, items.values, strict=False)]
        return listing(pairs, complete=items.complete)
    else:
        return m.here(call.site.node, lambda: Symbol(name))
    return NONE


def as_unordered(items: Items) -> Items:
    return replace(items, complete=False)


def keywords(call: Arguments) -> Items:
    """Model `dict(a=1, **rest)`."""
    items = Items("dict", complete=not call.open_ended)
    for argument in call.given:
        if argument.keyword.isidentifier():
            items = with_item(items, Const(argument.keyword), argument.value)
    return items


def grow_unknown_list(m: Machine, added: Value, call: Arguments) -> None:
    """Take a variable to be a list once a temp path is appended to it, and keep that path."""
    if any(paths.temp_names(added)) and isinstance(call.receiver_site.node, cst.Name):
        values = added.values if isinstance(added, Items) else (added,)
        m.write_back(call.receiver_site, listing(values, complete=False), added)
