"""What the tests of the map, the camera and characters share."""

import numpy as np
import pytest

from engine import Level, MapObject, Shape, Terrain
from tests.content.gltf_files import GltfFile
from tests.support import headless


def start(assets):
    """Make an owner whose assets hold one model. Its hand moves along z at 1 m/s in "reach", and stays up in "lift"."""
    file = GltfFile(assets)
    file.mesh()
    hand = file.add("nodes", name="hand")
    file.clip(hand, "translation", [0, 1], [[0, 1, 0], [0, 1, 1]], name="reach")
    file.clip(hand, "translation", [0, 0.5], [[0, 3, 0], [0, 3, 0]], name="lift")
    file.write("figure.glb")
    owner = headless(assets=assets, size=(640, 360))
    owner._graphics.render = lambda: None  # these tests read the draw list, and need not wait for shaders
    return owner


def level(*objects, ground=lambda x, z: 0 * x, side=20, **fields):
    """A square from the origin, with a height from `ground` at every metre."""
    x, z = np.meshgrid(np.arange(side + 1.0), np.arange(side + 1.0))
    return Level(Terrain(ground(x, z), (side, side)), objects, **fields)


def solid(shape, **fields):
    return MapObject(shape, solid=True, **fields)


def block(x0, z0, x1, z1, **fields):
    return solid(Shape.box(((x0 + x1) / 2, (z0 + z1) / 2), (x1 - x0, z1 - z0)), **fields)


def near(*values, tolerance=1e-3):
    return pytest.approx(values, abs=tolerance)
