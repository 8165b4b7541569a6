// The material of DrawList.decal: a box that paints its base map on the opaque scene inside it.
#include "emberframe.hlsli"

struct Box
{
    nointerpolation float3x4 fromWorld : FROMWORLD;
};

Pixel DecalVS(Vertex vertex, out Box box)
{
    float3x4 world = WorldMatrix(vertex);
    float3 x = world._11_21_31, y = world._12_22_32, z = world._13_23_33;
    float3x3 inverse = float3x3(cross(y, z), cross(z, x), cross(x, y)) / dot(x, cross(y, z));
    float3 origin = -mul(inverse, world._14_24_34);
    box.fromWorld = float3x4(inverse[0], origin.x, inverse[1], origin.y, inverse[2], origin.z);
    return StandardVS(vertex);
}

float4 DecalPS(Pixel pixel, Box box) : SV_Target
{
    pixel.position = ReadPosition(pixel.screen.xy / Resolution);
    pixel.normal = normalize(cross(ddx(pixel.position), ddy(pixel.position)));
    pixel.normal *= dot(pixel.normal, CameraPosition - pixel.position) < 0 ? -1 : 1;
    float3 local = mul(box.fromWorld, float4(pixel.position, 1));
    pixel.uv.xy = float2(local.x, -local.z) + 0.5;

    Surface surface = ReadSurface(pixel);
    // It fades on faces that are side-on to it, where it would smear, and near the box's top and bottom.
    surface.alpha *= smoothstep(0.1, 0.3, dot(pixel.normal, normalize(box.fromWorld[1].xyz)));
    surface.alpha *= all(abs(local.xz) <= 0.5) ? saturate(5 - 10 * abs(local.y)) : 0;
    return Finish(Shade(surface), surface);
}

DepthStencilState NoDepth { DepthEnable = false; };

technique11 Decal < bool StaysInBounds = true; >
{
    pass
    {
        SetDepthStencilState(NoDepth, 0);
        SetVertexShader(CompileShader(vs_5_0, DecalVS()));
        SetPixelShader(CompileShader(ps_5_0, DecalPS()));
    }
}
