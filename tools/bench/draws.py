"""The cost of many small draws, each with a changed constant: `python -m tools.bench.draws`.

Bare moderngl and the device take turns with the same GLSL, and each keeps its best time on this thread. Set
GALLIUM_NOOP=1 to turn Mesa's drawing off, which leaves what a player with a GPU pays.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from pyglm import glm

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Effect, Format, InputElement, SwapChain, Usage
from engine.d3d.gl.context import GlContext
from engine.d3d.gl.programs import Translator
from engine.shader.effect import CompiledEffect

SIZE = (256, 256)
MATRIX_BYTES = 64
VERTICES = np.array([(0, 0, 0.5), (0, 0.02, 0.5), (0.02, 0, 0.5)], np.float32)
INDICES = np.arange(3, dtype=np.uint32)
SOURCE = """
float4x4 world;
float4 place(float3 position : POSITION) : SV_Position { return mul(world, float4(position, 1)); }
float4 paint() : SV_Target { return 1; }
technique Main { pass { VertexShader = compile vs_3_0 place(); PixelShader = compile ps_3_0 paint(); } }
"""


class Contender(NamedTuple):
    frame: Callable[[list[glm.mat4]], None]
    """Draws once with each matrix, and waits for the driver."""
    picture: Callable[[], bytes]


def bare(compiled: CompiledEffect) -> Contender:
    gl = GlContext(None)  # a standalone context that can share the thread with the devices
    context: Any = gl.ctx
    glsl = Translator(330, clip_control=False)(compiled.techniques[0].passes[0].shaders)
    program = context.program(glsl["vs"].source, glsl["ps"].source)
    array = context.vertex_array(program, [(context.buffer(VERTICES), "3f", 0)], context.buffer(INDICES))
    constants, target = context.buffer(reserve=MATRIX_BYTES, dynamic=True), context.simple_framebuffer(SIZE)
    constants.bind_to_uniform_block(0)
    target.use()
    target.clear()

    def frame(worlds: list[glm.mat4]) -> None:
        gl.make_current()
        for world in worlds:
            constants.write(world.to_bytes())
            array.render()
        context.finish()

    return Contender(frame, lambda: bytes(target.read(components=4)))


def ours(compiled: CompiledEffect, by_name: bool, debug: bool = False) -> Contender:
    device = Device("gl", debug=debug)
    context, effect, chain = device.context, Effect(device, compiled), SwapChain(device, SIZE)
    only_pass = next(iter(effect.techniques.values())).passes[0]
    constants = device.create_buffer(BufferDesc(MATRIX_BYTES, Bind.CONSTANT_BUFFER, Usage.DYNAMIC))
    context.ia_set_input_layout(device.create_input_layout([InputElement("POSITION", Format.R32G32B32_FLOAT)]))
    context.ia_set_vertex_buffers(0, [device.create_vertex_buffer(VERTICES)])
    context.ia_set_index_buffer(device.create_index_buffer(INDICES))
    context.om_set_render_targets([chain.back_buffer])
    only_pass.apply()
    context.vs_set_constant_buffers(0, [constants])

    def through_context(worlds: list[glm.mat4]) -> None:
        for world in worlds:
            context.update_subresource(constants, world.to_bytes())
            context.draw_indexed(3)
        context.finish()

    def through_effect(worlds: list[glm.mat4]) -> None:
        for world in worlds:
            effect["world"] = world
            only_pass.apply()
            context.draw_indexed(3)
        context.finish()

    return Contender(through_effect if by_name else through_context, lambda: chain.read().tobytes())


def check_pictures(pictures: dict[str, bytes]) -> None:
    if not any(pictures["moderngl"]):
        raise click.ClickException("moderngl drew nothing")
    for name, picture in pictures.items():
        if picture != pictures["moderngl"]:
            raise click.ClickException(f"{name} did not draw what moderngl did")


@click.command()
@click.option("--draws", type=click.IntRange(min=1), default=2000, show_default=True)
@click.option("--rounds", type=click.IntRange(min=1), default=40, show_default=True)
def main(draws: int, rounds: int) -> None:
    """Print each contender's milliseconds for a frame as JSON."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "draws.fx")
        path.write_text(SOURCE)
        compiled = shader.compile_effect(path)
    contenders = {
        "moderngl": bare(compiled),
        "context": ours(compiled, by_name=False),
        "effect": ours(compiled, by_name=True),
        "effect_with_debug": ours(compiled, by_name=True, debug=True),
    }
    worlds = [glm.translate(glm.vec3(x, y, 0)) for x, y in np.random.default_rng(1).uniform(-1, 1, (draws, 2))]
    best, pictures = dict.fromkeys(contenders, float("inf")), {}
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = time.thread_time()
            contender.frame(worlds)
            best[name] = min(best[name], time.thread_time() - start)
            pictures[name] = contender.picture()
    if not os.environ.get("GALLIUM_NOOP"):
        check_pictures(pictures)
    report = {f"{name}_ms": round(seconds * 1000, 2) for name, seconds in best.items()}
    click.echo(json.dumps({"draws": draws, **report}))


if __name__ == "__main__":
    main()
