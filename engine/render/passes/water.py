"""The water pass. Vertices carry the water's depth, so that the shore needs no depth texture."""

from __future__ import annotations

import numpy as np

from engine.base.arrays import Floats
from engine.base.color import rgba
from engine.d3d import Buffer, Cull, Topology
from engine.render.gpu.macros import defines
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.vertices import elements, grid_triangles
from engine.render.landscape import Water
from engine.render.passes.context import PassContext
from engine.render.passes.culling import Boxes
from engine.render.passes.frame import Frame

_MAX_CELLS_ALONG = 256
_OPEN_DEPTH = 10.0  # where there is no terrain to measure against
_BLEND = defines(ALPHA_BLEND=True)


class GpuWater(ResourceOwner):
    def __init__(self, gpu: PassContext, frame: Frame, water: Water) -> None:
        super().__init__(gpu.device)
        x, z = np.meshgrid(*_grid_lines(water))
        xz = np.column_stack((x.ravel(), z.ravel()))
        depths = np.full(len(xz), _OPEN_DEPTH) if water.terrain is None else water.level - water.terrain.heights_at(xz)
        vertices = np.column_stack((xz[:, 0], np.full(len(xz), water.level), xz[:, 1], depths)).astype(np.float32)
        cells = grid_triangles(np.arange(len(xz)).reshape(x.shape))
        indices = cells[(depths[cells] > 0).any(axis=1)].ravel()

        shallow, deep = frame.linear((rgba(water.shallow_color)[:3], rgba(water.deep_color)[:3]))
        self.values = {"ShallowColor": shallow, "DeepColor": deep}
        self.count = len(indices)
        wet = vertices[indices, :3] if self.count else vertices[:1, :3]
        self.box = Boxes(wet.min(axis=0, keepdims=True), wet.max(axis=0, keepdims=True))
        self.layout = self.own(self.device.create_input_layout(elements({"POSITION": 3, "DEPTH": 1}), "water"))
        self.vertices = self.own(self.device.create_vertex_buffer(vertices, "water vertices"))
        self.indices: Buffer | None = None
        if self.count:
            self.indices = self.own(self.device.create_index_buffer(indices, "water indices"))


def draw_water(gpu: PassContext, frame: Frame, water: Water) -> None:
    mesh = gpu.cache.of_object(water, [], lambda: GpuWater(gpu, frame, water))
    if not mesh.count or not mesh.box.inside(frame.planes, frame.eye):
        return
    variant = gpu.shaders.stock("water.fx", frame.lit("lambert") | _BLEND)
    variant.set_immutable(mesh.values)
    gpu.context.label = "water"
    inputs = mesh.layout, (mesh.vertices,), mesh.indices, Topology.TRIANGLE_LIST
    for _ in variant.passes(inputs, gpu.states(blend=True, cull=Cull.NONE)):
        gpu.context.draw_indexed(mesh.count)


def _grid_lines(water: Water) -> list[Floats]:
    """Along x and along z: the area's edges, and between them the terrain's own lines."""
    terrain, lines = water.terrain, []
    for axis in (0, 1):
        inner = np.zeros(0)
        if terrain is not None:
            start = terrain.origin[axis]
            inner = np.linspace(start, start + terrain.size[axis], terrain.heights.shape[1 - axis])
        low, high = inner[[0, -1]] if water.area is None else water.area[axis::2]
        inner = inner[(inner > low) & (inner < high)]
        lines.append(np.array((low, *inner[:: len(inner) // _MAX_CELLS_ALONG + 1], high), np.float32))
    return lines
