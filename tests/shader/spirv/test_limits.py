import pytest

from engine import shader
from engine.base import limits
from engine.shader import ShaderError
from tests.shader.assembly import pixel_shader

RESULT = "%result = OpCopyObject %int %x"


def array_variable(element, count, storage):
    return f"""%count = OpConstant %int {count}  %array = OpTypeArray {element} %count
        %pointer = OpTypePointer {storage} %array  %it = OpVariable %pointer {storage}"""


def scalars(count):
    return pixel_shader(RESULT, array_variable("%int", count, "Private"))


def type_depth(depth):
    return pixel_shader(
        RESULT, "%t0 = OpTypeStruct" + "".join(f" %t{n} = OpTypeStruct %t{n - 1}" for n in range(1, depth))
    )


def samplers(count):
    return pixel_shader(RESULT, "%sampler = OpTypeSampler " + array_variable("%sampler", count, "UniformConstant"))


def inputs(count):
    declarations = array_variable("%vec4", count - 1, "Input")  # the pixel's position is one more
    return pixel_shader(f"%all = OpLoad %array %it {RESULT}", declarations, "OpDecorate %it Location 0")


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (scalars, limits.VALUE_SCALARS),
        (type_depth, limits.SHADER_NESTING),
        (samplers, limits.RESOURCE_SLOTS),
        (inputs, limits.STAGE_VECTORS),
    ],
)
def test_both_sides(make, limit):
    assert shader.to_glsl(make(limit.most)).startswith("#version")
    with pytest.raises(ShaderError, match=limit.exceeded(limit.most + 1)):
        shader.to_glsl(make(limit.most + 1))


def test_bytecode_that_is_too_long_is_not_decoded():
    with pytest.raises(ShaderError, match="bytes of SPIR-V is over the limit"):
        shader.optimize(bytes(limits.SPIRV_BYTES.most + 4))
