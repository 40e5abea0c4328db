"""The diagnostics are the command's findings, and stay true as text and files change."""

import os

import pytest
from lsprotocol import types

from tempsafe_lint.rules import manual
from tests.front_ends.project import ROOT, posix_only
from tests.front_ends.samples import (
    CLEAN,
    LEAK,
    MKTEMP,
    STRICT_ONLY,
    USED_AFTER_REMOVAL,
    commented,
    joined,
    notebook,
)
from tests.server.editor import codes, until

pytestmark = pytest.mark.asyncio(loop_scope="module")

SEVERITIES = {"error": 1, "warning": 2, "note": 3}
TABLE = "[tool.tempsafe-lint]\n"
HELPER = """\
import contextlib
import tempfile


@contextlib.contextmanager
def scratch():
    with "\U0001f600" and tempfile.TemporaryDirectory() as folder:
        yield folder
"""
HARMLESS_HELPER = "def scratch():\n    return make()\n"
CALLER = """\
from helper import scratch


def read():
    with scratch() as folder:
        path = folder + "/data"
    with open(path) as file:
        return file.read()
"""


async def test_they_are_the_command_s_findings(editor):
    paths = sorted((ROOT / "fixtures").rglob("*.py"))[::25]
    texts = {f"m{n}.py": path.read_text(encoding="utf-8") for n, path in enumerate(paths)}
    texts |= {"helper.py": HELPER, "caller.py": CALLER, "nul.py": "\0", "broken.py": LEAK + "("}
    texts |= {"silenced.py": commented(LEAK, "# noqa"), "test_a.py": MKTEMP}
    expected = editor.project.write(texts).run("--output-format", "json").json()
    shown = [(name, found) for name in sorted(texts) for found in await editor.open(name)]
    assert {finding["severity"] for finding in expected} == set(SEVERITIES)
    assert len(shown) == len(expected)
    for (name, found), finding in zip(shown, expected, strict=True):
        assert (str(editor.project.folder / name), found.code, found.severity) == (
            finding["filename"],
            finding["code"],
            SEVERITIES[finding["severity"]],
        )
        assert found.range.start.line + 1 == finding["location"]["row"]
        assert found.range.end.line + 1 == finding["end_location"]["row"]
        assert all(finding[part] in found.message for part in ("message", "consequence", "help"))
        related = [note.message for note in found.related_information or ()]
        assert related == [note["message"] for note in finding["notes"]]


async def test_they_follow_unsaved_text_and_go_when_the_file_is_closed(editor):
    assert await editor.open("a.py", CLEAN) == []
    (found,) = await editor.change("a.py", MKTEMP)
    assert (found.code, found.source) == ("TMP501", "tempsafe-lint")
    assert editor.excerpt(MKTEMP, found.range) == "tempfile.mktemp()"
    editor.close("a.py")
    assert await editor.shown("a.py") == []


async def test_equal_definitions_that_move_keep_their_own_places(editor):
    method = "    def name(self):\n        return tempfile.mktemp()\n"
    twins = f"import tempfile\nclass A:\n{method}class B:\n{method}"
    await editor.open("a.py", twins)
    moved = twins.replace("):\n", "):  # note\n\n", 1)
    shown = await editor.change("a.py", moved)
    assert [found.range.start.line for found in shown] == [4, 7]
    assert {editor.excerpt(moved, found.range) for found in shown} == {"tempfile.mktemp()"}


async def test_a_related_line_may_lie_in_another_file(editor):
    editor.project.write({"a b/helper.py": HELPER})
    (found,) = await editor.open("a b/caller.py", CALLER)
    places = {note.location.uri: note.location.range for note in found.related_information}
    assert places.keys() == {editor.uri("a b/caller.py"), editor.uri("a b/helper.py")}
    excerpt = editor.excerpt(HELPER, places[editor.uri("a b/helper.py")])
    assert excerpt == '"\U0001f600" and tempfile.TemporaryDirectory()'


async def test_hovering_over_a_finding_shows_its_rule(editor):
    (found,) = await editor.open("a.py", MKTEMP)
    hovers = [
        await editor.client.text_document_hover_async(
            types.HoverParams(editor.document("a.py"), position)
        )
        for position in (found.range.start, types.Position(0, 0))
    ]
    assert (hovers[0].contents.value, hovers[1]) == (manual("TMP501"), None)


async def test_only_python_modules_are_checked(editor):
    others = {"a.ipynb": "python", "vscode-notebook-cell:/a.ipynb#1": "python", "a.txt": "text"}
    for name, language in others.items():
        text = notebook(MKTEMP) if name == "a.ipynb" else MKTEMP
        await editor.open(name, text, language, wait=False)
    assert codes(await editor.open("untitled:Untitled-1", MKTEMP)) == ["TMP501"]
    assert codes(await editor.open("script", MKTEMP)) == ["TMP501"]
    assert [name for name in others if editor.history(name)] == []


async def test_text_that_its_coding_line_cannot_hold(editor):
    assert codes(await editor.open("a.py", "# coding: ascii\n# \u20ac\n" + LEAK)) == ["TMP001"]
    assert codes(await editor.change("a.py", "# coding: cp1252\n# \u0441\n" + LEAK)) == []
    assert codes(await editor.change("a.py", "# coding: cp1251\n# \u0441\n" + LEAK)) == ["TMP401"]


