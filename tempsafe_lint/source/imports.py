"""Read a module's import statements from its masked text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tempsafe_lint.source.outline import Definition, Outline

_KEYWORD = re.compile(r"import\b(?<!\wimport)")
_NAMES = re.compile(r"[ \t\\]*(?:\(([^)]*)\)|((?:\\\n|[^\n;])*))")
_FROM = re.compile(r"\bfrom[ \t]*([\w.]+)[ \t]*(?:\\\n[ \t]*)?$")


class Import(NamedTuple):
    """One name that an import statement binds. `name` is `*` for a star import."""

    name: str
    target: str
    scope: Definition | None
    offset: int
    unconditional: bool
    """Whether the statement stands at the top level, outside any `if` or `try`."""


def member_of(module: str, name: str) -> str:
    """Spell what `from module import name` gives. The module may be nothing but dots."""
    return f"{module.removesuffix('.')}.{name}"


def read_imports(outline: Outline) -> Iterator[Import]:
    code = outline.code
    for keyword in _KEYWORD.finditer(code):
        line = code.rfind("\n", 0, keyword.start()) + 1
        if code[line - 2] == "\\":
            line = code.rfind("\n", 0, line - 1) + 1
        source = _FROM.search(code, line, keyword.start())
        names = _NAMES.match(code, keyword.end())
        scope = outline.definition_at(line)
        unconditional = code.startswith(("import", "from"), line)
        for item in (names[1] or names[2] or "").replace("\\", " ").split(",") if names else ():
            words = item.split()
            if not words:
                continue
            name, target = words[-1], words[0]
            if source:
                target = source[1] if name == "*" else member_of(source[1], target)
            elif len(words) == 1:
                name = target = target.partition(".")[0]
            yield Import(name, target, scope, line, unconditional)
