"""The sky pass, drawn at the far plane."""

from pyglm import glm

from engine.d3d import Cull
from engine.render.gpu.macros import defines
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame

_ORTHOGRAPHIC_ZOOM = 2.0  # an orthographic view would see one point of the sky, so it gets this focal length


def draw_sky(gpu: PassContext, frame: Frame) -> None:
    projection = frame.projection
    zoom = projection[1, 1] if frame.is_perspective else _ORTHOGRAPHIC_ZOOM
    right = frame.right * projection[1, 1] / projection[0, 0] / zoom
    up = frame.up / zoom
    to_direction = glm.mat4(0)
    for column, way in ((0, 2 * right), (1, -2 * up), (3, frame.forward - right + up)):
        to_direction[column] = glm.vec4(way, 0)

    macros = frame.env_constants.output_defines
    if (image := frame.environment.sky_image) is not None:
        macros |= defines(SKY_IMAGE=True, SKY_CUBE=image.key.value.is_cube)
    variant = gpu.shaders.stock("sky.fx", macros)
    variant.set_declared({"ScreenToDirection": to_direction})
    gpu.context.label = "sky"
    gpu.draw_full_screen(variant, states=gpu.states(write_depth=False, cull=Cull.NONE))
