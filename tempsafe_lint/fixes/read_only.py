"""The fix that lets `shutil.rmtree` delete read-only files."""

from __future__ import annotations

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.source.fragment import Site

_HANDLER = "_remove_read_only"


def add_handler(editor: Editor, call: Site) -> str:
    require(editor.scope.callee(call) == "shutil.rmtree")
    keyword = "onexc" if editor.index.settings.target_version >= (3, 12) else "onerror"
    editor.add_arguments(call, f"{keyword}={_HANDLER}")
    if _HANDLER not in editor.module.outline.top_level:
        require(next(editor.module.mentions(_HANDLER), None) is None)
        _define_handler(editor)
    editor.describe(Unprovable("read-only files are now deleted on Windows too"))
    return "add a handler that clears the flag"


def _define_handler(editor: Editor) -> None:
    """Put it after the imports. It leaves a link alone, since `chmod` would change its target."""
    module = editor.module
    first = min([editor.offset, *(found.start for found in module.outline.definitions[:1])])
    imports = [e.offset for e in module.all_imports if e.unconditional and e.offset < first]
    require(
        imports
        and not any(entry.scope for entry in module.all_imports if entry.name in ("os", "stat"))
    )
    os, stat = editor.spell("os"), editor.spell("stat")
    place, step = module.outline.line_end(max(imports)), module.outline.indent_unit
    blank = len(module.text[place : place + 2]) - len(module.text[place : place + 2].lstrip("\n"))
    lines = [
        f"def {_HANDLER}(remove, path, _error):",
        f"{step}if remove not in ({os}.unlink, {os}.rmdir) or {os}.path.islink(path):",
        f"{step * 2}raise",
        f"{step}{os}.chmod(path, {os}.stat(path).st_mode | {stat}.S_IWRITE)",
        f"{step}remove(path)",
    ]
    editor.insert(place, "\n\n" + "".join(f"{line}\n" for line in lines) + "\n" * (2 - blank))
