"""Draws particles, trails and debug lines, whose vertices are made afresh on every frame."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

import numpy as np

from engine.d3d import Cull, Texture2D, Topology
from engine.render.arrays import Floats
from engine.render.draw_list import ParticleItem, TrailItem
from engine.render.gpu.objects import Owner, Stream, elements
from engine.render.gpu.shader_library import Defines, defines
from engine.render.gpu.textures import upload_pixels
from engine.render.passes.frame import Frame
from engine.render.passes.painter import Painter

_WIDTHS = {"POSITION": 3, "TEXCOORD": 2, "COLOR": 4, "GLOW": 1}
_POSITION, _UV, _COLOR, _ALPHA, _GLOW = slice(0, 3), slice(3, 5), slice(5, 9), 8, 9
_QUAD = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)])
_DISC_SIZE = 64
_UNLIT = defines(LIGHTING_UNLIT=True)


class StreakPass(Owner):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter.device)
        self._painter = painter
        self._stream = self.own(Stream(self.device, "particles, trails and lines"))
        self._layout = self.own(self.device.create_input_layout(elements(_WIDTHS), "particles, trails and lines"))

    def draw_particles(self, frame: Frame) -> None:
        """Those that share an image take one call, and are sorted among themselves. Trails go with the discs."""
        by_image: dict[Texture2D, list[ParticleItem]] = defaultdict(list)
        for swarm in frame.draw.swarms:
            image = swarm.image and self._painter.texture(swarm.image, srgb=frame.environment.srgb)
            by_image[image or self._disc].append(swarm)
        vertices = {texture: [_quads(frame, swarms)] for texture, swarms in by_image.items()}
        for trail in frame.draw.trails:
            vertices.setdefault(self._disc, []).append(_ribbon(frame, trail))

        for texture, pieces in vertices.items():
            self._painter.set_states(blend=True, write_depth=False, cull=Cull.NONE)
            self._draw(frame.air, texture, np.concatenate(pieces), Topology.TRIANGLE_LIST)

    def draw_lines(self, frame: Frame) -> None:
        for on_top in (False, True):
            if not (segments := [segment for segment in frame.draw.segments if segment.on_top == on_top]):
                continue
            starts, ends, colors = (np.concatenate(field) for field in list(zip(*segments, strict=True))[:3])
            vertices = _vertices((len(starts), 2))
            vertices[:, 0, _POSITION], vertices[:, 1, _POSITION] = starts, ends
            vertices[..., _COLOR] = frame.linear(colors)[:, None]
            self._painter.set_states(write_depth=False)
            if on_top:
                self.device.context.om_set_depth_stencil_state(self.device.states.depth_none)
            self._draw(frame.film | _UNLIT, self._disc, vertices.reshape(-1, vertices.shape[-1]), Topology.LINE_LIST)

    @cached_property
    def _disc(self) -> Texture2D:
        x, y = (np.indices((_DISC_SIZE, _DISC_SIZE)) + 0.5) * (2 / _DISC_SIZE) - 1
        inside = np.clip((0.97 - np.hypot(x, y)) / 0.75, 0, 1)
        pixels = np.full((_DISC_SIZE, _DISC_SIZE, 4), 255, np.uint8)
        pixels[..., 3] = np.rint(255 * inside * inside * (3 - 2 * inside))
        return self.own(upload_pixels(self.device, pixels, "soft disc", srgb=False))

    def _draw(self, macros: Defines, texture: Texture2D, vertices: Floats, topology: Topology) -> None:
        variant = self._painter.shaders.stock("streak.fx", macros)
        variant.offer({"Image": texture})
        self._painter.set_input(self._layout, [self._stream.write(vertices)], topology=topology)
        for _ in variant.passes():
            self.device.context.draw(len(vertices))


def _vertices(shape: tuple[int, ...]) -> Floats:
    """Until they are given other coordinates, they show the solid middle of the disc."""
    vertices = np.zeros((*shape, sum(_WIDTHS.values())), np.float32)
    vertices[..., _UV] = 0.5
    return vertices


def _quads(frame: Frame, swarms: list[ParticleItem]) -> Floats:
    positions, sizes, colors = (np.concatenate(field) for field in list(zip(*swarms, strict=True))[:3])
    glows = np.repeat([swarm.glow for swarm in swarms], [len(swarm.sizes) for swarm in swarms])
    order = np.argsort(-positions @ frame.forward, kind="stable")
    corners = ((_QUAD - 0.5) @ np.array((frame.right, -frame.up))).astype(np.float32)

    vertices = _vertices((len(order), len(_QUAD)))
    vertices[..., _POSITION] = positions[order, None] + corners * sizes[order, None, None]
    vertices[..., _UV] = _QUAD
    vertices[..., _COLOR] = frame.linear(colors[order])[:, None]
    vertices[..., _GLOW] = glows[order, None]
    return vertices.reshape(-1, vertices.shape[-1])


def _ribbon(frame: Frame, trail: TrailItem) -> Floats:
    count = len(trail.inner)
    edges = _vertices((count, 2))
    edges[:, 0, _POSITION], edges[:, 1, _POSITION] = trail.inner, trail.outer
    edges[:, 0, _UV] = 0.5, 1.0  # the disc's rim, where it is clear
    edges[..., _COLOR] = frame.linear(trail.color)
    edges[..., _ALPHA] *= np.linspace(0, 1, count)[:, None]
    edges[..., _GLOW] = trail.glow
    ribbon: Floats = edges[np.arange(count - 1)[:, None] + _QUAD[:, 0], _QUAD[:, 1]]
    return ribbon.reshape(-1, edges.shape[-1])
