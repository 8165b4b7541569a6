// From a mesh's vertices to the world: morph targets, skinning, instancing and wind.

struct Vertex
{
    float3 position : POSITION;
    float3 normal : NORMAL;
#if !TERRAIN
    float4 uv : TEXCOORD0;              // two sets
    float4 color : COLOR;
#if NORMAL_MAP && !DERIVED_TANGENTS
    float4 tangent : TANGENT;
#endif
#if VERTEX_EMISSIVE
    float3 glow : GLOW;                 // in place of an emissive map
#endif
#if INFLUENCES
    float4 joints : BLENDINDICES;       // slots in the pose, heaviest first
    float4 weights : BLENDWEIGHT;
#endif
#if MORPHS
    float3 morph : MORPH;               // first slot of the offsets, first slot of the weights, number of targets
#endif
    float4 worldX : WORLD0;             // the instance: the rows of its matrix,
    float4 worldY : WORLD1;
    float4 worldZ : WORLD2;
    float4 tint : TINT;
    float4 state : STATE;               // its flash, its pose's first slot, and a fading pose's first slot and share
#endif
};

// What Project computes per vertex under VERTEX_LIGHT, which implies a single shadow cascade.
struct _VertexLighting
{
    float3 pointLights : POINTLIGHTS;
    float4 fog : FOGCOLOR;
    float3 shadowCoord : SHADOWCOORD;
};

struct Pixel
{
    float4 screen : SV_Position;
    float3 position : WORLDPOSITION;
    float3 normal : NORMAL;
    // Not centroid, which breaks the derivatives along each edge, and so picks the wrong mips there.
    float4 uv : TEXCOORD0;              // on terrain, xy runs from 0 to 1 across the whole of it
#if !TERRAIN
    centroid float4 color : COLOR;      // the vertex's colour times the instance's tint
    float2 instance : INSTANCE;         // its flash and its opacity
#endif
#if NORMAL_MAP && !DERIVED_TANGENTS
    float4 tangent : TANGENT;
#endif
#if VERTEX_EMISSIVE
    float3 glow : GLOW;
#endif
#if TRANSMISSION
    float scale : SCALE;                // the instance's, for the material's thickness
#endif
#if STATIC_SHADOW
    float2 swayed : SWAYED;             // how far the wind has moved it, which its shadow does not show
#endif
#if VERTEX_LIGHT
    _VertexLighting vertexLight;
#endif
};

cbuffer Placement
{
    float4 TerrainArea;                 // origin in x and z, then 1 / size
    float Sway;
    float DissolveWithin;
};

// Both are tables of slots, three texels each and 1024 to a row.
Texture2D<float4> Poses;                // a slot holds a joint's matrix, or a morph target's weight
Texture2D<float4> MorphOffsets;         // a slot holds the offsets of a position, a normal and a tangent

int3 SlotTexel(float slot)
{
    int index = (int)slot;
    return int3((index & 1023) * 3, index >> 10, 0);
}

float3x4 JointMatrix(float slot)
{
    int3 texel = SlotTexel(slot);
    return float3x4(Poses.Load(texel), Poses.Load(texel + int3(1, 0, 0)), Poses.Load(texel + int3(2, 0, 0)));
}

#if INFLUENCES
float3x4 SkinMatrix(float4 slots, float4 weights)
{
    float3x4 skin = JointMatrix(slots.x) * weights.x;
#if INFLUENCES > 1
    skin += JointMatrix(slots.y) * weights.y;
    if (weights.z > 0)
        skin += JointMatrix(slots.z) * weights.z + JointMatrix(slots.w) * weights.w;
#endif
    return skin;
}
#endif

