"""Decide when each open document is checked, and publish only what is current."""

import asyncio
from contextlib import suppress

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.report.file_report import report_failure
from tempsafe_lint.server import jobs
from tempsafe_lint.server.buffers import Buffer, Result
from tempsafe_lint.server.diagnostics import carried_over, diagnostic_of
from tempsafe_lint.server.inputs import have_changed
from tempsafe_lint.server.jobs import Job, Outcome
from tempsafe_lint.server.lane import Lane
from tempsafe_lint.server.planning import Plan, Planner
from tempsafe_lint.server.texts import Text
from tempsafe_lint.workers.worker import WorkerError

POLL_SECONDS = 1.0
"""The server looks at the disk itself, because not every editor reports changes there."""
_SETTLE_SECONDS = 0.1


class Session:
    """The file that was last edited has a process to itself, so that typing waits for nothing."""

    def __init__(self, server: LanguageServer, planner: Planner) -> None:
        self._server, self._planner = server, planner
        self._foreground, self.background = Lane(), Lane()
        self.buffers: dict[str, Buffer] = {}
        self._active: Buffer | None = None
        self._stirred = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._watcher = asyncio.create_task(self._watch())

    def stop(self) -> None:
        for task in filter(None, [self._watcher, *(b.task for b in self.buffers.values())]):
            task.cancel()

    def end_processes(self) -> None:
        self._foreground.close()
        self.background.close()

    def open(self, text: Text) -> None:
        if text.uri in self.buffers:
            self.close(text.uri)
        self._active = self.buffers[text.uri] = Buffer(text)
        self._schedule(self._active)

    def change(self, text: Text) -> None:
        if buffer := self.buffers.get(text.uri):
            self._active, buffer.text, buffer.is_edited = buffer, text, True
            self._schedule(buffer)

    def save(self, uri: str) -> None:
        if buffer := self.buffers.get(uri):
            buffer.is_edited = False
        self._stirred.set()

    def close(self, uri: str) -> None:
        if buffer := self.buffers.pop(uri, None):
            if buffer.task:
                buffer.task.cancel()
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._stirred.set()

    async def current(self, uri: str) -> Result | None:
        """Wait for the result that holds at present. Give None if the text changes meanwhile."""
        if not (buffer := self.buffers.get(uri)):
            return None
        text = buffer.text
        await self._refresh([buffer])
        while buffer.task and buffer.is_being_checked and self.is_current(text):
            await asyncio.wait([buffer.task])
        result = buffer.result
        return result if result and result.text is text and self.is_current(text) else None

    def is_current(self, text: Text) -> bool:
        return text.uri in self.buffers and self.buffers[text.uri].text is text

    def log(self, text: Text, error: WorkerError) -> None:
        message = f"{text.uri}: {error}\n{error.trace}".rstrip()
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Error, message))

    async def _watch(self) -> None:
        with suppress(WorkerError):  # the first file will meet it too, and show it
            await self._foreground.call(jobs.warm_up)
        while True:
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._stirred.wait(), POLL_SECONDS)
                await asyncio.sleep(_SETTLE_SECONDS)
            self._stirred.clear()
            await self._refresh(list(self.buffers.values()))

    async def _refresh(self, buffers: list[Buffer]) -> None:
        """Check again those whose settings, or the modules that they use, have changed."""
        results = {buffer: buffer.result for buffer in buffers if buffer.result}
        inputs = [result.outcome.inputs for result in results.values()]
        changes = await asyncio.to_thread(have_changed, inputs)
        self._planner.notice_changes()
        unsaved = self._unsaved()
        for (buffer, result), has_changed in zip(results.items(), changes, strict=True):
            is_open = self.buffers.get(result.text.uri) is buffer
            if not is_open or buffer.is_being_checked or buffer.result is not result:
                continue
            plan = self._plan(buffer, unsaved)
            if (
                has_changed
                or _as_used(plan, result) != _as_used(result.plan, result)
                or (result.is_half_typed and not buffer.is_being_typed)
            ):
                self._schedule(buffer)

    def _schedule(self, buffer: Buffer) -> None:
        """Cancel the check that is under way, so that its result is never seen."""
        if buffer.task:
            buffer.task.cancel()
        buffer.task = asyncio.create_task(self._check(buffer))

    async def _check(self, buffer: Buffer) -> None:
        self._planner.notice_changes()
        text, plan = buffer.text, self._plan(buffer, self._unsaved())
        outcome = await self._outcome(buffer, plan)
        is_half_typed = outcome.is_broken and buffer.is_being_typed
        if not is_half_typed:
            buffer.last_whole = text
            diagnostics = [diagnostic_of(finding, text) for finding in outcome.findings]
        elif old := buffer.result:
            kept = [shown for shown in old.diagnostics if shown.code != CANNOT_ANALYSE]
            diagnostics = carried_over(kept, old.text, text)
        else:
            diagnostics = []
        buffer.result = Result(text, plan, outcome, diagnostics, is_half_typed)
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(text.uri, diagnostics, text.version)
        )
        self._stirred.set()

    async def _outcome(self, buffer: Buffer, plan: Plan) -> Outcome:
        if not isinstance(plan, Job):
            return Outcome(report_failure(buffer.path, plan).findings if plan else [])
        lane = self._foreground if buffer is self._active else self.background
        try:
            return await lane.call(jobs.check, plan)
        except WorkerError as error:
            self.log(buffer.text, error)
            return Outcome(report_failure(buffer.path, str(error)).findings)

    def _unsaved(self) -> dict[str, str]:
        texts = {buffer.path: buffer.unsaved() for buffer in self.buffers.values()}
        return {path: text for path, text in texts.items() if text is not None}

    def _plan(self, buffer: Buffer, unsaved: dict[str, str]) -> Plan:
        """The file's own text is not among the unsaved, or each key would start a new run."""
        plan = self._planner.plan(buffer.path, buffer.text.source)
        if not isinstance(plan, Job):
            return plan
        others = tuple(sorted(item for item in unsaved.items() if item[0] != buffer.path))
        return plan._replace(settings=plan.settings._replace(unsaved=others))


def _as_used(plan: Plan, result: Result) -> Plan:
    """Leave out the unsaved modules that the result's analysis has not read."""
    if not isinstance(plan, Job):
        return plan
    read = tuple(item for item in plan.settings.unsaved if item[0] in result.outcome.inputs.files)
    return plan._replace(settings=plan.settings._replace(unsaved=read))
