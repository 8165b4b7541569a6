"""What stands in the temple, what the expedition has brought, and the gun. Each faces +z."""

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, sheet
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, block, boulder, lathe, oval, plate, polygon, spike, tube, two_sided
from tools.art.kit.space import Y, Z, array
from tools.art.kit.surface import Material, Surface
from tools.art.palette import EMBER
from tools.art.starters.shooter.paints import (
    CREAM,
    DANGER,
    DARK_STONE,
    FROND,
    GOLD,
    GUNMETAL,
    LAMP,
    LAPIS,
    MAGIC,
    OCHRE,
    OLIVE,
    ONYX,
    PLANK,
    SAND,
    STONE,
    SUNLIT,
    TEAL,
    WALNUT,
)


def sconce() -> Model:
    """A torch on a wall that is behind it. Its fire is at the origin."""
    cup = lathe([(-0.75, 0.02), (-0.3, 0.05), (-0.08, 0.16), (-0.12, 0.12), (-0.1, 0)], [WALNUT, GOLD, ONYX, EMBER], 6)
    arm = beam((0, -0.6, -0.6), (0, -0.4, 0), 0.05, ONYX)
    return Model([cup.faceted(), arm, box((0.2, 0.4, 0.05), (0, -0.8, -0.58), ONYX)])


def brazier() -> Model:
    """Its fire is 1.7 m up."""
    rows = [(1, 0.24), (1.1, 0.1), (1.25, 0.14), (1.45, 0.4), (1.55, 0.44), (1.5, 0.36), (1.56, 0)]
    bowl = lathe(rows, [ONYX, ONYX, GOLD, GOLD, ONYX, EMBER], 8).faceted().shaded(0.6, 1)
    return Model([box((0.7, 1, 0.7), (0, 0, 0), STONE, 0.05), box((0.74, 0.12, 0.74), (0, 0.7, 0), TEAL), bowl])


def pedestal() -> Model:
    rows = [(0, 0.85), (0.2, 0.85), (0.25, 0.55), (0.7, 0.45), (0.8, 0.45), (0.9, 0.62), (1, 0.62)]
    return Model([lathe(rows, [DARK_STONE, DARK_STONE, STONE, TEAL, STONE, GOLD], 8).faceted().shaded(0.6, 0.9)])


def crystal() -> Model:
    core = lathe([(-0.65, 0), (-0.2, 0.33), (0.3, 0.3), (0.8, 0)], TEAL, 6).faceted()
    return Model([core, *(core.scaled(0.4).turned(roll=25).moved(-0.42, -0.3).turned(yaw=120 * n) for n in range(3))])


def idol() -> Model:
    """A golden bird that holds up the sun."""
    body = lathe([(0, 0.24), (0.08, 0.22), (0.12, 0.09), (0.45, 0.2), (0.66, 0.1), (0.78, 0.13), (0.9, 0)], SUNLIT, 8)
    feathers = [
        spike((0.12, 0.5, 0), (0.75 - 0.09 * n, 0.35 + 0.24 * n, 0), 0.11, (SUNLIT, LAPIS)[n % 2], 4, 0.3)
        for n in range(5)
    ]
    sun = plate(oval(0.22, 0.22, 12), [(-0.04, 0.8), (0, 1), (0.04, 0.8)], LAMP).moved(y=1.12)
    return Model([body.faceted(), spike((0, 0.78, 0.08), (0, 0.7, 0.3), 0.06, SUNLIT, 4), *both_sides(*feathers), sun])


def sarcophagus() -> Model:
    outline = [(0.3, -1.1), (0.55, 0.45), (0.38, 1.1), (-0.38, 1.1), (-0.55, 0.45), (-0.3, -1.1)]
    layers = [(0, 1), (0.5, 1), (0.52, 1.06), (0.62, 1.06), (0.8, 0.8)]
    case = plate(outline, layers, [DARK_STONE, GOLD, GOLD, TEAL]).shaded(0.5, 0.9, Z)
    bands = [block((0.62 - 0.07 * n, 0.09, 0.04), GOLD).moved(0, 0.1 - 0.25 * n, 0.8) for n in range(4)]
    mask = ball((0.22, 0.27, 0.14), GOLD, 6, 4).faceted().moved(0, 0.55, 0.8)
    return Model([part.turned(pitch=-90) for part in (case, mask, *bands)])


def urn() -> Model:
    rows = [(-0.4, 0.17), (-0.05, 0.33), (0.07, 0.33), (0.25, 0.15), (0.38, 0.2), (0.3, 0)]
    return Model([lathe(rows, [OCHRE, ONYX, OCHRE, OCHRE, ONYX], 8).shaded(0.6, 1)])


