"""Whatever is wrong with bytecode or its text, the answer is a result or a ShaderError."""

import random
import struct
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from engine import shader
from engine.shader import ShaderError, reflector
from engine.shader.spirv.binary import decode, encode, frame
from engine.shader.spirv.grammar import INSTRUCTIONS
from tests.shader.assembly import pixel_shader
from tests.shader.glsl.test_strict import SHADERS
from tests.shader.judges import compiled
from tests.shader.spirv.test_reader import CASES
from tests.support import slow


@cache
def samples():
    ours = [compiled(text, stage, optimize=False) for stage, text in SHADERS.values()]
    return ours + [pixel_shader(code, **parts) for code, parts, _ in CASES.values()]


def damaged(bytecode, dice):
    """Keep the framing whole, so that the damage gets past the first check."""
    header, instructions = decode(bytecode)
    at = dice.randrange(len(instructions))
    opcode, words = instructions[at]
    kind, pick = dice.random(), dice.randrange(len(words) or 1)
    if kind < 0.6:
        word = dice.choice([dice.randrange(header.bound)] * 4 + [dice.randrange(16), dice.getrandbits(32)])
        instructions[at] = (opcode, (*words[:pick], word, *words[pick + 1 :]))
    elif kind < 0.75:
        instructions[at] = (dice.choice([*INSTRUCTIONS.by_number, opcode + 1, opcode ^ 1] + [opcode + 2] * 50), words)
    elif kind < 0.85:
        instructions[at] = (opcode, dice.choice([words[:-1], (*words, dice.randrange(header.bound))]))
    elif kind < 0.95:
        del instructions[at]
    else:
        instructions.insert(dice.randrange(len(instructions)), instructions.pop(at))
    return encode(header, [word for instruction in instructions for word in frame(*instruction)])


def use(bytecode):
    """Say whether it was taken."""
    with suppress(ShaderError):
        shader.disassemble(bytecode)
    with suppress(ShaderError):
        reflector.reflect(bytecode)
        shader.to_glsl(shader.optimize(bytecode), 460)
        shader.to_glsl(bytecode, 460)
        return True
    return False


@pytest.mark.parametrize("count", [120, slow(2000)])
def test_damaged_instructions(count):
    dice = random.Random(count)
    taken = sum(use(damaged(dice.choice(samples()), dice)) for _ in range(count))
    assert 0 < taken < count / 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "this is not SPIR-V"),
        (lambda data: b"float4 main() {}", "this is not SPIR-V"),
        (lambda data: data[:-2], "cut short"),
        (lambda data: data[:-4], "it has no OpFunctionEnd"),
        (lambda data: data[:20], "no entry point"),
        (lambda data: data + bytes(4), "has a wrong length"),
        (lambda data: data[:4] + struct.pack("<I", 0x10700) + data[8:], "SPIR-V 1.7 is not supported"),
    ],
)
def test_damaged_files(change, message):
    with pytest.raises(ShaderError, match=message):
        shader.optimize(change(samples()[-1]))


def test_damaged_text():
    dice, words = random.Random(0), Path(__file__).with_name("tour.spvasm").read_text().split(" ")
    refused = 0
    for _ in range(100):
        at = dice.randrange(len(words))
        try:
            use(shader.assemble(" ".join([*words[:at], dice.choice(words), *words[at + 1 :]])))
        except ShaderError:
            refused += 1
    assert 0 < refused < 100
