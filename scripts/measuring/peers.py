"""Other linters, each run with its rules about temporary files and unclosed resources."""

import json
import os

from measuring.linter import Report, read_ruff_json, relative_path
from measuring.programs import output_of, require_program

RUFF_RULES = "S108,S306,SIM115"
BANDIT_RULES = "B108,B306"
PYLINT_RULES = "consider-using-with"
SEMGREP_RULES = (  # below python/lang in the semgrep-rules repository
    "best-practice/hardcoded-tmp-path.yaml",
    "best-practice/open-never-closed.yaml",
    "correctness/file-object-redefined-before-close.yaml",
    "correctness/tempfile/flush.yaml",
    "correctness/tempfile/mktemp.yaml",
)


def ruff_command(rules=RUFF_RULES):
    options = ["--isolated", "--no-cache", "--exclude", "", "--no-respect-gitignore"]
    return [require_program("ruff"), "check", *options, "--select", rules]


def bandit_command():
    return [require_program("bandit"), "--quiet", "-r", "-t", BANDIT_RULES]


def ruff(folder, rules=RUFF_RULES):
    output = output_of([*ruff_command(rules), "--output-format", "json", "."], folder)
    return [found for found in read_ruff_json(output, folder) if found.code in rules.split(",")]


def bandit(folder):
    output = output_of([*bandit_command(), "--format", "json", "."], folder)
    return [
        Report(relative_path(folder, found["filename"]), found["line_number"], found["test_id"])
        for found in json.loads(output)["results"]
    ]


def pylint(folder):
    options = ["--rcfile", os.devnull, "--persistent=n", "--exit-zero", "--output-format=json"]
    rules = ["--disable=all", f"--enable={PYLINT_RULES}"]
    files = sorted(path.relative_to(folder) for path in folder.rglob("*.py"))
    output = output_of([require_program("pylint"), *options, *rules, *files], folder)
    return [
        Report(relative_path(folder, found["path"]), found["line"], found["symbol"])
        for found in json.loads(output)
        if found["symbol"] in PYLINT_RULES.split(",")
    ]


def semgrep(folder, rules_checkout):
    options = ["--json", "--quiet", "--metrics=off", "--disable-version-check", "--no-git-ignore"]
    rules = [f"--config={rules_checkout.resolve() / 'python/lang' / r}" for r in SEMGREP_RULES]
    output = output_of([require_program("semgrep"), "scan", *options, *rules, "."], folder, (0,))
    return [
        Report(relative_path(folder, found["path"]), found["start"]["line"], found["check_id"])
        for found in json.loads(output)["results"]
    ]
