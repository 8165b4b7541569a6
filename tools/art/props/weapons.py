"""The hero's weapons. Each has its origin in the fist, points along +z and strikes with its top and its bottom."""

from collections.abc import Sequence

from tools.art.kit.gltf import Model
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, block, lathe, loft, oval, plate, project, spike, stroke, tube
from tools.art.kit.space import X, Y, array
from tools.art.palette import BLUE, CRIMSON, EMBER, GOLD, LEATHER, STEEL, WHITE

BLADE_BASE, BLADE_TIP = 0.16, 1.12


def _in_hand(upright: Sequence[Part]) -> Model:
    return Model([part.turned(pitch=90) for part in upright])


def sword() -> Model:
    widths = [(BLADE_BASE - 0.02, 0.05), (0.24, 0.05), (0.28, 0.075), (0.36, 0.062), (0.94, 0.082), (BLADE_TIP, 0)]
    section = array([(0, 0, 1), (0.26, 0, 0.45), (0.26, 0, -0.45), (0, 0, -1), (-0.26, 0, -0.45), (-0.26, 0, 0.45)])
    blade = loft([section * width + Y * y for y, width in widths], STEEL).faceted().shaded(0.55, 0.9)
    blade = blade.painted(WHITE, lambda _, normal: abs(normal[2]) > 0.25)
    fuller = project(stroke([(0, 0.18, 0.012), (0, 0.36, 0.016), (0, 0.92, 0.004)], EMBER), blade, 0.005, X)
    quillon = tube(
        [(0, 0.11, 0, 0.04), (0, 0.115, 0.1, 0.028), (0, 0.15, 0.16, 0.03), (0, 0.22, 0.18, 0)], GOLD, 4, facing=Y
    )
    parts = [
        blade,
        *both_sides(fuller),
        quillon,
        quillon.turned(yaw=180),
        ball((0.05, 0.06, 0.05), GOLD, 4, 2).faceted().moved(y=0.125),
        lathe([(-0.13, 0.022), (0.1, 0.026)], CRIMSON, 6),
        ball(0.042, GOLD, 6, 3).faceted().moved(y=-0.15),
    ]
    return _in_hand(parts)


def hammer() -> Model:
    height = 0.86
    flare = [(0.08, 0.125), (0.1, 0.145), (0.135, 0.145), (0.14, 0.135), (0.235, 0.18), (0.28, 0.18), (0.31, 0.135)]
    face = lathe(flare, [GOLD, GOLD, GOLD, STEEL, STEEL, WHITE], 8, 0.35).faceted().shaded(0.35, 0.85)
    setting = plate(oval(0.085, 0.11, 4), [(0.12, 1), (0.145, 0.85)], GOLD)
    gem = plate(oval(0.05, 0.068, 4), [(0.145, 1), (0.175, 0)], EMBER)
    head = [
        block((0.25, 0.27, 0.19), BLUE, 0.03).shaded(0.5, 1),
        *(face.turned(pitch=pitch) for pitch in (90, -90)),
        *both_sides(setting.turned(yaw=90), gem.turned(yaw=90)),
        spike((0, 0.12, 0), (0, BLADE_TIP - height, 0), 0.065, GOLD, 4).faceted(),
    ]
    haft = [(-0.18, 0.03), (0.14, 0.03), (0.15, 0.044), (0.19, 0.032), (0.62, 0.034), (0.74, 0.062)]
    return _in_hand(
        [
            lathe(haft, [CRIMSON, GOLD, GOLD, LEATHER, GOLD], 6).shaded(0.6, 1),
            ball(0.055, GOLD, 6, 3).faceted().moved(y=-0.2),
            *(part.moved(y=height) for part in head),
        ]
    )
