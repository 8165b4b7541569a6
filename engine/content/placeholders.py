"""Conspicuous placeholders for a missing or broken texture, model or sound."""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from engine.content.image import Image
from engine.content.model import Clip, Mesh, Model, ModelMaterial, Node, Primitive, TextureUse
from engine.content.sound import SoundFile

_COLOURS = np.array([(255, 0, 255), (20, 0, 20)], np.uint8)
_SQUARES = 4  # along each side
_LONGEST_SIDE = 256
_RATE = 22_050


def checkerboard(width: int = 64, height: int = 64) -> Image:
    """Magenta and black squares."""
    width, height = min(width, _LONGEST_SIDE), min(height, _LONGEST_SIDE)
    rows, columns = np.indices((height, width))
    return Image.from_pixels(_COLOURS[(rows * _SQUARES // height + columns * _SQUARES // width) % 2])


def checkerboard_box() -> Model:
    """A cube of one metre that stands on the origin, and is unlit so that it shows in the dark."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    positions, normals = [], []
    for axis, sign in product(range(3), (1, -1)):
        normal, across, down = np.roll(np.eye(3), -axis, axis=0) * [[sign], [sign], [1]]
        positions.append((corners - 0.5) @ [across, down] + normal / 2 + (0, 0.5, 0))
        normals.append([normal] * 4)
    faces = Primitive(
        positions=np.concatenate(positions, dtype=np.float32),
        normals=np.concatenate(normals, dtype=np.float32),
        indices=(np.arange(0, 24, 4)[:, None] + (0, 1, 2, 0, 2, 3)).astype(np.uint32).ravel(),
        uvs=(np.tile(corners, (6, 1)),),
    )
    return Model(
        nodes=(Node("placeholder", mesh=0),),
        meshes=(Mesh("placeholder", (faces,)),),
        materials=(ModelMaterial(base_color_texture=TextureUse(0, smooth=False), unlit=True),),
        images=(checkerboard(),),
        clips=(Clip("placeholder", 1.0, ()),),
        is_placeholder=True,
    )


@cache
def beep() -> SoundFile:
    """Mostly silence, so that it is bearable where it loops in place of music."""
    seconds = np.arange(2 * _RATE) / _RATE
    tone = np.sin(2 * np.pi * 880 * seconds) * np.interp(seconds, (0, 0.01, 0.12, 0.15), (0, 0.25, 0.25, 0))
    samples = tone.astype(np.float32)[:, None].repeat(2, axis=1)
    return SoundFile(Path("placeholder"), _RATE, len(tone), (0, len(tone)), np.ones((1, 2), np.float32), samples)
