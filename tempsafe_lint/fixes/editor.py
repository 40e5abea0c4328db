"""Collect the text edits of one fix, with the names and imports that its new code needs."""

from __future__ import annotations

import re
import sys
from bisect import bisect_left
from itertools import count

import libcst as cst

from tempsafe_lint.findings import Edit
from tempsafe_lint.fixes import layout
from tempsafe_lint.fixes.changes import Change
from tempsafe_lint.flow.domain.values import Ref
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope, scope_of
from tempsafe_lint.source.fragment import Lifted, Site
from tempsafe_lint.source.imports import Import
from tempsafe_lint.source.outline import Definition

_IMPORT_LINE = re.compile(r"^(?:import|from)[ \t]+([\w.]+)", re.MULTILINE)
_PROLOGUE = re.compile(r'[(\s]*[rRuU]?"[")\srRuU\\]*(?:;.*)?|from __future__.*', re.DOTALL)
"""A docstring, also in brackets or in parts, or an import that must come first."""
_FROM_STYLE = ("pathlib.Path",)


class NoFix(Exception):
    """No edit is right for this code."""


def require(condition: object) -> None:
    if not condition:
        raise NoFix


@memoized
def _all_words(index: ModuleIndex, _: None) -> frozenset[str]:
    return index.module.words(0, len(index.module.code))


@memoized
def _import_lines(index: ModuleIndex, _: None) -> list[int]:
    return sorted(entry.offset for entry in index.module.all_imports if entry.unconditional)


@memoized
def _imports_from(index: ModuleIndex, package: str) -> list[Import]:
    """List the imports of a package and its members, without those that only repeat another."""
    found: dict[object, Import] = {}
    for entry in index.module.all_imports:
        if entry.target.partition(".")[0] == package:
            found.setdefault(entry._replace(offset=0), entry)
    return list(found.values())


@memoized
def _local_imports(index: ModuleIndex, name: str) -> list[Import]:
    return [entry for entry in index.module.imports[name] if entry.scope]


@memoized
def _is_rebound(index: ModuleIndex, name: str) -> bool:
    """Whether the module does more with an imported name than import it: `del os`, `os = x`."""
    module = index.module
    is_deleted = re.search(rf"\bdel\b[\w,()[\] ]*?\b{re.escape(name)}\b(?![.(])", module.code)
    targets = {entry.target for entry in module.imports[name] if not entry.scope}
    return (
        bool(is_deleted)
        or len(targets) > 1
        or name in module.assignments(None)
        or index.names.is_rebound(name)
    )


