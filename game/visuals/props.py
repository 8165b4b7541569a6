"""Effects for a map's props, chosen by model name: flames, smoke, lights and the windmill's sails."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine import DrawList, Emitter, MapMgr, MapObject, Owner
from game.rules.places import place_of

_FIRELIGHT = (1.0, 0.7, 0.3)
_MILL_HUB = (0, 5.4, 2)
_REFRESH_DISTANCE = 4  # metres that the camera moves before the props near it are looked for again

_EMBERS = Emitter(
    count=6,
    life=2.4,
    velocity=(0.25, 1.1, 0.1),
    spread=0.4,
    sizes=(0.09, 0.03),
    colors=((1, 0.85, 0.4), (1, 0.3, 0.1, 0)),
    glow=3,
)
_SMOKE = Emitter(
    count=9,
    life=5,
    velocity=(0.35, 0.6, 0.15),
    spread=0.12,
    sizes=(0.6, 1.2, 1.8),
    colors=((0.95, 0.92, 0.92, 0), (0.95, 0.92, 0.92, 0.6), (0.95, 0.92, 0.92, 0.3), (1, 1, 1, 0)),
)
_PLUME = Emitter(
    count=26,
    life=22,
    velocity=(0.7, 1.3, 0),
    spread=0.35,
    sizes=(6, 12, 17, 22),
    colors=((1, 0.5, 0.2, 0), (0.3, 0.22, 0.26, 0.9), (0.36, 0.3, 0.36, 0.6), (0.5, 0.45, 0.5, 0)),
)
_WISPS = Emitter(
    count=14,
    life=2.5,
    velocity=(0, 0.5, 0),
    spread=0.15,
    area=(1.2, 1, 1.2),
    sizes=(0.05, 0.16, 0.05),
    colors=((0.4, 1, 0.95, 0), (0.4, 1, 0.95), (0.3, 0.7, 1, 0)),
    glow=2,
)


def _flames(size: float) -> Emitter:
    return Emitter(
        count=12,
        life=0.7,
        velocity=(0, 1.1 * size, 0),
        spread=0.25 * size,
        area=(0.35 * size, 0.1, 0.35 * size),
        sizes=(0.5 * size, 0.55 * size, 0.15 * size),
        colors=((1, 0.75, 0.3, 0), (1, 0.55, 0.15, 0.6), (0.9, 0.2, 0.05, 0)),
        glow=1.6,
    )


@dataclass(frozen=True)
class _Effect:
    place: tuple[float, float, float]
    """In the prop's own space."""
    emitters: tuple[Emitter, ...] = ()
    reach: float = 0.0
    """Of its light, in metres. What burns only in the sunlit village has none, which saves work on every vertex."""
    halo: float = 0.0
    """The width of the glow about it, which stands in for bloom on the `low` preset."""
    color: tuple[float, float, float] = _FIRELIGHT
    draw_distance: float = 45.0
    """Any farther from the camera, the prop is left to its model's own glow."""


class _NearbyProp(NamedTuple):
    effect: _Effect
    number: int
    """Among the props of its kind. It seeds the particles."""
    place: list[float]


class _Batches:
    """The effects of the props near the camera, with one batch for each emitter, and one for all halos or lights."""

    def __init__(self, props: list[_NearbyProp]) -> None:
        sources: defaultdict[Emitter, list[_NearbyProp]] = defaultdict(list)
        for prop in props:
            for emitter in prop.effect.emitters:
                sources[emitter].append(prop)
        self._streams = [
            (emitter, _floats(prop.place for prop in members), np.array([prop.number for prop in members]))
            for emitter, members in sources.items()
        ]
        halos = [(place, effect.halo, (*effect.color, 0.25)) for effect, _, place in props if effect.halo]
        lamps = [((x, y + 0.4, z), effect.color, effect.reach) for effect, _, (x, y, z) in props if effect.reach]
        self._halos, self._lamps = ([*map(_floats, zip(*rows, strict=True))] for rows in (halos, lamps))

    def draw(self, draw: DrawList, firelight: float) -> None:
        for emitter, places, seeds in self._streams:
            draw.stream(emitter, places, seeds=seeds)
        if self._halos:
            draw.particles(*self._halos, glow=1)
        if self._lamps:
            places, colors, reaches = self._lamps
            flickers = (math.sin(draw.time * 11 + x) * math.sin(draw.time * 7 + z) for x, _, z in places.tolist())
            draw.light(places, colors, reaches, [firelight * (1.4 + 0.2 * flicker) for flicker in flickers])


