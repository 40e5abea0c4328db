"""Remember a method's answers for as long as its object lives, and no longer."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar


class HasMemory(Protocol):
    memory: dict[object, Any]


Owner = TypeVar("Owner", bound=HasMemory)
T = TypeVar("T")


def memoized(method: Callable[[Owner, Any], T]) -> Callable[[Owner, Any], T]:
    @wraps(method)
    def memoizing(self: Owner, argument: Any) -> T:
        if (method, argument) not in self.memory:
            self.memory[method, argument] = method(self, argument)
        found: T = self.memory[method, argument]
        return found

    return memoizing
