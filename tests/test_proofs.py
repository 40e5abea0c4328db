"""Run the fixtures: each finding is a real harm, and each fix ends it. See docs/proofs.md."""

import functools
import re

import pytest

from tempsafe_lint.codes import NOT_FROM_TRACES, RULE_NAMES
from tests import windows
from tests.annotations import annotated_definitions, relative
from tests.linting import SAFE, UNSAFE, after, fixture_texts, lint_fixtures
from tests.stage.batch import Job, has_other_device, perform

POSIX, WINDOWS = "posix", "windows"

REFUSED = r"raised \w+: \[(WinError (5|32|145|267)|Errno 13)\]"
GONE = r"raised FileNotFoundError"
HARMS = {
    "TMP101": r"lost ",
    "TMP102": rf"lost |{GONE}",
    "TMP103": r"would delete outside the scratch folder: /kit-plugins|would lose ",
    "TMP104": r"would delete the temp root",
    "TMP105": r"lost ",
    "TMP106": r"raised TypeError: .*NoneType",
    "TMP107": r"would give rm the words \['.*/old', 'builds",
    "TMP201": rf"{REFUSED}|raised CalledProcessError|raised OperationalError: unable to open"
    r"|raised Fail: .*system error number (13|32)",
    "TMP202": rf"{REFUSED}|left behind",
    "TMP203": rf"{REFUSED}|raised OSError: \[Errno 22\]",
    "TMP204": rf"{REFUSED}|raised RecursionError",
    "TMP205": r"raised FileExistsError: \[WinError 183\]",
    "TMP206": r"raised PermissionError: \[WinError 5\]",
    "TMP301": rf"{GONE}|raised ValidationError|raised ValueError: .* closed file"
    r"|raised ChildProcessError: FileNotFoundError|left behind: a folder$",
    "TMP302": GONE,
    "TMP303": r"raised AssertionError",
    "TMP304": r"raised (AssertionError|JSONDecodeError|EOFError)",
    "TMP305": rf"raised (TypeError|AttributeError)|{GONE}: .*<TemporaryDirectory",
    "TMP306": r"raised TypeError: a bytes-like object is required",
    "TMP401": r"leaked a descriptor",
    "TMP402": r"left behind",
    "TMP403": r"left behind",
    "TMP404": r"leaked a descriptor|left behind",
    "TMP405": r"warned: ",
    "TMP501": r"lost model.bin",
    "TMP502": r"lost model.bin",
    "TMP503": r"raised OSError: \[Errno 18\]",
    "TMP504": r"published with mode 0[67]00",
    "TMP505": r"raised (KeyError: 'T|TypeError: .*NoneType)",
}
RECORDED = ("TMP103", "TMP104")

# That file describes code that destroys data, with no thought for where it runs.
RUNNABLE = [
    found for found in annotated_definitions() if found.runs and found.path.name != "deletion.py"
]


def harmful_codes(definition):
    return definition.expectation.codes | definition.expectation.strict_codes


def is_about(definition, prefixes):
    """Whether the definition expects such a code, or stands in the fixture of such a rule."""
    subjects = [definition.path.name.upper(), *harmful_codes(definition)]
    return any(subject.startswith(prefixes) for subject in subjects)


def platforms(definition):
    """TMP1xx and TMP5xx fixtures use `rm`, symbolic links and a second file system."""
    return [POSIX] if is_about(definition, ("TMP1", "TMP5")) else [POSIX, WINDOWS]


def jobs(definition):
    file, recorded = relative(definition.path), is_about(definition, RECORDED)
    return [Job(file, run.code, run.condition, recorded) for run in definition.runs]


def is_possible(job):
    return job.condition != "across-devices" or has_other_device()


def fix_options(definition):
    """The options that repair it, whether or not the fixture promises that they do."""
    for options in (SAFE, UNSAFE):
        fixed, remaining = after(definition, *options)
        if fixed.source != definition.source and not remaining:
            return options
    return None


@functools.cache
def batch(platform, options):
    texts, chosen = fixture_texts(), RUNNABLE
    if options:
        texts = lint_fixtures(*options).texts
        chosen = [found for found in RUNNABLE if fix_options(found) == options]
    wanted = [job for found in chosen if platform in platforms(found) for job in jobs(found)]
    return perform(texts, list(filter(is_possible, wanted)), on_windows=platform == WINDOWS)


def outcomes(definition, platform, options=()):
    if platform == WINDOWS:
        windows.require()
    elif windows.NATIVE:
        pytest.skip("needs Linux or macOS")
    if not all(map(is_possible, jobs(definition))):
        pytest.skip("needs /dev/shm on another file system than the temp directory")
    return {job: batch(platform, options)[job] for job in jobs(definition)}


def harms(definition, platform, options=()):
    found = outcomes(definition, platform, options).values()
    return [harm for outcome in found for harm in outcome.harms]


def each(definitions):
    return pytest.mark.parametrize("definition", definitions, ids=lambda found: found.id)


def each_on_its_platforms(definitions):
    pairs = [
        pytest.param(found, platform, id=f"{found.id}-{platform}")
        for found in definitions
        for platform in platforms(found)
    ]
    return pytest.mark.parametrize(("definition", "platform"), pairs)


def only_for_windows(definition):
    return all(code.startswith("TMP2") for code in harmful_codes(definition))


HARMFUL = [found for found in RUNNABLE if harmful_codes(found)]
REPAIRED = [found for found in HARMFUL if found.expectation.fix]


@each(HARMFUL)
def test_harm_is_real(definition):
    for code in harmful_codes(definition):
        done = harms(definition, WINDOWS if code.startswith("TMP2") else POSIX)
        assert any(re.match(HARMS[code], harm) for harm in done), (code, done)


@each(list(filter(only_for_windows, HARMFUL)))
def test_windows_bug_raises_nothing_elsewhere(definition):
    assert [harm for harm in harms(definition, POSIX) if harm.startswith("raised")] == []


@each_on_its_platforms([found for found in RUNNABLE if not harmful_codes(found)])
def test_clean_fixture_does_no_harm(definition, platform):
    assert harms(definition, platform) == []


def check_repair(definition, platform, options):
    source = after(definition, *options)[0].source
    for job, fixed in outcomes(definition, platform, options).items():
        assert fixed.harms == [], f"{job}\n{source}"
        original = outcomes(definition, WINDOWS if windows.NATIVE else POSIX)[job]
        if original.result is not None:
            assert fixed.result == original.result, f"{job}\n{source}"
            if not any(harm.startswith("lost") for harm in original.harms):
                assert fixed.made == original.made, f"{job}\n{source}"


@each_on_its_platforms(REPAIRED)
def test_fix_does_the_same_work_without_the_harm(definition, platform):
    options = fix_options(definition)
    assert options, "no fix was made"
    check_repair(definition, platform, options)


@each_on_its_platforms([found for found in HARMFUL if not found.expectation.fix])
def test_fix_that_is_not_promised_is_right_or_absent(definition, platform):
    if options := fix_options(definition):
        check_repair(definition, platform, options)
    else:
        assert after(definition, *UNSAFE)[0].source == definition.source


@pytest.mark.parametrize("code", sorted(set(RULE_NAMES) - NOT_FROM_TRACES))
def test_every_rule_is_proven(code):
    assert any(harmful_codes(found) == {code} for found in HARMFUL)
    assert any(is_about(found, code) and not harmful_codes(found) for found in RUNNABLE)
    if code not in ("TMP103", "TMP104", "TMP301", "TMP502", "TMP504"):  # these have no fix
        assert any(found.expectation.codes == {code} for found in REPAIRED)
