"""Procedural grass, in square patches around the camera. Generation is deterministic, so patches can be evicted."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from pyglm import glm

from engine.base.arrays import Floats
from engine.base.color import rgba
from engine.d3d import Bind, Cull, Topology
from engine.render.arrays import sample_grid
from engine.render.gpu.heap import BufferHeap
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.vertices import elements
from engine.render.landscape import Grass
from engine.render.passes.context import PassContext
from engine.render.passes.culling import Boxes
from engine.render.passes.frame import Frame
from engine.render.passes.terrain import gpu_terrain, ground_normals
from engine.render.passes.terrain_material import TerrainMaterial, terrain_images

_PATCH = 12.0  # metres
_BLADES = 4  # in a tuft
_FLOWERING = 0.05  # the part of all tufts
_MAX_PATCHES = 256
_WIDTHS = {"POSITION": 4, "OFFSET": 3, "NORMAL": 3, "COLOR": 3}


class _Patch(NamedTuple):
    first_vertex: int
    ranks: Sequence[float]
    """Each triangle's rank, in ascending order, so that a far patch draws only a prefix."""


class _Tufts(NamedTuple):
    roots: Floats  # [n, 4], with the rank
    normals: Floats
    colors: Floats
    heights: Floats


class GpuGrass(ResourceOwner):
    def __init__(self, gpu: PassContext, grass: Grass) -> None:
        super().__init__(gpu.device)
        self.layout = self.own(self.device.create_input_layout(elements(_WIDTHS), "grass"))
        self.vertices = self.own(
            BufferHeap(self.device, Bind.VERTEX_BUFFER, 4 * sum(_WIDTHS.values()), "grass vertices")
        )
        self._patches: dict[tuple[int, int], _Patch] = {}
        self._low, self._high = float(grass.terrain.heights.min()), float(grass.terrain.heights.max()) + grass.height
        self._list_patches(grass, [range(0), range(0)])

    def select(self, frame: Frame, grass: Grass, ground: TerrainMaterial) -> list[tuple[int, int]]:
        """Return how many vertices to draw of each patch in view, and its first one. The nearest come first."""
        terrain, reach = grass.terrain, frame.preset.grass_distance
        window = [
            range(max(int((eye - reach) // _PATCH), 0), min(int((eye + reach) // _PATCH) + 1, math.ceil(size / _PATCH)))
            for eye, size in zip(frame.eye.xz - glm.vec2(*terrain.origin), terrain.size, strict=True)
        ]
        if window != self._window:
            self._list_patches(grass, window)

        draws = []
        for distance, index in self._boxes.inside(frame.planes, frame.eye):
            if (kept := 1.25 * min(2 - 2 * distance / reach, 1)) > 0:  # as grass.fx has it
                patch = self._patch(frame, grass, ground, self._places[index])
                if count := bisect_left(patch.ranks, kept):
                    draws.append((3 * count, patch.first_vertex))
        return draws

    def _list_patches(self, grass: Grass, window: list[range]) -> None:
        """List the patches in these ranges along x and z, and their bounds."""
        self._window, self._places = window, list(product(window[0], window[1]))
        corners = np.array(self._places).reshape(-1, 2) * _PATCH + grass.terrain.origin
        lows = np.insert(corners - grass.height, 1, self._low, axis=1)
        self._boxes = Boxes(lows, np.insert(corners + _PATCH + grass.height, 1, self._high, axis=1))

    def _patch(self, frame: Frame, grass: Grass, ground: TerrainMaterial, place: tuple[int, int]) -> _Patch:
        if (patch := self._patches.pop(place, None)) is None:
            if len(self._patches) >= _MAX_PATCHES:
                self._drop_oldest()
            random = np.random.default_rng(place)
            tufts = _scatter_tufts(frame, grass, ground, place, random)
            triangles = np.concatenate((_blades(frame, grass, tufts, random), _flowers(frame, grass, tufts, random)))
            triangles = triangles[np.argsort(triangles[:, 0, 3], kind="stable")]
            patch = _Patch(self.vertices.add(triangles) if len(triangles) else 0, triangles[:, 0, 3].copy().data)
        self._patches[place] = patch
        return patch

    def _drop_oldest(self) -> None:
        oldest = self._patches.pop(next(iter(self._patches)))
        if len(oldest.ranks):
            self.vertices.remove(oldest.first_vertex)


def draw_grass(gpu: PassContext, frame: Frame, grass: Grass) -> None:
    ground = gpu_terrain(gpu, frame, grass.terrain).material
    mesh = gpu.cache.of_object(grass, terrain_images(grass.terrain), lambda: GpuGrass(gpu, grass))
    if not (patches := mesh.select(frame, grass, ground)):
        return
    variant = gpu.shaders.stock("grass.fx", frame.lit("lambert"))
    variant.set_declared({"GrassDistance": frame.preset.grass_distance})
    gpu.context.label = "grass"
    for _ in variant.passes(
        (mesh.layout, (mesh.vertices.buffer,), None, Topology.TRIANGLE_LIST), gpu.states(cull=Cull.NONE)
    ):
        for patch in patches:
            gpu.context.draw(*patch)


def _scatter_tufts(
    frame: Frame, grass: Grass, ground: TerrainMaterial, place: tuple[int, int], random: np.random.Generator
) -> _Tufts:
    terrain = grass.terrain
    randoms = random.random((int(_PATCH**2 * frame.preset.grass_density), 5), np.float32)
    xz = ((randoms[:, :2] + place) * _PATCH + terrain.origin).astype(np.float32)
    uv = (xz - terrain.origin) / terrain.size
    colors, density = ground.at(terrain, xz)
    if grass.density is not None:
        density = sample_grid(grass.density[..., None], uv)[:, 0]
    # Grass grows in clumps, and is tallest in their middle.
    x, z = xz.T
    clumping = 0.6 + 0.4 * np.sin(x * 0.5 + 2 * np.sin(z * 0.31)) * np.sin(z * 0.43 + 2 * np.sin(x * 0.27))
    grows = (randoms[:, 2] < density * (0.3 + clumping)) & (uv < 1).all(axis=1)

    xz, randoms, growth = xz[grows], randoms[grows], (density * clumping)[grows]
    columns, rows = np.rint(uv[grows] * (np.array(terrain.heights.shape[::-1]) - 1)).astype(np.intp).T
    roots = np.column_stack((xz[:, 0], terrain.heights_at(xz), xz[:, 1], randoms[:, 3]))
    heights = grass.height * (0.35 + 0.5 * growth + 0.3 * randoms[:, 4])
    return _Tufts(roots, ground_normals(terrain, rows, columns), colors[grows], heights)


def _blades(frame: Frame, grass: Grass, tufts: _Tufts, random: np.random.Generator) -> Floats:
    """Each tuft is a ring of triangles that lean outwards."""
    count = len(tufts.roots)
    randoms = random.random((4, count, _BLADES, 1), np.float32)
    turn = (np.arange(_BLADES)[:, None] + randoms[0]) * (2 * np.pi / _BLADES)
    outward, sideways = _horizontal(turn), _horizontal(turn + 1 + randoms[1])
    height = tufts.heights[:, None, None] * (0.6 + 0.4 * randoms[2])
    foot = outward * 0.15 * grass.height - (0, 0.02, 0)
    half_width = sideways * 0.1 * grass.height
    tip = foot + (outward * (0.15 + 0.45 * randoms[3]) + (0, 1, 0)) * height
    offsets = np.stack((foot - half_width, foot + half_width, tip), axis=2)

    ground = np.broadcast_to(tufts.colors[:, None], tip.shape)
    lit = ground + (frame.linear(grass.tip_color)[:3] - ground) * (0.35 + 0.65 * randoms[2])
    return _triangles(tufts, slice(None), offsets, np.stack((ground * 0.75, ground * 0.75, lit), axis=2))


def _flowers(frame: Frame, grass: Grass, tufts: _Tufts, random: np.random.Generator) -> Floats:
    """A blossom is two triangles that make a star, tilted so that it shows from the side too."""
    chosen = slice(int(len(tufts.roots) * _FLOWERING) if grass.flowers else 0)
    heights = tufts.heights[chosen, None, None, None]
    palette = frame.linear([rgba(color)[:3] for color in grass.flowers] or [(1, 1, 1)])
    turn = random.random(heights.shape) * 2 * np.pi + np.array([[0, 2, 4], [1, 3, 5]])[..., None] * (np.pi / 3)
    offsets = _horizontal(turn) * 0.13 * grass.height
    offsets[..., 1:2] = heights * 0.8 + offsets[..., ::2].sum(axis=-1, keepdims=True) * random.uniform(
        -0.6, 0.6, heights.shape
    )
    colors = palette[random.integers(len(palette), size=len(heights))]
    return _triangles(tufts, chosen, offsets, np.broadcast_to(colors[:, None, None], offsets.shape))


def _horizontal(turn: Floats) -> Floats:
    """Take [..., 1] angles, and return horizontal unit vectors."""
    return np.concatenate((np.cos(turn), np.zeros_like(turn), np.sin(turn)), axis=-1)


def _triangles(tufts: _Tufts, chosen: slice, offsets: Floats, colors: Floats) -> Floats:
    """Take [tufts, triangles, 3, 3] offsets and colours, and return [triangles, 3, floats of a vertex]."""
    vertices = np.empty((*offsets.shape[:3], sum(_WIDTHS.values())), np.float32)
    vertices[..., 0:4] = tufts.roots[chosen, None, None]
    vertices[..., 4:7] = offsets
    vertices[..., 7:10] = tufts.normals[chosen, None, None]
    vertices[..., 10:13] = colors
    return vertices.reshape(-1, *vertices.shape[2:])
