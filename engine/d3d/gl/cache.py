"""A cache of objects that are made from others on first use, and deleted with any of them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class DependentCache(Generic[K, V]):
    def __init__(self, delete: Callable[[V], object]) -> None:
        self._delete = delete
        self._values: dict[K, V] = {}
        self._parts: dict[K, set[object]] = {}
        self._users: defaultdict[object, set[K]] = defaultdict(set)
        self.get = self._values.get

    def add(self, key: K, value: V, made_from: Iterable[object]) -> V:
        self._values[key] = value
        self._parts[key] = set(made_from)
        for part in self._parts[key]:
            self._users[part].add(key)
        return value

    def forget(self, part: object) -> None:
        """Delete everything that was made from `part`."""
        for key in self._users.pop(part, ()):
            for other in self._parts.pop(key) - {part}:
                self._users[other].discard(key)
            self._delete(self._values.pop(key))
