"""Subprocesses, and the shell commands that create or remove paths."""

import pytest

from tests.flow.harness import trace_of
from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("subprocess.run(['cat', d])", "run ['cat', '<d>']"),
        ("asyncio.create_subprocess_exec('cat', d)", "run ['cat', '<d>']"),
        ("asyncio.create_subprocess_exec(*a)", "no run"),
        ("subprocess.run(*a)", "no run"),
        ("subprocess.run(a, cwd=d)", "pass <d>"),
        ("subprocess.run(a, cwd=b, env=o)", "no pass"),
        ("subprocess.run(a, env={'K': d})", "pass {'K': '<d>'}"),
        ("subprocess.run(a, stdin=t)", "transfer read t"),
        ("subprocess.run(a, pass_fds=[fd])", "object_escaped s"),
    ],
)
def test_a_process_is_given_paths(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("subprocess.run(['cat', t])", "misuse t"),
        ("os.system(f'ls {td}/x')", "misuse td"),
        ("subprocess.run(a, cwd=td)", "misuse td"),
        ("subprocess.run(['cat', str(fd), t.name])", "no misuse"),
    ],
)
def test_an_object_is_no_word_of_a_command(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("os.system(f'rm -rf {d}')", "rmtree <d> quietly; no run; no rmtree -rf"),
        ("os.system(f'rm -f {t.name}')", "remove <t> quietly"),
        ("os.system(f'sudo /bin/rm --recursive {d}')", "rmtree <d> quietly"),
        ("os.system('rm sudo')", "remove sudo quietly"),
        ("os.system(f'mkdir -p {d}/x')", "mkdir <d>/x; no run"),
        ("os.system(f'mv {d} x')", "path_escaped d"),
        ("os.system(f'ls {d}')", "run ls <d>; no path_escaped; no mkdir"),
        ("os.system(f'ls x; rm -r {d}')", "rmtree <d> quietly"),
        ("os.system('cd x && rm -r y')", "no rmtree"),
        ("c = ['ls']\nif a: c = ['rm', '-r', 'x']\nsubprocess.run(c)", "rmtree x quietly"),
        ("c = 'x'\nif a: c = 'y'\nsubprocess.run(c)", "run 'x' | 'y'"),
    ],
)
def test_simple_commands_are_understood(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("shlex.split(f'cat {d}')", "['cat', '<d>', ...]"),
        ("shlex.join(['cat', d]).split()", "['cat', '<d>']"),
    ],
)
def test_a_command_is_split_and_joined(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("call", "is_checked"),
    [("check_call(a)", True), ("run(a, check=True)", True), ("run(a)", False)],
)
def test_a_checked_process_may_raise(call, is_checked):
    trace = trace_of(f"def f(a):\n    d = tempfile.mkdtemp()\n    subprocess.{call}")
    assert any(end.exit and end.exit.cause == "process" for end in trace.ends) is is_checked
