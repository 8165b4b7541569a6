"""Small things that the hero finds. Each stands on the origin, larger than life so that it shows in the grass."""

from tools.art.kit.gltf import Model
from tools.art.kit.part import Part
from tools.art.kit.shapes import ball, block, circle, lathe, oval, plate, polygon, project, stroke, tube, two_sided
from tools.art.kit.space import Y, Z
from tools.art.palette import (
    BONE,
    CRIMSON,
    ELIXIR,
    EMBER,
    FLAME,
    GLASS,
    GOLD,
    LEATHER,
    MINT,
    MOONPETAL,
    TREASURE,
    WHITE,
)


def coin() -> Model:
    layers = [(0, 1), (0.022, 0.97), (0.022, 0.8), (0.01, 0.76), (0.01, 0)]
    face = plate(oval(0.16, 0.16, 12), layers, [TREASURE, TREASURE, GOLD, GOLD]).shaded(0.6, 1)
    stamp = plate(oval(0.055, 0.09, 4), [(0.01, 1), (0.034, 0)], TREASURE).shaded(0.7, 1)
    return Model([part.turned(yaw=yaw).moved(y=0.16) for part in (face, stamp) for yaw in (0, 180)])


def potion() -> Model:
    profile = [(0, 0.055), (0.04, 0.11), (0.11, 0.13), (0.175, 0.108), (0.22, 0.045), (0.28, 0.04)]
    flask = lathe(profile, [ELIXIR, ELIXIR, ELIXIR, GLASS, GLASS], 10).smooth().shaded(0.25, 1.3)
    glint = project(stroke([(-0.07, 0.08, 0), (-0.075, 0.115, 0.013), (-0.05, 0.165, 0)], WHITE), flask, 0.006)
    lip = lathe([(0.265, 0.045), (0.28, 0.062), (0.295, 0.045)], GOLD, 10)
    cork = lathe([(0.29, 0.032), (0.345, 0.042)], LEATHER).shaded(0.7, 1)
    return Model([flask, glint, glint.turned(yaw=180), lip, cork])


def key() -> Model:
    loop = [(0.11 * x, 0.47 - 0.11 * z, 0, 0.032) for x, _, z in circle(8)]
    shaft = lathe([(0, 0), (0.03, 0.028), (0.29, 0.026), (0.31, 0.052), (0.34, 0.028), (0.37, 0.045)], TREASURE, 6)
    teeth = [block((0.13, 0.045, 0.035), TREASURE, 0.008).moved(0.07, y) for y in (0.07, 0.15)]
    gem = ball((0.055, 0.075, 0.04), EMBER, 4, 2).faceted().moved(y=0.47)
    return Model([tube([*loop, loop[0]], TREASURE, 4, caps=False), shaft.shaded(0.6, 1), *teeth, gem])


def _leaf(length: float, width: float) -> Part:
    """It arches up from the origin towards +z."""
    spine = [(0, 0, 0, 0.1 * width), (0, 0.4 * length, 0.45 * length, width), (0, 0.38 * length, length, 0)]
    return tube(spine, MINT, 4, flat=0.2, facing=Y, caps=False).shaded(0.3, 1, Z)


def herb() -> Model:
    """Moonbell: pale flowers that shine a little, since nothing else in the field is that colour."""
    parts = [_leaf(0.36, 0.09).turned(pitch=-14 * (i % 2), yaw=60 * i + 20) for i in range(6)]
    petals = [_leaf(0.14, 0.05).painted(MOONPETAL).turned(yaw=72 * i) for i in range(5)]
    for height, lean, yaw in ((0.66, 6, 0), (0.5, 26, 80), (0.42, 30, -75)):
        stalk = tube([(0, 0, 0, 0.016), (0, height, 0, 0.012)], MINT, 3, caps=False)
        bloom = [part.turned(pitch=40).moved(y=height) for part in (*petals, ball(0.03, FLAME, 4, 2).moved(y=0.03))]
        parts += [part.turned(roll=lean if yaw > 0 else -lean, yaw=yaw / 3) for part in (stalk, *bloom)]
    return Model(parts)


def arrow() -> Model:
    """Unlike the rest, it lies along +z about its middle. Its head burns, so that it can be seen coming."""
    shaft = tube([(0, 0, -0.42, 0.018), (0, 0, 0.28, 0.018)], BONE, 3, facing=Y)
    head = tube([(0, 0, 0.22, 0), (0, 0, 0.29, 0.065), (0, 0, 0.47, 0)], FLAME, 4, facing=Y)
    vane = polygon([(0, 0, -0.41), (0, 0, -0.17), (0, 0.075, -0.3), (0, 0.085, -0.47)], CRIMSON)
    return Model([shaft, head, *(side.turned(roll=120 * i) for i in range(3) for side in two_sided(vane))])
