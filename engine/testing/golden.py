"""Compares pictures with golden images."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from engine.runtime.screenshots import write_png

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from engine.testing.failure_page import FailurePage

_STRAYS = 1 / 5000  # of all pixels: drivers disagree on which side of an edge a few of them lie
_BLOT = 3  # a solid square this wide is never rounding


class Golden:
    """Goldens are PNG files in a folder `goldens` beside the test. Only `--update-goldens` writes them."""

    def __init__(self, folder: Path, page: FailurePage, test: str, update: bool) -> None:
        self._folder, self._page, self._test, self._update = folder, page, test, update

    def check(self, name: str, picture: ArrayLike, *, tolerance: int = 3, strays: int | None = None) -> None:
        """Fail if `picture` (bytes, or floats from 0 to 1) is not the golden of that name.

        A pixel is off if a channel differs by more than `tolerance` levels. A few scattered ones may be: `strays`, by
        default one in 5,000.
        """
        __tracebackhide__ = True
        if not re.fullmatch(r"\w[\w.\-\[\] ]*", name):
            raise ValueError(f"{name!r} cannot name a golden; use letters, digits, '_', '-' and '.'")
        path, actual = self._folder / f"{name}.png", _rgb(picture)
        expected = _read(path)
        problem, difference = _compare(expected, actual, tolerance, strays)
        if problem and self._update:
            write_png(path, actual)
        elif problem:
            pictures = {"expected": expected, "actual": actual, "difference": difference}
            page = self._page.add(self._test, name, problem, {k: v for k, v in pictures.items() if v is not None})
            pytest.fail(f"{path}: {problem}\nLook at {page}\nIf the picture is right, run pytest --update-goldens")


def _compare(
    expected: NDArray[np.uint8] | None, actual: NDArray[np.uint8], tolerance: int, strays: int | None
) -> tuple[str, NDArray[np.uint8] | None]:
    """Return what is wrong, or "", and a picture of where."""
    if expected is None:
        return "the golden is missing or cannot be read", None
    if expected.shape != actual.shape:
        return "the picture is {1}x{0} and the golden {3}x{2}".format(*actual.shape[:2], *expected.shape[:2]), None
    error = np.abs(expected.astype(np.int16) - actual).max(axis=2)
    off = error > tolerance
    allowed = int(off.size * _STRAYS) if strays is None else strays
    if off.sum() <= allowed and not _has_blot(off):
        return "", None
    y, x = np.unravel_index(error.argmax(), error.shape)
    difference = np.repeat(expected.mean(axis=2, keepdims=True) / 4, 3, axis=2).astype(np.uint8)
    difference[off] = np.column_stack([np.full(off.sum(), 255), np.minimum(error[off] * 4, 255), 0 * error[off]])
    return f"{off.sum():,} pixels differ by over {tolerance} levels; the worst by {error.max()}, at {x},{y}", difference


def _has_blot(off: NDArray[np.bool_]) -> bool:
    if not off.any() or min(off.shape) < _BLOT:
        return False
    return bool(sliding_window_view(off, (_BLOT, _BLOT)).all(axis=(2, 3)).any())


def _rgb(picture: ArrayLike) -> NDArray[np.uint8]:
    pixels = np.asarray(picture)
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
        raise ValueError(f"a picture is [height, width, 3 or 4], not {list(pixels.shape)}")
    if pixels.dtype.kind == "f":
        pixels = np.rint(np.nan_to_num(pixels).clip(0, 1) * 255)
    return pixels[..., :3].astype(np.uint8)


def _read(path: Path) -> NDArray[np.uint8] | None:
    try:
        with Image.open(path) as image:
            return np.asarray(image.convert("RGB"))
    except OSError:
        return None
