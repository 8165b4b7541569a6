"""Builds a map from a maze, with the same kinds of object that Tiled would give."""

import math

import numpy as np

from engine import Level, MapObject, Owner, Shape, Terrain, TerrainLayer
from game.rules.maze import Cell, Maze
from game.rules.vectors import Array

_CELL = 4
_WALL_DEPTH = 0.9  # walls stand this deep in the floor, so that the camera sees the hero over them
_LAIRS = ("nest", "post", "nest", "kennel", "nest", "post")  # the places that packs.csv names
_QUIET_ROOMS = 5  # nearest to the start


def centre(cells: Cell | list[Cell] | Array) -> Array:
    return np.asarray((np.array(cells, float) + 0.5) * _CELL)


def build_level(owner: Owner, maze: Maze) -> Level:
    side = len(maze.walls) * _CELL
    floor = TerrainLayer(owner.data.image("textures/dungeon_floor.png"), size=8)
    terrain = Terrain(np.zeros((side + 1, side + 1)), (side, side), layers=(floor,))
    return Level(terrain, [*_walls_and_props(maze), *_exits(maze), *_spawns(maze)])


def build_door(maze: Maze) -> MapObject:
    shape = Shape.box(centre(maze.door), (_CELL, 0.8), _yaw_to_stairs(maze))
    return MapObject(shape, model="models/dungeon_door.glb", solid=True, blocks_camera=False)


def _entrance(maze: Maze) -> Cell:
    """A niche in the outer wall, so that nobody takes the stairs back by accident."""
    return maze.start[0], maze.start[1] - 1


def _yaw_to_stairs(maze: Maze) -> float:
    return math.atan2(maze.stairs[0] - maze.door[0], maze.stairs[1] - maze.door[1])


def _walls_and_props(maze: Maze) -> list[MapObject]:
    origin, block = Shape.point((0, 0)), Shape.box((0, 0), (_CELL, _CELL))
    blocks = centre([(x, z) for x, z in np.argwhere(maze.walls) if (x, z) != _entrance(maze)])
    rooms = centre([maze.start, maze.key, *maze.dead_ends, *maze.passages])
    return [
        MapObject(
            block, model="models/dungeon_wall.glb", lift=-_WALL_DEPTH, solid=True, blocks_camera=False, copies=blocks
        ),
        MapObject(origin, model="models/torch.glb", copies=np.vstack([rooms, centre(maze.stairs)]) + 1.6),
        MapObject(origin, model="models/bones.glb", copies=rooms[3::4] - (1.1, 0.6)),
    ]


def _exits(maze: Maze) -> list[MapObject]:
    def stairs(place: Array, yaw: float, to: str, spawn: str) -> MapObject:
        leads = {"map": to, "spawn": spawn}
        return MapObject(Shape.circle(place, 1.6, yaw), f"to_{to}", "portal", leads, model="models/stairs.glb")

    return [
        stairs(centre(_entrance(maze)), 0, "field", "from_dungeon"),
        stairs(centre(maze.stairs), _yaw_to_stairs(maze) + math.pi, "boss", "hero"),
    ]


def _spawns(maze: Maze) -> list[MapObject]:
    before_door = centre(maze.door) - np.subtract(maze.stairs, maze.door)
    named = [("hero", centre(maze.start) + np.array((0, 1))), ("key", centre(maze.key)), ("door", before_door)]
    lairs = maze.passages[_QUIET_ROOMS::2]
    named += [(_LAIRS[index % len(_LAIRS)], centre(room)) for index, room in enumerate(lairs)]
    return [MapObject(Shape.point(place), name, "spawn") for name, place in named]
