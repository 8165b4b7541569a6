"""HLSL's values, each worked out from the language's rules, and got both by folding and by running on the driver.

A case is the body of a function. `V(x)` is `x`; in the second run, the compiler cannot tell what it is.
"""

import math
from functools import cache

import numpy as np
import pytest

from engine import shader
from engine.testing import run_shader

DECLARATIONS = """
struct Pair { float2 a; int b; float c; };
struct Counter { int n; void add(int k) { n += k; } int twice() { return 2 * n; } static int one() { return 1; } };
struct Tagged : Counter { int tag; int sum() { return twice() + tag; } };
namespace outer { static const int depth = 1; namespace inner { int depth() { return outer::depth + 1; } } }
typedef float Row[2];
static int calls = 0;
static const float table[] = { 1, 2, 4, 8 };
static const float third = table[1] + 1;
int count() { return ++calls; }
int remember() { static int n = 10; return n++; }
void swap(inout float a, inout float b) { float t = a; a = b; b = t; }
void alias(inout float a, inout float b) { a += 1; b += 10; }
void halves(out float2 v) { v = float2(1.5, -2.5); }
float clobber(float x[2]) { x[0] = 9; return x[1]; }
float defaults(float a, float b = 2, float c = third) { return a * 100 + b * 10 + c; }
int kind(int x) { return 1; }
int kind(uint x) { return 2; }
int kind(float x) { return 3; }
int kind(half x) { return 4; }
int kind(float3 x) { return 5; }
float3 reflect(float3 mine) { return mine.zyx; }
int find(int wanted) { for (int i = 0; ; i++) for (int j = 0; j < 3; j++) if (i * j == wanted) return i * 10 + j; }
"""

