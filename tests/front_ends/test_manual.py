"""The commands, settings and lists in the README and the docs agree with the program."""

import doctest
import json
import re
import shlex

import pytest

import tempsafe_lint
from tempsafe_lint.checking import baseline
from tempsafe_lint.cli.arguments import build_parser, chosen_options, parse
from tempsafe_lint.config.options import READERS
from tempsafe_lint.discovery.exclusions import DEFAULT_FOLDERS
from tempsafe_lint.library.rows import HOLDER_SETTINGS, Deleter
from tempsafe_lint.report import FORMATS
from tempsafe_lint.source import limits
from tempsafe_lint.source.loading import MAX_MEGABYTES
from tempsafe_lint.workers.child import SECONDS_PER_CALL
from tests.front_ends.project import ROOT
from tests.front_ends.samples import CLEAN, LEAK

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
MANUAL = [
    f"docs/{name}.md"
    for name in ("api", "baseline", "command-line", "files", "integrations", "output", "settings")
]
FLAGS = {flag for action in build_parser()._actions for flag in action.option_strings}


def blocks(page, *languages):
    found = re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```", PAGES[page])
    return [block for language, block in found if language in languages]


def commands(page, program):
    """The arguments of each call of `program` in the page's shell and CI examples."""
    text = "\n".join(blocks(page, "sh", "bash", "console", "yaml"))
    before = r"^ *(?:\$ |- |(?:- )?run: |.*&& )?(?:\S*/)?"
    calls = re.findall(rf"(?m){before}{program}(?= |$)([^<>|&\n]*)", text)
    return [shlex.split(call, comments=True) for call in calls]


def first_column(page, heading):
    """The names in the first column of the table whose header starts with `heading`."""
    table = PAGES[page].partition(f"\n| {heading} |")[2].partition("\n\n")[0]
    return set(re.findall(r"`([\w-]+)", "".join(re.findall(r"(?m)^\|[^|]*", table))))


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "tempsafe-lint")])
def test_commands_have_real_options_and_values(page):
    for words in commands(page, "tempsafe-lint"):
        if words not in (["--help"], ["--version"]):
            chosen_options(parse(words))  # either raises on a mistake


@pytest.mark.parametrize("page", [page for page in MANUAL if commands(page, "tempsafe-lint")])
def test_the_manual_s_commands_run_in_their_order(project, page):
    project.write({"src/app.py": LEAK, "tests/test_app.py": CLEAN})
    runs = [project.run(*words) for words in commands(page, "tempsafe-lint")]
    runs += [project.flake8(*words) for words in commands(page, "flake8")]
    assert [done.err for done in runs if done.status not in (0, 1) or "error" in done.err] == []


TABLES = [
    pytest.param(block, id=f"{page}-{number}")
    for page in PAGES
    for number, block in enumerate(blocks(page, "toml"))
    if "tool.tempsafe" in block
]


@pytest.mark.parametrize("table", TABLES)
def test_settings_are_accepted(project, table):
    done = project.write({"pyproject.toml": table}).run("--show-settings")
    assert (done.status, done.err) == (0, "")
    assert f"# Settings file: {project.folder / 'pyproject.toml'}" in done.out


def test_hooks_have_the_real_id_and_real_options():
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    examples = "".join(b for page in PAGES for b in blocks(page, "yaml") if "hooks:" in b)
    assert set(re.findall(r"id: (temp\S+)", examples)) == set(re.findall(r"id: (\S+)", hooks))
    assert set(re.findall(r"--[\w-]+", examples)) <= FLAGS


def test_the_manual_names_no_option_that_does_not_exist():
    named = {flag for page in MANUAL for flag in re.findall(r"`(--[\w-]+)", PAGES[page])}
    assert named <= FLAGS


def test_every_option_key_and_format_is_listed():
    assert first_column("docs/command-line.md", "Option") == FLAGS
    assert first_column("docs/settings.md", "Key") == set(READERS)
    fields = {field.replace("_", "-") for field in HOLDER_SETTINGS + Deleter._fields}
    assert first_column("docs/settings.md", "Field") == fields
    assert first_column("docs/output.md", "Format") == set(FORMATS)


def test_every_json_field_is_listed(project):
    (finding,) = project.run("--output-format", "json", "-", stdin=LEAK).json()
    assert first_column("docs/output.md", "Field") == set(finding)


def test_the_skipped_folders_and_the_limits_are_listed():
    page = PAGES["docs/files.md"]
    folders = page.partition("| Kind |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\S+)`", folders)) == DEFAULT_FOLDERS | {"build"}
    values = [value for name, value in vars(limits).items() if re.fullmatch(r"[A-Z][A-Z_]+", name)]
    numbers = [value for value in values if isinstance(value, int)]
    listed = re.findall(r"\| ([\d,]+)[ \w]* \|$", page, re.MULTILINE)
    assert sorted(listed) == sorted(f"{n:,}" for n in [*numbers, MAX_MEGABYTES, SECONDS_PER_CALL])


def test_the_baseline_example_is_a_baseline(project):
    (example,) = blocks("docs/baseline.md", "json")
    file = str(project.write({"old.json": example}).folder / "old.json")
    entries = [(path, entry) for path, listed in baseline.load(file).items() for entry in listed]
    assert json.loads(baseline.dump(file, entries)) == json.loads(example)


def test_the_api_page():
    (session,) = blocks("docs/api.md", "pycon")
    example = doctest.DocTestParser().get_doctest(session, {}, "api.md", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
    for name in set(tempsafe_lint.__all__) - {"check", "fix"}:
        row = re.search(rf"(?m)^\| `{name}` \|(.*)", PAGES["docs/api.md"])[1]
        assert tuple(re.findall(r"`([a-z]+)`", row)) == getattr(tempsafe_lint, name)._fields


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", PAGES[page])
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []
