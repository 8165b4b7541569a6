"""Every road through the compiler gives the values of an independent evaluation."""

import random
import re

import numpy as np
import pytest

from engine import shader
from engine.shader import passes, spirv
from engine.shader.ir.validate import validate
from tests.shader.cpu.rig import WIDTHS, at_every_width, dispatch, on_soft
from tests.shader.judges import check_glsl, check_spirv, compiled, run, tool
from tests.shader.programs import SALT, SIZE, Program
from tests.support import slow


def seeds(quick, total):
    return [*range(quick), *map(slow, range(quick, total))]


@pytest.fixture(params=["gl", slow("soft")])
def driver(request):
    return request.param


def drawn(bytecode, driver):
    return run(bytecode, size=SIZE, uniforms={"salt": SALT}, driver=driver).tolist()


@pytest.mark.parametrize("seed", seeds(1, 40))
def test_every_width_of_the_cpu_back_end(seed):
    program = Program(403 + seed)
    got = at_every_width(on_soft, compiled(program.text), size=SIZE, uniforms={"salt": SALT})
    assert got.tolist() == program.image()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_a_barrier_anywhere_changes_nothing_on_the_cpu(seed):
    """Each vector of threads stops there, and must find its masks and values again when it goes on."""
    program, chance = Program(502 + seed), random.Random(seed)
    text = re.sub(
        r"{\n(?!case|default)",
        lambda _: "{\n" + "GroupMemoryBarrierWithGroupSync();" * (chance.random() < 0.3),
        program.text,
    )
    text = text.replace("main(float4 at : SV_Position) : SV_Target", "pixel(float4 at)")
    text += "RWStructuredBuffer<float4> got; [numthreads(8, 4, 1)] void main(uint2 at : SV_GroupThreadID)"
    text += "{ got[at.y * 8 + at.x] = pixel(at.xyxy); }"
    got = dispatch(text, lanes=WIDTHS[seed % 3], uniforms={"salt": SALT}, buffers={"got": np.zeros((4, 8, 4))})
    assert "Barrier" in text
    assert got["got"].tolist() == program.image()


@pytest.mark.parametrize("seed", seeds(1, 24))
def test_unoptimised_optimised_and_through_text(seed, driver):
    program = Program(seed)
    plain, optimised = compiled(program.text, optimize=False), compiled(program.text)
    through_text = shader.optimize(shader.assemble(shader.disassemble(plain)))
    expected = program.image()
    for bytecode in (plain, optimised, through_text):
        check_spirv(bytecode)
        assert drawn(bytecode, driver) == expected
    check_glsl(shader.to_glsl(optimised), "ps")


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_control_flow_as_another_optimiser_leaves_it(seed, driver):
    """spirv-opt inlines all and merges returns, which gives phis, nested breaks and values that escape loops."""
    program = Program(100 + seed)
    steps = "eliminate-dead-branches merge-return inline-entry-points-exhaustive ssa-rewrite merge-blocks"
    reshape = [f"--{step}" for step in steps.split()]
    foreign = tool("spirv-opt", *reshape, "-", "-o", "-", given=compiled(program.text, optimize=False))
    ours = shader.optimize(foreign)
    check_spirv(ours)
    assert drawn(foreign, driver) == drawn(ours, driver) == program.image()


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_inlining_functions_that_return_from_anywhere(seed, monkeypatch, driver):
    monkeypatch.setattr(passes.inline, "must_inline", lambda function: True)
    program = Program(200 + seed)
    bytecode = compiled(program.text)
    check_spirv(bytecode)
    assert "OpFunctionCall" not in shader.disassemble(bytecode)
    assert drawn(bytecode, driver) == program.image()


@pytest.mark.parametrize("seed", seeds(2, 60))
def test_the_ir_stays_valid(seed):
    module = spirv.read(compiled(Program(300 + seed).text, optimize=False))
    for _ in range(2):
        validate(module)
        passes.optimize(module)
    validate(spirv.read(spirv.write(module)))
