"""Offsets, registers and semantics, as reflection reports them."""

import pytest

from engine import shader


def reflected(declarations, body="return 0;", head="float4 main() : SV_Target", stage="ps"):
    return shader.reflect(shader.compile_source(f"{declarations}\n{head} {{ {body} }}", stage=stage))


@pytest.mark.parametrize(
    ("members", "offsets", "size"),
    [
        ("float a; float2 b; float c;", [0, 4, 12], 16),
        ("float2 a; float3 b; float c;", [0, 16, 28], 32),
        ("float a; float b[2]; float c;", [0, 16, 36], 48),
        ("bool a; half b; min16int2 c;", [0, 4, 8], 16),
        ("float a; float4x3 b; float c;", [0, 16, 64], 80),
        ("float a; row_major float4x3 b; float c;", [0, 16, 76], 80),
        ("float a; float2x1 b; float1x2 c; float d;", [0, 4, 16, 36], 48),
        ("int2x3 a; float b;", [0, 40], 48),
        ("float a; struct { float x; } b; float c;", [0, 16, 20], 32),
        ("float a; double b; double2 c;", [0, 8, 16], 32),
        ("float a : packoffset(c2.y); float3 b : packoffset(c0.y); float c;", [36, 4, 40], 48),
        ("float a; Texture2D t; static float s; float b;", [0, 4], 16),
        ("\n#pragma pack_matrix(row_major)\nfloat2x4 a; column_major float2x4 b; float c;", [0, 32, 88], 96),
    ],
)
def test_constant_buffers_are_packed_as_in_direct3d(members, offsets, size):
    (buffer,) = reflected(f"cbuffer Block {{ {members} }};").constant_buffers
    assert [member.offset for member in sorted(buffer.members, key=lambda member: member.name)] == offsets
    assert buffer.size == size


def test_structured_buffers_are_packed_tightly():
    declarations = "struct Mob { float3 at; float size[2]; bool alive; float2x2 turn; }; StructuredBuffer<Mob> mobs;"
    (buffer,) = reflected(declarations, "return mobs[0].size[1];").buffers
    assert buffer.stride == 40
    assert [member.offset for member in buffer.members[0].members] == [0, 12, 20, 24]


def test_registers_of_loose_globals_hold_unless_they_overlap():
    (placed,) = reflected("float a : register(c2); float b;").constant_buffers
    (packed,) = reflected("float4 a : register(c0); float4 b : register(c0);").constant_buffers
    assert [member.offset for member in placed.members] == [32, 36]
    assert [member.offset for member in packed.members] == [0, 16]


def test_free_registers_go_to_what_is_used_in_the_order_of_declaration():
    found = reflected(
        """cbuffer Late { float late; }; float loose;
        Texture2D unused, first, pair[2]; Texture2D fixed : register(t2); Texture2D far : register(t7, space1);""",
        "int2 at = 0; return late + loose + pair[1][at] + first[at] + fixed[at] + far[at];",
    )
    assert {each.name: each.register for each in found.constant_buffers} == {"$Globals": 0, "Late": 1}
    registers = {each.name: (each.register, each.space) for each in found.textures if each.used}
    assert registers == {"first": (0, 0), "fixed": (2, 0), "pair": (3, 0), "far": (7, 1)}
    assert [each.name for each in found.textures if not each.used] == ["unused"]


def test_a_direct3d_9_sampler_is_a_texture_too():
    found = reflected("sampler sky : register(s3);", "return texCUBE(sky, 1);")
    assert [(each.name, each.slot, each.dimension) for each in found.textures] == [("sky", 3, "cube")]
    assert [(each.name, each.slot) for each in found.samplers] == [("sky", 3)]


def test_arrays_and_matrices_take_a_semantic_for_each_vector():
    head = "float4 main(float2 uv[2] : TexCoord3, float4x2 m : WORLD, uint id : SV_VertexID) : SV_Position"
    inputs = reflected("", head=head, stage="vs").inputs
    attributes = [(each.semantic, each.semantic_index, each.components) for each in inputs if not each.system_value]
    assert attributes == [("TEXCOORD", 3, 2), ("TEXCOORD", 4, 2), ("WORLD", 0, 4), ("WORLD", 1, 4)]


def test_direct3d_9_semantics():
    vertex = reflected("", head="float4 main() : POSITION", stage="vs")
    pixel = reflected("", "d = 0; return 0;", "float4 main(float2 at : VPOS, out float d : DEPTH) : COLOR2")
    assert "position" in [each.system_value for each in vertex.outputs]
    assert {(each.system_value, each.location) for each in pixel.outputs} == {("", 2), ("frag_depth", None)}
    assert [each.system_value for each in pixel.inputs] == ["frag_coord"]


def test_direct3d_9_writes_centroid_after_the_semantic():
    def compiled(parameter):
        return shader.compile_source(f"float4 main({parameter}) : COLOR {{ return uv; }}")

    old, new = compiled("float4 uv : TEXCOORD1_centroid"), compiled("centroid float4 uv : TEXCOORD1")
    assert shader.reflect(old).inputs == shader.reflect(new).inputs
    assert "Centroid" in shader.disassemble(old)


def test_vulkan_attributes():
    found = reflected(
        "[[vk::constant_id(3)]] const int STEPS = 4; [[vk::binding(5, 2)]] Texture2D map;",
        "return map[uv] * STEPS;",
        "float4 main([[vk::location(6)]] float2 uv : TEXCOORD) : SV_Target",
    )
    assert [(each.name, each.id, each.default) for each in found.specialization_constants] == [("STEPS", 3, 4)]
    assert (found.textures[0].register, found.textures[0].space, found.inputs[0].location) == (5, 2, 6)


def test_a_compute_shader_has_its_group_size():
    head = "[numthreads(SIDE, SIDE / 2, 1)] void main()"
    assert reflected("static const int SIDE = 8;", "", head, "cs").workgroup_size == (8, 4, 1)
