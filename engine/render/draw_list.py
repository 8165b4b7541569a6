"""The draw list: what one frame shows. Managers and scenes fill it, and the renderer reads it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arguments import check_finite
from engine.base.arrays import Floats
from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal, internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import (
    WHITE,
    Color,
    Matrix,
    Vector,
    as_colors,
    broadcast,
    colors_of,
    finite_floats,
    one_or_each,
    points,
)
from engine.render.crowds import CrowdItem, Scenery
from engine.render.emitter import Emitter
from engine.render.entity_set import EntitySet
from engine.render.environment import Environment
from engine.render.landscape import Grass, Terrain, Water
from engine.render.material import Material, material_or_default
from engine.render.sprites import SpriteList
from engine.render.view import View

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.content.model import Model
    from engine.world.animation import Pose

_IDENTITY = np.eye(4, dtype=np.float32)


class ModelItem(NamedTuple):
    asset: Asset[Model]
    transform: Floats
    pose: Pose | None
    tint: tuple[float, ...]
    flash: float
    material: Material
    shadow: bool


class LightItem(NamedTuple):
    """As in a crowd, an array may hold one value for all."""

    positions: Floats
    colors: Floats
    radii: Floats
    intensities: Floats


class ParticleItem(NamedTuple):
    """As in a crowd, an array may hold one value for all."""

    positions: Floats
    sizes: Floats
    colors: Floats
    glow: float
    image: Asset[Image] | None


class TrailItem(NamedTuple):
    inner: Floats
    outer: Floats
    color: Floats
    glow: float


class LineItem(NamedTuple):
    starts: Floats
    ends: Floats
    colors: Floats
    on_top: bool


class DrawList(FiniteAttributes):
    """Arrays are not copied, so leave them unchanged until the frame is drawn.

    Wherever a batch takes a value for each member, one value for all will do.
    """

    size: tuple[int, int]
    time: float
    """Seconds of game time. It moves wind, water and streams of particles."""
    view: View
    environment: Environment
    sprites: SpriteList
    """Drawn last, in pixels."""
    models: Internal[list[ModelItem]]
    crowds: Internal[list[CrowdItem]]
    sceneries: Internal[list[Scenery]]
    entity_sets: Internal[list[EntitySet]]
    terrains: Internal[list[tuple[Terrain, Material]]]
    grasses: Internal[list[Grass]]
    waters: Internal[list[Water]]
    lights: Internal[list[LightItem]]
    particle_batches: Internal[list[ParticleItem]]
    trails: Internal[list[TrailItem]]
    lines: Internal[list[LineItem]]
    posts: Internal[list[Material]]

    def __init__(self, size: tuple[int, int] = (1280, 720)) -> None:
        self.size = size
        self.time = 0.0
        self.view = View.look_at((0, 4, -8), (0, 1, 0), aspect=size[0] / size[1])
        self.environment = Environment()
        self.sprites = SpriteList()
        self.models, self.crowds, self.sceneries, self.terrains, self.grasses, self.waters = [], [], [], [], [], []
        self.entity_sets = []
        self.lights, self.particle_batches, self.trails, self.lines, self.posts = [], [], [], [], []

    @internal
    def clear(self) -> None:
        """Begin a frame. The size, time, view and environment stay."""
        solids = self.models, self.crowds, self.sceneries, self.entity_sets, self.terrains, self.grasses
        for items in (*solids, self.waters, self.lights, self.particle_batches, self.trails, self.lines, self.posts):
            items.clear()
        self.sprites.clear()

    def model(
        self,
        asset: Asset[Model],
        transform: Matrix = _IDENTITY,
        *,
        pose: Pose | None = None,
        tint: Color = WHITE,
        flash: float = 0.0,
        material: Material | None = None,
        shadow: bool = True,
    ) -> None:
        """Draw one model. `tint` multiplies its colour and may fade it; `flash`, from 0 to 1, turns it white."""
        check_handle(asset, "model")
        matrix = finite_floats(np.array(transform, np.float32), "transform")
        if matrix.shape != (4, 4):
            remedy = "glm.translate((x, y, z)) makes one"
            raise ValueError(f"transform must be a 4 x 4 matrix, not of the shape {list(matrix.shape)}; {remedy}")
        color = (*colors_of(tint, 1, "tint").tolist()[0], 1.0)[:4]
        self.models.append(
            ModelItem(asset, matrix, pose, color, check_finite("flash", flash), material_or_default(material), shadow)
        )

    def crowd(
        self,
        asset: Asset[Model],
        positions: ArrayLike,
        facings: ArrayLike = (0.0, 1.0),
        *,
        scales: ArrayLike = 1.0,
        clips: ArrayLike | None = None,
        times: ArrayLike = 0.0,
        tints: ArrayLike = WHITE,
        flashes: ArrayLike = 0.0,
        material: Material | None = None,
        shadow: bool = True,
    ) -> None:
        """Draw many upright copies of a model: `positions` is [n, 3], and `facings` holds [n, 2] unit xz vectors.

        `scales` is [n], or [n, 3] for each axis, so `[(1, 2, 1)]` stretches all. `clips` holds indices into the model's
        clips, with -1 for the rest pose, and `times` seconds into them, which stop at the clip's end.
        """
        if crowd := CrowdItem.of(asset, positions, facings, scales, clips, times, tints, flashes, material, shadow):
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
        position: ArrayLike | Vector,
        color: ArrayLike = WHITE,
        radius: ArrayLike = 8.0,
        intensity: ArrayLike = 1.0,
    ) -> None:
        """Add one point light, or a batch. Close by, intensity 1 is as bright as the sun; at `radius` it is gone."""
        positions = points(np.array(position), "position")
        count = len(positions)
        radii, intensities = one_or_each(radius, (count,), "radius"), one_or_each(intensity, (count,), "intensity")
        self.lights.append(LightItem(positions, colors_of(color, count, "color"), radii, intensities))

    def particles(
        self,
        positions: ArrayLike,
        sizes: ArrayLike = 0.2,
        colors: ArrayLike = WHITE,
        *,
        glow: float = 0.0,
        image: Asset[Image] | None = None,
    ) -> None:
        """Draw discs or images that face the camera. `Emitter` explains `glow`."""
        if image is not None:
            check_handle(image, "image")
        positions = points(positions, "positions")
        if count := len(positions):
            sizes, colors = one_or_each(sizes, (count,), "sizes"), colors_of(colors, count, "colors")
            self.particle_batches.append(
                ParticleItem(positions, sizes, colors, check_finite("glow", float(glow)), image)
            )

    def burst(self, emitter: Emitter, origins: ArrayLike | Vector, ages: ArrayLike, seeds: ArrayLike = 0) -> None:
        """Draw bursts that began `ages` seconds ago. Bursts with different `seeds` differ."""
        origins = points(np.array(origins), "origins")
        if count := len(origins):
            batch = emitter.burst(
                origins, one_or_each(ages, (count,), "ages"), one_or_each(seeds, (count,), "seeds", np.int64)
            )
            self.particles(*batch, glow=emitter.glow, image=emitter.image)

    def stream(self, emitter: Emitter, origins: ArrayLike | Vector) -> None:
        """Draw sources that never stop, such as fires."""
        origins = points(np.array(origins), "origins")
        if count := len(origins):
            self.particles(
                *emitter.stream(origins, self.time, np.arange(count)), glow=emitter.glow, image=emitter.image
            )

    def trail(self, inner: ArrayLike, outer: ArrayLike, color: Color = WHITE, *, glow: float = 1.0) -> None:
        """Draw a ribbon between two [n, 3] paths, oldest point first. It fades with age and towards `inner`."""
        inner = points(inner, "inner")
        if len(inner) > 1:
            self.trails.append(
                TrailItem(
                    inner,
                    broadcast(outer, inner.shape, "outer"),
                    colors_of(color, 1, "color"),
                    check_finite("glow", float(glow)),
                )
            )

    def line(
        self, start: ArrayLike | Vector, end: ArrayLike | Vector, color: ArrayLike = WHITE, *, on_top: bool = False
    ) -> None:
        """Draw one debug line, or a batch. `on_top` shows it through everything."""
        starts = points(np.array(start), "start")
        if count := len(starts):
            ends, colors = (
                broadcast(np.array(end), (count, 3), "end"),
                broadcast(as_colors(color)[..., :3], (count, 3), "color"),
            )
            self.lines.append(LineItem(starts, ends, colors, on_top))

    def post(self, material: Material) -> None:
        """Run a game's own shader over the finished picture, before the sprites."""
        if material_or_default(material).shader is None:
            raise ValueError('a post pass needs a shader, as in Material(shader="shaders/vignette.fx")')
        self.posts.append(material)
