"""Fixes that flush or rewind a file object."""

from __future__ import annotations

from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.domain.events import Moment, Trace, Transfer
from tempsafe_lint.flow.domain.values import Resource, Wrapper
from tempsafe_lint.source.fragment import Site


def _last_write(trace: Trace, resource: Resource, before: Moment) -> Moment:
    writes = [
        transfer.at
        for transfer in trace.transfers
        if transfer.resource is resource and transfer.action != "read"
        if transfer.at.step < before.step
    ]
    require(writes)
    return writes[-1]


def _is_wrapped(moment: Moment) -> bool:
    """Whether a text wrapper, with a buffer of its own, is in use."""
    values = moment.state.tracked.values()
    return any(isinstance(value, Wrapper) and value.role == "file" for value in values)


def flush(editor: Editor, trace: Trace, resource: Resource, use: Moment) -> str:
    """Flush after the last write, where the file is surely open."""
    write = _last_write(trace, resource, use)
    require(not _is_wrapped(write))
    site, name = usage.nearest_spelling(write, resource)
    statement = statement_of(site)
    others = [resource.created, use, *trace.closed.get(resource, ())]
    fences = [place for moment in others for place in (moment.site, *moment.calls)]
    fences = [place for place in fences if place.fragment is site.fragment and place != site]
    require(isinstance(statement.node, cst.BaseSmallStatement))
    while (owner := Block(editor, statement).owner) and not isinstance(owner.node, cst.FunctionDef):
        outer = statement_of(owner)
        is_guarded = isinstance(outer.node, cst.If) and name in outer.at(outer.node.test).text
        if (
            is_guarded
            or any(map(outer.contains, fences))
            or not usage.is_always_bound(editor, outer, name)
        ):
            break
        statement = outer
    require(not isinstance(statement.node, cst.Return))
    block = Block(editor, statement)
    block.insert_after(block.index, f"{name}.flush()")
    return "flush it after writing"


def rewind(editor: Editor, trace: Trace, read: Transfer) -> str:
    """Rewind before the read, or before the loop that it is in."""
    resource = read.resource
    same_place = [
        t for t in trace.transfers if t.resource is resource and t.at.site == read.at.site
    ]
    first_turn = [t for t in same_place if t.at.context.turn == read.at.context.turn]
    statuses = (t.at.state.statuses.get(resource) for t in first_turn)
    require(all(status and not status.sought for status in statuses))
    require(not _is_wrapped(read.at))
    site, name = usage.nearest_spelling(read.at, resource)
    write = _last_write(trace, resource, read.at)
    writes = [place for place in (write.site, *write.calls) if place.fragment is site.fragment]
    statement = statement_of(site)
    require(_comes_first(site, statement, name))
    for loop in _loops_around(statement):
        require(not any(map(loop.contains, writes)) or loop.contains(resource.created.site))
        if not loop.contains(resource.created.site):
            require(usage.is_always_bound(editor, loop, name))
            statement = loop
    block = Block(editor, statement)
    block.insert_before(block.index, f"{name}.seek(0)")
    return "rewind it first"


def _comes_first(read: Site, statement: Site, name: str) -> bool:
    """Whether a statement does nothing with the file before it reads, or instead of that."""
    mentions = list(usage.mentions(read, name))
    earlier = (m for m in mentions if statement.range[0] <= m.range[0] < read.range[0])
    if any(usage.method_of(mention) not in ("name", "") for mention in earlier):
        return False
    is_last = mentions[-1].range[0] < read.range[1]  # then it may as well be skipped
    for around in takewhile(lambda site: site != statement, read.ancestors()):
        node = around.node
        if isinstance(node, cst.If | cst.Lambda):  # an `elif`
            return False
        if isinstance(node, cst.IfExp | cst.BooleanOperation) and not is_last:
            first = node.test if isinstance(node, cst.IfExp) else node.left
            if not around.at(first).contains(read):
                return False
    return True


def _loops_around(site: Site) -> list[Site]:
    return [found for found in site.ancestors() if isinstance(found.node, cst.For | cst.While)]
