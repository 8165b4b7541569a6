"""Converts KHR_materials_pbrSpecularGlossiness to metallic-roughness, texel by texel where it has to."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.color import decode_srgb
from engine.content.gltf import schema
from engine.content.image import Image
from engine.content.model import ModelMaterial, TextureUse
from engine.content.textures import common_size, resized

_DIELECTRIC = 0.04  # the reflectance of every non-metal, in the metallic-roughness model
_LINEAR = decode_srgb(np.arange(256) / 255).astype(np.float32)
_STEPS = 4095
_SRGB = np.searchsorted((_LINEAR[:-1] + _LINEAR[1:]) / 2, np.arange(_STEPS + 1) / _STEPS).astype(np.uint8)
_ROWS_AT_ONCE = 64  # which keeps the floats in the processor's cache


def convert(
    material: ModelMaterial,
    factors: schema.SpecularGlossiness,
    maps: tuple[TextureUse | None, TextureUse | None],
    images: list[Image],
    add_image: Callable[[Image], int],
) -> ModelMaterial:
    """`maps` are the diffuse and the specular-glossiness texture."""
    diffuse, specular = maps
    tint = np.array(factors.diffuse_factor, np.float32)
    shine = np.array([*factors.specular_factor, factors.glossiness_factor], np.float32)
    material = replace(material, base_color_texture=diffuse, metallic_roughness_texture=None)
    if specular is None and (diffuse is None or max(factors.specular_factor) <= _DIELECTRIC):
        color, metallic = _solve(tint[:3], shine[:3])
        red, green, blue = color.tolist()
        base_color = red, green, blue, float(tint[3])
        return replace(material, base_color=base_color, metallic=float(metallic), roughness=1 - float(shine[3]))

    white = np.full((1, 1, 4), 255, np.uint8)
    pixels = [white if use is None else images[use.image].pixels for use in maps]
    if diffuse and specular and (diffuse.uv_set, diffuse.transform) != (specular.uv_set, specular.transform):
        # Their texels do not line up, so each is converted against the mean of the other.
        means = [each.mean(axis=(0, 1), keepdims=True).astype(np.uint8) for each in pixels]
        colors, surfaces = _bake(pixels[0], means[1], tint, shine)[0], _bake(means[0], pixels[1], tint, shine)[1]
    else:
        colors, surfaces = _bake(pixels[0], pixels[1], tint, shine)
    color_use, surface_use = diffuse or specular, specular or diffuse
    assert color_use and surface_use  # noqa: PT018
    return replace(
        material,
        base_color=(1, 1, 1, 1),
        metallic=1,
        roughness=1,
        base_color_texture=replace(color_use, image=add_image(colors)),
        metallic_roughness_texture=replace(surface_use, image=add_image(surfaces)),
    )


def _bake(diffuse: np.ndarray, specular: np.ndarray, tint: Floats, shine: Floats) -> tuple[Image, Image]:
    size = common_size(diffuse, specular)
    diffuse, specular = resized(diffuse, size), resized(specular, size)
    colors, surfaces = np.empty(diffuse.shape, np.uint8), np.full(diffuse.shape, 255, np.uint8)
    for top in range(0, len(colors), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        color, metallic = _solve(_LINEAR[diffuse[rows, :, :3]] * tint[:3], _LINEAR[specular[rows, :, :3]] * shine[:3])
        colors[rows, :, :3] = _SRGB[(color * _STEPS + 0.5).astype(np.uint16)]
        colors[rows, :, 3] = diffuse[rows, :, 3] * tint[3].clip(0, 1) + 0.5
        surfaces[rows, :, 1] = 255.5 - specular[rows, :, 3] * shine[3].clip(0, 1)
        surfaces[rows, :, 2] = metallic * 255 + 0.5
    return Image.from_pixels(colors), Image.from_pixels(surfaces)


def _solve(diffuse: Floats, specular: Floats) -> tuple[Floats, Floats]:
    """Return the base colour and the metalness that reflect as much diffuse and specular light as these do.

    With base colour b and metalness m, specular = lerp(0.04, b, m) and diffuse light = b * 0.96 * (1 - m). Eliminating
    b, by brightness, leaves a quadratic in m.
    """
    strongest = np.maximum(np.maximum(specular[..., 0], specular[..., 1]), specular[..., 2])
    diffuse = diffuse * ((1 - strongest) / (1 - _DIELECTRIC))[..., None]  # b * (1 - m)
    brightness = _brightness(specular)
    linear = _brightness(diffuse) + brightness - 2 * _DIELECTRIC
    root = np.sqrt(np.maximum(linear * linear + 4 * _DIELECTRIC * (brightness - _DIELECTRIC), 0))
    metallic = np.where(brightness > _DIELECTRIC, (root - linear) / (2 * _DIELECTRIC), 0).clip(0, 1)
    metal_part = np.maximum(specular - (_DIELECTRIC * (1 - metallic))[..., None], 0)  # b * m
    return np.nan_to_num(diffuse + metal_part).clip(0, 1), np.nan_to_num(metallic)


def _brightness(colors: Floats) -> Floats:
    return np.asarray(np.sqrt(colors * colors @ np.array([0.299, 0.587, 0.114], np.float32)))
