"""A polished floor. The stencil keeps the cube's reflection inside it."""

from PIL import Image
from pyglm import glm
from stage import begin_frame, bind_cube, lit_effect

from engine.d3d import Comparison, DepthStencilDesc, DepthStencilOpDesc, Device, StencilOp

CUBE = glm.translate((0, 0.7, 0)) * glm.scale(glm.vec3(0.6))
FLOOR = glm.scale((1.5, 0.001, 1.5))
MIRROR = glm.scale((1, -1, 1))

MARK = DepthStencilDesc(
    depth_write=False, stencil_enable=True, front_face=DepthStencilOpDesc(stencil_pass_op=StencilOp.REPLACE)
)
WHERE_MARKED = DepthStencilDesc(stencil_enable=True, back_face=DepthStencilOpDesc(stencil_func=Comparison.EQUAL))

with Device() as device:
    context, states = device.context, device.states
    swap_chain = begin_frame(device)
    bind_cube(device)
    effect = lit_effect(device)

    def draw(world, color, alpha=1.0):
        effect.world, effect.diffuse_color, effect.alpha = world, color, alpha
        effect.apply()
        context.draw_indexed(36)

    draw(CUBE, (1, 0.2, 0.1))

    context.om_set_depth_stencil_state(states.get(MARK), stencil_ref=1)
    draw(FLOOR, (0.3, 0.6, 0.6))

    context.om_set_depth_stencil_state(states.get(WHERE_MARKED), stencil_ref=1)
    context.rs_set_state(states.cull_clockwise)  # a mirror turns fronts into backs
    context.om_set_blend_state(states.non_premultiplied)
    draw(MIRROR * CUBE, (1, 0.2, 0.1), alpha=0.6)

    Image.fromarray(swap_chain.read()).save("stencil_mirror.png")
