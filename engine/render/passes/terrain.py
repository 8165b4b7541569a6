"""Draws terrain in square chunks, each as coarsely as its distance allows.

All chunks share their indices, of which each level of detail has a set. A skirt hangs from a chunk's inner edges, and
hides the cracks between neighbours of different levels.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, unit
from engine.d3d import Bind, Topology
from engine.render.gpu.heap import BufferHeap
from engine.render.gpu.macros import defines
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.shader_library import Variant
from engine.render.gpu.vertices import elements, grid_triangles
from engine.render.landscape import Terrain
from engine.render.material import DEFAULT_MATERIAL, Material
from engine.render.passes.context import PassContext
from engine.render.passes.culling import Boxes
from engine.render.passes.frame import FINE_TRIANGLE, VERTEX_LIGHT, Frame
from engine.render.passes.terrain_material import TerrainMaterial, terrain_images

_CHUNK_CELLS = 32
_MAX_CHUNKS_ALONG = 32  # a larger terrain gets larger chunks
_MAX_CELL_PER_DISTANCE = 0.08  # as a part of its distance
_TERRAIN = defines(TERRAIN=True)


class _Chunk(NamedTuple):
    first_vertex: int
    errors: list[float]
    """For each level, the most that it moves the ground, in metres. It never falls as the level rises."""


class GpuTerrain(ResourceOwner):
    def __init__(self, gpu: PassContext, frame: Frame, terrain: Terrain) -> None:
        super().__init__(gpu.device)
        self.material = self.own(TerrainMaterial(gpu, frame, terrain))
        self.layout = self.own(self.device.create_input_layout(elements({"POSITION": 3, "NORMAL": 3}), "terrain"))
        self.vertices = self.own(BufferHeap(self.device, Bind.VERTEX_BUFFER, 6 * 4, "terrain vertices"))

        longest = max(terrain.heights.shape) - 1
        self._cells = _power_of_two(min(longest, max(_CHUNK_CELLS, -(-longest // _MAX_CHUNKS_ALONG))))
        levels = [_level_indices(self._cells, 1 << level) for level in range(self._cells.bit_length())]
        self._firsts = np.cumsum([0, *map(len, levels)]).tolist()
        self.indices = self.own(self.device.create_index_buffer(np.concatenate(levels), "terrain indices"))

        rows, columns = (range(0, count - 1, self._cells) for count in terrain.heights.shape)
        self._corners = [(row, column) for row in rows for column in columns]
        bounds = np.array([self._bounds(terrain, *corner) for corner in self._corners], np.float32)
        self._boxes = Boxes(bounds[:, 0], bounds[:, 1])
        self._chunks: dict[int, _Chunk] = {}

    def select(self, frame: Frame, terrain: Terrain, planes: Floats) -> NDArray[np.int32]:
        """Return the arguments of a draw for each chunk in the volume, nearest first."""
        error_slope, error = frame.pixel_footprint(frame.preset.terrain_error)
        cells_per_metre = _MAX_CELL_PER_DISTANCE / max(terrain.cell_size)
        draws: list[int] = []
        for distance, index in self._boxes.inside(planes, frame.eye):
            if index not in self._chunks:
                self._chunks[index] = self._build(terrain, *self._corners[index])
            first_vertex, errors = self._chunks[index]
            # Even flat ground stays fine near the camera, since it may be lit at its vertices.
            coarsest = max(int(distance * cells_per_metre).bit_length() - 1, 0)
            level = min(bisect_right(errors, error_slope * distance + error, lo=1) - 1, coarsest)
            draws += self._firsts[level + 1] - self._firsts[level], 1, self._firsts[level], first_vertex, 0
        return np.array(draws, np.int32).reshape(-1, 5)

    def _bounds(self, terrain: Terrain, row: int, column: int) -> list[tuple[float, float, float]]:
        heights = terrain.heights[row : row + self._cells + 1, column : column + self._cells + 1]
        low = terrain.origin + np.array((column, row)) * terrain.cell_size
        high = low + (np.array(heights.shape[::-1]) - 1) * terrain.cell_size
        return [(low[0], heights.min(), low[1]), (high[0], heights.max(), high[1])]

    def _build(self, terrain: Terrain, row: int, column: int) -> _Chunk:
        """A chunk that overhangs the terrain repeats the last row or column, which makes triangles of no area."""
        last_row, last_column = np.array(terrain.heights.shape) - 1
        steps = np.arange(self._cells + 1)
        z, x = np.meshgrid(np.minimum(row + steps, last_row), np.minimum(column + steps, last_column), indexing="ij")
        heights = terrain.heights[z, x].astype(np.float32)
        east, north = terrain.origin[0] + x * terrain.cell_size[0], terrain.origin[1] + z * terrain.cell_size[1]
        grid = np.dstack((east, heights, north, ground_normals(terrain, z, x))).reshape(-1, 6)

        errors = [_level_error(heights, 1 << level) for level in range(self._cells.bit_length())]
        rim = _border_vertices(self._cells)
        skirt = grid[rim]
        is_inner = ((z > 0) & (z < last_row) & (x > 0) & (x < last_column)).ravel()[rim]
        skirt[is_inner, 1] -= max(errors) + 0.1 * terrain.cell_size[0]
        first_vertex = self.vertices.add(np.vstack((grid, skirt)).astype(np.float32))
        return _Chunk(first_vertex, np.maximum.accumulate(errors).tolist())


def gpu_terrain(gpu: PassContext, frame: Frame, terrain: Terrain) -> GpuTerrain:
    return gpu.cache.of_object(terrain, terrain_images(terrain), lambda: GpuTerrain(gpu, frame, terrain))


def draw_terrain(gpu: PassContext, frame: Frame, terrain: Terrain, material: Material) -> None:
    mesh = gpu_terrain(gpu, frame, terrain)
    # Ground is matt, and fills the screen: unless a material asks for highlights, they are not worth their cost.
    usual = frame.environment.lighting
    lighting = material.lighting or ("lambert" if usual == "pbr" else usual)
    macros = frame.lit(lighting, small_triangles=max(terrain.cell_size) <= FINE_TRIANGLE) | mesh.material.defines
    variant = gpu.variant(material, macros, "vertex_lit_terrain.fx" if macros >= VERTEX_LIGHT else "standard.fx")
    variant.set_immutable(mesh.material.values)
    gpu.assign(frame, variant, material)
    _draw_chunks(gpu, variant, mesh, mesh.select(frame, terrain, frame.planes))


def draw_terrain_geometry(gpu: PassContext, frame: Frame, terrain: Terrain, planes: Floats, stock: str) -> None:
    """Draw with a stock shader that needs no material: for shadows or normals."""
    mesh, variant = gpu_terrain(gpu, frame, terrain), gpu.shaders.stock(stock, _TERRAIN)
    gpu.assign(frame, variant, DEFAULT_MATERIAL)
    _draw_chunks(gpu, variant, mesh, mesh.select(frame, terrain, planes))


def ground_normals(terrain: Terrain, z: NDArray[Any], x: NDArray[Any]) -> Floats:
    """The normals at these corners of the grid."""
    heights, (width, length) = terrain.heights, terrain.cell_size
    west, east = np.maximum(x - 1, 0), np.minimum(x + 1, heights.shape[1] - 1)
    south, north = np.maximum(z - 1, 0), np.minimum(z + 1, heights.shape[0] - 1)
    along_x = (heights[z, west].astype(np.float32) - heights[z, east]) / ((east - west) * width)
    along_z = (heights[south, x].astype(np.float32) - heights[north, x]) / ((north - south) * length)
    return unit(np.stack((along_x, np.ones_like(along_x), along_z), axis=-1))


def _draw_chunks(gpu: PassContext, variant: Variant, mesh: GpuTerrain, chunks: NDArray[np.int32]) -> None:
    if not len(chunks):
        return
    gpu.context.label = "terrain"
    for _ in variant.passes((mesh.layout, (mesh.vertices.buffer,), mesh.indices, Topology.TRIANGLE_LIST), gpu.states()):
        gpu.context.multi_draw_indexed(chunks)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _border_vertices(cells: int) -> NDArray[np.intp]:
    """The vertices around a chunk, clockwise from above. The skirt has one vertex below each."""
    grid = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)
    return np.concatenate((grid[:-1, 0], grid[-1, :-1], grid[:0:-1, -1], grid[0, :0:-1]))


def _level_indices(cells: int, step: int) -> NDArray[np.uint32]:
    count = (cells + 1) ** 2
    surface = grid_triangles(np.arange(count).reshape(cells + 1, -1)[::step, ::step])
    loop = np.arange(0, 4 * cells + 1, step) % (4 * cells)
    skirt = grid_triangles(np.stack((_border_vertices(cells)[loop], count + loop)))
    return np.concatenate((surface, skirt)).ravel()


def _level_error(heights: Floats, step: int) -> float:
    coarse = Terrain(heights[::step, ::step], (len(heights) - 1, len(heights) - 1))
    xz = np.indices(heights.shape, np.float32)[::-1].reshape(2, -1).T
    return float(np.abs(coarse.heights_at(xz) - heights.ravel()).max())
