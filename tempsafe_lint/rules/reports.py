"""What a rule gives back, and the phrases that rules share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import libcst as cst

from tempsafe_lint.fixes.editor import Editor
from tempsafe_lint.flow.domain.events import Moment
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import suppresses
from tempsafe_lint.source.fragment import Lifted, Site
from tempsafe_lint.source.syntax import dotted_name, exception_names

_LONGEST_QUOTE = 60


class Report(NamedTuple):
    site: Site
    message: str
    consequence: str
    help: str
    notes: Sequence[tuple[Site, str]] = ()
    fix: Callable[[Editor], str] | None = None
    """Makes the edits, describes them to the editor and names them, or raises `NoFix`."""
    cause: Hashable = None
    """Reports with the same code and cause are one finding. The default is the site."""
    about: Sequence[Hashable] = ()
    """The causes for which another rule's finding may win over this one."""
    is_a_fallback: bool = False
    """Whether it gives way to another report of its own rule that is about its cause."""
    severity: str = ""
    """Where it is not the rule's usual one."""


def identity(resource: Resource) -> Hashable:
    """Identify a resource across traces, by the calls that make it."""
    site = resource.site
    return site.fragment.path, site.range, site.actual.range if isinstance(site, Lifted) else None


def quote(site: Site) -> str:
    text = " ".join(site.text.split())
    return f"`{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + '...'}`"


def called(call: Site, otherwise: str, part: int = -1) -> str:
    """Name the result of a call by the variable that it is given to."""
    node = call.parent.node if call.parent else None
    target: cst.CSTNode | None = None
    if isinstance(node, cst.WithItem) and node.asname:
        target = node.asname.name
    elif isinstance(node, cst.Assign | cst.AnnAssign):
        target = node.targets[0].target if isinstance(node, cst.Assign) else node.target
    if isinstance(target, cst.Tuple) and target.elements and "mkstemp" in call.text:
        target = target.elements[part].value
    name = dotted_name(target)
    return f"`{name}`" if name.strip("_") else otherwise


def temp_thing(resource: Resource, call: Site | None = None) -> str:
    kind = "directory" if resource.is_directory else "file"
    return called(call or resource.created.site, f"the temp {kind}")


def removal_note(site: Site) -> tuple[Site, str]:
    parent = site.parent
    is_block = parent is not None and isinstance(parent.node, cst.WithItem)
    return site, "removed when this block ends" if is_block else "removed here"


def is_ordinary(moment: Moment, *, strict: bool) -> bool:
    """Whether a moment lies on a path that needs no exception but those that are written."""
    return (strict or not moment.state.exceptional) and not moment.context.expects_error


def is_forgiven(at: Moment, made: Resource | None, index: ModuleIndex) -> bool:
    """Whether a handler is there for this step. One round the file's whole life is for the job."""
    if not at.context.forgiving or not made or not made.created.context.forgiving:
        return at.context.forgiving
    depth = at.shared_depth(made.created)
    start = made.created.seen_from(depth)
    guards = (
        around
        for site in (*at.calls[depth:], at.site)
        for around in site.ancestors()
        if isinstance(around.node, cst.Try) or suppresses(index, around)
    )
    return any(g.fragment is not start.fragment or not g.contains(start) for g in guards)


def expects_the_refusal(at: Moment) -> bool:
    """Whether the rename, or a call that leads to it, has an `except FileExistsError`."""
    return any(
        "FileExistsError" in exception_names(handler)
        for site in (*at.calls, at.site)
        for around in site.ancestors()
        if isinstance(around.node, cst.Try) and around.at(around.node.body).contains(site)
        for handler in around.node.handlers
    )
