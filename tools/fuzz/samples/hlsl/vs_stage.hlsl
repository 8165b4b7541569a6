struct Bone { float4x3 pose; bool used; };
cbuffer Frame : register(b2) { row_major float4x4 view : packoffset(c0); float2 fade : packoffset(c4.z); };
ConstantBuffer<Bone> root; tbuffer Bones { Bone bones[3]; }; float scale : register(c1) = 2;
struct In { float3 at : POSITION; uint4 joints : BLENDINDICES; float2x2 turn : TURN; };
struct Out { float4 at : SV_Position; noperspective float2 uv[2] : TEXCOORD1; float cut : SV_ClipDistance0; };
Out main(In v, uint id : SV_InstanceID, [[vk::location(7)]] inout float shade : COLOR) {
    Out o = (Out)0; Bone bone = bones[v.joints.x];
    o.at = mul(float4(mul(float4(v.at, scale), bone.used ? bone.pose : root.pose), 1), view);
    o.uv[id & 1] = mul(v.turn, fade);
    return o;
}
