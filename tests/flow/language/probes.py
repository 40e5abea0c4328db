"""Run the body of `f(o, g)`, whose arguments are not known, and spell out what came of it."""

from textwrap import dedent, indent

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.flow.domain import values
from tempsafe_lint.flow.driver import entries
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.syntax import dotted_name
from tempsafe_lint.source.triggers import Triggers
from tests.flow.harness import assert_findings, definition, module_text

FAIL = "def fail():\n    raise ValueError\n"
"""A local function that always raises."""


def cases(names, table):
    """Parametrize a test with a table whose keys name the cases."""
    return pytest.mark.parametrize(names, table.values(), ids=list(table))


def function(body, helpers=""):
    return f"{dedent(helpers)}\ndef f(o, g):\n{indent(dedent(body), '    ')}\n"


def run(source, entry="f", *, everything=False, **options):
    module, settings = Module(module_text(source)), Settings(**options)
    index = entries.index_of(module, settings, Triggers(module, settings), everything=everything)
    return entries.run_entry(index, definition(index, entry)).m.trace


def spell(value):
    """Write a value much as Python would. `?` is not known, and `...` ends a partial container."""
    match value:
        case values.Const(constant):
            return repr(constant)
        case values.Ref(name):
            return name
        case values.Text(pieces):
            return "".join(p if isinstance(p, str) else f"<{spell(p)}>" for p in pieces)
        case values.Items(kind, items, keys, complete):
            parts = list(map(spell, items))
            if kind == "dict":
                parts = [f"{spell(key)}: {part}" for key, part in zip(keys, parts, strict=True)]
            start, end = {"list": "[]", "dict": "{}"}.get(kind, "()")
            return start + ", ".join(parts if complete else [*parts, "..."]) + end
        case values.Test(operator, operands):
            return f"{operator}({', '.join(map(spell, operands))})"
        case values.Choice(options):
            return " or ".join(sorted(map(spell, options)))
        case values.Symbol(name):
            return f"?{name}"
    return type(value).__name__


def outcomes(trace):
    found = set()
    for end in trace.ends:
        if end.exit.kind == "return":
            found.update(map(spell, values.options_of(end.exit.value)))
        else:
            found.add(f"{end.exit.cause} {end.exit.exception}".strip())
    return " | ".join(sorted(found))


def ends(body, helpers="", **options):
    """Spell each value that can be returned, and each exception, with every helper followed."""
    return outcomes(run(function(body, helpers), everything=True, **options))


def followed(source, entry="f", **options):
    """Name the callees whose bodies were run to their end."""
    calls = run(source, entry, **options).results
    return {dotted_name(getattr(site.node, "func", site.node)) for site in calls}


def check_module(source, **options):
    """Check the marked findings, and that they stay the same when nothing is skipped."""
    assert_findings(source, **options)
    quick, full = (
        analyse(module_text(source), Settings(**options), everything=everything).findings
        for everything in (False, True)
    )
    assert [(f.code, f.span) for f in quick] == [(f.code, f.span) for f in full]


def check(body, helpers="", **options):
    check_module(function(body, helpers), **options)
