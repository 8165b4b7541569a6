"""A device with the few shaders and helpers that its tests share."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, Effect, Format, InputElement, Texture2DDesc
from engine.shader.effect import CompiledEffect, Pass, Technique

FLOAT4 = Format.R32G32B32A32_FLOAT
ELEMENTS = [InputElement("POSITION", FLOAT4), InputElement("COLOR", FLOAT4)]
WHITE = (1, 1, 1, 1)


@cache
def compiled_rig():
    return shader.compile_effect(Path(__file__).with_name("rig.fx"))


class Rig:
    """Takes places in pixels from the top left, and keeps a target and a mesh bound."""

    def __init__(self, device):
        self.device = device
        self.context = device.context
        self.effect = Effect(device, compiled_rig(), "rig")
        self.layout = device.create_input_layout(ELEMENTS, "rig layout")
        self.reset()

    def reset(self):
        self.context.clear_state()
        self.context.ia_set_input_layout(self.layout)
        self.effect.update({"state": None, "image": None, "place": (0, 0, 0, 0)})
        self.target(4, 4)

    def target(self, width, height, format=FLOAT4, depth=None, samples=1):
        """Bind new targets."""
        if samples > self.device.features.max_sample_count:
            pytest.skip(f"{self.device.renderer} cannot draw with {samples} samples")
        self.size = width, height
        bind = Bind.RENDER_TARGET | Bind.SHADER_RESOURCE
        self.color = self.device.create_texture2d(
            Texture2DDesc(width, height, format, bind, sample_count=samples, label="color")
        )
        self.depth = None
        if depth:
            bind = Bind.DEPTH_STENCIL | Bind.SHADER_RESOURCE
            self.depth = self.device.create_texture2d(
                Texture2DDesc(width, height, depth, bind, sample_count=samples, label="depth")
            )
            self.context.clear_depth_stencil_view(self.depth)
        self.context.om_set_render_targets([self.color], self.depth)
        return self.color

    def deviates_on(self, renderer, reason):
        """The rest of the test is known to fail there, through the driver's own behaviour."""
        if self.device.renderer.startswith(renderer):
            pytest.xfail(f"{renderer} {reason}")

    def dispatch(self, source, groups=1, /, **parameters):
        """Run `main` of `source` as a compute shader, through an effect."""
        effect = self.use({"cs": shader.compile_source(source, stage="cs")}, parameters)
        self.context.dispatch(groups)
        return effect

    def shade(self, source, /, **parameters):
        """Fill the target with `main` of `source` as the pixel shader."""
        self.load(self.corners())
        vertex_shader = compiled_rig().techniques[0].passes[0].shaders["vs"]
        self.use({"vs": vertex_shader, "ps": shader.compile_source(source)}, parameters)
        self.context.draw(6)

    def use(self, shaders, parameters):
        effect = Effect(self.device, CompiledEffect((Technique("Test", (Pass("", shaders),)),), {}), "test")
        effect.update(parameters)
        effect.apply()
        return effect

    def vertices(self, points, color=WHITE, z=0.5):
        points = np.asarray(points, float)
        vertices = np.ones((len(points), 8), np.float32)
        vertices[:, :2] = (points / self.size * 2 - 1) * (1, -1)
        vertices[:, 2] = z
        vertices[:, 4:] = color
        return vertices

    def load(self, points, color=WHITE, z=0.5, technique="Paint"):
        self.buffer = self.device.create_vertex_buffer(self.vertices(points, color, z), "vertices")
        self.context.ia_set_vertex_buffers(0, [self.buffer])
        self.effect.apply(technique)

    def draw(self, points, color=WHITE, z=0.5, technique="Paint"):
        self.load(points, color, z, technique)
        self.context.draw(len(points))

    def corners(self, rect=None):
        """Two clockwise triangles."""
        left, top, right, bottom = rect or (0, 0, *self.size)
        return [(left, top), (right, top), (left, bottom), (left, bottom), (right, top), (right, bottom)]

    def fill(self, color=WHITE, z=0.5, rect=None, technique="Paint"):
        self.draw(self.corners(rect), color, z, technique)

    def read(self):
        return self.context.read(self.color)

    def covered(self):
        return self.read()[..., 3] > 0

    def look_up(self, technique, place, **parameters):
        """What one of the techniques that read a texture finds at `place`."""
        self.target(1, 1)
        self.effect.update({"place": place, **parameters})
        self.fill(technique=technique)
        return self.read()[0, 0]

    def mask(self, *pixels):
        mask = np.zeros(self.size[::-1], bool)
        for x, y in pixels:
            mask[y, x] = True
        return mask
