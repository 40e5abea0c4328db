"""What is known of one module as a whole. Nothing is parsed until it is asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from tempsafe_lint.flow.domain.imported import imported
from tempsafe_lint.flow.domain.values import Resource, Value
from tempsafe_lint.flow.index.classes import Classes
from tempsafe_lint.flow.index.facts import Facts
from tempsafe_lint.flow.index.globals import Globals
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.project_index import ProjectIndex
from tempsafe_lint.flow.index.relevance import Relevance
from tempsafe_lint.library.tables import tables
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.fragment import Fragment, Site
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.outline import Definition, Range
from tempsafe_lint.source.triggers import Triggers


class Evaluator(NamedTuple):
    """The questions whose answers need the interpreter. `driver` supplies it."""

    constant: Callable[[ModuleIndex, Range, Definition | None, bool], Value | None]
    """The value of an assignment in the module or a class or, with the flag, of an expression."""
    runs_on_windows: Callable[[ModuleIndex, Definition | None], bool]
    """Whether nothing around a definition, or at the top of the module, keeps Windows out."""


class ModuleIndex:
    """A module's definitions, with their facts, its classes and its global names.

    Questions about a definition may be put to any module's index, which passes them on.
    With `everything`, nothing is skipped for speed, which must change no finding.
    """

    def __init__(
        self,
        module: Module,
        settings: Settings,
        triggers: Triggers,
        evaluator: Evaluator,
        *,
        everything: bool = False,
        project: ProjectIndex | None = None,
    ) -> None:
        self.module = module
        self.settings = settings
        self.evaluator = evaluator
        self.everything = everything
        self.library = tables(settings.library)
        self.rows_matched: set[str] = set()
        """The names in the project's own rows that a call has matched."""
        self.resources: list[Resource] = []
        """Those of all runs, for `dispose`."""
        self.wasted: Counter[Definition | None] = Counter()
        """For a function elsewhere, the statements run in vain since it last showed something."""
        self._on_windows: dict[Definition | None, bool] = {}
        self.memory: dict[object, Any] = {}
        self.project = project or ProjectIndex(self)
        self.relevance = Relevance(self, triggers)
        self.names = Globals(self)
        self.classes = Classes(self)

    def dispose(self) -> None:
        """Break the reference cycles, so that the trees go now and not in a slow collection."""
        for index in self.project.indexes:
            for cyclic in (*index.resources, index):
                vars(cyclic).clear()

    def at(self, path: str) -> ModuleIndex:
        """Give the index of a module from which a definition or a fragment has come."""
        return self if path == self.module.path else self.project.known(path)

    def is_foreign(self, place: Definition | Fragment | Site) -> bool:
        """Whether something lies in another file."""
        return (place.fragment if isinstance(place, Site) else place).path != self.module.path

    def sibling(self, module: Module, triggers: Triggers) -> ModuleIndex:
        """Make the index of another module of the project."""
        return ModuleIndex(module, self.settings, triggers, self.evaluator, project=self.project)

    def imported(self, dotted: str) -> Value:
        """Give the value of a name that this module imports, without reading any other."""
        return imported(dotted, self.module.path if self.project.has(dotted, self.module) else "")

    def site_of(self, definition: Definition | None) -> Site:
        """Parse a definition."""
        assert definition is not None
        fragment = self.at(definition.path).module.parse(definition.start, definition.end)
        return Site(fragment, fragment.body[0])

    @memoized
    def facts(self, of: Definition | Site) -> Facts:
        return Facts(self.site_of(of) if isinstance(of, Definition) else of)

    def facts_around(self, offsets: Iterable[int]) -> Iterator[tuple[Definition | None, Facts]]:
        """Yield the facts of each definition, or top-level statement, in which an offset lies."""
        outline = self.module.outline
        for place in dict.fromkeys(
            outline.definition_at(at) or outline.statement_at(at) for at in offsets
        ):
            if isinstance(place, Definition):
                yield place, self.facts(place)
            elif place:
                fragment = self.module.parse(*place)
                yield from ((None, self.facts(Site(fragment, node))) for node in fragment.body)

    def words_in(self, definition: Definition) -> frozenset[str]:
        """Give the identifiers in a definition's code. This needs no parsing."""
        return self.at(definition.path).module.words_in(definition)

    def binds(self, function: Definition, name: str) -> bool:
        """Whether a function has a parameter or a variable of this name."""
        if name not in self.words_in(function):
            return False
        body = self.module.outline.line_end(function.start)
        offsets = (at for at in self.module.mentions(name, function.start, function.end))
        if not any(
            self.module.code[at - 1] != "." and (at < body or self.module.may_be_bound(at, name))
            for at in offsets
        ):
            return False
        facts = self.facts(function)
        return name in facts.bindings and name not in facts.outer_names

    def meaning(self, dotted: str) -> str:
        """Spell a dotted name as it was imported: `sh.rmtree` after `import shutil as sh`."""
        root, dot, rest = dotted.partition(".")
        entries = self.module.imports.get(root)
        return f"{entries[0].target}{dot}{rest}" if entries else dotted

    @cached_property
    def is_a_test_file(self) -> bool:
        """Whether the file's name, or that of a folder in its project, says that it has tests."""
        return self.project.is_a_test_file(self.module.path)

    def is_generator(self, function: Definition) -> bool:
        return "yield" in self.words_in(function) and self.facts(function).yields

    @cached_property
    def _definition_counts(self) -> Counter[tuple[Definition | None, str]]:
        return Counter((found.parent, found.name) for found in self.module.outline.definitions)

    def is_redefined(self, definition: Definition) -> bool:
        """Whether the name has several meanings, say one for each platform."""
        if definition.name in self.module.assignments(definition.parent):
            return True
        is_conditional = not definition.parent and self.module.outline.indent(definition.start)
        return bool(is_conditional) and self._definition_counts[None, definition.name] > 1

    def runs_on_windows(self, definition: Definition | None) -> bool:
        if definition and self.is_foreign(definition):
            return self.at(definition.path).runs_on_windows(definition)
        if definition not in self._on_windows:
            self._on_windows[definition] = True  # a guard may call the function that it guards
            is_reached = definition is None or self.runs_on_windows(definition.parent)
            self._on_windows[definition] = is_reached and self.evaluator.runs_on_windows(
                self, definition
            )
        return self._on_windows[definition]

    @memoized
    def callers(self, function: Definition) -> list[Definition | None]:
        """List the functions that mention this one. None stands for the module's body."""
        if self.is_foreign(function):
            return []
        outline, name = self.module.outline, function.name
        if name.startswith("__") and name.endswith("__") and function.owner:
            name = function.owner.name
        found = dict.fromkeys(
            around
            for offset in self.module.mentions(name)
            if self._may_refer_to(function, offset, around := outline.definition_at(offset))
        )
        if function.name == "__init__" and function.owner:  # through `super()`
            heirs = (
                d
                for d in outline.definitions
                if d.is_class and function.owner in self.classes.lineage(d)[1:]
            )
            found.update(
                dict.fromkeys(filter(None, (heir.children.get("__init__") for heir in heirs)))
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
        is_run = self.is_a_test_file or self.project.is_a_script(self.module)
        is_local = is_run and not function.owner and not self.is_foreign(function)
        return (function.is_private or is_nested or is_local) and bool(self.callers(function))
