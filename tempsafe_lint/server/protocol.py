"""The protocol's messages, each passed on to the part that deals with it."""

import asyncio
import os
from contextlib import suppress

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import uri_scheme

from tempsafe_lint import __version__
from tempsafe_lint.rules import manual
from tempsafe_lint.server.actions import FIX_ALL, QUICK_FIX, Actions
from tempsafe_lint.server.diagnostics import SOURCE
from tempsafe_lint.server.planning import Planner
from tempsafe_lint.server.session import Session
from tempsafe_lint.server.texts import Text, path_of


def run(planner: Planner) -> bool:
    """Serve until the editor says `exit` or goes away. Tell whether it said `shutdown` first."""
    # Whole texts, because pygls misplaces a partial change after a form feed or U+2028.
    sync = types.TextDocumentSyncKind.Full
    server = LanguageServer(SOURCE, __version__, text_document_sync_kind=sync)
    session = Session(server, planner)
    was_shut_down = False

    def text_of(uri: str, version: int, source: str) -> Text:
        return Text(uri, version, source, server.workspace.position_codec)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        with suppress(OSError):  # there may be no workspace
            os.chdir(path_of(server.workspace.root_uri or ""))
        session.start()

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        nonlocal was_shut_down
        was_shut_down = True
        session.stop()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        if _is_a_module(document):
            session.open(text_of(document.uri, document.version, document.text))

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        document = params.text_document
        for change in params.content_changes:
            session.change(text_of(document.uri, document.version, change.text))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        session.save(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        session.close(params.text_document.uri)

    kinds = types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL], resolve_provider=True)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await Actions(session, server.client_capabilities).offer(params)

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        return await Actions(session, server.client_capabilities).resolve(action)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        buffer = session.buffers.get(params.text_document.uri)
        shown = buffer.result.diagnostics if buffer and buffer.result else []
        codes = {str(d.code) for d in shown if d.range.start <= params.position <= d.range.end}
        pages = [await asyncio.to_thread(manual, code) for code in sorted(codes)]  # slow imports
        content = types.MarkupContent(types.MarkupKind.Markdown, "\n".join(pages))
        return types.Hover(content) if pages else None

    try:
        server.start_io()
    finally:
        session.end_processes()
    return was_shut_down


def _is_a_module(document: types.TextDocumentItem) -> bool:
    """Leave out notebooks and their cells, and views such as a file's old version in git."""
    is_python = document.language_id == "python" or document.uri.endswith((".py", ".pyw"))
    is_a_file = uri_scheme(document.uri) in ("file", "untitled")
    return is_python and is_a_file and not document.uri.endswith(".ipynb")
