"""Fixes that flush or rewind a file object."""

from __future__ import annotations

from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.fixes.objects import member_of, nearest_spelling
from tempsafe_lint.flow.domain.events import Moment, Trace, Transfer
from tempsafe_lint.flow.domain.values import Resource, Wrapper
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site


def _is_wrapped(moment: Moment) -> bool:
    """Whether a text wrapper, with a buffer of its own, is in use."""
    values = moment.state.tracked.values()
    return any(isinstance(value, Wrapper) and value.role == "file" for value in values)


def _writes(trace: Trace, resource: Resource, before: Moment) -> list[Moment]:
    own = (t for t in trace.transfers if t.resource is resource and t.action != "read")
    writes = [transfer.at for transfer in own if transfer.at.step < before.step]
    require(writes and not _is_wrapped(writes[-1]))
    return writes


def flush(editor: Editor, trace: Trace, resource: Resource, use: Moment) -> str:
    """Flush after the last write, outside the loops and branches that have only writes."""
    site, name = nearest_spelling(_writes(trace, resource, use)[-1], resource)
    editor.move_to(site)
    statement = statement_of(site)
    require(isinstance(statement.node, cst.BaseSmallStatement))
    others = [resource.created, use, *trace.closed.get(resource, ())]
    places = (place for moment in others for place in (moment.site, *moment.calls))
    fences = [place for place in places if place.fragment is site.fragment and place != site]
    while (owner := Block(editor, statement).owner) and owner != editor.scope.root:
        outer = statement_of(owner)
        if any(map(outer.contains, fences)) or not _is_bound_before(editor, name, outer):
            break
        statement = outer
    require(not isinstance(statement.node, cst.Return))
    block = Block(editor, statement)
    block.insert_after(block.index, f"{name}.flush()")
    editor.describe(changes.AddedCall("flush", resource, name, statement, before=False))
    return "flush it after writing"


def _is_bound_before(editor: Editor, name: str, statement: Site) -> bool:
    """Whether a variable has the result of one call wherever a statement is reached."""
    binding = editor.scope.binding_at(name, statement)
    binder = Scope.binder(binding) if binding else None
    return binder is not None and isinstance(value_of(binder.node), cst.Call)


def rewind(editor: Editor, trace: Trace, read: Transfer) -> str:
    """Rewind before the read, or before the loop that it is in."""
    resource = read.resource
    same = (t for t in trace.transfers if t.resource is resource and t.at.site == read.at.site)
    statuses = (
        t.at.state.statuses.get(resource) for t in same if t.at.context.turn == read.at.context.turn
    )
    require(all(status and not status.sought for status in statuses))
    require(not _is_wrapped(read.at))
    write = _writes(trace, resource, read.at)[-1]
    site, name = nearest_spelling(read.at, resource)
    editor.move_to(site)
    writes = [place for place in (write.site, *write.calls) if place.fragment is site.fragment]
    statement = statement_of(site)
    require(_comes_first(editor, site, statement, name))
    for loop in (
        found for found in statement.ancestors() if isinstance(found.node, cst.For | cst.While)
    ):
        if not loop.contains(resource.created.site):
            require(not any(map(loop.contains, writes)) and _is_bound_before(editor, name, loop))
            statement = loop
    block = Block(editor, statement)
    block.insert_before(block.index, f"{name}.seek(0)")
    editor.describe(changes.AddedCall("seek", resource, name, statement))
    return "rewind it first"


def _comes_first(editor: Editor, read: Site, statement: Site, name: str) -> bool:
    """Whether a statement does nothing with the file before it reads, or instead of that."""
    mentions = editor.scope.mentions(name)
    earlier = (m for m in mentions if statement.range[0] <= m.range[0] < read.range[0])
    if any(member_of(mention) not in ("name", "") for mention in earlier):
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
