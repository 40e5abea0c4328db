"""What is settled at the start: the options, the position encoding, and the way out."""

import json
import sys

import pytest
from lsprotocol import types

from tests.front_ends.samples import LEAK, MKTEMP, joined
from tests.server.editor import CODECS, codes, editing

ODD = (
    "\ufeffimport tempfile; name = tempfile.mktemp()\r\n\f\r\n"
    "# \u2028 \x85 \x1c\r\n"
    "def create():\r\n"
    "    fd, path = '\xe9\u20ac\U0001f600' and tempfile.mkstemp()  # \U0001f600\r\n"
    "    return path\r\n"
    "def run(tool):\r\n"
    "    with tempfile.NamedTemporaryFile(prefix='\xe9\u20ac\U0001f600') as file:\r\n"
    "        tool(file.name)\r\n"
)


def framed(*messages):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    return b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)


@pytest.mark.asyncio
@pytest.mark.parametrize("encoding", CODECS)
async def test_positions_follow_the_encoding(project, encoding):
    async with editing(project, encoding=encoding) as editor:
        assert editor.offered.position_encoding == encoding
        shown = await editor.open("a.py", ODD)
        excerpts = [editor.excerpt(ODD, found.range) for found in shown]
        assert excerpts[:2] == ["tempfile.mktemp()", "tempfile.mkstemp()"]
        fix, _ = await editor.actions("a.py", shown[-1].range.start.line + 1, ["quickfix"])
        project.run("--fix", "--select", "TMP201")
        assert editor.applied("a.py", fix) == project.text("a.py") != ODD


@pytest.mark.asyncio
async def test_options_apply_and_a_plain_client_gets_plain_edits(project):
    project.write({"own.toml": 'baseline = "missing.json"', "pyproject.toml": "["})
    options = "--config", "own.toml", "--no-baseline", "--ignore", "TMP5"
    async with editing(project, *options, capabilities=types.ClientCapabilities()) as editor:
        assert codes(await editor.open("a.py", joined(LEAK, MKTEMP))) == ["TMP401"]
        actions = await editor.actions("a.py", 5)
        assert [list(action.edit.changes) for action in actions] == [[editor.uri("a.py")]] * 3
        project.write({"own.toml": 'ignore = ["TMP4"]'})
        await editor.shown("a.py", [])


@pytest.mark.parametrize("last", [[], [{"method": "exit"}]], ids=["closed", "exit"])
def test_it_ends_with_1_if_the_editor_leaves_without_a_shutdown(project, last):
    document = {"uri": "untitled:a", "languageId": "python", "version": 1, "text": LEAK}
    messages = framed(
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        *last,
    )
    done = project.run("--server", stdin=messages)
    assert (done.status, done.err) == (1, "")
    assert '"name": "tempsafe-lint"' in done.out


@pytest.mark.parametrize("words", [["a.py"], ["--fix"], ["--select", "X"], ["--config", "none"]])
def test_a_wrong_option_is_refused_at_once(project, words):
    done = project.run("--server", *words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)


def test_without_the_extra_it_says_how_to_get_it(project):
    start = "import sys; sys.modules['pygls'] = None; import tempsafe_lint.cli as c; exit(c.main())"
    done = project.run("--server", program=(sys.executable, "-c", start))
    assert (done.status, done.out) == (2, "")
    assert 'pip install "PATH[server]"' in done.err
