"""Fixes that turn an object into its path, or a path string into what the code asks of it."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import Editor, NoFix, require
from tempsafe_lint.fixes.objects import member_of, spellings
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Misuse
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name


def use_as_string(editor: Editor, misuse: Misuse) -> str:
    site, resource = misuse.at.site, paths.named(misuse.value)
    if misuse.at.calls or resource is None:
        raise NoFix
    if isinstance(site.node, cst.BinaryOperation):
        string = site.at(site.node.left)
        start, end = editor.extent(string)
        editor.insert(start, f"{editor.spell('pathlib.Path')}(")
        editor.insert(end, ")")
        editor.describe(changes.Conversion(resource, string, misuse.at, misuse.value))
        return "wrap it in `Path`"
    require(misuse.attempt == "name" and isinstance(site.node, cst.Attribute))
    string = site.at(cst.ensure_type(site.node, cst.Attribute).value)
    require(_has_one_value(editor, string))
    editor.replace(site, editor.source(string))
    editor.describe(changes.Conversion(resource, string, misuse.at, misuse.value))
    return "drop `.name`"


def add_name(editor: Editor, misuse: Misuse, resource: Resource) -> str:
    site = misuse.at.site
    require(not misuse.at.calls and resource.kind != "TemporaryFile")
    names = spellings(misuse.at, resource, 0)
    found = [site.at(n) for n in site.find(cst.Name, cst.Attribute) if dotted_name(n) in names]
    found = [mention for mention in found if not member_of(mention)]
    require(len(found) == 1 and _has_one_value(editor, found[0]))
    editor.insert(found[0].range[1], ".name")
    editor.describe(changes.NewDeletion(resource.path))
    editor.describe(changes.Conversion(resource, found[0], misuse.at, misuse.value))
    return "use its `.name`"


def _has_one_value(editor: Editor, mention: Site) -> bool:
    """Whether one call gives a variable its value. Else the edit would break the other routes."""
    name, owner = dotted_name(mention.node), editor.function.owner if editor.function else None
    if "." in name and owner:
        return len(editor.index.classes.stored_values(owner, name.rpartition(".")[2])) == 1
    value = editor.scope.sole_value(mention)
    return value is not None and isinstance(value.node, cst.Call)
