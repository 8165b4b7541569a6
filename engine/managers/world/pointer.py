"""Dispatches hover and click events to entities."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.lifetime import is_freed

if TYPE_CHECKING:
    from engine.managers.world.core import Event, WorldCore
    from engine.managers.world.entity import Entity

Pixel = tuple[float, float]
PixelRay = Callable[[Pixel], tuple[glm.vec3, glm.vec3]]


def dispatch_pointer(core: WorldCore, ray: PixelRay, position: Pixel | None, click: Pixel | None) -> None:
    """`position` is `None` while something else, such as a menu, has the mouse."""
    if core.listeners.get("hover") or core.hovered is not None:
        before, core.hovered = core.hovered, _listener(core, "hover", ray, position)
        for entity, is_over in ((before, False), (core.hovered, True)) if before is not core.hovered else ():
            if entity is not None and not is_freed(entity):
                core.emit("hover", entity.hierarchy_row, is_over)
    if core.listeners.get("click") and (entity := _listener(core, "click", ray, click)):
        core.emit("click", entity.hierarchy_row)


def _listener(core: WorldCore, event: Event, ray: PixelRay, pixel: Pixel | None) -> Entity | None:
    """The entity at a pixel, or its nearest ancestor, that listens for this event."""
    signals = core.listeners.get(event, {})
    hit = None if pixel is None else core.world.pick(*ray(pixel))
    rows = core.hierarchy.lineage(hit.entity.hierarchy_row) if hit and hit.entity else ()
    return next((core.handle(row) for row in rows if row in signals and signals[row].has_listeners), None)
