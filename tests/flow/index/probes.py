"""Look at an index from outside: what it has parsed, and what it does with `everything`."""

from textwrap import indent

from tempsafe_lint.flow.driver import entries
from tempsafe_lint.flow.index.scopes import scope_of
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.triggers import Triggers
from tests.flow.harness import definition, index_of, module_text


def parsed(index):
    """List the stretches of text that have been parsed so far."""
    return [index.module.text[start:end].strip() for start, end in index.module._fragments]


def index_of_everything(snippet):
    module = Module(module_text(snippet))
    return entries.index_of(module, Settings(), Triggers(module, Settings()), everything=True)


def names(definitions):
    return [found.dotted_name if found else "<module>" for found in definitions]


def scope_of_f(body, above=""):
    index = index_of(f"{above}\ndef f():\n{indent(body, '    ')}\n")
    function = index.site_of(definition(index, "f"))
    return scope_of(index, function.at(function.node.body))
