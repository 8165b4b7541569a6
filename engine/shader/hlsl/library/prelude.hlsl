// The intrinsics that are written in HLSL. T and the other placeholders are those of builtin.py; [over] says what T may be,
// and is "floats" if it is left out. A function here may return only at its end, and may not assign to its inputs.

[over("reals")]
T saturate(T x) { return clamp(x, 0, 1); }

[over("reals")]
T rcp(T x) { return 1 / x; }

[over("numbers")]
T mad(T a, T b, T c) { return a * b + c; }

T fmod(T x, T y) { return x % y; }

T log10(T x) { return log2(x) * 0.301029995663981195; }

T ldexp(T x, T exponent) { return x * exp2(exponent); }

Bools isfinite(T x) { return (asuint(x) & 0x7f800000u) != 0x7f800000u; }

T smoothstep(T low, T high, T x)
{
    const T t = saturate((x - low) / (high - low));
    return t * t * (3 - 2 * t);
}

void sincos(T angle, out T sine, out T cosine)
{
    sine = sin(angle);
    cosine = cos(angle);
}

T modf(T x, out T whole)
{
    whole = trunc(x);
    return x - whole;
}

// Unlike C's, the mantissa has no sign.
T frexp(T x, out T exponent)
{
    const Uints bits = asuint(x);
    exponent = x == 0 ? 0 : (Ints)((bits >> 23) & 0xff) - 126;
    return x == 0 ? 0 : asfloat((bits & 0x007fffffu) | 0x3f000000u);
}

void clip(T x)
{
    if (any(x < 0))
        discard;
}

[over("floats vectors")]
Scalar distance(T a, T b) { return length(a - b); }

[over("floats vectors")]
T reflect(T incident, T normal) { return incident - 2 * dot(incident, normal) * normal; }

[over("floats vectors")]
T refract(T incident, T normal, Scalar ratio)
{
    const Scalar cosine = dot(incident, normal);
    const Scalar k = 1 - ratio * ratio * (1 - cosine * cosine);
    return k < 0 ? 0 : ratio * incident - (ratio * cosine + sqrt(k)) * normal;
}

[over("floats vectors")]
T faceforward(T normal, T incident, T geometric) { return dot(incident, geometric) < 0 ? normal : -normal; }

float4 lit(float n_dot_l, float n_dot_h, float power)
{
    return float4(1, max(n_dot_l, 0), n_dot_l < 0 || n_dot_h < 0 ? 0 : pow(n_dot_h, power), 1);
}

float4 dst(float4 a, float4 b) { return float4(1, a.y * b.y, a.z, b.w); }

int4 D3DCOLORtoUBYTE4(float4 color) { return color.zyxw * 255.001953; }

// Sums the differences between the bytes of the reference that are not zero and four windows over the source.
uint4 msad4(uint reference, uint2 source, uint4 sum)
{
    const uint4 windows = uint4(source.x, source.xxx >> uint3(8, 16, 24) | source.yyy << uint3(24, 16, 8));
    const int4 wanted = (reference >> uint4(0, 8, 16, 24)) & 0xff;
    const int4x4 found = uint4x4(windows, windows >> 8, windows >> 16, windows >> 24) & 0xff;
    return sum + mul(wanted != 0, abs(found - int4x4(wanted.xxxx, wanted.yyyy, wanted.zzzz, wanted.wwww)));
}

// HLSL 2021 has these in place of ?:, && and || on vectors.
[over("any")]
T select(Bools condition, T if_true, T if_false) { return condition ? if_true : if_false; }

[over("any")]
Bools and(Bools a, Bools b) { return a && b; }

[over("any")]
Bools or(Bools a, Bools b) { return a || b; }

// No resource is ever partly mapped.
bool CheckAccessFullyMapped(uint status) { return status != 0; }
