"""Draws particles, trails and debug lines, whose vertices are made afresh on every frame."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats
from engine.d3d import Cull, Texture2D, Topology
from engine.d3d.state_block import States
from engine.render.draw_effects import ParticleItem, TrailItem
from engine.render.gpu.macros import Defines, defines
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import upload_pixels
from engine.render.gpu.vertices import DynamicBuffer, elements
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame
from engine.render.passes.particle_kernels import (
    COLOR,
    CORNERS,
    POSITION,
    UV,
    VERTEX,
    WIDTHS,
    build_billboards,
    build_ribbon,
)

_QUAD = len(CORNERS) * VERTEX
_DISC_SIZE = 64
_UNLIT = defines(LIGHTING_UNLIT=True)


class ParticlePass(ResourceOwner):
    def __init__(self, gpu: PassContext) -> None:
        super().__init__(gpu.device)
        self._gpu = gpu
        self._stream = self.own(DynamicBuffer(self.device, "particles, trails and lines"))
        self._layout = self.own(self.device.create_input_layout(elements(WIDTHS), "particles, trails and lines"))

    def draw_particles(self, frame: Frame) -> None:
        """Those that share an image take one call, and are sorted among themselves. Trails go with the discs."""
        by_image: dict[Texture2D, list[ParticleItem]] = defaultdict(list)
        for batch in frame.draw.particle_batches:
            image = batch.image and self._gpu.texture(batch.image, srgb=frame.is_srgb, cutoff=0)
            by_image[image or self._disc].append(batch)
        vertices = {texture: [_quads(frame, particle_batches)] for texture, particle_batches in by_image.items()}
        for trail in frame.draw.trails:
            vertices.setdefault(self._disc, []).append(_ribbon(frame, trail))

        self.device.context.label = "particles and trails"
        states = self._gpu.states(blend=True, write_depth=False, cull=Cull.NONE)
        for texture, pieces in vertices.items():
            quads = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
            self._draw(
                frame.env_constants.fog_defines, texture, quads.reshape(-1, VERTEX), Topology.TRIANGLE_LIST, states
            )

    def draw_lines(self, frame: Frame) -> None:
        for on_top in (False, True):
            if not (lines := [line for line in frame.draw.lines if line.on_top == on_top]):
                continue
            starts, ends, colors = (np.concatenate(field) for field in list(zip(*lines, strict=True))[:3])
            vertices = np.zeros((len(starts), 2, VERTEX), np.float32)
            vertices[:, 0, POSITION], vertices[:, 1, POSITION] = starts, ends
            vertices[..., UV] = 0.5  # the solid middle of the disc
            vertices[..., COLOR][..., :3] = frame.linear(colors)[:, None]
            self.device.context.label = "lines"
            blend, depth, rasterizer = self._gpu.states(write_depth=False)
            self._draw(
                frame.env_constants.output_defines | _UNLIT,
                self._disc,
                vertices.reshape(-1, VERTEX),
                Topology.LINE_LIST,
                (blend, self.device.states.depth_none if on_top else depth, rasterizer),
            )

    @cached_property
    def _disc(self) -> Texture2D:
        x, y = (np.indices((_DISC_SIZE, _DISC_SIZE)) + 0.5) * (2 / _DISC_SIZE) - 1
        inside = np.clip((0.97 - np.hypot(x, y)) / 0.75, 0, 1)
        pixels = np.full((_DISC_SIZE, _DISC_SIZE, 4), 255, np.uint8)
        pixels[..., 3] = np.rint(255 * inside * inside * (3 - 2 * inside))
        return self.own(upload_pixels(self.device, pixels, "soft disc", srgb=False))

    def _draw(self, macros: Defines, texture: Texture2D, vertices: Floats, topology: Topology, states: States) -> None:
        variant = self._gpu.shaders.stock("particles.fx", macros)
        variant.set_declared({"Image": texture})
        for _ in variant.passes((self._layout, (self._stream.write(vertices),), None, topology), states):
            self.device.context.draw(len(vertices))


def _quads(frame: Frame, particle_batches: list[ParticleItem]) -> Floats:
    count = sum([len(batch.positions) for batch in particle_batches])
    quads, sort_keys, first = np.empty((count, _QUAD), np.float32), np.empty(count, np.float32), 0
    for positions, sizes, colors, glow, _ in particle_batches:
        first = build_billboards(quads, sort_keys, first, positions, sizes, colors, glow, frame.axes, frame.is_srgb)
    return quads.take(sort_keys.argsort(kind="stable"), axis=0)


def _ribbon(frame: Frame, trail: TrailItem) -> Floats:
    quads = np.empty((len(trail.inner) - 1, _QUAD), np.float32)
    build_ribbon(quads, *trail, frame.is_srgb)
    return quads
