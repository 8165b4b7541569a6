"""The sun's shadow maps: nested squares ahead of the camera, the nearest of them the sharpest."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from engine.d3d import Bind, Format, Texture2D, Texture2DDesc, Viewport
from engine.render.arrays import Floats, unit
from engine.render.passes.culling import frustum_planes
from engine.render.passes.frame import Frame
from engine.render.passes.painter import Painter

_AHEAD = 0.8  # how far a cascade's centre lies before the camera, in radii
_DEPTH = 4.0  # how far the maps reach towards the sun and away from it, in radii of the widest


class ShadowPass:
    def __init__(self, painter: Painter) -> None:
        self._painter = painter
        self._map: Texture2D | None = None

    def cascades(self, frame: Frame) -> Iterator[Floats]:
        """Make each cascade the target in turn, and yield the planes around all that casts a visible shadow in it."""
        context, shaders, size = self._painter.context, self._painter.shaders, frame.preset.shadow_size
        shadow_map = self._fit_map(size * len(frame.preset.cascades), size)
        context.om_set_render_targets([], shadow_map)
        context.clear_depth_stencil_view(shadow_map, 1.0, None)

        radii = np.array(frame.preset.cascades) * frame.environment.shadow_distance / (1 + _AHEAD)
        sun_view = _sun_view(frame, radii[-1])
        # A shadow can enter the view through any plane that the light crosses inwards. The others still cull.
        view_planes = frame.planes[frame.planes[:, :3] @ frame.sun_direction >= 0]
        cascades = []
        for column, radius in enumerate(radii.tolist()):
            # Moving by whole texels keeps the edges of shadows from crawling.
            texel = 2 * radius / size
            x, y = np.rint(sun_view[:2, :3] @ (frame.eye + frame.forward * radius * _AHEAD) / texel) * texel
            cascades.append((x, y, 1 / radius, texel))
            projection = np.diag(np.array((1 / radius, 1 / radius, 1, 1), np.float32))
            projection[:2, 3] = -x / radius, -y / radius
            view_projection = projection @ sun_view
            shaders.set_frame({"ViewProjection": view_projection})
            context.rs_set_viewports([Viewport(column * size, 0, size, size)])
            yield np.vstack((frustum_planes(view_projection), view_planes))

        context.rs_set_viewports([])
        shaders.set_frame(
            {
                "ViewProjection": frame.view_projection,
                "SunView": sun_view,
                "Cascades": cascades,
                "ShadowTexel": (1 / shadow_map.width, 1 / shadow_map.height),
            }
        )

    def release(self) -> None:
        if self._map is not None:
            self._map.release()
            self._map = None

    def _fit_map(self, width: int, height: int) -> Texture2D:
        if self._map is None or self._map.size != (width, height):
            self.release()
            bind = Bind.DEPTH_STENCIL | Bind.SHADER_RESOURCE
            desc = Texture2DDesc(width, height, Format.D32_FLOAT, bind, label="shadow map")
            self._map = self._painter.device.create_texture2d(desc)
            self._painter.shaders.share("ShadowMap", self._map)
        return self._map


def _sun_view(frame: Frame, radius: float) -> Floats:
    forward = -frame.sun_direction if frame.sun_direction.any() else np.array((0, -1, 0), np.float32)
    x, y, z = forward.tolist()
    right = unit((z, 0, -x) if abs(y) < 0.999 else (-y, x, 0))
    up = np.array((y * right[2] - z * right[1], z * right[0] - x * right[2], x * right[1] - y * right[0]))
    view = np.eye(4, dtype=np.float32)
    view[:3, :3] = right, up, forward / (2 * _DEPTH * radius)
    view[2, 3] = 0.5 - view[2, :3] @ frame.eye
    return view
