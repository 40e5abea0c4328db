"""The scripts that measure on real code, run on a small package and repository made here."""

import random
import subprocess
import sys

import pytest

from check_fixes import damage
from check_packages import Site, is_met
from measuring.linter import Report
from measuring.mutations import mutate
from measuring.syntax import syntax_damage
from measuring.tables import CORPUS, PROJECT, read_table
from score_real_bugs import FITTING_CODES, why_missed

LEAKY = """\
import tempfile


def reserve():
    descriptor, path = tempfile.mkstemp()  # the caller removes it
    return path
"""
MENDED = "import os\n" + LEAKY.replace("    return", "    os.close(descriptor)\n    return")
FINDINGS_HEADER = "package\tpath\tline\tcode\tverdict\treason\n"


def script(name, *arguments):
    command = [sys.executable, PROJECT / "scripts" / f"{name}.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.fixture
def cached(tmp_path):
    """Options for one package that is already in the cache, with its only file vendored."""
    vendored = tmp_path / "packages" / "demo-1.0" / "_vendor"
    vendored.mkdir(parents=True)
    (vendored / "leaky.py").write_text(LEAKY)
    (tmp_path / "pins.txt").write_text("demo==1.0\n")
    return "--cache", tmp_path, "--packages", tmp_path / "pins.txt"


def test_check_packages_shows_new_and_gone_findings(cached, tmp_path):
    listed = tmp_path / "findings.tsv"
    listed.write_text(FINDINGS_HEADER + "demo-1.0\told.py\t1\tTMP501\tfalse\twhy\n")
    code, output = script("check_packages", *cached, "--findings", listed)
    assert code == 1
    assert "New (1): demo-1.0 _vendor/leaky.py 5 TMP401 ?" in output
    assert "Gone (1): demo-1.0 old.py 1 TMP501 false why" in output

    listed.write_text(FINDINGS_HEADER + "demo-1.0\t_vendor/leaky.py\t5\tTMP401\ttrue\twhy\n")
    code, output = script("check_packages", *cached, "--findings", listed)
    assert code == 0
    assert "| TMP401 | 1 | 1/1 (100.0%) | 0 |" in output


def test_a_bad_row_is_named(cached, tmp_path):
    listed = tmp_path / "findings.tsv"
    listed.write_text(FINDINGS_HEADER + "demo-1.0\told.py\t1\tTMP501\t?\twhy\n")
    code, output = script("check_packages", *cached, "--findings", listed)
    assert code == 2
    assert "findings.tsv:2: verdict is not one of true, false" in output


def test_check_fixes_changes_only_its_copy(cached, tmp_path):
    pytest.importorskip("ruff")
    code, output = script("check_fixes", *cached)
    assert code == 0
    assert "+ os.close(descriptor)" in output
    assert "| TMP401 | 1/1 (100.0%) |" in output
    assert (tmp_path / "packages/demo-1.0/_vendor/leaky.py").read_text() == LEAKY


def test_score_real_bugs_reads_both_sides_of_a_commit(tmp_path):
    clone = tmp_path / "owner+name"
    clone.mkdir()
    git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for text in (LEAKY, MENDED):
        (clone / "tool").write_text(text)
        subprocess.run([*git, "add", "tool"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", "Change"], check=True)
    rows = [
        "kind reach repo fix_commit path bug_lines fixed_path fixed_lines fixed_clean",
        "fd-leak local owner/name HEAD tool 5-5 tool 6-7 yes",
        "chdir local owner/name HEAD tool 5-5 tool 6-7 yes",
    ]
    bugs = tmp_path / "bugs.tsv"
    bugs.write_text("\n".join(rows).replace(" ", "\t"))
    places = "--clones", tmp_path, "--trees", tmp_path / "trees"
    code, output = script("score_real_bugs", *places, "--bugs", bugs, "--no-peers")
    assert code == 0
    assert "02 chdir (local) owner/name: not reported in 5-5; the file has TMP401 at 5" in output
    assert "| fd-leak | 1 | 1 | | chdir | 1 | 0 | | all | 2 | 1 |" in output


@pytest.mark.parametrize(
    ("before", "after", "fixed_clean", "caught"),
    [
        ([(20, "TMP401")], [], "yes", True),
        ([(10, "TMP401")], [], "yes", False),
        ([(3, "TMP501")], [], "yes", False),
        ([(3, "TMP401")], [(9, "TMP401")], "yes", False),
        ([(3, "TMP401")], [(9, "TMP401")], "no", True),
        ([(3, "TMP401")], [(30, "TMP401")], "yes", True),
        ([(3, "TMP401")], [(30, "TMP001")], "yes", False),
    ],
)
def test_what_counts_as_caught(before, after, fixed_clean, caught):
    bug = {"bug_lines": "3-9,20-20", "fixed_lines": "3-9", "fixed_clean": fixed_clean}
    before, after = ([Report("a.py", *found) for found in side] for side in (before, after))
    assert (not why_missed(bug, before, after, {"TMP401"})) == caught


@pytest.mark.parametrize(
    ("line", "code", "reported"), [(9, "TMP401", True), (10, "TMP401", False), (9, "TMP402", False)]
)
def test_a_label_is_about_its_own_code_and_lines(line, code, reported):
    label = {"package": "p", "path": "a.py", "first_line": "3", "last_line": "9", "code": "TMP401"}
    found = {Site("p", "a.py", line, code)}
    assert is_met({**label, "verdict": "bug"}, found) == reported
    assert is_met({**label, "verdict": "fine"}, found) != reported


def test_damage_is_noticed():
    assert damage(LEAKY.encode(), MENDED.encode()) == []
    assert damage(b"a = 1  # why\n", b"a = 1\n") == ["lost the comment `# why`"]
    assert damage(b"a = 1\n", b"a = (\n")[0].startswith("no longer parses")
    assert syntax_damage(b"type A[T = int] = T\n", b"type A[T = int] =\n")


def test_mutants_are_repeatable_varied_and_mostly_valid():
    def mutants():
        return [mutate(random.Random(seed), LEAKY, MENDED) for seed in range(50)]

    assert mutants() == mutants()
    assert len(set(mutants())) > 40
    assert sum(not syntax_damage(b"", mutant) for mutant in mutants()) > 35


def test_a_short_fuzzing_run_finds_nothing():
    code, output = script("fuzz", "--count", "30")
    assert code == 0, output


def test_the_corpus_tables_are_well_formed():
    pins = {pin.replace("==", "-") for pin in (CORPUS / "packages.txt").read_text().split()}
    labels = read_table(CORPUS / "labels.tsv", package=pins, verdict=("fine", "bug"))
    findings = read_table(CORPUS / "findings.tsv", package=pins, verdict=("true", "false"))
    assert all(row["reason"] for row in [*labels, *findings])
    kinds = {bug["kind"] for bug in read_table(CORPUS / "bugs.tsv")}
    assert kinds <= {*FITTING_CODES, "other"}
    repositories = {row["repo"] for row in read_table(CORPUS / "repositories.tsv")}
    sample = read_table(
        CORPUS / "repository-findings.tsv",
        repo=repositories,
        verdict=("true", "false"),
        worth_fixing=("yes", "no"),
    )
    assert all(row["reason"] for row in sample)
