"""The code actions write what the command would, and nothing that is out of date."""

import pytest
from pygls.exceptions import JsonRpcException

from tests.front_ends.samples import LEAK, MKTEMP, REOPENED, TEXT_IN_BINARY, commented, joined
from tests.server.editor import codes

pytestmark = pytest.mark.asyncio(loop_scope="module")

FIX_ALL = "source.fixAll.tempsafe-lint"
MIXED = joined(LEAK, TEXT_IN_BINARY, REOPENED)


def fixed(editor, text, *options):
    return editor.project.run("--fix", *options, "-", stdin=text).data.decode()


async def test_a_safe_fix(editor):
    (found,) = await editor.open("a.py", LEAK)
    fix, _ = await editor.actions("a.py", 5, ["quickfix"])
    assert (fix.is_preferred, list(fix.diagnostics)) == (True, [found])
    assert fix.title.startswith("TMP401: ")
    assert editor.applied("a.py", fix) == fixed(editor, LEAK) != LEAK
    assert await editor.actions("a.py", 1) == []


async def test_an_unsafe_fix_says_so(editor):
    await editor.open("a.py", TEXT_IN_BINARY)
    fix, _ = await editor.actions("a.py", 6)
    assert (fix.title.startswith("TMP306 (unsafe): "), fix.is_preferred) == (True, False)
    assert editor.applied("a.py", fix) == fixed(editor, TEXT_IN_BINARY, "--unsafe-fixes")


@pytest.mark.parametrize("spoiled", ["breaks-syntax", "adds-finding"])
async def test_a_fix_that_fails_its_trial_is_not_offered(editor, spoiled):
    await editor.open("a.py", commented(LEAK, f"# fix: {spoiled}"))
    titles = [action.title for action in await editor.actions("a.py", 5)]
    assert titles == ["TMP401: silence with `# noqa`"]


@pytest.mark.parametrize(
    "text", [MIXED, MIXED.rstrip(), MIXED.replace("\n", "\r\n"), MIXED.replace("\n", "\r")]
)
async def test_fix_all_has_only_the_safe_fixes(editor, text):
    editor.project.write({"pyproject.toml": "[tool.tempsafe-lint]\nunsafe-fixes = true"})
    await editor.open("a.py", text)
    (action,) = await editor.actions("a.py", only=["source.fixAll"])
    result = editor.applied("a.py", action)
    assert (action.kind, result) == (FIX_ALL, fixed(editor, text, "--no-unsafe-fixes"))
    assert codes(await editor.change("a.py", result)) == ["TMP306"]
    assert await editor.actions("a.py", only=[FIX_ALL]) == []


async def test_only_the_kinds_that_are_asked_for(editor):
    await editor.open("a.py", LEAK)
    for only in ("refactor", "source.fixAll.ruff", "source.fix", "source.organizeImports"):
        assert await editor.actions("a.py", 5, [only]) == []
    assert [action.kind for action in await editor.actions("a.py", 5, ["source"])] == [FIX_ALL]


async def test_the_menu_s_fix_all_is_worked_out_when_chosen_and_only_for_its_version(editor):
    await editor.open("a.py", MIXED)
    action = (await editor.actions("a.py", 5))[-1]
    assert (action.kind, action.edit) == (FIX_ALL, None)
    resolved = await editor.client.code_action_resolve_async(action)
    assert editor.applied("a.py", resolved) == fixed(editor, MIXED)
    editor.type("a.py", "\n" + MIXED)
    with pytest.raises(JsonRpcException, match="has changed"):
        await editor.client.code_action_resolve_async(action)


async def test_actions_are_for_the_text_at_the_time_of_asking(editor):
    await editor.open("a.py", MKTEMP)
    editor.type("a.py", LEAK)
    assert (await editor.actions("a.py", 5))[0].title.startswith("TMP401")
    editor.type("a.py", LEAK + "# fault: slow\n")
    asked = editor.actions("a.py", 5)
    editor.type("a.py", LEAK + "\n")
    assert await asked == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tempfile.mktemp()\n", "tempfile.mktemp()  # noqa: TMP501\n"),
        ("tempfile.mktemp()", "tempfile.mktemp()  # noqa: TMP501"),
        ("tempfile.mktemp() \r\n", "tempfile.mktemp()  # noqa: TMP501\r\n"),
        (
            "tempfile.mktemp()  # type: ignore\n",
            "tempfile.mktemp()  # type: ignore  # noqa: TMP501\n",
        ),
        ("tempfile.mktemp()  # NOQA:E1,S3 why\n", "tempfile.mktemp()  # NOQA:E1,S3, TMP501 why\n"),
        ("tempfile.mktemp('# noqa: E1')\n", "tempfile.mktemp('# noqa: E1')  # noqa: TMP501\n"),
        ("tempfile.mktemp(\n)\n", "tempfile.mktemp(  # noqa: TMP501\n)\n"),
        ("tempfile.mktemp() \\\n + 'a'\n", "tempfile.mktemp() \\\n + 'a'  # noqa: TMP501\n"),
        ("tempfile.mktemp('''a\nb''')\n", "tempfile.mktemp('''a\nb''')  # noqa: TMP501\n"),
        ("f'''\n{tempfile.mktemp()}\n'''\n", "f'''\n{tempfile.mktemp()}\n'''  # noqa: TMP501\n"),
    ],
)
async def test_the_noqa_action(editor, before, after):
    start = "import tempfile\ndef name():\n    return "
    (found,) = await editor.open("a.py", start + before)
    actions = await editor.actions("a.py", found.range.start.line + 1, ["quickfix"])
    assert editor.applied("a.py", actions[-1]) == start + after
    assert await editor.change("a.py", start + after) == []
