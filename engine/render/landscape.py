"""Descriptions of ground, grass and water.

Make each once and submit it on every frame: the renderer builds its meshes when it first sees the object, and frees
them when the object is gone. To change one, make another.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.base.arguments import check_all_finite, check_type, frozen_copy
from engine.base.arrays import Floats
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import WHITE, Color
from engine.world.heightfield import HeightField
from engine.world.points import as_points

if TYPE_CHECKING:
    from engine.content.image import Image

MAX_LAYERS = 4


@dataclass(frozen=True, eq=False)
class TerrainLayer:
    """One kind of ground: an image that repeats every `size` metres, multiplied by `color`."""

    image: Asset[Image] | None = None
    _: KW_ONLY
    size: float = 4.0
    color: Color = WHITE

    def __post_init__(self) -> None:
        check_all_finite(size=self.size, color=self.color)
        if self.image is not None:
            check_handle(self.image, "image")


@dataclass(frozen=True, eq=False)
class Terrain:
    """A grid of heights. Every array here is indexed [z, x], and is stretched over `size` metres from `origin`."""

    heights: NDArray[Any]
    """At the corners of the cells. A cell is split along the diagonal from its lowest x and z to its highest."""
    size: tuple[float, float]
    origin: tuple[float, float] = (0.0, 0.0)
    layers: tuple[TerrainLayer, ...] = (TerrainLayer(color=(0.38, 0.55, 0.26)),)
    _: KW_ONLY
    splat: NDArray[Any] | None = None
    """[rows, columns, layers] weights, of any resolution. Without it, the first layer covers all."""
    picture: Asset[Image] | None = None
    """Laid over the layers by its alpha, as seen from above with +z at the top: a tile map's ground, say."""
    crisp: bool = False
    """Shows the picture's pixels as squares, for pixel art."""

    def __post_init__(self) -> None:
        check_type("a terrain's heights", self.heights, np.ndarray, "np.zeros((2, 2))")
        check_all_finite(size=self.size, origin=self.origin)
        object.__setattr__(self, "heights", frozen_copy("a terrain's heights", self.heights))
        if self.splat is not None:
            object.__setattr__(self, "splat", frozen_copy("a terrain's splat", self.splat))
        if self.picture is not None:
            check_handle(self.picture, "image")
        if self.heights.ndim != 2 or min(self.heights.shape) < 2:
            raise EngineError(f"a terrain needs a grid of at least 2 x 2 heights, not {list(self.heights.shape)}")
        if min(self.size) <= 0:
            raise EngineError(f"a terrain's size must be above 0 along x and z, not {self.size}")
        if not 1 <= len(self.layers) <= MAX_LAYERS:
            raise EngineError(f"a terrain has 1 to {MAX_LAYERS} layers, not {len(self.layers)}")
        if self.splat is not None and self.splat.shape[2:] != (len(self.layers),):
            raise EngineError(
                f"a terrain's splat must have the shape [rows, columns, {len(self.layers)}], one weight a layer, "
                f"not {list(self.splat.shape)}"
            )

    @cached_property
    @internal
    def height_field(self) -> HeightField:
        (x, z), (width, depth) = self.origin, self.size
        return HeightField(self.heights, (x, z, x + width, z + depth))

    @property
    @internal
    def cell_size(self) -> tuple[float, float]:
        return self.height_field.spacing

    def heights_at(self, xz: Floats) -> Floats:
        """The height of the drawn surface at [n, 2] points."""
        return self.height_field.heights(as_points(xz)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Grass:
    """Blades that grow on a terrain near the camera, take its colour, and bend in the wind."""

    terrain: Terrain
    density: NDArray[Any] | None = None
    """[rows, columns] from 0 to 1, stretched over the terrain. Without it, grass grows on the first layer."""
    _: KW_ONLY
    height: float = 0.4
    tip_color: Color = (0.66, 0.78, 0.34)
    flowers: tuple[Color, ...] = ()
    """The colours of the few flowers among the blades."""

    def __post_init__(self) -> None:
        check_all_finite(height=self.height, tip_color=self.tip_color, flowers=self.flowers)
        if self.density is not None and self.density.ndim != 2:
            raise EngineError(f"grass's density must have the shape [rows, columns], not {list(self.density.shape)}")
        if self.density is not None:
            object.__setattr__(self, "density", frozen_copy("grass's density", self.density))


@dataclass(frozen=True, eq=False)
class Water:
    """A level surface. Over a terrain it fills the hollows, and gets shallows and foam at the shore."""

    level: float
    terrain: Terrain | None = None
    _: KW_ONLY
    area: tuple[float, float, float, float] | None = None
    """The lowest x and z, then the highest. It may be left out if there is a terrain."""
    shallow_color: Color = (0.33, 0.72, 0.70)
    deep_color: Color = (0.07, 0.30, 0.48)

    def __post_init__(self) -> None:
        check_all_finite(**vars(self))
        if self.terrain is None and self.area is None:
            raise EngineError("water needs a terrain to fill, or an area")
