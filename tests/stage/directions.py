"""What a fixture's `# run:` comment can say: its conditions, and the names that it can use."""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import casekit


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


CONDITIONS = {
    "": ordinary,
    "failing": failing,
    "overlapping": overlapping,
    "raced": raced,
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
        "target": str(scene.document.with_name("result")),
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
