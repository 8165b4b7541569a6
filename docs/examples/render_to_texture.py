"""A green cube is drawn with multisampling, resolved into a texture, and shown on the faces of another."""

from PIL import Image
from stage import begin_frame, bind_cube, lit_effect

from engine.d3d import Bind, Device, Texture2DDesc

with Device() as device:
    context = device.context
    bind_cube(device)
    effect = lit_effect(device)

    samples = device.create_texture2d(Texture2DDesc(128, 128, bind_flags=Bind.RENDER_TARGET, sample_count=4))
    context.clear_render_target_view(samples, (1, 1, 1, 1))
    context.om_set_render_targets([samples])
    effect.diffuse_color = (0.1, 0.9, 0.2)
    effect.apply()
    context.draw_indexed(36)

    picture = device.create_texture2d(Texture2DDesc(128, 128, mip_levels=0))
    context.resolve_subresource(picture, 0, samples)
    context.generate_mips(picture)

    swap_chain = begin_frame(device)
    effect.diffuse_color, effect.texture = (1, 1, 1), picture
    effect.apply()
    context.draw_indexed(36)

    Image.fromarray(swap_chain.read()).save("render_to_texture.png")
