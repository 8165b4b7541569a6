"""Mip chains for images with transparency, which a plain box filter darkens and, under an alpha test, erodes."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine.base.arrays import Floats
from engine.base.color import decode_srgb

_MEASURED_SIDE = 256  # texels; a larger mip's coverage is measured as it is, and a smaller one's after filtering


def alpha_mips(pixels: NDArray[np.uint8], cutoff: float, *, srgb: bool) -> list[NDArray[np.uint8]]:
    """Colours are averaged by their alpha, and clear texels take their neighbours' colour.

    With a `cutoff` above 0, each mip's alpha is scaled so that as much of it passes the test as of the whole image.
    """
    levels = np.arange(256, dtype=np.float32) / 255
    linear = (decode_srgb(levels) if srgb else levels).astype(np.float32)
    alpha = pixels[..., 3].astype(np.float32) / np.float32(255)
    chain: list[list[Floats]] = [[linear[pixels[..., channel]] * alpha for channel in range(3)] + [alpha]]
    while max(shape := chain[-1][0].shape) > 1:
        half = max(shape[0] // 2, 1), max(shape[1] // 2, 1)
        chain.append([_resized(plane, half, Image.Resampling.BOX) for plane in chain[-1]])

    coverage, mips = float((alpha >= cutoff).mean()), list[NDArray[np.uint8]]()
    thresholds = (linear[1:] + linear[:-1]) / 2
    for *premultiplied, weights in reversed(chain[1:]):
        mip = np.empty((*weights.shape, 4), np.uint8)
        for channel, plane in enumerate(premultiplied):
            mip[..., channel] = thresholds.searchsorted(plane / np.maximum(weights, 1e-12))
        mip[..., 3] = np.rint(255 * np.minimum(weights * _alpha_scale(weights, cutoff, coverage), 1))
        mips.append(_dilated(mip, weights == 0, mips))
    return [_dilated(pixels.copy(), alpha == 0, mips), *reversed(mips)]


def _dilated(
    mip: NDArray[np.uint8], is_clear: NDArray[np.bool_], coarser: list[NDArray[np.uint8]]
) -> NDArray[np.uint8]:
    if coarser:
        around = Image.fromarray(coarser[-1][..., :3]).resize(is_clear.shape[::-1], Image.Resampling.BILINEAR)
        np.copyto(mip[..., :3], np.asarray(around), where=is_clear[..., None])
    return mip


def _alpha_scale(alpha: Floats, cutoff: float, coverage: float) -> float:
    if not 0 < coverage < 1:
        return 1.0
    if max(alpha.shape) < _MEASURED_SIDE:
        alpha = _resized(alpha, (3 * alpha.shape[0], 3 * alpha.shape[1]), Image.Resampling.BILINEAR)
    threshold = float(np.quantile(alpha, 1 - coverage))
    return (cutoff + 0.5 / 255) / threshold if threshold > 0 else 1.0


def _resized(plane: Floats, shape: tuple[int, int], method: Image.Resampling) -> Floats:
    return np.asarray(Image.fromarray(plane).resize(shape[::-1], method))
