import pytest

from engine.shader import reflect
from tests.shader.assembly import pixel_shader
from tests.shader.judges import compiled


def test_inputs_are_listed_a_vector_at_a_time():
    text = """float4 main(row_major float2x3 m : World1, uint2 j : JOINTS, float idle : IDLE,
        uint id : SV_InstanceID) : SV_Position { return m[0].x + m[1].y + j.x + id; }"""
    found = [
        (each.semantic, each.semantic_index, each.location, each.scalar, each.components, each.used)
        for each in reflect(compiled(text, "vs")).inputs
    ]
    assert found == [
        ("WORLD", 1, 0, "float", 3, True),
        ("WORLD", 2, 1, "float", 3, True),
        ("JOINTS", 0, 2, "uint", 2, True),
        ("IDLE", 0, 3, "float", 1, False),
        ("SV_INSTANCEID", 0, None, "uint", 1, True),
    ]


def test_members_have_their_offsets_and_strides():
    text = """cbuffer C : register(b2) { bool flag; float2 v; float2x3 m; row_major float2x3 r; int2 list[3]; };
        float4 main() : SV_Target { return 0; }"""
    (buffer,) = reflect(compiled(text)).constant_buffers
    assert (buffer.name, buffer.slot, buffer.size, buffer.used) == ("C", 2, 144, False)
    assert [(each.name, each.scalar, each.offset, each.shape, each.strides) for each in buffer.members] == [
        ("flag", "bool", 0, (), ()),
        ("v", "float", 4, (2,), (4,)),
        ("m", "float", 16, (2, 3), (4, 16)),
        ("r", "float", 64, (2, 3), (16, 4)),
        ("list", "int", 96, (3, 2), (16, 4)),
    ]


@pytest.mark.parametrize("packing", ["row_major", "column_major"])
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 3), (3, 1), (2, 3)])
def test_every_matrix_has_rows_and_columns_however_it_is_stored(packing, rows, columns):
    text = f"{packing} int{rows}x{columns} m[2]; float4 main() : SV_Target {{ return 0; }}"
    (member,) = reflect(compiled(text)).constant_buffers[0].members
    assert (member.shape, member.array_rank) == ((2, rows, columns), 1)
    between_rows, between_columns = (16, 4) if packing == "row_major" else (4, 16)
    last = (rows - 1) * member.strides[1] + (columns - 1) * member.strides[2]
    assert last == (rows - 1) * between_rows + (columns - 1) * between_columns


def test_resources_in_other_spaces_follow_those_of_the_first():
    text = """Texture2D far : register(t0, space1); Texture2D near[2] : register(t1);
        StructuredBuffer<float3> b : register(t0);
        float4 main() : SV_Target { return far.Load(0) + b[0].x; }"""
    found = reflect(compiled(text))
    assert {each.name: (each.slot, each.count, each.used) for each in found.textures + found.buffers} == {
        "b": (0, 1, True),
        "near": (1, 2, False),
        "far": (3, 1, True),
    }
    assert (found.buffers[0].stride, found.buffers[0].writable) == (12, False)


@pytest.mark.parametrize(("language", "shape", "strides"), [("GLSL", (2, 3), (4, 16)), ("HLSL", (3, 2), (16, 4))])
def test_rows_are_those_of_the_source_language(language, shape, strides):
    bytecode = pixel_shader(
        "%result = OpCopyObject %int %x",
        "%matrix = OpTypeMatrix %vec2 3  %block = OpTypeStruct %matrix  %block_ptr = OpTypePointer PushConstant %block"
        " %pushed = OpVariable %block_ptr PushConstant",
        f"OpSource {language} 450  OpMemberDecorate %block 0 Offset 0  OpMemberDecorate %block 0 MatrixStride 16",
    )
    (member,) = reflect(bytecode).constant_buffers[0].members
    assert (member.shape, member.strides) == (shape, strides)
