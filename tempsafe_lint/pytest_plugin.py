"""`pytest --tempsafe`. Every pytest run loads this module, so it only declares the switches."""

from __future__ import annotations

import sys
from contextlib import ExitStack

import pytest

SWITCHES = {
    "tempsafe": "fail tests that do to temp files what Windows would refuse",
    "tempsafe_leaks": "fail tests that leave a temp file, directory or descriptor behind",
}
SUBJECTS = {"tempsafe": "what Windows would refuse", "tempsafe_leaks": "leaks"}
HOOKS = "tempsafe-hooks"


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, text in SWITCHES.items():
        option = "--" + name.replace("_", "-")
        parser.getgroup("tempsafe").addoption(option, action="store_true", help=text)
        parser.addini(name, text, type="bool", default=False)


def _is_on(config: pytest.Config, name: str) -> bool:
    given = getattr(config.known_args_namespace, name, False) or config.getoption(name, False)
    return sys.platform != "win32" and bool(given or config.getini(name))


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A `conftest.py`, or what it imports, may register a removal at exit."""
    if _is_on(early_config, "tempsafe_leaks"):
        _record_exit_callbacks(early_config)


def _record_exit_callbacks(config: pytest.Config) -> None:
    from tempsafe_lint.runtime.removers import recording_exit_callbacks

    stack = ExitStack()
    stack.enter_context(recording_exit_callbacks())
    config.add_cleanup(stack.close)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "tempsafe: watch this test as --tempsafe does")
    config.addinivalue_line("markers", "no_tempsafe: do not watch this test")
    if _is_on(config, "tempsafe_leaks"):
        _record_exit_callbacks(config)  # a conftest.py may be what loads this plugin
    if any(_is_on(config, name) for name in SWITCHES):
        _switch_on(config)


def pytest_report_header(config: pytest.Config) -> list[str]:
    subjects = " and for ".join(SUBJECTS[name] for name in SWITCHES if _is_on(config, name))
    return [f"tempsafe: watching temp files for {subjects}"] if subjects else []


def pytest_report_collectionfinish(config: pytest.Config, items: list[pytest.Item]) -> list[str]:
    if sys.platform == "win32" or _is_on(config, "tempsafe") or config.option.verbose < 0:
        return []
    marked = sum(bool(item.get_closest_marker("tempsafe")) for item in items)
    return [f"tempsafe: watching {marked} marked test{'s' * (marked > 1)}"] if marked else []


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(item.get_closest_marker("tempsafe") for item in session.items):
        _switch_on(session.config)


def _switch_on(config: pytest.Config) -> None:
    if sys.platform != "win32" and not config.pluginmanager.has_plugin(HOOKS):
        from tempsafe_lint.runtime.pytest_hooks import Hooks

        hooks = Hooks(config, _is_on(config, "tempsafe"), _is_on(config, "tempsafe_leaks"))
        config.pluginmanager.register(hooks, HOOKS)
