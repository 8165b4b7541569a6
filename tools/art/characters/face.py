"""The head that the hero and the villagers share. Its neck is at a height of 1.29 m."""

from collections.abc import Iterator

from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, lathe, oval, patch, project, stroke, tube
from tools.art.kit.space import Z, array, euler, mix
from tools.art.palette import INK, WHITE

MIDDLE = array((0, 1.52, 0))
EYES = (0, 1.475, 0.215)
"""The place of the joint `eyes`, which flattens them for a blink."""


def skull(skin: Swatch) -> Part:
    """Open to `project` marks on, and flat on top, where hair goes."""
    profile = [
        (1.285, 0.06, 0.06, 0.06),
        (1.31, 0.135, 0.135, 0.035),
        (1.365, 0.195, 0.19, 0.015),
        (1.44, 0.222, 0.212),
        (1.54, 0.225, 0.214),
        (1.65, 0.19, 0.19),
    ]
    return lathe(profile, skin, 14, squareness=0.15).smooth().shaded(0.7, 1).on("head")


def nose_and_ears(skin: Swatch, nose: float = 1) -> Iterator[Part]:
    yield ball((0.024, 0.026, 0.03), skin, 6, 3).scaled(nose).moved(0, 1.425, 0.212).shaded(0.3, 0.9).on("head")
    ear = ball((0.025, 0.052, 0.036), skin, 6, 3).turned(yaw=-25, roll=-15)
    yield from both_sides(ear.moved(0.232, 1.46, 0).on("head"))


def eyes(face: Part, white: Part, lid: Part, iris: Swatch) -> list[Part]:
    """From the left eye's white and upper lid, which make the expression."""
    marks = [
        white,
        patch(oval(0.03, 0.037, 10), iris).moved(0.094, 1.472, 0.002).shaded(1, 0.2),
        patch(oval(0.017, 0.025), INK).moved(0.093, 1.476, 0.004),
        patch(oval(0.009, 0.009, 6), WHITE).moved(0.106, 1.488, 0.006),
        lid.moved(z=0.007),
    ]
    return both_sides(*(project(mark, face).on("eyes") for mark in marks))


def stern_eyes(face: Part, iris: Swatch) -> list[Part]:
    white = patch([(0.052, 1.45), (0.075, 1.433), (0.13, 1.435), (0.153, 1.465), (0.15, 1.517), (0.052, 1.497)], WHITE)
    return eyes(face, white, stroke([(0.044, 1.495, 0.005), (0.1, 1.511, 0.009), (0.165, 1.518, 0.006)], INK), iris)


def round_eyes(face: Part, iris: Swatch) -> list[Part]:
    white = patch(oval(0.046, 0.044, 10), WHITE).moved(0.1, 1.473).shaded(1, 0.6)
    lid = [
        (0.051, 1.48, 0.002),
        (0.068, 1.507, 0.006),
        (0.1, 1.517, 0.008),
        (0.135, 1.506, 0.008),
        (0.162, 1.49, 0.002),
    ]
    return eyes(face, white, stroke(lid, INK), iris)


def scalp(paint: Swatch) -> Part:
    cap = ball((0.245, 0.225, 0.24), paint, 12, 6).turned(pitch=-38).moved(0, 1.545, -0.025)
    return cap.without(lambda centre, _: centre[1] < 1.57 and centre[2] > 0.03).shaded(0.2, 0.9).on("head")


def lock(paint: Swatch, start: tuple[float, float], end: tuple[float, float], width: float, flare: float) -> Part:
    """A lock that lies on the skull between two (yaw, elevation) bearings, and whose tip lifts off by `flare`."""
    path = []
    for t, girth, height in ((0, 0.6, -0.025), (0.25, 0.95, 0.012), (0.52, 0.95, 0.022), (0.78, 0.6, 0.018), (1, 0, 0)):
        yaw, elevation = mix(start, end, t)
        path.append((*(MIDDLE + euler(-elevation, yaw) @ Z * (0.245 + height + flare * t * t)), width * girth))
    outward = euler(-start[1], start[0]) @ Z
    return tube(path, paint, 4, flat=0.5, facing=outward, caps=False).smooth().shaded(0.5, 1.05).on("head")
