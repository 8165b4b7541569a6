"""A rally coupé. Its origin is on the ground, and its node `paint` is white, for the game to tint."""

from collections.abc import Sequence

from tools.art.kit.gltf import Model, glb
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part, both_sides
from tools.art.kit.scene import Node, scene_glb
from tools.art.kit.shapes import block, lathe, loft
from tools.art.kit.space import array
from tools.art.kit.surface import Material, textured

WHITE, TRIM = Swatch("#e4e0e0", "#ffffff"), Swatch("#15131c", "#34323f")
TYRE, CHROME = Swatch("#121116", "#2e2b33"), Swatch("#8d93a3", "#f2f4f8")
TAIL_LIGHT, HEADLIGHT = Swatch("#ff2010", "#ff4020", glow=1), Swatch("#fff0c0", "#fffbe8", glow=1)
LACQUER, GLASS = Material("lacquer", roughness=0.35), Material("glass", color="#1b2a44", roughness=0.15)

# Rows of (z, half width, bottom, top), from the tail to the nose.
HULL = [(-2.0, 0.8, 0.52, 0.94), (-1.8, 0.92, 0.36, 1.02), (-0.6, 0.9, 0.32, 1.02), (0.8, 0.9, 0.32, 0.98)]
HULL += [(1.75, 0.88, 0.34, 0.84), (2.05, 0.7, 0.44, 0.7)]
CABIN = [(-1.45, 0.7, 0.9, 1.04), (-0.8, 0.74, 0.9, 1.46), (0.2, 0.74, 0.9, 1.48), (0.95, 0.74, 0.88, 0.98)]
ROOF = [(-0.88, 0.62, 1.4, 1.47), (-0.7, 0.66, 1.4, 1.52), (0.1, 0.66, 1.4, 1.54), (0.28, 0.62, 1.4, 1.49)]
FENDER = [(-0.66, 0.2, 0.5, 0.66), (-0.42, 0.24, 0.8, 1.0), (0.42, 0.24, 0.8, 1.0), (0.66, 0.2, 0.5, 0.66)]


def body() -> bytes:
    fenders = both_sides(_shell(FENDER).moved(0.9, 0.04, -1.25), _shell(FENDER).moved(0.9, 0, 1.25))
    wing = [block((2, 0.06, 0.42), WHITE, 0.02).turned(pitch=8).moved(0, 1.36, -1.85)]
    wing += both_sides(block((0.05, 0.24, 0.52), WHITE).moved(1, 1.36, -1.85))
    pillars = both_sides(block((0.06, 0.46, 0.14), WHITE).turned(roll=14).moved(0.7, 1.22, -0.45))
    stripes = [_shell([(z, 0.1, top - 0.04, top + 0.012) for z, _, _, top in rows]) for rows in (HULL, ROOF)]
    details = both_sides(
        *(stripe.moved(x=0.16).shaded(1, 1) for stripe in stripes),
        block((0.06, 0.36, 0.2), TRIM).moved(0.55, 1.16, -1.8),
        block((0.42, 0.12, 0.06), TAIL_LIGHT).moved(0.46, 0.77, -2.03),
        block((0.3, 0.11, 0.08), HEADLIGHT).moved(0.44, 0.6, 2.03),
        lathe([(0, 0.09), (0.3, 0.08)], CHROME).turned(pitch=90).moved(0.42, 0.46, -2.16),
    )
    bumpers = [block((1.8, 0.24, 0.36), TRIM, 0.05).moved(0, 0.48, -1.9)]
    bumpers += [block((1.48, 0.22, 0.06), TRIM).moved(0, 0.77, -2.01)]
    bumpers += [block((1.7, 0.14, 0.4), TRIM, 0.04).moved(0, 0.42, 1.92), block((2.1, 0.14, 1.3), TRIM).moved(y=0.42)]
    paint = textured([_shell(HULL), _shell(ROOF), *fenders, *wing, *pillars], LACQUER)
    return scene_glb([Node("paint", paint), Node("trim", [Model(details + bumpers), textured([_shell(CABIN)], GLASS)])])


def wheel() -> bytes:
    tyre = lathe([(-0.19, 0.34), (-0.13, 0.42), (0.13, 0.42), (0.19, 0.34)], TYRE, 14)
    spokes = [block((0.52, 0.41, 0.09), CHROME).turned(yaw=angle) for angle in (0, 60, 120)]
    return glb("wheel", Model([part.turned(roll=90) for part in (tyre, *spokes)]))


def _shell(rows: Sequence[tuple[float, float, float, float]]) -> Part:
    """Sections along z, each a rectangle with its upper corners cut."""
    rings = []
    for z, width, bottom, top in rows:
        cut = min(0.45 * (top - bottom), 0.2 * width)
        half = [(width, bottom), (width, top - cut), (width - cut, top)]
        rings.append(array([(x, y, z) for x, y in half + [(-x, y) for x, y in half[::-1]]]))
    return loft(rings, WHITE).creased(30)
