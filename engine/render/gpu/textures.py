"""Texture upload, samplers, and the noise texture."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.lifetime import Subscription
from engine.content.image import Image
from engine.d3d import Address, Device, Filter, Format, SamplerDesc, SamplerState, Texture2D, Texture2DDesc
from engine.render.gpu.ownership import ResourceOwner
from engine.render.quality import Preset


def upload_pixels(device: Device, pixels: NDArray[np.uint8], label: str, *, srgb: bool, mips: bool = True) -> Texture2D:
    height, width = pixels.shape[:2]
    texel = Format.R8G8B8A8_UNORM_SRGB if srgb else Format.R8G8B8A8_UNORM
    return device.create_texture2d(
        Texture2DDesc(width, height, texel, mip_levels=0 if mips else 1, label=label), pixels
    )


def upload_image(device: Device, image: Image, label: str, *, srgb: bool) -> Texture2D:
    """Keep the image's own mips and cube faces; make the mips if it has none. Float images are linear already."""
    is_float = image.format in ("rgba16f", "rgba32f")
    levels = [(layer, mip) for layer in range(len(image.layers)) for mip in range(image.mip_count)]
    data: list[NDArray[Any]]
    if is_float:
        texel, data = Format.R32G32B32A32_FLOAT, [image.to_floats(*level) for level in levels]
    else:
        texel = Format.R8G8B8A8_UNORM_SRGB if srgb else Format.R8G8B8A8_UNORM
        data = [image.to_rgba8(*level) for level in levels]
    mips = image.mip_count if image.mip_count > 1 else 0
    desc = Texture2DDesc(
        image.width, image.height, texel, mip_levels=mips, array_size=len(image.layers), cube=image.is_cube, label=label
    )
    return device.create_texture2d(desc, data)


class SharedTextures:
    """One texture for each `Image`, however many models use it. It is freed with the last of them."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._textures: dict[tuple[Image, bool], Texture2D] = {}
        self._users: Counter[tuple[Image, bool]] = Counter()

    def acquire(self, user: ResourceOwner, image: Image, label: str, *, srgb: bool) -> Texture2D:
        key = image, srgb
        if key not in self._textures:
            self._textures[key] = upload_image(self._device, image, label, srgb=srgb)
        self._users[key] += 1
        user.own(Subscription(lambda: self._release(key)))
        return self._textures[key]

    def _release(self, key: tuple[Image, bool]) -> None:
        self._users[key] -= 1
        if not self._users[key]:
            del self._users[key]
            self._textures.pop(key).release()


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
def noise_pixels(size: int = 128) -> NDArray[np.uint8]:
    """Four channels of tiling, low-pass filtered noise."""
    white = np.random.default_rng(7).standard_normal((4, size, size))
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(size, 1 / size), np.fft.fftfreq(size, 1 / size)))
    gain = np.minimum(frequency, 3) / (frequency + 2) ** 2.2
    clouds = np.fft.irfft2(np.fft.rfft2(white) * gain)
    clouds = 0.5 + 0.17 * clouds / clouds.std(axis=(1, 2), keepdims=True)
    return np.ascontiguousarray(np.rint(clouds.clip(0, 1) * 255).astype(np.uint8).transpose(1, 2, 0))
