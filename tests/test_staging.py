"""Skipping files and definitions loses no finding, and the outline agrees with Python's parser."""

import ast
import inspect
import sysconfig
import textwrap
from pathlib import Path

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import SMALL_FILE, Module
from tests.linting import fixture_texts

STANDARD_LIBRARY = Path(sysconfig.get_paths()["stdlib"])
REAL_MODULES = ["mailbox.py", "shutil.py", "tempfile.py", "venv/__init__.py", "zipapp.py"]


def same_with_and_without_skipping(text, strict):
    settings = Settings(strict=strict)
    assert analyse(text, settings).findings == analyse(text, settings, everything=True).findings


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("name", fixture_texts())
def test_skipping_changes_nothing_in_fixtures(name, strict):
    same_with_and_without_skipping(fixture_texts()[name], strict)


@pytest.mark.parametrize("name", REAL_MODULES)
def test_skipping_changes_nothing_in_real_code(name):
    same_with_and_without_skipping((STANDARD_LIBRARY / name).read_text(encoding="utf-8"), False)


def test_only_the_definitions_that_matter_are_parsed(monkeypatch):
    parsed = []
    parse = Module.parse

    def record(self, start, end, **options):
        parsed.append(self.text[start:end].split("(")[0])
        return parse(self, start, end, **options)

    monkeypatch.setattr(Module, "parse", record)
    text = """
        import tempfile
        def unrelated(rows): return sorted(rows)
        def consume(path): return open(path).read()
        def produce():
            with tempfile.NamedTemporaryFile() as blob: return consume(blob.name)
    """
    assert [finding.code for finding in analyse(textwrap.dedent(text), Settings()).findings] == [
        "TMP201"
    ]
    assert set(parsed) == {"def consume", "def produce"}


@pytest.mark.parametrize("module", [ast, inspect, textwrap, pytest.approx])
def test_outline_agrees_with_the_parser(module):
    text = Path(inspect.getsourcefile(module)).read_text(encoding="utf-8")
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nodes = sorted((n for n in ast.walk(ast.parse(text)) if isinstance(n, kinds)), key=line_of)
    source = Module(text)
    found = source.outline.definitions
    assert [(d.name, source.position(d.start).line) for d in found] == [
        (node.name, node.lineno) for node in nodes
    ]
    for definition, node in zip(found, nodes, strict=True):
        last = len(source.code[: definition.end].rstrip()) - 1
        assert source.position(last).line == node.end_lineno


def line_of(node):
    return node.lineno


@pytest.mark.parametrize("fault", ["print 'x'", "def f(:", "x = 'open", "<<<<<<< ours"])
def test_plain_syntax_errors_are_seen_anywhere_in_a_large_file(fault):
    clean = "import tempfile\ndef root():\n    return tempfile.gettempdir()\n"
    padding = "size = 1\n" * SMALL_FILE
    assert analyse(clean + padding, Settings()).findings == []
    assert [f.code for f in analyse(f"{clean}{padding}{fault}\n", Settings()).findings] == [
        "TMP001"
    ]


@pytest.mark.parametrize("rest", ["", "    return blob.name\n"])
def test_a_backslash_may_join_a_comment(rest):
    text = "import tempfile\ndef f():\n    blob = tempfile.mktemp() \\\n        # why\n" + rest
    assert [finding.code for finding in analyse(text, Settings()).findings] == ["TMP501"]


def test_a_script_may_unpack_its_arguments():
    text = "import shutil, sys\nsource, target = sys.argv[1:]\nprint(1)\nshutil.rmtree(target)\n"
    assert [finding.code for finding in analyse(text, Settings()).findings] == ["TMP101"]
