"""Trees and undergrowth. A wood draws hundreds of them, so nothing has a face that cannot be seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part
from tools.art.kit.shapes import ball, boulder, circle, lathe, loft, spike, tube
from tools.art.kit.space import Array, Vector, X, Y, array, euler
from tools.art.palette import (
    AMBER_LEAF,
    BARK,
    BIRCH,
    BONE,
    CHAR,
    CRIMSON,
    EMBER,
    GOLD_LEAF,
    MOSS,
    NEEDLE,
    OLIVE_LEAF,
    PETAL,
    RED_LEAF,
    STRAW,
    TIMBER,
)

GOLDEN_ANGLE = 137.5
"""Shoots that each turn this far from the last never line up."""


def _crown(clumps: Sequence[Vector], paint: Swatch, random: np.random.Generator, squash: float = 0.8) -> Iterator[Part]:
    """Foliage from rows of (x, y, z, radius). Higher clumps are lighter, as the sun finds them."""
    centres, radii, heights = array(clumps)[:, :3], array(clumps)[:, 3], array(clumps)[:, 1]

    def is_buried(centre: Array, _: Array) -> bool:
        return bool((np.linalg.norm((centre - centres) / (1, squash, 1), axis=1) < 0.62 * radii).any())

    for x, y, z, radius in clumps:
        light = 0.3 * (y - heights.min()) / max(np.ptp(heights), 1e-6)
        clump = boulder((radius, radius * squash, radius), paint, random, round(12 + 8 * radius))
        yield clump.shaded(0.25 + light, 0.8 + light).moved(x, y, z).without(is_buried)


def _roots(radius: float, paint: Swatch, count: int = 4) -> Iterator[Part]:
    for i in range(count):
        root = spike((0, radius * 0.8, 0), (0, -0.1, radius * 2.6), radius * 0.85, paint)
        yield root.shaded(0.3, 0.6).faceted().turned(yaw=20 + i * 360 / count)


def _broadleaf(paint: Swatch, clumps: Sequence[Vector], seed: int) -> Model:
    """A bent trunk under the first clump, with a bough to each of the next three."""
    random = np.random.default_rng(seed)
    top = array(clumps[0])[:3]
    fork = (0.12, 0.4 * top[1], 0.05)
    trunk = tube([(0, -0.4, 0, 0.42), (0, 0.6, 0, 0.28), (*fork, 0.24), (*top, 0.1)], BARK, caps=False).faceted()
    boughs = [tube([(*fork, 0.17), (x, y, z, 0.07)], BARK, 4, facing=Y, caps=False) for x, y, z, _ in clumps[1:4]]
    return Model([trunk.shaded(0.6, 1), *boughs, *_roots(0.34, BARK), *_crown(clumps, paint, random)])


def oak() -> Model:
    clumps = [
        (0, 4.5, 0, 1.75),
        (1.55, 3.4, 0.4, 1.3),
        (-1.3, 3.5, 0.9, 1.25),
        (-0.3, 3.3, -1.5, 1.3),
        (0.7, 5.5, 0.4, 0.9),
    ]
    return _broadleaf(AMBER_LEAF, clumps, seed=1)


def maple() -> Model:
    clumps = [(0.2, 3.9, 0, 1.5), (1.3, 2.9, -0.5, 1.05), (-1.2, 3.1, -0.3, 1.15), (0.1, 2.8, 1.25, 1.05)]
    return _broadleaf(RED_LEAF, clumps, seed=2)


def birch() -> Model:
    random = np.random.default_rng(3)
    heights = (-0.4, 0.7, 0.8, 1.5, 1.58, 2.2, 2.3, 4.6)
    path = [(0.12 * np.sin(y * 1.3), y, 0, 0.18 - 0.024 * y) for y in heights]
    trunk = tube(path, BIRCH, 5, caps=False).faceted().shaded(0.7, 1)
    scars = (0.75, 1.54, 2.25)
    trunk = trunk.painted(CHAR, lambda at, _: any(abs(at[1] - y) < 0.05 for y in scars) and random.random() < 0.6)
    clumps = [(0, 4.7, 0, 1.05), (0.65, 3.5, 0.3, 0.85), (-0.6, 3.7, -0.25, 0.8), (0.1, 5.8, 0.1, 0.55)]
    return Model([trunk, *_crown(clumps, GOLD_LEAF, random, squash=1.2)])


def pine() -> Model:
    random = np.random.default_rng(4)
    parts = [lathe([(-0.5, 0.3), (1.8, 0.18)], BARK, 5, caps=False).faceted()]
    long_and_short = np.resize((1.0, 0.76), 10)[:, None]
    for tier, (y, radius, height) in enumerate(((1.3, 2, 2.5), (2.7, 1.6, 2.2), (4, 1.2, 2), (5.2, 0.8, 2))):
        hem = circle(10) * radius * long_and_short + Y * (1 - long_and_short) * 1.1
        skirt = loft([0 * hem + Y * 0.5, hem, 0 * hem + Y * height], NEEDLE).roughened(random, 0.07).faceted()
        parts.append(skirt.shaded(0.75 + 0.08 * tier, 0.25 + 0.2 * tier).turned(yaw=47 * tier).moved(y=y))
    return Model(parts)


def snag() -> Model:
    """A burnt tree that still glows inside."""
    path = [(0, -0.3, 0, 0.42), (0, 0.6, 0, 0.28), (0.2, 1.7, 0.1, 0.23), (-0.05, 2.7, 0, 0.16), (0.25, 4.1, 0.1, 0)]
    parts = [tube(path, CHAR, caps=False), *_roots(0.34, CHAR)]
    for yaw, y, size in ((10, 1.5, 1.3), (140, 2.1, 1.1), (250, 2.6, 0.85)):
        bough = [(0, 0, 0, 0.13), (0, 0.3, 0.6, 0.09), (0.1, 0.85, 0.85, 0.05), (0, 1.15, 1.2, 0)]
        twig = spike((0, 0.3, 0.6), (-0.3, 0.4, 1.15), 0.06, CHAR)
        for limb in (tube(bough, [CHAR, CHAR, EMBER], 4, facing=Y, caps=False), twig):
            parts.append(limb.scaled(size).turned(yaw=yaw).moved(0.08, y, 0.03))
    for yaw in (65, 155, 245, 335):
        seam = tube([(0, 0.05, 0.32, 0), (0.03, 0.5, 0.25, 0.055), (0, 1.15, 0.17, 0)], EMBER, 3)
        parts.append(seam.turned(yaw=yaw))
    return Model([part.faceted() for part in parts])


def bush() -> Model:
    """A shrub with rose hips."""
    random = np.random.default_rng(5)
    clumps = [(0, 0.45, 0, 0.6), (0.58, 0.25, 0.2, 0.45), (-0.45, 0.22, 0.35, 0.4), (-0.15, 0.2, -0.5, 0.42)]
    parts = [part.without(lambda _, normal: normal[1] < -0.7) for part in _crown(clumps, OLIVE_LEAF, random)]
    for i in range(8):
        clump = parts[i // 2]
        upper = clump.centres()[clump.areas()[:, 1] > 0]
        parts.append(ball(0.06, CRIMSON, 3, 2).shaded(0.7, 1).moved(*random.choice(upper)))
    return Model(parts)


def tuft() -> Model:
    """Dry grass."""
    random = np.random.default_rng(7)
    blades = (spike((0, -0.05, 0.05), (0, random.uniform(0.35, 0.65), 0.1), 0.05, STRAW) for _ in range(9))
    return Model([blade.turned(5 * i, GOLDEN_ANGLE * i).smooth().shaded(0.3, 1) for i, blade in enumerate(blades)])


def asters() -> Model:
    """A clump of pale autumn flowers."""
    random = np.random.default_rng(8)
    parts = []
    for i in range(5):
        height = random.uniform(0.25, 0.45)
        stalk = spike((0, -0.05, 0), (0, height, 0), 0.03, MOSS).smooth()
        petals = lathe([(0.02, 0.095), (0, 0.035), (0.025, 0)], [PETAL, GOLD_LEAF], 5, caps=False).smooth()
        for part in (stalk, petals.shaded(0.8, 1).moved(y=height)):
            parts.append(part.turned(pitch=6 * i).moved(z=0.12 * np.sqrt(i)).turned(yaw=GOLDEN_ANGLE * i))
    return Model(parts)


def stump() -> Model:
    """A sawn trunk with toadstools at its foot."""
    profile = [(-0.2, 0.5), (0.2, 0.4), (0.55, 0.37), (0.55, 0.3), (0.53, 0)]
    parts = [lathe(profile, [BARK, BARK, BARK, TIMBER], 7, caps=False).faceted().shaded(0.4, 1), *_roots(0.3, BARK, 5)]
    for x, z, size in ((0.62, 0.3, 1), (0.8, 0.05, 0.65)):
        stalk = lathe([(-0.05, 0.05), (0.22, 0.035)], BONE, 4, caps=False)
        cap = lathe([(0.2, 0.17), (0.29, 0.11), (0.32, 0)], CRIMSON, 6).shaded(0.7, 1)
        parts += [part.scaled(size).moved(x, 0, z) for part in (stalk, cap)]
    return Model(parts)


def reeds() -> Model:
    random = np.random.default_rng(6)
    parts = []
    for i in range(9):
        foot = euler(yaw=GOLDEN_ANGLE * i) @ X * 0.13 * np.sqrt(i)
        tip = foot * 1.7 + Y * random.uniform(0.8, 1.4)
        parts.append(spike(foot - Y * 0.2, tip, 0.05, STRAW if i % 2 else MOSS))
        if i < 3:
            parts.append(ball((0.045, 0.14, 0.045), BARK, 4, 3).moved(*(foot + (tip - foot) * 0.85)))
    return Model(parts)
