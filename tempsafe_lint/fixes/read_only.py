"""The fix that lets `shutil.rmtree` delete read-only files."""

from __future__ import annotations

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, dotted_name

_HANDLER = "_remove_read_only"
_HEADER = f"def {_HANDLER}(remove, path, _error):"


def add_handler(editor: Editor, call: Site) -> str:
    require(editor.scope.callee(call) == "shutil.rmtree")
    require(not any(dotted_name(given.keyword) == "dir_fd" for given in arguments_of(call.node)))
    keyword = "onexc" if editor.index.settings.target_version >= (3, 12) else "onerror"
    editor.add_arguments(call, f"{keyword}={_HANDLER}")
    if mentions := list(editor.module.mentions(_HANDLER)):  # they must be those of an earlier fix
        text, (defined, *used) = editor.text, mentions
        require(
            defined < editor.offset and text.startswith(f"\n{_HEADER}", defined - len("\ndef "))
        )
        require(all(text.endswith(("onerror=", "onexc="), 0, offset) for offset in used))
    else:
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
        _HEADER,
        f"{step}if remove not in ({os}.unlink, {os}.rmdir) or {os}.path.islink(path):",
        f"{step * 2}raise",
        f"{step}{os}.chmod(path, {os}.stat(path).st_mode | {stat}.S_IWRITE)",
        f"{step}remove(path)",
    ]
    editor.insert(place, "\n\n" + "".join(f"{line}\n" for line in lines) + "\n" * (2 - blank))
