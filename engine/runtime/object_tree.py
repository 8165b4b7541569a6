"""The running game as a tree of values, which the inspector shows and which its recorded edits address.

Reading the tree changes nothing: it calls no property of a game's, and none of the engine's that makes things on
first use. An edit can come from a recording, so it only ever replaces a number, a flag, a string or a vector.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from pyglm import glm

from engine.base.errors import EngineError, log
from engine.base.lifetime import is_freed
from engine.managers.mob import Mob
from engine.managers.mob.columns import STANDARD_COLUMNS
from engine.managers.option import OptionMgr
from engine.managers.world import Entity, World
from engine.platform.events import Edited, EditedValue
from engine.runtime.shader_constants import override_constants

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

Key = str | int
Path = tuple[Key, ...]

_VECTORS = (glm.vec2, glm.vec3, glm.vec4)
_SHOWN_FIRST = ("name", "position", "yaw", "pitch", "roll", "scale", "visible", "color")
_SAFE_TO_READ = ("bool", "int", "float", "str", "glm.vec", "list[str]", "tuple[str", "tuple[int", "MobState", "MobKind")


class Entities:
    """A world's entities by row, which is the same in a replay."""

    def __init__(self, world: World) -> None:
        self.world = world

    def roots(self) -> list[int]:
        rows = self.world.core.registry.listed()
        return list(rows[self.world.core.hierarchy.parents[rows] < 0].tolist())

    def children(self, row: int) -> list[int]:
        return self.world.core.hierarchy.children(row)

    def __contains__(self, row: object) -> bool:
        hierarchy = self.world.core.hierarchy
        return isinstance(row, int) and 0 <= row < hierarchy.size and hierarchy.lineage(row)[-1] in self.roots()

    def __getitem__(self, row: int) -> Entity:
        return self.world.core.handle(row)


class _Mobs(Mapping[int, Mob]):
    def __init__(self, owner: cResourceMgr) -> None:
        self._mob = owner.mob

    def __getitem__(self, number: int) -> Mob:
        return self._mob.get(number)

    def __iter__(self) -> Iterator[int]:
        yield from self._mob.columns["id"].tolist()

    def __len__(self) -> int:
        return len(self._mob.columns)


def roots(owner: cResourceMgr) -> dict[str, Any]:
    worlds = owner.map.worlds
    world = worlds.find(worlds.current_scope)
    return {
        "entities": Entities(world) if world else None,
        "scenes": owner.scene.scenes,
        "characters": list(owner.character),
        "mobs": _Mobs(owner),
        "environment": owner.draw.environment,
        "options": owner.option,
        "managers": {name: getattr(owner, name) for name in owner.loop.stepped_managers if name != "option"},
    }


def keys(node: Any) -> Sequence[Key]:
    """Those of a node's children."""
    if (
        is_freed(node)
        or plain(node) is not None
        or isinstance(node, np.ndarray | ModuleType | Entities)
        or callable(node)
    ):
        return ()
    if isinstance(node, Mapping | OptionMgr):
        return [key for key in node if isinstance(key, Key)]
    if isinstance(node, list | tuple):
        return range(len(node))
    if isinstance(node, Mob):
        return () if node.stale else [name for name in STANDARD_COLUMNS if name[0] != "_"]
    stored = [name for name in getattr(node, "__dict__", ()) if name[0] != "_" and name != "owner"]
    kind: type = type(node)
    names = dict.fromkeys([*stored, *_attributes(kind)])
    return [name for name in dict.fromkeys([*_SHOWN_FIRST, *names]) if name in names and name not in _internal(kind)]


def read(node: Any, key: Key) -> Any:
    """`None` for what has no value now, such as the mass of an entity with no body."""
    try:
        return node[key] if _is_container(node) else getattr(node, str(key))
    except (EngineError, AttributeError, ValueError):
        return None


