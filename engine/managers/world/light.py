"""`Light`: a point or spot light as an entity."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from engine.base.arrays import Floats
from engine.base.internal import internal
from engine.managers.world import values
from engine.managers.world.entity import Entity

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore
    from engine.render.draw_list import DrawList

_DEFAULTS: dict[str, Any] = {"radius": 8.0, "intensity": 1.0, "cone": None}


class Light(Entity):
    """`world.light` makes one. Its `color` is the light's, `visible` switches it, and `shadow` makes it cast them."""

    _light = _DEFAULTS

    @property
    def radius(self) -> float:
        """At this distance its light is gone."""
        return float(self._light["radius"])

    @radius.setter
    def radius(self, value: float) -> None:
        self.light_settings = self._light | {"radius": value}

    @property
    def intensity(self) -> float:
        """Close by, 1 is as bright as the sun."""
        return float(self._light["intensity"])

    @intensity.setter
    def intensity(self, value: float) -> None:
        self.light_settings = self._light | {"intensity": value}

    @property
    def cone(self) -> float | None:
        """A spot light's whole angle in radians. It shines along `forward`. A point light has `None`."""
        return self._light["cone"]  # type: ignore[no-any-return]

    @cone.setter
    def cone(self, value: float | None) -> None:
        self.light_settings = self._light | {"cone": value}

    @property
    @internal
    def light_settings(self) -> dict[str, Any]:
        return dict(self._light)

    @light_settings.setter
    def light_settings(self, settings: Mapping[str, Any]) -> None:
        self._light = checked_light(settings)

    @internal
    def bind_to_row(self, core: WorldCore, row: int) -> None:
        super().bind_to_row(core, row)
        core.lights[row] = self

    @internal
    def submit_light(self, draw: DrawList, matrix: Floats) -> None:
        direction = None if self.cone is None else matrix[:3, 2]
        if direction is None or direction.any():
            color, shadow = self.color.to_list()[:3], bool(self.shadow)
            draw.light(matrix[:3, 3], color, direction=direction, shadow=shadow, **self._light)


def checked_light(settings: Mapping[str, Any]) -> dict[str, Any]:
    given = _DEFAULTS | dict(settings)
    cone = None if given["cone"] is None else values.number("cone, in radians,", given["cone"], 1e-3, math.pi)
    return {name: values.number(name, given[name], 0) for name in ("radius", "intensity")} | {"cone": cone}
