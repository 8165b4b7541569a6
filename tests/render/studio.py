"""Tiny models, and a renderer whose pixels can be worked out by hand."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pyglm import glm

import engine.content
from engine.content.assets import Asset
from engine.content.image import Image
from engine.content.model import Channel, Clip, Mesh, Model, ModelMaterial, Node, Primitive
from engine.d3d import SwapChain
from engine.render.draw_list import DrawList
from engine.render.environment import Environment
from engine.render.renderer import Renderer
from engine.render.view import View
from tests.support import floats

CONTENT = Path(engine.content.__file__).parent
SIZE = 64
METRES = 8  # across the picture
BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1)


def quad(size=2.0, **changes):
    """A square in the plane z = 0 that faces -z, with its texture upright when seen from there."""
    corners = floats((-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)) * np.float32(size / 2)
    primitive = Primitive(
        corners,
        floats(*[(0, 0, -1)] * 4),
        np.array([0, 1, 2, 0, 2, 3], np.uint32),
        uvs=(floats((0, 0), (1, 0), (1, 1), (0, 1)),),
    )
    return replace(primitive, **changes)


def model(primitive=None, *, nodes=None, images=(), skins=(), clips=(), **material):
    meshes = (Mesh("mesh", (primitive or quad(),)),)
    made = Model(nodes or (Node(mesh=0),), meshes, (ModelMaterial(**material),), images, skins, clips)
    return Asset.of(made, "test model")


def picture(*rows):
    """An image from rows of colours from 0 to 1."""
    return Image.from_pixels(np.rint(np.array(rows) * 255).astype(np.uint8))


def slide(node, to, name="slide"):
    """A clip that moves a node from the origin in one second."""
    return Clip(name, 1.0, (Channel(node, "translation", "linear", floats(0, 1), floats((0, 0, 0), to)),))


def at(x=0, y=0, z=0):
    return glm.translate(glm.vec3(x, y, z))


def lying(x=0, y=0, z=0):
    """Turns a quad to face up."""
    return at(x, y, z) * glm.rotate(np.pi / 2, glm.vec3(1, 0, 0))


def decode(encoded):
    encoded = np.asarray(encoded, float)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def encode(light):
    light = np.clip(light, 0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


class Photo:
    """Addressed in metres from the middle of the picture, to the right and up."""

    def __init__(self, pixels):
        self.pixels = pixels

    def at(self, x=0.0, y=0.0):
        return self.pixels[int(SIZE / 2 - y * SIZE / METRES), int(SIZE / 2 + x * SIZE / METRES), :3] / 255

    def expect(self, color, x=0.0, y=0.0, levels=1.01):
        np.testing.assert_allclose(self.at(x, y) * 255, np.broadcast_to(color, 3) * 255, atol=levels)

    def covered(self):
        """The left, bottom, right and top of all that is not black."""
        rows, columns = np.nonzero(self.pixels[..., :3].any(axis=2))
        edges = np.array((columns.min(), SIZE - rows.max() - 1, columns.max() + 1, SIZE - rows.min()))
        return tuple((edges - SIZE / 2) * METRES / SIZE)

    @property
    def is_black(self):
        return not self.pixels[..., :3].any()


class Studio:
    """Looks along +z with no perspective. White light falls the same way, so a quad shows its own colour."""

    def __init__(self, device, folder):
        self.device, self.folder = device, folder
        self.swap_chain = SwapChain(device, (SIZE, SIZE))
        self.renderer = Renderer(
            device, self.swap_chain, lambda name: (CONTENT if name.startswith("builtin/") else folder) / name, "low"
        )
        self.draw = DrawList((SIZE, SIZE))
        self.draw.view = View.look_at((0, 0, -10), (0, 0, 0), aspect=1, height=METRES)
        self.draw.environment = replace(Environment.plain(), background=BLACK, sun_direction=(0, 0, -1))
        self.draw_calls = 0

    def set(self, **fields):
        self.draw.environment = replace(self.draw.environment, **fields)

    def look_down(self):
        """The picture's up is then +z."""
        self.draw.view = View.look_at((0, 10, 0), (0, 0, 0), aspect=1, height=METRES)
        self.set(sun_direction=(0, 1, 0))

    def shoot(self):
        self.device.context.draw_calls = 0
        self.renderer.render(self.draw)
        self.draw_calls = self.device.context.draw_calls
        self.draw.clear()
        return Photo(self.swap_chain.read())

    def release(self):
        self.renderer.release()
        self.swap_chain.release()
