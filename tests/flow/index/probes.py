"""Look at an index from outside: what it has parsed, and what it does with `everything`."""

from tempsafe_lint.flow.driver import entries
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.triggers import Triggers
from tests.flow.harness import module_text


def parsed(index):
    """List the stretches of text that have been parsed so far."""
    return [index.module.text[start:end].strip() for start, end in index.module._fragments]


def index_of_everything(snippet):
    module = Module(module_text(snippet))
    return entries.index_of(module, Settings(), Triggers(module, Settings()), everything=True)


def names(definitions):
    return [found.dotted_name if found else "<module>" for found in definitions]
