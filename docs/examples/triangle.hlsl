struct Corner
{
    float4 position : SV_Position;
    float3 color : COLOR;
};

Corner vertex_main(float2 position : POSITION, float3 color : COLOR)
{
    Corner corner = {float4(position, 0, 1), color};
    return corner;
}

float4 pixel_main(Corner corner) : SV_Target
{
    return float4(corner.color, 1);
}