def banner() -> Model:
    """It hangs from the origin."""
    cloth = polygon([(0.55, 0, 0), (-0.55, 0, 0), (-0.55, -2.2, 0), (0, -2.6, 0), (0.55, -2.2, 0)], OCHRE)
    disc = polygon([(x, y - 0.9, 0.02) for x, y in oval(0.32, 0.32, 12)], GOLD)
    stripes = [box((1.1, 0.08, 0.02), (0, y, 0.01), GOLD) for y in (-1.7, -1.9)]
    return Model([cloth.shaded(0.5, 1), disc.shaded(0.9, 1), *stripes, beam((-0.7, 0, 0), (0.7, 0, 0), 0.08, GOLD)])


def palm() -> Model:
    random = np.random.default_rng(5)
    trunk = [(0.05 * n * n / 3, 0.75 * n, 0, 0.26 - 0.015 * n + 0.03 * (n % 2)) for n in range(9)]
    parts = [tube(trunk, PLANK, 6).faceted().shaded(0.3, 0.7)]
    for number in range(13):
        spine = array([(0, 1.3 * t - 1.5 * t * t, 2.4 * t) for t in np.linspace(0, 1, 5)])
        widths = array((0.04, 0.3, 0.36, 0.24, 0.01))
        half = sheet([(at, at + array((w, -0.5 * w, 0))) for at, w in zip(spine, widths, strict=True)], FROND)
        pitch, yaw = random.uniform(-40, 15), 137.5 * number
        for side in both_sides(half.shaded(0.4, 1, Z)):
            parts += two_sided(side.turned(pitch, yaw).moved(*trunk[-1][:3]))
    return Model(parts)


def drift() -> Model:
    """Blown sand, with fallen stones in it."""
    random = np.random.default_rng(6)
    mound = lathe([(-0.02, 1.9, 1.5), (0.1, 1.2, 0.9), (0.22, 0.5, 0.4), (0.25, 0)], SAND, 11, caps=False)
    stones = [
        boulder(random.uniform(0.08, 0.2), STONE, random, 8).moved(x, 0.1, z)
        for x, z in random.uniform(-1.1, 1.1, (5, 2))
    ]
    return Model(
        [mound.warped(lambda points: points * (1 + 0.15 * np.sin(3 * points[:, ::-1]) * (1, 0, 1))).smooth(), *stones]
    )


def crate() -> Model:
    """A cube of 0.9 m about the origin."""
    frame = [box((0.9, 0.11, 0.11), (0, y, 0.395), PLANK) for y in (-0.45, 0.34)]
    frame += [
        box((0.11, 0.68, 0.11), (0.395, -0.34, 0.395), PLANK),
        beam((-0.35, -0.35, 0.41), (0.35, 0.35, 0.41), 0.11, PLANK, 0.05, caps=False),
    ]
    sides = [
        part.scaled((1, 1 - 0.004 * (n % 2), 1 - 0.004 * (n % 2))).shaded(0.8, 1).turned(yaw=90 * n)
        for n in range(4)
        for part in frame
    ]
    return Model([block((0.8, 0.84, 0.8), PLANK).shaded(0.5, 0.65), *sides])


def barrel() -> Model:
    rows = [
        (-0.5, 0.36),
        (-0.44, 0.36),
        (-0.42, 0.33),
        (-0.1, 0.33),
        (0.1, 0.33),
        (0.42, 0.33),
        (0.44, 0.36),
        (0.5, 0.36),
        (0.47, 0.3),
    ]
    bands = [GUNMETAL, GUNMETAL, DANGER, CREAM, DANGER, GUNMETAL, GUNMETAL, DANGER]
    return Model([lathe(rows, bands, 10).creased(40).shaded(0.7, 1)])


def medkit() -> Model:
    green = [block(size, FROND) for size in ((0.26, 0.08, 0.22), (0.08, 0.26, 0.222))]
    handle = beam((-0.1, 0.22, 0), (0.1, 0.22, 0), 0.05, GUNMETAL)
    return Model([block((0.52, 0.38, 0.2), CREAM, 0.04).shaded(0.8, 1), *(bar.shaded(1, 1) for bar in green), handle])


