"""`pytest --tempsafe`. Every pytest run loads this module, so it only declares the switches."""

from __future__ import annotations

import sys

import pytest

HELP = "fail tests that do to temp files what Windows would refuse"
HOOKS = "tempsafe-hooks"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tempsafe").addoption("--tempsafe", action="store_true", help=HELP)
    parser.addini("tempsafe", HELP, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "tempsafe: watch this test as --tempsafe does")
    config.addinivalue_line("markers", "no_tempsafe: this test is for POSIX only; do not watch it")
    if config.getoption("tempsafe") or config.getini("tempsafe"):
        _switch_on(config, everywhere=True)


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(item.get_closest_marker("tempsafe") for item in session.items):
        _switch_on(session.config, everywhere=False)


def _switch_on(config: pytest.Config, everywhere: bool) -> None:
    if sys.platform != "win32" and not config.pluginmanager.has_plugin(HOOKS):
        from tempsafe_lint.runtime.pytest_hooks import Hooks

        config.pluginmanager.register(Hooks(config, everywhere), HOOKS)
