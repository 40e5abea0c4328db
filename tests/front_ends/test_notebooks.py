"""The code cells of Jupyter notebooks."""

import json

import pytest

from tests.front_ends.samples import LEAK, MKTEMP, code_cell, notebook

PROSE = {"cell_type": "markdown", "metadata": {}, "source": ["Größe: tempfile.mktemp()"]}
BUG = "name = tempfile.mktemp()\nprint(name)"

TOLERATED = {
    "line_magic": "%matplotlib inline\n%load_ext autoreload",
    "shell": "!pip install \\\n    onnx",
    "assigned": "files = !ls\nfolder = %pwd",
    "in_a_block": "if ready:\n    !echo it's done\nelse:\n    %time run()",
    "help": "tempfile.mktemp?\n??tempfile",
    "automagic": "pip install onnx",
    "other_language": "%%bash\nfor f in *; do tempfile.mktemp(); done",
    "modulo": 'text = ("%d"\n    % 1)\nquoted = """\n!not shell\n"""',
    "top_level_await": "await ready()",
    "empty": "",
}


@pytest.fixture(scope="module")
def found(shared_project):
    files = {
        name: notebook("import tempfile", cell, PROSE, BUG) for name, cell in TOLERATED.items()
    }
    files["timed"] = notebook("import tempfile", "%%time\n%time " + BUG)
    files["silenced"] = notebook("import tempfile", BUG.replace("()", "()  # noqa: TMP501"))
    files["julia"] = notebook(MKTEMP, language="julia")
    files["blank"] = ""
    files["cut_short"] = notebook(MKTEMP)[:-20]
    files["a_list"] = "[1]"
    files["old_format"] = '{"worksheets": [], "nbformat": 3}'
    files["too_deep"] = "[" * 200_000
    project = shared_project({f"{name}.ipynb": content for name, content in files.items()})
    everything = project.run("--output-format", "json").json()
    return lambda name: [
        (item["code"], item["cell"], item["location"]["row"], item["location"]["column"])
        for item in everything
        if item["filename"] == str(project.folder / f"{name}.ipynb")
    ]


@pytest.mark.parametrize("name", TOLERATED)
def test_ipython_syntax_is_tolerated_and_positions_count_from_the_cell(found, name):
    assert found(name) == [("TMP501", 4, 1, 8)]


def test_timed_code_is_still_checked(found):
    assert found("timed") == [("TMP501", 2, 2, 14)]


@pytest.mark.parametrize("name", ["silenced", "julia", "blank"])
def test_nothing_to_report(found, name):
    assert found(name) == []


@pytest.mark.parametrize("name", ["cut_short", "a_list", "old_format", "too_deep"])
def test_a_broken_notebook_cannot_be_analysed(found, name):
    assert found(name) == [("TMP001", None, 1, 1)]


def test_the_report_names_the_cell_and_shows_it_as_written(project):
    project.write({"a.ipynb": notebook(PROSE, "import tempfile", "%time " + BUG)})
    shown = project.run().out
    assert shown.startswith("a.ipynb:cell 3:1:14: TMP501 ")
    assert "1 | %time name = tempfile.mktemp()\n" in shown
    assert "cell 3, line 1" in project.run("--output-format", "gitlab").json()[0]["description"]


LAYOUTS = {
    "jupyter": lambda content: json.dumps(content, indent=1, ensure_ascii=False) + "\n",
    "compact": lambda content: json.dumps(content, separators=(",", ":")),
    "windows": lambda content: "\ufeff" + json.dumps(content, indent=2).replace("\n", "\r\n"),
}


def test_a_fix_changes_nothing_but_the_cell_s_source(project):
    source = LEAK + "!echo é\ndone = 1"
    fixed = project.run("--fix", "-", stdin=LEAK).data.decode() + "!echo é\ndone = 1"
    assert fixed != source

    def files(source):
        output = {"output_type": "stream", "name": "stdout", "text": [LEAK]}
        cell = code_cell(source) | {"outputs": [output], "execution_count": 7}
        forms = {"lines": cell, "string": cell | {"source": source}}
        return {
            f"{layout}_{form}.ipynb": dump(json.loads(notebook(PROSE, cell, "%pwd")))
            for layout, dump in LAYOUTS.items()
            for form, cell in forms.items()
        }

    assert project.write(files(source)).run("--fix").status == 0
    assert {name: project.text(name) for name in project.names()} == files(fixed)


def test_a_fix_may_reach_into_an_earlier_cell(project):
    project.write({"a.ipynb": notebook("import tempfile", LEAK.partition("\n\n\n")[2])})
    assert project.run("--fix").status == 0
    cells = ["".join(cell["source"]) for cell in json.loads(project.text("a.ipynb"))["cells"]]
    assert "import os" in cells[0]
    assert "os.close(" in cells[1]


def cells_after_fixing(project, *cells):
    project.write({"a.ipynb": notebook(*cells)}).run("--fix")
    return ["".join(cell["source"]) for cell in json.loads(project.text("a.ipynb"))["cells"]]


@pytest.mark.parametrize("first", ["%%capture\n!echo hi", "cd .", "%%bash\nls"])
def test_no_import_is_put_above_a_magic_that_must_be_first(project, first):
    leak = "def name():\n    _, path = tempfile.mkstemp()\n    return path"
    before, imports, timed = cells_after_fixing(
        project, first, "import json, tempfile", f"%%time\n{leak}"
    )
    assert (before, imports) == (first, "import json, tempfile\nimport os")
    assert timed.startswith("%%time\ndef")
    local = leak.replace("\n", "\n    import tempfile\n", 1)
    before, function = cells_after_fixing(project, first, local)
    assert before == first
    is_python = not first.startswith("%%bash")  # then the import would belong above the magic
    assert function == local if is_python else function.startswith("import os\n")
