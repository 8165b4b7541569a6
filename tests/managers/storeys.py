"""Levels of several floors, made of static boxes."""

import math

import numpy as np

from engine import Level


def box(owner, low, high, **options):
    low, high = np.array(low, float), np.array(high, float)
    return owner.world.spawn("box", (low + high) / 2, scale=high - low, **({"body": "static"} | options))


def stairs(owner, x0, x1, z0, bottom=0, top=3, rise=0.2, tread=0.3):
    """They climb along +z. Return the z at which they end."""
    count = round((top - bottom) / rise)
    for step in range(count):
        box(owner, (x0, bottom - 0.1, z0 + step * tread), (x1, bottom + (step + 1) * rise, z0 + (step + 1) * tread))
    return z0 + count * tread


def keep(owner):
    """A yard of 20 m in the void. Stairs at x = 18 lead to a balcony at y = 3, which covers all beyond z = 12."""
    owner.map.use(Level.empty())
    box(owner, (0, -0.5, 0), (20, 0, 20))
    box(owner, (0, 2.8, stairs(owner, 17, 19, 7.5)), (20, 3, 20))


def length(corners):
    return np.linalg.norm(np.diff(corners, axis=0), axis=1).sum()


def random_level(owner, random):
    """Two floors, joined by stairs or a ramp, with turned walls, pillars, kerbs, crates and low beams on both."""
    world = owner.world
    owner.map.use(Level.empty())
    box(owner, (-12, -0.5, -12), (12, 0, 12))
    box(owner, (-12, 2.8, 2), (12, 3, 12))
    x, width = random.uniform(-10, 8), random.uniform(1, 2.5)
    if random.random() < 0.5:
        rise = 3 / random.integers(9, 18)
        stairs(owner, x, x + width, 2 - round(3 / rise) * 0.32, rise=rise, tread=0.32)
    else:
        angle = random.uniform(0.35, 0.8)
        place, size = (x, 1.45, 2 - 1.5 / math.tan(angle)), (width, 0.1, 3 / math.sin(angle))
        world.spawn("box", place, rotation=(-angle, 0, 0), scale=size, body="static")
    for _ in range(40):
        x, z = random.uniform(-11, 11, 2)
        floor = 3 * (z > 4 and random.random() < 0.5)
        model, width, depth, bottom, top = [
            ("box", random.uniform(2, 7), random.uniform(0.02, 0.4), 0, 2.7),
            ("cylinder", *[random.uniform(0.2, 1.5)] * 2, 0, 2.7),
            ("box", random.uniform(1, 5), random.uniform(0.3, 2), 0, random.uniform(0.05, 0.3)),
            ("box", *random.uniform(0.5, 2, 2), 0, random.uniform(0.4, 1.5)),
            ("box", 3, 0.3, 1.3, 1.6),
        ][random.integers(5)]
        place, size = (x, floor + (bottom + top) / 2, z), (width, top - bottom, depth)
        world.spawn(model, place, yaw=random.uniform(0, math.tau), scale=size, body="static")
