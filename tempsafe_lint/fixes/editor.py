"""Collect the text edits of one fix, with the names and imports that its new code needs."""

from __future__ import annotations

import re
from itertools import count

import libcst as cst

from tempsafe_lint.findings import Edit, Fix
from tempsafe_lint.flow.domain.values import Ref
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.imports import Import
from tempsafe_lint.source.outline import Definition

_IMPORT_LINE = re.compile(r"^(?:import|from)[ \t]+([\w.]+)", re.MULTILINE)
_FROM_STYLE = ("pathlib.Path",)


class NoFix(Exception):
    """No edit is right for this code."""


def require(condition: object) -> None:
    if not condition:
        raise NoFix


class Editor:
    """Offsets are those of the module's text. Edits at one offset keep their order."""

    def __init__(self, index: ModuleIndex, anchor: Site) -> None:
        self.index, self.module = index, index.module
        self.text = index.module.text
        self.move_to(anchor)
        self.safe = True
        self._edits: list[tuple[int, int, str]] = []
        self._new_names: set[str] = set()
        self._new_imports: set[str] = set()

    def move_to(self, anchor: Site) -> None:
        """Say where the new code goes, which decides what its names mean."""
        self._anchor, self.offset = anchor, anchor.range[0]
        self.scope = self.module.outline.definition_at(self.offset)

    def replace(self, where: Site | tuple[int, int], content: str) -> None:
        start, end = where.range if isinstance(where, Site) else where
        self._edits.append((start, end, content))

    def insert(self, offset: int, content: str) -> None:
        self._edits.append((offset, offset, content))

    def finish(self, message: str) -> Fix:
        joined: list[tuple[int, int, str]] = []
        for start, end, content in sorted(self._edits, key=lambda edit: edit[:2]):
            if joined and start <= joined[-1][1]:
                require(start == joined[-1][1])
                start, _, earlier = joined.pop()
                content = earlier + content
            joined.append((start, end, content))
        module = self.module
        edits = (
            Edit(module.span(start, end), content.replace("\n", module.line_end_at(start)))
            for start, end, content in joined
        )
        return Fix(message, tuple(edits), self.safe)

    def free_name(self, wanted: str) -> str:
        outermost = self.scope
        while outermost and outermost.parent and not outermost.parent.is_class:
            outermost = outermost.parent
        text = self.text[outermost.start : outermost.end] if outermost else self.text
        numbered = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
        name = next(
            name
            for name in numbered
            if name not in self._new_names and not re.search(rf"\b{re.escape(name)}\b", text)
        )
        self._new_names.add(name)
        return name

    def spell(self, dotted: str) -> str:
        """Give a spelling of a standard-library name that works here, importing it if need be."""
        parts = dotted.split(".")
        usable = [e for e in self.module.all_imports if self._is_usable(e)]
        for length in range(1, len(parts) + 1):
            for entry in usable:
                if entry.target == ".".join(parts[:length]):
                    return ".".join([entry.name, *parts[length:]])
        imported_singly = any(entry.target.startswith(f"{parts[0]}.") for entry in usable)
        ways = [(parts[0], f"import {parts[0]}", dotted)]
        if len(parts) == 2:
            ways.append((parts[1], f"from {parts[0]} import {parts[1]}", parts[1]))
        if dotted in _FROM_STYLE or (imported_singly and parts[1][0].isupper()):
            ways.reverse()
        for name, statement, spelling in ways:
            if self._is_unused(name):
                self._add_import(statement)
                return spelling
        alias = self.free_name(f"_{parts[0]}")
        require(self._is_unused(alias))
        self._add_import(f"import {parts[0]} as {alias}")
        return ".".join([alias, *parts[1:]])

    def _scopes(self) -> list[Definition]:
        scope, found = self.scope, []
        while scope:
            found += [] if scope.is_class else [scope]
            scope = scope.parent
        return found

    def _is_usable(self, entry: Import) -> bool:
        if any(self.index.binds(scope, entry.name) for scope in self._scopes()) and (
            not entry.scope or entry.name == entry.target
        ):
            return False
        if self.index.names.resolve(entry.name, self.scope) != Ref(entry.target):
            return False
        if entry.scope:
            outline = self.module.outline
            is_direct = outline.indent(entry.offset) == outline.body_indent(entry.scope)
            return entry.scope in self._scopes() and is_direct and entry.offset < self.offset
        rebound = (e for e in self.module.imports[entry.name] if e.scope in self._scopes())
        is_in_time = entry.offset < self.offset
        is_there = entry.unconditional or self._anchor.text.startswith(f"{entry.name}.")
        return is_there and is_in_time and not any(rebound)

    def _visible(self, offset: int) -> int:
        found = re.compile(r"\S").search(self.module.code, offset)
        return found.start() if found else offset

    def _is_unused(self, name: str) -> bool:
        """Whether a new import of this name would change the meaning of nothing."""
        entries = self.module.imports.get(name, ())
        if entries:  # imported only in other functions, or on a condition
            is_same = all(entry.target.rpartition(".")[2] == name for entry in entries)
            is_module = all(entry.target == name for entry in entries) or name[0].isupper()
            shadowed = any(entry.scope in self._scopes() for entry in entries) or any(
                self.index.binds(scope, name) for scope in self._scopes()
            )
            return is_same and is_module and not shadowed
        for offset in self.module.mentions(name):
            if self.text[offset - 1] == "." or self.text.endswith("from ", 0, offset):
                continue
            around = self.module.outline.definition_at(offset)
            if not around or around in self._scopes() or not self.index.binds(around, name):
                return False
        return True

    def _add_import(self, statement: str) -> None:
        if statement not in self._new_imports:
            self._new_imports.add(statement)
            if self._extend_import(statement):
                return
            self.insert(self._import_place(statement), f"{statement}\n")

    def _extend_import(self, statement: str) -> bool:
        """Add a name to a plain `from module import a, b` line, in isort's order."""
        start, _, name = statement.rpartition(" ")
        line = re.search(rf"(?m)^{start} (\w+(?:, \w+)*)$", self.text[: self.offset])
        if not start.startswith("from") or not line or self.module.code[line.start()] != "f":
            return False
        for other in re.finditer(r"\w+", line[1]):
            if (other[0][0].islower(), other[0]) > (name[0].islower(), name):
                self.insert(line.start(1) + other.start(), f"{name}, ")
                return True
        self.insert(line.end(), f", {name}")
        return True

    def _import_place(self, statement: str) -> int:
        """Find the sorted place in the first group of imports, or else the top of the code."""
        code, outline = self.module.code, self.module.outline
        start = code.rfind("\n", 0, self._visible(1)) + 1
        while re.match(r'[ru]?"|from __future__', code[start : start + 20]):
            after_prologue = outline.line_end(start)
            start = code.rfind("\n", 0, self._visible(after_prologue)) + 1
            if start < after_prologue:
                return after_prologue
        imports = self.module.all_imports
        lines = [e.offset for e in imports if e.unconditional and start <= e.offset < self.offset]
        start, group = min(lines, default=start), []
        while (line := _IMPORT_LINE.match(code, start)) and start < self.offset:
            group.append((line[0].startswith("from"), line[1], start))
            start = outline.line_end(start)
        is_from, name = statement.startswith("from"), statement.split()[1]
        forms = [form for form, _, _ in group]
        is_mixed = forms != sorted(forms)  # then the lines are sorted by module alone
        for form, other, offset in group:
            if other > name if is_mixed else (form, other) > (is_from, name):
                return offset
        return start

    def add_arguments(self, call: Site, *arguments: str) -> None:
        """Append keyword arguments to a call, in the layout that it has."""
        node = cst.ensure_type(call.node, cst.Call)
        if not node.args:
            self.insert(call.range[1] - 1, ", ".join(arguments))
            return
        start, end = self.extent(call.at(node.args[-1]))
        closing = call.range[1] - 1
        line = self.text.rfind("\n", 0, start) + 1
        between = self.module.code[end:closing]
        if self.text[line:start].isspace() and "," in between and "\n" in between:
            added = "".join(f"{self.text[line:start]}{argument},\n" for argument in arguments)
            self.insert(self.text.rfind("\n", 0, closing) + 1, added)
        else:
            require(not isinstance(node.args[-1].value, cst.GeneratorExp))
            self.insert(end, "".join(f", {argument}" for argument in arguments))

    def extent(self, site: Site) -> tuple[int, int]:
        """Give a node's range with the parentheses that belong to it."""
        node = site.node
        inner = node.value if isinstance(node, cst.Arg) else node
        start, end = site.at(inner).range
        for _ in getattr(inner, "lpar", ()):
            start, end = self.module.code.rfind("(", 0, start), self.module.code.find(")", end) + 1
        return (site.range[0] if isinstance(node, cst.Arg) else start), end

    def source(self, site: Site) -> str:
        """Give an expression's text, to be written somewhere else. It may not hold a comment."""
        start, end = self.extent(site)
        require(not self.has_comment(start, end))
        return self.text[start:end]

    def has_comment(self, start: int, end: int) -> bool:
        code = self.module.code
        return any(code[at.start()] == " " for at in _HASH.finditer(self.text, start, end))

    def quoted(self, text: str) -> str:
        """Write a string literal with the quotes that the module prefers."""
        require(re.fullmatch(r"[\w .+-]*", text))
        return f"'{text}'" if self.text.count("'") > self.text.count('"') else f'"{text}"'


_HASH = re.compile("#")