#if MORPHS
void Morph(inout Vertex vertex)
{
    for (float target = 0; target < vertex.morph.z; target++)
    {
        float weight = Poses.Load(SlotTexel(vertex.state.y + vertex.morph.y + target)).x;
        weight = lerp(weight, Poses.Load(SlotTexel(vertex.state.z + vertex.morph.y + target)).x, vertex.state.w);
        int3 texel = SlotTexel(vertex.morph.x + target);
        vertex.position += weight * MorphOffsets.Load(texel).xyz;
        vertex.normal += weight * MorphOffsets.Load(texel + int3(1, 0, 0)).xyz;
#if NORMAL_MAP && !DERIVED_TANGENTS
        vertex.tangent.xyz += weight * MorphOffsets.Load(texel + int3(2, 0, 0)).xyz;
#endif
    }
}
#endif

#if !TERRAIN
float3x4 WorldMatrix(Vertex vertex)
{
    float3x4 world = float3x4(vertex.worldX, vertex.worldY, vertex.worldZ);
#if BILLBOARD
    float3 right = _ViewToWorld._11_21_31 * _Handedness, up = _ViewToWorld._12_22_32;
#if BILLBOARD > 1
    right = normalize(float3(right.x, 0, right.z) + float3(1e-6, 0, 0));
    up = float3(0, 1, 0);
#endif
    float3x3 turned = mul(transpose(float3x3(right, up, cross(right, up))), (float3x3)world);
    world = float3x4(turned[0], vertex.worldX.w, turned[1], vertex.worldY.w, turned[2], vertex.worldZ.w);
#endif
#if INFLUENCES
    // A loop and not a branch: llvmpipe runs a branch even if no vertex takes it, which slows a crowd by half.
    float3x4 skin = 0;
    float first = vertex.state.y, share = 1 - vertex.state.w, fading = vertex.state.w;
    [loop] while (true)
    {
        skin += SkinMatrix(vertex.joints + first, vertex.weights) * share;
        if (fading <= 0)
            break;
        first = vertex.state.z;
        share = fading;
        fading = 0;
    }
    world = mul(world, float4x4(skin[0], skin[1], skin[2], float4(0, 0, 0, 1)));
#endif
    return world;
}
#endif

// Like normalize, but a vector of length 0 stays so.
float3 Direction(float3 v)
{
    return v * rsqrt(max(dot(v, v), 1e-36));
}

// Puts a vertex in the world. A game's vertex shader may move the result before it calls Project.
Pixel Place(Vertex vertex)
{
    Pixel pixel = (Pixel)0;
#if TERRAIN
    pixel.position = vertex.position;
    pixel.normal = vertex.normal;
    pixel.uv = float4((vertex.position.xz - TerrainArea.xy) * TerrainArea.zw, 0, 0);
#else
#if MORPHS
    Morph(vertex);
#endif
    float3x4 world = WorldMatrix(vertex);
    pixel.position = mul(world, float4(vertex.position, 1));
#if SWAY
    float2 swayed = Gust(float2(vertex.worldX.w, vertex.worldZ.w)) * Sway * (pixel.position.y - vertex.worldY.w);
    pixel.position.xz += swayed;
#if STATIC_SHADOW
    pixel.swayed = swayed;
#endif
#endif

    // The cofactor matrix keeps normals perpendicular under non-uniform scale.
    float3 x = world[0].xyz, y = world[1].xyz, z = world[2].xyz;
    float3x3 cofactors = float3x3(cross(y, z), cross(z, x), cross(x, y));
    float handedness = dot(x, cofactors[0]) < 0 ? -1 : 1;
    pixel.normal = Direction(mul(cofactors, vertex.normal)) * handedness;
#if NORMAL_MAP && !DERIVED_TANGENTS
    pixel.tangent = float4(Direction(mul(world, float4(vertex.tangent.xyz, 0))), vertex.tangent.w * handedness);
#endif
#if VERTEX_EMISSIVE
    pixel.glow = vertex.glow;
#endif
#if TRANSMISSION
    pixel.scale = pow(abs(dot(vertex.worldX.xyz, cross(vertex.worldY.xyz, vertex.worldZ.xyz))), 1.0 / 3);
#endif
    pixel.uv = vertex.uv;
    pixel.color = vertex.color * float4(vertex.tint.rgb, 1);
    pixel.instance = float2(vertex.state.x, vertex.tint.a);
#endif
    return pixel;
}
