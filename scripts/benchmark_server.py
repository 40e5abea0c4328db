"""Measure how long the editor server takes from an edit to its diagnostics.

Usage: python scripts/benchmark_server.py [--cache DIR] [--edits N] [FILE...]

Without files it takes every module of the pinned packages that has about 2,000 lines and uses
`tempfile`. Each edit changes a statement just above the first use, so the function that matters is
always a new one. The last diagnostics must be the command's for that text. It needs Linux, where it
reads the server's CPU time, and exits with 1 if a file's median misses the target.
"""

import argparse
import ast
import asyncio
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from measuring import linter, packages
from measuring.programs import MeasurementError, run_script
from measuring.tables import print_table
from tempsafe_lint.source.decoding import decode, split_lines

TARGET = 300
LINES = range(1_500, 2_501)
COMMAND = [*linter.COMMAND, *linter.EVERY_FILE]
PAUSE = 0.15  # between keys, as for a quick typist


class Row(NamedTuple):
    """Times are in milliseconds."""

    file: str
    lines: int
    findings: int
    opening: int
    median: int
    slowest: int
    cpu: int
    command_cpu: int


def first_use(text):
    """Give the innermost statement around the first use of `tempfile` that starts a line."""
    lines = split_lines(text)
    uses = [
        statement
        for statement in ast.walk(ast.parse(text))
        if isinstance(statement, ast.Assign | ast.Expr | ast.Return | ast.With)
        and lines[statement.lineno - 1][: statement.col_offset].strip() == ""
        and any(isinstance(node, ast.Name) and node.id == "tempfile" for node in head(statement))
    ]
    return min(uses, key=lambda statement: statement.lineno, default=None)


def head(statement):
    parts = statement.items if isinstance(statement, ast.With) else [statement]
    return (node for part in parts for node in ast.walk(part))


def versions(path, count):
    text = decode(path.read_bytes()).text
    if not (use := first_use(text)):
        raise MeasurementError(f"{path} does not use `tempfile`")
    lines = split_lines(text)
    above, below = "".join(lines[: use.lineno - 1]), "".join(lines[use.lineno - 1 :])
    indent = below[: use.col_offset]
    return [text, *(f"{above}{indent}typed = {number}\n{below}" for number in range(count))]


def corpus(options):
    for folder in packages.folders(options):
        for path in sorted(folder.rglob("*.py")):
            data = path.read_bytes()
            if data.count(b"\n") in LINES and b"tempfile." in data:
                try:
                    yield from [path] if first_use(decode(data).text) else []
                except SyntaxError:
                    print(f"left out, as it needs a newer Python: {path}", file=sys.stderr)


def cpu_seconds(process):
    """Add up the time of a running process and of its children."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [child for file in lists for child in file.read_text().split()]
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children))


def run_command(path, text):
    """Give the places of the command's findings, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [*COMMAND, "--output-format", "concise", "--stdin-filename", path]
    done = subprocess.run(words, input=text.encode(), capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    found = [line.partition(b".py:")[2].decode().split() for line in done.stdout.splitlines()]
    places = [(int(place.partition(":")[0]), code) for place, code, *_ in found]
    return places, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


async def measure(path, edits):
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(params):
        published.put_nowait(params)

    async def timed(send, params):
        start = time.perf_counter()
        send(params)
        answer = await asyncio.wait_for(published.get(), 120)
        seconds = time.perf_counter() - start
        if answer.version != params.text_document.version:
            raise MeasurementError(f"{path}: diagnostics came for another version")
        await asyncio.sleep(PAUSE)
        return seconds, answer.diagnostics

    await client.start_io(*COMMAND, "--server")
    server = client._server.pid
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    uri, texts = path.as_uri(), versions(path, edits)
    item = types.TextDocumentItem(uri, "python", 0, texts[0])
    opening, _ = await timed(client.text_document_did_open, types.DidOpenTextDocumentParams(item))
    times, before = [], cpu_seconds(server)
    for version, text in enumerate(texts[1:], 1):
        change = types.DidChangeTextDocumentParams(
            types.VersionedTextDocumentIdentifier(version, uri),
            [types.TextDocumentContentChangeWholeDocument(text)],
        )
        seconds, diagnostics = await timed(client.text_document_did_change, change)
        times.append(seconds)
    cpu = (cpu_seconds(server) - before) / edits
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()

    places, command_cpu = run_command(path, texts[-1])
    if places != [(found.range.start.line + 1, found.code) for found in diagnostics]:
        raise MeasurementError(f"{path}: the server and the command disagree")
    figures = opening, statistics.median(times), max(times), cpu, command_cpu
    name = "/".join(path.parts[-3:])
    return Row(name, texts[0].count("\n"), len(places), *(round(1000 * s) for s in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    packages.add_options(parser)
    parser.add_argument("--edits", type=int, default=10, metavar="N", help="for each file")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    options = parser.parse_args()
    paths = [path.resolve() for path in options.files] or list(corpus(options))
    rows = [asyncio.run(measure(path, max(options.edits, 1))) for path in paths]
    header = "File", "Lines", "Findings", "Start and open", "Edit", "Slowest edit"
    print_table((*header, "CPU an edit", "The command's CPU"), sorted(rows, key=lambda r: r.cpu))
    for name, times in ("waiting", [r.median for r in rows]), ("CPU", [r.cpu for r in rows]):
        within = sum(figure <= TARGET for figure in times)
        print(
            f"{name}: {statistics.median(times):.0f} ms in the median file, {max(times)} ms in the "
            f"slowest; {within} of {len(rows)} files within {TARGET} ms"
        )
    print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return any(row.median > TARGET for row in rows)


if __name__ == "__main__":
    run_script(main)
