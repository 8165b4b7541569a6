"""Lays out the level: the road, what the game reads, and the scenery."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.scene import Node, scene_glb
from tools.art.kit.space import Array, Vector, array
from tools.art.kit.surface import Material, Surface, grid
from tools.art.starters.racer import props
from tools.art.starters.racer.track import GAP_ROWS, HALF_WIDTH, LAKE, ROWS, WATER_LEVEL, Track

DECORATION = {"body": "none"}
WAYPOINT_ROWS, CHECKPOINT_ROWS = 6, 30
RUN_UP_ROWS = 18
"""No car is put back nearer than this to the jump, which it could not then clear."""


def build() -> bytes:
    track = Track()
    water = _quad(90, 130, Material("water", color="#18a8c0", roughness=0.25))
    nodes = [
        Node("road", track.road()),
        Node("barriers", track.barriers()),
        Node("ground", track.ground()),
        Node("water", water, (LAKE[0], WATER_LEVEL, LAKE[2]), extras=DECORATION),
        Node("line", children=_numbered(_waypoints(track))),
        Node("grid", children=_numbered(_starts(track))),
        *_numbered(_pads(track)),
        Node("trackside", children=_numbered(_trackside(track))),
        Node("desert", children=_numbered(_desert(track))),
    ]
    return scene_glb(nodes)


def _numbered(nodes: Iterator[Node]) -> list[Node]:
    """Named as Blender names copies."""
    counts: Counter[str] = Counter()

    def rename(node: Node) -> Node:
        number = counts[node.name]
        counts[node.name] += 1
        name = f"{node.name}.{number:03}" if number else node.name
        return replace(node, name=name, children=[rename(child) for child in node.children])

    return [rename(node) for node in nodes]


def _quad(width: float, length: float, material: Material) -> Surface:
    uvs = np.stack(np.meshgrid((0.0, 1.0), (0.0, 1.0)), axis=2)
    return grid((uvs - 0.5) @ array([(width, 0, 0), (0, 0, length)]), material, uvs)


def _waypoints(track: Track) -> Iterator[Node]:
    for row in range(0, ROWS, WAYPOINT_ROWS):
        is_safe = row % CHECKPOINT_ROWS == 0 and not -RUN_UP_ROWS < row - track.lip < GAP_ROWS + 2
        yield Node("waypoint", at=track.line[row], extras={"checkpoint": True} if is_safe else {})


def _starts(track: Track) -> Iterator[Node]:
    """From the back of the grid, where the players start."""
    colors = "#ff3b2f", "#2f8cff", "#ffc21f", "#35d07a", "#b05cff"
    for place, color in enumerate(colors):
        row = 2 * place - 11
        yield Node("start", at=track.at(row, 3.6 * (-1) ** place), turn=track.frame(row), extras={"color": color})


def _pads(track: Track) -> Iterator[Node]:
    plate = _quad(4, 7, Material("pad", color="#20243c"))
    volume = Node("boost", at=(0, 0.8, 0), scale=(1.6, 0.8, 3.5), extras={"class": "trigger", "boost": 1.2})
    for x, z, left in ((6, 7, 0), (70, -50, -3), (-135, -43, 0)):
        row = track.row_at(x, z)
        yield Node("pad", plate, track.at(row, left, 0.12), track.frame(row), extras=DECORATION, children=[volume])


def _prop(name: str, model: Model, at: Vector, yaw: float = 0, scale: float | Vector = 1) -> Node:
    return Node(name, model, at, (0, yaw, 0), scale, DECORATION)


def _trackside(track: Track) -> Iterator[Node]:
    yield Node("gantry", props.gantry(), track.at(0), track.frame(0), extras=DECORATION)
    span = range(track.bridge - 12, track.bridge + 13, 2)
    edges: list[tuple[Vector, Vector]] = [(track.at(row, 7.9), track.at(row, -7.9)) for row in span]
    yield _prop("bridge", props.bridge(edges), (0, 0, 0))
    for row in track.row_at(48, 48), track.row_at(-200, 0):
        yield _prop("arch", props.arch(), track.at(row, up=-2), track.heading(row))

    stand, pier, sign = props.grandstand(), props.pier(), props.sign()
    for row, side in ((-7, 1), (-7, -1), (6, -1)):
        yield _prop("grandstand", stand, track.at(row, 13 * side), track.heading(row) + 90 + 90 * side)
    gaps = track.centres[:, 1] - track.heights(track.centres[:, ::2])
    for row in (*track.paved[1::6], track.lip - 1):
        if gaps[row] > 3 and abs(row - track.bridge) > 6:
            yield Node("pier", pier, track.at(row), track.frame(row), extras=DECORATION)
    flags = [props.flag(paint) for paint in (props.RED, props.YELLOW, props.TEAL)]
    for number, row in enumerate((*range(-22, 20, 4), *range(track.lip - 12, track.lip + 1, 3))):
        for side in (-1, 1):
            at = track.at(row, (HALF_WIDTH + 0.6) * side)
            yield _prop("flag", flags[number % 3], at, track.heading(row) + 90 - 90 * side)
    for row in range(0, ROWS, 4):
        if abs(bend := track.curvature[row]) > 0.017:
            side = -1 if bend > 0 else 1
            yield _prop("sign", sign, track.at(row, (HALF_WIDTH + 1.2) * side), track.heading(row), (-side, 1, 1))


def _desert(track: Track) -> Iterator[Node]:
    random = np.random.default_rng(1)

    def on_ground(places: Array) -> Array:
        return np.insert(places, 1, track.heights(places), axis=1)

    def scatter(name: str, model: Model, places: Array, least: float, most: float) -> Iterator[Node]:
        for at in on_ground(places):
            if at[1] > WATER_LEVEL:
                yield _prop(name, model, at - (0, 0.15, 0), random.uniform(0, 360), random.uniform(least, most))

    def beside_the_road(count: int) -> Array:
        places = track.line[random.integers(ROWS, size=count), ::2] + random.normal(0, 22, (count, 2))
        is_by_the_stands = np.linalg.norm(places - track.line[0, ::2], axis=1) < 36
        return array(places[(track.clearance(places) > 12) & ~is_by_the_stands])

    yield from scatter("cactus", props.cactus(), beside_the_road(220), 0.8, 1.6)
    yield from scatter("rock", props.rock(), beside_the_road(130), 0.7, 2.2)
    yield from scatter("bush", props.bush(), beside_the_road(160), 1, 1.8)
    turns = random.uniform(0, 2 * np.pi, 44)
    shore = LAKE[::2] + np.stack([28 * np.sin(turns), 42 * np.cos(turns)], axis=1) * random.uniform(0.9, 1.2, (44, 1))
    yield from scatter("palm", props.palm(), shore[track.clearance(shore) > 12], 0.9, 1.5)

    mesas = [props.mesa(1), props.mesa(2), props.mesa(3, 0.5)]
    near = [(88, 2, 26, 42), (-118, -2, 20, 30), (0, 98, 36, 34), (10, -92, 36, 46), (-240, -48, 30, 38)]
    near += [(196, 40, 38, 50), (-290, 78, 42, 52), (150, -98, 34, 30), (-130, -118, 44, 36), (96, 116, 34, 56)]
    turns = np.linspace(0, 2 * np.pi, 22, endpoint=False) + random.uniform(-0.1, 0.1, 22)
    ring = np.stack([440 * np.sin(turns) - 45, 330 * np.cos(turns)], axis=1) * random.uniform(0.85, 1.15, (22, 1))
    far = np.hstack([ring, random.uniform((60, 36), (120, 85), (22, 2))])
    for number, (x, z, radius, height) in enumerate([*near, *far]):
        yield _prop("mesa", mesas[number % 3], (x, 0, z), random.uniform(0, 360), (radius, height, radius))
    balloons = [props.balloon(props.RED), props.balloon(props.TEAL)]
    for number, at in enumerate([(40, 38, -10), (-190, 34, 96), (150, 46, 70), (-70, 44, 110), (-210, 50, -20)]):
        yield _prop("balloon", balloons[number % 2], at)
