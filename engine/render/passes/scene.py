"""The geometry passes of a view: opaque, normals and translucent."""

from __future__ import annotations

from collections.abc import Iterator

from engine.base.color import rgba
from engine.d3d import Context, Texture2D, Viewport
from engine.render.gpu.ownership import ResourceOwner
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame
from engine.render.passes.grass import draw_grass
from engine.render.passes.models import ModelPass, Queues
from engine.render.passes.particles import ParticlePass
from engine.render.passes.sky import draw_sky
from engine.render.passes.terrain import draw_terrain, draw_terrain_geometry
from engine.render.passes.water import draw_water

_OVERLAY_DEPTH = 1 / 512  # overlays are squeezed into this front part of the depth range, so nothing hides them


class ScenePass(ResourceOwner):
    _queues: Queues

    def __init__(self, gpu: PassContext, models: ModelPass) -> None:
        super().__init__(gpu.device)
        self._gpu = gpu
        self._models = models
        self._particles = self.own(ParticlePass(gpu))

    def cull(self, frame: Frame) -> frozenset[str]:
        """Begin a view. Return the screen textures that its materials read."""
        self._queues = self._models.cull(frame)
        reads = self._queues.screen_reads
        for overlay in frame.overlays:
            reads |= self._models.cull(overlay, is_overlay=True).screen_reads
        return reads

    def draw_opaque(self, frame: Frame, color: Texture2D, depth: Texture2D) -> None:
        context = self._bind(color, depth)
        context.clear_render_target_view(color, _background(frame))
        context.clear_depth_stencil_view(depth)
        for overlay in self._overlays(frame):
            self._draw_opaque(overlay, self._models.cull(overlay, is_overlay=True))
        self._draw_opaque(frame, self._queues)

    def draw_normals(self, frame: Frame, depth: Texture2D, normals: Texture2D) -> None:
        """Derive normals from the depth, then draw the true ones wherever stock geometry matches that depth."""
        gpu = self._gpu
        variant = gpu.shaders.stock("copy.fx")
        variant.set_declared({"_Depth": depth})
        gpu.begin_full_screen("normals", normals)
        gpu.draw_full_screen(variant, "NormalsFromDepth")
        gpu.screen_textures["_Depth"] = depth
        self._models.draw_normals(frame, self._queues)
        for terrain, material in frame.draw.terrains:
            if frame.layers >> material.layer & 1:
                draw_terrain_geometry(gpu, frame, terrain, frame.planes, "normals.fx")
        gpu.screen_textures["_Depth"] = None

    def draw_translucent(self, frame: Frame, color: Texture2D, depth: Texture2D, inputs: dict[str, Texture2D]) -> None:
        """`inputs` holds the screen textures that materials read."""
        gpu = self._gpu
        self._bind(color, depth)
        gpu.screen_textures |= inputs
        self._models.draw_translucent(frame, self._queues, self._queues.decals)
        for water in frame.draw.waters if frame.layers & 1 else ():
            draw_water(gpu, frame, water)
        self._models.draw_translucent(frame, self._queues, self._queues.translucent)
        if frame.layers & 1 and (frame.draw.particle_batches or frame.draw.trails):
            self._particles.draw_particles(frame)
        if frame.layers & 1 and frame.draw.lines:
            self._particles.draw_lines(frame)
        for overlay in self._overlays(frame):
            queues = self._models.cull(overlay, is_overlay=True)
            self._models.draw_translucent(overlay, queues, queues.translucent)
        gpu.screen_textures |= dict.fromkeys(inputs)

    def _draw_opaque(self, frame: Frame, queues: Queues) -> None:
        """Draw the main occluders first, for early depth rejection."""
        gpu, draw = self._gpu, frame.draw
        self._models.draw_opaque(frame, queues, queues.near)
        if queues.silhouetted:  # before the grass, which would count as hiding their feet
            self._models.draw_silhouetted(frame, queues)
        for grass in draw.grasses if frame.layers & 1 else ():
            draw_grass(gpu, frame, grass)
        for terrain, material in draw.terrains:
            if frame.layers >> material.layer & 1:
                draw_terrain(gpu, frame, terrain, material)
        gpu.flush_if_software()
        self._models.draw_opaque(frame, queues, queues.far)
        if frame.environment.sky and frame.layers & 1:
            draw_sky(gpu, frame)

    def _bind(self, color: Texture2D, depth: Texture2D) -> Context:
        context = self._gpu.context
        context.om_set_render_targets([color], depth)
        context.rs_set_viewports([])
        return context

    def _overlays(self, frame: Frame) -> Iterator[Frame]:
        """Make each overlay the current view in turn, and then `frame` again."""
        if not frame.overlays:
            return
        gpu, base = self._gpu, frame.camera.viewport
        scale = frame.size[1] / base.height
        for overlay in frame.overlays:
            x, y, width, height = overlay.camera.viewport
            area = (round(part * scale) for part in (x - base.x, y - base.y, width, height))
            gpu.context.rs_set_viewports([Viewport(*area)._replace(max_depth=_OVERLAY_DEPTH)])
            gpu.set_view(overlay)
            yield overlay
        gpu.context.rs_set_viewports([])
        gpu.set_view(frame)


def _background(frame: Frame) -> tuple[float, ...]:
    if frame.camera.target and not frame.layers & 1:
        return 0, 0, 0, 0
    if frame.env_constants.is_hdr:  # where an alpha of 0 means that it is not to be tone-mapped
        return *frame.env_constants.linear_rgb(frame.environment.background), 0.0
    return *rgba(frame.environment.background)[:3], 1.0
