"""What a fixture's `# run:` comment can say: its conditions, and the names that it can use."""

import argparse
import contextlib
import os
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
import unittest
from itertools import dropwhile, takewhile
from pathlib import Path
from unittest import mock

import casekit

from tests.stage.guard import Stopped, StoppedShell


@contextlib.contextmanager
def ordinary(scene, run_again):
    yield


@contextlib.contextmanager
def failing(scene, run_again):
    """`casekit.risky()` raises, and a command may fail."""
    with (
        mock.patch.object(casekit, "failing", True),
        contextlib.suppress(subprocess.CalledProcessError),
    ):
        yield


@contextlib.contextmanager
def overlapping(scene, run_again):
    """A second run starts and ends while the first is in `casekit.risky()`."""
    with mock.patch.object(casekit, "meanwhile", run_again):
        yield
        if casekit.meanwhile:
            raise RuntimeError("the second run never started")


@contextlib.contextmanager
def raced(scene, run_again):
    """Someone takes each name that `mktemp` gives. Refusing to use it is no harm."""
    choose_name = tempfile.mktemp

    def mktemp(*arguments, **keywords):
        name = choose_name(*arguments, **keywords)
        scene.plant(name)
        return name

    with mock.patch.object(tempfile, "mktemp", mktemp), contextlib.suppress(FileExistsError):
        yield


def operands_of_rm(command):
    """Split a command line as a POSIX shell does, and give the paths of its first `rm`."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    _, *words = dropwhile(lambda word: word != "rm", lexer)
    own = takewhile(lambda word: word[:1] not in lexer.punctuation_chars, words)
    return [word for word in own if not word.startswith("-")]


@contextlib.contextmanager
def splitting(scene, run_again):
    """The shell stays stopped. Its `rm` must name `spaced`, or what is in it, and nothing else."""
    try:
        yield
    except StoppedShell as shell:
        operands = operands_of_rm(shell.command)
        if not operands or not all(Path(word).is_relative_to(scene.spaced) for word in operands):
            raise Stopped(f"would give rm the words {operands}") from None
    else:
        raise RuntimeError("no shell was asked for")


@contextlib.contextmanager
def published(scene, run_again):
    """Other users must be able to read `target`, as the usual umask lets them."""
    umask = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(umask)
    mode = stat.S_IMODE(scene.target.stat().st_mode)
    if not mode & stat.S_IROTH:
        raise Stopped(f"published with mode {mode:04o}")


CONDITIONS = {
    "": ordinary,
    "failing": failing,
    "overlapping": overlapping,
    "raced": raced,
    "splitting": splitting,
    "published": published,
    "keeping": ordinary,  # what is left behind counts as the result
    "across-devices": ordinary,  # the temp directory is on another file system
}


def use(manager, action=lambda value: None):
    with manager as value:
        return action(value)


async def use_async(manager, action):
    async with manager as value:
        return action(value)


def use_fixture(fixture, action=lambda value: None):
    return use(contextlib.contextmanager(fixture.__wrapped__)(), action)


def run_tests(case):
    with contextlib.suppress(unittest.SkipTest):
        unittest.defaultTestLoader.loadTestsFromTestCase(case).debug()


def names(scene):
    def finish_with(thing):
        """Release `thing` as its class allows, while something else still refers to it."""
        scene.kept_alive.append(thing)
        if hasattr(type(thing), "__exit__"):
            use(thing)
        if hasattr(type(thing), "close"):
            thing.close()

    return {
        "folder": str(scene.document.parent),
        "document": str(scene.document),
        "target": str(scene.target),
        "spaced": str(scene.spaced),
        "keep": scene.keep,
        "plant": scene.plant,
        "options": argparse.Namespace,
        "finish_with": finish_with,
        "use": use,
        "use_async": use_async,
        "use_fixture": use_fixture,
        "run_tests": run_tests,
        "casekit": casekit,
        "os": os,
        "shutil": shutil,
        "sys": sys,
        "Path": Path,
    }
