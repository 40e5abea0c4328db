"""What is known of one module as a whole. Nothing is parsed until it is asked for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from string import punctuation
from typing import Any, NamedTuple

import libcst as cst

from tempsafe_lint.flow.domain.frames import Role
from tempsafe_lint.flow.domain.values import FALSE, TRUE, Function, Value
from tempsafe_lint.flow.index.classes import Classes
from tempsafe_lint.flow.index.globals import Globals
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.relevance import Relevance
from tempsafe_lint.library.tables import tables
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition, Range
from tempsafe_lint.source.syntax import descendants
from tempsafe_lint.source.triggers import Triggers

_WORD = re.compile(r"[^\W\d]\w*")
_SEPARATORS = dict.fromkeys(map(ord, punctuation.replace("_", "")), " ")
_DECORATOR = re.compile(r"\s*([\w.]+)")
_ASSIGNED = re.compile(r"\(?([\w, \t*]+)\)?[ \t]*(?::[^=]+)?=(?!=)")
_BOUND_BY_KEYWORD = re.compile(r"as (?<= as )(\w+)|for (?<!\wfor )\(?([\w, ]+)\)? in |(\w+) ?:=")
_PARAMETER = re.compile(r"[(,]\s*\**(\w+)\s*(?=[:=,)])")
_TRANSPARENT = frozenset(
    {"staticmethod", "classmethod", "property", "contextmanager", "asynccontextmanager"}
    | {"wraps", "override", "final"}
)
_COMMAND_DECORATORS = frozenset({"command", "option", "argument", "callback", "group"})
_TYPER = re.compile(r"\b(?:Option|Argument)\(")
_OPTIONS = [
    re.compile(rf"""{start}([\w-]+)["'/]""")
    for start in (r"""--(?<=["']--)""", r"""dest=["']""", r"""DEFINE_bool\w*\(\s*["']""")
]
_CHANGES_DIRECTORY = re.compile(
    r"chdir|pushd|isolated_filesystem|(?<!Path\.)\b(?:cd|cwd|pytester|testdir)\b[(.]"
)
_MOVE_TEMP_ROOT = [
    re.compile(r"\.tempdir *=(?!=)(?<!self\.tempdir =)"),
    re.compile(r"""TMPDIR["'](?:\] *=(?!=)|, *[^\s'"])"""),
    re.compile(r"""gettempdir["']"""),
]


class Evaluator(NamedTuple):
    """The questions whose answers need the interpreter. `driver` supplies it."""

    constant: Callable[[ModuleIndex, Range, Definition | None], Value | None]
    """The value that an assignment in the module, or in a class, gives."""
    runs_on_windows: Callable[[ModuleIndex, Definition | None], bool]
    """Whether nothing around a definition, or at the top of the module, keeps Windows out."""


