"""Print the trace of a function: what the interpreter saw happen in it, in order.

Usage: python scripts/show_trace.py FILE NAME [--strict]

NAME is dotted, as in `Store.open`. Events on different branches are listed together.
"""

import argparse
from pathlib import Path

from measuring.programs import MeasurementError, run_script
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.driver import entries
from tempsafe_lint.project.gate import borrowed_by
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import UnreadableError, decode
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.triggers import Triggers


def trace_of(text, name, settings):
    module = Module(text, settings.path)
    borrowed = borrowed_by(text.encode(errors="replace"), settings)
    index = entries.index_of(module, settings, Triggers(module, settings, borrowed))
    for definition in module.outline.definitions:
        if definition.dotted_name == name and not definition.is_class:
            return module, entries.run_entry(index, definition).m.trace
    raise MeasurementError(f"there is no function `{name}`")


def describe(module, trace):
    """Yield a line for each event, each way to end, and each bound that was met."""

    def line(site):
        return module.position(site.range[0]).line

    def thing(resource):
        return f"{resource.label}@{line(resource.site)}"

    def path(value):
        pieces = paths.normal(value)
        return paths.render([f"<{thing(p)}>" if p in trace.resources else p for p in pieces])

    def held(holders):
        return f", held by {' and '.join(map(thing, holders))}" if holders else ""

    events = [
        *((r.created, f"create {thing(r)}: {path(r.path)}") for r in trace.resources),
        *((use.at, f"{use.access} {path(use.path)}") for use in trace.uses),
        *((t.at, f"{t.action} through {thing(t.resource)}") for t in trace.transfers),
        *((at, f"close {thing(r)}") for r, moments in trace.closed.items() for at in moments),
        *((c.at, f"collect {thing(c.resource)}") for c in trace.collections),
        *((r.at, f"remove {path(r.path)}{held(r.holders)}") for r in trace.removals),
        *((m.at, f"move onto {path(m.target)}{held(m.holders)}") for m in trace.moves),
    ]
    lines = (
        f"{line(at.site):4}  {'  ' * len(at.calls)}{text}"
        for at, text in sorted(events, key=lambda event: event[0].step)
    )
    yield from dict.fromkeys(lines)
    for end in trace.ends:
        left = [thing(r) for r, s in end.statuses.items() if r.is_temporary and not s.removed]
        how = end.exit.kind if end.exit else "return"
        yield f" end  {how}" + (f", leaving {', '.join(left)}" if left else "")
    for bound in sorted(bound.value for met in trace.cut_short.values() for bound in met):
        yield f" cut short: {bound}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("name")
    parser.add_argument("--strict", action="store_true", help="let any call raise")
    options = parser.parse_args()
    try:
        text = decode(options.file.read_bytes()).text
        settings = Settings(strict=options.strict, path=str(options.file.resolve()))
        module, trace = trace_of(text, options.name, settings)
    except (OSError, UnreadableError, CannotAnalyse) as error:
        raise MeasurementError(f"{options.file}: {error}") from None
    print(*describe(module, trace), sep="\n")


if __name__ == "__main__":
    run_script(main)
