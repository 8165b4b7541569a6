"""Image-based lighting: the sky image and the reflection probes."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from pyglm import glm

from engine.base.arrays import Floats, unit
from engine.base.errors import ContentError
from engine.base.lifetime import Subscription
from engine.content.assets import Asset
from engine.content.image import Image
from engine.d3d import Address, Format, RenderTargetView, SamplerDesc, Texture2D, Texture2DDesc
from engine.render.arrays import to_linear
from engine.render.draw_views import CameraItem
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import upload_image
from engine.render.passes.context import PassContext
from engine.render.passes.environment_atlas import CUBE_SIDE, FACES, EnvironmentAtlas
from engine.render.passes.environment_constants import EnvironmentConstants
from engine.render.passes.frame import PROBES, Frame
from engine.render.probe import ReflectionProbe
from engine.render.sprites import Rect
from engine.render.target import RenderTarget
from engine.render.view import View

_MAX_HALF = 60_000  # a half float holds little more
_MAX_LIGHT = 64 * _MAX_HALF  # dividing by more would lose the shadows' precision
_PROBE_SLOT = -1
_BOUNCES = 2
_SAMPLED_ROWS = 128


class GpuSky(ResourceOwner):
    def __init__(self, atlas: EnvironmentAtlas, gpu: PassContext, asset: Asset[Image], *, srgb: bool) -> None:
        super().__init__(gpu.device)
        image = asset.value
        if len(image.layers) != (6 if image.is_cube else 1):
            raise ContentError(asset.name, f"has {len(image.layers)} layers; a sky is one panorama or one cube")
        self.above, self.below, self.horizon = _average_colors(image, srgb=srgb)
        self.gain = 1.0
        """What the texture was divided by, so that a bright sun fits a half float."""
        self.texture = self.own(self._upload(image, asset.name, srgb=srgb))
        self.row, subscription = atlas.allocate()
        self.own(subscription)
        try:
            is_cacheable = not isinstance(asset, RenderTarget)
            atlas.fill_from_image(self.row, self.texture, _digest(image, srgb=srgb) if is_cacheable else None)
        except BaseException:
            self.release()
            raise

    def _upload(self, image: Image, label: str, *, srgb: bool) -> Texture2D:
        data: list[Any]
        if image.format == "bc6h" and Format.BC6H_UF16 in self.device.features.formats:  # decoding would clip it at 1
            texel, mips, data = Format.BC6H_UF16, image.mip_count, [mip for layer in image.layers for mip in layer]
        elif image.format in ("rgba16f", "rgba32f"):
            texel, mips = Format.R16G16B16A16_FLOAT, 0
            lights = [_sanitize(layer[0]) for layer in image.layers]
            self.gain = max(*(float(light.max()) / _MAX_HALF for light in lights), 1.0)
            data = [(light / self.gain).astype(np.float16) for light in lights]
        else:
            return upload_image(self.device, image, label, srgb=srgb)
        desc = Texture2DDesc(
            *image.size, texel, mip_levels=mips, array_size=len(image.layers), cube=image.is_cube, label=label
        )
        return self.device.create_texture2d(desc, data)


class _Captured(Struct):
    row: int
    subscription: Subscription
    version: object = None
    is_filled: bool = False


class ImageLighting:
    def __init__(self, gpu: PassContext, draw_view: Callable[[Frame, RenderTargetView], None]) -> None:
        self._gpu = gpu
        self._draw_view = draw_view
        self._atlas = EnvironmentAtlas(gpu)
        self._probes: dict[ReflectionProbe, _Captured] = {}
        gpu.shaders.share("_EnvironmentSampler", gpu.device.states.linear_clamp)
        gpu.shaders.share("_SkySampler", gpu.device.states.get(SamplerDesc(address_u=Address.WRAP)))

    def capture_probes(self, main: Frame) -> None:
        """A probe keeps its capture for as long as it is drawn on every frame."""
        for probe in [probe for probe in self._probes if probe not in main.draw.probes]:
            self._probes.pop(probe).subscription.release()
        for probe in main.draw.probes:
            if probe not in self._probes:
                self._probes[probe] = _Captured(*self._atlas.allocate())
        for probe in main.draw.probes:
            captured, sky = self._probes[probe], main.draw.environment.sky_image
            if captured.version != (
                version := (probe.version, main.is_srgb, sky and sky.key, self._gpu.shaders.version)
            ):
                captured.is_filled = False  # The box starts dark, so that the sky gets in only by its openings.
                for _ in range(_BOUNCES):
                    self._capture(main, probe, captured.row)
                    captured.is_filled = True
                captured.version = version

    def prepare(self, frame: Frame) -> None:
        """Give the shaders a view's sky and probes."""
        environment, shaders = frame.environment, self._gpu.shaders
        if environment.sky_image is None and not frame.draw.probes:
            return
        values: dict[str, Any] = {}
        if environment.sky_image is not None:
            sky, turn, gain = (
                self._sky(frame, environment.sky_image),
                environment.sky_rotation,
                environment.sky_intensity,
            )
            shaders.share("_SkyImage", sky.texture)
            values = {
                "_SkyRotation": (math.cos(turn), math.sin(turn)),
                "_SkyRow": sky.row,
                "_SkyIntensity": gain * sky.gain,
            }
            if environment.ambient_color is None:  # for what is lit more cheaply, such as particles
                ambient = gain * environment.ambient_intensity
                shaders.set_constants("Frame", {"SkyLight": sky.above * ambient, "GroundLight": sky.below * ambient})
            if environment.sky and environment.fog_color is None:
                shaders.set_constants("Frame", {"HorizonColor": sky.horizon * gain, "HazeColor": (0, 0, 0)})
        if frame.light_defines >= PROBES:
            probes = sorted(self._probes, key=lambda probe: -math.prod(probe.size))
            values["_ProbeCentres"] = np.array([(*each.center, self._probes[each].row) for each in probes], np.float32)
            sizes = [(*each.size, self._probes[each].is_filled) for each in probes]
            values["_ProbeExtents"] = np.array(sizes, np.float32) / 2
            values["_ProbeCount"] = len(probes)
        shaders.set_constants("_Environment", values | {"_AtlasRows": self._atlas.rows})

    def release(self) -> None:
        while self._probes:
            self._probes.popitem()[1].subscription.release()

    def _sky(self, frame: Frame, asset: Asset[Image]) -> GpuSky:
        def make() -> GpuSky:
            return GpuSky(self._atlas, self._gpu, asset, srgb=frame.is_srgb)

        if isinstance(asset, RenderTarget):
            return self._gpu.cache.of_object(self._gpu.target(asset).picture, [asset], make)
        return self._gpu.cache.of_asset(asset, "sky", make)

    def _capture(self, main: Frame, probe: ReflectionProbe, row: int) -> None:
        environment = replace(main.draw.environment, exposure=1.0, antialiasing=False)
        env_constants, centre = EnvironmentConstants(environment, main.preset, hdr=True), glm.vec3(*probe.center)
        near, far = 0.05, max(main.view.far, *probe.size)
        projection, area = glm.perspectiveLH_ZO(math.pi / 2, 1, near, far), Rect(0, 0, CUBE_SIDE, CUBE_SIDE)
        with self._atlas.capture_cube(row) as faces:
            for face, (forward, up) in zip(faces, FACES, strict=True):
                view = View(glm.lookAtLH(centre, centre + forward, up), projection, centre, near, far)
                camera = CameraItem(view, None, area, 1, environment, False)
                frame = Frame(main.draw, camera, env_constants, (CUBE_SIDE, CUBE_SIDE), main.light_defines)
                frame.slot = _PROBE_SLOT
                self._draw_view(frame, face)


