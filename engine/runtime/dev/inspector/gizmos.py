"""Overlays of lines, drawn over everything: colliders, contacts, triggers, navigation, lights and skeletons."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm
from slimgui import imgui

from engine.base.arrays import Floats
from engine.managers.world import Entity, World
from engine.render.view import View
from engine.world.animation import Rig
from engine.world.bodies import Blocks
from engine.world.solids import Ground

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

_REACH = 25.0  # metres round the camera
_GROUND_REACH = 8.0
_MAX_LINES = 16_000  # of one overlay
_MAX_BODIES = 300
_SKEW = np.array((0.81, 0.53, 0.25))  # a direction to which no usual edge is square
_TURNS = np.linspace(0, 2 * np.pi, 25)
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros(len(_TURNS))])
_RINGS = np.array([np.roll(_RING, axis, 1) for axis in range(3)])


class Gizmo(NamedTuple):
    color: tuple[float, float, float]
    lines: Callable[[cResourceMgr, World | None], Iterator[ArrayLike]]
    """Yields arrays of `[n, 2, 3]` in the world."""


def draw_gizmos(owner: cResourceMgr, names: Collection[str], selected: object) -> None:
    world = owner.map.worlds.find(owner.map.worlds.current_scope)
    for name in filter(names.__contains__, GIZMOS):
        _draw_lines(owner, list(GIZMOS[name].lines(owner, world)), GIZMOS[name].color)
    if isinstance(selected, Entity):
        _draw_lines(owner, [_box(*np.array(selected.bounds))], (1, 0.8, 0.2))
    elif (feet := getattr(selected, "position", None)) is not None:
        _draw_lines(owner, [_polylines(_RINGS[2:] * 0.6 + feet)], (1, 0.8, 0.2))


def project(lines: Floats, view: View, size: tuple[int, int]) -> Floats:
    """Lines as `[n, 2, 2]` pixels, cut at the near plane."""
    matrix = np.array(view.projection * view.view)
    clip = lines @ matrix[:, :3].T + matrix[:, 3]
    clip = clip[(clip[..., 2] > 0).any(axis=1)]
    depth, other = clip[..., 2:3], clip[:, ::-1]
    share = np.divide(depth, depth - other[..., 2:3], out=np.zeros_like(depth), where=depth < 0)
    clip = clip + (other - clip) * share
    pixels = (clip[..., :2] / clip[..., 3:] * (0.5, -0.5) + 0.5) * size
    return np.asarray(pixels[~((pixels < 0).all(axis=1) | (pixels > size).all(axis=1)).any(axis=1)], np.float32)


def _draw_lines(owner: cResourceMgr, batches: list[ArrayLike], color: tuple[float, float, float]) -> None:
    if batches:
        lines = np.concatenate([np.asarray(batch, np.float32).reshape(-1, 2, 3) for batch in batches])
        canvas, packed = imgui.get_background_draw_list(), imgui.get_color_u32((*color, 0.6))
        for start, end in project(lines, owner.draw.view, owner.draw.size)[:_MAX_LINES].tolist():
            canvas.add_line(start, end, packed)


def _polylines(points: ArrayLike) -> Floats:
    corners = np.asarray(points, np.float32)
    return np.stack([corners[..., :-1, :], corners[..., 1:, :]], axis=-2)


def _box(low: ArrayLike, high: ArrayLike) -> Floats:
    bits = np.arange(8)[:, None] >> np.arange(3) & 1
    corners = np.where(bits, np.array(high), np.array(low))
    return corners[[(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]]


def _bodies(owner: cResourceMgr, world: World | None, kinds: tuple[str, ...]) -> Iterator[ArrayLike]:
    """The nearest first, since there is a limit."""
    if world is None:
        return
    bodies, eye = world.core.bodies, np.array(owner.draw.view.position)
    rows = bodies.within(eye - _REACH, eye + _REACH, Blocks.ALL, kinds)
    boxes = bodies.boxes(rows)
    distances = np.linalg.norm(np.clip(eye, boxes[:, 0], boxes[:, 1]) - eye, axis=1)
    for row in rows[np.argsort(distances)[:_MAX_BODIES]].tolist():
        solid = bodies[row].solid
        reach = np.array((_GROUND_REACH, _REACH, _GROUND_REACH) if isinstance(solid, Ground) else _REACH)
        edges = _polylines(bodies.triangles(row, eye - reach, eye + reach)[:, [0, 1, 2, 0]])
        # A closed surface has each edge once in each direction.
        yield edges[(edges[..., 1, :] - edges[..., 0, :]) @ _SKEW > 0] if solid and solid.is_convex else edges


def _contacts(owner: cResourceMgr, world: World | None) -> Iterator[ArrayLike]:
    eye = np.array(owner.draw.view.position)
    rows = world.core.bodies.within(eye - _REACH, eye + _REACH, Blocks.ALL, ("dynamic",)).tolist() if world else []
    for entity in (world.core.handle(row) for row in rows[:_MAX_BODIES] if world):
        for contact in filter(None, map(entity.contact, entity.touching)):
            yield np.array([contact.point, contact.point + contact.normal * 0.4])
            yield _polylines(_RINGS * 0.05 + contact.point)


def _walkable(owner: cResourceMgr, world: World | None) -> Iterator[ArrayLike]:
    """Round a point a little ahead of the camera, since tiles are baked as they are asked for."""
    if world is not None:
        view = owner.draw.view
        middle = view.position + glm.row(view.view, 2).xyz * _GROUND_REACH
        yield owner.map.navigator.lines(middle.x, middle.z, _GROUND_REACH)


def _routes(owner: cResourceMgr, world: World | None) -> Iterator[ArrayLike]:
    """The corners ahead of each character that is walking to a place, and where each mob is heading."""
    for character in filter(lambda each: each.route_ahead, owner.character):
        yield _polylines(np.array([character.world_position, *character.route_ahead]))
    if len(mobs := owner.mob.columns):
        starts = np.insert(mobs["position"], 1, mobs["height"] + 0.2, axis=1)
        yield np.stack([starts, starts + np.insert(mobs["velocity"], 1, 0, axis=1) / 2], axis=1)


def _lights(owner: cResourceMgr, world: World | None) -> Iterator[ArrayLike]:
    for light in owner.draw.lights:
        radii = np.broadcast_to(light.radii, len(light.positions))
        for position, radius in islice(zip(light.positions, radii, strict=True), _MAX_BODIES):
            yield _polylines(_RINGS * 0.1 + position)
            yield _polylines(_RINGS * radius + position)


def _skeletons(owner: cResourceMgr, world: World | None) -> Iterator[ArrayLike]:
    for item in owner.draw.models:
        model = item.asset.value
        if item.pose is not None and model.skins:
            rig, joints = Rig.of(model), sorted({int(joint) for skin in model.skins for joint in skin.joints})
            places = (np.asarray(item.transform).reshape(-1, 4)[:3] @ rig.matrices(item.pose)[..., 3:])[..., 0]
            yield places[[(joint, rig.parents[joint]) for joint in joints if rig.parents[joint] in joints]]


GIZMOS = {
    "Colliders": Gizmo((0.3, 1, 0.4), lambda owner, world: _bodies(owner, world, ("static", "kinematic", "dynamic"))),
    "Contacts": Gizmo((1, 0.3, 0.3), _contacts),
    "Triggers": Gizmo((1, 0.6, 0.1), lambda owner, world: _bodies(owner, world, ("trigger",))),
    "Walkable surface": Gizmo((0.3, 0.7, 1), _walkable),
    "Routes": Gizmo((1, 1, 1), _routes),
    "Lights": Gizmo((1, 1, 0.5), _lights),
    "Skeletons": Gizmo((1, 0.4, 1), _skeletons),
}
