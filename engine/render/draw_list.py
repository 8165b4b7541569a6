"""The draw list: what one frame shows. Managers and scenes fill it, and the renderer reads it."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from pyglm import glm

from engine.base.arguments import check_finite, check_type
from engine.base.arrays import Floats, Points
from engine.base.internal import Internal, internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import (
    WHITE,
    Color,
    Matrix,
    as_color,
    as_matrix,
    colors_of,
    copied_points,
    one_or_each,
)
from engine.render.crowds import CrowdItem, Scenery
from engine.render.draw_effects import EffectList
from engine.render.draw_views import ViewList
from engine.render.entity_set import EntitySet
from engine.render.environment import Environment
from engine.render.landscape import Grass, Terrain, Water
from engine.render.material import (
    Alpha,
    Billboard,
    Lighting,
    Material,
    Shadow,
    check_shadow,
    material_or_default,
)
from engine.render.probe import MAX_PROBES, ReflectionProbe
from engine.render.quads import DECAL_SHADER, RecentlyUsed, inside_out_cube, unit_quad
from engine.render.sprites import SpriteList
from engine.render.target import RenderTarget
from engine.render.view import View

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.content.model import Model
    from engine.world.animation import Pose

_NO_DIRECTIONS, _NO_CONES = np.zeros((1, 3), np.float32), np.zeros(0, np.float32)
MODEL_ROW = 21
"""The floats in `ModelItem.row`."""

_WIDEST_CONE = float(np.float32(math.pi))
_MAIN_LAYER = (0,)
_IDENTITY = np.eye(4, dtype=np.float32)
_COLORS = struct.Struct("5f")
_UNTINTED = _COLORS.pack(*WHITE, 1, 0)


class ModelItem(Struct, gc=False):
    asset: Asset[Model]
    row: bytes
    """Floats: the matrix by columns, the tint with its alpha, and the flash."""
    pose: Pose | None
    material: Material
    shadow: Shadow
    hidden_from: int = 0
    """A bit for each `CameraItem.part` that sees only its shadow."""

    @property
    def transform(self) -> glm.mat4:
        return glm.mat4.from_bytes(self.row[: -_COLORS.size])


class ModelBatch(NamedTuple):
    """Copies of a model, each with its own matrix and pose."""

    asset: Asset[Model]
    rows: Floats
    """Each as `ModelItem.row`."""
    poses: Pose | None
    material: Material
    shadow: Shadow
    hidden_from: int


class LightItem(NamedTuple):
    """As in a crowd, an array may hold one value for all."""

    positions: Floats
    colors: Floats
    radii: Floats
    intensities: Floats
    directions: Floats
    """Of any length."""
    cones: Floats
    """Empty for point lights."""
    shadow: bool


class DrawList(EffectList, ViewList):
    """Arrays are not copied, so leave them unchanged until the frame is drawn.

    Wherever a batch takes a value for each member, one value for all will do.
    """

    size: tuple[int, int]
    time: float
    """Seconds of game time. It moves wind, water and streams of particles."""
    view: View
    layers: Sequence[int]
    """The layers that `view` shows. Each frame begins with layer 0 alone."""
    environment: Environment
    sprites: SpriteList
    """Drawn last, in pixels."""
    models: Internal[list[ModelItem]]
    model_batches: Internal[list[ModelBatch]]
    crowds: Internal[list[CrowdItem]]
    sceneries: Internal[list[Scenery]]
    entity_sets: Internal[list[EntitySet]]
    terrains: Internal[list[tuple[Terrain, Material]]]
    grasses: Internal[list[Grass]]
    waters: Internal[list[Water]]
    lights: Internal[list[LightItem]]
    probes: Internal[list[ReflectionProbe]]

    def __init__(self, size: tuple[int, int] = (1280, 720)) -> None:
        self.size = size
        self.time = 0.0
        self.view = View.look_at((0, 4, -8), (0, 1, 0), aspect=size[0] / size[1])
        self.environment = Environment()
        self.sprites = SpriteList()
        self._made = RecentlyUsed()
        self.models, self.crowds, self.sceneries, self.terrains, self.grasses, self.waters = [], [], [], [], [], []
        self.model_batches = []
        self.entity_sets = []
        self.lights, self.particle_batches, self.trails, self.lines, self.posts = [], [], [], [], []
        self.layers, self.cameras, self.offscreen, self.probes = _MAIN_LAYER, [], [], []

    @internal
    def clear(self) -> None:
        """Begin a frame. The size, time, view and environment stay."""
        effects, views = (self.particle_batches, self.trails, self.lines), (self.posts, self.cameras, self.offscreen)
        for items in (*self._surfaces, self.lights, self.probes, *effects, *views):
            items.clear()
        self.sprites.clear()
        self._made.next_frame()
        if self.split_views or self.layers is not _MAIN_LAYER:
            self.layers, self.split_views = _MAIN_LAYER, ()

    @property
    @internal
    def has_surfaces(self) -> bool:
        """Whether anything could receive a shadow."""
        return any(self._surfaces)

    @property
    def _surfaces(self) -> tuple[list[Any], ...]:
        models = self.models, self.model_batches, self.crowds, self.sceneries, self.entity_sets
        return *models, self.terrains, self.grasses, self.waters

    def model(
        self,
        asset: Asset[Model],
        transform: Matrix = _IDENTITY,
        *,
        pose: Pose | None = None,
        tint: Color = WHITE,
        flash: float = 0.0,
        material: Material | None = None,
        shadow: Shadow = True,
    ) -> None:
        """Draw one model. `tint` multiplies its colour and may fade it; `flash`, from 0 to 1, turns it white."""
        check_handle(asset, "model")
        colors = _UNTINTED
        if tint is not WHITE or flash:
            colors = _COLORS.pack(*(*as_color(tint, "tint"), 1.0)[:4], check_finite("flash", flash))
        row = as_matrix(transform).to_bytes() + colors
        self.models.append(ModelItem(asset, row, pose, material_or_default(material), check_shadow(shadow)))

    def crowd(
        self,
        asset: Asset[Model],
        positions: ArrayLike,
        facings: ArrayLike = (0.0, 1.0),
        *,
        scales: ArrayLike = 1.0,
        clips: ArrayLike | None = None,
        times: ArrayLike = 0.0,
        fades: ArrayLike | None = None,
        tints: ArrayLike = WHITE,
        flashes: ArrayLike = 0.0,
        material: Material | None = None,
        shadow: Shadow = True,
    ) -> None:
        """Draw many upright copies of a model: `positions` is [n, 3], and `facings` holds [n, 2] unit xz vectors.

        `scales` is [n], or [n, 3] for each axis, so `[(1, 2, 1)]` stretches all. `clips` holds indices into the model's
        clips, with -1 for the rest pose, and `times` seconds into them, which stop at the clip's end. `fades`
        cross-fades from another pose: [n, 3] of its clip, its time, and its share from 0 to 1.
        """
        if crowd := CrowdItem.of(
            asset, positions, facings, scales, clips, times, tints, flashes, material, shadow, fades
        ):
            self.crowds.append(crowd)

    def scenery(self, scenery: Scenery) -> None:
        self.sceneries.append(scenery)

    def terrain(self, terrain: Terrain, material: Material | None = None) -> None:
        self.terrains.append((terrain, material_or_default(material)))

    def grass(self, grass: Grass) -> None:
        self.grasses.append(grass)

    def water(self, water: Water) -> None:
        self.waters.append(water)

    def light(
        self,
        position: Points,
        color: ArrayLike = WHITE,
        radius: ArrayLike = 8.0,
        intensity: ArrayLike = 1.0,
        *,
        direction: Points | None = None,
        cone: ArrayLike | None = None,
        shadow: bool = False,
    ) -> None:
        """Add one light, or a batch. Close by, intensity 1 is as bright as the sun; at `radius` it is gone.

        A `direction` makes it a spot light, whose `cone` is the whole angle in radians, by default 45 degrees.
        """
        positions = copied_points(position, "position")
        count = len(positions)
        radii, intensities = one_or_each(radius, (count,), "radius"), one_or_each(intensity, (count,), "intensity")
        directions, cones = _NO_DIRECTIONS, _NO_CONES
        if direction is not None:
            directions = one_or_each(np.array(direction, np.float32), (count, 3), "direction")
            cones = one_or_each(math.pi / 4 if cone is None else cone, (count,), "cone")
            if [0, 0, 0] in directions.tolist():
                raise ValueError("a spot light's direction must not be (0, 0, 0)")
            if not all(0 < each <= _WIDEST_CONE for each in cones.tolist()):
                raise ValueError(f"cone is {cone!r}; give the whole angle in radians, above 0 and up to pi")
        elif cone is not None:
            raise ValueError("a light with a cone needs a direction, as in direction=(0, -1, 0)")
        colors = colors_of(color, count, "color")
        self.lights.append(LightItem(positions, colors, radii, intensities, directions, cones, bool(shadow)))

    def probe(self, probe: ReflectionProbe) -> None:
        """Where probes overlap, the smaller one counts."""
        check_type("probe", probe, ReflectionProbe, "ReflectionProbe((0, 2, 0), (10, 4, 10))")
        if len(self.probes) >= MAX_PROBES:
            raise ValueError(f"a frame takes up to {MAX_PROBES} reflection probes; draw only those near the camera")
        self.probes.append(probe)

    def billboard(
        self,
        image: Asset[Image],
        positions: Points,
        size: Sequence[float] = (1.0, 1.0),
        *,
        source: Sequence[float] | None = None,
        tints: ArrayLike = WHITE,
        upright: bool = False,
        crisp: bool = False,
        alpha: Alpha = "mask",
        lighting: Lighting | None = "unlit",
    ) -> None:
        """Draw an image, or the part `source` of it, centred on each position and turned to the camera.

        `size` is in metres. An `upright` one turns only about the vertical, and casts a shadow.
        """
        check_handle(image, "image")
        if len(check_finite("size", size)) != 2:
            raise ValueError(f"size must be a width and a height in metres, not {size!r}")
        texels = image.size if isinstance(image, RenderTarget) else image.value.size
        cell = ((0, 0, *texels) if source is None else tuple(source)), texels, 0.01 if crisp else 0.5
        turning: Billboard = "upright" if upright else "facing"
        material = self._made.get(
            (image.key, turning, crisp, alpha, lighting),
            lambda: Material(
                textures={"BaseMap": image},
                billboard=turning,
                crisp=crisp,
                alpha=alpha,
                lighting=lighting,
                double_sided=True,
            ),
        )
        material.textures["BaseMap"] = image  # the handle that it was made with may have been released
        quad = self._made.get(cell, lambda: unit_quad(*cell))
        positions, scales = copied_points(positions, "positions"), [(*size, 1)]
        self.crowd(quad, positions, scales=scales, tints=tints, material=material, shadow=upright)

    def decal(self, image: Asset[Image], transform: Matrix, *, tint: Color = WHITE) -> None:
        """Project an image onto whatever is opaque inside a box: the cube of 1 m about the origin, transformed.

        It is projected down the box's y axis, with +z at the image's top.
        """
        check_handle(image, "image")
        material = self._made.get(image.key, lambda: Material(DECAL_SHADER, alpha="blend"))
        material.textures["BaseMap"] = image
        self.model(inside_out_cube(), transform, tint=tint, material=material, shadow=False)
