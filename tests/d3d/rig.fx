// The shaders that the device's tests draw with.

float4 place;  // where a texture is read: uv, slice or depth, and mip
float4 planes[2];
Texture2D image;
Texture2D<uint4> numbers;
Texture2DArray slices;
Texture3D volume;
TextureCube cube;
Texture2DMS<float4> samples;
SamplerState state;
SamplerComparisonState compare;

struct Corner
{
    float4 position : SV_Position;
    float4 color : COLOR;
};

Corner pass_on(float4 position : POSITION, float4 color : COLOR)
{
    Corner corner = {position, color};
    return corner;
}

Corner shifted(float4 position : POSITION, float4 color : COLOR, float2 shift : SHIFT)
{
    return pass_on(position + float4(shift, 0, 0), color);
}

Corner counted(float4 position : POSITION, uint vertex : SV_VertexID, uint instance : SV_InstanceID)
{
    return pass_on(position, float4(vertex, instance, 0, 1));
}

Corner clipped(float4 position : POSITION, float4 color : COLOR, out float2 gaps : SV_ClipDistance0)
{
    gaps = float2(dot(planes[0], position), dot(planes[1], position));
    return pass_on(position, color);
}

Corner whole(float4 position : POSITION, int4 value : COLOR)
{
    return pass_on(position, value);
}

float4 paint(Corner corner) : SV_Target { return corner.color; }
float4 flat(nointerpolation float4 color : COLOR) : SV_Target { return color; }
float4 where(Corner corner) : SV_Target { return corner.position; }
float4 facing(bool front : SV_IsFrontFace) : SV_Target { return front ? 1 : 0.5; }
float4 sampled(Corner corner) : SV_Target { return image.Sample(state, corner.color.xy); }
float4 level() : SV_Target { return image.SampleLevel(state, place.xy, place.w); }
float4 loaded() : SV_Target { return numbers.Load(int3(place.xyw)); }
float4 sliced() : SV_Target { return slices.SampleLevel(state, place.xyz, place.w); }
float4 deep() : SV_Target { return volume.SampleLevel(state, place.xyz, place.w); }
float4 around() : SV_Target { return cube.SampleLevel(state, place.xyz, place.w); }
float4 compared() : SV_Target { return image.SampleCmpLevelZero(compare, place.xy, place.z); }
float4 one_sample(Corner corner) : SV_Target { return samples.Load(int2(corner.position.xy), int(place.w)); }

void both(Corner corner, out float4 first : SV_Target0, out float4 second : SV_Target1)
{
    first = corner.color;
    second = corner.color.abgr;
}

#define TECHNIQUE(name, vs, ps) \
    technique11 name { pass { SetVertexShader(CompileShader(vs_5_0, vs())); SetPixelShader(CompileShader(ps_5_0, ps())); } }

TECHNIQUE(Paint, pass_on, paint)
TECHNIQUE(Shifted, shifted, paint)
TECHNIQUE(Counted, counted, paint)
TECHNIQUE(Clipped, clipped, paint)
TECHNIQUE(Whole, whole, paint)
TECHNIQUE(Flat, pass_on, flat)
TECHNIQUE(Where, pass_on, where)
TECHNIQUE(Facing, pass_on, facing)
TECHNIQUE(Sampled, pass_on, sampled)
TECHNIQUE(Level, pass_on, level)
TECHNIQUE(Loaded, pass_on, loaded)
TECHNIQUE(Sliced, pass_on, sliced)
TECHNIQUE(Deep, pass_on, deep)
TECHNIQUE(Around, pass_on, around)
TECHNIQUE(Compared, pass_on, compared)
TECHNIQUE(OneSample, pass_on, one_sample)
TECHNIQUE(Both, pass_on, both)

technique11 DepthOnly { pass { SetVertexShader(CompileShader(vs_5_0, pass_on())); SetPixelShader(NULL); } }