def _digest(image: Image, *, srgb: bool) -> str:
    digest = hashlib.sha256(repr((image, image.is_cube, srgb)).encode())
    for layer in image.layers:
        digest.update(np.ascontiguousarray(layer[0]).data)
    return digest.hexdigest()


def _sanitize(texels: NDArray[Any]) -> Floats:
    """With no NaN, infinity or negative light, any of which prefiltering would spread over the whole sky."""
    cleaned: Floats = np.fmin(np.fmax(texels, 0, dtype=np.float32), _MAX_LIGHT)
    return cleaned


def _average_colors(image: Image, *, srgb: bool) -> tuple[Floats, Floats, Floats]:
    """The irradiance from above and from below, and the colour of the horizon, from a sparse grid of texels."""
    step = max(image.height // _SAMPLED_ROWS, 1)
    is_float = image.format in ("rgba16f", "rgba32f")
    layers = [
        (layer[0] if is_float else image.to_rgba8(number))[::step, ::step] for number, layer in enumerate(image.layers)
    ]
    colors = _sanitize(np.array(layers)[..., :3])
    if not is_float:
        colors = to_linear(colors / 255) if srgb else colors / np.float32(255)
    v, u = np.meshgrid(*((np.arange(side) + 0.5) / side for side in colors.shape[1:3]), indexing="ij")
    if image.is_cube:
        right, down = 2 * u[..., None] - 1, 2 * v[..., None] - 1
        directions = np.array(
            [np.array(f) + right * np.array(glm.cross(up, f)) - down * np.array(up) for f, up in FACES]
        )
        heights, areas = unit(directions)[..., 1], np.linalg.norm(directions, axis=-1) ** -3
    else:
        heights, areas = np.cos(v[None] * np.pi), np.sin(v[None] * np.pi)
    weights = (
        (heights.clip(0) + 1e-6) * areas,
        ((-heights).clip(0) + 1e-6) * areas,
        np.exp(-20 * abs(heights - 0.08)) * areas,
    )
    # The fog's colour leaves out a low sun, which would make all of it glare.
    seen = colors, colors, np.minimum(colors, 2)
    above, below, horizon = (
        np.average(c.reshape(-1, 3), 0, w.ravel()).astype(np.float32) for c, w in zip(seen, weights, strict=True)
    )
    return above, below, horizon
