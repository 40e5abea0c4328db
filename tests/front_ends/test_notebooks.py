"""The code cells of Jupyter notebooks."""

import ast
import json
import textwrap

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from tempsafe_lint.report import FORMATS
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
    "timed_loop": "%time for n in range(3): print(n)\nif ready:\n    %time with lock: run()",
    "timed_command": "%time !ls\n%time files = !ls\n%timeit -n 3 run()\n%time [n for n in x]",
    "nested_cell_magic": "%%capture\n%%writefile a.txt\nit's tempfile.mktemp()",
    "timed_script": "%%time\n\n%%bash\nfor f in *; do tempfile.mktemp(); done",
    "assigned_item": "d['k'] = %env X\na.b[f(n=1)], c = !ls\nn: int = %pwd",
    "help_on_an_item": "x[0]?\nx[-1].y??\n%time?\n*int*?",
    "help_on_a_cell_magic": "%%bash?",
    "indented": "    a = 1\n    if a:\n        !ls",
    "prompts": ">>> for n in x:\n...     print(n)\n>>> done = 1",
    "ipython_prompts": "In [1]: for n in x:\n   ...:     print(n)",
    "sql_line": "%sql SELECT 1\nrows = 1",
}
NOT_FOR_IPYTHON = {
    "sql_cell": "%sql\nSELECT * FROM t WHERE a = 'tempfile.mktemp()'",
    "sql_that_goes_on": "%sql SELECT *\nFROM t",
    "markdown": "%md\ntempfile.mktemp()",
    "vscode": code_cell("let n = tempfile.mktemp();")
    | {"metadata": {"vscode": {"languageId": "js"}}},
    "surrogate_in_prose": PROSE | {"source": ["\ud83d"]},
}
# A cell, and the line of its error.
BROKEN = {
    "unclosed": ("a = 1\nb = (", 2),
    "open_string": ('text = """', 1),
    "python_2": ("\nprint tempfile.mktemp()", 2),
    "no_body": ("if a:", 1),
    "surrogate": ("text = '\ud83d'", 1),
    "continued": ("a = \\", 1),
}
# A cell, and the line and column of its `mktemp`.
CHECKED = {
    "timed": ("%%time\n%time " + BUG, 2, 14),
    "in_a_timed_loop": ("if a:\n    %time for n in x: print(tempfile.mktemp())", 2, 29),
    "in_an_indented_cell": ("%%capture\n  a = 1\n  print(tempfile.mktemp())", 3, 9),
    "after_a_prompt": (">>> print(tempfile.mktemp())", 1, 11),
    "like_help": ("print(tempfile.mktemp())  # why?", 1, 7),
    "like_an_assignment": ("print(tempfile.mktemp(), 'a = %d' % 1, '''b = !c?\n''')", 1, 7),
}


@pytest.fixture(scope="module")
def found(shared_project):
    cells = TOLERATED | NOT_FOR_IPYTHON | {name: cell for name, (cell, _) in BROKEN.items()}
    files = {
        name: notebook("import tempfile", cell, PROSE, BUG).encode(errors="backslashreplace")
        for name, cell in cells.items()
    }
    files |= {name: notebook("import tempfile", cell) for name, (cell, _, _) in CHECKED.items()}
    files["only_in_the_broken_cell"] = notebook("a = 1", "import tempfile\ndef (")
    files["broken_and_silenced"] = notebook("import tempfile", "a = 1\ndef (  # noqa: TMP001")
    files["broken_and_not_ours"] = notebook("import os\nos.remove(name)", "def (")
    files["closed_when_mended"] = notebook(
        "import tempfile\nfd, path = tempfile.mkstemp()", "os.close(fd\nos.remove(path)"
    )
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


@pytest.mark.parametrize("name", TOLERATED | NOT_FOR_IPYTHON)
def test_ipython_syntax_is_tolerated_and_positions_count_from_the_cell(found, name):
    assert found(name) == [("TMP501", 4, 1, 8)]


def ipython_accepts(cell):
    """Whether it turns the cell into Python. Nothing is run."""
    try:
        python = TransformerManager().transform_cell(cell)
        compile(python, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return False
    return True


def test_ipython_agrees_on_which_cells_are_broken():
    cells = TOLERATED | {name: case[0] for name, case in (CHECKED | BROKEN).items()}
    refused = {name for name, cell in cells.items() if not ipython_accepts(cell)}
    assert refused == {*BROKEN, "automagic"}  # the shell finds that one, at a later step


@pytest.mark.parametrize("name", CHECKED)
def test_python_among_ipython_syntax_is_checked_in_its_own_columns(found, name):
    assert found(name) == [("TMP501", 2, *CHECKED[name][1:])]


@pytest.mark.parametrize("name", BROKEN)
def test_a_cell_that_does_not_parse_costs_only_itself(found, name):
    assert [one[:3] for one in found(name)] == [("TMP001", 2, BROKEN[name][1]), ("TMP501", 4, 1)]


@pytest.mark.parametrize("name", ["only_in_the_broken_cell", "closed_when_mended"])
def test_nothing_is_guessed_of_a_broken_cell(found, name):
    assert [one[:2] for one in found(name)] == [("TMP001", 2)]


@pytest.mark.parametrize("form", FORMATS)
def test_a_lone_surrogate_can_be_shown(project, form):
    content = notebook("import tempfile; '\ud83d'").encode(errors="backslashreplace")
    done = project.write({"a.ipynb": content}).run("--output-format", form)
    assert (done.status, done.err, "TMP001" in done.out) == (1, "", True)


@pytest.mark.parametrize(
    "name", ["silenced", "julia", "blank", "broken_and_silenced", "broken_and_not_ours"]
)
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


def test_other_cells_are_fixed_around_a_broken_one(project):
    leak = LEAK.partition("\n\n\n")[2]
    cells = cells_after_fixing(project, "import tempfile", "\ndef (\n", leak, "%sql\nSELECT 1")
    assert cells[:2] + cells[3:] == ["import os\nimport tempfile", "\ndef (\n", "%sql\nSELECT 1"]
    assert "os.close(" in cells[2]


@pytest.mark.parametrize("margin", ["  ", ">>> "])
def test_no_fix_is_made_in_a_cell_with_a_margin(project, margin):
    cells = ["import os, tempfile", textwrap.indent(LEAK.partition("\n\n\n")[2], margin)]
    assert cells_after_fixing(project, *cells) == cells
    assert project.run().codes == ["TMP401"]


def test_a_fix_does_not_copy_what_stands_in_for_a_magic(project):
    cells = [
        "import os, tempfile",
        "%time fd, path = tempfile.mkstemp()\nprint(path)",
        "with tempfile.NamedTemporaryFile() as a:\n    a.write(b'a')\n    %time open(a.name)",
        "with tempfile.TemporaryFile() as b:\n    b.write(b'b')\n    %time print(b.read())",
    ]
    project.write({"a.ipynb": notebook(*cells)}).run("--fix", "--unsafe-fixes")
    after = ["".join(cell["source"]) for cell in json.loads(project.text("a.ipynb"))["cells"]]
    assert [cell for cell in after if "\f" in cell or not ipython_accepts(cell)] == []
    assert "".join(after).count("%time ") == 3
