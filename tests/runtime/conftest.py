import textwrap

import pytest

from tests.runtime.running import PRELUDE


@pytest.fixture
def run(pytester, monkeypatch):
    """Run pytest on a module that starts with PRELUDE. Pytester moves the home directory."""
    monkeypatch.setenv("TMPDIR", str(pytester.mkdir("temp")))
    # With `CI` or `BUILD_NUMBER` set, pytest repeats each whole message in its short summary.
    for variable in ("PYTEST_ADDOPTS", "CI", "BUILD_NUMBER"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # halves the start-up time

    def run(source, *arguments):
        pytester.makepyfile(test_it=f"{PRELUDE}\n{textwrap.dedent(source)}")
        plugin = ["-p", "tempsafe_lint.pytest_plugin"]
        return pytester.runpytest_subprocess(*plugin, "--strict-markers", "-rA", *arguments)

    return run
