"""Analyse a snippet, and read its answers from its comments."""

import re
from textwrap import dedent

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.flow.driver import entries
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.triggers import Triggers

HEADER = (
    "import argparse, contextlib, json, logging, os, shutil, sqlite3, subprocess, sys, tempfile\n"
    "from pathlib import Path\n"
)


def module_text(snippet):
    return HEADER + dedent(snippet)


def assert_findings(snippet, **settings):
    """Check that findings start on exactly the lines that end in their codes, as `# TMP201`."""
    text = module_text(snippet)
    lines = text.split("\n")
    comments = [re.search(r"# (TMP[\w ]+)$", line) for line in lines]
    expected = [(n, code) for n, c in enumerate(comments, 1) if c for code in c[1].split()]
    findings = analyse(text, Settings(**settings)).findings
    found = [(finding.span.start.line, finding.code) for finding in findings]
    assert sorted(found) == sorted(expected), [(code, lines[n - 1]) for n, code in found]


def index_of(snippet, **settings):
    module = Module(module_text(snippet))
    return entries.index_of(module, Settings(**settings), Triggers(module, Settings(**settings)))


def definition(index, dotted_name):
    return next(d for d in index.module.outline.definitions if d.dotted_name == dotted_name)


def trace_of(snippet, dotted_name="f", **settings):
    index = index_of(snippet, **settings)
    return entries.run_entry(index, definition(index, dotted_name)).m.trace
