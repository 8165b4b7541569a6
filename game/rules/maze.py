"""The dungeon's plan: a maze that can always be solved."""

from dataclasses import dataclass

import numpy as np

from game.rules.vectors import Array

Cell = tuple[int, int]  # x, z
_ROOMS = 9  # along each side. Rooms lie on odd cells, with a wall or a gap between each two
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_SHORT_CUTS = 6


@dataclass(frozen=True)
class Maze:
    walls: Array
    """True or false for each [x, z]."""
    start: Cell
    stairs: Cell
    door: Cell
    """The one gap that leads to the stairs."""
    key: Cell
    dead_ends: list[Cell]
    passages: list[Cell]
    """Those two lists hold all the other rooms, nearest to the start first."""


def make_maze(seed: int) -> Maze:
    random, start = np.random.default_rng(seed), (_ROOMS, 1)
    walls = _carve(random, start)

    # The farthest room is a dead end, so a door in front of it bars the way to nothing else.
    stairs = _rooms_by_distance(walls, start)[-1]
    door = _open_neighbours(walls, stairs)[0]
    inner = [(x, z) for x in range(1, 2 * _ROOMS) for z in range(1, 2 * _ROOMS) if (x + z) % 2 and walls[x, z]]
    spare = [cell for cell in inner if abs(cell[0] - stairs[0]) + abs(cell[1] - stairs[1]) > 1]
    for index in random.choice(len(spare), _SHORT_CUTS, replace=False):
        walls[spare[index]] = False

    from_start, from_door = _distances(walls, start), _distances(walls, door)
    rooms = [room for room in _rooms_by_distance(walls, start) if room not in (start, stairs)]
    key = max(rooms, key=lambda room: min(from_start[room], from_door[room]))
    rooms.remove(key)
    dead_ends = [room for room in rooms if len(_open_neighbours(walls, room)) == 1]
    return Maze(walls, start, stairs, door, key, dead_ends, [room for room in rooms if room not in dead_ends])


def _carve(random: np.random.Generator, start: Cell) -> Array:
    """Dig on from the latest room, or now and then from an earlier one, until every room is joined."""
    size = 2 * _ROOMS + 1
    walls, trail = np.ones((size, size), bool), [start, (start[0], start[1] + 2)]
    walls[start[0], start[1] : start[1] + 3] = False  # the hero never arrives facing a wall
    while trail:
        x, z = room = trail[-1 if random.random() < 0.75 else int(random.integers(len(trail)))]
        beyond = [(x + 2 * dx, z + 2 * dz) for dx, dz in _DIRECTIONS]
        fresh = [cell for cell in beyond if min(cell) > 0 and max(cell) < size and walls[cell]]
        if fresh:
            chosen = fresh[random.integers(len(fresh))]
            walls[chosen] = walls[(x + chosen[0]) // 2, (z + chosen[1]) // 2] = False
            trail.append(chosen)
        else:
            trail.remove(room)
    return walls


def _open_neighbours(walls: Array, cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dz) for dx, dz in _DIRECTIONS if not walls[cell[0] + dx, cell[1] + dz]]


def _distances(walls: Array, start: Cell) -> dict[Cell, int]:
    """Nearest first."""
    distances, queue = {start: 0}, [start]
    for cell in queue:
        for neighbour in _open_neighbours(walls, cell):
            if neighbour not in distances:
                distances[neighbour] = distances[cell] + 1
                queue.append(neighbour)
    return distances


def _rooms_by_distance(walls: Array, start: Cell) -> list[Cell]:
    return [(x, z) for x, z in _distances(walls, start) if x % 2 and z % 2]
