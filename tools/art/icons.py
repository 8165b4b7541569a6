"""Icons for the HUD and the shop, and faces for dialogue. Things and people are drawn from their models."""

from collections.abc import Callable, Sequence

import numpy as np

from tools.art.characters import hero
from tools.art.characters.villager import ON_THE_HEAD
from tools.art.kit.gltf import Model
from tools.art.kit.part import Part
from tools.art.kit.portrait import portrait
from tools.art.kit.shapes import ball, patch, stroke
from tools.art.kit.space import Array, X
from tools.art.palette import BLUE, FLAME, GLASS, INK, MAGMA, WHITE
from tools.art.props import loot, weapons

SIZE, FACE_SIZE = 96, 192


def _brandished(parts: Sequence[Part], stoutness: float) -> list[Part]:
    """A weapon from corner to corner, thickened so that it holds its own among rounder icons."""
    return [part.scaled((stoutness, stoutness, 1)).turned(yaw=90).turned(pitch=18).turned(roll=45) for part in parts]


def _spin() -> list[Part]:
    t = np.linspace(0, 1, 16)
    radii, angles = 0.3 + 0.7 * t, 3.6 * t
    widths = 0.19 * np.sin(np.pi * t**1.6)
    parts = [ball(0.17, GLASS, 12)]
    for paint, share, z in ((BLUE, 1, 0), (WHITE, 0.5, 0.01)):
        middle = radii + widths * (1 - share)
        gust = stroke(list(np.stack([middle * np.cos(angles), middle * np.sin(angles), widths * share], axis=1)), paint)
        parts += [gust.shaded(0.9, 1.1).moved(z=z).turned(roll=120 * i) for i in range(3)]
    return parts


def _bolt() -> list[Part]:
    nose = [(np.cos(angle), np.sin(angle)) for angle in np.linspace(-1.9, 1.9, 12)]
    tail = [(-2.1, 0.85), (-1.15, 0.42), (-3.2, 0), (-1.15, -0.42), (-2.3, -0.8)]
    layers = ((MAGMA, 1, 0, 0.45), (FLAME, 0.68, 0, 1), (WHITE, 0.33, 1, 1))
    parts = []
    for paint, size, back, front in layers:
        flame = patch([*nose, *tail], paint).shaded(back, front, X).scaled(size)
        parts.append(flame.moved(0.2 * (1 - size), 0, 1 - size).turned(roll=45))
    return parts


def _tilted(parts: Sequence[Part], pitch: float = 0, yaw: float = 0, roll: float = 0) -> list[Part]:
    return [part.turned(pitch, yaw).turned(roll=roll) for part in parts]


SUBJECTS: dict[str, Callable[[], Sequence[Part]]] = {
    "sword": lambda: _brandished(weapons.sword().parts, 1.55),
    "hammer": lambda: _brandished(weapons.hammer().parts, 1.3),
    "spin": _spin,
    "bolt": _bolt,
    "potion": lambda: _tilted(loot.potion().parts, pitch=12, roll=-14),
    "coin": lambda: _tilted(loot.coin().parts, pitch=-8, yaw=-22),
    "key": lambda: _tilted(loot.key().parts, yaw=-15, roll=40),
    "herb": lambda: _tilted(loot.herb().parts, pitch=22),
    "armour": lambda: _tilted(hero.armour(), pitch=10),
}


def icon(name: str) -> Array:
    return portrait(SUBJECTS[name](), SIZE, INK.at(0))


def face(villager: Callable[[], Model]) -> Array:
    """The head alone, turned a little towards the words on its right."""
    joints = {"head", *(joint.name for joint in ON_THE_HEAD)}
    head = [part for part in villager().parts if part.weights.keys() <= joints]
    return portrait(_tilted(head, pitch=2, yaw=16), FACE_SIZE, INK.at(0))
