"""An editor for the tests: pytest-lsp's client, which checks the server against the protocol."""

import asyncio
import os
import re
from contextlib import asynccontextmanager

from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

from tests.front_ends.project import COMMAND, FAULTS

SECONDS = 60
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@asynccontextmanager
async def editing(project, *options, encoding="utf-16", capabilities=None, env=FAULTS):
    """Start the real command as a server, with the faults of `front_ends/faults` at hand."""
    capabilities = capabilities or client_capabilities("neovim")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    client = make_test_lsp_client()
    editor = Editor(client, project, encoding)
    variables = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    await client.start_io(*COMMAND, "--server", *options, cwd=project.folder, env=variables | env)
    try:
        start = types.InitializeParams(capabilities, root_uri=project.folder.as_uri())
        editor.offered = (await client.initialize_session(start)).capabilities
        yield editor
        assert client.messages == [], "pygls shows a message when a handler has raised"
    finally:
        await asyncio.wait_for(client.shutdown_session(), SECONDS)
        await client.stop()
    assert client._server.returncode == 0


class Editor:
    def __init__(self, client, project, encoding):
        self.client, self.project, self.encoding = client, project, encoding
        self.texts, self.versions, self.published = {}, {}, []
        features = client.protocol.fm.features
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append

    def uri(self, name):
        return name if ":" in name else (self.project.folder / name).as_uri()

    async def open(self, name, text=None, language="python", wait=True):
        """Open a file, which is written first if a text is given."""
        if text is not None and ":" not in name:
            self.project.write({name: text})
        self.texts[name] = self.project.text(name) if text is None else text
        self.versions[name] = self.versions.get(name, 0) + 1
        item = types.TextDocumentItem(
            self.uri(name), language, self.versions[name], self.texts[name]
        )
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.shown(name) if wait else None

    def type(self, name, text):
        self.texts[name] = text
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    async def change(self, name, text):
        self.type(name, text)
        return await self.shown(name)

    def save(self, name):
        self.project.write({name: self.texts[name]})
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def history(self, name):
        return [params for params in self.published if params.uri == self.uri(name)]

    async def shown(self, name, wanted=None):
        """Wait for the diagnostics of the present version, and for these codes if given."""

        def has_come():
            last = self.history(name)[-1:]
            version = self.versions[name] if name in self.texts else None
            is_current = last and last[0].version == version
            return is_current and wanted in (None, codes(last[0].diagnostics))

        await until(has_come, lambda: self.history(name)[-1:])
        return list(self.history(name)[-1].diagnostics)

    def actions(self, name, line=1, only=None):
        """Send the request at once, and give its answer to await."""
        place = types.Position(line - 1, 0)
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.document(name), types.Range(place, place), context)
        request = self.client.text_document_code_action(params)
        return _listed(asyncio.wrap_future(request))

    def applied(self, name, action):
        """Give the text after an action's edits."""
        if action.edit.changes:
            edits = action.edit.changes[self.uri(name)]
        else:
            (change,) = action.edit.document_changes
            document = change.text_document
            assert (document.uri, document.version) == (self.uri(name), self.versions[name])
            edits = change.edits
        text = original = self.texts[name]
        for edit in reversed(edits):
            start, end = (self.offset(original, p) for p in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text

    def excerpt(self, text, place):
        return text[self.offset(text, place.start) : self.offset(text, place.end)]

    def offset(self, text, position):
        """Count as the specification says, without the help of pygls."""
        start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))][position.line]
        codec, width = CODECS[self.encoding]
        return start + len(text[start:].encode(codec)[: position.character * width].decode(codec))


async def _listed(answer):
    return list(await asyncio.wait_for(answer, SECONDS))


async def until(condition, describe=str):
    for _ in range(SECONDS * 100):
        if condition():
            return
        await asyncio.sleep(0.01)
    raise AssertionError(f"waited in vain: {describe()}")


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]