CASES = {
    # Arithmetic
    "return float4(V(-7) % 3, 7 % V(-3), V(-7) / 2, V(7u) / 2);": (-1, 1, -3, 3),
    "return float4(V(-5.5) % 2, fmod(V(5.5), -2), frac(V(-1.25)), trunc(V(-1.75)));": (-1.5, 1.5, 0.75, -1),
    "return round(V(float4(0.5, 1.5, 2.5, -2.5)));": (0, 2, 2, -2),
    "return float4(V(1) << 33, V(-8) >> 1, V(0x80000000) >> 31, V(-8) >> 1u);": (2, -4, 1, -4),
    "return float4((int)V(-1.9), (uint)V(-1.0), (bool)V(0.25), V(-1) < 1u);": (-1, 0, 1, 0),
    "return float4(V(true) + true, -V(true), ~V(5), !V(2.0));": (2, -1, -6, 0),
    "int i = V(7); i *= 0.5; uint u = V(3u); u -= 4; return float4(i, u == 0xffffffff, 0, 0);": (3, 1, 0, 0),
    "int i = V(1); int a = i++, b = ++i; return float4(a, b, i--, i);": (1, 3, 3, 2),
    # Both sides of &&, || and ?: run
    "calls = 0; V(false) && count(); V(true) || count(); V(true) ? count() : count(); return calls;": 4,
    "return V(float4(1, 0, 2, 0)) ? float4(1, 2, 3, 4) : -1;": (1, -1, 3, -1),
    "return float4(V(bool2(1, 0)) && bool2(1, 1), or(V(bool2(0, 0)), bool2(1, 0)));": (1, 0, 1, 0),
    # Vectors and matrices
    "float4 v = V(0); v.wx = float2(1, 2); v.zy.y = 3; v[V(2)] = 4; return v;": (2, 3, 4, 1),
    "float4 v = V(float4(1, 2, 3, 4)); v.wzyx = v; v.xyz.zx += 10; return v;": (14, 3, 12, 1),
    "return float4(V(float4(1, 2, 3, 4)) + float2(10, 20), 0.5.xx);": (11, 22, 0.5, 0.5),
    "float3 a = V(0); float b; float3(b, a.zx) = float3(1, 2, 3); return float4(a, b);": (3, 0, 2, 1),
    "float2x3 m = {V(1), 2, 3, 4, 5, 6}; return float4(m[1], m._12);": (4, 5, 6, 2),
    "float2x2 m = V(0); m._m01_m10 = float2(1, 2); m[V(1)][V(1)] = 3; return float4(m);": (0, 1, 2, 3),
    "float2x2 m = {V(1), 2, 3, 4}; return float4(mul(m, float2(1, 10)), mul(float2(1, 10), m));": (21, 43, 31, 42),
    "float2x2 m = {V(1), 2, 3, 4}; return float4(mul(m, float2x2(0, 1, 0, 0)));": (0, 1, 0, 3),
    "int2x2 m = {V(1), 2, 3, 4}; return float4(mul(m, transpose(m)));": (5, 11, 11, 25),
    "return float4(mul(V(float2x1(1, 2)), float1x2(3, 4)));": (3, 4, 6, 8),
    "float2x2 m = {V(1), 2, 3, 4}; return float4(m * m > 5 ? m : -m);": (-1, -2, 3, 4),
    "float3x3 m = {V(1), 2, 3, 4, 5, 6, 7, 8, 10}; return float4((float2x2)m) + determinant(m);": (-2, -1, 1, 2),
    # Structs and arrays
    "Pair p = (Pair)V(2.5); return float4(p.a, p.b, p.c);": (2.5, 2.5, 2, 2.5),
    "Pair p[] = {{V(1), 2}, 3.5, float3(4, 5, 6), {{7}, 8}}; return (float4)p[V(1)];": (5, 6, 7, 8),
    "Pair a = (Pair)1, b = (Pair)2; Pair c = V(false) ? a : b; return c.c;": 2,
    "Row r[2] = {V(1), 2, 3, 4}; return float4(r[V(1)], table[V(3)], third);": (3, 4, 8, 3),
    "const int n = 1 + 2; float a[n * 2]; a[5] = V(1); return a[V(5)] + a.Length;": 7,
    # Calls
    "float a = V(1), b = 2; swap(a, b); return float4(a, b, 0, 0);": (2, 1, 0, 0),
    "float a = V(1); alias(a, a); return a;": 11,
    "int4 v = V(0); halves(v.zx); return v;": (-2, 0, 1, 0),
    "float2 v = V(0); halves((int2)v); return v.xyxy;": (1, -2, 1, -2),
    "float a[2] = {V(1), 2}; return clobber(a) + a[0];": 3,
    "return float4(defaults(V(1)), defaults(1, 5), remember(), remember());": (123, 153, 10, 11),
    "return float4(kind(V(1)), kind(1u), kind(1.0), kind((half)1) * 10 + kind(int3(1, 1, 1)));": (1, 2, 3, 45),
    "return float4(reflect(V(float3(1, 2, 3))), reflect(float2(1, -1), float2(0, 1)).y);": (3, 2, 1, 1),
    "Tagged t = {V(1), 100}; t.add(2); return float4(t.n, t.sum(), Counter::one(), outer::inner::depth());":
        (3, 106, 1, 2),
    # Control flow
    "int s = 0; for (int i = 0; i < V(9); i++) { if (i == 2) continue; if (i == 5) break; s += i; } return s + i;": 13,
    "int n = 0; do { n++; if (n < 3) continue; n += 10; } while (n < V(2)); return n;": 2,
    "int n = 0; [unroll(3)] while (n < V(8)) n++; return n;": 3,
    "int s = 0; switch (V(-1)) { case 0: break; case -1: s += 1; default: s += 10; case 7: s += 100; } return s;":
        111,
    "int s = 0; for (int i = 0; i < V(4); i++) { switch (i) { case 1: continue; case 2: break; } s++; } return s;": 3,
    "return find(V(4));": 22,
    "switch (V(1)) { case 0: break; int late; case 1: late = 3; return late; } return 0;": 3,
    "float a = V(2); static const float b = a * 2; const int n = 3; static int c = n; return b + c++;": 7,
    # Intrinsics
    "return float4(pow(V(-2.0), 2), pow(V(-2.0), 3), pow(V(0.0), 0), pow(V(4.0), 0.5));": (4, -8, 1, 2),
    "return float4(smoothstep(1, 0, V(0.25)), lerp(2, 4, V(1.5)), step(1, V(1)), saturate(V(-3)));": (0.84375, 5, 1, 0),
    "float w, e; float f = modf(V(-2.25), w), m = frexp(V(12.0), e); return float4(f, w, m, e);": (-0.25, -2, 0.75, 4),
    "float s, c; sincos(V(0.5), s, c); return float4(s, c, log10(V(100)), ldexp(3, V(2)));":
        (math.sin(0.5), math.cos(0.5), 2, 12),
    "float2 s, c; sincos(V(0.5), s, c); return float4(s, c);": (math.sin(0.5),) * 2 + (math.cos(0.5),) * 2,
    "return float4(sign(V(-0.5)), abs(V(-3)) / 2, max(V(-1), 1u) > 5, dot(V(int2(1, 2)), 3));": (-1, 1, 1, 9),
    "return float4(cross(V(float3(1, 0, 0)), float3(0, 1, 0)), distance(V(float2(3, 0)), float2(0, 4)));": (0, 0, 1, 5),
    "return float4(refract(V(float2(0, -1)), float2(0, 1), 0.5), refract(float2(1, 0), float2(0, 1), V(2)));":
        (0, -1, 0, 0),
    "return lit(V(0.5), 0.25, 2) + lit(V(-1), 1, 1);": (2, 0.5, 0.0625, 2),
    "return float4(countbits(V(11u)), firstbitlow(V(12)), firstbithigh(V(12u)), reversebits(V(1u)) >> 28);":
        (3, 2, 3, 8),
    "return float4(f32tof16(V(1.0)), f16tof32(V(0xc000u)), asuint(V(1.0)) >> 23, asfloat(V(0x40400000)));":
        (0x3C00, -2, 127, 3),
    "float2x2 m = {V(0), 0, 1, 0}; return float4(any(m), all(m), isfinite(V(1.#INF)), isinf(V(1.#INF)));": (1, 0, 0, 1),
    "return D3DCOLORtoUBYTE4(V(float4(1, 0.5, 0, 0.25)));": (0, 127, 255, 63),
    "return msad4(V(0x00030201u), uint2(0x04030201, 0x08070605), uint4(0, 0, 0, 100));": (0, 3, 6, 109),
}  # fmt: skip

HIDING = {"folded": "#define V(x) (x)", "run": "bool never; \n#define V(x) (never ? !(x) : (x))"}


@pytest.fixture(scope="module")
def results(tmp_path_factory, driver):
    @cache
    def run(mode):
        functions = [f"float4 case{at}() {{ {body} }}" for at, body in enumerate(CASES)]
        arms = " ".join(f"case {at}: return case{at}();" for at in range(len(CASES)))
        main = f"float4 main(float4 at : SV_Position) : SV_Target {{ switch ((int)at.x) {{ {arms} }} return 0; }}"
        folder, source = tmp_path_factory.mktemp(mode), "\n".join([HIDING[mode], DECLARATIONS, *functions, main])
        (folder / "cases.spv").write_bytes(shader.compile_source(source, optimize=mode == "folded"))
        return dict(zip(CASES, run_shader(folder / "cases.spv", size=(len(CASES), 1), driver=driver)[0], strict=True))

    return run


@pytest.mark.parametrize("mode", HIDING)
@pytest.mark.parametrize("body", CASES, ids=range(len(CASES)))
def test_value(results, mode, body):
    np.testing.assert_allclose(results(mode)[body], np.broadcast_to(CASES[body], 4), rtol=1e-5, err_msg=body)