_CHIMNEY = _Effect((-1.3, 5.5, -0.8), (_SMOKE,))
_EFFECTS = {
    "brazier": _Effect((0, 1.5, 0), (_flames(1), _EMBERS), reach=7, halo=2.6),
    "campfire": _Effect((0, 0.4, 0), (_flames(1), _EMBERS), reach=6),
    "torch": _Effect((0, 1.85, 0), (_flames(0.6), _EMBERS), halo=1.8),
    "lantern": _Effect((0, 2, 0.55), halo=1.2),
    "forge": _Effect((0, 1, 0.2), (_flames(0.7), _EMBERS), halo=1.6),
    "shrine": _Effect((0, 1.75, 0), (_WISPS,), halo=1.8, color=(0.4, 1, 0.95)),
    "peak": _Effect((0, 10, 0), (_PLUME,), draw_distance=250),
    "cottage": _CHIMNEY,
    "farmhouse": _CHIMNEY,
    "smithy": _CHIMNEY,
}


@cache
def prop_name(model: str | Path | None) -> str:
    """A Tiled prop goes by its model, and one from Blender by its name, less the number of the copy.

    Cached, since a map has hundreds of props and a score of models.
    """
    return Path(model or "").stem


class PropEffects:
    def __init__(self, owner: Owner, firelight: float) -> None:
        self._firelight = firelight
        self._mills = []
        places: defaultdict[_Effect, list[glm.vec3]] = defaultdict(list)
        for thing in owner.map.objects("prop"):
            name = prop_name(thing.model or thing.name)
            if effect := _EFFECTS.get(name):
                effect = effect if thing.model else replace(effect, reach=0)  # a glTF level has its own lights
                places[effect] += [frame * glm.vec3(effect.place) for frame in _transforms(owner.map, thing)]
            elif name == "windmill":
                sails = owner.data.model("models/sails.glb")
                self._mills += [(sails, glm.translate(frame, _MILL_HUB)) for frame in _transforms(owner.map, thing)]
        self._places = {effect: np.array(found, np.float32).reshape(-1, 3) for effect, found in places.items()}
        self._viewpoint: list[int] = []
        self._near = _Batches([])

    def draw(self, draw: DrawList) -> None:
        for sails, hub in self._mills:
            draw.model(sails, glm.rotate(hub, draw.time * 0.5, (0, 0, 1)))
        if (
            viewpoint := [round(part / _REFRESH_DISTANCE) * _REFRESH_DISTANCE for part in draw.view.position]
        ) != self._viewpoint:
            self._viewpoint, self._near = viewpoint, _Batches(list(self._props_near(viewpoint)))
        self._near.draw(draw, self._firelight)

    def _props_near(self, viewpoint: list[int]) -> Iterator[_NearbyProp]:
        for effect, places in self._places.items():
            (near,) = np.nonzero(np.linalg.norm(places - viewpoint, axis=1) < effect.draw_distance)
            yield from (_NearbyProp(effect, number, places[number].tolist()) for number in near.tolist())


def _floats(values: Iterable[object]) -> NDArray[np.float32]:
    return np.array(list(values), np.float32)


def _transforms(level: MapMgr, thing: MapObject) -> list[glm.mat4]:
    """From a prop's own space to the world, for each of its copies."""
    if thing.model is None:
        return [glm.translate(place_of(level, thing))]
    upright = glm.translate((0, thing.lift, 0)) * glm.rotate(thing.yaw, (0, 1, 0)) * glm.scale(glm.vec3(thing.scale))
    offsets = [(0, 0)] if thing.copies is None else thing.copies
    return [glm.translate(level.on_ground(thing.position + glm.vec2(*offset))) * upright for offset in offsets]
