"""Run the real command on many sources at once, and remember what it does to the fixtures."""

import functools
import io
import re
import subprocess
import sys
import tempfile
import tokenize
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.annotations import FIXTURES, definitions, fixture_files, relative
from tests.stage.batch import write_files

SAFE = ("--fix",)
UNSAFE = ("--fix", "--unsafe-fixes")
FINDING = re.compile(r"^(.+?):(\d+):\d+: (TMP\d{3}) (.*)", re.MULTILINE)


class Reported(NamedTuple):
    file: str
    line: int
    code: str
    message: str


class Linted(NamedTuple):
    texts: dict[str, str]
    """The sources as the command left them."""
    findings: list[Reported]


def comments(text):
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return Counter(token.string for token in tokens if token.type == tokenize.COMMENT)


def parse_concise(output):
    return [
        Reported(file.replace("\\", "/"), int(line), code, message.rstrip())
        for file, line, code, message in FINDING.findall(output)
    ]


def lint(texts, *options):
    """Run the command on a folder that holds `texts`, a map from file name to source."""
    command = [sys.executable, "-m", "tempsafe_lint", "--isolated", "--output-format", "concise"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, texts)
        done = subprocess.run([*command, *options], cwd=folder, capture_output=True, timeout=300)
        findings = parse_concise(done.stdout.decode(errors="replace"))
        assert done.returncode == (1 if findings else 0), done.stderr.decode(errors="replace")
        return Linted({file: (folder / file).read_bytes().decode() for file in texts}, findings)


@functools.cache
def fixture_texts():
    return {relative(path): path.read_text(encoding="utf-8") for path in fixture_files()}


@functools.cache
def lint_fixtures(*options):
    return lint(fixture_texts(), *options)


@functools.cache
def _definitions_after(file, options):
    found = definitions(FIXTURES / file, lint_fixtures(*options).texts[file])
    return {definition.name: definition for definition in found}


def after(definition, *options):
    """Return the definition as the command leaves it, and the findings that remain in it."""
    file = relative(definition.path)
    changed = _definitions_after(file, options)[definition.name]
    findings = lint_fixtures(*options).findings
    return changed, [item for item in findings if item.file == file and item.line in changed.lines]