async def test_half_typed_code_keeps_the_other_findings_and_is_reported_once_saved(editor):
    await editor.open("a.py", USED_AFTER_REMOVAL)
    for typed in ("def (\n", "def f(\n\n", "def f(x):\n\n'\n"):
        text = typed + USED_AFTER_REMOVAL
        (found,) = await editor.change("a.py", text)
        assert (found.code, editor.excerpt(text, found.range)) == ("TMP301", "open(path)")
        related = [editor.excerpt(text, note.location.range) for note in found.related_information]
        assert "tempfile.TemporaryDirectory()" in related
        assert await editor.actions("a.py", found.range.start.line + 1) == []
    assert await editor.change("a.py", text.replace("open(path)", "open(")) == []
    editor.save("a.py")
    await editor.shown("a.py", ["TMP001"])
    assert codes(await editor.change("a.py", USED_AFTER_REMOVAL)) == ["TMP301"]


async def test_an_old_result_is_never_published(editor):
    await editor.open("a.py", CLEAN)
    editor.type("a.py", MKTEMP + "# fault: slow\n")
    await editor.client.text_document_hover_async(  # by its answer, the slow check has been asked
        types.HoverParams(editor.document("a.py"), types.Position(0, 0))
    )
    for number in range(20):
        editor.type("a.py", MKTEMP + f"# {number}\n")
    assert codes(await editor.change("a.py", LEAK)) == ["TMP401"]
    await editor.open("b.py", CLEAN)  # which is checked after all of those
    assert [codes(params.diagnostics) for params in editor.history("a.py")] == [[], ["TMP401"]]


@posix_only
@pytest.mark.parametrize("fault", ["segfault", "panic"])
async def test_a_crash_costs_one_check(editor, fault):
    await editor.open("a.py", CLEAN)
    (found,) = await editor.change("a.py", f"{LEAK}# fault: {fault}\n")
    assert (found.code, found.message[:15]) == ("TMP001", "internal error:")
    assert editor.uri("a.py") in editor.client.log_messages[-1].message
    assert codes(await editor.change("a.py", LEAK + "# fault: print\n")) == ["TMP401"]


@posix_only
async def test_a_check_that_hangs_gives_way_to_the_next_edit(editor):
    await editor.open("a.py", LEAK + "# fault: hang\n", wait=False)
    await until(lambda: list(editor.project.folder.parent.glob("*.hanging")))
    assert codes(await editor.change("a.py", MKTEMP)) == ["TMP501"]
    (sign,) = editor.project.folder.parent.glob("*.hanging")
    with pytest.raises(ProcessLookupError):
        os.kill(int(sign.stem), 0)


async def test_a_helper_that_changes_on_disk(editor):
    assert await editor.open("caller.py", CALLER) == []
    editor.project.write({"helper.py": HELPER})
    await editor.shown("caller.py", ["TMP301"])
    editor.project.write({"helper.py": HARMLESS_HELPER})
    await editor.shown("caller.py", [])
    editor.project.write({"helper.py": HELPER})
    assert codes(await editor.change("caller.py", CALLER + "\n")) == ["TMP301"]


async def test_a_helper_that_is_not_saved(editor):
    await editor.open("helper.py", HARMLESS_HELPER)
    assert await editor.open("caller.py", CALLER) == []
    await editor.change("helper.py", HELPER)
    await editor.shown("caller.py", ["TMP301"])
    await editor.change("helper.py", HELPER + "def (")
    assert codes(await editor.change("caller.py", CALLER + "\n")) == ["TMP301"]
    editor.close("helper.py")
    await editor.shown("caller.py", [])


async def test_an_edit_to_an_unrelated_file_checks_nothing_again(editor):
    await editor.open("other.py", CLEAN)
    await editor.open("a.py", MKTEMP)
    await editor.change("other.py", LEAK)
    assert await editor.actions("a.py", 5)  # which waits for any check that is due
    assert len(editor.history("a.py")) == 1


async def test_settings_and_exclusions_are_read_again(editor):
    assert codes(await editor.open("pkg/a.py", joined(MKTEMP, STRICT_ONLY))) == ["TMP501"]
    for settings, wanted in {
        "strict = true": ["TMP501", "TMP403"],
        'extend-exclude = ["pkg"]': [],
        "selekt = []": ["TMP001"],
        'strict = ["TMP403"]\nper-file-ignores = {"a.py" = ["TMP5"]}': ["TMP403"],
    }.items():
        editor.project.write({"pyproject.toml": TABLE + settings})
        shown = await editor.shown("pkg/a.py", wanted)
        assert ("did you mean `select`" in str(shown)) == (wanted == ["TMP001"])


async def test_the_baseline_is_read_again(editor):
    editor.project.write({"pyproject.toml": TABLE + 'baseline = "old.json"'})
    (missing,) = await editor.open("a.py", LEAK)
    assert "old.json: cannot read the baseline" in missing.message
    assert editor.project.run("--write-baseline", "old.json").status == 0
    await editor.shown("a.py", [])
    assert codes(await editor.change("a.py", joined(MKTEMP, LEAK))) == ["TMP501"]
    assert await editor.actions("a.py", only=["source.fixAll"]) == []


async def test_the_default_exclusions_apply(editor):
    assert await editor.open(".venv/lib/a.py", LEAK) == []
    assert await editor.actions(".venv/lib/a.py", only=["source.fixAll"]) == []
