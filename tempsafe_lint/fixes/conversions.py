"""Fixes that turn an object into its path, or a path string into what the code asks of it."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes import usage
from tempsafe_lint.fixes.blocks import statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.flow.domain.events import Misuse
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name


def use_as_string(editor: Editor, misuse: Misuse) -> str:
    site = misuse.at.site
    require(not misuse.at.calls)
    if isinstance(site.node, cst.BinaryOperation):
        start, end = editor.extent(site.at(site.node.left))
        editor.insert(start, f"{editor.spell('pathlib.Path')}(")
        editor.insert(end, ")")
        return "wrap it in `Path`"
    require(misuse.attempt == "name" and isinstance(site.node, cst.Attribute))
    owner = site.at(cst.ensure_type(site.node, cst.Attribute).value)
    require(_has_one_value(editor, owner))
    editor.replace(site, editor.source(owner))
    return "drop `.name`"


def add_name(editor: Editor, misuse: Misuse, resource: Resource) -> str:
    site = misuse.at.site
    require(not misuse.at.calls and resource.kind != "TemporaryFile")
    names = usage.spellings(misuse.at, resource, 0)
    found = [site.at(n) for n in site.find(cst.Name, cst.Attribute) if dotted_name(n) in names]
    found = [mention for mention in found if not usage.method_of(mention)]
    require(len(found) == 1 and _has_one_value(editor, found[0]))
    editor.insert(found[0].range[1], ".name")
    return "use its `.name`"


def _has_one_value(editor: Editor, mention: Site) -> bool:
    """Whether no other path can have put an object of another type in a variable."""
    name, scope = dotted_name(mention.node), editor.scope
    stores = len(usage.stores_of(mention, name))
    if "." in name and scope and scope.owner:
        storers = set(editor.index.classes.storers(scope.owner, name.rpartition(".")[2]))
        return stores <= 1 and len(storers) == 1
    function = mention.enclosing(cst.FunctionDef)
    listed = {given.name.value for given in function.find(cst.Param)} if function else ()
    return name not in listed and (stores == 1 or _is_bound_just_above(mention, name))


def _is_bound_just_above(mention: Site, name: str) -> bool:
    stores = usage.stores_of(mention, name)
    earlier = [store for store in stores if store.range[0] < mention.range[0]]
    header = statement_of(earlier[-1]) if earlier else None
    return bool(header and isinstance(header.node, cst.With) and header.contains(mention))
