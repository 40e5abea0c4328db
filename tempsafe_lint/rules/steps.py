"""The assignments by which a temp path has come to a place where it is used."""

from __future__ import annotations

from tempsafe_lint.flow.domain.events import Use
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.reach import derived_names
from tempsafe_lint.flow.index.scopes import binding_of, scope_of
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import names_in

_MOST_STEPS = 4


def steps_to(use: Use, resource: Resource, index: ModuleIndex) -> list[tuple[Site, str]]:
    """Go back from a use, through the last assignment of each variable, to the temp object."""
    place, steps = use.argument, list[tuple[Site, str]]()
    if index.is_foreign(place):
        return steps
    scope = scope_of(index, place)
    while len(steps) < _MOST_STEPS:
        said = names_in(place)
        earlier = [b for name in said for b in scope.bindings(name) if b.range[1] <= place.range[0]]
        for binding in sorted(earlier, key=lambda found: found.range, reverse=True):
            binder = scope.binder(binding)
            value = value_of(binder.node) if binder else None
            if value and _comes_from(binding.at(value), resource, index):
                break
        else:
            break
        place = binding.at(value)
        if place.contains(resource.site):
            break
        steps.append((binding, f"`{binding.text}` is made from it here"))
    return steps[::-1]


def _comes_from(value: Site, resource: Resource, index: ModuleIndex) -> bool:
    if value.contains(resource.site):
        return True
    made = binding_of(resource.site) if resource.site.fragment is value.fragment else None
    return bool(made and derived_names(scope_of(index, value), made.text) & names_in(value))
