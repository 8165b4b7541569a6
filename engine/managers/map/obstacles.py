"""Turns a level's upright obstacles into boxes and cylinders that stand on its terrain."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Doubles, Ints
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
_MIN_HALF_WIDTH = 1e-6  # a box of no width is a fence
_MIN_HALF_LENGTH = 0.25  # half the length of a piece that is no longer split
_ALONG, _ACROSS = np.mgrid[-1:1:5j, -1:1:5j].reshape(2, -1, 1)  # where the ground under a piece is sampled

# A table has a row for each rounded box, which begins as in `Boxes`. An elevation of NaN means on the ground.
_CENTER, _HALVES = slice(0, 2), slice(4, 6)
_LENGTH, _WIDTH, _RADIUS, _OWNER, _HEIGHT, _ELEVATION = range(4, 10)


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
    owners: Ints
    """The number of each one's obstacle, in rising order."""
    centers: Doubles
    yaws: list[float]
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


def pieces_of(obstacles: Sequence[Obstacle], ground: HeightField) -> Iterator[Pieces]:
    if not obstacles:
        return
    facts = [
        (n, each.height, math.nan if each.elevation is None else each.elevation) for n, each in enumerate(obstacles)
    ]
    outlines, counts = Boxes.join(each.outline for each in obstacles), [len(each.outline) for each in obstacles]
    boxes, circles = _decompose_rounded(np.hstack([outlines.table.T, np.repeat(facts, counts, axis=0)]))
    if ground.lowest != ground.highest:
        boxes = _split(boxes, ground)
    blocks = np.array([each.blocks for each in obstacles])
    for solid, table in ((_BOX, boxes), (_CYLINDER, circles)):
        table = table[np.argsort(table[:, _OWNER], kind="stable")]
        blocked = blocks[table[:, _OWNER].astype(np.intp)]
        for kind in sorted(set(blocked.tolist())):
            yield _stand(solid, Blocks(kind), table[blocked == kind], ground)


def _stand(solid: Solid, blocks: Blocks, table: Doubles, ground: HeightField) -> Pieces:
    x, z, axis_x, axis_z, half_length, half_width, _, owners, height, elevation = table.T
    samples, is_raised = _ground_under(table, ground), ~np.isnan(elevation)
    base = np.maximum(samples[len(samples) // 2], samples.max(axis=0) - _tolerance(table))
    top = np.where(is_raised, elevation, base) + height
    bottom = np.where(is_raised, elevation, samples.min(axis=0) - _SKIRT_DEPTH)
    yaws = [math.atan2(-sin, cos) for cos, sin in zip(axis_x.tolist(), axis_z.tolist(), strict=True)]
    centers, sizes = [x, (bottom + top) / 2, z], [2 * half_length, top - bottom, 2 * half_width]
    return Pieces(solid, blocks, owners.astype(np.intp), np.column_stack(centers), yaws, np.column_stack(sizes))


def _tolerance(table: Doubles) -> Doubles:
    """How far each piece's level top may be from following the ground."""
    return np.maximum(table[:, _HEIGHT] / 6, 0.1)


def _decompose_rounded(table: Doubles) -> tuple[Doubles, Doubles]:
    """Return the rectangles, and the squares around the circles, that make up rounded boxes.

    The rounding of a thin line is squared off, since two cylinders would cost far more than the line.
    """
    is_round = ~table[:, _HALVES].any(axis=1) | (table[:, _RADIUS] > LINE_RADIUS)
    square, rounded = table[~is_round], table[is_round]
    square[:, _HALVES] += np.maximum(square[:, _RADIUS, None], _MIN_HALF_WIDTH)
    boxes, circles = [square], [rounded[:0]]
    if len(rounded):
        for column in (_LENGTH, _WIDTH):
            boxes.append(rounded.copy())
            boxes[-1][:, column] += rounded[:, _RADIUS]
        for along, across in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            corner = rounded[((along > 0) | (rounded[:, _LENGTH] > 0)) & ((across > 0) | (rounded[:, _WIDTH] > 0))]
            corner[:, _CENTER], corner[:, _HALVES] = _point_in(corner, along, across), corner[:, _RADIUS, None]
            circles.append(corner)
    first, second = (rows[rows[:, _HALVES].all(axis=1)] for rows in (np.concatenate(boxes), np.concatenate(circles)))
    return first, second


def _split(table: Doubles, ground: HeightField) -> Doubles:
    """Halve rectangles until the ground under each is about level."""
    done, (x0, z0, x1, z1) = [table[:0]], ground.bounds
    while len(table):
        x, z, _, _, half_length, half_width, _, _, height, elevation = table.T
        longest, reach = np.maximum(half_length, half_width), half_length + half_width
        is_uneven = np.ptp(_ground_under(table, ground), axis=0) > _tolerance(table)
        is_uneven |= longest > 4 * max(ground.spacing)  # a hill could lie between the samples
        is_on_map = (x + reach > x0) & (x - reach < x1) & (z + reach > z0) & (z - reach < z1)
        is_split = is_uneven & is_on_map & (longest > _MIN_HALF_LENGTH) & np.isnan(elevation) & (height < _UNCLIMBABLE)
        done.append(table[~is_split])
        table = np.repeat(table[is_split], 2, axis=0)
        is_long, sides = table[:, _LENGTH] >= table[:, _WIDTH], np.resize((-1, 1), len(table))
        table[:, _HALVES] *= np.where(is_long[:, None], (0.5, 1), (1, 0.5))
        table[:, _CENTER] = _point_in(table, sides * is_long, sides * ~is_long)
    return np.concatenate(done)


def _point_in(table: Doubles, along: float | Doubles, across: float | Doubles) -> Doubles:
    """`along` and `across` run from -1 to 1."""
    x, z, axis_x, axis_z, half_length, half_width = table.T[:6]
    length, width = half_length * along, half_width * across
    return np.stack([x + axis_x * length - axis_z * width, z + axis_z * length + axis_x * width], axis=-1)


def _ground_under(table: Doubles, ground: HeightField) -> Doubles:
    """[samples, n], with the centre's in the middle."""
    return ground.heights(_point_in(table, _ALONG, _ACROSS).reshape(-1, 2)).reshape(len(_ALONG), -1)
