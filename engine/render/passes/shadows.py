"""The sun's shadow maps: nested squares ahead of the camera, the nearest of them the sharpest."""

from __future__ import annotations

from pyglm import glm

from engine.d3d import Bind, Format, Texture2D, Texture2DDesc, Viewport
from engine.render.passes.culling import as_rows
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import MOVING_SHADOW, STILL_SHADOW
from engine.render.passes.instances import Sight
from engine.render.passes.models import ModelPass
from engine.render.passes.painter import Painter
from engine.render.passes.shadow_tiles import ShadowTiles, Square
from engine.render.passes.terrain import draw_terrain_shadow

_AHEAD = 0.8  # how far a cascade's centre lies before the camera, in radii
_DEPTH = 32  # how far the maps reach towards the sun and away from it, in radii of the widest


class ShadowPass:
    def __init__(self, painter: Painter, models: ModelPass) -> None:
        self._painter = painter
        self._models = models
        self._map: Texture2D | None = None
        self._tiles = ShadowTiles(painter.device, self._draw_still_models)

    def draw(self, frame: Frame) -> None:
        context, preset, size = self._painter.context, frame.preset, frame.preset.shadow_size
        shadow_map = self._fit_map(size * len(preset.cascades), size)
        radii = [part * frame.environment.shadow_distance / (1 + _AHEAD) for part in preset.cascades]
        sun_view = _sun_view(frame, radii[-1])
        squares = [
            Square.around(sun_view, frame.eye + frame.forward * radius * _AHEAD, radius, size) for radius in radii
        ]

        self._begin(frame, squares[0], shadow_map)
        for column, square in enumerate(squares):
            context.rs_set_viewports([Viewport(column * size, 0, size, size)])
            self._draw_moving_things(frame, square)

        context.rs_set_viewports([])
        constants = {
            "ViewProjection": frame.view_projection,
            "SunView": sun_view,
            "ShadowTexel": (1 / shadow_map.width, 1 / shadow_map.height),
        }
        for number, square in enumerate(squares):
            constants[f"Cascades[{number}]"] = (*square.centre, 1 / square.radius, square.texel)
        self._painter.shaders.set_frame(constants)

    def release(self) -> None:
        self._tiles.release()
        if self._map is not None:
            self._map.release()
            self._map = None

    def _begin(self, frame: Frame, first: Square, shadow_map: Texture2D) -> None:
        """Bind the map, with nothing in it but the still shadows."""
        context, instances = self._painter.context, self._models.instances
        version = instances.scenery_version, self._painter.shaders.edition
        is_copied = instances.has_still_shadows and self._tiles.copy(frame, first, version, shadow_map)
        context.om_set_render_targets([], shadow_map)
        if not is_copied:
            context.clear_depth_stencil_view(shadow_map, 1.0, None)
            if instances.has_still_shadows:
                self._draw_still_models(frame, first)

    def _draw_moving_things(self, frame: Frame, square: Square) -> None:
        """A shadow can enter the view through any plane that the light crosses inwards. The others still cull."""
        towards_sun = glm.vec4(frame.climate.sun_direction, 0)
        planes = as_rows(self._aim(square) + [plane for plane in frame.frustum if glm.dot(plane, towards_sun) >= 0])
        smallest = frame.preset.smallest_caster * frame.is_perspective
        self._models.draw_shadows(frame, Sight(planes, (0.0, square.texel), MOVING_SHADOW, smallest))
        if frame.preset.rich_terrain:
            for terrain, _ in frame.draw.terrains:
                draw_terrain_shadow(self._painter, frame, terrain, planes)

    def _draw_still_models(self, frame: Frame, square: Square) -> None:
        """The camera has no say in these, so they can be kept."""
        self._models.draw_shadows(frame, Sight(as_rows(self._aim(square)), (0.0, square.texel), STILL_SHADOW))

    def _aim(self, square: Square) -> list[glm.vec4]:
        """Let draws fill the viewport with a square, and return its four sides."""
        view_projection, sides = square.view()
        self._painter.shaders.set_frame({"ViewProjection": view_projection})
        return sides

    def _fit_map(self, width: int, height: int) -> Texture2D:
        if self._map is None or self._map.size != (width, height):
            self.release()
            bind = Bind.DEPTH_STENCIL | Bind.SHADER_RESOURCE
            desc = Texture2DDesc(width, height, Format.D32_FLOAT, bind, label="shadow map")
            self._map = self._painter.device.create_texture2d(desc)
            self._painter.shaders.share("ShadowMap", self._map)
        return self._map


def _sun_view(frame: Frame, radius: float) -> glm.mat4:
    """To the sun's space. It follows the camera only in long strides, since each one outdates the kept tiles."""
    sun = frame.climate.sun_direction
    forward = -sun if glm.length(sun) else glm.vec3(0, -1, 0)
    x, y, z = forward
    right = glm.normalize(glm.vec3(z, 0, -x) if abs(y) < 0.999 else glm.vec3(-y, x, 0))
    reach = _DEPTH * radius
    rows = glm.mat4()
    rows[0], rows[1] = glm.vec4(right, 0), glm.vec4(glm.cross(forward, right), 0)
    rows[2] = glm.vec4(forward / (2 * reach), 0.5 - round(glm.dot(forward, frame.eye) / reach) / 2)
    return glm.transpose(rows)
