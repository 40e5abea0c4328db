"""Whether a new deletion may take something of the user's. If so, there is no fix at all."""

from __future__ import annotations

from tempsafe_lint.fixes import changes
from tempsafe_lint.fixes.editor import NoFix
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
)
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Value, literal
from tempsafe_lint.flow.index.scopes import scope_of
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import (
    COPIERS,
)
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
)


def of_new_deletion(change: changes.NewDeletion, evidence: Evidence) -> Doubts:
    """No fix may delete what may be the only copy of something that the code did not make."""
    directory, trace = paths.normal(change.path), evidence.trace

    def is_inside(value: Value) -> bool:
        parts = (value, *value.walk(), *paths.shell_words(value))
        return any(
            paths.within(path, directory) for part in parts for path in paths.alternatives(part)
        )

    is_anything_taken = any(not move.source.tracked for move in trace.moves)
    if is_anything_taken and any(is_inside(move.target) for move in trace.moves):
        raise NoFix
    uses = [use for use in trace.uses if is_inside(use.path)]
    given = {use.at.site: use.callee for use in uses if use.access in ("run", "pass")}
    if any(_may_move(site, callee, trace) for site, callee in given.items()):
        raise NoFix
    copies = {use.at.site for use in uses if use.callee in COPIERS and use.access != "read"}
    originals = (call.at(arguments_of(call.node)[0].value) for call in copies)
    is_anything_removed = is_anything_taken or any(
        not r.path.tracked and not is_inside(r.path) for r in trace.removals
    )
    if not change.was_temporary and (
        (is_anything_removed and (copies or given))
        or any(_may_be_changed(original, evidence) for original in originals)
    ):
        raise NoFix
    yield from ()


def _may_move(call: Site, callee: str, trace: Trace) -> bool:
    """Whether the name of a call, or a word of the command that it runs, speaks of moving."""
    commands = (use.path for use in trace.uses if use.at.site == call and use.access == "run")
    said = [literal(word) or "" for command in commands for word in paths.shell_words(command)]
    if callee.startswith("subprocess."):
        said.append(call.text)
    return words.MOVES(callee.rpartition(".")[2]) or any(map(words.TAKES_AWAY, said))


def _may_be_changed(original: Site, evidence: Evidence) -> bool:
    """Whether a file that was copied is used again, so that the copy may be its backup."""
    scope = scope_of(evidence.index, original)
    is_own = any(use.argument == original and use.path.tracked for use in evidence.trace.uses)
    later = (scope.root.at(given.value) for call in scope.facts.calls for given in call.args)
    return not is_own and any(
        found.range[0] > original.range[0] and found.text == original.text for found in later
    )