def can_assign(node: Any, key: Key) -> bool:
    if isinstance(node, Mob):
        return key not in ("kind", "state")
    if _is_container(node):
        return isinstance(node, dict | list | OptionMgr)
    if dataclasses.is_dataclass(node) and node.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return False
    if isinstance(node, Struct) and node.__struct_config__.frozen:
        return False
    kind: type = type(node)
    return _attributes(kind).get(str(key), True)


def plain(value: Any) -> EditedValue | None:
    """The value as an edit holds it, or `None` if it is not of a kind that can be edited."""
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist()) if value.size <= 4 else None
    if type(value) in (bool, int, float, str):
        return value  # type: ignore[no-any-return]
    if isinstance(value, (*_VECTORS, tuple, list)) and 2 <= len(value) <= 4:
        return [float(part) for part in value] if all(type(part) in (int, float) for part in value) else None
    return None


def find(owner: cResourceMgr, path: Path) -> Any:
    """The node at a path, or `None` if it has gone."""
    node: Any = roots(owner)
    for key in path:
        if not (key in node if isinstance(node, Entities) else key in keys(node)):
            return None
        node = read(node, key)
    return node


class Editor:
    """Applies the edits that pass through the loop. One that no longer fits the game is skipped with a warning."""

    def __init__(self, owner: cResourceMgr) -> None:
        self._owner = owner
        self._shader_constants: dict[str, dict[str, EditedValue]] = {}
        owner.loop.edited.subscribe(self._apply)
        owner.loop.after_draw.subscribe(self._override_constants)

    def _apply(self, edit: Edited) -> None:
        try:
            match edit.path:
                case ("shaders", str(file), str(name)):
                    self._shader_constants.setdefault(file, {})[name] = edit.value
                case (*parents, last) if plain(old := find(self._owner, edit.path)) is not None:
                    _assign(find(self._owner, tuple(parents)), last, _coerce(old, edit.value))
                case _:
                    raise LookupError("there is no such value")
        except (EngineError, LookupError, AttributeError, TypeError, ValueError) as error:
            log.warning("%s cannot be edited: %s", ".".join(map(str, edit.path)), error)

    def _override_constants(self, draw: object) -> None:
        if self._shader_constants:
            override_constants(self._owner.device, self._shader_constants)


def _assign(node: Any, key: Key, value: object) -> None:
    if not can_assign(node, key):
        raise ValueError("it is read-only")
    if _is_container(node):
        node[key] = value
    else:
        setattr(node, str(key), value)


def _coerce(old: Any, value: EditedValue) -> Any:
    if not isinstance(value, list) or isinstance(old, np.ndarray):
        return value
    if all(type(part) is int for part in old) and all(part.is_integer() for part in value):
        return type(old)(map(int, value))
    return type(old)(*value) if isinstance(old, _VECTORS) or hasattr(old, "_fields") else type(old)(value)


def _is_container(node: Any) -> bool:
    return isinstance(node, Mapping | list | tuple | OptionMgr | Mob | Entities)


@cache
def _attributes(kind: type) -> dict[str, bool]:
    """The fields of a class, and the engine's properties that are safe to read, each with whether it can be set."""
    found = {field.name: True for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else {}
    for base in kind.__mro__:
        for name, member in vars(base).items() if base.__module__.startswith("engine.") else ():
            if isinstance(member, property):
                returns = str(getattr(member.fget, "__annotations__", {}).get("return"))
                if member.fset or returns.startswith(_SAFE_TO_READ):
                    found.setdefault(name, member.fset is not None)
            elif hasattr(member, "__set__"):
                found.setdefault(name, True)
    return {name: is_writable for name, is_writable in found.items() if name[0] != "_"}


@cache
def _internal(kind: type) -> frozenset[str]:
    declared = (each for base in kind.__mro__ for each in getattr(base, "__annotations__", {}).items())
    return frozenset(name for name, annotation in declared if "internal" in str(annotation).lower())
