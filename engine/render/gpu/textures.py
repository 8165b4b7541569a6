"""Texture upload, samplers, and the noise texture."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.array_cache import cached_array
from engine.base.arrays import Floats
from engine.base.lifetime import Subscription
from engine.content.image import Image
from engine.d3d import Address, Box, Device, Filter, Format, SamplerDesc, SamplerState, Texture2D, Texture2DDesc
from engine.render.gpu.ownership import ResourceOwner
from engine.render.quality import Preset

_Key = tuple[Image, bool, float | None]
_NOISE_SIZE = 128


def upload_pixels(device: Device, pixels: NDArray[np.uint8], label: str, *, srgb: bool, mips: bool = True) -> Texture2D:
    height, width = pixels.shape[:2]
    texel = Format.R8G8B8A8_UNORM_SRGB if srgb else Format.R8G8B8A8_UNORM
    return device.create_texture2d(
        Texture2DDesc(width, height, texel, mip_levels=0 if mips else 1, label=label), pixels
    )


def upload_image(device: Device, image: Image, label: str, *, srgb: bool, cutoff: float | None = None) -> Texture2D:
    """Keep the image's own mips and cube faces; make the mips if it has none. Float images are linear already.

    Give a `cutoff` if the alpha means transparency: the alpha test's threshold, or 0 for blending.
    """
    is_float = image.format in ("rgba16f", "rgba32f")
    levels = [(layer, mip) for layer in range(len(image.layers)) for mip in range(image.mip_count)]
    data: list[NDArray[Any]]
    if is_float:
        texel, data = Format.R32G32B32A32_FLOAT, [image.to_floats(*level) for level in levels]
    else:
        texel = Format.R8G8B8A8_UNORM_SRGB if srgb else Format.R8G8B8A8_UNORM
        data = [image.to_rgba8(*level) for level in levels]
        if cutoff is not None and len(data) == 1 and data[0][..., 3].min() < 255:
            from engine.render.gpu.alpha_mips import alpha_mips  # which imports Pillow

            data = alpha_mips(data[0], cutoff, srgb=srgb)
    mips = image.mip_count if image.mip_count > 1 else 0
    desc = Texture2DDesc(
        image.width, image.height, texel, mip_levels=mips, array_size=len(image.layers), cube=image.is_cube, label=label
    )
    return device.create_texture2d(desc, data)


class SharedTextures:
    """One texture for each `Image`, however many models use it. It is freed with the last of them."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._textures: dict[_Key, Texture2D] = {}
        self._users: Counter[_Key] = Counter()

    def acquire(self, user: ResourceOwner, image: Image, label: str, *, srgb: bool, cutoff: float | None) -> Texture2D:
        key = image, srgb, cutoff
        if key not in self._textures:
            self._textures[key] = upload_image(self._device, image, label, srgb=srgb, cutoff=cutoff)
        self._users[key] += 1
        user.own(Subscription(lambda: self._release(key)))
        return self._textures[key]

    def _release(self, key: _Key) -> None:
        self._users[key] -= 1
        if not self._users[key]:
            del self._users[key]
            self._textures.pop(key).release()


class DataTexture:
    """A list of texels that is rewritten all the time, for shaders to index. It grows to fit."""

    WIDTH = 1024  # as _ListTexel in lighting.hlsli has it

    def __init__(self, device: Device, texel: Format, label: str) -> None:
        self._device, self._texel, self._label = device, texel, label
        self._texture: Texture2D | None = None

    def write(self, texels: Floats) -> Texture2D:
        rows = len(texels) // self.WIDTH + 1
        if self._texture is None or self._texture.height < rows:
            self.release()
            desc = Texture2DDesc(self.WIDTH, 1 << (rows - 1).bit_length(), self._texel, label=self._label)
            self._texture = self._device.create_texture2d(desc)
        padded = np.zeros((rows * self.WIDTH, *texels.shape[1:]), np.float32)
        padded[: len(texels)] = texels
        self._device.context.update_subresource(self._texture, padded, box=Box(0, 0, 0, self.WIDTH, rows, 1))
        return self._texture

    def release(self) -> None:
        if self._texture is not None:
            self._texture.release()
            self._texture = None


def sampler(
    device: Device,
    preset: Preset,
    address_u: Address = Address.WRAP,
    address_v: Address = Address.WRAP,
    *,
    smooth: bool = True,
    mips: bool = True,
) -> SamplerState:
    """A sampler with the best filtering that the preset allows."""
    anisotropy = 1
    if not smooth:
        filtering = Filter.MIN_LINEAR_MAG_MIP_POINT if mips else Filter.MIN_MAG_MIP_POINT
    elif preset.anisotropy == 1 or not mips:
        filtering = Filter.MIN_MAG_LINEAR_MIP_POINT
    elif device.is_software:  # where anisotropy costs ten times as much as it does on a GPU
        filtering = Filter.MIN_MAG_MIP_LINEAR
    else:
        filtering, anisotropy = Filter.ANISOTROPIC, preset.anisotropy
    desc = SamplerDesc(filtering, address_u, address_v, max_anisotropy=anisotropy, max_lod=1000.0 if mips else 0.0)
    return device.states.get(desc)


@cache
def noise_pixels() -> NDArray[np.uint8]:
    """Four channels of tiling, low-pass filtered noise. It is kept on disk, since its libraries are slow to import."""
    return cached_array(_noise, _NOISE_SIZE)


def _noise(size: int) -> NDArray[np.uint8]:
    white = np.random.default_rng(7).standard_normal((4, size, size))
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(size, 1 / size), np.fft.fftfreq(size, 1 / size)))
    gain = np.minimum(frequency, 3) / (frequency + 2) ** 2.2
    clouds = np.fft.irfft2(np.fft.rfft2(white) * gain)
    clouds = 0.5 + 0.17 * clouds / clouds.std(axis=(1, 2), keepdims=True)
    return np.ascontiguousarray(np.rint(clouds.clip(0, 1) * 255).astype(np.uint8).transpose(1, 2, 0))
