"""Find the paths that callbacks are going to remove, without calling them.

A callback counts as removing a path if it leads both to the path and to a call that removes
something: through its arguments, its closure, its object, and the globals that its code names.
"""

import atexit
import gc
import os
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FrameType,
    FunctionType,
    GeneratorType,
    MethodType,
    ModuleType,
)
from typing import Any

REMOVALS = {"rmtree", "remove", "unlink", "rmdir", "removedirs"}
MAX_OBJECTS = 5_000
"""How many objects are looked at for one callback, the nearest first."""
OPAQUE = ("_pytest.", "pluggy.", "tempsafe_lint.", "logging")
"""Objects of these modules lead to everything."""

_at_exit: list[tuple[object, ...]] = []


@contextmanager
def recording_exit_callbacks() -> Iterator[None]:
    """`atexit` neither lists its callbacks nor raises an event, so its functions are wrapped."""
    register, unregister = atexit.register, atexit.unregister

    def record(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        register(function, *arguments, **keywords)
        _at_exit.append((function, arguments, keywords))
        return function

    def erase(function: Callable[..., Any], /) -> None:
        unregister(function)
        _at_exit[:] = [entry for entry in _at_exit if entry[0] != function]

    vars(atexit).update(register=record, unregister=erase)
    try:
        yield
    finally:
        vars(atexit).update(register=register, unregister=unregister)
        _at_exit.clear()


def exit_callbacks() -> Iterator[object]:
    """Yield what `atexit`, `weakref.finalize` and `multiprocessing` will call."""
    for entry in tuple(_at_exit):
        if getattr(entry[0], "__self__", None) is not weakref.finalize:
            yield entry
    for info in tuple(weakref.finalize._registry.values()):  # type: ignore[attr-defined]
        if (info.kwargs or {}).get("delete") is not False:  # TemporaryDirectory(delete=False)
            yield info.func, info.args, info.kwargs
    if multiprocessing := sys.modules.get("multiprocessing.util"):
        yield from tuple(multiprocessing._finalizer_registry.values())


def destructors() -> Iterator[object]:
    """Yield the `__del__` methods of the living objects. This is slow."""
    everything = gc.get_objects()
    methods = {}
    for kind in set(map(type, everything)):
        method = _class_attribute(kind, "__del__")
        if isinstance(method, FunctionType) and method.__module__ != "tempfile":
            methods[id(kind)] = method
    for found in everything:
        if id(type(found)) in methods:
            yield MethodType(methods[id(type(found))], found)


def paths_removed_by(callbacks: Iterable[object]) -> set[str]:
    """Collect the absolute paths, as they are spelled."""
    paths: set[str] = set()
    for callback in callbacks:
        search = _Search(callback)
        if search.words & REMOVALS:
            paths |= search.paths
    return paths


class _Search:
    """A breadth-first walk. It uses `type` and not `isinstance`, which would wake lazy proxies."""

    def __init__(self, callback: object) -> None:
        self.paths: set[str] = set()
        self.words: set[str] = set()
        self._namespaces: list[Mapping[str, object]] = []
        queue, seen = [callback], {id(callback)}
        for found in queue:
            for inner in self._visit(found):
                if id(inner) not in seen and len(queue) < MAX_OBJECTS:
                    seen.add(id(inner))
                    queue.append(inner)

    def _visit(self, found: Any) -> Iterable[object]:
        kind = type(found)
        if issubclass(kind, str | bytes | PurePath):
            spelling = os.fspath(found)
            if os.path.isabs(spelling):
                self.paths.add(os.fsdecode(spelling).rstrip("/"))
            return ()
        if kind is BuiltinFunctionType:
            self.words.add(found.__name__)
            return ()
        if kind is FunctionType:
            self.words.add(found.__name__)
            if (found.__module__ or "").startswith(OPAQUE):
                return found.__closure__ or ()
            own = [found.__closure__, found.__defaults__, found.__kwdefaults__]
            return [*own, *self._named_by(found.__code__, found.__globals__)]
        if kind is GeneratorType and found.gi_frame:
            frame: FrameType = found.gi_frame
            return [*frame.f_locals.values(), *self._named_by(frame.f_code, frame.f_globals)]
        if issubclass(kind, type | ModuleType):
            namespaces = _namespaces_of(found)
            self._namespaces += namespaces
            return _values(namespaces, self.words)
        if kind in (CodeType, FrameType) or str(kind.__module__).startswith(OPAQUE):
            return ()
        return gc.get_referents(found)

    def _named_by(self, code: CodeType, module: Mapping[str, object]) -> list[object]:
        """List the globals that the code names, and the attributes of those names."""
        names = set(_names(code))
        new = names - self.words
        self.words |= names
        own = [] if _is_standard(module) else _values([module], names)
        return own + _values(self._namespaces, new) if new else own


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_standard(module: Mapping[str, object]) -> bool:
    """The standard library's globals lead to everything, and the names in its code say enough."""
    return str(module.get("__name__")).partition(".")[0] in sys.stdlib_module_names


def _namespaces_of(owner: type | ModuleType) -> list[Mapping[str, object]]:
    if isinstance(owner, type):
        return [vars(base) for base in owner.__mro__ if base.__module__ != "builtins"]
    return [] if _is_standard(vars(owner)) else [vars(owner)]


def _values(namespaces: Iterable[Mapping[str, object]], names: set[str]) -> list[object]:
    return [space.get(name) for space in namespaces for name in space.keys() & names]


def _class_attribute(kind: type, name: str) -> object:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