def desk() -> Model:
    """With a monitor, whose screen is a mesh of its own."""
    legs = both_sides(*(box((0.08, 0.85, 0.08), (1, 0, z), GUNMETAL) for z in (-0.35, 0.35)))
    case = box((1.42, 0.98, 0.5), (0, 1.02, -0.1), OLIVE, 0.05), box((0.6, 0.1, 0.4), (0, 0.93, -0.1), GUNMETAL)
    keys = box((0.7, 0.04, 0.2), (0, 0.93, 0.3), GUNMETAL, 0.01)
    radio = box((0.3, 0.2, 0.3), (0.92, 0.93, 0.1), OLIVE, 0.02), beam((1, 1.1, 0), (1.1, 1.9, 0), 0.015, GUNMETAL)
    dials = [
        ball(0.022, paint, 6, 3).moved(x, 1.08, 0.15) for x, paint in ((0.55, LAMP), (0.47, MAGIC), (-0.55, CREAM))
    ]
    return Model([box((2.3, 0.08, 0.9), (0, 0.85, 0), PLANK, 0.02), *legs, *case, keys, *radio, *dials])


def screen() -> Surface:
    uvs = array([(0, 1), (1, 1), (1, 0), (0, 0)])
    corners = np.column_stack([(uvs - 0.5) * (1.26, -0.78), np.zeros(4)])
    return Surface(
        Material("screen", color="#203030"), corners, np.tile(Z, (4, 1)), np.array([(0, 1, 2), (0, 2, 3)]), uvs
    )


def ward() -> Surface:
    """A pane that fills a doorway."""
    pane = screen()
    corners = np.column_stack([(pane.positions[:, :2] > 0) * (2.4, 2.8) - (1.2, 0), np.zeros(4)])
    return Surface(
        Material("ward", color="#40ffe080", double_sided=True), corners, pane.normals, pane.triangles, pane.uvs
    )


def security_camera() -> Model:
    """It looks along -z, from just behind the origin."""
    lens = _along_z(lathe([(0.12, 0.06), (0.2, 0.07)], GUNMETAL))
    return Model([block((0.18, 0.18, 0.36), CREAM, 0.02).moved(z=0.38), lens, ball(0.02, EMBER).moved(0.06, 0.06, 0.2)])


def _along_z(part: Part) -> Part:
    return part.turned(pitch=90)


def gun() -> Model:
    """A carbine in a gloved hand, with its muzzle at the origin."""
    rows = [(-0.42, 0.02), (-0.09, 0.02), (-0.085, 0.03), (-0.01, 0.03), (0, 0.024), (-0.02, 0.014)]
    parts = [_along_z(lathe(rows, GUNMETAL, 10).creased(40)).shaded(0.4, 0.9)]
    parts += [
        _along_z(lathe([(z, 0.034), (z + 0.014, 0.034)], GOLD, 10).creased(40)) for z in (-0.16, -0.21, -0.26, -0.31)
    ]
    parts += [
        _along_z(lathe([(-0.31, 0.026), (-0.15, 0.026)], LAMP, 10)).shaded(0, 0.3),
        block((0.075, 0.085, 0.24), GUNMETAL, 0.014).shaded(0.3, 0.8).moved(0, -0.008, -0.47),
        block((0.08, 0.03, 0.12), GOLD, 0.006).moved(0, -0.012, -0.46),
        block((0.03, 0.014, 0.2), GUNMETAL, 0.004).shaded(0.2, 0.4).moved(0, 0.04, -0.47),
        *both_sides(block((0.008, 0.022, 0.014), GUNMETAL).moved(0.011, 0.055, -0.55)),
        block((0.006, 0.026, 0.02), GOLD).moved(0, 0.04, -0.04),
        block((0.06, 0.05, 0.26), WALNUT, 0.014).shaded(0.5, 1).moved(0, -0.052, -0.26),
        block((0.058, 0.085, 0.3), WALNUT, 0.018).shaded(0.5, 1).turned(pitch=-12).moved(0, -0.05, -0.73),
        tube([(0.01, -0.09, -0.26, 0.045), (0.06, -0.14, -0.34, 0.036)], PLANK, facing=Y).shaded(0.3, 0.6),
        tube([(0.055, -0.135, -0.33, 0.046), (0.26, -0.34, -0.62, 0.07)], OLIVE, 8, facing=Y),
    ]
    thumb = tube([(0.03, -0.09, -0.29, 0.02), (0.044, -0.05, -0.25, 0.016), (0.038, -0.035, -0.2, 0.012)], PLANK)
    return Model([*parts, thumb.smooth().shaded(0.4, 0.7)])


def muzzle_flash() -> Model:
    petals = [spike((0, 0, 0.02), (0.13, 0, 0.1), 0.03, LAMP, 4).turned(roll=72 * n) for n in range(5)]
    return Model([tube([(0, 0, 0, 0.02), (0, 0, 0.08, 0.06), (0, 0, 0.34, 0)], LAMP, facing=Y), *petals])
