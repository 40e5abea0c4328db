"""Whether a new deletion may take something of the user's. If so, there is no fix at all."""

from __future__ import annotations

import sys

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import NoFix
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
)
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace, Use
from tempsafe_lint.flow.domain.values import Value, literal
from tempsafe_lint.flow.index.callers import is_called
from tempsafe_lint.flow.index.scopes import scope_of
from tempsafe_lint.library import lending, words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
    dotted_name,
    names_in,
)


def of_new_deletion(change: changes.NewDeletion, evidence: Evidence) -> Doubts:
    """No fix may delete what may be the only copy of something that the code did not make."""
    places, trace = paths.alternatives(change.path), evidence.trace

    def is_inside(value: Value) -> bool:
        parts = (value, *value.walk(), *paths.shell_words(value))
        return any(
            paths.within(path, place)
            for part in parts
            for path in paths.alternatives(part)
            for place in places
        )

    is_anything_taken = any(not move.source.tracked for move in trace.moves)
    if is_anything_taken and any(is_inside(move.target) for move in trace.moves):
        raise NoFix
    uses = [use for use in trace.uses if is_inside(use.path)]
    given = {use.at.site: use.callee for use in uses if use.access in ("run", "pass")}
    if any(_may_move(site, callee, trace) for site, callee in given.items()):
        raise NoFix
    is_anything_removed = (
        is_anything_taken
        or "truncate" in evidence.scope.facts.callees
        or any(not r.path.tracked and not is_inside(r.path) for r in trace.removals)
    )
    others = [use for use in trace.uses if not use.path.tracked and not is_inside(use.path)]
    reads = [use for use in others if use.access == "read" and not _is_a_library_call(use)]
    sites = {use.at.site for use in uses}
    last_use = max((use.at.step for use in uses), default=0)
    is_changed_later = any(
        use.access == "write" and use.at.step > last_use and use.at.site not in sites
        for use in others
    ) or (is_called(evidence.index, evidence.scope.definition) and _removes_elsewhere(evidence))
    may_be_a_backup = any(
        is_changed_later or _may_be_changed(use.argument, evidence) for use in reads
    )
    if not change.was_temporary and (is_anything_removed or may_be_a_backup):
        raise NoFix
    yield from ()


def _is_a_library_call(use: Use) -> bool:
    """A library's loader parses a file. A backup is made with the standard library."""
    package, dot, _ = use.callee.partition(".")
    return bool(dot) and package not in sys.stdlib_module_names


def _removes_elsewhere(evidence: Evidence) -> bool:
    module, (start, end) = evidence.index.module, evidence.scope.root.range
    return not lending.REMOVALS.isdisjoint(
        module.words(0, start) | module.words(end, len(module.code))
    )


def _may_move(call: Site, callee: str, trace: Trace) -> bool:
    """Whether the name of a call, or a word of the command that it runs, speaks of moving."""
    commands = (use.path for use in trace.uses if use.at.site == call and use.access == "run")
    said = [literal(word) or "" for command in commands for word in paths.shell_words(command)]
    if callee.startswith("subprocess."):
        said.append(call.text)
    if any(
        words.MOVES(dotted_name(given.value).rpartition(".")[2]) and "." in dotted_name(given.value)
        for given in arguments_of(call.node)
    ):
        return True  # as in `map(shutil.move, ...)`
    return words.MOVES(callee.rpartition(".")[2]) or any(map(words.TAKES_AWAY, said))


def _may_be_changed(original: Site, evidence: Evidence) -> bool:
    """Whether a file that was read is named again, so that what is made of it may be its backup."""
    scope = scope_of(evidence.index, original)
    names = names_in(original) - evidence.index.module.imports.keys() - {"self"}
    if any(found.range[0] >= original.range[1] for name in names for found in scope.mentions(name)):
        return True
    if "self" in names_in(original) and evidence.index.module.text.count(original.text) > 2:
        return True  # beside its assignment and this read, another method names it
    return not names and scope.root.text.count(original.text) > 1
