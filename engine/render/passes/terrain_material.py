"""A terrain's material: textures for terrain_surface.hlsli, and average colours for the grass on it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.array_cache import cached_array
from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.image import Image
from engine.d3d import Address
from engine.render.arrays import sample_grid
from engine.render.gpu.macros import defines
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import sampler, upload_pixels
from engine.render.landscape import MAX_LAYERS, Terrain, TerrainLayer
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame
from engine.render.target import RenderTarget

_DETAIL_SIZE = 512
_BRIGHTNESS = np.array((0.3, 0.6, 0.1), np.float32)


def terrain_images(terrain: Terrain) -> list[Asset[Image]]:
    return [*filter(None, [layer.image for layer in terrain.layers] + [terrain.picture])]


class TerrainMaterial(ResourceOwner):
    def __init__(self, gpu: PassContext, frame: Frame, terrain: Terrain) -> None:
        super().__init__(gpu.device)
        greys = np.outer(np.arange(256), (1, 1, 1)) / 255
        self._decoded = frame.linear(greys)[:, 0]
        """The linear value of each byte."""
        averages = np.ones((MAX_LAYERS, 3), np.float32)
        self._colors = np.zeros((MAX_LAYERS, 3), np.float32)
        for index, layer in enumerate(terrain.layers):
            averages[index] = self._average(_pixels(layer)[::3, ::3])
            self._colors[index] = averages[index] * frame.linear(layer.color)[:3]

        self.values: dict[str, Any] = {
            "TerrainArea": (*terrain.origin, 1 / terrain.size[0], 1 / terrain.size[1]),
            "LayerColors": np.pad(self._colors, ((0, 0), (0, 1))),
            "LayerSampler": sampler(self.device, frame.preset),
        }
        self.defines = defines(TERRAIN=True)
        if terrain.splat is not None:
            self._add_splat(terrain.splat)
        if terrain.picture is not None:
            self._add_picture(gpu, frame, terrain.picture, crisp=terrain.crisp)
        if any(layer.image for layer in terrain.layers):
            is_live = any(isinstance(layer.image, RenderTarget) for layer in terrain.layers)
            if frame.preset.detailed_terrain or len(terrain.layers) == 1 or is_live:
                self._add_layers(gpu, frame, terrain.layers, averages)
            else:
                self._add_detail(terrain.layers, averages)

    def at(self, terrain: Terrain, xz: Floats) -> tuple[Floats, Floats]:
        """Return the average colour of the ground at [n, 2] points, and how much of the first layer shows there."""
        uv = (xz - terrain.origin) / terrain.size
        weights = np.ones((len(xz), 1)) if terrain.splat is None else _normalised(sample_grid(terrain.splat, uv) ** 4)
        colors, first = weights @ self._colors[: weights.shape[1]], weights[:, 0]
        if terrain.picture is not None and not isinstance(terrain.picture, RenderTarget):
            pixels = terrain.picture.value.pixels[::-1]
            columns, rows = (uv * pixels.shape[1::-1]).astype(np.intp).clip(0, np.array(pixels.shape[1::-1]) - 1).T
            cover = pixels[rows, columns, 3:] / 255
            colors = colors + (self._decoded[pixels[rows, columns, :3]] - colors) * cover
            first = first * (1 - cover[:, 0])
        return colors.astype(np.float32), first.astype(np.float32)

    def _average(self, pixels: NDArray[np.uint8]) -> list[float]:
        return [max(float(self._decoded.take(pixels[..., channel]).mean()), 1e-5) for channel in range(3)]

    def _add_splat(self, splat: NDArray[Any]) -> None:
        pixels = np.zeros((*splat.shape[:2], MAX_LAYERS), np.uint8)
        pixels[..., : splat.shape[2]] = np.rint(_normalised(splat.astype(np.float32)) * 255)
        self.values["SplatMap"] = self.own(upload_pixels(self.device, pixels, "terrain splat", srgb=False, mips=False))
        self.values["SplatSampler"] = self.device.states.linear_clamp
        self.defines |= defines(SPLAT_MAP=True)

    def _add_picture(self, gpu: PassContext, frame: Frame, picture: Asset[Image], *, crisp: bool) -> None:
        if isinstance(picture, RenderTarget):
            self.values |= {"Picture": gpu.texture(picture, srgb=frame.is_srgb), "_PictureIsStraight": frame.is_srgb}
        else:
            # Filtering straight alpha would bleed the colour of clear texels into the edges.
            pixels = picture.value.pixels.copy()
            pixels[pixels[..., 3] == 0] = 0
            partly = (pixels[..., 3] > 0) & (pixels[..., 3] < 255)
            light = self._decoded[pixels[partly, :3]] * pixels[partly, 3:] / 255
            pixels[partly, :3] = np.rint(np.interp(light, self._decoded, np.arange(256)))
            texture = self.own(upload_pixels(self.device, pixels, picture.name, srgb=frame.is_srgb))
            self.values |= {"Picture": texture, "_PictureIsStraight": False}
        state = sampler(self.device, frame.preset, Address.CLAMP, Address.CLAMP, smooth=not crisp)
        self.values["PictureSampler"] = state
        self.defines |= defines(PICTURE=True)

    def _add_layers(self, gpu: PassContext, frame: Frame, layers: tuple[TerrainLayer, ...], averages: Floats) -> None:
        scales = np.ones(MAX_LAYERS, np.float32)
        for index, layer in enumerate(layers):
            if isinstance(layer.image, RenderTarget):
                texture = gpu.texture(layer.image, srgb=frame.is_srgb)
            else:
                texture = self.own(
                    upload_pixels(self.device, _pixels(layer), f"terrain layer {index}", srgb=frame.is_srgb)
                )
            self.values[f"Layer{index}"] = texture
            scales[index] = 1 / layer.size
        self.values |= {"LayerScales": scales, "LayerGains": np.pad(1 / averages, ((0, 0), (0, 1)))}
        self.defines |= defines(LAYER_IMAGES=len(layers))

    def _add_detail(self, layers: tuple[TerrainLayer, ...], averages: Floats) -> None:
        period = max(layer.size for layer in layers if layer.image)
        repeats = [min(max(round(period / layer.size), 1), 8) for layer in layers]
        pixels = cached_array(_detail_pixels, [*map(_pixels, layers)], repeats, averages, self._decoded)
        self.values["DetailMap"] = self.own(upload_pixels(self.device, pixels, "terrain detail", srgb=False))
        self.values["DetailScale"] = 1 / period
        self.defines |= defines(DETAIL_MAP=True)


def _detail_pixels(
    images: list[NDArray[np.uint8]], repeats: list[int], averages: Floats, decoded: Floats
) -> NDArray[np.uint8]:
    """Pack the brightness of all layers into one texture, each repeated to about its own size."""
    import PIL.Image

    pixels = np.full((_DETAIL_SIZE, _DETAIL_SIZE, MAX_LAYERS), 128, np.uint8)
    for index, (image, count) in enumerate(zip(images, repeats, strict=True)):
        # Tables for each channel, in 256ths of a level, spare decoding the whole image.
        tables = np.rint(np.outer(_BRIGHTNESS, decoded) * 127.5 * 256 / (averages[index] @ _BRIGHTNESS))
        red, green, blue = (table.take(image[..., n]) for n, table in enumerate(tables.astype(np.int32)))
        tiled = np.tile(np.minimum((red + green + blue + 128) >> 8, 255).astype(np.uint8), (count, count))
        fitted = PIL.Image.fromarray(tiled).resize((_DETAIL_SIZE, _DETAIL_SIZE), PIL.Image.Resampling.BILINEAR)
        pixels[..., index] = np.asarray(fitted)
    return pixels


def _normalised(weights: Floats) -> Floats:
    """Normalise weights. Where all are 0, the first layer gets 1."""
    shares = np.maximum(weights, 0)
    sums = shares @ np.ones(shares.shape[-1], shares.dtype)
    shares[..., 0] += sums == 0
    result: Floats = shares / (sums + (sums == 0))[..., None]
    return result


def _pixels(layer: TerrainLayer) -> NDArray[np.uint8]:
    if layer.image is None or isinstance(layer.image, RenderTarget):
        return np.full((1, 1, 4), 255, np.uint8)
    return layer.image.value.pixels
