"""Instanced models: crowds, which last one frame, and static scenery."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Floats
from engine.base.internal import Internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import WHITE, as_colors, colors_of, one_or_each, points
from engine.render.material import Material, Shadow, check_shadow, material_or_default

if TYPE_CHECKING:
    from engine.content.model import Model

_NO_FADES = np.zeros((1, 3), np.float32)


class CrowdItem(NamedTuple):
    """Except in `positions`, a first axis of length 1 holds one value for all instances."""

    asset: Asset[Model]
    positions: Floats
    facings: Floats
    scales: Floats
    clips: NDArray[np.int32] | None
    times: Floats
    tints: Floats
    flashes: Floats
    material: Material
    shadow: Shadow
    fades: Floats

    @staticmethod
    def of(
        asset: Asset[Model],
        positions: ArrayLike,
        facings: ArrayLike,
        scales: ArrayLike,
        clips: ArrayLike | None,
        times: ArrayLike,
        tints: ArrayLike,
        flashes: ArrayLike,
        material: Material | None,
        shadow: Shadow,
        fades: ArrayLike | None = None,
    ) -> CrowdItem | None:
        """Validate the arguments. An empty crowd is `None`."""
        check_handle(asset, "model")
        positions = points(positions, "positions")
        if not (count := len(positions)):
            return None
        shape: tuple[int, ...] = ()
        if type(scales) is not float:
            shape = (scales := np.asarray(scales, np.float32)).shape
        if shape == (3,) and count != 3:
            raise ValueError(f"there are 3 scales for {count} positions; to stretch them all, write [(x, y, z)]")
        return CrowdItem(
            asset,
            positions,
            one_or_each(facings, (count, 2), "facings"),
            one_or_each(scales, (count, 3), "scales")
            if len(shape) > 1
            else one_or_each(scales, (count,), "scales")[:, None],
            None if clips is None else one_or_each(clips, (count,), "clips", np.int32),
            one_or_each(times, (count,), "times"),
            colors_of(tints, count, "tints"),
            one_or_each(flashes, (count,), "flashes"),
            material_or_default(material),
            check_shadow(shadow),
            _NO_FADES if fades is None else one_or_each(fades, (count, 3), "fades"),
        )


class Scenery:
    """Models that stay where they are, as a map's props do. Fill it once, and draw it on every frame.

    That costs next to nothing a frame, however many kinds of model it has. To move or remove one, make another.
    """

    def __init__(self) -> None:
        self.crowds: Internal[list[CrowdItem]] = []

    def add(
        self,
        asset: Asset[Model],
        positions: ArrayLike,
        facings: ArrayLike = (0.0, 1.0),
        *,
        scales: ArrayLike = 1.0,
        tints: ArrayLike = WHITE,
        material: Material | None = None,
        shadow: Shadow = True,
    ) -> None:
        """Takes what `DrawList.crowd` does, and copies the arrays."""
        positions, facings, scales = (np.array(each, np.float32) for each in (positions, facings, scales))
        tints = as_colors(tints).copy()
        if crowd := CrowdItem.of(asset, positions, facings, scales, None, 0.0, tints, 0.0, material, shadow):
            self.crowds.append(crowd)
