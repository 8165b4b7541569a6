"""The description of a map, whether it was read from a file or made in code."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.base.arguments import check_all_finite, check_finite, check_several, check_type, frozen_copy
from engine.base.errors import log, suggest
from engine.render.arrays import WHITE, Color
from engine.render.landscape import Terrain
from engine.render.material import Material
from engine.world.collision import Shape
from engine.world.points import Bounds

WALL_HEIGHT = 3.0
ENGINE_CLASSES = frozenset({"", "portal", "prop", "solid", "spawn", "tile", "trigger"})


@dataclass(frozen=True, eq=False)
class MapObject:
    """A prop, obstacle, trigger or marker. It is drawn if it has a `model`, and collides if it is `solid`."""

    shape: Shape
    name: str = ""
    class_name: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    id: int = 0
    """Tiled's number for the object, by which a property refers to it."""
    model: str | Path | None = None
    scale: float = 1.0
    lift: float = 0.0
    tint: Color = WHITE
    material: Material | None = None
    solid: bool = False
    """With a point for a shape, it is solid in the shape of its model."""
    height: float = WALL_HEIGHT
    """Of an obstacle or a trigger."""
    elevation: float | None = None
    """The y of its base. By default it stands on the terrain."""
    blocks_rays: bool = True
    blocks_camera: bool = True
    copies: NDArray[Any] | None = None
    """Offsets `[n, 2]`. The model and the obstacle then stand at each of them instead."""

    def __post_init__(self) -> None:
        check_type("a map object's shape", self.shape, Shape, "Shape.point((x, z))")
        check_all_finite(scale=self.scale, lift=self.lift, height=self.height, elevation=self.elevation, tint=self.tint)
        if self.copies is not None:
            object.__setattr__(self, "copies", frozen_copy("copies", self.copies))

    @property
    def position(self) -> glm.vec2:
        """The x and z of the shape's centre."""
        return glm.vec2(self.shape.center)

    @property
    def yaw(self) -> float:
        return self.shape.yaw


@dataclass(frozen=True, eq=False)
class Level:
    """A terrain, which gives the map its size, heights and look, and the objects on it."""

    terrain: Terrain | None
    objects: Sequence[MapObject] = ()
    _: KW_ONLY
    walls: NDArray[Any] | None = None
    """A grid `[z, x]` stretched over the terrain. True, or a height in metres, makes a cell an obstacle."""
    water_level: float | None = None
    wade_depth: float = math.inf
    max_slope: float = math.radians(50)
    path_cell: float = 1.0
    """Under 1, it narrows the body that `flow_field` assumes when it is given no radius: 0.4 m times this."""
    properties: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_several("a level's objects", self.objects)
        check_all_finite(water_level=self.water_level, max_slope=self.max_slope, path_cell=self.path_cell)
        if self.terrain is None and (self.walls is not None or self.water_level is not None):
            raise ValueError("a level's walls and water lie on its terrain, so it needs one")
        if self.wade_depth != math.inf:
            check_finite("wade_depth", self.wade_depth)
        object.__setattr__(self, "objects", tuple(self.objects))
        if self.walls is not None:
            object.__setattr__(self, "walls", frozen_copy("walls", self.walls))

    @classmethod
    def flat(cls, size: float = 64.0, objects: Sequence[MapObject] = ()) -> Level:
        """A level, green square of `size` metres a side, with the origin in its middle."""
        return cls(Terrain(np.zeros((2, 2)), (size, size), (-size / 2, -size / 2)), objects)

    @classmethod
    def empty(cls, objects: Sequence[MapObject] = ()) -> Level:
        """A level with no ground and no edges, to be built of entities. What walks off them falls."""
        return cls(None, objects)

    @property
    def bounds(self) -> Bounds | None:
        return None if self.terrain is None else self.terrain.height_field.bounds


def warn_of_unknown_classes(path: str | Path, level: Level, declared: Iterable[str]) -> None:
    known = ENGINE_CLASSES.union(declared)
    for name in dict.fromkeys(thing.class_name for thing in level.objects if thing.class_name not in known):
        remedy = suggest(name, known - {"", "tile"})
        log.warning("%s: the game declares no object class %r; %s", path, name, remedy)