class ModuleIndex:
    def __init__(
        self, module: Module, settings: Settings, triggers: Triggers, evaluator: Evaluator
    ) -> None:
        self.evaluator = evaluator
        self.module = module
        self.settings = settings
        self.library = tables(settings.library)
        self.memory: dict[object, Any] = {}
        self.relevance = Relevance(self, triggers)
        self.names = Globals(self)
        self.classes = Classes(self)

    def site_of(self, definition: Definition | None) -> Site:
        assert definition is not None
        fragment = self.module.parse(definition.start, definition.end)
        return Site(fragment, fragment.body[0])

    def code_of(self, definition: Definition) -> str:
        return self.module.code[definition.start : definition.end]

    @memoized
    def changes_directory(self, function: Definition | None) -> bool:
        """Whether a function may run in a working directory that the module has chosen."""
        return self._bears_on(function, self.module.code, [_CHANGES_DIRECTORY])

    @memoized
    def moves_temp_root(self, function: Definition | None) -> bool:
        """Whether the module may have pointed `gettempdir()` elsewhere, for a function."""
        return self._bears_on(function, self.module.text, _MOVE_TEMP_ROOT)

    def _bears_on(
        self, function: Definition | None, text: str, signs: list[re.Pattern[str]]
    ) -> bool:
        """Whether a sign is at the top level, in the function's class, or one call away from it."""
        for offset in (found.start() for sign in signs for found in sign.finditer(text)):
            other = self.module.outline.definition_at(offset)
            if not other or not function or other.outermost is function.outermost:
                return True
            is_a_fixture = self.role(other) == "fixture" or other.name.startswith("setUp")
            knows = other.outermost.name in self.words_in(function.outermost)
            if (
                knows
                or function.name in self.words_in(other)
                or (is_a_fixture and not other.parent)
            ):
                return True
        return False

    @memoized
    def words_in(self, definition: Definition) -> frozenset[str]:
        return frozenset(
            self.module.text[definition.start : definition.end].translate(_SEPARATORS).split()
        )

    @memoized
    def names_in(self, function: Definition | Site) -> frozenset[str]:
        """Name what a nested function or a lambda may capture."""
        if isinstance(function, Definition):
            return self.words_in(function)
        return frozenset(
            name.value for name in descendants(function.node) if isinstance(name, cst.Name)
        )

    def binds(self, function: Definition, name: str) -> bool:
        """Whether a function has a parameter or a variable of this name."""
        code = self.module.code
        for offset in self.module.mentions(name, function.start, function.end):
            if code[offset - 1] != "." and code[offset + len(name)] not in ".(":
                return name in self.bound_in(function)
        return False

    @memoized
    def bound_in(self, function: Definition) -> frozenset[str]:
        """Name a function's parameters and variables, for the functions that are nested in it."""
        body = self.module.outline.line_end(function.start)
        code = self.module.code
        found = set(_PARAMETER.findall(code, function.start, body))
        start = body
        while start < function.end:
            end = self.module.outline.line_end(start)
            line = " ".join(code[start:end].split())
            assigned = _ASSIGNED.match(line)
            bound = ["".join(groups) for groups in _BOUND_BY_KEYWORD.findall(line)]
            found.update(_WORD.findall(" ".join([assigned[1] if assigned else "", *bound])))
            start = end
        return frozenset(found)

    @memoized
    def decorators(self, definition: Definition) -> frozenset[str]:
        """Give the last part of each decorator's name."""
        code = self.module.code
        found = (
            _DECORATOR.match(code, *where) for where in self.module.outline.decorators(definition)
        )
        spelled = [name[1].rpartition(".")[2] for name in found if name]
        aliases = [entry.target for name in spelled for entry in self.module.imports.get(name, ())]
        return frozenset(aliases and [t.rpartition(".")[2] for t in aliases]) | frozenset(
            name for name in spelled if name not in self.module.imports
        )

    def role(self, function: Definition) -> Role:
        decorators = self.decorators(function)
        if decorators & {"contextmanager", "asynccontextmanager"}:
            return "manager"
        return "fixture" if decorators & {"fixture", "yield_fixture"} else "function"

    @memoized
    def is_command(self, function: Definition) -> bool:
        """Whether click, typer or fire gives a function its arguments from the command line."""
        if self.decorators(function) & _COMMAND_DECORATORS:
            return True
        if not self._uses_typer_or_fire:
            return False
        is_run = any(f"{runner}({function.name})" in self.module.code for runner in ("run", "Fire"))
        return is_run or bool(_TYPER.search(self.code_of(function).partition(":\n")[0]))

    @cached_property
    def _uses_typer_or_fire(self) -> bool:
        return any(entry.target.startswith(("typer", "fire")) for entry in self.module.all_imports)

    def is_transparent(self, function: Function) -> bool:
        """Whether calling it just runs its body."""
        definition = function.definition
        if definition and definition.owner and self._is_abstract(definition):
            return False
        return not definition or self.decorators(definition) <= _TRANSPARENT

    @memoized
    def _is_abstract(self, method: Definition) -> bool:
        body = self.module.code[self.module.outline.line_end(method.start) : method.end]
        return body.lstrip(' \t\n"').startswith("raise NotImplementedError")

    @memoized
    def is_generator(self, function: Definition) -> bool:
        outline = self.module.outline
        found = self.module.mentions("yield", function.start, function.end)
        return any(outline.definition_at(offset) is function for offset in found)

    @cached_property
    def _definition_counts(self) -> Counter[tuple[Definition | None, str]]:
        return Counter((found.parent, found.name) for found in self.module.outline.definitions)

    def is_redefined(self, definition: Definition) -> bool:
        """Whether the name has several meanings, say one for each platform."""
        if definition.name in self.module.assignments(definition.parent):
            return True
        is_conditional = not definition.parent and self.module.outline.indent(definition.start)
        return bool(is_conditional) and self._definition_counts[None, definition.name] > 1

    @memoized
    def runs_on_windows(self, definition: Definition | None) -> bool:
        is_reached = definition is None or self.runs_on_windows(definition.parent)
        return is_reached and self.evaluator.runs_on_windows(self, definition)

    @memoized
    def callers(self, function: Definition) -> list[Definition | None]:
        """List the functions that mention this one. None stands for the module's body."""
        outline, name = self.module.outline, function.name
        if name.startswith("__") and name.endswith("__") and function.owner:
            name = function.owner.name
        found = dict.fromkeys(
            around
            for offset in self.module.mentions(name)
            if self._may_refer_to(function, offset, around := outline.definition_at(offset))
        )
        return [c for c in found if c is not function and not (c and c.is_class)]

    def _may_refer_to(self, function: Definition, offset: int, around: Definition | None) -> bool:
        code, owner = self.module.code, function.owner
        if not owner or not code.startswith(function.name, offset):  # a function, or a class
            is_called = code.startswith(f"{owner.name if owner else function.name}(", offset)
            return code[offset - 1] != "." and (is_called or not owner)
        if code[offset - 1] != ".":
            return False
        if code.endswith(("self.", "cls.", "super()."), 0, offset):
            while around and not around.is_class:
                around = around.parent
            return bool(around and owner in self.classes.lineage(around))
        return around is None or owner.name in self.words_in(around)

    def is_private_helper(self, function: Definition) -> bool:
        """Whether all its callers are in this module, and so can speak for its arguments."""
        is_nested = function.parent is not None and not function.owner
        is_private = function.name.startswith("_") and not function.name.endswith("__")
        return (is_private or is_nested) and bool(self.callers(function))

    @cached_property
    def _options(self) -> dict[str, re.Match[str]]:
        """Map the names of command-line options to where they are first spelled."""
        found = [hit for pattern in _OPTIONS for hit in pattern.finditer(self.module.text)]
        last_first = sorted(found, key=lambda hit: -hit.start())
        return {hit[1].replace("-", "_"): hit for hit in last_first}

    @memoized
    def option_default(self, name: str) -> Value | None:
        """Tell whether a command-line flag is on or off by default, if this module defines it."""
        found = self._options.get(name.replace("-", "_")) if self.relevance.tree_removals else None
        if not found:
            return None
        code, depth, end = self.module.code, 1, found.end()
        start = code.rfind("(", 0, found.end())
        while depth and end < len(code):
            depth += {"(": 1, ")": -1}.get(code[end], 0)
            end += 1
        definition = self.module.text[start:end]
        if re.search(r"default\s*=\s*True|store_false|[\"'],\s*True", definition):
            return TRUE
        is_flag = re.search(r"store_true|is_flag|default\s*=\s*False|[\"'],\s*False", definition)
        return FALSE if is_flag else None
