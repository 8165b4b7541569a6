"""Random triangles in clip space, and pixel shaders to draw them with."""

from functools import cache

import numpy as np

from engine import shader
from engine.d3d import Cull, RasterizerDesc

_HEAD = """
struct Corner
{
    float4 position : SV_Position;
    %s float4 color : COLOR;
};
"""


@cache
def _compiled(source):
    return shader.compile_source(source)


def use_shader(rig, main, modifier=""):
    """Replace the pixel shader, until the rig's effect is next applied."""
    rig.context.ps_set_shader(rig.device.create_pixel_shader(_compiled(_HEAD % modifier + main)))


def rasterize(rig, **fields):
    rig.context.rs_set_state(rig.device.states.get(RasterizerDesc(**{"cull_mode": Cull.NONE} | fields)))


def load(rig, vertices, technique="Paint"):
    rig.context.ia_set_vertex_buffers(0, [rig.device.create_vertex_buffer(np.asarray(vertices, np.float32))])
    rig.effect.apply(technique)


def soup(count, spread=0.5, seed=1):
    """Vertices in threes, seen in perspective. Some triangles cross the near or far plane, or reach behind the eye."""
    random = np.random.default_rng(seed)
    centers = random.uniform((-1.5, -1.5, 0), (1.5, 1.5, 3), (count, 1, 3))
    x, y, z = (centers + random.normal(0, spread, (count, 3, 3))).reshape(-1, 3).T
    return np.column_stack([x, y, (z - 0.3) * 1.1, z, random.random((count * 3, 4))]).astype(np.float32)
