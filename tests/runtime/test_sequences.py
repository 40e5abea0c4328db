"""In generated sequences, the plugin refuses the very step that raises on Windows CPython.

TEMPSAFE_SEQUENCES=5000 tries more of them.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from scripts.setup_wine import PROJECT
from tests import windows
from tests.runtime import sequences

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="compares Linux with Wine")

SEED = 17
COUNT = int(os.environ.get("TEMPSAFE_SEQUENCES", "400"))
MANUAL = PROJECT / "docs" / "pytest.md"
NEVER = (sys.maxsize, "")

# Where Wine and Microsoft's documentation part, by the row of the manual: a step, and its refusal.
DEPARTURES = {
    "rename a directory with something open in it": (r"os.re|shutil.move", r"TMP202 .* renamed"),
    "rename a directory above the working directory": (r".*\(s\['d'\]", r"TMP204 .* renamed"),
    "replace a read-only file": (r".*(replace|move)", r"TMP206 .* replaced"),
    "`os.truncate` a mapped file": (r"os.truncate", r"TMP203 .* overwritten"),
    "`chmod` a file that is mapped for writing": (r"os.chmod", r".*WinError 32"),
}


class Verdicts(NamedTuple):
    """For each side, the first line that it refuses, and why."""

    steps: dict[int, str]
    plugin: tuple[int, str]
    wine: tuple[int, str]

    def departure(self):
        line, reason = min(self.plugin, self.wine)
        for name, (step, refusal) in DEPARTURES.items():
            if re.match(step, self.steps.get(line, "")) and re.match(refusal, reason):
                return name
        return None

    def __str__(self):
        return "\n".join(
            f"{step:60}"
            + "".join(f" <- {why}" for at, why in (self.plugin, self.wine) if at == line)
            for line, step in self.steps.items()
            if line <= min(self.plugin, self.wine)[0]
        )


def under_the_plugin(module):
    # As an installed library's, the helpers' lines are shown with the step that called them.
    library = module.parent / "site-packages"
    library.mkdir()
    (library / "tests").symlink_to(PROJECT / "tests")
    variables = {
        **dict.fromkeys(["HOME", "TMPDIR"], str(module.parent)),
        "PYTHONPATH": os.pathsep.join(map(str, [library, PROJECT])),
        "PYTEST_ADDOPTS": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    options = ["-p", "tempsafe_lint.pytest_plugin", "--tempsafe", "--junitxml=report.xml"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--assert=plain", module.name],
        cwd=module.parent,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout + done.stderr
    assert "tempsafe could not check" not in done.stdout
    tests = ElementTree.parse(module.parent / "report.xml").iter("testcase")
    return {test.get("name"): refusals("".join(test.itertext())) for test in tests}


def refusals(failure):
    assert not failure or failure.startswith("TMP2"), "it fails on Linux by itself"
    refusal = r"^(TMP.*)\n(?: .*\n)*?  refused .*(?:\n    from .*)?"
    return [
        (int(re.findall(r"test_generated.py:(\d+)", match[0])[-1]), match[1])
        for match in re.finditer(refusal, failure, re.MULTILINE)
    ]


def under_wine(module):
    folder = module.parent / "wine"
    folder.mkdir()
    done = windows.run("-m", "tests.runtime.sequences", module, cwd=folder, timeout=600)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    windows.require()
    module = tmp_path_factory.mktemp("sequences") / "test_generated.py"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(module.parent))
        patch.chdir(module.parent)
        source = sequences.generate(SEED, COUNT)
    module.write_text(source)
    with ThreadPoolExecutor() as pool:
        here, there = pool.map(lambda side: side(module), [under_the_plugin, under_wine])
    steps = {}
    for line, text in enumerate(source.splitlines(), 1):
        if name := re.match(r"def (\w+)", text):
            steps[name[1]] = current = {}
        elif text.startswith(" " * 8):
            current[line] = text.strip()
    return [
        Verdicts(
            lines,
            min((found for found in here[name] if found[0] in lines), default=NEVER),
            tuple(there.get(name, NEVER)),
        )
        for name, lines in steps.items()
    ]


def test_both_sides_refuse_the_same_step(verdicts):
    different = [found for found in verdicts if found.plugin[0] != found.wine[0]]
    print(Counter(found.departure() for found in different))  # shown by -rP
    unexplained = [str(found) for found in different if not found.departure()]
    assert not unexplained, "\n\n".join(unexplained)


def test_the_sequences_meet_every_code_and_many_pass(verdicts):
    agreed = Counter(found.plugin[1][:6] for found in verdicts if found.plugin[0] == found.wine[0])
    assert set(agreed) == {"", "TMP201", "TMP202", "TMP203", "TMP204", "TMP205", "TMP206"}
    assert agreed[""] > len(verdicts) / 10


@pytest.mark.parametrize("name", DEPARTURES)
def test_each_departure_is_in_the_manual(name):
    assert f"| {name} |" in MANUAL.read_text(encoding="utf-8")
