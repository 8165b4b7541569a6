"""Cascaded shadow maps for the sun."""

from __future__ import annotations

from collections.abc import Container

from pyglm import glm

from engine.d3d import Bind, Format, Texture2D, Texture2DDesc, Viewport
from engine.render.passes.context import PassContext
from engine.render.passes.culling import as_rows
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import DYNAMIC_SHADOW, STATIC_SHADOW
from engine.render.passes.instances import CullParams
from engine.render.passes.models import ModelPass
from engine.render.passes.shadow_cache import Cascade, ShadowCache
from engine.render.passes.terrain import draw_terrain_geometry

_CENTRE_OFFSET = 0.8  # how far a cascade's centre lies before the camera, in radii
_EMPTY_CASCADE = 1e30  # the reciprocal radius of a cascade that holds no point
_DEPTH_RANGE = 32  # how far the maps reach towards the sun and away from it, in radii of the widest


class ShadowPass:
    def __init__(self, gpu: PassContext, models: ModelPass) -> None:
        self._gpu = gpu
        self._models = models
        self._map: Texture2D | None = None
        self._caches: dict[int, ShadowCache] = {}  # by view

    def draw(self, frame: Frame) -> None:
        if not frame.env_constants.has_shadows or not frame.draw.has_surfaces:
            return
        context, preset, size = self._gpu.context, frame.preset, frame.preset.shadow_size
        shadow_map = self._fit_map(size * len(preset.cascades), size)
        radii = [part * frame.environment.shadow_distance / (1 + _CENTRE_OFFSET) for part in preset.cascades]
        sun_view = _sun_view(frame, radii[-1])
        cascades = [
            Cascade.around(sun_view, frame.eye + frame.forward * radius * _CENTRE_OFFSET, radius, size)
            for radius in radii
        ]

        # A small view, such as a monitor's, has too few pixels to show what the finer cascades add.
        skipped = (
            0 if 2 * frame.camera.viewport.height >= frame.draw.size[1] and not frame.camera.target else len(radii) - 1
        )
        self._gpu.flips_winding = False
        context.rs_set_viewports([])
        self._begin(frame, cascades[0], shadow_map)
        for column, cascade in list(enumerate(cascades))[skipped:]:
            context.rs_set_viewports([Viewport(column * size, 0, size, size)])
            self._draw_dynamic_casters(frame, cascade)

        context.rs_set_viewports([])
        constants = {
            "ViewProjection": frame.view_projection,
            "SunView": sun_view,
            "ShadowTexel": (1 / shadow_map.width, 1 / shadow_map.height),
        }
        for number, cascade in enumerate(cascades):
            zoom = 1 / cascade.radius if number >= skipped else _EMPTY_CASCADE
            constants[f"Cascades[{number}]"] = (*cascade.centre, zoom, cascade.texel)
        self._gpu.shaders.set_constants("_View", constants)
        self._gpu.flips_winding = frame.is_mirrored

    def retain(self, slots: Container[int]) -> None:
        """Free the caches of all other views."""
        for slot in [slot for slot in self._caches if slot not in slots]:
            self._caches.pop(slot).release()

    def release(self) -> None:
        self.retain(())
        if self._map is not None:
            self._map.release()
            self._map = None

    def _begin(self, frame: Frame, first: Cascade, shadow_map: Texture2D) -> None:
        """Bind the shadow map, initialised with the static shadows."""
        context, instances = self._gpu.context, self._models.instances
        version = instances.scenery_version, self._gpu.shaders.version, frame.caster_layers
        if frame.slot not in self._caches:
            self._caches[frame.slot] = ShadowCache(self._gpu.device, self._draw_static_casters)
        is_copied = instances.has_static_shadows and self._caches[frame.slot].copy(frame, first, version, shadow_map)
        context.om_set_render_targets([], shadow_map)
        if not is_copied:
            context.clear_depth_stencil_view(shadow_map, 1.0, None)
            if instances.has_static_shadows:
                self._draw_static_casters(frame, first)

    def _draw_dynamic_casters(self, frame: Frame, cascade: Cascade) -> None:
        """Cull by the cascade, and by those planes of the view frustum through which no shadow can enter."""
        towards_sun = glm.vec4(frame.env_constants.sun_direction, 0)
        planes = as_rows(
            self._set_cascade(cascade) + [plane for plane in frame.frustum if glm.dot(plane, towards_sun) >= 0]
        )
        smallest = frame.preset.smallest_caster * frame.is_perspective
        self._models.draw_shadows(frame, CullParams(planes, (0.0, cascade.texel), DYNAMIC_SHADOW, smallest))
        if frame.preset.detailed_terrain:
            for terrain, material in frame.draw.terrains:
                if frame.caster_layers >> material.layer & 1:
                    draw_terrain_geometry(self._gpu, frame, terrain, planes, "shadow.fx")

    def _draw_static_casters(self, frame: Frame, cascade: Cascade) -> None:
        """These do not depend on the camera, so they can be cached."""
        self._models.draw_shadows(
            frame, CullParams(as_rows(self._set_cascade(cascade)), (0.0, cascade.texel), STATIC_SHADOW)
        )

    def _set_cascade(self, cascade: Cascade) -> list[glm.vec4]:
        """Set the cascade's matrix, and return its four side planes."""
        view_projection, sides = cascade.view()
        self._gpu.shaders.set_constants("_View", {"ViewProjection": view_projection})
        return sides

    def _fit_map(self, width: int, height: int) -> Texture2D:
        if self._map is None or self._map.size != (width, height):
            self.release()
            bind = Bind.DEPTH_STENCIL | Bind.SHADER_RESOURCE
            desc = Texture2DDesc(width, height, Format.D32_FLOAT, bind, label="shadow map")
            self._map = self._gpu.device.create_texture2d(desc)
            self._gpu.shaders.share("ShadowMap", self._map)
        return self._map


def _sun_view(frame: Frame, radius: float) -> glm.mat4:
    """World to light space. Its depth range follows the camera in large steps, since each invalidates the cache."""
    sun = frame.env_constants.sun_direction
    forward = -sun if glm.length(sun) else glm.vec3(0, -1, 0)
    x, y, z = forward
    right = glm.normalize(glm.vec3(z, 0, -x) if abs(y) < 0.999 else glm.vec3(-y, x, 0))
    reach = _DEPTH_RANGE * radius
    rows = glm.mat4()
    rows[0], rows[1] = glm.vec4(right, 0), glm.vec4(glm.cross(forward, right), 0)
    rows[2] = glm.vec4(forward / (2 * reach), 0.5 - round(glm.dot(forward, frame.eye) / reach) / 2)
    return glm.transpose(rows)