class Editor:
    """Offsets are those of the module's text. Edits at one offset keep their order."""

    def __init__(self, index: ModuleIndex, anchor: Site) -> None:
        self.index, self.module = index, index.module
        self.text = index.module.text
        self.move_to(anchor)
        self.changes: list[Change] = []
        self._edits: list[tuple[int, int, str]] = []
        self._new_names: set[str] = set()
        self._new_imports: set[str] = set()

    def move_to(self, anchor: Site) -> None:
        """Say where the new code goes, which decides what its names mean."""
        require(not self.index.is_foreign(anchor))
        self._anchor, self.offset = anchor, anchor.range[0]
        self.function = self.module.outline.definition_at(self.offset)
        self.scope = scope_of(self.index, anchor)

    def _is_own(self, site: Site) -> bool:
        """Whether a node is this file's, and does there what the analysis has seen it do."""
        return not isinstance(site, Lifted) and not self.index.is_foreign(site)

    def describe(self, *changes: Change) -> None:
        """Say which kinds of edit the fix makes. The verdict on its safety rests on that."""
        self.changes += changes

    def replace(self, where: Site | tuple[int, int], content: str) -> None:
        require(not isinstance(where, Site) or self._is_own(where))
        # In a pattern `a.b` compares, but `a` alone matches anything.
        require(
            not isinstance(where, Site)
            or not where.enclosing(cst.MatchValue, cst.MatchMappingElement)
        )
        start, end = where.range if isinstance(where, Site) else where
        self._edits.append((start, end, content))

    def insert(self, offset: int, content: str) -> None:
        self._edits.append((offset, offset, content))

    @property
    def size(self) -> int:
        return len(self._edits)

    def finish(self) -> tuple[Edit, ...]:
        """Join the edits that touch, and break the lines that they have made too long."""
        joined: list[layout.Replacement] = []
        for start, end, content in sorted(self._edits, key=lambda edit: edit[:2]):
            if joined and start <= joined[-1][1]:
                require(start == joined[-1][1])
                start, _, earlier = joined.pop()
                content = earlier + content
            joined.append((start, end, content))
        module = self.module
        return tuple(
            Edit(module.span(start, end), content.replace("\n", module.line_end_at(start)))
            for start, end, content in layout.within_limit(self.index, joined)
        )

    def free_name(self, wanted: str) -> str:
        """Give a name that the function does not use, and that the module has not bound."""
        outermost = self.function
        while outermost and outermost.parent and not outermost.parent.is_class:
            outermost = outermost.parent
        taken = self.index.words_in(outermost) if outermost else _all_words(self.index, None)
        numbered = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
        name = next(name for name in numbered if name not in self._new_names and name not in taken)
        self._new_names.add(name)
        return name

    def spell(self, dotted: str) -> str:
        """Give a spelling of a standard-library name that works here, importing it if need be."""
        parts = dotted.split(".")
        related = _imports_from(self.index, parts[0])
        for length in range(1, len(parts) + 1):
            for entry in related:
                if entry.target == ".".join(parts[:length]) and self._is_usable(entry):
                    return ".".join([entry.name, *parts[length:]])
        imported_singly = any("." in entry.target and self._is_usable(entry) for entry in related)
        ways = [(parts[0], f"import {parts[0]}", dotted)]
        if len(parts) == 2 and "*" not in self.module.imports:  # which may bring that name too
            ways.append((parts[1], f"from {parts[0]} import {parts[1]}", parts[1]))
        if dotted in _FROM_STYLE or (imported_singly and parts[-1][0].isupper() and len(parts) > 1):
            ways.reverse()
        for name, statement, spelling in ways:
            if self._is_unused(name, dotted if statement.startswith("from") else name):
                self._add_import(statement)
                return spelling
        alias = self.free_name(f"_{parts[0]}")
        require(self._is_unused(alias, parts[0]))
        self._add_import(f"import {parts[0]} as {alias}")
        return ".".join([alias, *parts[1:]])

    def _scopes(self) -> list[Definition]:
        scope, found = self.function, []
        while scope:
            found += [] if scope.is_class else [scope]
            scope = scope.parent
        return found

    def _is_usable(self, entry: Import) -> bool:
        binders = (
            Scope.binder(self.scope.root.at(node))
            for node in self.scope.facts.bindings.get(entry.name, ())[:2]
        )
        if any(not (binder and isinstance(binder.node, cst.ImportAlias)) for binder in binders):
            return False
        if self.index.names.resolve(entry.name, self.function) != Ref(entry.target):
            return False
        if _is_rebound(self.index, entry.name):
            return False
        if entry.scope:
            outline = self.module.outline
            is_direct = outline.indent(entry.offset) == outline.body_indent(entry.scope)
            return entry.scope in self._scopes() and is_direct and entry.offset < self.offset
        rebound = (e for e in _local_imports(self.index, entry.name) if e.scope in self._scopes())
        is_in_time = entry.offset < self.offset
        is_there = entry.unconditional or self._anchor.text.startswith(f"{entry.name}.")
        return is_there and is_in_time and not any(rebound)

    def _visible(self, offset: int) -> int:
        found = re.compile(r"\S").search(self.module.code, offset)
        return found.start() if found else offset

    def _is_unused(self, name: str, target: str) -> bool:
        """Whether a new import of this name would change the meaning of nothing."""
        entries = self.module.imports.get(name, ())
        if entries and _is_rebound(self.index, name):
            return False
        if entries:  # imported only in other functions, or on a condition
            shadowed = any(entry.scope in self._scopes() for entry in entries) or any(
                self.index.binds(scope, name) for scope in self._scopes()
            )
            return all(entry.target == target for entry in entries) and not shadowed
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
        """Find the sorted place in the standard library's imports, or else the top of the code."""
        code, outline = self.module.code, self.module.outline
        start = code.rfind("\n", 0, self._visible(1)) + 1
        while _PROLOGUE.fullmatch(code, start, outline.line_end(start)):
            after_prologue = outline.line_end(start)
            start = code.rfind("\n", 0, self._visible(after_prologue)) + 1
            if start < after_prologue:
                return after_prologue
        lines = _import_lines(self.index, None)
        earlier = lines[bisect_left(lines, start) : bisect_left(lines, self.offset)]
        standard = (line for line in earlier if _standard_import(code, line))
        start, group = next(standard, earlier[0] if earlier else start), []
        while (line := _standard_import(code, start)) and start < self.offset:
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
        require(self._is_own(call))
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
        code = self.text if site.enclosing(cst.FormattedString) else self.module.code
        for _ in inner.lpar if isinstance(inner, cst.BaseExpression) else ():
            start, end = code.rfind("(", 0, start), code.find(")", end) + 1
        return (site.range[0] if isinstance(node, cst.Arg) else start), end

    def source(self, site: Site) -> str:
        """Give an expression's text, to be written somewhere else. It may not hold a comment."""
        start, end = self.extent(site)
        require(not self.has_comment(start, end))
        return self.text[start:end]

    def one_line(self, start: int, end: int) -> str:
        """Give a stretch of an expression as one line, as a formatter would join it."""
        text, code = self.text[start:end], self.module.code[start:end]
        require(not self.has_comment(start, end) and text.count("\n") == code.count("\n"))
        text = re.sub(r"\s*\n\s*(?=[)\]}])|(?<=[(\[{])\s*\n\s*", "", text)
        return re.sub(r"\s*\\?\n\s*", " ", text)

    def has_comment(self, start: int, end: int) -> bool:
        code = self.module.code
        return any(code[at.start()] == " " for at in _HASH.finditer(self.text, start, end))

    def quoted(self, text: str) -> str:
        """Write a string literal with the quotes that the module prefers."""
        require(re.fullmatch(r"[\w .+-]*", text))
        return f"'{text}'" if self.text.count("'") > self.text.count('"') else f'"{text}"'


def _standard_import(code: str, start: int) -> re.Match[str] | None:
    line = _IMPORT_LINE.match(code, start)
    return line if line and line[1].partition(".")[0] in sys.stdlib_module_names else None


_HASH = re.compile("#")
