"""Score the shader compiler on vkd3d's tests, which record the pixels that Microsoft's compiler gives.

A probe that cannot be run counts as wrong, and only a `ShaderError` counts as a refusal.
"""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine import shader
from engine.base.errors import EngineError, log
from engine.d3d import Bind, BufferDesc, Device, Format, InputElement, Texture2DDesc
from tools.conformance import shader_test
from tools.conformance.shader_test import Draw, Probe, Shader, Uniform

LIST = Path(__file__).parent / "lists" / "vkd3d-probes.tsv"
WANTED_RIGHT, WANTED_REFUSED = 650, 300
SIZE = (640, 480)
UNIFORM_WORDS = 1024
TRIANGLE = np.array([(-2, -2), (-2, 4), (4, -2)], np.float32)
PLAIN_VERTEX_SHADER = "float4 main(float4 position : POSITION) : SV_Position { return position; }"


class Canvas:
    """Draws one triangle that covers a float target."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._target = device.create_texture2d(Texture2DDesc(*SIZE, Format.R32G32B32A32_FLOAT, Bind.RENDER_TARGET))
        self._constants = device.create_buffer(BufferDesc(4 * UNIFORM_WORDS, Bind.CONSTANT_BUFFER))
        context = device.context
        context.om_set_render_targets([self._target])
        context.ia_set_input_layout(device.create_input_layout([InputElement("POSITION", Format.R32G32_FLOAT)]))
        context.ia_set_vertex_buffers(0, [device.create_vertex_buffer(TRIANGLE)], [TRIANGLE.strides[0]])
        context.vs_set_constant_buffers(0, [self._constants])
        context.ps_set_constant_buffers(0, [self._constants])

    def draw(self, vs: bytes, ps: bytes, uniforms: NDArray[np.uint32]) -> NDArray[np.float32]:
        device, context = self._device, self._device.context
        with ExitStack() as stack:
            vertex = device.create_vertex_shader(vs)
            stack.callback(vertex.release)
            pixel = device.create_pixel_shader(ps)
            stack.callback(pixel.release)
            context.vs_set_shader(vertex)
            context.ps_set_shader(pixel)
            context.update_subresource(self._constants, uniforms)
            context.draw(3)
            return context.read(self._target)


def run(path: Path, canvas: Canvas, complain: Callable[[str], object]) -> Counter[str]:
    """Count the probes and invalid shaders of one file, and how many of each come out right."""
    score: Counter[str] = Counter()
    bytecodes = {"vs": shader.compile_source(PLAIN_VERTEX_SHADER, stage="vs")}
    uniforms, image = np.zeros(UNIFORM_WORDS, np.uint32), None
    for step in shader_test.read(path.read_text(encoding="utf-8")):
        try:
            match step:
                case Shader(must_fail=True):
                    score["invalid"] += 1
                    score["refused"] += _is_refused(step, path, complain)
                case Shader():
                    score["valid"] += 1
                    bytecodes.pop(step.stage, None)  # if this one fails, the one before must not draw for it
                    bytecodes[step.stage] = shader.compile_source(step.source, stage=step.stage, name=str(path))
                    score["compiled"] += 1
                case Uniform():
                    uniforms[step.offset : step.offset + len(step.words)] = step.words
                case Draw():
                    image = None
                    if bytecodes.keys() == {"vs", "ps"}:
                        image = canvas.draw(bytecodes["vs"], bytecodes["ps"], uniforms)
                case Probe():
                    is_right = image is not None and step.matches(image)
                    score.update(probes=1, right=is_right)
                    if image is not None and not is_right:
                        complain(f"{path}: {step.text}, but found {image[step.rows.start, step.columns.start]}")
        except EngineError as error:
            complain(str(error).partition("\n")[0])
    return score


def _is_refused(step: Shader, path: Path, complain: Callable[[str], object]) -> bool:
    try:
        shader.compile_source(step.source, stage=step.stage, name=str(path))
    except shader.ShaderError:
        return True
    line = len(step.source) - len(step.source.lstrip("\n"))
    complain(f"{path}:{line}: this shader should have been refused")
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="vkd3d's tree, or a folder of .shader_test files")
    parser.add_argument("--driver", default="auto")
    parser.add_argument("-v", "--verbose", action="store_true", help="name each failure")
    args = parser.parse_args()
    log.setLevel(logging.ERROR)
    listed = [Path(line.split("\t")[0]) for line in LIST.read_text().splitlines()[2:]]
    paths = [args.folder / (each if (args.folder / "tests").is_dir() else each.name) for each in listed]
    if missing := [path for path in paths if not path.is_file()]:
        sys.exit(f"{missing[0]} is missing: the first line of {LIST} says where to get it")
    score: Counter[str] = Counter()
    with Device(args.driver) as device:
        canvas = Canvas(device)
        for path in paths:
            score += run(path, canvas, print if args.verbose else lambda _: None)
    print(f"{score['right']}/{score['probes']} probes right (wanted {WANTED_RIGHT})")
    print(f"{score['refused']}/{score['invalid']} invalid shaders refused (wanted {WANTED_REFUSED})")
    print(f"{score['compiled']}/{score['valid']} valid shaders compiled")
    return int(score["right"] < WANTED_RIGHT or score["refused"] < WANTED_REFUSED)


if __name__ == "__main__":
    sys.exit(main())
