"""The code actions: a finding's fix, its `# noqa`, and all safe fixes at once."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.findings import UNSAFE, Edit, Finding, Fix
from tempsafe_lint.server import jobs
from tempsafe_lint.server.buffers import Result
from tempsafe_lint.server.diagnostics import SOURCE, diagnostic_of
from tempsafe_lint.server.session import Session
from tempsafe_lint.server.silencing import noqa_edit
from tempsafe_lint.server.texts import Text
from tempsafe_lint.workers.worker import WorkerError

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.{SOURCE}"

_T = TypeVar("_T")


class Actions:
    def __init__(self, session: Session, client: types.ClientCapabilities) -> None:
        self._session = session
        actions = client.text_document.code_action if client.text_document else None
        resolved = actions.resolve_support if actions else None
        self._resolves = resolved is not None and "edit" in resolved.properties
        edits = client.workspace.workspace_edit if client.workspace else None
        self._has_versions = edits is not None and edits.document_changes

    async def offer(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        result = await self._session.current(params.text_document.uri)
        if not (result and _fixable(result)):
            return []
        text, only = result.text, params.context.only
        actions = []
        if _is_wanted(QUICK_FIX, only) and _on_lines(_fixable(result), params.range):
            if result.with_fixes is None:
                result.with_fixes = await self._work(jobs.with_fixes, result)
            findings = _on_lines(result.with_fixes or _fixable(result), params.range)
            actions += [self._fix(found, found.fix, text) for found in findings if found.fix]
            actions += filter(None, (self._noqa(finding, text) for finding in findings))
        # Editors ask at each move of the cursor, and this takes several analyses.
        if only and _is_wanted(FIX_ALL, only):
            actions += await self._fix_all(result)
        elif not only and actions and any(f.fix and f.fix.safe for f in result.with_fixes or ()):
            actions += [_fix_all_action(text)] if self._resolves else await self._fix_all(result)
        return actions if self._session.is_current(text) else []

    async def resolve(self, action: types.CodeAction) -> types.CodeAction:
        if action.edit or not action.data:
            return action
        result = await self._session.current(action.data["uri"])
        if result and result.text.version == action.data["version"]:
            actions = await self._fix_all(result) if _fixable(result) else []
            if self._session.is_current(result.text):
                return actions[0] if actions else action
        raise JsonRpcContentModified("the text has changed since the action was offered")

    def _fix(self, finding: Finding, fix: Fix, text: Text) -> types.CodeAction:
        what, _, risk = fix.message.partition(UNSAFE)
        title = (
            f"{finding.code}: {what}" if fix.safe else f"{finding.code} (unsafe): {what}; {risk}"
        )
        return types.CodeAction(
            title=title,
            kind=QUICK_FIX,
            diagnostics=[diagnostic_of(finding, text)],
            is_preferred=fix.safe,
            edit=self._edit(fix.edits, text),
        )

    def _noqa(self, finding: Finding, text: Text) -> types.CodeAction | None:
        if not (edit := noqa_edit(finding, text.source)):
            return None
        return types.CodeAction(
            title=f"{finding.code}: silence with `# noqa`",
            kind=QUICK_FIX,
            diagnostics=[diagnostic_of(finding, text)],
            edit=self._edit([edit], text),
        )

    async def _fix_all(self, result: Result) -> list[types.CodeAction]:
        fixed = await self._work(jobs.fixed_text, result)
        if fixed is None or fixed == result.text.source:
            return []
        action = _fix_all_action(result.text)
        action.edit = self._edit(result.text.edits_to(fixed), result.text)
        return [action]

    async def _work(self, function: Callable[[jobs.Job], _T], result: Result) -> _T | None:
        try:
            return await self._session.background.call(function, result.plan)
        except WorkerError as error:
            self._session.log(result.text, error)
            return None

    def _edit(self, edits: Sequence[Edit], text: Text) -> types.WorkspaceEdit:
        """Name the version where the editor can take it, so that it refuses a late edit."""
        changes = [text.edit(edit) for edit in edits]
        if not self._has_versions:
            return types.WorkspaceEdit(changes={text.uri: changes})
        document = types.OptionalVersionedTextDocumentIdentifier(text.uri, text.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, changes)])


def _fix_all_action(text: Text) -> types.CodeAction:
    data = {"uri": text.uri, "version": text.version}
    return types.CodeAction(title=f"{SOURCE}: apply all safe fixes", kind=FIX_ALL, data=data)


def _fixable(result: Result) -> list[Finding]:
    return [finding for finding in result.outcome.findings if finding.code != CANNOT_ANALYSE]


def _on_lines(findings: list[Finding], place: types.Range) -> list[Finding]:
    first, last = place.start.line + 1, place.end.line + 1
    if place.end.character == 0 and last > first:  # whole lines are selected
        last -= 1
    return [f for f in findings if f.span.start.line <= last and first <= f.span.end.line]


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    """Kinds form a hierarchy: `source.fixAll` asks for `source.fixAll.tempsafe-lint` too."""
    return not only or any(f"{kind}.".startswith(asked + ".") for asked in only)
