"""Seeded properties: spelling does not change the answer, and a safe fix changes no result."""

import ast
import functools
import random
from collections import Counter

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.settings import Settings
from tests import windows
from tests.annotations import analysed_files, definitions, fixture_files, relative
from tests.linting import SAFE, comments, lint
from tests.programs import UNSEEN, program
from tests.respelling import RESPELLINGS, with_comments
from tests.stage.batch import Job, perform

USUAL = {f"program{seed}.py": program(random.Random(seed)) for seed in range(60)}
PROGRAMS = USUAL | {f"unseen{seed}.py": program(random.Random(seed), UNSEEN) for seed in range(12)}
RULE_FIXTURES = [path for path in fixture_files() if path.parent.name != "awkward"]

IN_HELPERS = {"move_calls_into_helpers", "pad_helpers"}
KNOWN_MISSES = {
    # The rule looks for the handler round the delete itself.
    "handler_undoes_too_much": IN_HELPERS,
    "destination_by_another_way.py": IN_HELPERS,
    # The rest are found with `everything`: the file, the function or the helper is skipped.
    "archive_is_removed_while_it_is_read": IN_HELPERS,
    "default_of_an_option": IN_HELPERS,
    "draft_named_by_its_file.py": IN_HELPERS,
    "every_subfolder": IN_HELPERS,
    "file_in_the_working_directory": IN_HELPERS,
    "file_is_rewritten": IN_HELPERS,
    "file_is_written_by_a_shell": IN_HELPERS,
    "mapped_file_is_overwritten": IN_HELPERS,
    "predictable_default.py": IN_HELPERS,
    "removed_after_a_hook_fails.py": IN_HELPERS,
    "removed_while_open.py": IN_HELPERS,
    "temp_directory_lookup.py": IN_HELPERS,
    "unpacked_here": IN_HELPERS,
    "variable_gives_none": IN_HELPERS,
    "wipe_default_on_clear_flag.py": IN_HELPERS,
    "wipe_unpacked_in_working_directory.py": IN_HELPERS,
}
"""The respellings under which a finding is lost. An entry that is no longer needed fails."""

needs_posix = pytest.mark.skipif(windows.NATIVE, reason="the programs have Windows-only bugs")


def modules(path):
    if path in analysed_files():
        return {path.name: path.read_text(encoding="utf-8")}
    return {found.name: found.module for found in definitions(path)}


@functools.cache
def answer(source):
    """The code of each finding, so that a cause that is reported twice shows."""
    return sorted(finding.code for finding in analyse(source, Settings()).findings)


@pytest.mark.parametrize("path", RULE_FIXTURES + analysed_files(), ids=relative)
@pytest.mark.parametrize("respell", RESPELLINGS, ids=lambda respell: respell.__name__)
def test_spelling_does_not_change_the_answer(respell, path):
    differences = []
    for name, source in modules(path).items():
        tree = ast.parse(source)
        respell(tree, random.Random(name))
        respelled = ast.unparse(ast.fix_missing_locations(tree))
        if respell.__name__ in KNOWN_MISSES.get(name, ()):
            assert Counter(answer(respelled)) < Counter(answer(source)), f"{name} is no known miss"
        elif answer(respelled) != answer(source):
            differences.append(f"{name}: {answer(source)} became {answer(respelled)}\n{respelled}")
    assert not differences, "\n\n".join(differences)


@pytest.mark.parametrize("path", RULE_FIXTURES + analysed_files(), ids=relative)
def test_comments_and_docstrings_do_not_change_the_answer(path):
    for name, source in modules(path).items():
        commented = with_comments(source, random.Random(name))
        assert answer(commented) == answer(source), commented


@functools.cache
def fixed_programs():
    return lint(PROGRAMS, *SAFE)


@functools.cache
def run_programs(fixed, on_windows=False):
    texts = fixed_programs().texts if fixed else PROGRAMS
    outcomes = perform(texts, [Job(file, "main()") for file in texts], on_windows)
    return {job.file: outcome for job, outcome in outcomes.items()}


def test_most_programs_are_changed():
    changed = [file for file, text in fixed_programs().texts.items() if text != PROGRAMS[file]]
    assert len(changed) > 0.7 * len(USUAL)


@needs_posix
@pytest.mark.parametrize("file", PROGRAMS)
def test_fixed_program_gives_the_same_result(file):
    before, after = run_programs(fixed=False)[file], run_programs(fixed=True)[file]
    fixed = fixed_programs().texts[file]
    assert before.result is not None, before.harms
    assert (after.result, after.made) == (before.result, before.made), f"{after.harms}\n{fixed}"
    assert len(after.harms) <= len(before.harms), fixed
    assert not comments(PROGRAMS[file]) - comments(fixed)


@needs_posix
def test_fully_fixed_programs_work_on_windows():
    repaired = set(PROGRAMS) - {finding.file for finding in fixed_programs().findings}
    assert len(repaired) > 0.2 * len(USUAL)
    for file in sorted(repaired):
        outcome = run_programs(fixed=True, on_windows=True)[file]
        expected = run_programs(fixed=False)[file].result
        assert outcome.result == expected, f"{outcome.harms}\n{fixed_programs().texts[file]}"


def test_second_fix_changes_nothing():
    assert lint(fixed_programs().texts, *SAFE) == fixed_programs()
