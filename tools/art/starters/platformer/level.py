"""The course. It climbs along +z, so that it can be played without turning the camera.

A jump clears about 5 m and rises 2.2 m, and a double jump nearly twice that.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.motion import wave
from tools.art.kit.scene import Node, Track, scene_glb
from tools.art.kit.space import Vector, Y, array
from tools.art.starters.platformer import props
from tools.art.starters.platformer.palette import BLOSSOM, CREAM, LEAF

NOT_SOLID = {"body": "none"}
BACKDROP = {"body": "none", "shadow": 0}
PICKUP = {"body": "trigger", "collider": "sphere"}
SEA_LEVEL = -13


def build() -> bytes:
    level = _Level()
    nodes = [*level.meadow(), *level.crossing(), *level.climb(), *level.backdrop()]
    return scene_glb(nodes, clips=level.clips)


class _Level:
    def __init__(self) -> None:
        self.clips: defaultdict[str, list[Track]] = defaultdict(list)
        self._random = np.random.default_rng(12)
        self._counts: Counter[str] = Counter()
        self._lawns = {radius: props.island(radius, seed) for seed, radius in enumerate((1.9, 3.2, 5, 7))}
        self._flowers = [props.flowers(paint, seed) for seed, paint in enumerate((CREAM, BLOSSOM))]
        self._clouds = [props.cloud(1), props.cloud(2)]
        self._models = {"cherry": props.tree(BLOSSOM, 1), "oak": props.tree(LEAF, 2)}

    def meadow(self) -> Iterator[Node]:
        """Hops with nothing to fear, and then a gap that takes a double jump."""
        fences = [self._node("fence", at, turn=(0, yaw, 0)) for at, yaw in (((4, 0, 4.7), 40), ((-3.9, 0, 4.8), -38))]
        plants = self._plants(cherry=[(-5, 2.2), (5.4, -1.5)], pine=[(5.4, 2.6)], rock=[(-4.4, -1.8), (3.4, 2.8)])
        yield self._island((0, 0, 0), 7, *fences, *plants)
        yield Node("start", at=(0, 0, -1.5))
        yield Node("title_camera", at=(0.6, 1.3, -5.4), turn=(4, 190, 0), lens=56)
        yield from self._coins((0, 0, 2), (0.4, 0, 5.4), 3)
        yield self._island((1.5, 0.5, 10.6), 1.9)
        for at, lag in (((-2.0, 1.4, 15.6), 0.0), ((1.0, 2.3, 20.6), 0.5)):
            yield self._moving("floater", at, (0, 0.35, 0), 4, lag)
        for at in ((1.5, 0.5, 10.6), (-2, 1.6, 15.6), (1, 2.5, 20.6)):
            yield from self._coins(at, at, 1)
        yield from self._coins((1.4, 4, 23), (2.4, 4.6, 27.5), 4, arc=1.2)
        plants = self._plants(oak=[(4, -0.6)], pine=[(-4, -0.6)], rock=[(-3, -2.4), (2.8, 2.6)])
        yield self._island((3, 3.5, 32.5), 5, self._checkpoint(0, 0), *plants)
        yield replace(self._island((-8.5, 5, 27), 1.9), extras={"detour": 1})
        yield from self._ring((-8.5, 5, 27), 1.1, 4)

    def crossing(self) -> Iterator[Node]:
        """A ferry, circling spikes, and slabs that fall."""
        yield self._moving("raft", (0, 3.5, 45.5), (2.5, 0, -5), 8)
        yield from self._coins((1.2, 3.5, 43.1), (-1.2, 3.5, 47.9), 3)
        balls = [self._node("spikes", (x, 0.6, 0), extras=PICKUP) for x in (-2.6, 2.6)]
        rotor = self._spinning(Node("rotor", children=balls, extras=NOT_SOLID), (0, 1, 0), 4)
        yield self._island((-4.5, 4, 58.5), 5, rotor, *self._plants(cherry=[(-4, 1)], rock=[(4, -0.5)]))
        yield from self._ring((-4.5, 4, 58.5), 2.6, 6)
        for at in ((-3, 4.6, 66.8), (0.2, 5.2, 70.8), (3.8, 5.8, 74.5), (5.5, 6.4, 79.2)):
            yield self._node("crumble", at, extras={"body": "kinematic", "collider": "hull"})
            yield from self._coins(at, at, 1)

    def climb(self) -> Iterator[Node]:
        """A spring, a lift and sliding rafts, up to the star."""
        sails = self._spinning(self._node("sails", (0, 4.6, -1.5), extras=NOT_SOLID), (0, 0, 1), 8)
        mill = self._node("windmill", (4.6, 0, 1.5), turn=(0, 25, 0), children=[sails])
        plants = self._plants(cherry=[(-5.4, -1)], pine=[(-4.8, 2.6), (5, -3)], rock=[(-3.6, -4.4)])
        yield self._island((6, 7, 89.5), 7, self._checkpoint(0, -3), mill, self._node("spring", (-1, 0, 3)), *plants)
        yield from self._coins((5, 10, 92.5), (5, 14, 92.5), 3)
        yield self._island((3.5, 12.5, 99.5), 3.2, *self._plants(pine=[(2.2, 0.9)]))
        yield self._moving("floater", (-1, 14.7, 104.8), (0, 2.2, 0), 6)
        yield from self._coins((-1, 14, 104.8), (-1, 17, 104.8), 2)
        for z, lag in ((110.2, 0.0), (115.6, 0.5)):
            yield self._moving("raft", (-1, 17.5 + lag, z), (3, 0, 0), 6, lag)
            yield from self._coins((-3, 17.5 + lag, z), (1, 17.5 + lag, z), 2)
        star = self._node("star", (0, 2.5, 1.5), extras=PICKUP)
        camera = Node("goal_camera", at=(0.6, 1.9, -6), turn=(2, 203, 0), lens=56)
        plants = self._plants(cherry=[(-5.2, 1.5), (5.2, 2)], pine=[(-3.2, 5), (2.8, 5.4)], rock=[(4.4, -3)])
        yield self._island((0, 19, 126.5), 7, self._node("shrine", (0, 0, 1.5)), star, camera, *plants)

    def backdrop(self) -> Iterator[Node]:
        random = self._random
        yield self._node("sea", (0, SEA_LEVEL, 60), scale=900, extras=BACKDROP)
        far = (-30, 2, 38), (30, 7, 56), (-38, 14, 86), (40, 20, 112), (-26, 24, 140), (52, -2, 24), (-64, 4, 64)
        for number, at in enumerate(far):
            kinds = {("cherry", "oak")[number % 2]: [(1.2, 0.6)], "pine": [(-2.6, 1), (-1, -2.4)]}
            plants = [replace(plant, extras=BACKDROP) for plant in self._plants(**kinds)]
            lawn, turn = self._lawns[5], (0, 70 * number, 0)
            yield self._node(
                "far_island", at, lawn, turn=turn, scale=1 + number % 3 / 4, children=plants, extras=BACKDROP
            )
        for at in ((-19, 9, 50), (24, 19, 88), (-22, 20, 112)):
            yield self._moving("balloon", at, (0, 0.8, 0), 8, random.random(), extras=BACKDROP)
        for number in range(44):
            is_high, side = number % 3 == 0, (-1) ** number
            x, z = side * random.uniform(24 if is_high else 6, 90), random.uniform(-20, 190)
            y, size = (random.uniform(-4, 10) + z / 8, 3) if is_high else (SEA_LEVEL + 0.5, 5)
            shape = {"turn": (0, random.uniform(-30, 30), 0), "scale": size * random.uniform(0.7, 1.4)}
            yield self._node("cloud", (x, y, z), self._clouds[number // 2 % 2], extras=BACKDROP, **shape)

    def _name(self, name: str) -> str:
        """As Blender names copies."""
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{name}.{self._counts[name] - 1:03}"

    def _node(self, name: str, at: Vector, model: Model | None = None, **fields: Any) -> Node:
        if model is None and name not in self._models:
            self._models[name] = getattr(props, name)()
        return Node(self._name(name), model or self._models[name], at, **fields)

    def _island(self, at: Vector, radius: float, *things: Node) -> Node:
        beds = []
        for number in range(round(radius * radius / 3)):
            angle, reach = 2.4 * number + at[2], radius * self._random.uniform(0.55, 0.82)
            place = reach * np.sin(angle), 0, reach * np.cos(angle)
            flowers, turn = self._flowers[number % 2], (0, 77 * number, 0)
            beds.append(self._node("flowers", place, flowers, turn=turn, extras=BACKDROP))
        return self._node("island", at, self._lawns[radius], children=[*things, *beds])

    def _plants(self, **places: Sequence[tuple[float, float]]) -> Iterator[Node]:
        for name, spots in places.items():
            for x, z in spots:
                yaw, size = self._random.uniform((0, 0.85), (360, 1.1))
                yield self._node(name, (x, 0, z), turn=(0, yaw, 0), scale=size)

    def _checkpoint(self, x: float, z: float) -> Node:
        flag = self._node("flag", (1.75, 0.8, 0), extras=NOT_SOLID)
        return self._node("checkpoint", (x, 0, z), children=[flag], extras={"body": "trigger", "collider": "box"})

    def _coins(self, start: Vector, end: Vector, count: int, arc: float = 0) -> Iterator[Node]:
        """A row at chest height over the line between two points."""
        for part, place in zip(np.linspace(0, 1, count), np.linspace(start, end, count), strict=True):
            height = 0.9 + 4 * arc * part * (1 - part)
            yield self._node("coin", place + Y * height, turn=(0, 25 * self._counts["coin"], 0), extras=PICKUP)

    def _ring(self, centre: Vector, radius: float, count: int) -> Iterator[Node]:
        for angle in np.arange(count) * 2 * np.pi / count:
            place = array(centre) + radius * array((np.sin(angle), 0, np.cos(angle)))
            yield from self._coins(place, place, 1)

    def _moving(self, name: str, at: Vector, swing: Vector, seconds: int, lag: float = 0, **fields: Any) -> Node:
        """It swings about an empty, so that moving the empty in Blender moves its whole path."""
        keys = {seconds * step / 48: array(swing) * wave(step / 48, lag) for step in range(49)}
        node = self._node(name, keys[0], **{"extras": {"collider": "hull"}, **fields})
        self.clips[f"loop_{seconds}s"].append(Track(node.name, "translation", keys))
        return Node(self._name(f"{name}_path"), at=at, children=[node])

    def _spinning(self, node: Node, axis: Vector, seconds: int) -> Node:
        keys = {seconds * step / 8: array(axis) * 45 * step for step in range(9)}
        self.clips[f"loop_{seconds}s"].append(Track(node.name, "rotation", keys))
        return node
