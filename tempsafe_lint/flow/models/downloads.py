"""boto3's `download_file`, which renames a new file onto its target."""

from __future__ import annotations

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.events import Move
from tempsafe_lint.flow.domain.values import Origin, Ref, Symbol, Value


def replace_target(m: Machine, receiver: Value | None, call: Arguments) -> None:
    """A client, a bucket and an object all take the target last, or as `Filename`."""
    imported = (entry.target.partition(".")[0] for entry in m.module.module.all_imports)
    target = call.find("Filename") or next(reversed(call.positional[:3]), None)
    if target is None or isinstance(receiver, Ref | None) or "boto3" not in imported:
        return
    holders = lifetimes.holders_of(m.state, target.value)
    blocking = tuple(holder for holder in holders if not holder.deletes_on_close)
    if blocking:
        draft = m.here((call.site.node, "draft"), lambda: Symbol("draft", Origin.PRIVATE))
        m.record(m.trace.moves, Move(m.now(call.site), draft, target.value, False, blocking))
