"""Turns a level's upright obstacles into boxes and cylinders that stand on its terrain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Doubles
from engine.managers.map.level import WALL_HEIGHT, Level, MapObject
from engine.world.bodies import Blocks
from engine.world.collision.boxes import LINE_RADIUS, Boxes, region_below
from engine.world.heightfield import HeightField
from engine.world.points import as_points
from engine.world.solids import Box, Cylinder, Solid

_BOX, _CYLINDER = Box((0.5, 0.5, 0.5)), Cylinder(0.5, 0.5)
_BARRIER = Blocks.WALKING | Blocks.PATHS
_UNCLIMBABLE = 1000.0
_SKIRT_DEPTH = 1.0  # how far an obstacle goes on below the lowest ground that was sampled under it
_MIN_HALF_WIDTH = 1e-6  # a box of zero width still blocks, as a fence
_MIN_HALF_LENGTH = 0.25  # half the length of a piece that is no longer split
_SAMPLES = np.linspace(-1, 1, 5)


class Obstacle(NamedTuple):
    outline: Boxes
    height: float
    """Above the ground at each point, so a wall follows a hill."""
    blocks: Blocks
    elevation: float | None = None


class Pieces(NamedTuple):
    """Copies of a solid that fills a cube of 1 m."""

    solid: Solid
    blocks: Blocks
    centers: Doubles
    yaws: Doubles
    sizes: Doubles


def blocks_of(thing: MapObject) -> Blocks:
    return _BARRIER | Blocks.BODIES | Blocks.RAYS * bool(thing.blocks_rays) | Blocks.CAMERA * bool(thing.blocks_camera)


def obstacle_of(thing: MapObject) -> Obstacle:
    boxes = thing.shape.boxes if thing.copies is None else thing.shape.boxes.repeated(as_points(thing.copies))
    return Obstacle(boxes, thing.height, blocks_of(thing), thing.elevation)


def fixed_obstacles(level: Level) -> Iterator[Obstacle]:
    """The grid of walls, and water that is too deep to wade."""
    if level.terrain is None:
        return
    ground = level.terrain.height_field
    if level.walls is not None:
        heights = level.walls * np.float32(WALL_HEIGHT) if level.walls.dtype == bool else level.walls
        for height in np.unique(heights[heights > 0]):
            yield Obstacle(Boxes.cells(heights == height, ground.bounds), float(height), Blocks.ALL)
    if level.water_level is not None and (bed := level.water_level - level.wade_depth) > ground.lowest:
        yield Obstacle(region_below(ground.samples, bed, ground.bounds), _UNCLIMBABLE, _BARRIER)


def pieces_of(obstacle: Obstacle, ground: HeightField) -> Iterator[Pieces]:
    tolerance = max(0.1, obstacle.height / 6)  # how far a piece's level top may be from following the ground
    boxes, circles = _decompose_rounded(obstacle.outline.table.T)
    if obstacle.elevation is None and ground.lowest != ground.highest and obstacle.height < _UNCLIMBABLE:
        boxes = _split(boxes, ground, tolerance)
    for solid, rows in ((_BOX, boxes), (_CYLINDER, circles)):
        if len(rows):
            if obstacle.elevation is None:
                heights = _ground_under(rows, ground)
                middle, bottom = heights[:, len(_SAMPLES) ** 2 // 2], heights.min(axis=1) - _SKIRT_DEPTH
                top = np.maximum(middle, heights.max(axis=1) - tolerance) + obstacle.height
            else:
                bottom, top = (np.full(len(rows), obstacle.elevation + rise) for rise in (0, obstacle.height))
            x, z, axis_x, axis_z, half_length, half_width = rows.T
            yaws = np.array([math.atan2(-sin, cos) for cos, sin in zip(axis_x.tolist(), axis_z.tolist(), strict=True)])
            centers = np.column_stack([x, (bottom + top) / 2, z])
            yield Pieces(
                solid, obstacle.blocks, centers, yaws, np.column_stack([2 * half_length, top - bottom, 2 * half_width])
            )


# A rectangle is a row of x, z, its unit axis, and its half length and half width.


def _decompose_rounded(rounded: Doubles) -> tuple[Doubles, Doubles]:
    """Return the rectangles, and the squares around the circles, that make up rounded boxes.

    The rounding of a thin line is squared off, since two cylinders would cost far more than the line.
    """
    is_circle = ~rounded[:, 4:6].any(axis=1)
    is_round = is_circle | (rounded[:, 6] > LINE_RADIUS)
    square, round_ = rounded[~is_round], rounded[is_round]
    boxes, circles = (
        [square[:, :6] + np.maximum(square[:, 6:], _MIN_HALF_WIDTH) * (0, 0, 0, 0, 1, 1)],
        [np.empty((0, 6))],
    )
    if len(round_):
        boxes += [round_[:, :6] + round_[:, 6:] * grow for grow in ((0, 0, 0, 0, 1, 0), (0, 0, 0, 0, 0, 1))]
        for along, across in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            rows = round_[((along > 0) | (round_[:, 4] > 0)) & ((across > 0) | (round_[:, 5] > 0))]
            circle = np.column_stack([_point_in(rows, along, across), rows[:, 2:4], rows[:, 6], rows[:, 6]])
            circles.append(circle)
    first, second = (rows[rows[:, 4:6].all(axis=1)] for rows in (np.concatenate(boxes), np.concatenate(circles)))
    return first, second


def _split(rows: Doubles, ground: HeightField, tolerance: float) -> Doubles:
    """Halve rectangles until the ground under each is about level."""
    done = [rows[:0]]
    while len(rows):
        longest = rows[:, 4:6].max(axis=1)
        is_uneven = (np.ptp(_ground_under(rows, ground), axis=1) > tolerance) | (longest > 4 * max(ground.spacing))
        (x0, z0, x1, z1), reach = ground.bounds, rows[:, 4] + rows[:, 5]
        is_on_map = (rows[:, :2] + reach[:, None] > (x0, z0)).all(axis=1) & (
            rows[:, :2] - reach[:, None] < (x1, z1)
        ).all(axis=1)
        is_split = is_uneven & is_on_map & (longest > _MIN_HALF_LENGTH)
        done.append(rows[~is_split])
        rows = rows[is_split]
        is_long = rows[:, 4] >= rows[:, 5]
        rows[:, 4:6] *= np.where(is_long[:, None], (0.5, 1), (1, 0.5))
        rows = np.concatenate(
            [np.hstack([_point_in(rows, side * is_long, side * ~is_long), rows[:, 2:]]) for side in (-1, 1)]
        )
    return np.concatenate(done)


def _point_in(rows: Doubles, along: float | Doubles, across: float | Doubles) -> Doubles:
    """`along` and `across` run from -1 to 1."""
    x, z, axis_x, axis_z, half_length, half_width = rows.T[:6]
    length, width = half_length * along, half_width * across
    return np.stack([x + axis_x * length - axis_z * width, z + axis_z * length + axis_x * width], axis=-1)


def _ground_under(rows: Doubles, ground: HeightField) -> Doubles:
    """[n, 25], with the centre's in the middle."""
    along, across = np.repeat(_SAMPLES, len(_SAMPLES))[:, None], np.tile(_SAMPLES, len(_SAMPLES))[:, None]
    return ground.heights(_point_in(rows, along, across).reshape(-1, 2)).reshape(-1, len(rows)).T
