"""A fountain of particles that are born, die and are drawn on the GPU. Python never learns how many there are."""

from pathlib import Path

import numpy as np
from PIL import Image

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Effect, Format, SwapChain, Texture1DDesc, Topology

CAPACITY, PARTICLE_BYTES = 16384, 24  # 128 are born in each frame, and live for at most 120
READ_WRITE = Bind.SHADER_RESOURCE | Bind.UNORDERED_ACCESS
FIRE = np.uint8([(255, 240, 200, 255), (255, 170, 50, 255), (230, 60, 20, 255), (40, 5, 20, 255)])

with Device(debug=False) as device:  # the debug layer would read the indirect arguments back, to check them
    context = device.context
    swap_chain = SwapChain(device, (256, 256))
    context.om_set_render_targets([swap_chain.back_buffer])
    context.ia_set_primitive_topology(Topology.TRIANGLE_STRIP)

    desc = BufferDesc(CAPACITY * PARTICLE_BYTES, READ_WRITE, structure_byte_stride=PARTICLE_BYTES, counter=True)
    previous, alive = device.create_buffer(desc), device.create_buffer(desc)
    # A draw of 4 vertices for each of 0 instances, and a dispatch of 0 x 1 x 1 groups. The GPU fills in the zeros.
    desc = BufferDesc(bind_flags=READ_WRITE | Bind.INDIRECT_ARGS, format=Format.R32_UINT)
    arguments = device.create_buffer(desc, np.uint32([4, 0, 0, 0, 0, 1, 1]))

    effect = Effect(device, shader.compile_effect(Path(__file__).with_suffix(".fx")))
    effect["arguments"] = effect["new_arguments"] = arguments
    effect["colors"] = device.create_texture1d(Texture1DDesc(len(FIRE)), FIRE)

    for frame in range(150):
        previous, alive = alive, previous  # `Update` consumes all of one, which leaves it empty for the next frame
        effect.update({"previous": previous, "next": alive, "alive": alive, "frame": frame})
        effect.apply("Update")
        context.dispatch_indirect(arguments, 16)
        effect.apply("Emit")
        context.dispatch(2)

        context.copy_structure_count(arguments, 4, alive)
        effect.apply("CountGroups")
        context.dispatch(1)

        context.clear_render_target_view(swap_chain.back_buffer, (0, 0, 0, 1))
        effect.apply("Draw")
        context.draw_instanced_indirect(arguments)

    Image.fromarray(swap_chain.read()).save("gpu_particles.png")
    count = context.read(arguments).view(np.uint32)[1]
    print(f"{count} particles are alive")
