"""The draw list: what one frame shows. Managers and scenes fill it, and the renderer reads it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from engine.base.arguments import check_callback, check_finite, check_type
from engine.base.arrays import Floats, unit
from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal, internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import (
    WHITE,
    Color,
    Matrix,
    Vector,
    as_color,
    as_colors,
    as_matrix,
    broadcast,
    colors_of,
    one_or_each,
    points,
)
from engine.render.crowds import CrowdItem, Scenery
from engine.render.emitter import Emitter
from engine.render.entity_set import EntitySet
from engine.render.environment import Environment
from engine.render.landscape import Grass, Terrain, Water
from engine.render.material import (
    Alpha,
    Lighting,
    Material,
    Shadow,
    check_choice,
    check_shadow,
    layer_mask,
    material_or_default,
)
from engine.render.probe import MAX_PROBES, ReflectionProbe
from engine.render.quads import DECAL_SHADER, RecentlyUsed, inside_out_cube, unit_quad
from engine.render.sprites import Rect, SpriteList
from engine.render.target import RenderTarget
from engine.render.view import View, with_aspect

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.content.model import Model
    from engine.render.custom_pass import PassInfo
    from engine.world.animation import Pose

PostStage = Literal["opaque", "hdr", "screen"]

_NO_DIRECTIONS, _NO_CONES = np.zeros((1, 3), np.float32), np.zeros(0, np.float32)
_OPAQUE_WHITE = (*WHITE, 1.0)
_IDENTITY = np.eye(4, dtype=np.float32)


class ModelItem(NamedTuple):
    asset: Asset[Model]
    transform: glm.mat4
    pose: Pose | None
    tint: tuple[float, ...]
    flash: float
    material: Material
    shadow: Shadow


class ModelBatch(NamedTuple):
    """Copies of a model, each with its own matrix and pose."""

    asset: Asset[Model]
    transforms: Floats
    poses: Pose | None
    colors: Floats
    """[n, 5]: the tint, then the flash."""
    material: Material
    shadow: Shadow


class LightItem(NamedTuple):
    """As in a crowd, an array may hold one value for all."""

    positions: Floats
    colors: Floats
    radii: Floats
    intensities: Floats
    directions: Floats
    cones: Floats
    """Empty for point lights."""
    shadow: bool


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


class CameraItem(NamedTuple):
    view: View
    target: RenderTarget | None
    viewport: Rect
    layers: int
    """A bit mask."""
    environment: Environment | None
    has_posts: bool


class CanvasItem(NamedTuple):
    target: RenderTarget
    sprites: SpriteList


class PostItem(NamedTuple):
    material: Material
    stage: PostStage
    scale: float
    target: RenderTarget | None


class CustomItem(NamedTuple):
    callback: Callable[[PassInfo], object]
    stage: Literal["start"] | PostStage


class DrawList(FiniteAttributes):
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
    particle_batches: Internal[list[ParticleItem]]
    trails: Internal[list[TrailItem]]
    lines: Internal[list[LineItem]]
    posts: Internal[list[PostItem | CustomItem]]
    split_views: Internal[Sequence[tuple[View, Rect]]] = ()
    """On a split screen, what takes the place of `view`."""
    cameras: Internal[list[CameraItem]]
    """Those that draw to the screen."""
    offscreen: Internal[list[CameraItem | CanvasItem]]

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
        self.layers, self.cameras, self.offscreen, self.probes = (0,), [], [], []

    @internal
    def clear(self) -> None:
        """Begin a frame. The size, time, view and environment stay."""
        for items in (*self._surfaces, self.lights, self.particle_batches, self.trails, self.lines, self.posts):
            items.clear()
        self.sprites.clear()
        self._made.next_frame()
        self.split_views = ()
        self.layers, self.cameras, self.offscreen, self.probes = (0,), [], [], []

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
        matrix = as_matrix(transform)
        color = _OPAQUE_WHITE if tint is WHITE else (*as_color(tint, "tint"), 1.0)[:4]
        self.models.append(
            ModelItem(
                asset,
                matrix,
                pose,
                color,
                check_finite("flash", flash),
                material_or_default(material),
                check_shadow(shadow),
            )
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
        position: ArrayLike | Vector,
        color: ArrayLike = WHITE,
        radius: ArrayLike = 8.0,
        intensity: ArrayLike = 1.0,
        *,
        direction: ArrayLike | Vector | None = None,
        cone: ArrayLike | None = None,
        shadow: bool = False,
    ) -> None:
        """Add one light, or a batch. Close by, intensity 1 is as bright as the sun; at `radius` it is gone.

        A `direction` makes it a spot light, whose `cone` is the whole angle in radians, by default 45 degrees.
        """
        positions = points(np.array(position), "position")
        count = len(positions)
        radii, intensities = one_or_each(radius, (count,), "radius"), one_or_each(intensity, (count,), "intensity")
        directions, cones = _NO_DIRECTIONS, _NO_CONES
        if direction is not None:
            directions = unit(one_or_each(np.array(direction), (count, 3), "direction"))
            cones = one_or_each(math.pi / 4 if cone is None else cone, (count,), "cone")
            if not directions.any(axis=1).all():
                raise ValueError("a spot light's direction must not be (0, 0, 0)")
            if ((cones <= 0) | (cones > np.float32(math.pi))).any():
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

    def billboard(
        self,
        image: Asset[Image],
        positions: ArrayLike | Vector,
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
        style: dict[str, Any] = {"billboard": "upright" if upright else "facing", "crisp": crisp}
        style |= {"alpha": alpha, "lighting": lighting, "double_sided": True}
        material = self._made.get((image.key, *style.values()), lambda: Material(textures={"BaseMap": image}, **style))
        material.textures["BaseMap"] = image  # the handle that it was made with may have been released
        quad = self._made.get(cell, lambda: unit_quad(*cell))
        self.crowd(quad, np.array(positions), scales=[(*size, 1)], tints=tints, material=material, shadow=upright)

    def decal(self, image: Asset[Image], transform: Matrix, *, tint: Color = WHITE) -> None:
        """Project an image onto whatever is opaque inside a box: the cube of 1 m about the origin, transformed.

        It is projected down the box's y axis, with +z at the image's top.
        """
        check_handle(image, "image")
        material = self._made.get(image.key, lambda: Material(DECAL_SHADER, alpha="blend"))
        material.textures["BaseMap"] = image
        self.model(inside_out_cube(), transform, tint=tint, material=material, shadow=False)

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

    def camera(
        self,
        view: View,
        *,
        target: RenderTarget | None = None,
        viewport: Sequence[float] | None = None,
        layers: Sequence[int] = (0,),
        environment: Environment | None = None,
        post: bool | None = None,
    ) -> None:
        """Draw the world from another view, into `target` or over the screen. `viewport` is a rectangle in pixels.

        Without layer 0 there is no background, and the view is drawn over the picture beneath it, never hidden by it.
        `post` says whether the game's post passes run on it; by default they do on the screen, and not in a target.
        """
        check_type("view", view, View, "View.look_at(position, target)")
        if target is not None:
            _check_target(target)
        if environment is not None:
            check_type("environment", environment, Environment, "Environment(fog=False)")
        rect = _whole_pixels(viewport, target.size if target else self.size)
        if rect.width < 1 or rect.height < 1:
            return
        if target is None or view.clip_plane is None:  # a mirror's picture must match the screen's, whatever its shape
            view = with_aspect(view, rect.width / rect.height)
        item = CameraItem(view, target, rect, layer_mask(layers), environment, target is None if post is None else post)
        if target is None:
            self.cameras.append(item)
            return
        self.offscreen.append(item)
        if canvas := self._canvas(target):  # sprites go over the cameras' pictures
            self.offscreen = [*(each for each in self.offscreen if each is not canvas), canvas]

    def sprites_on(self, target: RenderTarget) -> SpriteList:
        """This frame's sprites for a target. They go over what a camera draws there, or else replace its picture."""
        _check_target(target)
        if (canvas := self._canvas(target)) is None:
            self.offscreen.append(canvas := CanvasItem(target, SpriteList()))
            canvas.sprites.typesetter = self.sprites.typesetter
        return canvas.sprites

    def post(
        self, material: Material, *, stage: PostStage = "screen", scale: float = 1, target: RenderTarget | None = None
    ) -> None:
        """Run a shader over the picture: after the "opaque" models, in "hdr" before tone mapping, or on the "screen".

        It runs at `scale` times the picture's size. With a `target` it draws there, and leaves the picture alone.
        """
        if material_or_default(material).shader is None:
            raise ValueError('a post pass needs a shader, as in Material(shader="shaders/vignette.fx")')
        check_choice("stage", stage, PostStage)
        if not 0 < check_finite("scale", scale) <= 2:
            raise ValueError(f"scale is {scale}; give more than 0, and up to 2")
        if target is not None:
            _check_target(target)
        self.posts.append(PostItem(material, stage, scale, target))

    def custom_pass(
        self, callback: Callable[[PassInfo], object], *, stage: Literal["start"] | PostStage = "opaque"
    ) -> None:
        """Call `callback` to use the device directly: once at the frame's "start", or at a stage of `post`."""
        check_callback(callback)
        check_choice("stage", stage, Literal["start", PostStage])
        self.posts.append(CustomItem(callback, stage))

    def _canvas(self, target: RenderTarget) -> CanvasItem | None:
        return next((each for each in self.offscreen if isinstance(each, CanvasItem) and each.target is target), None)


def _check_target(target: RenderTarget) -> None:
    check_type("target", target, RenderTarget, "RenderTarget((512, 512))")
    target.check_alive()


def _whole_pixels(viewport: Sequence[float] | None, size: tuple[int, int]) -> Rect:
    """Edges are rounded, so that neighbouring viewports leave no gap."""
    if viewport is None:
        return Rect(0, 0, *size)
    if len(check_finite("viewport", viewport)) != 4:
        raise ValueError(f"viewport must be (x, y, width, height) in pixels, not {viewport!r}")
    x, y, width, height = viewport
    if 0 < max(width, height) <= 1 and min(size) > 8:
        pixels = tuple(round(part * size[axis % 2]) for axis, part in enumerate(viewport))
        raise ValueError(f"viewport is in pixels, so {tuple(viewport)} is too small to see; did you mean {pixels}?")
    return Rect(round(x), round(y), round(x + width) - round(x), round(y + height) - round(y))
