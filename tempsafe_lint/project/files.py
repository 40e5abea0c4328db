"""Read the project's modules on demand, and keep a bounded number of them."""

from __future__ import annotations

import os
from collections import OrderedDict
from functools import lru_cache

from tempsafe_lint.project.layout import INIT, Layout, Target
from tempsafe_lint.project.sketch import Sketch, sketch_of
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import UnreadableError, decode
from tempsafe_lint.source.loading import read
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.scan import has_trigger_word

LARGEST_MODULE = 1_000_000
"""In bytes. Nothing is known of a larger module that is imported."""
_MOST_SKETCHES = 4_000
_MOST_CHARACTERS = 1_500_000

Stamp = tuple[int, ...]
_folder_of = lru_cache(_MOST_SKETCHES)(os.path.dirname)


def stamp_of(path: str) -> Stamp:
    """Give what changes when a file is written or replaced. A missing file has an empty one."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


class Files:
    """The modules as they are during one run. Unsaved text takes the place of a file's."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.layout = Layout(settings.src)
        self.stamps: dict[str, Stamp] = {}
        """Of each module that has been asked for, taken before it was first read."""
        self._unsaved = dict(settings.unsaved)
        self._modules: OrderedDict[str, Module | None] = OrderedDict()
        self._characters = 0
        self._sketches: dict[tuple[str, int], Sketch] = {}
        self._scan = lru_cache(_MOST_SKETCHES)(self._read_and_scan)

    def find(self, dotted: str, importer: str) -> Target | None:
        """Find the module in which a name that a file imports is looked up."""
        found = self.layout.find(dotted, _folder_of(importer))
        if found and not found.names and "." in dotted:
            name = dotted.rpartition(".")[2]
            package = os.path.join(os.path.dirname(found.path.removesuffix(os.sep + INIT)), INIT)
            imports = self.sketch(package).imports if package != importer else {}
            if imports.get(name, "").endswith(f"{name}.{name}"):  # `from .save import save`
                return Target(package, (name,))
        return found

    def sketch(self, path: str) -> Sketch:
        return self._scan(path)[0]

    def has_triggers(self, path: str) -> bool:
        return self._scan(path)[1]

    def sketch_from(self, data: bytes, path: str) -> Sketch:
        """Sketch this content of a file. Most files are both checked and imported."""
        key, folder = (path, hash(data)), _folder_of(path)
        if key not in self._sketches:
            if len(self._sketches) == _MOST_SKETCHES:
                del self._sketches[next(iter(self._sketches))]
            self._sketches[key] = sketch_of(data, lambda dotted: self.layout.has(dotted, folder))
        return self._sketches[key]

    def module(self, path: str) -> Module | None:
        """Give a module, unless it cannot be read."""
        if path not in self._modules:
            while self._characters > _MOST_CHARACTERS:
                oldest = self._modules.popitem(last=False)[1]
                self._characters -= len(oldest.text) if oldest else 0
            self._modules[path] = module = self._read_module(path)
            self._characters += len(module.text) if module else 0
        self._modules.move_to_end(path)
        return self._modules[path]

    def _read_module(self, path: str) -> Module | None:
        self._note(path)
        try:
            text = self._unsaved[path] if path in self._unsaved else decode(self._bytes(path)).text
        except UnreadableError:
            return None
        return Module(text, path) if text else None

    def _read_and_scan(self, path: str) -> tuple[Sketch, bool]:
        self._note(path)
        data = self._bytes(path)
        return self.sketch_from(data, path), has_trigger_word(data, self.settings)

    def _note(self, path: str) -> None:
        if path not in self.stamps:
            self.stamps[path] = stamp_of(path)

    def _bytes(self, path: str) -> bytes:
        if path in self._unsaved:
            return self._unsaved[path].encode(errors="replace")
        try:
            return read(path) if os.path.getsize(path) <= LARGEST_MODULE else b""
        except (OSError, UnreadableError):
            return b""
