float3x3 basis; float4 a; int2 n; uint u;
float4 main() : SV_Target {
    float s, c; sincos(a.x, s, c);
    float3 v = normalize(mul(transpose(basis), cross(a.xyz, 2))) * determinant(basis);
    float whole; v.x += modf(s, whole) + fmod(c, 2.0) + pow(2.0, 3) + smoothstep(0, 1, fwidth(s));
    v.yz += asfloat(abs(n) % 7) + countbits(u) + firstbithigh(12) + f16tof32(u) + clamp(-5 / 2, 0, 1);
    clip(v);
    return any(isnan(v)) ? lit(s, c, 8) : float4(refract(v, a.xyz, sqrt(0.25)), lerp(s, c, saturate(whole)));
}
